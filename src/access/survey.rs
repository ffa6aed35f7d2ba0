//! Reads the grants of every connection, and answers a question from them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::future::join_all;

use super::authorizer::Question;
use super::sources::{Source, Sources};
use crate::address::Address;
use crate::engine::{Engine, Scopes, Selection};
use crate::resource::grant::{Grant, Granting, Grants, operations_on};
use crate::resource::{Cause, ProviderError};
use crate::spec::{ConnectionSpec, Resource};
use crate::yaml::Diagnostic;

#[derive(Default)]
pub struct Answer {
    pub lines: Vec<Line>,
    /// The scopes of the clusters that it speaks of, each with the connection that reads its ACLs.
    pub clusters: BTreeMap<String, Option<String>>,
    /// The reads that failed. With any of these, the lines are not the whole answer.
    pub unread: Vec<String>,
    /// What no read shows.
    pub notes: Vec<String>,
}

/// The grants that differ only in their operations, as one.
pub struct Line {
    pub grant: Grant,
    pub source: Source,
}

/// One kind on one connection.
struct Place<'e> {
    granting: &'static dyn Granting,
    connection: &'e ConnectionSpec,
}

impl Place<'_> {
    fn address(&self) -> Address {
        Address { kind: self.granting.kind_name().into(), name: "*".into(), connection: self.connection.name.clone() }
    }

    fn holds(&self, document: &Resource) -> bool {
        let Address { kind, connection, .. } = &document.address;
        kind == self.granting.kind_name() && *connection == self.connection.name && !document.external
    }
}

struct Read<'e> {
    place: Place<'e>,
    /// `None` if the connection did not open, and its spec does not say.
    scope: Option<String>,
    listed: Result<Grants, ProviderError>,
}

pub async fn answer(
    engine: &Engine<'_>,
    selection: &Selection,
    question: &Question,
) -> Result<Answer, Vec<Diagnostic>> {
    let (places, left_out) = places(engine, selection).map_err(|problem| vec![problem])?;
    let documents = engine.specs.resources.iter().filter(|document| places.iter().any(|place| place.holds(document)));
    let documents: Vec<_> = documents.collect();
    let of_connections = places.iter().flat_map(|place| &place.connection.references);
    let scopes = engine.scopes_knowing(documents.iter().flat_map(|it| &it.references).chain(of_connections)).await?;
    let reads = read(&scopes, places).await?;

    let mut answer = Answer::default();
    let (mut grants, mut sources) = (Vec::new(), HashMap::new());
    let mut done = BTreeSet::new();
    for Read { place, scope, listed } in &reads {
        let (Some(scope), Ok(listed)) = (scope, listed) else { continue };
        let kind = place.granting.kind_name();
        if !done.insert((kind, scope)) {
            continue;
        }
        let twins =
            || reads.iter().filter(|it| it.place.granting.kind_name() == kind && it.scope.as_ref() == Some(scope));
        let own: Vec<_> = documents.iter().copied().filter(|it| twins().any(|twin| twin.place.holds(it))).collect();
        let known = Sources::new(place.granting, scope, &own, &scopes, engine.state);
        let cluster = place.granting.is_in_cluster().then(|| scope.clone());
        answer.clusters.extend(cluster.clone().map(|cluster| (cluster, Some(place.connection.name.clone()))));
        for grant in listed.grants.iter().filter(|grant| question.is_for(grant)) {
            let grant = Grant { cluster: cluster.clone().or_else(|| grant.cluster.clone()), ..grant.clone() };
            sources.insert((grant.cluster.clone(), grant.key.clone()), known.of(&grant.key));
            grants.push(grant);
        }
        answer.notes.extend(listed.unseen.iter().cloned());
        if listed.has_roles && reads.iter().all(|read| read.place.granting.is_in_cluster()) {
            answer
                .notes
                .push(format!("Role bindings on {scope} were not read: that takes a `confluent-cloud` connection."));
        }
    }
    for Read { place, scope, listed } in &reads {
        let is_read_otherwise = scope.as_ref().is_some_and(|scope| done.contains(&(place.granting.kind_name(), scope)));
        let error = listed.as_ref().err().filter(|_| !is_read_otherwise);
        answer.unread.extend(error.map(|error| format!("{}: {error}", place.address())));
    }
    // A name means the topic or group of the specs' own clusters. A principal is the same in all of an organisation's.
    let reached: BTreeSet<_> =
        reads.iter().filter(|it| it.place.granting.is_in_cluster()).map(|it| &it.scope).collect();
    if question.resource.is_some() && !reached.is_empty() {
        grants.retain(|grant| grant.cluster.is_none() || reached.contains(&grant.cluster));
    }
    answer.lines =
        merged(question.decide(&grants), |grant| sources[&(grant.cluster.clone(), grant.key.clone())].clone());
    answer.note_gaps(question, &grants, &left_out);
    Ok(answer)
}

