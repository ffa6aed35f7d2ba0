use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::address::Address;
use crate::clock::Moment;
use crate::digest;
use crate::resource::{
    AnyKind, AnySpec, Applied, Clients, DIGEST_PREFIX, Desired, Fields, KindInfo, Live, LiveValue, Observation,
    ProviderError, Target,
};
use crate::secret::{Text, is_secret};
use crate::spec::{Removed, Resource};
use crate::state::{Record, Status, Vault};
use crate::units::minutes;

/// How long rate limits, outages and spreading grants can hold one request back.
pub(super) const LONGEST_HOLD_UP: Duration = minutes(30);

/// One resource as the specs, the state and the server each have it.
#[derive(Clone)]
pub struct ResourceState<'a> {
    pub address: Address,
    pub kind: &'static dyn AnyKind,
    /// `None` for a record that has left the specs.
    pub document: Option<&'a Resource>,
    /// What a `Removed` document says of it, if it is an orphan.
    pub removed: Option<&'a Removed>,
    pub desired: Option<Arc<Desired>>,
    pub record: Option<Arc<Record>>,
    /// A record that the document has outgrown: it is external now, or the recorded object is gone and another has its name.
    pub former: Option<Arc<Record>>,
    /// `None` while the connection does not exist or has not answered.
    pub scope: Option<String>,
    /// The open connection that serves it.
    pub connection: Option<&'a str>,
    /// It is an orphan whose connection leads to its scope, once something that it uses has been made.
    pub awaits_connection: bool,
    /// Of the recorded object, if there is a record. `None` if it was not read.
    pub observation: Option<Observation>,
    /// A second, independent read lacked the recorded object too.
    pub confirmed_absent: bool,
    /// What else has been seen under its name: the successor of an orphan's object, or the object of a document that
    /// is not selected. It is never changed, and serves only to tell whose an object is.
    pub namesake: Option<Observation>,
    /// Of an entry set, where that was asked: its principal's entries that it neither declares nor records.
    pub other_entries: Vec<String>,
    pub selected: bool,
}

impl<'a> ResourceState<'a> {
    pub(super) fn declared(document: &'a Resource, desired: Arc<Desired>) -> Self {
        Self { document: Some(document), desired: Some(desired), ..Self::bare(&document.address, document.kind) }
    }

    pub(super) fn orphan(record: &Arc<Record>, kind: &'static dyn AnyKind) -> Self {
        Self {
            record: Some(Arc::clone(record)),
            scope: Some(record.scope.clone()),
            ..Self::bare(&record.address, kind)
        }
    }

    fn bare(address: &Address, kind: &'static dyn AnyKind) -> Self {
        Self {
            address: address.clone(),
            kind,
            document: None,
            removed: None,
            desired: None,
            record: None,
            former: None,
            scope: None,
            connection: None,
            awaits_connection: false,
            observation: None,
            confirmed_absent: false,
            namesake: None,
            other_entries: Vec::new(),
            selected: true,
        }
    }

