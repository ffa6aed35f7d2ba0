use std::time::Duration;

use serde_json::{Value, json};

use super::store::{Answer, CREATOR, Object, Server, Type, merge, text};
use super::validation::{dns_label, field_refusal, refusal, required};
use super::{bindings, projects};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::sandbox::script::Trigger;
use crate::units::seconds;

/// A new cluster has no conditions, which reads as `active`.
const HOSTED: [(&str, Duration); 5] = [
    ("active/unready", seconds(2)),
    ("pending", seconds(1)),
    ("provisioning", seconds(15)),
    ("waiting", seconds(15)),
    ("active", Duration::ZERO),
];
const GENERIC: [(&str, Duration); 2] = [("active/unready", seconds(2)), ("pending", Duration::ZERO)];
const UPDATING: [(&str, Duration); 3] = [("active", seconds(1)), ("updating", seconds(10)), ("active", Duration::ZERO)];

struct Operator {
    driver: &'static str,
    block: &'static str,
    credential: &'static str,
    /// The fields that tell one cloud cluster from another, its name first.
    identity: &'static [&'static str],
}

const OPERATORS: [Operator; 3] = [
    Operator {
        driver: "EKS",
        block: "eksConfig",
        credential: "amazonCredentialSecret",
        identity: &["displayName", "region"],
    },
    Operator {
        driver: "AKS",
        block: "aksConfig",
        credential: "azureCredentialSecret",
        identity: &["clusterName", "resourceLocation"],
    },
    Operator {
        driver: "GKE",
        block: "gkeConfig",
        credential: "googleCredentialSecret",
        identity: &["clusterName", "region", "zone"],
    },
];
const IMMUTABLE: [&str; 8] =
    ["imported", "displayName", "clusterName", "region", "zone", "resourceGroup", "resourceLocation", "projectID"];
const WRITABLE: [&str; 5] = ["name", "description", "eksConfig", "aksConfig", "gkeConfig"];

pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server),
        ("POST", [id]) if server.request.parameter("action").as_deref() == Some("generateKubeconfig") => {
            server.find(Type::Cluster, id, View::Current).map(|_| kubeconfig(&server.request.origin, id))
        }
        ("PUT", [id]) => update(server, server.find(Type::Cluster, id, View::Current)?),
        ("DELETE", [id]) => delete(server, id),
        _ => server.read(Type::Cluster, route),
    }
}

pub fn delete(server: &mut Server, id: &str) -> Answer {
    let cluster = server.find(Type::Cluster, id, View::Current)?;
    let prefix = format!("{id}:");
    server.purge(Type::ProjectBinding, |binding| text(&binding["projectId"]).starts_with(&prefix));
    server.purge(Type::ClusterBinding, |binding| binding["clusterId"] == id);
    let namespaces = format!("{id}-p-");
    server.purge(Type::Secret, |secret| text(&secret["id"]).starts_with(&namespaces));
    server.purge(Type::Project, |project| project["clusterId"] == id);
    Ok(server.delete(Type::Cluster, cluster))
}

fn operator_of(fields: &Value) -> Option<&'static Operator> {
    OPERATORS.iter().find(|operator| fields[operator.block].is_object())
}

fn create(server: &mut Server) -> Answer {
    let mut fields = server.accepted(&WRITABLE)?;
    let operator = operator_of(&fields);
    if let Some(Operator { driver, block, credential, identity }) = operator {
        require_credential(server, required(&fields[block], credential)?)?;
        let same =
            |other: &Object| identity.iter().all(|name| text(&other.fields[block][name]) == text(&fields[block][name]));
        if server.all(Type::Cluster, View::Current).iter().any(same) {
            let name = text(&fields[block][identity[0]]);
            return Err(refusal(
                422,
                "InvalidBodyContent",
                &format!("cluster already exists for {driver} cluster [{name}]"),
            ));
        }
    }
    refuse_taken_name(server, "", dns_label(&fields)?)?;
    let added = json!({
        "driver": operator.map_or("", |operator| operator.driver),
        "fleetWorkspaceName": "fleet-default",
        "enableNetworkPolicy": false,
        "labels": { "provider.cattle.io": operator.map_or("imported", |operator| operator.driver).to_lowercase() },
        "annotations": { "rancher.io/imported-cluster-version-management": "system-default" },
    });
    merge(&mut fields, &added);
    let id = server.cloud.next_id("c-");
    let reply = server.create(Type::Cluster, &id, fields, if operator.is_some() { &HOSTED } else { &GENERIC });
    projects::add_built_in(server, &id);
    bindings::add_owner(server, Type::ClusterBinding, &id, &id);
    Ok(reply)
}

fn require_credential(server: &Server, id: &str) -> Result<(), Reply> {
    let found = server.find(Type::Credential, id, View::Current);
    found.map(drop).map_err(|_| refusal(404, "NotFound", "error accessing cloud credential"))
}

fn refuse_taken_name(server: &Server, own_id: &str, name: &str) -> Result<(), Reply> {
    let takes = |other: &Object| other.fields["name"] == name && other.id() != own_id && !other.is_removing();
    if server.all(Type::Cluster, View::Current).iter().any(takes) {
        return Err(field_refusal("NotUnique", "Cluster name", ""));
    }
    Ok(())
}

fn update(server: &mut Server, mut cluster: Object) -> Answer {
    let mut changes = server.accepted(&WRITABLE)?;
    required(&changes, "name").map_err(|_| field_refusal("MissingRequired", "Cluster name", ""))?;
    refuse_taken_name(server, cluster.id(), dns_label(&changes)?)?;
    if let Some(Operator { block, credential, .. }) = operator_of(&changes) {
        if let Some(id) = changes[block][credential].as_str() {
            require_credential(server, id)?;
        }
        changes[block]
            .as_object_mut()
            .into_iter()
            .for_each(|config| config.retain(|name, _| !IMMUTABLE.contains(&name.as_str())));
        let resource = format!("RancherCluster/{}", text(&changes["name"]));
        cluster.timeline = server.cloud.begin_timeline(&resource, Trigger::Update, &UPDATING);
    }
    Ok(server.update(Type::Cluster, cluster, changes))
}

fn kubeconfig(origin: &str, id: &str) -> Reply {
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": id,
        "clusters": [{ "name": id, "cluster": { "server": format!("{origin}/k8s/clusters/{id}") } }],
        "users": [{ "name": id, "user": { "token": format!("kubeconfig-{CREATOR}:simulated") } }],
        "contexts": [{ "name": id, "context": { "cluster": id, "user": id } }],
    });
    Reply::json(200, &json!({ "type": "generateKubeConfigOutput", "config": config.to_string() }))
}
