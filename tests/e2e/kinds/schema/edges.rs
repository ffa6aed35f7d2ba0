//! Where a registry does more than its plain routes suggest. Each case runs on the sandbox, and on the real
//! registry at `RECONCILE_TEST_REGISTRY`, a loopback URL without authentication.

use serde_json::{Value, json};

use crate::harness::{Endpoint, Project, Run};

const PRUNE: &str = "apply --yes --prune --allow-data-loss *";

macro_rules! cases {
    ($($case:ident)*) => {
        mod sandbox {$(
            #[test]
            fn $case() {
                super::$case(super::Registry::new(super::Endpoint::sandbox()));
            }
        )*}
        mod real {$(
            #[test]
            #[ignore = "needs the URL of a Schema Registry in RECONCILE_TEST_REGISTRY"]
            fn $case() {
                super::$case(super::Registry::new(super::Endpoint::real("RECONCILE_TEST_REGISTRY")));
            }
        )*}
    };
}

cases! {
    a_change_that_another_context_has_is_still_registered
    a_namesake_in_another_context_is_neither_adopted_nor_deleted
    the_default_context_may_be_spelt_out
    subjects_of_every_context_are_discovered_and_read_in_bulk
    nothing_is_written_through_an_alias
    only_the_level_leaves_the_settings
    a_level_alone_gives_way_to_the_one_above
    a_level_goes_with_its_subject
    a_level_that_was_there_before_the_subject_is_announced
    a_later_version_with_only_metadata_is_the_declared_one
    a_compatibility_group_is_heeded_in_the_plan
    avro_may_have_comments
    an_invalid_schema_is_blocked_at_any_level
    a_subject_that_others_refer_to_is_blocked_in_the_plan
    an_earlier_version_or_another_context_holds_a_subject_too
    a_new_reference_to_what_is_pruned_is_blocked
    a_number_that_a_deleted_version_took_is_blocked
    a_schema_may_refer_to_its_own_earlier_version
    a_read_only_subject_is_blocked_in_the_plan
    versions_are_deleted_softly_and_then_for_good
}

/// A project and its registry. In every text, `~` stands for a prefix that is this test's own.
struct Registry {
    endpoint: Endpoint,
    project: Project,
}

impl Registry {
    fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, project: Project::empty() }
    }

    fn own(&self, text: &str) -> String {
        text.replace('~', &self.endpoint.prefix)
    }

    /// The specs of `Schema` documents, by name.
    fn declare(&self, schemas: &[(&str, Value)]) -> &Self {
        let spec = json!({ "type": "schema-registry", "endpoint": self.endpoint.url });
        let connection = json!({ "kind": "Connection", "name": "registry", "spec": spec });
        let documents = schemas.iter().map(|(name, spec)| json!({ "kind": "Schema", "name": name, "spec": spec }));
        let documents: Vec<_> = [connection].into_iter().chain(documents).map(|it| it.to_string()).collect();
        self.project.specs(&self.own(&documents.join("\n---\n")));
        self
    }

    fn run(&self, arguments: &str) -> Run {
        self.project.run_direct(&self.own(&format!("{arguments} --wait timeout=20s")))
    }

    #[track_caller]
    fn settles(&self) -> Run {
        let run = self.run(PRUNE).succeeds();
        self.run("plan --detailed-exitcode").succeeds();
        run
    }

    #[track_caller]
    fn is_blocked(&self, reason: &str) {
        self.run("plan --prune --allow-data-loss *").exits(1).says("blocked").says(&self.own(reason));
    }

    fn call(&self, method: &str, path: &str, body: &Value) -> Value {
        let body = serde_json::from_str(&self.own(&body.to_string())).unwrap();
        self.endpoint.call(method, &self.own(path), &body).1
    }

    fn get(&self, path: &str) -> Value {
        self.call("GET", path, &Value::Null)
    }

    #[track_caller]
    fn register(&self, subject: &str, body: &Value) {
        let reply = self.call("POST", &format!("/subjects/{subject}/versions"), body);
        assert!(reply["id"].is_number(), "{reply}");
    }

    fn numbers(&self, subject: &str) -> Value {
        self.get(&format!("/subjects/{subject}/versions"))
    }
}

