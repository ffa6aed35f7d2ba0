//! Artifacts and connector plugins, each made from a file that has reached the storage.

use serde_json::{Value, json};

use super::forbidden;
use super::storage::take_upload;
use super::table::{
    CLOUDS, Collection, ENVIRONMENT, FOR_EVER, NAME, PARENT, PLAIN, Update, require, set_default, text,
};
use crate::units::seconds;

pub const ROWS: &[&Collection] = &[&FLINK_ARTIFACTS, &CONNECT_ARTIFACTS, &CUSTOM_PLUGINS, &PLUGINS, &VERSIONS];

const FLINK_ARTIFACTS: Collection = Collection {
    path: "artifact/v1/flink-artifacts",
    kind: "FlinkArtifact",
    scripted_as: "FlinkArtifact",
    prefix: "cfa-",
    crn: "flink-artifact={id}",
    environment: Some("/environment"),
    filters: &[("cloud", "/cloud", true), ("region", "/region", true)],
    required: &["/display_name", "/cloud", "/region"],
    choices: &[("/cloud", CLOUDS)],
    longest: &[("/display_name", 60), ("/description", 256)],
    unique: Some((&["/environment", "/cloud", "/region", "/display_name"], "An artifact of this name exists")),
    admit: |cloud, _, body| {
        set_default(body, "/runtime_language", "JAVA");
        take_upload(cloud, body)
    },
    show: |it, object| {
        let source = json!({ "location": "PRESIGNED_URL_LOCATION", "upload_id": it.fill("upload-{number}") });
        object["versions"] = json!([{ "version": it.fill("ver-{number}"), "upload_source": source }]);
    },
    ..PLAIN
};

const CONNECT_ARTIFACTS: Collection = Collection {
    path: "cam/v1/connect-artifacts",
    kind: "ConnectArtifact",
    scripted_as: "ConnectArtifact",
    prefix: "cca-",
    crn: "environment={/spec/environment}/connect-artifact={id}",
    environment: Some("/spec/environment"),
    filters: &[("spec.cloud", "/spec/cloud", true)],
    required: &[NAME, "/spec/cloud"],
    choices: &[("/spec/cloud", CLOUDS)],
    longest: &[(NAME, 60), ("/spec/description", 256)],
    states: &[("WAITING_FOR_PROCESSING", seconds(2)), ("PROCESSING", seconds(10)), ("READY", FOR_EVER)],
    has_phase: true,
    admit: |cloud, _, body| take_upload(cloud, &mut body["spec"]),
    // As in a recorded reply.
    show: |it, object| object["spec"]["cloud"] = it.fill("{cloud}").into(),
    ..PLAIN
};

const CUSTOM_PLUGINS: Collection = Collection {
    path: "connect/v1/custom-connector-plugins",
    kind: "CustomConnectorPlugin",
    scripted_as: "ConnectorPlugin",
    prefix: "ccp-",
    crn: "custom-connector-plugins={id}",
    filters: &[("cloud", "/cloud", false)],
    required: &["/display_name", "/connector_class", "/connector_type"],
    choices: &[("/cloud", CLOUDS), ("/connector_type", &["SOURCE", "SINK"])],
    longest: &[("/display_name", 60), ("/description", 256)],
    update: Update::Patch(&["/display_name", "/description", "/documentation_link", "/sensitive_config_properties"]),
    missing: forbidden,
    admit: |cloud, before, body| {
        set_default(body, "/cloud", "AWS");
        if before.is_some() { Ok(()) } else { take_upload(cloud, body) }
    },
    ..PLAIN
};

const PLUGINS: Collection = Collection {
    path: "ccpm/v1/plugins",
    kind: "CustomConnectPlugin",
    scripted_as: "ConnectorPlugin",
    prefix: "ccp-",
    environment: Some(ENVIRONMENT),
    filters: &[("spec.cloud", "/spec/cloud", false)],
    required: &[NAME, "/spec/cloud"],
    choices: &[("/spec/cloud", CLOUDS)],
    longest: &[(NAME, 60), ("/spec/description", 256)],
    update: Update::Patch(&[NAME, "/spec/description"]),
    outputs: &[("/spec/runtime_language", "JAVA")],
    ..PLAIN
};

const VERSIONS: Collection = Collection {
    path: "ccpm/v1/plugins/*/versions",
    kind: "CustomConnectPluginVersion",
    scripted_as: "ConnectorPluginVersion",
    prefix: "ver-",
    environment: Some(ENVIRONMENT),
    page: (usize::MAX, usize::MAX),
    required: &["/spec/version"],
    unique: Some((&[PARENT, "/spec/version"], "The plugin has this version")),
    uses: &[PARENT],
    states: &[("PROCESSING", seconds(10)), ("READY", FOR_EVER)],
    has_phase: true,
    admit: |cloud, _, body| {
        let is_whole =
            |class: &Value| class["class_name"].is_string() && ["SOURCE", "SINK"].contains(&text(class, "/type"));
        let classes = body["spec"]["connector_classes"].as_array().filter(|classes| !classes.is_empty());
        require(classes.is_some_and(|all| all.iter().all(is_whole)), 400, "connector_classes needs names and types")?;
        take_upload(cloud, &mut body["spec"])
    },
    ..PLAIN
};
