//! What Azure would refuse of a write to a server, as far as its replication set and the rest of the plan tell.

use std::sync::Arc;

use serde_json::json;

use super::capacity::{self, Capacity};
use super::read::Detail;
use super::settings::tier_of;
use super::spec::Spec;
use super::{disks, restore, write};
use crate::providers::azure::arm::{POSTGRES, text};
use crate::providers::azure::planned::PlannedServer;
use crate::providers::azure::replication::{Server, Servers};
use crate::providers::azure::server_id::ServerId;
use crate::providers::azure::spelling::region;
use crate::resource::{Cause, Level, Proposal, ProviderError};
use crate::secret::Text;

const MOST_REPLICAS: usize = 5;
const OLDEST_CASCADING_VERSION: u32 = 14;

pub async fn check(servers: &Servers<'_>, proposals: &[Proposal<'_, Spec>], at: usize) -> Result<(), ProviderError> {
    let proposal = &proposals[at];
    if let Some(live) = proposal.live {
        return check_update(servers, proposal, &Detail::of(live)?.server).await;
    }
    let spec = proposal.spec;
    refuse(spec.storage_gb.and_then(disks::odd_size))?;
    match (&spec.replica_of, &spec.restore_of) {
        (Some(source), _) => {
            let is_sibling = |other: &&Proposal<Spec>| {
                let same_source = other.spec.replica_of.as_ref() == Some(source);
                let uses_it =
                    || other.uses.iter().any(|used| used.kind == "PostgresServer" && proposal.uses.contains(used));
                other.live.is_none()
                    && !other.target.recorded
                    && same_source
                    && (ServerId::parse(source).is_some() || uses_it())
            };
            let Some(source) = PlannedServer::named(servers, source, proposal).await? else { return Ok(()) };
            check_replica(servers, proposal, &source, proposals[..at].iter().filter(is_sibling).count()).await?;
        }
        (None, Some(source)) => restore::check(servers, proposal, source).await?,
        (None, None) if proposal.target.complete && spec.takes_passwords() => drop(write::password_for_create(spec)?),
        (None, None) => {}
    }
    // The name of a recorded server is taken by itself.
    if proposal.target.recorded { Ok(()) } else { check_name(servers, proposal.target.name).await }
}

fn refuse(reason: Option<impl AsRef<str>>) -> Result<(), ProviderError> {
    reason.map_or(Ok(()), |reason| Err(ProviderError::refused(reason.as_ref())))
}

async fn check_name(servers: &Servers<'_>, name: &str) -> Result<(), ProviderError> {
    let route = servers.arm.root().postgres().join(&["checkNameAvailability"]);
    let question = json!({ "name": name, "type": format!("{POSTGRES}/flexibleServers") });
    let answer = servers.arm.ask(&route, &question).await.map_err(|error| error.because(Cause::Unreachable))?;
    if answer["nameAvailable"] == false {
        let said = text(&answer, "/message").unwrap_or("the name is taken");
        return Err(ProviderError::refused(said).advising(
            "names are unique across Azure; if that server is yours, check `resource_group` and `subscription_id`",
        ));
    }
    Ok(())
}

/// `siblings` are the replicas of the same source that the plan makes before this one.
async fn check_replica(
    servers: &Servers<'_>,
    proposal: &Proposal<'_, Spec>,
    source: &PlannedServer<'_>,
    siblings: usize,
) -> Result<(), ProviderError> {
    let (name, declared) = (source.name(), |path: &str| proposal.target.declared.get(path)?.plain());
    source.ensure_running()?;
    let burstable = source.value("sku").as_deref().and_then(tier_of) == Some("Burstable");
    refuse(burstable.then(|| format!("{name} has a burstable size, which cannot have replicas")))?;

    let existing = match &source.live {
        Some(server) => servers.replicas(&server.id).await?,
        None => Vec::new(),
    };
    let others = existing.iter().filter(|replica| replica.id.name != proposal.target.name).count() + siblings;
    refuse(
        (others >= MOST_REPLICAS)
            .then(|| format!("a server has at most {MOST_REPLICAS} replicas, and {name} has them")),
    )?;
    if let Some(above) = source.source(servers, proposal.neighbours).await? {
        let too_deep = above.source(servers, proposal.neighbours).await?.is_some();
        refuse(too_deep.then(|| format!("{name} is the replica of a replica, and there is no third level")))?;
        let version = source.value("version").or(above.value("version")).and_then(|version| version.parse().ok());
        refuse(version.filter(|version: &u32| *version < OLDEST_CASCADING_VERSION).map(|version| {
            format!("{name} is a replica, and can have replicas from version {OLDEST_CASCADING_VERSION}, not {version}")
        }))?;
    }

    let disk = source.value("storage_gb").and_then(|size| size.parse::<u32>().ok());
    let too_small = disk.filter(|disk| proposal.spec.storage_gb.is_some_and(|own| own < *disk));
    refuse(too_small.map(|disk| format!("a replica needs a `storage_gb` of at least its source's {disk}")))?;
    let must_grow = source.value("storage_auto_grow").as_deref() == Some("true");
    let fixed = must_grow && declared("storage_auto_grow") == Some("false");
    refuse(fixed.then(|| format!("the disk of {name} grows by itself, so `storage_auto_grow` must be true here too")))?;
    let elsewhere = source.value("location").as_deref().map(region).as_deref() != declared("location");
    let unreachable = source.value("network.subnet").is_some()
        && elsewhere
        && !proposal.target.declared.contains_key("network.subnet");
    refuse(
        unreachable
            .then(|| format!("{name} is in a subnet, so a replica in another region needs its own `network.subnet`")),
    )?;

    let (_, theirs) = capacities(servers, source).await?;
    let ours = theirs.after(Some(proposal.target.declared), None);
    refuse(theirs.excess(&ours).next().map(|path| too_little(path, proposal.target.name, &ours, &name, &theirs)))
}