fn record(name: &str, fields: Value) -> Value {
    json!({ "schema": json!({ "type": "record", "name": name, "fields": fields }).to_string() })
}

/// With one optional field for each letter.
fn order(letters: &str) -> Value {
    record("Order", letters.chars().map(|name| json!({ "name": name, "type": "int", "default": 0 })).collect())
}

fn breaking() -> Value {
    record("Order", json!([{ "name": "a", "type": "string" }]))
}

fn invoice(subject: &str, version: u32) -> Value {
    let references = json!([{ "name": "Order", "subject": subject, "version": version }]);
    with(record("Invoice", json!([{ "name": "order", "type": "Order" }])), "references", references)
}

fn with(mut spec: Value, key: &str, value: impl Into<Value>) -> Value {
    spec[key] = value.into();
    spec
}

fn a_change_that_another_context_has_is_still_registered(registry: Registry) {
    registry.declare(&[("~a", order("a"))]).settles();
    ["a", "ab"].iter().for_each(|fields| registry.register(":.staging:~a", &order(fields)));
    assert_eq!(registry.call("POST", "/subjects/~a", &order("ab"))["subject"], registry.own(":.staging:~a"));
    registry.declare(&[("~a", order("ab"))]).settles();
    assert_eq!(registry.numbers("~a"), json!([1, 2]));
}

fn a_namesake_in_another_context_is_neither_adopted_nor_deleted(registry: Registry) {
    registry.register(":.staging:~a", &order("a"));
    assert_eq!(registry.get("/subjects/~a/versions/latest")["subject"], registry.own(":.staging:~a"));
    registry.declare(&[("~a", order("a"))]).settles();
    assert_eq!(registry.numbers("~a"), json!([1]));
    registry.declare(&[]).settles();
    assert_eq!((&registry.numbers("~a")["error_code"], registry.numbers(":.staging:~a")), (&json!(40401), json!([1])));
}

fn the_default_context_may_be_spelt_out(registry: Registry) {
    registry.declare(&[("a", with(order("a"), "name", ":.:~a"))]).settles();
    registry.declare(&[("a", with(order("a"), "name", "~a"))]).settles().says("1 unchanged");
    assert_eq!(registry.numbers("~a"), json!([1]));
    registry
        .declare(&[("a", with(order("a"), "name", ":.team:"))])
        .run("validate")
        .exits(1)
        .says("cannot name a subject");
}

fn subjects_of_every_context_are_discovered_and_read_in_bulk(registry: Registry) {
    (0..10).for_each(|number| registry.register(&format!(":.team:~{number}"), &order("a")));
    registry.register(":.team:~invoice", &invoice("~0", 1));
    registry.register("~0", &order("b"));
    registry.declare(&[]).run("adopt --discover Schema/*~*").succeeds().says("12 adopted");
    registry.run("plan --detailed-exitcode").succeeds();
    registry.run("destroy --yes --allow-data-loss *").succeeds();
    assert_eq!(registry.get("/schemas?subjectPrefix=:*:~"), json!([]));
}

fn nothing_is_written_through_an_alias(registry: Registry) {
    registry.register("~theirs", &order("a"));
    registry.declare(&[("~a", order("a"))]).settles();
    registry.call("PUT", "/config/~a", &json!({ "alias": "~theirs" }));
    registry.call("PUT", "/config/~new", &json!({ "alias": "~absent" }));
    registry.declare(&[("~a", order("ab"))]).is_blocked("every write to it reaches `~theirs`");
    registry.declare(&[]).is_blocked("every write to it reaches `~theirs`");
    registry.declare(&[("~a", order("a")), ("~new", order("a"))]).is_blocked("reaches `~absent`");
}

fn only_the_level_leaves_the_settings(registry: Registry) {
    for level in ["full", "backward"] {
        registry.declare(&[("~a", with(order("a"), "compatibility", level))]).settles();
        registry.call("PUT", "/config/~a", &json!({ "normalize": true, "compatibilityGroup": "major" }));
        registry.declare(&[("~a", order("a"))]).settles().says("keeps its other settings");
        let left = json!({ "normalize": true, "compatibilityGroup": "major", "compatibilityLevel": "BACKWARD" });
        assert_eq!(registry.get("/config/~a"), left);
    }
}

