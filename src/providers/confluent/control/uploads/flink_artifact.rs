//! The code of user-defined functions for Flink.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{LINK, SHORT_DESCRIPTION, SHORT_NAME, archive, storage};
use crate::providers::confluent::control::client::{Collection, ControlPlane};
use crate::providers::confluent::control::rows::{CLOUD, ENVIRONMENT, REGION};
use crate::providers::confluent::control::table::{Archive, Hooks, Place, Row, Spec, Table, Type, Update};
use crate::resource::{Import, ProviderError, Released};

pub static TABLE: Table = Table {
    place: Place::Region,
    update: Update::Never,
    name: SHORT_NAME,
    rows: &[
        ENVIRONMENT.at("environment"),
        CLOUD,
        REGION,
        archive("artifact_file"),
        Row::new("runtime_language", Type::Word(&["java", "python"]), "The language of the functions.").or("java"),
        Row::text("class", "The function's Java class. Confluent has deprecated this field."),
        SHORT_DESCRIPTION,
        LINK,
    ],
    outputs: &[("version", "/versions/0/version")],
    terraform: &["confluent_flink_artifact"],
    computed: &["content_format", "versions"],
    hooks: &Artifact,
    ..Table::new(
        "FlinkArtifact",
        "a Flink artifact",
        Collection::in_environment("artifact/v1/flink-artifacts")
            .repeating(&["cloud", "region", "environment"], &["cloud", "region"]),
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
        let request = json!({ "cloud": body["cloud"], "region": body["region"], "environment": body["environment"] });
        body["upload_source"] = storage::upload(cloud, "artifact", request, file).await?;
        Ok(())
    }

    fn import(&self, import: &mut Import, released: &Released<'_>) {
        let file = ("IMPORT_ARTIFACT_FILENAME", "the `artifact_file` in Terraform's configuration");
        super::import(import, released, &["environment", "region", "cloud"], file);
    }
}
