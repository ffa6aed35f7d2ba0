use serde_json::{Value, json};

use super::*;
use crate::kinds::kafka::KAFKA;

fn overlay(name: &str, spec: &str) -> String {
    format!("---\nkind: Overlay\nname: {name}\nspec: {{ {spec} }}\n")
}

fn with(documents: &[&str]) -> Project {
    let project = Project::with(&[&[CONNECTIONS], documents].concat().concat());
    project.write("reconcile.yaml", "environments: { dev: {}, prod: { vars: { wide: 12 } } }");
    project
}

fn rendered(project: &Project, flags: &str, name: &str) -> Value {
    let documents = project.run(&format!("render -o json {flags}")).succeeds().json()["documents"].take();
    documents.as_array().unwrap().iter().find(|document| document["name"] == name).unwrap().clone()
}

#[test]
fn defaults_lie_under_a_document_and_its_presets_and_set_lies_over_them() {
    let project = with(&[
        "---\nkind: Preset\nname: small\nspec: { config: { a: small, b: small } }\n",
        "---\nkind: Preset\nname: gold\nspec: { config: { b: gold, c: gold } }\n",
        &topic("orders", "preset: [small, gold]\nlabels: { team: shop }"),
        &topic("other", "protect: false"),
        &overlay("all", "defaults: { protect: true, spec: { partitions: 3, config: { c: all, d: all } } }"),
        &overlay("prod", "environments: [prod], select: [team=shop], set: { spec: { partitions: $(var.wide) } }"),
    ]);
    let config = json!({ "b": "gold", "c": "gold", "a": "small", "d": "all" });
    assert_eq!(rendered(&project, "--env dev", "orders")["spec"], json!({ "partitions": 1, "config": config }));
    assert_eq!(rendered(&project, "", "orders")["protect"], true);
    assert_eq!(rendered(&project, "--env prod", "orders")["spec"]["partitions"], 12);
    let other = rendered(&project, "--env prod", "other");
    assert_eq!((&other["protect"], &other["spec"]["partitions"]), (&json!(false), &json!(1)));
}

#[test]
fn an_overlay_fits_by_address_remote_name_and_connection() {
    let renamed = topic("t", "").replace("{ partitions", "{ name: shop.orders, partitions");
    for (glob, fits) in
        [("KafkaTopic", true), ("KafkaTopic/shop.*", true), ("KafkaTopic/t@main", true), ("*/t@other", false)]
    {
        let project = with(&[&renamed, &overlay("o", &format!("applies_to: ['{glob}'], set: {{ protect: true }}"))]);
        assert_eq!(rendered(&project, "", "t")["protect"] == true, fits, "{glob}");
        assert_eq!(project.run("validate").succeeds().stderr.contains("fits no resource"), !fits, "{glob}");
    }
}

#[test]
fn a_mistake_in_an_overlay_is_reported_at_its_line() {
    for (spec, code, message) in [
        ("set: { spec: { partitions: many } }", 1, "many"),
        ("set: { spec: { partitons: 2 } }", 1, "did you mean `partitions`?"),
        ("set: { protcet: true }", 1, "did you mean `protect`?"),
        ("environments: [dev], set: { name: x }", 1, "cannot give `name`"),
        ("environments: [prdo], set: { protect: true }", 1, "did you mean `prod`?"),
        ("applies_to: [KafkaTopci], set: { protect: true }", 1, "did you mean `KafkaTopic`?"),
        ("applies_to: [KafkaTopic]", 1, "neither `defaults` nor `set`"),
        ("set: 3", 1, "expected envelope keys"),
        ("select: [team], set: { protect: true }", 1, "write KEY=GLOB"),
        ("select: [taem=shop], set: { protect: true }", 0, "did you mean `team`?"),
    ] {
        let project = with(&[&topic("orders", "labels: { team: shop }")]);
        project.write("specs/overlay.yaml", overlay("o", spec));
        project.run("validate").exits(code).says(message).says("specs/overlay.yaml:4");
    }
}

#[test]
fn two_overlays_may_agree_but_not_differ() {
    let sets = |name, count| overlay(name, &format!("set: {{ spec: {{ partitions: {count} }} }}"));
    with(&[&topic("orders", ""), &sets("a", 6), &sets("b", 6)]).run("validate").succeeds();
    let differing = with(&[&topic("orders", ""), &sets("a", 6), &sets("b", 12)]);
    differing.run("validate").exits(1).says("`a` and `b` give `spec.partitions` of KafkaTopic/orders different values");
}

#[test]
fn adopt_does_not_write_into_a_document_what_an_overlay_overrides() {
    let project = with(&[&topic("orders", ""), &overlay("wide", "set: { spec: { partitions: 2 } }")]);
    project.apply();
    project.by_hand("PATCH", &format!("{KAFKA}/topics/orders"), &json!({ "partitions_count": 5 }));
    let before = project.read("specs/main.yaml");
    project.run("adopt --write").says("it comes from the overlay `wide`");
    assert_eq!(project.read("specs/main.yaml"), before);
}

#[test]
fn an_environments_maps_merge_only_if_asked_to() {
    let project = with(&["---\nkind: KafkaTopic\nname: $(each.key)\nfor_each: $(var.topics)\n\
                          spec: { partitions: $(each.value.partitions ?? $(var.usual ?? 3)) }"]);
    let file = "vars: { topics: { orders: { partitions: 1 }, audit: } }\n\
                environments: { prod: { vars: { topics: { orders: { partitions: 12 } } } } }\n";
    project.write("reconcile.yaml", file);
    project.run("render --env prod").succeeds().never_says("audit");
    project.write("reconcile.yaml", format!("{file}merge_vars: true"));
    assert_eq!(rendered(&project, "--env prod", "orders")["spec"]["partitions"], 12);
    assert_eq!(rendered(&project, "--env prod", "audit")["spec"]["partitions"], 3);
    assert_eq!(rendered(&project, "--env prod --var usual=4", "audit")["spec"]["partitions"], 4);
}

#[test]
fn a_default_does_not_excuse_a_wrong_expression() {
    for (expression, message) in [
        ("each.value.n ?? 1", "`each` needs a `for_each`"),
        ("secret.N ?? 1", "only var, env and each.value"),
        ("vra.n ?? 1", "did you mean"),
    ] {
        let project = with(&[&topic("orders", "").replace(": 1", &format!(": '$({expression})'"))]);
        project.run("validate").exits(1).says(message);
    }
}