fn a_level_alone_gives_way_to_the_one_above(registry: Registry) {
    registry.call("PUT", "/config/:.~team:", &json!({ "compatibility": "FULL" }));
    let spec = with(order("a"), "name", ":.~team:a");
    registry.declare(&[("a", with(spec.clone(), "compatibility", "none"))]).settles();
    registry.declare(&[("a", spec)]).settles();
    assert_eq!(registry.get("/config/:.~team:a?defaultToGlobal=true")["compatibilityLevel"], "FULL");
}

fn a_level_goes_with_its_subject(registry: Registry) {
    let unchecked = with(order("a"), "compatibility", "none");
    registry.declare(&[("~a", unchecked.clone()), ("~b", unchecked)]).settles();
    registry.call("PUT", "/config/~b", &json!({ "normalize": true }));
    registry.declare(&[]).settles();
    assert_eq!(registry.get("/config/~a")["error_code"], 40408);
    assert_eq!(registry.get("/config/~b"), json!({ "normalize": true, "compatibilityLevel": "BACKWARD" }));
}

fn a_level_that_was_there_before_the_subject_is_announced(registry: Registry) {
    registry.register("~deleted", &order("a"));
    for subject in ["~deleted", "~prepared"] {
        registry.call("PUT", &format!("/config/{subject}"), &json!({ "compatibility": "NONE" }));
    }
    registry.call("DELETE", "/subjects/~deleted", &Value::Null);
    registry.declare(&[("~deleted", order("a")), ("~prepared", order("a"))]);
    registry.settles().says("left the level `none` behind").says("has the level `none` already");
    assert_eq!(registry.get("/config/~deleted")["error_code"], 40408);
    assert_eq!(registry.get("/config/~prepared")["compatibilityLevel"], "NONE");
}

fn a_later_version_with_only_metadata_is_the_declared_one(registry: Registry) {
    let text = "// One order.\nsyntax = \"proto3\";\nmessage Order { string id = 1; }\n";
    let spec = |text: &str| json!({ "format": "protobuf", "schema": text });
    registry.declare(&[("~a", spec(text))]).settles();
    let metadata = json!({ "properties": { "owner": "billing" } });
    registry.register("~a", &json!({ "schemaType": "PROTOBUF", "schema": text, "metadata": metadata }));
    registry.settles();
    assert_eq!(registry.numbers("~a"), json!([1, 2]));
    registry.declare(&[("~a", spec(&text.replace("1; ", "1; int32 n = 2; ")))]).settles();
    assert_eq!(registry.get("/subjects/~a/versions/3")["metadata"], metadata);
    registry.declare(&[("~a", spec(text))]).settles().says("the latest is 3");
    assert_eq!(registry.numbers("~a"), json!([1, 2, 3, 4]));
}

fn a_compatibility_group_is_heeded_in_the_plan(registry: Registry) {
    let major = |number: &str| {
        let settings =
            json!({ "compatibilityGroup": "major", "overrideMetadata": { "properties": { "major": number } } });
        registry.call("PUT", "/config/~a", &settings);
    };
    major("1");
    registry.declare(&[("~a", order("a"))]).settles();
    registry.declare(&[("~a", breaking())]).is_blocked("incompatible");
    major("2");
    registry.settles();
}

fn avro_may_have_comments(registry: Registry) {
    let text = "// One order.\n{ \"type\": \"record\", /* \"more\" */ \"name\": \"Order\", \"doc\": \"a // b\", \"fields\": [] }";
    registry.declare(&[("~a", json!({ "schema": text }))]).settles();
    assert!(registry.get("/subjects/~a/versions/1")["schema"].as_str().unwrap().contains("a // b"));
    registry.register("~a", &json!({ "schema": text }));
    registry.declare(&[("~a", json!({ "schema": text.replace("One", "An") }))]).settles();
    assert_eq!(registry.numbers("~a"), json!([1]));
}

fn an_invalid_schema_is_blocked_at_any_level(registry: Registry) {
    registry.declare(&[("~a", order("a"))]).settles();
    let invalid = record("Order", json!([{ "name": "a", "type": "nosuch" }]));
    for level in ["none", "full"] {
        registry.declare(&[("~a", with(invalid.clone(), "compatibility", level))]).is_blocked("the schema is invalid");
    }
}

