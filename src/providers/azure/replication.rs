//! Replication sets. Which server is the primary is a live fact, and is looked up for every use.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::OwnedMutexGuard;

use super::arm::{Arm, text};
use super::memo::Memo;
use super::server_id::ServerId;
use crate::resource::{Cause, Health, Host, Level, ProviderError};

/// A replica may have replicas, but those may not.
const LONGEST_CHAIN: usize = 3;

pub struct Server {
    pub id: ServerId,
    pub body: Value,
}

impl Server {
    pub fn from_body(body: Value) -> Result<Arc<Self>, ProviderError> {
        let id = text(&body, "/id").and_then(ServerId::parse);
        let id = id.ok_or_else(|| ProviderError::new(Cause::Unreachable, "Azure described a server without its id"))?;
        Ok(Arc::new(Self { id, body }))
    }

    /// Those of the whole subscription.
    pub async fn all(arm: &Arm) -> Result<Vec<Arc<Self>>, ProviderError> {
        arm.list(&arm.root().postgres().join(&["flexibleServers"])).await?.into_iter().map(Self::from_body).collect()
    }

    /// The server that it replicates. A primary that was restored from a backup may name a source too.
    pub fn source(&self) -> Option<ServerId> {
        let role = text(&self.body, "/properties/replica/role").or(text(&self.body, "/properties/replicationRole"));
        let source = text(&self.body, "/properties/sourceServerResourceId").and_then(ServerId::parse);
        source.filter(|_| !matches!(role, Some("Primary" | "None")))
    }

    pub fn has_entra(&self) -> bool {
        text(&self.body, "/properties/authConfig/activeDirectoryAuth") == Some("Enabled")
    }

    pub fn disk_gb(&self) -> u64 {
        self.body["properties"]["storage"]["storageSizeGB"].as_u64().unwrap_or_default()
    }

    pub fn auto_grows(&self) -> bool {
        text(&self.body, "/properties/storage/autoGrow") == Some("Enabled")
    }

    pub fn health(&self) -> Health {
        let state = text(&self.body, "/properties/state").unwrap_or("Unknown");
        match state {
            "Ready" => Health::new(Level::Ready, state),
            "Stopped" | "Disabled" | "Inaccessible" => Health::new(Level::Failed, state),
            _ => Health::new(Level::Pending, state),
        }
    }

    /// The error is `Busy` in a state that ends by itself, such as `Updating`.
    pub fn ensure_ready(&self) -> Result<(), ProviderError> {
        let health = self.health();
        let error = ProviderError::refused(format!("the server {} is {}", self.id.name, health.state));
        match health.level {
            Level::Ready => Ok(()),
            Level::Pending => Err(error.because(Cause::Busy)),
            Level::Failed => Err(error.advising("start or repair it in Azure first")),
        }
    }
}

/// The servers as they are at one moment: each is read once.
pub struct Servers<'a> {
    pub arm: &'a Arm,
    servers: Memo<Option<Arc<Server>>>,
    children: Memo<Arc<Vec<Value>>>,
}

impl<'a> Servers<'a> {
    pub fn new(arm: &'a Arm) -> Self {
        Self { arm, servers: Memo::default(), children: Memo::default() }
    }

    /// Reads the whole subscription's at once. One that the list lacks is still asked for by itself.
    pub async fn preload(&self) -> Result<(), ProviderError> {
        for server in Server::all(self.arm).await? {
            self.servers.get(&server.id.to_string(), std::future::ready(Ok(Some(server)))).await?;
        }
        Ok(())
    }

    pub async fn get(&self, id: &ServerId) -> Result<Option<Arc<Server>>, ProviderError> {
        let read = async { self.arm.get(&id.route()).await?.map(Server::from_body).transpose() };
        self.servers.get(&id.to_string(), read).await
    }

    pub async fn existing(&self, id: &ServerId) -> Result<Arc<Server>, ProviderError> {
        self.get(id).await?.ok_or_else(|| {
            let error =
                ProviderError::refused(format!("there is no server {} in the resource group {}", id.name, id.group));
            // A server can read as absent just after its own create.
            if self.arm.has_made(&id.route()) { error.because(Cause::Busy) } else { error }
        })
    }

    /// The primary of a server's set. `None` if that server does not exist.
    pub async fn primary(&self, member: &ServerId) -> Result<Option<Arc<Server>>, ProviderError> {
        let Some(mut server) = self.get(member).await? else { return Ok(None) };
        for _ in 0..LONGEST_CHAIN {
            let Some(source) = server.source() else { return Ok(Some(server)) };
            let Some(source) = self.get(&source).await? else { break };
            server = source;
        }
        let message = format!("no server in the replication set of {} is its primary just now", member.name);
        Err(ProviderError::new(Cause::Busy, message).advising("a promotion may be under way"))
    }

    pub async fn existing_primary(&self, member: &ServerId) -> Result<Arc<Server>, ProviderError> {
        let server = self.existing(member).await?;
        Ok(self.primary(member).await?.unwrap_or(server))
    }

    /// A server's `databases`, `firewallRules` or the like.
    pub async fn children(&self, id: &ServerId, collection: &str) -> Result<Arc<Vec<Value>>, ProviderError> {
        let route = id.route().join(&[collection]);
        self.children.get(&route.id(), async { self.arm.list(&route).await.map(Arc::new) }).await
    }

    pub async fn replicas(&self, id: &ServerId) -> Result<Vec<Arc<Server>>, ProviderError> {
        self.children(id, "replicas").await?.iter().cloned().map(Server::from_body).collect()
    }

    /// Its replicas' replicas, and then its own.
    pub async fn below(&self, id: &ServerId) -> Result<Vec<Arc<Server>>, ProviderError> {
        let (own, mut all) = (self.replicas(id).await?, Vec::new());
        for replica in &own {
            all.extend(self.replicas(&replica.id).await?);
        }
        all.extend(own);
        Ok(all)
    }

    /// The primary, and then the replica between it and this server, if there is one.
    pub async fn above(&self, server: &Server) -> Result<Vec<Arc<Server>>, ProviderError> {
        let Some(source) = server.source() else { return Ok(Vec::new()) };
        let mut all = vec![self.existing_primary(&source).await?, self.existing(&source).await?];
        all.dedup_by(|one, other| one.id == other.id);
        Ok(all)
    }
}

/// The exclusive right to write to a replication set, with the set as it was read after that right was obtained.
pub struct Turn<'a> {
    pub servers: Servers<'a>,
    pub primary: Arc<Server>,
    _held: OwnedMutexGuard<()>,
}

impl<'a> Turn<'a> {
    pub async fn take(arm: &'a Arm, member: &ServerId, host: &dyn Host) -> Result<Self, ProviderError> {
        let expected = Servers::new(arm).existing_primary(member).await?;
        let held = host.exclusive(&expected.id.name).await;
        let servers = Servers::new(arm);
        let primary = servers.existing_primary(member).await?;
        if primary.id != expected.id {
            return Err(ProviderError::new(Cause::Busy, format!("{} has just become the primary", primary.id.name)));
        }
        Ok(Self { servers, primary, _held: held })
    }

    /// For a delete. `None` if the server is gone, with all that it held.
    pub async fn take_unless_gone(
        arm: &'a Arm,
        member: &ServerId,
        host: &dyn Host,
    ) -> Result<Option<Self>, ProviderError> {
        match Self::take(arm, member, host).await {
            Ok(turn) => Ok(Some(turn)),
            Err(error) => arm.get(&member.route()).await?.map_or(Ok(None), |_| Err(error)),
        }
    }
}
