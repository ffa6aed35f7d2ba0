//! Artifacts and connector plugins, and the uploads that they are made from.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::adopt::terraform::{resource, tfstate};
use crate::harness::conformance::{Case, conformance};
use crate::harness::{Project, Run};

/// The example's file, for specs that are not beside it.
const PLACEHOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/specs/uploads/placeholder.zip");

const FLINK_ARTIFACTS: &str = "/artifact/v1/flink-artifacts?environment=env-a&cloud=AWS&region=eu-west-1";
const CONNECT_ARTIFACTS: &str = "/cam/v1/connect-artifacts?environment=env-a&spec.cloud=AZURE";
const CUSTOM_PLUGINS: &str = "/connect/v1/custom-connector-plugins";
const PLUGINS: &str = "/ccpm/v1/plugins?environment=env-a";
const VERSIONS: &str = "/ccpm/v1/plugins/ccp-000001/versions?environment=env-a";

const CLOUD: &str = "
kind: Connection
name: cloud
spec: { type: confluent-cloud, endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: cloud-secret }
";

const FLINK: &str = "
kind: FlinkArtifact
name: udf
spec: { environment: env-a, cloud: aws, region: eu-west-1, artifact_file: code.zip }
";

const CONNECT: &str = "
kind: ConnectArtifact
name: smt
spec: { environment: env-a, cloud: azure, artifact_file: code.zip }
";

const CUSTOM: &str = "
kind: ConnectorPlugin
name: custom
spec: { connector_class: a.Source, connector_type: source, filename: code.zip, sensitive_config_properties: [b, a] }
";

const PLUGIN: &str = "
kind: ConnectorPlugin
name: newer
spec: { environment: env-a, cloud: gcp, description: first }
";

const VERSION: &str = "
kind: ConnectorPluginVersion
name: v1.0.0
spec: { environment: env-a, plugin: newer, connector_classes: { a.Sink: sink, a.Source: source }, filename: code.zip }
";

/// Several pieces long, with what could pass for the end of a form.
fn content(seed: u8) -> Vec<u8> {
    (0..200_000_u32).map(|at| (at % 251) as u8 ^ seed).chain(*b"\r\n--\r\n").collect()
}

fn project(documents: &[&str]) -> Project {
    let project = Project::with(&[&[CLOUD], documents].concat().join("\n---\n"));
    project.write("specs/code.zip", content(0));
    project
}

fn applied(documents: &[&str]) -> Project {
    let project = project(documents);
    project.apply();
    project
}

fn count(project: &Project, list: &str) -> usize {
    project.get(list)["data"].as_array().unwrap().len()
}

fn case_of(document: &str, address: &'static str, reads: &'static str, count: fn(&Project) -> usize) -> Case {
    let document = document.replace("code.zip", &format!("'{PLACEHOLDER}'")).leak();
    Case { base: CLOUD, document, address, update: None, drift: None, reads, count }
}

conformance!(flink_artifact, case_of(FLINK, "FlinkArtifact/udf@cloud", "/artifact/*", |it| count(it, FLINK_ARTIFACTS)));
conformance!(
    connect_artifact,
    case_of(CONNECT, "ConnectArtifact/smt@cloud", "/cam/*", |it| count(it, CONNECT_ARTIFACTS))
);

conformance!(
    custom_plugin,
    Case {
        update: Some((", sensitive_config_properties: [b, a]", "")),
        drift: Some(|it| drop(it.by_hand(
            "PATCH",
            &format!("{CUSTOM_PLUGINS}/ccp-000001"),
            &json!({ "display_name": "other" })
        ))),
        ..case_of(CUSTOM, "ConnectorPlugin/custom@cloud", CUSTOM_PLUGINS, |it| count(it, CUSTOM_PLUGINS))
    }
);

conformance!(
    plugin,
    Case {
        update: Some(("first", "second")),
        drift: Some(|project| {
            let spec = json!({ "description": "other", "environment": { "id": "env-a" } });
            project.by_hand("PATCH", "/ccpm/v1/plugins/ccp-000001", &json!({ "spec": spec }));
        }),
        ..case_of(PLUGIN, "ConnectorPlugin/newer@cloud", "/ccpm/v1/plugins", |it| count(it, PLUGINS))
    }
);

conformance!(
    version,
    Case {
        base: format!("{CLOUD}\n---\n{PLUGIN}").leak(),
        ..case_of(VERSION, "ConnectorPluginVersion/v1.0.0@cloud", "/ccpm/*/versions", |it| count(it, VERSIONS))
    }
);

/// The method of each upload that the storage took, and the digest of its file. It takes none that has a credential.
fn uploads(run: &Run) -> Vec<String> {
    let taken = run.traffic.iter().filter(|it| it["acted"] == true && it["path"].as_str().unwrap().contains("storage"));
    let mut uploads: Vec<_> =
        taken.map(|it| format!("{} {}", it["method"], it["request"]["sha256"]).replace('"', "")).collect();
    uploads.sort();
    uploads
}

