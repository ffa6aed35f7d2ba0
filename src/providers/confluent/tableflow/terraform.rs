//! Tableflow's topics and catalogs in the state of Confluent's Terraform provider.

use serde_json::{Value, json};

use super::catalog::{self, CatalogIntegration};
use super::connection::CONNECTIONS;
use super::table::{Table, shown};
use super::topic::{self, TableflowTopic};
use crate::providers::kafka::terraform::confluent::Places;
use crate::providers::table::{Type, at_path};
use crate::resource::{
    Conversion, Convertible, Credential, Draft, Import, Inheritance, Instance, Instances, Origin, Placeholder,
    Released, Site, TerraformType,
};

const KEY: &[Credential] = &[("api_key", &["TABLEFLOW_API_KEY"]), ("api_secret", &["TABLEFLOW_API_SECRET"])];

/// It is served where a cluster's connectors are, under a key of its own.
fn site(places: &Places, instance: &Instance) -> Result<Site, String> {
    let (connect, cluster) = (places.connect(instance)?, instance.require("kafka_cluster.id")?);
    let inherits = connect.inherits.clone().map(|it| Inheritance { fields: &["endpoint", "ca_file"], ..it });
    let site = Site {
        connection_type: CONNECTIONS[0],
        name: "tableflow".to_owned(),
        label: places.cluster_name(cluster).map(|name| format!("{name} tableflow")),
        id: Some(format!("{cluster}-tableflow")),
        provider: instance.provider.clone(),
        credentials: KEY,
        ..connect
    };
    let key = instance.text("credentials.key").zip(instance.text("credentials.secret"));
    Ok(Site { inherits, ..places.signed_in(site, instance, key, false) })
}

fn spec(table: &Table, instance: &Instance, is_default: impl Fn(&str, &str) -> bool) -> Value {
    let mut spec = json!({});
    for row in table.rows {
        let value = instance.get(&row.key.replace("provider_integration", "provider_integration_id"));
        if let Some(text) = shown(row, value).filter(|text| !is_default(row.key, text)) {
            *at_path(&mut spec, row.key) = if row.of == Type::Secret {
                Placeholder::secret(Some(&text))
            } else {
                table.spell(row.key, &text).into()
            };
        }
    }
    spec
}

fn import(resource_type: &'static str, released: &Released, name: &str) -> Result<Vec<Import>, String> {
    let environment = released.connection.get("environment").ok_or("no connection tells its environment")?;
    let variables = KEY.iter().map(|(field, usual)| {
        (format!("IMPORT_TABLEFLOW_{}", field.to_uppercase()), Origin::Connection(field, usual.first().copied()))
    });
    Ok(vec![
        Import::new(resource_type, format!("{environment}/{}/{name}", released.scope)).through(variables.collect()),
    ])
}

impl Convertible for TableflowTopic {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_tableflow_topic"],
        carried: &[
            "id",
            "display_name",
            "environment.id",
            "kafka_cluster.id",
            "credentials.key",
            "credentials.secret",
            "managed_storage",
            "*.bucket_name",
            "*.storage_account_name",
            "*.container_name",
            "*.provider_integration_id",
            "table_formats",
            "retention_ms",
            "data_retention_ms",
            "record_failure_strategy",
            "error_handling.mode",
            "error_handling.log_target",
            "metadata_column_naming_scheme",
        ],
        computed: &[
            "enable_compaction",
            "enable_partitioning",
            "suspended",
            "table_path",
            "write_mode",
            "*.bucket_region",
            "*.storage_region",
        ],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let mut spec = spec(&topic::TABLE, instance, topic::is_default);
            let mode = instance.text("error_handling.mode").or_else(|| instance.text("record_failure_strategy"));
            // The provider keeps a `log_target` that another mode does not use.
            match mode.map(str::to_lowercase).as_deref() {
                Some("log") => {}
                Some("skip") => spec["error_handling"] = json!({ "mode": "skip" }),
                _ => spec["error_handling"] = Value::Null,
            }
            Ok((site(&places, instance)?, Draft::new(instance.require("display_name")?, spec)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_tableflow_topic", released, released.name)
    }
}

impl Convertible for CatalogIntegration {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_catalog_integration"],
        carried: &[
            "id",
            "display_name",
            "environment.id",
            "kafka_cluster.id",
            "credentials.key",
            "credentials.secret",
            "aws_glue.provider_integration_id",
            "aws_glue.custom_database",
            "snowflake.endpoint",
            "snowflake.warehouse",
            "snowflake.allowed_scope",
            "snowflake.custom_namespace",
            "unity.workspace_endpoint",
            "unity.catalog_name",
            "unity.custom_schema",
            "*.client_id",
            "*.client_secret",
        ],
        computed: &["suspended"],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let mut spec = spec(&catalog::TABLE, instance, |_, _| false);
            // A state that was itself imported lacks them.
            for block in ["snowflake", "unity"] {
                let Some(Value::Object(block)) = spec.get_mut(block) else { continue };
                for key in ["client_id", "client_secret"] {
                    block.entry(key).or_insert_with(|| Placeholder::secret(None));
                }
            }
            let draft = Draft::new(instance.require("display_name")?, spec).with_id(instance.require("id")?);
            Ok((site(&places, instance)?, draft))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import("confluent_catalog_integration", released, released.known_id()?)
    }
}
