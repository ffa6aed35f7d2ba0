//! How the control plane's objects read back.

use serde_json::{Value, json};

use super::collections::{Collection, ORGANIZATION, Stored, is_deleted};
use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::exchange::Request;
use crate::sandbox::script::Timeline;

pub fn shown(cloud: &Cloud, request: &Request, collection: Collection, stored: &Stored) -> Value {
    let id = &stored.id;
    let environment = stored.text("/spec/environment/id");
    let mut object = stored.body.clone();
    let place = match collection {
        Collection::Environments => format!("environment={id}"),
        Collection::Clusters => {
            show_cluster(&mut object, cloud, request, stored);
            format!("environment={environment}/cloud-cluster={id}/kafka={id}")
        }
        Collection::Registries => {
            object["spec"]["http_endpoint"] = endpoint(request, &host("psrc", stored)).into();
            object["status"] = json!({ "phase": stored.stage(cloud, collection).state });
            format!("environment={environment}/schema-registry={id}")
        }
        Collection::Accounts => format!("service-account={id}"),
        Collection::Bindings => format!("rolebinding={id}"),
        Collection::Keys => {
            show_key(&mut object["spec"], stored);
            format!("service-account={}/api-key={id}", stored.text("/spec/owner/id"))
        }
        Collection::Quotas => format!("client-quota={id}"),
    };
    object["api_version"] = collection.api_version().into();
    object["kind"] = collection.kind().into();
    object["id"] = id.as_str().into();
    object["metadata"] = json!({
        "self": format!("{}/{}/{id}", request.origin, collection.path()),
        "resource_name": format!("crn://confluent.cloud/organization={ORGANIZATION}/{place}"),
    });
    object
}

pub fn organization(request: &Request) -> Value {
    let metadata = json!({
        "self": format!("{}/org/v2/organizations/{ORGANIZATION}", request.origin),
        "resource_name": format!("crn://confluent.cloud/organization={ORGANIZATION}"),
    });
    json!({ "api_version": "org/v2", "kind": "Organization", "id": ORGANIZATION, "display_name": "sandbox", "metadata": metadata })
}

fn host(prefix: &str, stored: &Stored) -> String {
    let number = stored.id.rsplit('-').next().unwrap_or_default();
    format!("{prefix}-{number}.{}.{}.confluent.cloud", stored.text("/spec/region"), stored.text("/spec/cloud"))
        .to_lowercase()
}

/// A client that came to the sandbox's own address is never sent on to a real one.
fn endpoint(request: &Request, host: &str) -> String {
    if request.origin.starts_with("https://") { format!("https://{host}") } else { request.origin.clone() }
}

fn show_cluster(object: &mut Value, cloud: &Cloud, request: &Request, stored: &Stored) {
    let state = stored.stage(cloud, Collection::Clusters).state;
    let resizing = state == "RESIZING";
    object["status"] = json!({ "phase": if resizing { "PROVISIONED" } else { &state } });
    if let Some(cku) = object["spec"]["config"]["cku"].as_u64() {
        object["status"]["cku"] = stored.earlier_cku.filter(|_| resizing).unwrap_or(cku).into();
    } else {
        let single = matches!(stored.text("/spec/availability"), "SINGLE_ZONE" | "LOW");
        object["spec"]["availability"] = if single { "LOW" } else { "HIGH" }.into();
    }
    let host = host("pkc", stored);
    let spec = &mut object["spec"];
    spec["http_endpoint"] = endpoint(request, &format!("{host}:443")).into();
    spec["kafka_bootstrap_endpoint"] = format!("SASL_SSL://{host}:9092").into();
    spec["deletion_protection"] = (spec["deletion_protection"] == true).into();
}

fn show_key(spec: &mut Value, stored: &Stored) {
    let resource = stored.text("/spec/resource/id");
    let (version, kind) = match resource.split('-').next() {
        Some("lkc") => ("cmk/v2", "Cluster"),
        Some("lsrc") => ("srcm/v3", "SchemaRegistry"),
        Some("lksqlc") => ("ksqldbcm/v2", "ksqlDB"),
        Some("tableflow") => ("tableflow/v1", "Tableflow"),
        // A Flink key's resource is a region, such as `env-abc.aws.eu-west-1`.
        _ if resource.contains('.') => ("fcpm/v2", "Region"),
        _ => ("iam/v2", "Cloud"),
    };
    let owner = stored.text("/spec/owner/id");
    let owner_kind = if owner.starts_with("u-") { "User" } else { "ServiceAccount" };
    spec["owner"] = json!({ "id": owner, "api_version": "iam/v2", "kind": owner_kind });
    spec["resource"] = json!({ "id": resource, "api_version": version, "kind": kind });
    spec["secret"] = "".into();
}

/// A cluster or a registry that specs only refer to.
pub fn from_the_start(cloud: &Cloud, request: &Request, collection: Collection, id: &str) -> Option<Stored> {
    let mut spec = match collection {
        Collection::Clusters => json!({ "availability": "HIGH", "config": { "kind": "Standard" } }),
        Collection::Registries => json!({ "package": "ESSENTIALS" }),
        _ => return None,
    };
    if is_deleted(cloud, id) || cloud.get::<Stored>(collection.path(), id, View::Current).is_some() {
        return None;
    }
    spec["display_name"] = id.into();
    spec["cloud"] = "AZURE".into();
    spec["region"] = "westeurope".into();
    spec["environment"] = json!({ "id": request.parameter("environment")? });
    let timeline = Timeline::new([("PROVISIONED", std::time::Duration::ZERO, "")].into_iter(), 0, 1.0);
    Some(Stored { id: id.to_owned(), body: json!({ "spec": spec }), timeline, earlier_cku: None })
}