    pub fn info(&self) -> &'static KindInfo {
        self.kind.info()
    }

    /// Whether its recorded object gives someone access.
    pub fn is_a_grant(&self) -> bool {
        self.info().is_a_grant(self.record.as_ref().map_or("", |record| &record.key))
    }

    pub fn live(&self) -> Option<&Arc<Live>> {
        self.observation.as_ref()?.live()
    }

    pub fn unreadable(&self) -> Option<&ProviderError> {
        match &self.observation {
            Some(Observation::Unknown(error)) => Some(error),
            _ => None,
        }
    }

    /// The scope, family and key of each other object that its document manages within itself.
    pub(super) fn inline(&self) -> impl Iterator<Item = [&str; 3]> {
        let desired = self.desired.iter().filter(|desired| desired.known_key().is_some() && !self.is_external());
        let inline = desired.flat_map(|desired| &desired.inline);
        inline.filter_map(|(family, key)| Some([self.scope.as_deref()?, *family, key.as_str()]))
    }

    /// A record keeps its protection until an apply has lifted it.
    pub fn is_protected(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.protect)
            || self.document.is_some_and(|document| document.protect == Some(true))
    }

    /// It is managed elsewhere, and read only for its outputs.
    pub fn is_external(&self) -> bool {
        self.document.is_some_and(|document| document.external)
    }

    /// By its document or, once it has none, by its record.
    pub(super) fn is_exclusive(&self) -> bool {
        let recorded = || self.record.as_ref().is_some_and(|record| record.exclusive);
        !self.is_let_go() && self.document.map_or_else(recorded, |document| document.exclusive)
    }

    /// Of an entry set, whom its entries are for.
    pub fn principal(&self) -> Option<String> {
        let path = match &self.desired {
            Some(desired) => desired.fields.keys().find(|path| desired.knows_path(path)),
            None => self.record.as_ref()?.applied.keys().next(),
        };
        self.kind.parties(path.filter(|_| self.info().is_entry_set())?, "").into_iter().next()
    }

    /// Its record is to be dropped, and its object kept.
    pub(super) fn is_let_go(&self) -> bool {
        self.is_external() || self.removed.is_some_and(|removed| removed.keep)
    }

    /// The record that letting go of it drops.
    pub(super) fn released(&self) -> Option<&Arc<Record>> {
        self.former.as_ref().or(self.record.as_ref().filter(|_| self.is_let_go()))
    }

    pub fn status(&self) -> Option<Status> {
        self.record.as_ref().map(|record| record.status())
    }

    /// Its `generation` has been raised since it was made.
    pub(super) fn is_due_to_rotate(&self) -> bool {
        self.document
            .zip(self.record.as_ref())
            .is_some_and(|(document, record)| document.generation > record.generation)
    }

    pub(super) fn known_key(&self) -> Option<&str> {
        self.desired.as_ref()?.known_key()
    }

    /// The id of the object that its document or its record means, as far as anything tells.
    pub(super) fn id(&self) -> Option<&str> {
        let unselected = || self.namesake.as_ref().filter(|_| self.record.is_none())?.live();
        self.live().or_else(unselected).and_then(|live| live.id.as_deref()).or_else(|| self.record.as_ref()?.id())
    }

    /// Every address that people may know it by.
    pub(super) fn addresses(&self) -> impl Iterator<Item = &Address> {
        let recorded = self.record.iter().chain(&self.former).map(|record| &record.address);
        [&self.address].into_iter().chain(recorded).chain(self.document.into_iter().flat_map(|it| &it.previously))
    }

    /// Its address under the connection that serves it, which for an orphan may have been renamed.
    pub(super) fn reached_as(&self) -> Option<Address> {
        Some(Address { connection: self.connection?.to_owned(), ..self.address.clone() })
    }

    /// What its object used, and what it is to use.
    pub(super) fn uses(&self) -> impl Iterator<Item = &Address> {
        let recorded = self.record.iter().flat_map(|record| &record.depends_on);
        recorded.chain(self.document.into_iter().flat_map(|document| &document.depends_on))
    }

    /// Its scope and family. Keys and entries are unique within these.
    pub(super) fn place(&self) -> Option<(&str, &'static str)> {
        let scope = self.scope.as_ref().or(self.record.as_ref().map(|record| &record.scope))?;
        Some((scope, self.info().family))
    }

    /// Whether its outputs can be relied on. An object that could not be read is taken to be as recorded.
    pub(super) fn exists(&self) -> bool {
        match &self.observation {
            Some(Observation::Present(_)) => !self.lost_its_secret(),
            Some(Observation::Absent) => self.status() == Some(Status::Created),
            Some(Observation::Unknown(_)) | None => self.status().is_some_and(|status| status != Status::Creating),
        }
    }

    /// It was made, but the one reply that held its secret never arrived.
    pub(super) fn lost_its_secret(&self) -> bool {
        self.status() == Some(Status::Creating) && !self.info().issued_secrets.is_empty()
    }

    /// A field in which the object under an intent's name is not what that create would have made.
    pub(super) fn belies_its_intent(&self) -> Option<&str> {
        let intent = self.record.as_ref().filter(|it| it.status() == Status::Creating && it.operation().is_none())?;
        let (info, live) = (self.info(), self.live().filter(|_| !self.lost_its_secret())?);
        let telling = intent
            .applied
            .iter()
            .filter(|(path, _)| info.is_immutable(path) || info.set_by_create.contains(&path.as_str()));
        let mut differing = telling.filter(|(path, sent)| match (live.fields.get(*path), sent) {
            (Some(LiveValue::Set(value)), Some(sent)) => {
                !sent.starts_with(DIGEST_PREFIX) && !info.same(path, sent, value)
            }
            _ => false,
        });
        differing.next().map(|(path, _)| path.as_str())
    }

    /// An earlier run sent its delete, and the object under its name is not as it was then.
    pub(super) fn has_changed_since_its_delete(&self) -> bool {
        let then = self.record.as_ref().and_then(|record| record.outline.as_ref());
        let now = || outline(self.info(), self.live().filter(|live| !live.going)?);
        then.is_some_and(|then| now().is_some_and(|now| now != *then))
    }

    /// Whether a create is so recent that absence proves nothing.
    pub(super) fn is_settling(&self, now: Moment) -> bool {
        self.record.as_ref().is_some_and(|record| {
            let recent = |sent| now.is_within(self.info().settling_time, sent);
            record.lifecycle().sent_at().is_some_and(recent) || record.operation().is_some()
        })
    }

    /// Whether it is declared and can be seen, although an earlier run began to delete it.
    pub(super) fn is_half_deleted(&self) -> bool {
        self.document.is_some() && self.status() == Some(Status::Deleting) && self.live().is_some()
    }

    /// That delete may never have left, or may be under way.
    pub(super) fn may_be_going(&self, now: Moment) -> bool {
        let since = self.record.as_ref().and_then(|record| record.lifecycle().deleting_since());
        let recent = since.is_some_and(|since| now.is_within(self.info().settling_time, since));
        self.is_half_deleted() && (recent || self.live().is_some_and(|live| live.going))
    }

    /// That delete may have left long after it was recorded, though not after this run began.
    pub(super) fn may_be_going_late(&self, now: Moment) -> bool {
        let since = self.record.as_ref().and_then(|record| record.lifecycle().deleting_since());
        let settling_time = self.info().settling_time;
        self.is_half_deleted()
            && now.into_run < settling_time
            && since.is_some_and(|since| now.is_within(LONGEST_HOLD_UP + settling_time, since))
    }

    pub(super) fn query(&self) -> Query {
        Query::new(self.desired.clone().filter(|desired| desired.known_key().is_some()), self.record.clone())
    }
}

