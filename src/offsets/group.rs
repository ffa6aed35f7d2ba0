//! A consumer group's positions. It has no document and no record, and one request moves it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::reset::{Approval, Event, Move, Reset, problem};
use super::target::{Target, misshapen};
use super::view::{Row, View};
use crate::address::Address;
use crate::engine::{Engine, Selection};
use crate::providers::kafka::groups::{Commits, Group, GroupAdmin, GroupReader, Lags, Place};
use crate::providers::kafka::position::{Partition, Position};
use crate::resource::{Cause, Clients, Context, ProviderError};
use crate::selector::Labels;
use crate::spec::ConnectionSpec;
use crate::words::counted;
use crate::yaml::Diagnostic;

/// The kind in a group's address.
const KIND: &str = "ConsumerGroup";
const BROKERS: &str = "kafka";
const CONNECTION_TYPES: [&str; 2] = [BROKERS, "kafka-rest"];
/// The field by which a sink names its own group.
pub(super) const OWN_GROUP: &str = "config.consumer.override.group.id";

pub struct ConsumerGroup {
    address: Address,
    scope: String,
    clients: Arc<Clients>,
    context: Arc<Context>,
    /// The protected connector whose offsets it holds.
    protector: Option<Address>,
}

pub struct GroupReset<'g> {
    pub reset: Reset,
    group: &'g ConsumerGroup,
    /// Both have only the partitions that move.
    old: Commits,
    new: Commits,
}

fn clusters<'a>(engine: &Engine<'a>) -> Vec<&'a ConnectionSpec> {
    engine.specs.connections.values().filter(|it| CONNECTION_TYPES.contains(&it.connection_type.name())).collect()
}

pub(super) fn group_of_sink(own: Option<&str>, id_or_name: &str) -> String {
    own.map_or_else(|| format!("connect-{id_or_name}"), String::from)
}

fn protector(engine: &Engine, group: &str) -> Option<Address> {
    let mut protected = engine.state.records.values().filter(|it| it.protect && it.address.kind == "Connector");
    let found = protected.find(|record| {
        let own = record.applied.get(OWN_GROUP).and_then(Option::as_deref);
        group_of_sink(own, record.id().unwrap_or(&record.name)) == group
    });
    found.map(|record| record.address.clone())
}

impl ConsumerGroup {
    pub(super) fn has_obvious_brokers(engine: &Engine) -> bool {
        matches!(clusters(engine)[..], [only] if only.connection_type.name() == BROKERS)
    }

    /// Without `connection`, the specs must have one connection to a cluster.
    pub async fn find(engine: &Engine<'_>, name: &str, connection: Option<&str>) -> Result<Self, Vec<Diagnostic>> {
        let clusters = clusters(engine);
        let named: Vec<_> = clusters.iter().filter(|it| connection.is_none_or(|name| it.name == name)).collect();
        let [connection] = named[..] else {
            let names: Vec<_> = clusters.iter().map(|it| it.name.as_str()).collect();
            let choose = format!("pass --connection with one of {}", names.join(", "));
            return Err(vec![match connection {
                _ if names.is_empty() => Diagnostic::general("the specs have no connection to a Kafka cluster")
                    .help("add a Connection of the type `kafka`"),
                Some(name) => Diagnostic::general(format!("`{name}` is no connection to a Kafka cluster")).help(choose),
                None => Diagnostic::general("the specs have several connections to Kafka clusters").help(choose),
            }]);
        };
        let address = Address { kind: KIND.into(), name: name.into(), connection: connection.name.clone() };
        let opened = engine.scopes_knowing(connection.references.iter()).await?.open(connection).await?;
        let (clients, scope) = opened.map_err(|error| problem("read", &address, error))?;
        Ok(Self { address, scope, clients, context: Arc::clone(&engine.context), protector: protector(engine, name) })
    }

