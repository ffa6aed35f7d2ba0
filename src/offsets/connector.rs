//! Finds the connector that a command names, and reads it.

use std::sync::Arc;

use super::group::{ConsumerGroup, OWN_GROUP, group_of_sink};
use super::reset::problem;
use super::view::{Row, View};
use crate::address::Pattern;
use crate::engine::{Engine, ResourceState, Selection};
use crate::providers::kafka::connect_api::{ConnectApi, ConnectorInfo};
use crate::providers::kafka::connect_offsets::UnfinishedReset;
use crate::providers::kafka::groups::Lags;
use crate::providers::kafka::position::Position;
use crate::resource::{Cause, Clients, Observation, ProviderError};
use crate::yaml::Diagnostic;

pub struct Connector<'a> {
    pub(super) engine: &'a Engine<'a>,
    pub(super) resource: ResourceState<'a>,
    /// The remote one.
    pub(super) name: String,
    pub(super) scope: String,
    clients: Arc<Clients>,
}

impl<'a> Connector<'a> {
    /// It must be declared or recorded, and exist.
    pub async fn find(
        engine: &'a Engine<'a>,
        pattern: &Pattern,
        selection: &Selection,
    ) -> Result<Self, Vec<Diagnostic>> {
        if !pattern.is_exact() || !pattern.to_string().starts_with("Connector/") {
            let problem = Diagnostic::general(format!("`{pattern}` does not name one connector"));
            return Err(vec![problem.help("write Connector/NAME, or --group NAME for a consumer group")]);
        }
        let resources = engine.observe(&Selection { targets: vec![pattern.clone()], ..Selection::default() }).await?;
        let resource = only_one(&resources, pattern)?.clone();
        let unusable = |why: &str| problem("read", &resource.address, why);
        if !is_selected(&resource, selection) {
            return Err(unusable("--target, --select or --exclude leaves it out"));
        }
        let connection = match (&resource.observation, resource.connection) {
            (Some(Observation::Present(_)), Some(connection)) => &engine.specs.connections[connection],
            (Some(Observation::Unknown(error)), _) => return Err(unusable(&error.message)),
            (Some(Observation::Absent), _) => return Err(unusable("it does not exist")),
            _ => return Err(unusable("no connection in the specs reaches it")),
        };
        let opened = engine.scopes(&resources).open(connection).await?;
        let (clients, scope) = opened.map_err(|error| unusable(&error.message))?;
        let recorded = resource.record.as_ref().map(|record| &record.name);
        let name = recorded.or(resource.desired.as_ref().map(|desired| &desired.name)).cloned().unwrap_or_default();
        Ok(Self { engine, resource, name, scope, clients })
    }

    pub(super) fn api(&self) -> Result<&dyn ConnectApi, ProviderError> {
        self.clients.client::<dyn ConnectApi>().map(|api| api as &dyn ConnectApi)
    }

    /// As it is now, if it is still the one that was found.
    pub(super) async fn read(&self) -> Result<ConnectorInfo, ProviderError> {
        let unlisted = || ProviderError::new(Cause::Unreachable, "the list of connectors leaves it out");
        let info = match self.api()?.list().await?.remove(&self.name) {
            Some(info) => info,
            None if self.api()?.find(&self.name).await?.is_some() => return Err(unlisted()),
            None => return Err(ProviderError::new(Cause::Outdated, "it has been deleted")),
        };
        match self.resource.live().and_then(|live| live.id.as_ref()).zip(info.id.as_ref()) {
            Some((then, now)) if then != now => {
                Err(ProviderError::new(Cause::Outdated, "another connector has taken its name"))
            }
            _ => Ok(info),
        }
    }

    pub(super) async fn offsets(&self) -> Result<Vec<Position>, ProviderError> {
        self.api()?.offsets(&self.name).await
    }

    pub(super) fn unfinished(&self) -> Option<UnfinishedReset> {
        UnfinishedReset::among(&self.resource.record.as_ref()?.outputs)
    }

