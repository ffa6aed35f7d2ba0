//! Which deletes must wait for which, and which must not happen at all after a failure.

use std::collections::{HashMap, HashSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::engine::claims::place;
use crate::engine::{Action, Step};
use crate::resource::{Address, Identity};

pub struct RemovalOrder {
    /// An edge leads from a step to one that goes before it.
    graph: DiGraph<(), ()>,
    obstacles: HashMap<usize, Address>,
}

/// What a step's object used, and what it is to use.
fn uses<'s>(step: &'s Step) -> impl Iterator<Item = &'s Address> {
    let recorded = step.subject.record.iter().flat_map(|record| &record.depends_on);
    recorded.chain(step.subject.resource.iter().flat_map(|resource| &resource.depends_on))
}

/// A key is left out: its successor is known by its address, and no other key stands in for it.
fn may_revoke(step: &Step) -> bool {
    let info = step.subject.kind.info();
    info.identity == Identity::Entries || (info.grants_access && !info.rotates && step.action == Action::Delete)
}

impl RemovalOrder {
    pub fn new(steps: &[Step], unfinished: &HashSet<usize>) -> Self {
        let mut by_address: HashMap<&Address, Vec<usize>> = HashMap::new();
        for (at, step) in
            steps.iter().enumerate().filter(|(_, step)| matches!(step.action, Action::Delete | Action::Replace))
        {
            let recorded = step
                .subject
                .record
                .as_ref()
                .map(|record| &record.address)
                .filter(|address| **address != step.subject.address);
            recorded
                .into_iter()
                .chain([&step.subject.address])
                .for_each(|address| by_address.entry(address).or_default().push(at));
        }
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = steps.iter().map(|_| graph.add_node(())).collect();
        let mut obstacles = HashMap::new();
        let mut missing_grants = HashMap::new();
        for (at, step) in steps.iter().enumerate() {
            let subject = &step.subject;
            let failed = unfinished.contains(&at);
            for used in uses(step).chain([&subject.address]).filter_map(|address| by_address.get(address)).flatten() {
                let superseded = steps[*used].action == Action::Replace
                    || steps[*used].subject.record.as_ref().is_some_and(|record| record.retired);
                if failed || (step.action == Action::Excluded && subject.record.is_some() && superseded) {
                    obstacles.insert(*used, subject.address.clone());
                } else if steps[*used].subject.address != subject.address && !step.contains.contains(used) {
                    // What holds what is a live fact, and a failover can reverse the recorded order.
                    graph.add_edge(nodes[*used], nodes[at], ());
                }
            }
            for inner in &step.contains {
                graph.add_edge(nodes[at], nodes[*inner], ());
            }
            if failed && subject.resource.is_some() && subject.kind.info().grants_access {
                missing_grants.insert(place(subject), &subject.address);
            }
        }
        // Access is taken away only once all that replaces it has been given.
        for (at, Step { subject, .. }) in steps.iter().enumerate().filter(|(_, step)| may_revoke(step)) {
            obstacles.extend(missing_grants.get(&place(subject)).map(|culprit| (at, (*culprit).clone())));
        }
        Self { graph: without_cycles(graph), obstacles }
    }

    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors(NodeIndex::new(at)).map(NodeIndex::index)
    }

    /// A resource that may still need what this step would take away.
    pub fn obstacle(&self, at: usize) -> Option<&Address> {
        self.obstacles.get(&at)
    }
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