    fn client<C: ?Sized + 'static>(&self) -> Result<&C, ProviderError> {
        self.clients.client().map_err(|_| match self.clients.client::<dyn GroupReader>() {
            Ok(_) => ProviderError::refused(
                "Kafka REST cannot change a group's offsets; add a connection of the type `kafka` to the same cluster, \
                 and name it with --connection",
            ),
            Err(_) => ProviderError::refused("the sandbox has no consumer groups"),
        })
    }

    pub(super) async fn lags(&self) -> Result<Lags, Vec<Diagnostic>> {
        let lags = async { self.client::<dyn GroupReader>()?.lags(&self.address.name).await }.await;
        let lags = lags.map_err(|error| problem("read", &self.address, error))?;
        lags.ok_or_else(|| problem("read", &self.address, "the cluster has no such group"))
    }

    /// On these topics, or on all if none is given.
    pub async fn show(&self, topics: &[String]) -> Result<View, Vec<Diagnostic>> {
        let lags = self.lags().await?;
        // Kafka leaves out the offsets on a hidden topic as it does on one that is not there.
        let is_unseen = |topic: &&String| lags.group.offsets.keys().all(|(seen, _)| seen != *topic);
        let unseen = Vec::from_iter(topics.iter().filter(is_unseen).map(String::as_str));
        if let Some(admin) = self.client::<dyn GroupAdmin>().ok().filter(|_| !unseen.is_empty()) {
            admin.locate(&unseen, Place::Latest).await.map_err(|error| problem("read", &self.address, error))?;
        }
        let offsets = lags.group.offsets.iter().filter(|((topic, _), _)| topics.is_empty() || topics.contains(topic));
        let rows = offsets.map(|(partition, at)| Row { position: Position::in_kafka(partition, Some(*at)), end: None });
        let mut view = View {
            address: self.address.clone(),
            scope: self.scope.clone(),
            state: lags.group.state.clone(),
            members: Some(lags.group.members),
            rows: rows.collect(),
            notes: Vec::new(),
            unread: Vec::new(),
        };
        view.add_ends(&lags);
        Ok(view)
    }

    pub async fn plan_reset(
        &self,
        topics: &[String],
        target: &Target,
        selection: &Selection,
    ) -> Result<GroupReset<'_>, Vec<Diagnostic>> {
        if !selection.selectors.is_empty() || !selection.includes(&self.address) {
            return Err(problem("reset", &self.address, "--target, --select or --exclude leaves it out"));
        }
        if let Some(connector) = &self.protector {
            let why = format!("they are those of {connector}, which is protected; apply `protect: false` first");
            return Err(problem("reset", &self.address, why));
        }
        self.plan(topics, target).await.map_err(|error| problem("reset", &self.address, error))
    }

    async fn plan(&self, topics: &[String], target: &Target) -> Result<GroupReset<'_>, ProviderError> {
        let (admin, name) = (self.client::<dyn GroupAdmin>()?, &self.address.name);
        let found = self.at_rest().await?;
        let mut notes =
            Vec::from_iter(found.is_none().then(|| "the cluster has no such group, so this makes it".into()));
        let wanted = match target {
            Target::Place(place) => at_place(admin, topics, *place, &mut notes).await?,
            Target::Positions(positions) => at_positions(admin, topics, positions, &mut notes).await?,
        };
        let offsets = found.map(|group| group.offsets).unwrap_or_default();
        let moves = wanted.iter().map(|(partition, new)| Move {
            old: Position::in_kafka(partition, offsets.get(partition).copied()),
            new: Position::in_kafka(partition, *new),
        });
        let moves = moves.collect();
        let new: Commits = wanted.into_iter().filter(|(it, new)| offsets.get(it) != new.as_ref()).collect();
        if new.values().any(Option::is_none) {
            notes.push(
                "without an offset, a consumer starts where its `auto.offset.reset` says, which may skip records"
                    .into(),
            );
        }
        if !new.is_empty() {
            admin.admits(name, &new).await?;
        }
        let reset = Reset {
            address: self.address.clone(),
            scope: self.scope.clone(),
            moves,
            notes,
            has_work: !new.is_empty(),
            was_made_earlier: false,
            key: name.clone(),
            labels: Labels::new(),
            file: String::new(),
        };
        Ok(GroupReset { reset, group: self, old: among(&offsets, &new), new })
    }

    /// A member would go on from its own position, and soon commit that.
    async fn at_rest(&self) -> Result<Option<Group>, ProviderError> {
        match self.client::<dyn GroupAdmin>()?.describe(&self.address.name).await? {
            Some(Group { members: members @ 1.., state, .. }) => Err(ProviderError::refused(format!(
                "the group has {} and is {state}; stop its consumers first",
                counted(members, "live member")
            ))),
            found => Ok(found),
        }
    }
}