/// For an object with data and no id: a digest of what its maker chose. No secret goes into it.
pub fn outline(info: &KindInfo, live: &Live) -> Option<String> {
    let is_chosen =
        |path: &str| info.is_in_open_map(path) || info.is_immutable(path) || info.set_by_create.contains(&path);
    let chosen = live.fields.iter().filter_map(|(path, seen)| match seen {
        LiveValue::Set(value) if is_chosen(path) && !live.automatic.contains(path) && !is_secret(path, value) => {
            Some(format!("{path}={value}\0"))
        }
        _ => None,
    });
    (info.holds_data && live.id.is_none()).then(|| digest::short(chosen.collect::<String>()))
}

/// Owns what a `Target` borrows.
#[derive(Clone)]
pub struct Query {
    pub desired: Option<Arc<Desired>>,
    pub record: Option<Arc<Record>>,
    pub confirming: bool,
    pub whole: bool,
}

static NO_FIELDS: Fields = Fields::new();
static NOTHING_APPLIED: Applied = Applied::new();
static NO_OUTPUTS: BTreeMap<String, String> = BTreeMap::new();
static NO_SECRETS: BTreeMap<String, Text> = BTreeMap::new();

impl Query {
    pub fn new(desired: Option<Arc<Desired>>, record: Option<Arc<Record>>) -> Self {
        Self { desired, record, confirming: false, whole: false }
    }