fn digest(seed: u8) -> String {
    Sha256::digest(content(seed)).iter().fold(String::new(), |text, byte| format!("{text}{byte:02x}"))
}

#[test]
fn each_clouds_storage_gets_the_file_whole_and_no_signature_is_shown() {
    let run = project(&[FLINK, CONNECT, CUSTOM, PLUGIN, VERSION]).run("apply --yes -v").succeeds();
    assert_eq!(uploads(&run), ["POST", "POST", "PUT", "PUT"].map(|method| format!("{method} {}", digest(0))));
    run.says("sandbox-storage").never_says("simulated-signature");
}

#[test]
fn neither_a_key_nor_a_token_goes_to_the_storage() {
    let project = project(&[CUSTOM]);
    project.change("api_key: key, api_secret: cloud-secret", "oauth: { identity_pool: pool-1, token_file: token }");
    assert_eq!(uploads(&project.apply()).len(), 1);
    // This request has a credential.
    let ticket = project.by_hand(
        "POST",
        "/connect/v1/presigned-upload-url",
        &json!({ "content_format": "ZIP", "cloud": "GCP" }),
    );
    let target = ticket["upload_url"].as_str().unwrap();
    let target = &target[target.find("/sandbox-storage").unwrap()..];
    assert_eq!(project.call("PUT", target, &json!("a file")).0, 400);
}

#[test]
fn other_content_is_a_replace_and_another_path_is_not() {
    let project = applied(&[FLINK]);
    project.write("specs/build/same.ZIP", content(0));
    project.change("code.zip", "build/same.ZIP");
    project.assert_converged();
    project.write("specs/build/same.ZIP", content(1));
    let change = format!("artifact_file: sha256:{} → sha256:{}", digest(0), digest(1));
    project.run("apply --yes").exits(1).says(&change).says("--replace").changes_nothing();
    assert_eq!(uploads(&project.run("apply --yes --replace *").succeeds()), [format!("POST {}", digest(1))]);
    assert_eq!(count(&project, FLINK_ARTIFACTS), 1);
    project.assert_converged();
}

#[test]
fn a_saved_plan_holds_the_files_content() {
    let project = project(&[FLINK]);
    project.run("plan --out plan.json").succeeds();
    project.write("specs/code.zip", content(1));
    project.run("apply --plan plan.json").exits(1).says("differ from the saved plan").changes_nothing();
}

#[test]
fn a_file_that_cannot_be_uploaded_is_found_offline() {
    for (file, message) in [
        ("gone.jar", "cannot read"),
        ("main.yaml", "must end in .jar or .zip"),
        ("empty.jar", "is empty"),
        ("a.zip", "is no file"),
    ] {
        let project = project(&[&FLINK.replace("code.zip", file)]);
        project.write("specs/empty.jar", "");
        project.write("specs/a.zip/inside", "");
        project.run_direct("validate").exits(1).says(message);
    }
    project(&[PLUGIN, &VERSION.replace("v1.0.0", "first")]).run_direct("validate").exits(1).says("begins with `v`");
    project(&[PLUGIN, &VERSION.replace(": sink", ": drain")])
        .run_direct("validate")
        .exits(1)
        .says("a `source` or a `sink`");
}

#[test]
fn without_a_file_it_is_kept_and_neither_made_nor_replaced() {
    let project = applied(&[FLINK]);
    project.change(", artifact_file: code.zip", "");
    project.apply().changes_nothing();
    project.change("eu-west-1", "eu-west-1, runtime_language: python");
    project.run("apply --yes --replace *").exits(1).says("declare `artifact_file`").changes_nothing();
    project.change("name: udf", "name: other");
    project.run("apply --yes").exits(1).says("declare `artifact_file`").changes_nothing();
}

#[test]
fn a_refused_upload_makes_nothing_and_leaves_no_record() {
    let project = project(&[CONNECT]);
    let run = project.run_under("faults: [{ path: /sandbox-storage/*, status: 403, html: true }]", "apply --yes");
    run.exits(1).says("cannot upload").never_says("credentials of the connection");
    assert_eq!((count(&project, CONNECT_ARTIFACTS), project.records().len()), (0, 0));
}

#[test]
fn no_file_leaves_in_clear_when_confluent_is_reached_over_https() {
    let project = project(&[CUSTOM]);
    project.change("http://127", "https://127");
    let ticket = "{ upload_id: a, upload_url: 'http://127.0.0.1:9/sandbox-storage/a' }";
    let scenario = format!("faults: [{{ path: '*/presigned-upload-url', status: 200, reply: {ticket} }}]");
    let run = project.run_under(&scenario, "apply --yes").exits(1).says("not https");
    assert!(run.requests().iter().all(|request| !request.contains("storage")));
}

#[test]
fn an_artifact_that_a_connector_uses_stays() {
    let project = applied(&[CONNECT]);
    let mut list = project.get(CONNECT_ARTIFACTS);
    list["data"][0]["spec"]["usages"] = json!(["crn://confluent.cloud/organization=a/connector=to-s3"]);
    let scenario = json!({ "faults": [{ "path": "/cam/*", "writes": false, "status": 200, "reply": list }] });
    project
        .run_under(&scenario.to_string(), "destroy --yes")
        .exits(1)
        .says("connectors use it (to-s3)")
        .changes_nothing();
}