    /// A sink's lag is read through `connection`, or else through the specs' one connection to brokers.
    pub async fn show(&self, connection: Option<&str>) -> Result<View, Vec<Diagnostic>> {
        let address = &self.resource.address;
        let positions = self.offsets().await.map_err(|error| problem("read", address, error))?;
        let live = self.resource.live();
        let mut view = View {
            address: address.clone(),
            scope: self.scope.clone(),
            state: live.map(|live| live.health.state.clone()).unwrap_or_default(),
            members: None,
            rows: positions.iter().map(|position| Row { position: position.masked(), end: None }).collect(),
            notes: live.map(|live| live.notes.clone()).unwrap_or_default(),
            unread: Vec::new(),
        };
        if positions.iter().any(|position| position.as_kafka().is_some()) {
            match self.lags(connection).await? {
                Ok(lags) => view.add_ends(&lags),
                Err(why) => view.notes.push(why),
            }
        }
        Ok(view)
    }

    /// Of a sink's group, or why they are not known. Only a `connection` that fails is an error.
    pub(super) async fn lags(&self, connection: Option<&str>) -> Result<Result<Lags, String>, Vec<Diagnostic>> {
        let live = self.resource.live();
        let own = live.and_then(|live| live.value(OWN_GROUP));
        let name = group_of_sink(own, live.and_then(|live| live.id.as_deref()).unwrap_or(&self.name));
        if connection.is_none() && !ConsumerGroup::has_obvious_brokers(self.engine) {
            return Ok(Err(format!(
                "its lag is that of the group {name}; to see it, name its cluster with --connection"
            )));
        }
        match async { ConsumerGroup::find(self.engine, &name, connection).await?.lags().await }.await {
            Ok(lags) => Ok(Ok(lags)),
            Err(problems) if connection.is_some() => Err(problems),
            // The connection was only a guess.
            Err(problems) => {
                let reasons = Vec::from_iter(problems.iter().map(|it| it.message.as_str()));
                Ok(Err(format!("no lag is shown: {}", reasons.join("; "))))
            }
        }
    }
}

/// Where an orphan shares its address with a declared connector, the address means the declared one.
fn only_one<'r, 'a>(
    resources: &'r [ResourceState<'a>],
    pattern: &Pattern,
) -> Result<&'r ResourceState<'a>, Vec<Diagnostic>> {
    let mut named: Vec<_> = resources.iter().filter(|resource| pattern.matches(&resource.address)).collect();
    let declared: Vec<_> = named.iter().filter(|it| it.document.is_some()).map(|it| it.address.clone()).collect();
    named.retain(|resource| resource.document.is_some() || !declared.contains(&resource.address));
    match named[..] {
        [only] => Ok(only),
        [] => {
            let was_named = |it: &&ResourceState| it.record.iter().any(|record| pattern.matches(&record.address));
            let now = resources.iter().find(was_named).map(|it| format!(", {}", it.address)).unwrap_or_default();
            let problem = Diagnostic::general(format!("{pattern} has been renamed"));
            Err(vec![problem.help(format!("use its name in the specs{now}"))])
        }
        _ => {
            let whole: Vec<_> = named.iter().map(|resource| resource.address.to_string()).collect();
            let problem = Diagnostic::general(format!("{pattern} is ambiguous"));
            Err(vec![problem.help(format!("write one of {}", whole.join(", ")))])
        }
    }
}

fn is_selected(resource: &ResourceState, selection: &Selection) -> bool {
    let recorded = resource.record.iter().map(|record| &record.address);
    let mut addresses = recorded.chain(resource.document.iter().flat_map(|document| document.addresses()));
    let is_included = match resource.document {
        Some(document) => selection.includes_document(document),
        None => resource.record.as_ref().is_some_and(|record| selection.includes_record(record)),
    };
    is_included && !addresses.any(|address| Pattern::any_matches(&selection.excludes, address))
}