/// Those that are selected, and the addresses of the rest.
fn places<'e>(engine: &Engine<'e>, selection: &Selection) -> Result<(Vec<Place<'e>>, Vec<Address>), Diagnostic> {
    let mut all = Vec::new();
    for granting in engine.registry.grantings.iter().copied() {
        let types = engine.registry.kind(granting.kind_name()).map_or(&[][..], |kind| kind.info().connections);
        let serving = engine.specs.connections.values().filter(|it| types.contains(&it.connection_type.name()));
        all.extend(serving.map(|connection| Place { granting, connection }));
    }
    if all.is_empty() {
        return Err(Diagnostic::general("no connection in the specs leads to ACLs or role bindings")
            .help("add one of the type `kafka`, `kafka-rest` or `confluent-cloud`"));
    }
    let addresses: Vec<_> = all.iter().map(Place::address).collect();
    let is_idle = selection.targets.iter().any(|target| !addresses.iter().any(|address| target.matches(address)));
    let (chosen, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|place| selection.includes(&place.address()));
    if is_idle || chosen.is_empty() || !selection.selectors.is_empty() {
        let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
        return Err(Diagnostic::general(
            "`access` reads all of a connection's grants or none, since any may be a denial",
        )
        .help(format!("--target and --exclude choose among {}", addresses.join(", "))));
    }
    Ok((chosen, rest.iter().map(Place::address).collect()))
}

async fn read<'e>(scopes: &Scopes<'_>, places: Vec<Place<'e>>) -> Result<Vec<Read<'e>>, Vec<Diagnostic>> {
    let mut opened = Vec::new();
    let openings = join_all(places.iter().map(|place| scopes.open(place.connection))).await;
    for (place, opening) in places.into_iter().zip(openings) {
        let ConnectionSpec { name, name_node, .. } = place.connection;
        opened.push(match opening? {
            Ok((clients, scope)) => (place, Some(scope), Ok(clients)),
            Err(error) if error.cause == Cause::Refused => {
                return Err(vec![Diagnostic::at(&name_node.span, format!("the connection `{name}`: {error}"))]);
            }
            Err(error) => {
                let scope = scopes.scope(place.connection);
                (place, scope, Err(error))
            }
        });
    }
    let clusters = opened.iter().filter(|(place, ..)| place.granting.is_in_cluster());
    let clusters: Vec<_> = clusters.filter_map(|(_, scope, _)| scope.clone()).collect();
    let reads = opened.into_iter().map(async |(place, scope, clients)| {
        let listed = async { place.granting.list(&*clients?, &clusters).await }.await;
        Read { place, scope, listed }
    });
    Ok(join_all(reads).await)
}

fn merged(grants: Vec<Grant>, source: impl Fn(&Grant) -> Source) -> Vec<Line> {
    let mut lines: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for mut grant in grants {
        let (source, operations) = (source(&grant), std::mem::take(&mut grant.operations));
        lines.entry((Grant { key: String::new(), ..grant }, source)).or_default().extend(operations);
    }
    let line = |((mut grant, source), operations): ((Grant, Source), BTreeSet<String>)| {
        let order = operations_on(&grant.resource);
        grant.operations = operations.into_iter().collect();
        grant.operations.sort_by_key(|operation| order.iter().position(|known| known == operation));
        Line { grant, source }
    };
    lines.into_iter().map(line).collect()
}

impl Answer {
    fn note_gaps(&mut self, question: &Question, grants: &[Grant], left_out: &[Address]) {
        for cluster in self.lines.iter().filter_map(|line| line.grant.cluster.as_ref()) {
            self.clusters.entry(cluster.clone()).or_default();
        }
        let without_acls = self.clusters.iter().filter(|(_, connection)| connection.is_none());
        self.notes.extend(
            without_acls.map(|(id, _)| format!("The ACLs of {id} were not read; they may allow or deny more.")),
        );
        let is_above =
            |grant: &&Grant| ["organization", "environment", "cloud_cluster", "cluster"].contains(&&*grant.resource);
        let unknown = grants.iter().filter(|grant| question.resource.is_some() && grant.operations.is_empty());
        let roles: BTreeSet<_> = unknown.filter(is_above).filter_map(|grant| grant.role.as_deref()).collect();
        if !roles.is_empty() {
            let roles = Vec::from_iter(roles).join(", ");
            self.notes.push(format!("These roles on a cluster or above are not worked out: {roles}."));
        }
        self.notes.extend(left_out.iter().map(|address| format!("{address} is left out by --target or --exclude.")));
        let mut said = BTreeSet::new();
        self.notes.retain(|note| said.insert(note.clone()));
    }
}