/// The offsets of the partitions that `others` has.
fn among(offsets: &BTreeMap<Partition, i64>, others: &Commits) -> Commits {
    others.keys().map(|partition| (partition.clone(), offsets.get(partition).copied())).collect()
}

async fn at_place(
    admin: &dyn GroupAdmin,
    topics: &[String],
    place: Place,
    notes: &mut Vec<String>,
) -> Result<Commits, ProviderError> {
    let topics = Vec::from_iter(topics.iter().map(String::as_str).collect::<BTreeSet<_>>());
    if topics.is_empty() {
        return Err(ProviderError::refused("name the topics with --topic"));
    }
    let Place::At(time) = place else { return admin.locate(&topics, place).await };
    // The ends come first, so that a record which arrives between the two reads is not skipped.
    let ends = admin.locate(&topics, Place::Latest).await?;
    let mut found = admin.locate(&topics, place).await?;
    notes.push(format!("each partition goes to its first record since {time:.0}, or to its end if it has none"));
    for (partition, offset) in &mut found {
        *offset = offset.or(ends.get(partition).copied().flatten()).or(Some(0));
    }
    Ok(found)
}

/// A consumer leaves an offset outside the log for wherever its `auto.offset.reset` says, so none is committed.
async fn at_positions(
    admin: &dyn GroupAdmin,
    topics: &[String],
    positions: &[Position],
    notes: &mut Vec<String>,
) -> Result<Commits, ProviderError> {
    let named = positions.iter().map(|position| position.as_kafka().ok_or_else(|| misshapen("group", position)));
    let mut named = named.collect::<Result<Commits, _>>()?;
    if let Some(topic) = topics.iter().find(|topic| named.keys().all(|(it, _)| it != *topic)) {
        return Err(ProviderError::refused(format!("the file has no position on the topic {topic}")));
    }
    named.retain(|(topic, _), _| topics.is_empty() || topics.contains(topic));
    let names = Vec::from_iter(named.keys().map(|(topic, _)| topic.as_str()).collect::<BTreeSet<_>>());
    let (starts, ends) = (admin.locate(&names, Place::Earliest).await?, admin.locate(&names, Place::Latest).await?);
    for (partition @ (topic, index), offset) in &mut named {
        let (Some(Some(start)), Some(Some(end))) = (starts.get(partition), ends.get(partition)) else {
            return Err(ProviderError::refused(format!("the topic {topic} has no partition {index}")));
        };
        match *offset {
            Some(at) if at > *end => {
                return Err(ProviderError::refused(format!("{topic}:{index} ends at {end}, before the offset {at}")));
            }
            Some(at) if at < *start => {
                notes.push(format!("{topic}:{index} no longer has the offset {at}, so it goes to its earliest"));
                *offset = Some(*start);
            }
            _ => {}
        }
    }
    Ok(named)
}

impl GroupReset<'_> {
    pub async fn run(&self, approval: Approval, observer: &dyn Fn(Event)) -> Result<(), ProviderError> {
        let (admin, name) = (self.group.client::<dyn GroupAdmin>()?, &self.group.address.name);
        let current = |group: Option<Group>| among(&group.map(|it| it.offsets).unwrap_or_default(), &self.new);
        // The prompt may have waited for long.
        let found = self.group.at_rest().await.map_err(|error| error.advising("nothing was changed"))?;
        if current(found) != self.old {
            let why = "its positions have moved since they were shown; nothing was changed";
            return Err(ProviderError::new(Cause::Outdated, why));
        }
        observer(Event::Replacing(&self.reset));
        approval.open_clients(&self.group.context);
        let Err(error) = admin.commit(name, &self.new).await else { return Ok(()) };
        match admin.describe(name).await.map(current) {
            Ok(now) if now == self.new => Ok(()),
            Ok(now) if now == self.old && error.cause != Cause::Unreachable => {
                Err(error.advising("nothing was changed"))
            }
            _ => Err(error.advising("some partitions may have moved; run the same command again to finish the reset")),
        }
    }
}
