//! Cluster registration tokens. A controller makes the default one shortly after its cluster, unless a client was
//! quicker, and fills each token in later still.

use std::time::Duration;

use serde_json::{Value, json};

use super::store::{Answer, Server, Type, merge};
use super::validation::{refusal, required};
use crate::sandbox::cloud::View;
use crate::sandbox::exchange::Reply;
use crate::units::seconds;

const DEFAULT: &str = "default-token";
const DEFAULT_APPEARS: Duration = seconds(2);
const FILLED_AFTER: Duration = seconds(2);

pub fn handle(server: &mut Server, route: &[&str]) -> Answer {
    match (server.request.method.as_str(), route) {
        ("POST", []) => create(server),
        ("GET", [id]) => {
            let missing = || refusal(404, "NotFound", &format!("clusterregistrationtokens \"{id}\" not found"));
            let (cluster_id, name) = id.split_once(':').ok_or_else(missing)?;
            let age = age(server, cluster_id, name)?.ok_or_else(missing)?;
            Ok(Reply::json(200, &show(server, cluster_id, name, age)))
        }
        (method, _) => Err(refusal(405, "MethodNotAllow", &format!("Method {method} not supported"))),
    }
}

fn create(server: &mut Server) -> Answer {
    let fields = server.accepted(&["clusterId", "name"])?;
    let (cluster_id, name) = (required(&fields, "clusterId")?, required(&fields, "name")?);
    let id = format!("{cluster_id}:{name}");
    if age(server, cluster_id, name)?.is_some() {
        let message = Type::RegistrationToken.not_found(&id).replace("not found", "already exists");
        return Err(refusal(409, "AlreadyExists", &message));
    }
    server.insert(Type::RegistrationToken, &id, fields.clone(), &[("active", Duration::ZERO)]);
    Ok(Reply::json(201, &show(server, cluster_id, name, 0)))
}

/// `None` if the cluster has no such token yet.
fn age(server: &Server, cluster_id: &str, name: &str) -> Result<Option<i64>, Reply> {
    let cluster = server.find(Type::Cluster, cluster_id, View::Lagging)?;
    let by_a_client = server.find(Type::RegistrationToken, &format!("{cluster_id}:{name}"), View::Current).ok();
    let by_the_controller = (name == DEFAULT).then(|| cluster.made_at + server.cloud.real(DEFAULT_APPEARS));
    let made_at = by_a_client.map(|token| token.made_at).or(by_the_controller);
    Ok(made_at.map(|made_at| server.cloud.now - made_at).filter(|age| *age >= 0))
}

fn show(server: &Server, cluster_id: &str, name: &str, age: i64) -> Value {
    let id = format!("{cluster_id}:{name}");
    let origin = &server.request.origin;
    let mut token = json!({
        "id": id,
        "type": "clusterRegistrationToken",
        "name": name,
        "clusterId": cluster_id,
        "state": "active",
        "transitioning": "no",
        "links": { "self": format!("{origin}/v3/clusterRegistrationTokens/{id}") },
        "command": "",
    });
    if age >= server.cloud.real(FILLED_AFTER) {
        let manifest = format!("{origin}/v3/import/simulated_{cluster_id}.yaml");
        let filled = json!({
            "token": "simulated",
            "command": format!("kubectl apply -f {manifest}"),
            "insecureCommand": format!("curl --insecure -sfL {manifest} | kubectl apply -f -"),
            "nodeCommand": format!("curl -fL {origin}/system-agent-install.sh | sudo sh -s - --server {origin} --token simulated"),
            "insecureNodeCommand": format!("curl --insecure -fL {origin}/system-agent-install.sh | sudo sh -s - --token simulated"),
            "windowsNodeCommand": format!("curl.exe -fL {origin}/wins-agent-install.ps1 -o install.ps1; ./install.ps1 -Token simulated"),
            "manifestUrl": manifest,
        });
        merge(&mut token, &filled);
    }
    token
}