    pub fn target(&self) -> Target<'_, AnySpec> {
        let (desired, record) = (self.desired.as_deref(), self.record.as_deref());
        let exclusive = desired.is_some_and(|desired| desired.exclusive);
        Target {
            name: desired.map(|desired| &desired.name).or(record.map(|record| &record.name)).map_or("", String::as_str),
            key: desired.map(|desired| &desired.key).or(record.map(|record| &record.key)).map_or("", String::as_str),
            spec: desired.map(|desired| desired.spec.as_ref()),
            complete: !desired.is_some_and(Desired::is_incomplete),
            id: record.and_then(Record::id),
            marker: record.and_then(Record::marker),
            recorded: record.is_some(),
            proven: record.is_some_and(|record| record.status() == Status::Ready),
            label: record.map(|record| record.address.name.as_str()),
            deleting: record.is_some_and(|record| record.status() == Status::Deleting),
            confirming: self.confirming,
            exclusive,
            whole: self.whole || exclusive,
            declared: desired.map_or(&NO_FIELDS, |desired| &desired.fields),
            applied: record.map_or(&NOTHING_APPLIED, |record| &record.applied),
            outputs: record.map_or(&NO_OUTPUTS, |record| &record.outputs),
            secrets: &NO_SECRETS,
        }
    }

    /// The object of an unanswered create has the name that it was sent with, whatever its document says by now.
    fn target_to_read(&self) -> Target<'_, AnySpec> {
        let target = self.target();
        match self.record.as_deref().filter(|it| it.status() == Status::Creating && it.id().is_none()) {
            Some(intent) if intent.key != target.key => Target { name: &intent.name, key: &intent.key, ..target },
            _ => target,
        }
    }
}

/// What one read found for a query.
pub struct Found {
    /// Of the recorded object, if there is a record.
    pub observation: Observation,
    /// An object that has its name and is another.
    pub other: Option<Arc<Live>>,
}

/// One read for all the queries, in order.
pub async fn observe(kind: &dyn AnyKind, clients: &Clients, queries: &[Query], vault: &Vault) -> Vec<Found> {
    let unsealed = |query: &Query| -> BTreeMap<_, _> {
        let unproven = query.record.iter().filter(|record| record.status() == Status::Created);
        unproven.flat_map(|record| &record.sealed).map(|(name, sealed)| (name.clone(), vault.open(sealed))).collect()
    };
    let secrets: Vec<_> = queries.iter().map(unsealed).collect();
    let targets: Vec<_> =
        queries.iter().zip(&secrets).map(|(query, secrets)| Target { secrets, ..query.target_to_read() }).collect();
    let mut observations = kind.observe(clients, &targets).await;
    let unreported = || Observation::Unknown(ProviderError::refused("the provider did not report on it"));
    observations.resize_with(queries.len(), unreported);
    let is_another = |live: &Live, target: &Target<AnySpec>| {
        // Format 1 of the state kept some ids only among the outputs.
        let recorded = target.id.or(target.outputs.get("id").map(String::as_str));
        live.is_another || kind.info().tells_apart(recorded, live.id.as_deref())
    };
    let found = |(observation, target): (Observation, &Target<AnySpec>)| match observation {
        Observation::Present(live) if is_another(&live, target) => {
            Found { observation: Observation::Absent, other: Some(live) }
        }
        observation => Found { observation, other: None },
    };
    observations.into_iter().zip(&targets).map(found).collect()
}
