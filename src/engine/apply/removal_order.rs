//! What each delete and revocation has to wait for.

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::address::Address;
use crate::engine::plan::{Action, Step};
use crate::resource::DIGEST_PREFIX;
use crate::secret::Text;

pub struct RemovalOrder {
    /// An edge leads from a step to one whose removal goes before its own.
    graph: DiGraph<(), ()>,
    /// The steps whose first halves must succeed before a removal: those that use the object or take its place.
    made_before: HashMap<usize, BTreeSet<usize>>,
    /// A step whose resource this run does not update, and that still uses what has been replaced.
    left_out_users: HashMap<usize, usize>,
}

impl RemovalOrder {
    pub fn new(steps: &[Step]) -> Self {
        let mut by_address: HashMap<&Address, Vec<usize>> = HashMap::new();
        for (at, step) in
            steps.iter().enumerate().filter(|(_, it)| matches!(it.action, Action::Delete | Action::Replace))
        {
            let resource = &step.resource;
            let recorded = resource.record.as_ref().map(|record| &record.address).filter(|it| **it != resource.address);
            recorded.into_iter().chain([&resource.address]).for_each(|it| by_address.entry(it).or_default().push(at));
        }
        let mut order = Self { graph: DiGraph::new(), made_before: HashMap::new(), left_out_users: HashMap::new() };
        let nodes: Vec<_> = steps.iter().map(|_| order.graph.add_node(())).collect();
        for (at, step @ Step { resource, .. }) in steps.iter().enumerate() {
            for used in resource.uses().chain([&resource.address]).filter_map(|it| by_address.get(it)).flatten() {
                let other = &steps[*used];
                let superseded =
                    other.action == Action::Replace || other.resource.record.as_ref().is_some_and(|it| it.retired);
                if superseded && is_left_with_the_old(step) {
                    order.left_out_users.insert(*used, at);
                }
                order.made_before.entry(*used).or_default().insert(at);
                // What holds what is a live fact, and a failover can reverse the recorded order.
                if other.resource.address != resource.address && !step.contains().contains(used) {
                    order.graph.add_edge(nodes[*used], nodes[at], ());
                }
            }
            for user in step.removal.iter().flat_map(|removal| &removal.users) {
                order.graph.add_edge(nodes[at], nodes[*user], ());
            }
            for inner in step.contains() {
                order.graph.add_edge(nodes[at], nodes[*inner], ());
                if steps[*inner].moves_out_of(step) {
                    order.made_before.entry(at).or_default().insert(*inner);
                }
            }
        }
        order.follow_succeeding_grants(steps);
        Self { graph: without_cycles(order.graph), ..order }
    }

    /// Access is taken away only once all that replaces it has been given.
    fn follow_succeeding_grants(&mut self, steps: &[Step]) {
        let revocations: Vec<_> = steps.iter().enumerate().filter(|(_, step)| revokes(step)).collect();
        if revocations.is_empty() {
            return;
        }
        let mut granting: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, Step { resource, .. }) in steps.iter().enumerate().filter(|(_, step)| may_grant(step)) {
            let fields = resource.desired.iter().flat_map(|desired| &desired.fields);
            let parties: BTreeSet<_> =
                fields.flat_map(|(path, value)| resource.kind.parties(path, value.shown())).collect();
            parties.into_iter().for_each(|party| granting.entry(party).or_default().push(at));
        }
        for (at, step @ Step { resource, .. }) in revocations.into_iter().filter(|_| !granting.is_empty()) {
            let revoked: Vec<_> = match step.delete_permit().filter(|_| resource.info().is_entry_set()) {
                Some(permit) => permit.entries().iter().map(|path| (path, &None)).collect(),
                None => resource.record.iter().flat_map(|record| &record.applied).collect(),
            };
            let parties = |(path, value): (&String, &Option<String>)| {
                resource.kind.parties(path, value.as_deref().unwrap_or_default())
            };
            for party in revoked.into_iter().flat_map(parties) {
                // A role binding may succeed an ACL, although the two have different scopes.
                let succeeds = |other: &&usize| {
                    let other = &steps[**other].resource;
                    other.place() == resource.place() || other.info().family != resource.info().family
                };
                let successors = granting.get(&party).into_iter().flatten().filter(succeeds);
                self.made_before.entry(at).or_default().extend(successors);
            }
        }
    }

    pub fn made_before(&self, at: usize) -> impl Iterator<Item = usize> {
        self.made_before.get(&at).into_iter().flatten().copied()
    }

    pub fn removed_before(&self, at: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors(NodeIndex::new(at)).map(NodeIndex::index)
    }

    pub fn left_out_user(&self, at: usize) -> Option<usize> {
        self.left_out_users.get(&at).copied()
    }
}

/// An orphan or an external resource counts only if it holds a secret, and was not merely reached with one.
fn is_left_with_the_old(Step { resource, action, .. }: &Step) -> bool {
    let mut applied = resource.record.iter().flat_map(|record| record.applied.values().flatten());
    match action {
        _ if resource.is_external() => resource.desired.iter().flat_map(|it| it.fields.values()).any(Text::is_secret),
        Action::Excluded => resource.record.is_some(),
        Action::Orphan => applied.any(|value| value.starts_with(DIGEST_PREFIX)),
        _ => false,
    }
}

/// A key is left out: its successor is known by its address, and no other key stands in for it.
fn revokes(step: &Step) -> bool {
    let info = step.resource.info();
    info.grants_access && !info.rotates && step.delete_permit().is_some() && step.action != Action::Replace
}

fn may_grant(step: &Step) -> bool {
    let in_play = step.action == Action::Unknown || (step.action.is_work() && step.action != Action::Delete);
    in_play && step.resource.info().grants_access && step.resource.document.is_some()
}

/// Records from different applies can contradict each other about order.
fn without_cycles(mut graph: DiGraph<(), ()>) -> DiGraph<(), ()> {
    let components = kosaraju_scc(&graph).into_iter().enumerate();
    let component_of: HashMap<_, _> =
        components.flat_map(|(number, nodes)| nodes.into_iter().map(move |node| (node, number))).collect();
    graph.retain_edges(|graph, edge| {
        graph.edge_endpoints(edge).is_some_and(|(from, to)| component_of[&from] != component_of[&to])
    });
    graph
}
