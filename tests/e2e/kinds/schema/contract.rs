//! A schema's metadata and rules, and its permanent delete.

use super::*;

const GOVERNED: &str = r#"
kind: Schema
name: order
spec:
  schema: '{ "name": "Order", "type": "record", "fields": [] }'
  hard_delete: true
  metadata:
    properties: { owner: shop, pager: $(secret.PAGER) }
    tags: { Order.id: [PII, KEY] }
    sensitive: [pager]
  ruleset:
    domain_rules:
      - { name: check, kind: condition, type: CEL, mode: write, expr: 'true' }
      - { name: encrypt, kind: TRANSFORM, type: ENCRYPT, mode: writeread, tags: [PII] }
"#;
const CHECK: &str = "      - { name: check, kind: condition, type: CEL, mode: write, expr: 'true' }\n";

/// Someone else registers the latest version again, with an edit.
fn amend(project: &Project, edit: impl FnOnce(&mut Value)) {
    let latest = latest(project, "order");
    let mut next = json!({ "schema": latest["schema"], "metadata": latest["metadata"], "ruleSet": latest["ruleSet"] });
    edit(&mut next);
    project.by_hand("POST", &format!("{HOST}/subjects/order/versions"), &next);
}

fn rules(project: &Project) -> Vec<Value> {
    let rules = latest(project, "order")["ruleSet"]["domainRules"].take();
    rules.as_array().into_iter().flatten().map(|rule| rule["name"].clone()).collect()
}

conformance!(
    conforms,
    Case {
        base: CONNECTION,
        document: GOVERNED,
        address: "Schema/order@registry",
        update: Some(("owner: shop", "owner: store")),
        drift: Some(|project| amend(project, |next| next["ruleSet"]["domainRules"][1]["disabled"] = true.into())),
        reads: "/subjects/*",
        count: |project| project.get(&format!("{HOST}/subjects?deleted=true")).as_array().unwrap().len(),
    }
);

#[test]
fn they_are_sent_as_the_registry_spells_them_and_a_sensitive_property_is_a_secret() {
    let project = declared(&[&GOVERNED.replace("$(secret.PAGER)", "typed-in-clear")]);
    project.apply().never_says("typed-in-clear");
    assert!(!project.read(".reconcile/sandbox/state.json").contains("typed-in-clear"));
    let latest = latest(&project, "order");
    let properties = json!({ "owner": "shop", "pager": "typed-in-clear" });
    assert_eq!(
        latest["metadata"],
        json!({ "properties": properties, "tags": { "Order.id": ["KEY", "PII"] }, "sensitive": ["pager"] })
    );
    let rule =
        json!({ "name": "encrypt", "kind": "TRANSFORM", "type": "ENCRYPT", "mode": "WRITEREAD", "tags": ["PII"] });
    assert_eq!(latest["ruleSet"]["domainRules"][1], rule);
    assert_eq!(project.run("plan --detailed-exitcode").succeeds().requests().len(), 1);
}

#[test]
fn what_others_added_is_handed_on_and_what_leaves_the_spec_goes() {
    let project = applied(&[GOVERNED]);
    amend(&project, |next| {
        let theirs = json!({ "name": "theirs", "kind": "CONDITION", "type": "CEL", "mode": "READ" });
        next["ruleSet"]["domainRules"].as_array_mut().unwrap().insert(1, theirs);
        next["metadata"]["properties"]["token"] = "theirs".into();
        next["metadata"]["sensitive"] = json!(["pager", "token"]);
    });
    project.assert_converged();
    project.change(CHECK, "");
    project.specs(&(project.read("specs/main.yaml") + CHECK));
    project.apply();
    assert_eq!(rules(&project), ["encrypt", "theirs", "check"]);

    project.specs(&[CONNECTION, GOVERNED.split("  metadata:").next().unwrap()].join("---"));
    project.apply().says("clients no longer run this rule");
    assert_eq!(rules(&project), ["theirs"]);
    assert_eq!(
        latest(&project, "order")["metadata"],
        json!({ "properties": { "token": "theirs" }, "sensitive": ["token"] })
    );
    project.assert_converged();
}

#[test]
fn earlier_metadata_comes_back_as_a_new_version_that_references_follow() {
    let project = applied(&[GOVERNED, INVOICE]);
    for (version, from, to) in [(2, "shop", "store"), (3, "store", "shop"), (4, "shop", "store")] {
        project.change(from, to);
        project.apply();
        assert_eq!(latest(&project, "order")["metadata"]["properties"]["owner"], to);
        assert_eq!(latest(&project, "invoice")["references"][0]["version"], version);
        project.assert_converged();
    }
}

#[test]
fn hard_delete_is_reviewed_and_recorded_without_a_request() {
    let project = applied(&[ORDER]);
    for (from, to) in
        [("compatibility", "hard_delete: true\n  compatibility"), ("hard_delete: true", "hard_delete: false")]
    {
        project.change(from, to);
        project.apply().says("hard_delete").changes_nothing();
        project.assert_converged();
        let removed = project.fork();
        removed.specs(CONNECTION);
        removed.run("apply --yes --prune --allow-data-loss *").succeeds();
        let left = removed.get(&format!("{HOST}/subjects?deleted=true"));
        assert_eq!(left, if to.contains("true") { json!([]) } else { json!(["order"]) });
    }
}

#[test]
fn mistakes_are_found_offline() {
    for (from, to, message) in [
        ("name: check", "name: encrypt", "two rules are called `encrypt`"),
        ("mode: write,", "mode: upgrade,", "a mode is write, read or writeread"),
        ("owner: shop", "'confluent:version': 2", "the registry sets this property"),
    ] {
        declared(&[&GOVERNED.replace(from, to)]).run("validate").exits(1).says(message);
    }
}
