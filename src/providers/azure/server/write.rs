//! Creating and changing a server, in the steps and the order that Azure requires.

use std::sync::Arc;

use reqwest::Method;
use serde_json::{Value, json};

use super::parameters::{self, POOLER, Parameter};
use super::spec::Spec;
use super::{security, settings};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::replication::{Server, Servers, Turn};
use crate::providers::azure::server_id::ServerId;
use crate::providers::azure::spelling::region;
use crate::providers::azure::tags;
use crate::resource::{Cause, Change, Created, Fields, Job, LiveValue, ProviderError};
use crate::secret::Text;

/// The settings that the create of a replica takes, by how their paths begin. It copies the others from its source.
const FOR_A_REPLICA: [&str; 7] =
    ["location", "sku", "storage_", "network.", "zone", "authentication.", "customer_managed_key."];
const FOR_A_RESTORE: [&str; 5] = ["location", "network.", "zone", "backup.geo_redundant", "customer_managed_key."];

/// The other servers of its set that must take one of these changes before it can, each with the change's path.
pub async fn disks_that_go_first(
    servers: &Servers<'_>,
    server: &Server,
    changes: &[Change],
) -> Result<Vec<(Arc<Server>, &'static str)>, ProviderError> {
    let wanted = |path: &str| changes.iter().find(|change| change.path == path).and_then(Change::known);
    let mut first = Vec::new();
    if let Some(size) = wanted("storage_gb").and_then(|size| size.parse().ok()) {
        let smaller = servers.below(&server.id).await?.into_iter().filter(|replica| replica.disk_gb() < size);
        first.extend(smaller.map(|replica| (replica, "storage_gb")));
    }
    if let Some(on) = wanted("storage_auto_grow").map(|on| on == "true") {
        let others = if on { servers.below(&server.id).await? } else { servers.above(server).await? };
        first.extend(
            others.into_iter().filter(|other| other.auto_grows() != on).map(|other| (other, "storage_auto_grow")),
        );
    }
    Ok(first)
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
        settings::body(self.job.target.declared, &|path| path.starts_with(prefix))
    }

    async fn patch(&self, server: &ServerId, body: &Value) -> Result<(), ProviderError> {
        self.arm.write(Method::PATCH, &server.route(), body, self.job.host).await
    }

    pub async fn create(&self) -> Result<Created, ProviderError> {
        let Self { arm, id, spec, job } = self;
        let source = spec.replica_of.as_deref().map(ServerId::require).transpose()?;
        let turn = match &source {
            Some(source) => {
                let turn = Turn::take(arm, source, job.host).await?;
                Some((turn.servers.existing(source).await?, turn))
            }
            None => None,
        };
        // A PUT would overwrite it.
        if arm.get(&id.route()).await?.is_some() {
            return Err(ProviderError::new(Cause::Exists, format!("the server {} exists", id.name)));
        }
        let original = match &spec.restore_of {
            Some(original) => Some(Servers::new(arm).existing(&ServerId::require(original)?).await?),
            None => None,
        };
        let body = self.creation(turn.as_ref().map(|(source, _)| source).or(original.as_ref()).map(Arc::as_ref))?;
        arm.note_made(&id.route());
        arm.write(Method::PUT, &id.route(), &body, job.host).await.map_err(|error| self.explain(error))?;
        job.host.created(Created::default()).await?;
        if original.is_some() {
            // The engine goes on with an update, which brings it from its source's settings to its own.
            return Err(ProviderError::new(Cause::Busy, "it still has the settings of its source"));
        }
        self.maintenance_window().await?;
        self.parameters().await?;
        Ok(Created { id: Some(id.to_string()), ..Created::default() })
    }

    /// What a replica takes from its source unless it says otherwise. Azure does not promise to copy these.
    fn inherited(&self, source: &Server) -> Fields {
        let declared = self.job.target.declared;
        let location = text(&source.body, "/location").map(region);
        let shares_network = !declared.contains_key("network.subnet")
            && location.as_deref() == declared.get("location").and_then(Text::plain);
        let inherited = settings::read(&source.body).into_iter().filter_map(|(path, value)| {
            let is_copied = match path.as_str() {
                "storage_gb" | "storage_auto_grow" | "network.public_access" => true,
                path => shares_network && path.starts_with("network."),
            };
            let LiveValue::Set(value) = value else { return None };
            is_copied.then(|| (path, value.into()))
        });
        inherited.collect()
    }

    fn creation(&self, source: Option<&Server>) -> Result<Value, ProviderError> {
        let mut fields = source.map(|source| self.inherited(source)).unwrap_or_default();
        fields.extend(self.job.target.declared.clone());
        let mut body = settings::body(&fields, &|path| match source {
            Some(_) if self.spec.restore_of.is_some() => FOR_A_RESTORE.iter().any(|prefix| path.starts_with(prefix)),
            Some(_) => FOR_A_REPLICA.iter().any(|prefix| path.starts_with(prefix)),
            None => !path.starts_with("maintenance_window."),
        });
        body["tags"] = json!(self.spec.tags);
        self.add_identity(&mut body);
        let properties = &mut body["properties"];
        if let Some(source) = source {
            properties["createMode"] = json!("Replica");
            properties["sourceServerResourceId"] = json!(source.id.to_string());
        } else {
            properties["createMode"] = json!("Default");
        }
        if let Some(time) = self.spec.restore_time.as_ref().and_then(|time| time.parse::<jiff::Timestamp>().ok()) {
            properties["createMode"] = json!("PointInTimeRestore");
            properties["pointInTimeUTC"] = json!(time.to_string());
        } else if source.is_none() && self.spec.takes_passwords() {
            properties["administratorLoginPassword"] = json!(password_for_create(self.spec)?);
        }
        if fields.contains_key("network.subnet") {
            properties["network"]["publicNetworkAccess"] = json!("Disabled");
        }
        Ok(body)
    }

    fn add_identity(&self, body: &mut Value) {
        if let Some(identity) = &self.spec.identity {
            body["identity"] = identity.body();
            // Unlike other providers, this one has no space after the comma.
            body["identity"]["type"] = identity.sorts.replace(' ', "").into();
        }
    }

    /// A key and the identity that reads it change together.
    async fn security(&self, server: &Server) -> Result<(), ProviderError> {
        let mut body =
            if self.changes("customer_managed_key.") { self.declared("customer_managed_key.") } else { json!({}) };
        if self.changes("identity.") {
            self.add_identity(&mut body);
        }
        if body != json!({}) {
            self.patch(&self.id, &body).await?;
        }
        if !self.changes("authentication.") {
            return Ok(());
        }
        let mut body = self.declared("authentication.");
        // A server that was made without passwords has no administrator yet.
        let has_none =
            self.changes(security::BY_PASSWORD) && text(&server.body, "/properties/administratorLogin").is_none();
        if let Some((login, password)) = self.spec.login().zip(self.spec.password()).filter(|_| has_none) {
            body["properties"]["administratorLogin"] = json!(login);
            body["properties"]["administratorLoginPassword"] = json!(password.reveal()?);
        }
        self.patch(&self.id, &body).await
    }

    fn explain(&self, error: ProviderError) -> ProviderError {
        match error.has_code("ResourceGroupNotFound") {
            // A group that this run has just made may still read as absent.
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
        self.security(&server).await?;

        let plain = |path: &str| path == "sku" || path.starts_with("backup.") || path.starts_with("network.");
        let mut body = settings::body(self.job.target.declared, &|path| plain(path) && self.changes(path));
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
        for (other, path) in disks_that_go_first(&turn.servers, server, self.job.changes).await? {
            self.patch(&other.id, &self.declared(path)).await?;
        }
        let size = self.spec.storage_gb.map(u64::from).filter(|_| self.changes("storage_gb")).unwrap_or_default();
        let body = settings::body(self.job.target.declared, &|path| match path {
            "storage_gb" => server.disk_gb() < size,
            // Left out, it would fall back to the lowest of the new size.
            "storage_tier" if server.disk_gb() < size => true,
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

    /// Sets them all, and then restarts once if any needs it. PgBouncer is turned on before it is tuned, and off after.
    async fn parameters(&self) -> Result<(), ProviderError> {
        let names = self.job.changes.iter().filter_map(|change| change.path.strip_prefix(parameters::PREFIX));
        let (switch, others): (Vec<_>, Vec<_>) = names.partition(|name| name.eq_ignore_ascii_case(POOLER));
        let comes_on = switch.iter().filter_map(|name| self.spec.parameters.get(*name)).any(|it| parameters::is_on(it));
        let mut restart = false;
        for names in if comes_on { [switch, others] } else { [others, switch] } {
            restart |= !names.is_empty() && self.set_parameters(&names).await?;
        }
        if restart {
            self.arm.write(Method::POST, &self.id.route().join(&["restart"]), &Value::Null, self.job.host).await?;
        }
        Ok(())
    }

    /// Whether a restart is due.
    async fn set_parameters(&self, names: &[&str]) -> Result<bool, ProviderError> {
        let all = Servers::new(self.arm).children(&self.id, parameters::COLLECTION).await?;
        if all.is_empty() {
            return Err(ProviderError::new(Cause::Busy, "its parameters cannot be read yet"));
        }
        let is_pooling = Parameter::find(&all, POOLER).is_some_and(|switch| switch.holds("on"));
        let mut writes = Vec::new();
        let mut restart = false;
        for name in names.iter().filter(|name| is_pooling || !parameters::tunes_pooler(name)) {
            let parameter = Parameter::find(&all, name)
                .ok_or_else(|| ProviderError::refused(format!("the server has no parameter `{name}`")))?;
            let value = self.spec.parameters.get(*name).map_or(parameter.default(), String::as_str);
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
        Ok(restart)
    }
}
