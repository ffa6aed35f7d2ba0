//! Statements and connections in the state of Confluent's Terraform provider.

use serde_json::{Map, Value, json};

use super::connection::{CREDENTIALS, FlinkConnection, required_credentials};
use super::gateway::{CONNECTIONS, organization_id, region};
use super::statement::FlinkStatement;
use crate::providers::kafka::terraform::confluent::{Places, variables};
use crate::resource::{
    Conversion, Convertible, Credential, Draft, Import, Instance, Instances, Origin, Output, Placeholder, Released,
    Site, TerraformType, Unsupported,
};

const KEY: &[Credential] = &[("api_key", &["FLINK_API_KEY"]), ("api_secret", &["FLINK_API_SECRET"])];

/// Where the provider block has the Flink settings, an instance's id is all that tells its place.
fn site(places: &Places, instance: &Instance, organization: Option<&str>, environment: &str) -> Site {
    let endpoint = instance.text("rest_endpoint");
    let given = |value: Option<&str>, variable, example| {
        value.map_or_else(|| Placeholder::setting(variable, example), Value::from)
    };
    let spec = json!({
        "endpoint": given(endpoint, "FLINK_REST_ENDPOINT", "https://flink.invalid"),
        "organization": given(organization, "CONFLUENT_ORGANIZATION_ID", "organization.invalid"),
        "environment": Value::from(Output::identifying("ConfluentEnvironment", "id", environment)),
    });
    let region = endpoint.and_then(region);
    let site = Site {
        label: places.environment_name(environment).map(|name| format!("{name} flink")),
        id: Some(format!("flink {environment} {}", region.as_deref().unwrap_or_default()).trim_end().to_owned()),
        scope: region.map(|region| format!("{environment}/{region}")),
        credentials: KEY,
        ..Site::new(CONNECTIONS[0], "flink", instance, spec)
    };
    let key = instance.text("credentials.key").zip(instance.text("credentials.secret"));
    places.signed_in(site, instance, key, endpoint.is_some())
}

fn id_parts(instance: &Instance) -> Result<[&str; 3], String> {
    let parts: Vec<_> = instance.require("id")?.split('/').collect();
    parts.try_into().map_err(|_| "its id in Terraform's state is not of three parts".to_owned())
}

/// The ids of the organisation and of the environment.
fn place<'r>(released: &Released<'r>) -> Result<[&'r str; 2], String> {
    let organization = released.connection.get("organization").ok_or("no connection tells its organisation")?;
    Ok([organization_id(organization), released.scope.split('/').next().unwrap_or_default()])
}

fn import(resource_type: &'static str, id: String, released: &Released) -> Result<Import, String> {
    let [organization, environment] = place(released)?.map(|id| Origin::Known(id.to_owned()));
    let applied =
        |path: &str, what| released.applied.get(path).cloned().flatten().map_or(Origin::Asked(what), Origin::Known);
    let further = [
        ("IMPORT_CONFLUENT_ORGANIZATION_ID", organization),
        ("IMPORT_CONFLUENT_ENVIRONMENT_ID", environment),
        ("IMPORT_FLINK_COMPUTE_POOL_ID", applied("compute_pool", "the id of a compute pool")),
        ("IMPORT_FLINK_PRINCIPAL_ID", applied("principal", "the id of a principal")),
    ];
    let mut variables = variables("IMPORT_FLINK", KEY);
    variables.extend(further.map(|(name, origin)| (name.to_owned(), origin)));
    Ok(Import::new(resource_type, id).through(variables))
}

impl Convertible for FlinkStatement {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_flink_statement"],
        carried: &[
            "id",
            "statement_name",
            "statement",
            "properties",
            "properties_sensitive",
            "stopped",
            "organization.id",
            "environment.id",
            "compute_pool.id",
            "principal.id",
            "rest_endpoint",
            "credentials.key",
            "credentials.secret",
        ],
        computed: &["latest_offsets", "latest_offsets_timestamp"],
        unsupported: &[Unsupported::TIMEOUTS],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let [environment, pool, name] = id_parts(instance)?;
            let value = |path: &str, value: &str| match instance.is_sensitive(path) {
                true => Placeholder::secret(Some(value)),
                false => value.into(),
            };
            let plain = instance.map("properties").map(|(key, it)| (key, value(&format!("properties.{key}"), it)));
            let secret = instance.map("properties_sensitive").map(|(key, it)| (key, Placeholder::secret(Some(it))));
            let spec = json!({
                "compute_pool": Some(pool).filter(|pool| !pool.is_empty()),
                "principal": instance.text("principal.id"),
                "stopped": instance.is_on("stopped").then_some(true),
                "properties": plain.chain(secret).map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>(),
                "statement": value("statement", instance.require("statement")?),
            });
            Ok((site(&places, instance, instance.text("organization.id"), environment), Draft::new(name, spec)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        Ok(vec![import("confluent_flink_statement", released.name.to_owned(), released)?])
    }
}

impl Convertible for FlinkConnection {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &["confluent_flink_connection"],
        carried: &[
            "id",
            "display_name",
            "type",
            "endpoint",
            "api_key",
            "aws_access_key",
            "aws_secret_key",
            "aws_session_token",
            "service_key",
            "username",
            "password",
            "organization.id",
            "environment.id",
            "rest_endpoint",
            "credentials.key",
            "credentials.secret",
        ],
        // The provider asks for a pool and a principal, and sends neither.
        computed: &["api_version", "kind", "compute_pool.id", "principal.id"],
        unsupported: &[],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        instances.convert_each(|instance| {
            let [organization, environment, name] = id_parts(instance)?;
            let service = instance.require("type")?.to_lowercase();
            let mut spec = json!({ "type": service, "endpoint": instance.require("endpoint")? });
            for field in CREDENTIALS {
                let value = instance.text(field);
                if value.is_some() || required_credentials(&service).contains(&field) {
                    spec[field] = Placeholder::secret(value);
                }
            }
            Ok((site(&places, instance, Some(organization), environment), Draft::new(name, spec)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let id = format!("{}/{}", place(released)?.join("/"), released.name);
        let mut import = import("confluent_flink_connection", id, released)?;
        let names = [
            "API_KEY",
            "AWS_ACCESS_KEY_ID_CONNECTION",
            "AWS_SECRET_ACCESS_KEY_CONNECTION",
            "AWS_SESSION_TOKEN_CONNECTION",
            "SERVICE_KEY",
            "USERNAME",
            "PASSWORD",
        ];
        let given = names.into_iter().zip(CREDENTIALS).filter(|(_, field)| released.applied.contains_key(*field));
        import.variables.extend(given.map(|(name, field)| (name.to_owned(), Origin::Spec(field))));
        Ok(vec![import])
    }
}