async fn check_update(
    servers: &Servers<'_>,
    proposal: &Proposal<'_, Spec>,
    server: &Arc<Server>,
) -> Result<(), ProviderError> {
    if server.health().level == Level::Failed {
        return server.ensure_ready();
    }
    let changes = |path: &str| proposal.changes.iter().any(|change| change.path == path);
    let planned = |server: Arc<Server>| PlannedServer::existing(server, proposal.neighbours);
    for (other, path) in write::disks_that_go_first(servers, server, proposal.changes).await? {
        let Some(neighbour) = planned(other).neighbour else { continue };
        let theirs = neighbour.declared.and_then(|fields| fields.get(path)?.plain());
        let contradicts = path == "storage_auto_grow"
            && theirs.is_some()
            && theirs != proposal.target.declared.get(path).and_then(Text::plain);
        let obstacle = if neighbour.spared {
            Some("is external or left out")
        } else {
            contradicts.then_some("declares the opposite")
        };
        refuse(
            obstacle.map(|obstacle| format!("`{path}` has to change on {} first, which {obstacle}", neighbour.address)),
        )?;
    }
    if !capacity::PATHS.into_iter().any(changes) {
        return Ok(());
    }
    let own = planned(Arc::clone(server));
    let replicas: Vec<_> = servers.replicas(&server.id).await?.into_iter().map(planned).collect();
    let burstable = changes("sku") && own.value("sku").as_deref().and_then(tier_of) == Some("Burstable");
    refuse((burstable && !replicas.is_empty()).then_some("a server with replicas cannot have a burstable size"))?;
    let source = own.source(servers, proposal.neighbours).await?;
    for (source, replica) in source.iter().map(|source| (source, &own)).chain(replicas.iter().map(|it| (&own, it))) {
        let ((above_now, above), (below_now, below)) =
            (capacities(servers, source).await?, capacities(servers, replica).await?);
        let (source, replica) = (source.name(), replica.name());
        let is_new = |path: &&str| changes(path) && above_now.excess(&below_now).all(|known| known != *path);
        refuse(above.excess(&below).find(is_new).map(|path| too_little(path, &replica, &below, &source, &above)))?;
        let orders = above.excess(&below_now).find(is_new).zip(above_now.excess(&below).find(is_new));
        refuse(orders.map(|(raised, lowered)| {
            format!(
                "`{raised}` has to rise on {replica} first, and `{lowered}` has to fall on {source} first; \
                 apply one of the two changes, and then the other"
            )
        }))?;
    }
    Ok(())
}

/// Now, and after the plan.
async fn capacities(servers: &Servers<'_>, server: &PlannedServer<'_>) -> Result<(Capacity, Capacity), ProviderError> {
    let now = match &server.live {
        Some(live) => Capacity::read(servers, live).await?,
        None => Capacity::default(),
    };
    let after = server.neighbour.map_or_else(|| now.clone(), |it| now.after(it.written, it.live));
    Ok((now, after))
}

fn too_little(path: &str, replica: &str, below: &Capacity, source: &str, above: &Capacity) -> String {
    format!(
        "a replica must not have less than its source, and `{path}` would be {} on {replica} and {} on {source}; \
         change both in one apply",
        below.value(path),
        above.value(path)
    )
}
