use super::*;

#[test]
fn discovered_subjects_plan_nothing() {
    let project = applied(&[
        ORDER,
        INVOICE,
        "\nkind: Schema\nname: a\nspec: { name: a/b.proto, format: protobuf, schema: 'message A {}' }",
    ]);
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    project.run("adopt --discover --out specs/found").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 3);
    assert_eq!(project.record("Schema/order@registry").unwrap()["applied"]["compatibility"], "backward");
    project.assert_converged();
}

#[test]
fn terraforms_versions_and_level_of_a_subject_become_one_document() {
    let project = applied(&[ORDER]);
    let first = latest(&project, "order")["schema"].clone();
    project.change(END, OPTIONAL_FIELD);
    project.apply();
    project.run("state forget *").succeeds();
    project.specs(CONNECTION);
    let resource = |kind: &str, name: &str, mut attributes: Value| {
        (attributes["subject_name"], attributes["rest_endpoint"]) = ("order".into(), format!("http://{HOST}").into());
        json!({ "mode": "managed", "type": kind, "name": name, "instances": [{ "attributes": attributes }] })
    };
    let version = |number: u32, schema: &Value| {
        let attributes = json!({ "id": format!("lsrc-1/order/10000{number}"), "format": "AVRO", "version": number, "schema": schema });
        resource("confluent_schema", &format!("v{number}"), attributes)
    };
    let level = resource(
        "confluent_subject_config",
        "order",
        json!({ "id": "lsrc-1/order", "compatibility_level": "BACKWARD" }),
    );
    let resources = [version(2, &latest(&project, "order")["schema"]), version(1, &first), level];
    project.write(
        "terraform.tfstate",
        json!({ "version": 4, "terraform_version": "1.9.0", "resources": resources }).to_string(),
    );
    project.run("adopt --from-terraform terraform.tfstate --out specs/found").succeeds().changes_nothing();
    assert_eq!(project.records().len(), 1);
    assert_eq!(project.record("Schema/order@registry").unwrap()["applied"]["compatibility"], "backward");
    project.assert_converged();
}

#[test]
fn a_newer_version_is_written_into_the_spec() {
    let project = applied(&[ORDER]);
    let schema = json!({ "type": "record", "name": "Order", "doc": "By a producer", "fields": [] }).to_string();
    project.by_hand("POST", &format!("{HOST}/subjects/order/versions"), &json!({ "schema": schema }));
    project.run("adopt --write").succeeds().changes_nothing();
    assert!(project.read("specs/main.yaml").contains("By a producer"));
    project.assert_converged();
}

#[test]
fn a_subject_goes_back_to_terraform_under_its_registrys_id() {
    let project = applied(&[ORDER]);
    project.change("type: schema-registry,", "type: schema-registry, cluster_id: lsrc-1,");
    (project.run("state forget * --import-blocks").succeeds())
        .says("to = confluent_schema.order\n  id = \"lsrc-1/order/latest\"")
        .says("to = confluent_subject_config.order\n  id = \"lsrc-1/order\"");
}
