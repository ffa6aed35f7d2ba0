//! Creating, changing and deleting a server, in the steps and the order that Azure requires.

use reqwest::Method;
use serde_json::{Value, json};

use super::parameters::{self, Parameter};
use super::settings;
use super::spec::Spec;
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::replication::{Server, Servers, Turn};
use crate::providers::azure::server_id::ServerId;
use crate::providers::azure::tags;
use crate::resource::{Cause, Created, Job, ProviderError};

/// Those that a replica's create takes. It copies the others from its source.
const FOR_A_REPLICA: [&str; 5] = ["location", "sku", "storage_", "network.", "zone"];

pub fn disk_of(server: &Server) -> u64 {
    server.body["properties"]["storage"]["storageSizeGB"].as_u64().unwrap_or_default()
}

pub fn grows(server: &Server) -> bool {
    text(&server.body, "/properties/storage/autoGrow") == Some("Enabled")
}

pub fn password_for_create(spec: &Spec) -> Result<&str, ProviderError> {
    let password =
        spec.password().ok_or_else(|| ProviderError::refused("a new server needs `administrator.password`"))?;
    Ok(password.reveal()?)
}

pub struct Writer<'a> {
    pub arm: &'a Arm,
    pub id: ServerId,
    pub spec: &'a Spec,
    pub job: &'a Job<'a, Spec>,
}