#[test]
fn a_plugin_moves_between_the_two_apis_only_by_a_replace() {
    let project = applied(&[CUSTOM]);
    for (document, counts) in [(PLUGIN.replace("newer", "custom"), [0, 1]), (CUSTOM.to_owned(), [1, 0])] {
        project.specs(&format!("{CLOUD}\n---\n{document}"));
        project.run("apply --yes").exits(1).says("--replace").changes_nothing();
        project.run("apply --yes --replace *").succeeds();
        assert_eq!([CUSTOM_PLUGINS, PLUGINS].map(|list| count(&project, list)), counts);
        project.assert_converged();
    }
}

#[test]
fn what_holds_an_unmanaged_upload_is_not_deleted() {
    let project = Project::empty();
    project.import("specs/uploads", "specs");
    project.apply();
    for name in ["scoring", "masking", "warehouse-1"] {
        let project = project.fork();
        let specs = project.read("specs/code.yaml");
        let rest: Vec<_> = specs.split("---\n").filter(|it| !it.contains(&format!("\nname: {name}\n"))).collect();
        project.write("specs/code.yaml", rest.join("---\n"));
        project.run(&format!("state forget */{name}")).succeeds();
        project.run("destroy --yes --allow-data-loss *").exits(1).says("the unmanaged").changes_nothing();
    }
    project.run("destroy --yes --allow-data-loss *").succeeds();
}

#[test]
fn terraforms_instances_are_adopted_and_can_be_given_back() {
    let project = applied(&[FLINK, CONNECT, CUSTOM, PLUGIN, VERSION]);
    let id = |address: &str| project.record(&format!("{address}@cloud")).unwrap()["id"].as_str().unwrap().to_owned();
    let (custom, newer) = (id("ConnectorPlugin/custom"), id("ConnectorPlugin/newer"));
    let environment = json!([{ "id": "env-a" }]);
    let class = |class: &str, sort: &str| json!({ "connector_class_name": class, "connector_type": sort });
    let instances = json!({
        "flink_artifact": {
            "id": "cfa-000001", "display_name": "udf", "environment": environment, "cloud": "AWS", "region": "eu-west-1",
            "artifact_file": "specs/code.zip", "content_format": "ZIP", "runtime_language": "JAVA", "class": "",
            "versions": [{ "version": "ver-000001" }],
        },
        "connect_artifact": {
            "id": "cca-000001", "display_name": "smt", "environment": environment, "cloud": "azure",
            "artifact_file": "elsewhere/code.zip", "content_format": "ZIP",
        },
        "custom_connector_plugin": {
            "id": custom, "display_name": "custom", "connector_class": "a.Source", "connector_type": "SOURCE", "cloud": "AWS",
            "filename": "specs/code.zip", "sensitive_config_properties": ["a", "b"],
        },
        "plugin": {
            "id": newer, "display_name": "newer", "environment": environment, "cloud": "GCP", "description": "first",
            "runtime_language": "JAVA",
        },
        "custom_connector_plugin_version": {
            "id": "ver-000001", "version": "v1.0.0", "environment": environment, "plugin_id": newer, "cloud": "GCP",
            "filename": "specs/code.zip", "connector_class": [class("a.Source", "SOURCE"), class("a.Sink", "SINK")],
        },
    });
    let resources = instances.as_object().unwrap().iter();
    let resources = resources.map(|(name, it)| resource(&format!("confluent_{name}"), "a", std::slice::from_ref(it)));
    project.write("terraform.tfstate", tfstate(&resources.collect::<Vec<_>>()));
    project.run("state forget *").succeeds();
    project.specs(CLOUD);

    let report = project.run("adopt --from-terraform terraform.tfstate -o json").succeeds().changes_nothing().json();
    let entries = report["resources"].as_array().unwrap().iter();
    assert_eq!(
        entries.clone().filter(|it| it["result"] == "adopted" && it["copied"] == json!([])).count(),
        5,
        "{report:#}"
    );
    let lost: Vec<&Value> =
        entries.flat_map(|it| it["not_carried"].as_array().unwrap()).map(|it| &it["terraform"]).collect();
    assert_eq!(lost, ["confluent_connect_artifact.a"]);
    project.assert_converged();
    let changed = project.fork();
    changed.write("specs/code.zip", content(1));
    assert_eq!(changed.run("plan -o json").actions().len(), 3);

    let blocks = project.run("state forget * --import-blocks").succeeds().stdout;
    let in_environment = ["eu-west-1/AWS/cfa-000001", "AZURE/cca-000001", &newer, &format!("{newer}/ver-000001")];
    for id in in_environment.map(|rest| format!("env-a/{rest}")).into_iter().chain([custom]) {
        assert!(blocks.contains(&format!("id = \"{id}\"")), "{id} in {blocks}");
    }
}
