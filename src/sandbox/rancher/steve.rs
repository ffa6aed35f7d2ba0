//! Rancher's `/v1` view of a cluster's Kubernetes objects, which Terraform's provider uses.

use serde_json::json;

use super::kubernetes::{no_such_type, serve};
use super::store::{Answer, Server, Type, text};
use super::{introspection, provisioning};
use crate::sandbox::exchange::Reply;

const CLUSTER: &str = "provisioning.cattle.io.cluster";
const CONFIGS: &str = "rke-machine-config.cattle.io.";

/// `route` follows `/k8s/clusters/CLUSTER/v1`.
pub fn handle(server: &mut Server, cluster: &str, route: &[&str]) -> Answer {
    let base = format!("{}/k8s/clusters/{cluster}/v1", server.request.origin);
    let (word, id) = match route {
        [] => return Ok(Reply::json(200, &json!({ "type": "apiRoot", "links": { "self": base } }))),
        ["schemas"] => {
            let configs = provisioning::DRIVERS.map(|driver| format!("{CONFIGS}{driver}config"));
            let types: Vec<_> = configs.iter().map(String::as_str).chain([CLUSTER, "secret"]).collect();
            return Ok(introspection::schemas(&base, &types));
        }
        [word, id @ ..] => (word.strip_suffix('s').unwrap_or(word), id),
    };
    let of = match word {
        "secret" => Type::secrets_of(cluster),
        CLUSTER => Type::BuiltCluster,
        _ => word.strip_prefix(CONFIGS).and_then(provisioning::config_type).ok_or_else(no_such_type)?,
    };
    let request = server.request;
    let mut body = request.body.clone();
    let is_own = |key: &str| ["id", "links", "actions", "_type"].contains(&key) || (key == "type" && word != "secret");
    body.as_object_mut().into_iter().for_each(|members| members.retain(|key, _| !is_own(key)));
    let namespace = id.first().copied().unwrap_or(text(&request.body["metadata"]["namespace"]));
    let (status, mut object) = serve(server, of, namespace, id.get(1).copied(), body)?;
    if let Some(name) = object["metadata"]["name"].as_str().map(String::from) {
        let link = format!("{base}/{word}s/{namespace}/{name}");
        object["_type"] = object["type"].take();
        (object["id"], object["type"]) = (json!(format!("{namespace}/{name}")), json!(word));
        object["links"] = json!({ "self": link, "update": link, "remove": link });
    }
    Ok(Reply::json(status, &object))
}
