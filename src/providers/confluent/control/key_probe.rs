//! Finds out whether a new API key works yet, by using it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use reqwest::Method;

use super::addresses::endpoint;
use super::api_key::{CLOUD, GLOBAL};
use super::client::{CLUSTERS, ControlPlane, REGISTRIES};
use super::environment::registry_endpoint;
use crate::http::{FixedHeaders, Http};
use crate::resource::{Health, Level, ProviderError, Setup};
use crate::secret::Text;
use crate::sync::locked;

/// Each try may reach another broker.
const TRIES_IN_A_ROW: usize = 3;

/// What a key is for.
#[derive(Clone, Copy)]
pub struct KeyScope<'a> {
    pub resource: &'a str,
    pub environment: &'a str,
}

pub struct KeyProbes {
    setup: Setup,
    control_plane: String,
    /// By the key's id.
    clients: Mutex<HashMap<String, Arc<Http>>>,
}

impl KeyProbes {
    pub fn new(setup: &Setup, control_plane: &str) -> Self {
        Self { setup: setup.clone(), control_plane: control_plane.to_owned(), clients: Mutex::default() }
    }

    pub async fn try_key(&self, cloud: &ControlPlane, id: &str, secret: &Text, scope: KeyScope<'_>) -> Health {
        let route: &[&str] = match scope.resource {
            CLOUD | GLOBAL => &["org", "v2", "environments"],
            cluster if cluster.starts_with("lkc-") => &["kafka", "v3", "clusters", cluster, "topics"],
            registry if registry.starts_with("lsrc-") => &["subjects"],
            _ => return Health::default(),
        };
        if let Err(gap) = secret.reveal() {
            return Health::new(Level::Failed, "UNTRIED").saying(gap.to_string());
        }
        let untried = |error: ProviderError| {
            let advice = "if this machine cannot try the key, give it `wait: none`";
            Health::new(Level::Pending, "UNTRIED").saying(error.advising(advice).message)
        };
        let http = match self.client(cloud, id, secret, scope).await {
            Ok(http) => http,
            Err(error) => return untried(error),
        };
        let refused = |state| Health::new(Level::Pending, state).saying(format!("{} refuses the key", scope.resource));
        for _ in 0..TRIES_IN_A_ROW {
            match http.request(Method::GET, route).once().send().await {
                Ok(_) => {}
                Err(error) if error.status == Some(401) => return refused("SYNCING"),
                Err(error) if error.status == Some(403) => return refused("FORBIDDEN"),
                Err(error) => return untried(error),
            }
        }
        Health::new(Level::Ready, "WORKING")
    }

    async fn client(
        &self,
        cloud: &ControlPlane,
        id: &str,
        secret: &Text,
        scope: KeyScope<'_>,
    ) -> Result<Arc<Http>, ProviderError> {
        let clients = || locked(&self.clients);
        if let Some(http) = clients().get(id) {
            return Ok(Arc::clone(http));
        }
        let KeyScope { resource, environment } = scope;
        let address = if matches!(resource, CLOUD | GLOBAL) {
            Some(self.control_plane.clone())
        } else if resource.starts_with("lkc-") {
            endpoint(&cloud.get(CLUSTERS, resource, environment).await?, "http_endpoint").map(String::from)
        } else {
            registry_endpoint(&cloud.get(REGISTRIES, resource, environment).await?).map(String::from)
        };
        let address = address.ok_or_else(|| ProviderError::refused(format!("{resource} has no endpoint yet")))?;
        let http = Arc::new(Http::new(&self.setup, &address, FixedHeaders::basic(&id.into(), secret)?)?);
        clients().insert(id.to_owned(), Arc::clone(&http));
        Ok(http)
    }
}