impl Writer<'_> {
    fn changes(&self, prefix: &str) -> bool {
        self.job.changes.iter().any(|change| change.path.starts_with(prefix))
    }

    fn declared(&self, prefix: &str) -> Value {
        settings::body(self.job.target.declared, |path| path.starts_with(prefix))
    }

    async fn patch(&self, server: &ServerId, body: &Value) -> Result<(), ProviderError> {
        self.arm.write(Method::PATCH, &server.route(), body, self.job.host).await
    }

    pub async fn create(&self) -> Result<Created, ProviderError> {
        let Self { arm, id, spec, job } = self;
        let source = spec.replica_of.as_deref().map(ServerId::require).transpose()?;
        let turn = match &source {
            Some(source) => Some(Turn::take(arm, source, job.host).await?),
            None => None,
        };
        // A PUT would overwrite it.
        if arm.get(&id.route()).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, format!("the server {} exists", id.name)));
        }
        let body = self.creation(turn.as_ref().map(|turn| &turn.primary.id))?;
        arm.note_made(&id.route());
        arm.write(Method::PUT, &id.route(), &body, job.host).await.map_err(|error| self.explain(error))?;
        job.host.created(Created::default()).await?;
        self.maintenance_window().await?;
        self.parameters().await?;
        Ok(Created { id: Some(id.to_string()), ..Created::default() })
    }

    fn creation(&self, primary: Option<&ServerId>) -> Result<Value, ProviderError> {
        let mut body = settings::body(self.job.target.declared, |path| match primary {
            Some(_) => FOR_A_REPLICA.iter().any(|prefix| path.starts_with(prefix)),
            None => !path.starts_with("maintenance_window."),
        });
        body["tags"] = json!(self.spec.tags);
        let properties = &mut body["properties"];
        if let Some(primary) = primary {
            properties["createMode"] = json!("Replica");
            properties["sourceServerResourceId"] = json!(primary.to_string());
        } else {
            properties["createMode"] = json!("Default");
            properties["administratorLoginPassword"] = json!(password_for_create(self.spec)?);
        }
        if self.job.target.declared.contains_key("network.subnet") {
            properties["network"]["publicNetworkAccess"] = json!("Disabled");
        }
        Ok(body)
    }

    fn explain(&self, error: ProviderError) -> ProviderError {
        match error.has_code("ResourceGroupNotFound") {
            // A new group can flicker.
            true if self.arm.has_made(&self.arm.root().group(&self.id.group)) => error.because(Cause::Busy),
            true => error.advising("check `resource_group`, or declare a ResourceGroup of that name"),
            false => error,
        }
    }

    pub async fn update(&self) -> Result<(), ProviderError> {
        let turn = Turn::take(self.arm, &self.id, self.job.host).await?;
        let server = turn.servers.existing(&self.id).await?;
        server.ensure_ready()?;
        self.storage(&turn, &server).await?;

        let plain = |path: &str| path == "sku" || path.starts_with("backup.") || path.starts_with("network.");
        let mut body = settings::body(self.job.target.declared, |path| plain(path) && self.changes(path));
        if let Some(tags) = tags::changed(&server.body, self.job.changes) {
            body["tags"] = tags.into();
        }
        // A burstable size cannot have a standby, so one goes before a resize and comes after it.
        let standby = self.changes("high_availability.mode").then(|| self.standby(&server));
        if standby.is_some() && text(&server.body, "/properties/highAvailability/mode") != Some("Disabled") {
            self.patch(&self.id, &json!({ "properties": { "highAvailability": { "mode": "Disabled" } } })).await?;
        }
        if body != json!({}) {
            self.patch(&self.id, &body).await?;
        }
        if self.changes("version") {
            let mut body = self.declared("version");
            body["properties"]["createMode"] = json!("Update");
            self.patch(&self.id, &body).await?;
        }
        if let Some(standby) = standby.flatten() {
            self.patch(&self.id, &standby).await?;
        }
        if let Some(password) = self.spec.password().filter(|_| self.changes("administrator.password")) {
            let body = json!({ "properties": { "administratorLoginPassword": password.reveal()? } });
            self.patch(&turn.primary.id, &body).await?;
        }
        self.maintenance_window().await?;
        self.parameters().await
    }

    /// The request for the declared standby, if there is to be one.
    fn standby(&self, server: &Server) -> Option<Value> {
        let mut body = self.declared("high_availability.");
        let availability = body.pointer_mut("/properties/highAvailability")?.as_object_mut()?;
        let zone = &server.body["properties"]["availabilityZone"];
        // After a failover the server is in the zone that was meant for its standby.
        if availability["mode"] == "ZoneRedundant" && availability.get("standbyAvailabilityZone") == Some(zone) {
            availability.remove("standbyAvailabilityZone");
            availability.extend(self.spec.zone.as_ref().map(|zone| ("standbyAvailabilityZone".into(), json!(zone))));
        }
        (availability["mode"] != "Disabled").then_some(body)
    }

    /// A replica must never have less room than its source. This server goes last, so that its
    /// difference stands until the whole set is done.
    async fn storage(&self, turn: &Turn<'_>, server: &Server) -> Result<(), ProviderError> {
        if !self.changes("storage_") {
            return Ok(());
        }
        let replicas = turn.servers.replicas(&self.id).await?;
        let size = self.spec.storage_gb.map(u64::from).filter(|_| self.changes("storage_gb")).unwrap_or_default();
        for replica in replicas.iter().filter(|replica| disk_of(replica) < size) {
            self.patch(&replica.id, &self.declared("storage_gb")).await?;
        }
        if self.changes("storage_auto_grow") {
            let body = self.declared("storage_auto_grow");
            let on = body["properties"]["storage"]["autoGrow"] == "Enabled";
            let first = if on { replicas.as_slice() } else { std::slice::from_ref(&turn.primary) };
            for other in first.iter().filter(|other| other.id != self.id && grows(other) != on) {
                self.patch(&other.id, &body).await?;
            }
        }
        let body = settings::body(self.job.target.declared, |path| match path {
            "storage_gb" => disk_of(server) < size,
            _ => path.starts_with("storage_") && self.changes(path),
        });
        if body == json!({}) { Ok(()) } else { self.patch(&self.id, &body).await }
    }

    /// Azure takes it only in a PATCH.
    async fn maintenance_window(&self) -> Result<(), ProviderError> {
        if !self.changes("maintenance_window.") {
            return Ok(());
        }
        let mut body = self.declared("maintenance_window.");
        let custom = if body == json!({}) { "Disabled" } else { "Enabled" };
        body["properties"]["maintenanceWindow"]["customWindow"] = json!(custom);
        self.patch(&self.id, &body).await
    }

    /// Sets them all, and then restarts once if any needs it.
    async fn parameters(&self) -> Result<(), ProviderError> {
        if !self.changes(parameters::PREFIX) {
            return Ok(());
        }
        let all = Servers::new(self.arm).children(&self.id, parameters::COLLECTION).await?;
        if all.is_empty() {
            return Err(ProviderError::new(Cause::Busy, "its parameters cannot be read yet"));
        }
        let mut writes = Vec::new();
        let mut restart = false;
        for name in self.job.changes.iter().filter_map(|change| change.path.strip_prefix(parameters::PREFIX)) {
            let parameter = Parameter::find(&all, name)
                .ok_or_else(|| ProviderError::refused(format!("the server has no parameter `{name}`")))?;
            let value = self.spec.parameters.get(name).map_or(parameter.default(), String::as_str);
            restart |= parameter.awaits_restart();
            if !parameter.holds(value) {
                restart |= parameter.is_static();
                let body = json!({ "properties": { "value": parameter.spelled(value), "source": "user-override" } });
                writes.push((self.id.child(parameters::COLLECTION, name_of(parameter.0)), body));
            }
        }
        for (route, body) in writes {
            self.arm.write(Method::PATCH, &route, &body, self.job.host).await?;
        }
        if restart {
            self.arm.write(Method::POST, &self.id.route().join(&["restart"]), &Value::Null, self.job.host).await?;
        }
        Ok(())
    }
}
