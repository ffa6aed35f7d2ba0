//! The secret outputs of both kinds of cluster. They are fetched on request.

use reqwest::Method;
use serde::Deserialize;

use super::api::{Api, CLUSTERS, REGISTRATION_TOKENS};
use crate::resource::ProviderError;
use crate::secret::Text;

pub const KUBECONFIG: &str = "kubeconfig";
pub const REGISTRATION_COMMAND: &str = "registration_command";
pub const NODE_COMMAND: &str = "node_command";

/// The outputs besides `KUBECONFIG`, each with its field in the cluster's registration token.
const OF_THE_TOKEN: [(&str, &str); 6] = [
    (REGISTRATION_COMMAND, "command"),
    ("insecure_registration_command", "insecureCommand"),
    ("manifest_url", "manifestUrl"),
    (NODE_COMMAND, "nodeCommand"),
    ("insecure_node_command", "insecureNodeCommand"),
    ("windows_node_command", "windowsNodeCommand"),
];

#[derive(Deserialize)]
struct Generated {
    config: String,
}

pub async fn fetch(api: &Api, cluster: &str, output: &str) -> Result<Text, ProviderError> {
    let not_issued =
        || ProviderError::refused("Rancher has not issued it yet; run `reconcile apply`, which waits for that");
    if cluster.is_empty() {
        return Err(not_issued());
    }
    if output != KUBECONFIG {
        return registration(api, cluster, output).await?.ok_or_else(not_issued);
    }
    // Each request mints a token, so only `output` comes here, and nothing is sent twice.
    let request = api.request(Method::POST, CLUSTERS, Some(cluster)).query("action", "generateKubeconfig");
    Ok(Text::secret(api.send(request.reading().once()).await?.json::<Generated>()?.config))
}

/// An output from the cluster's registration token, once a controller has filled it in.
pub async fn registration(api: &Api, cluster: &str, output: &str) -> Result<Option<Text>, ProviderError> {
    let token = api.get(REGISTRATION_TOKENS, &format!("{cluster}:default-token")).await?;
    let field = OF_THE_TOKEN.iter().find(|(name, _)| *name == output).map_or("", |(_, field)| field);
    Ok(token.as_ref().map(|token| token.text(field)).filter(|value| !value.is_empty()).map(Text::secret))
}