fn a_subject_that_others_refer_to_is_blocked_in_the_plan(registry: Registry) {
    let both = [("~invoice", invoice("~order", 1)), ("~order", order("a"))];
    registry.declare(&both).settles();
    registry.declare(&both[..1]).is_blocked("referred to by Schema/~invoice@registry");
    registry.register("~theirs", &invoice("~order", 1));
    registry.declare(&[]).is_blocked("referred to by the unmanaged Schema ~theirs");
    registry.call("DELETE", "/subjects/~theirs", &Value::Null);
    registry.settles();
}

fn an_earlier_version_or_another_context_holds_a_subject_too(registry: Registry) {
    registry.declare(&[("order", with(order("a"), "name", ":.~team:order"))]).settles();
    registry.declare(&[("order", with(order("ab"), "name", ":.~team:order"))]).settles();
    registry.register("~theirs", &invoice(":.~team:order", 1));
    registry.register("~theirs", &record("Invoice", json!([])));
    registry.declare(&[]).is_blocked("`~theirs` refers to it in version 1");
}

fn a_new_reference_to_what_is_pruned_is_blocked(registry: Registry) {
    registry.declare(&[("~order", order("a"))]).settles();
    registry.declare(&[("~invoice", invoice("~order", 1))]).is_blocked("`~order`, which this plan deletes");
}

fn a_number_that_a_deleted_version_took_is_blocked(registry: Registry) {
    let both = |version| [("~invoice", invoice("~order", version)), ("~order", order("a"))];
    registry.declare(&both(1)).settles();
    registry.declare(&[]).settles();
    registry.declare(&both(1)).is_blocked("whose new version will be 2");
    registry.declare(&both(2)).settles();
}

fn a_schema_may_refer_to_its_own_earlier_version(registry: Registry) {
    registry.declare(&[("~a", order("a"))]).settles();
    registry.declare(&[("~a", with(invoice("~a", 1), "compatibility", "none"))]).settles();
    assert_eq!(registry.call("DELETE", "/subjects/~a", &Value::Null)["error_code"], 42206);
    registry.declare(&[]).settles();
    assert_eq!(registry.numbers("~a")["error_code"], 40401);
}

fn a_read_only_subject_is_blocked_in_the_plan(registry: Registry) {
    registry.declare(&[("~a", order("a"))]).settles();
    registry.call("PUT", "/mode/~a", &json!({ "mode": "READONLY" }));
    assert_eq!(registry.call("POST", "/subjects/~a/versions", &order("ab"))["error_code"], 42205);
    registry.settles();
    registry.declare(&[("~a", order("ab"))]).is_blocked("mode is READONLY");
    registry.declare(&[]).is_blocked("mode is READONLY");
}

fn versions_are_deleted_softly_and_then_for_good(registry: Registry) {
    ["a", "ab"].iter().for_each(|fields| registry.register("~a", &order(fields)));
    registry.call("PUT", "/config/~a", &json!({ "compatibility": "FULL" }));
    for (method, path, expected) in [
        ("DELETE", "/subjects/~a/versions/2?permanent=true", json!(40407)),
        ("DELETE", "/subjects/~a/versions/2", json!(2)),
        ("DELETE", "/subjects/~a/versions/2", json!(40406)),
        ("DELETE", "/subjects/~a/versions/3", json!(40402)),
        ("GET", "/subjects/~a/versions", json!([1])),
        ("GET", "/subjects/~a/versions?deleted=true", json!([1, 2])),
        ("DELETE", "/subjects/~a/versions/2?permanent=true", json!(2)),
        ("DELETE", "/subjects/~a?permanent=true", json!(40405)),
        ("DELETE", "/subjects/~a", json!([1])),
        ("DELETE", "/subjects/~a", json!(40404)),
        ("GET", "/config/~a", json!({ "compatibilityLevel": "FULL" })),
        ("DELETE", "/subjects/~a?permanent=true", json!([1])),
        ("GET", "/config/~a", json!(40408)),
        ("DELETE", "/subjects/~a", json!(40401)),
    ] {
        let reply = registry.call(method, path, &Value::Null);
        assert_eq!(reply.get("error_code").unwrap_or(&reply), &expected, "{method} {path}");
    }
}
