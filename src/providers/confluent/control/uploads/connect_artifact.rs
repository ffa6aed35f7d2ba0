//! The code of custom transforms for managed connectors.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{SHORT_DESCRIPTION, SHORT_NAME, archive, storage};
use crate::providers::confluent::control::client::{Collection, ControlPlane};
use crate::providers::confluent::control::object::Object;
use crate::providers::confluent::control::rows::{CLOUD, ENVIRONMENT};
use crate::providers::confluent::control::table::{Archive, Hooks, Place, Spec, States, Table, Update};
use crate::providers::table::archive::format;
use crate::resource::{Import, ProviderError, Released};
use crate::units::minutes;

pub const PROCESSED: States = States { ready: &["READY"], ..States::provisioned_within(minutes(60)) };

pub static TABLE: Table = Table {
    place: Place::Cloud,
    root: "/spec",
    update: Update::Never,
    name: SHORT_NAME,
    rows: &[ENVIRONMENT.at("environment"), CLOUD, archive("artifact_file"), SHORT_DESCRIPTION],
    states: Some(PROCESSED),
    terraform: &["confluent_connect_artifact"],
    computed: &["content_format", "status"],
    hooks: &Artifact,
    ..Table::new(
        "ConnectArtifact",
        "a Connect artifact",
        Collection::in_environment("cam/v1/connect-artifacts")
            .repeating(&["spec.cloud", "environment"], &["spec.cloud", "environment"]),
    )
};

struct Artifact;

#[async_trait]
impl Hooks for Artifact {
    async fn upload(
        &self,
        cloud: &ControlPlane,
        _: &Spec,
        file: Archive<'_>,
        body: &mut Value,
    ) -> Result<(), ProviderError> {
        let spec = &mut body["spec"];
        let request = json!({ "cloud": spec["cloud"], "environment": spec["environment"] });
        spec["content_format"] = format(file.path).into();
        spec["upload_source"] = storage::upload(cloud, "cam", request, file).await?;
        Ok(())
    }

    fn undeletable(&self, artifact: &Object) -> Option<String> {
        let users =
            artifact.body["spec"]["usages"].as_array()?.iter().filter_map(|crn| crn.as_str()?.rsplit('=').next());
        let users = users.collect::<Vec<_>>().join(", ");
        (!users.is_empty()).then(|| format!("connectors use it ({users}); change or delete them in an earlier apply"))
    }

    fn import(&self, import: &mut Import, released: &Released<'_>) {
        let file = ("IMPORT_ARTIFACT_FILENAME", "the `artifact_file` in Terraform's configuration");
        super::import(import, released, &["environment", "cloud"], file);
    }
}
