//! A live server, with its role in its replication set.

use std::sync::Arc;

use serde_json::Value;

use super::capacity::{self, Position};
use super::parameters::{self, Parameter};
use super::spec::Spec;
use super::{PostgresServer, restore, settings};
use crate::providers::azure::arm::{name_of, text};
use crate::providers::azure::replication::{Server, Servers};
use crate::providers::azure::server_id::ServerId;
use crate::providers::azure::tags;
use crate::resource::{Health, Kind, Level, Live, LiveValue, ProviderError, Target};

pub struct Detail {
    pub server: Arc<Server>,
    /// Read only where a change depends on them.
    pub replicas: Vec<Arc<Server>>,
    pub position: Option<Position>,
    /// `None` unless the target has parameters and the server could list them.
    pub parameters: Option<Arc<Vec<Value>>>,
}

impl Detail {
    pub fn of(live: &Live) -> Result<&Self, ProviderError> {
        live.detail().ok_or_else(|| ProviderError::refused("the server has not been read"))
    }
}

/// Where it was recorded comes first: a new `resource_group` is a change to it, not another server.
async fn find(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Arc<Server>>, ProviderError> {
    let applied = target.applied.get("resource_group").and_then(Option::as_deref);
    let groups = applied.into_iter().chain(target.spec.map(|spec| &*spec.resource_group));
    let places = groups.map(|group| ServerId::new(&servers.arm.subscription, group, target.name));
    let places: Vec<_> = target.id.and_then(ServerId::parse).into_iter().chain(places).collect();
    for id in places {
        if let Some(server) = servers.get(&id).await? {
            return Ok(Some(server));
        }
    }
    Ok(None)
}

pub async fn read(servers: &Servers<'_>, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let Some(server) = find(servers, target).await? else { return Ok(None) };
    let mut live = Live {
        id: Some(server.id.to_string()),
        fields: settings::read(&server.body),
        health: health(&server),
        going: server.health().state == "Dropping",
        ..Live::default()
    };
    live.set("resource_group", &server.id.group);
    live.fields.insert("administrator.password".into(), LiveValue::Hidden);
    let fqdn = text(&server.body, "/properties/fullyQualifiedDomainName");
    live.outputs.extend(fqdn.map(|fqdn| ("fqdn".to_owned(), fqdn.to_owned())));
    let principal = text(&server.body, "/identity/principalId");
    live.outputs.extend(principal.map(|id| ("principal_id".to_owned(), id.to_owned())));
    restore::read(target, &mut live);
    tags::read(&server.body, target, &mut live);
    read_role(servers, &server, target, &mut live).await?;
    note_moves(target, &mut live);
    let parameters = read_parameters(servers, &server, target, &mut live).await?;

    let differs = |path: &&str| {
        let is_live = |value: &str| live.value(path).is_some_and(|now| PostgresServer::INFO.same(path, value, now));
        target.declared.get(*path).is_some_and(|value| !value.plain().is_some_and(is_live))
    };
    let resized = ["version", "storage_gb", "storage_auto_grow"].iter().any(differs);
    let asks = resized && server.health().level == Level::Ready;
    let replicas = if asks { servers.below(&server.id).await? } else { Vec::new() };
    let is_reset =
        |path: &str| matches!(live.fields.get(path), Some(LiveValue::Set(_))) && path.starts_with(parameters::PREFIX);
    let moves = |path: &&str| {
        capacity::affects_write_order(path)
            && if target.declared.contains_key(*path) { differs(path) } else { is_reset(path) }
    };
    // A server that is busy with an earlier run's write still has to take its turn.
    let is_running = server.health().level != Level::Failed && !is_coming_or_going(&server);
    let position = match target.spec.is_some() && target.paths().iter().any(moves) && is_running {
        true => Some(Position::read(servers, &server, target.declared, &live).await?),
        false => None,
    };
    Ok(Some(Live { detail: Some(Box::new(Detail { server, replicas, position, parameters })), ..live }))
}

fn is_coming_or_going(server: &Server) -> bool {
    matches!(&*server.health().state, "Provisioning" | "Dropping")
}

/// A standby that is still catching up cannot take over yet.
fn health(server: &Server) -> Health {
    match (server.health(), text(&server.body, "/properties/highAvailability/state")) {
        (health, None | Some("NotEnabled" | "Healthy")) => health,
        (health, Some(_)) if health.level != Level::Ready => health,
        (_, Some(state)) => Health::new(Level::Pending, state),
    }
}

/// `replica_of` holds as long as both servers are in one set, whichever of them leads it.
async fn read_role(
    servers: &Servers<'_>,
    server: &Server,
    target: &Target<'_, Spec>,
    live: &mut Live,
) -> Result<(), ProviderError> {
    let source = server.source();
    if let Some(source) = &source {
        live.set("replica_of", source.to_string());
    }
    let Some(spec) = target.spec else { return Ok(()) };
    let Some((typed, declared)) = spec.replica_of.as_ref().and_then(|id| Some((id, ServerId::parse(id)?))) else {
        let demoted = source.filter(|_| spec.replica_of.is_none());
        live.notes.extend(demoted.map(|source| format!("it is a replica now; the primary is {}", source.name)));
        return Ok(());
    };
    if source.as_ref() != Some(&declared) {
        let (ours, theirs) = (servers.primary(&server.id).await?, servers.primary(&declared).await?);
        let Some((primary, _)) = ours.zip(theirs).filter(|(ours, theirs)| ours.id == theirs.id) else { return Ok(()) };
        live.notes.push(match &source {
            None => format!("it is the primary now; {} is its replica", declared.name),
            Some(source) => {
                format!("the primary is now {}; it replicates {}, not {}", primary.id.name, source.name, declared.name)
            }
        });
    }
    live.set("replica_of", typed);
    Ok(())
}

/// What Azure changes by itself.
fn note_moves(target: &Target<'_, Spec>, live: &mut Live) {
    let both =
        |path: &str| target.declared.get(path)?.plain().zip(live.value(path)).filter(|(one, other)| one != other);
    let zone = both("zone").map(|(declared, now)| format!("its primary node is now in zone {now}, not {declared}"));
    let disk = both("storage_gb").filter(|(declared, now)| declared.parse::<u64>().ok() < now.parse().ok());
    let disk = disk.map(|(_, now)| format!("its disk has grown to {now} GB"));
    live.notes.extend(zone.into_iter().chain(disk));
}

async fn read_parameters(
    servers: &Servers<'_>,
    server: &Server,
    target: &Target<'_, Spec>,
    live: &mut Live,
) -> Result<Option<Arc<Vec<Value>>>, ProviderError> {
    let paths: Vec<_> = target.paths().into_iter().filter(|path| path.starts_with(parameters::PREFIX)).collect();
    let health = server.health();
    if (paths.is_empty() && !target.whole) || target.spec.is_none() || is_coming_or_going(server) {
        return Ok(None);
    }
    let all = match servers.children(&server.id, parameters::COLLECTION).await {
        Ok(all) if !all.is_empty() => all,
        // A stopped server may not tell, and that is no reason to plan a change.
        _ if health.level == Level::Failed => {
            live.fields.extend(paths.into_iter().map(|path| (path.to_owned(), LiveValue::Hidden)));
            return Ok(None);
        }
        other => return server.ensure_ready().and(other).map(|_| None),
    };
    if target.whole {
        read_other_parameters(servers, &all, target, live).await?;
    }
    for path in paths {
        if let Some(parameter) = Parameter::find(&all, &path[parameters::PREFIX.len()..]) {
            live.fields
                .insert(path.to_owned(), parameter.seen(target.declared.get(path).and_then(|value| value.plain())));
        }
    }
    Ok(Some(all))
}

/// A replica is made with its source's parameters, and may need them, so those that the source sets too are not its own.
async fn read_other_parameters(
    servers: &Servers<'_>,
    all: &[Value],
    target: &Target<'_, Spec>,
    live: &mut Live,
) -> Result<(), ProviderError> {
    let paths = target.paths();
    let path_of = |parameter: &Parameter| format!("{}{}", parameters::PREFIX, name_of(parameter.0));
    let is_other = |parameter: &Parameter| !paths.iter().any(|own| own.eq_ignore_ascii_case(&path_of(parameter)));
    let others: Vec<_> = all.iter().map(Parameter).filter(|it| it.is_declarable() && is_other(it)).collect();
    live.fields.extend(others.iter().map(|parameter| (path_of(parameter), parameter.seen(None))));

    let source = target.spec.and_then(|spec| ServerId::parse(spec.replica_of.as_ref()?));
    let Some(source) = source.filter(|_| !others.is_empty()) else { return Ok(()) };
    // A source that is gone or stopped does not tell, and then any of them may be its.
    let theirs = match servers.get(&source).await? {
        Some(source) if source.ensure_ready().is_ok() => servers.children(&source.id, parameters::COLLECTION).await?,
        _ => Arc::default(),
    };
    let is_copied = |own: &&Parameter| Parameter::find(&theirs, name_of(own.0)).is_none_or(Parameter::is_overridden);
    live.automatic.extend(others.iter().filter(is_copied).map(path_of));
    Ok(())
}
