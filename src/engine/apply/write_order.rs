//! What each create and update has to wait for: its dependencies, and the writes whose turn comes before its own.

use std::collections::{BTreeMap, HashMap};

use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;

use crate::engine::plan::{Action, Step};
use crate::engine::resource_state::Query;
use crate::resource::Turn;
use crate::spec::Specs;

#[derive(Default)]
pub struct WriteOrder {
    /// An edge leads from a step to one that it waits for.
    graph: DiGraphMap<usize, Wait>,
    /// The ranks and steps of each queue, in order.
    queues: Vec<Vec<(i8, usize)>>,
    /// For each step, its queues and its rank in them.
    places: HashMap<usize, Vec<(usize, i8)>>,
    /// The steps that something which depends on them does not wait for. Their outputs hold from the start.
    pub overtaken: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Success,
    End,
}

impl WriteOrder {
    pub fn new(specs: &Specs, steps: &[Step]) -> Self {
        let mut order = Self::default();
        let mut queues: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (at, step @ Step { resource, .. }) in steps.iter().enumerate() {
            let Some(document) = resource.document else { continue };
            for dependency in step.prerequisites(document).iter().filter_map(|address| specs.position(address)) {
                order.graph.add_edge(at, dependency, Wait::Success);
            }
            for Turn { queue, rank } in turns(step) {
                queues.entry((&resource.scope, queue)).or_default().push((rank, at));
            }
        }
        for queue in queues.into_values() {
            order.add_queue(queue, |at| exists_as_needed(&steps[at]), |at| steps[at].resource.info().shares_turns);
        }
        order
    }

    fn add_queue(
        &mut self,
        mut queue: Vec<(i8, usize)>,
        may_be_overtaken: impl Fn(usize) -> bool,
        shares: impl Fn(usize) -> bool,
    ) {
        queue.sort_unstable();
        let ranks: HashMap<_, _> = queue.iter().map(|(rank, at)| (*at, *rank)).collect();
        for (rank, at) in &queue {
            self.places.entry(*at).or_default().push((self.queues.len(), *rank));
            let is_later =
                |other: &usize| ranks.get(other).is_some_and(|theirs| theirs > rank) && may_be_overtaken(*other);
            while let Some(overtaken) = self.waits(*at, Wait::Success).find(is_later) {
                self.graph.remove_edge(*at, overtaken);
                self.overtaken.push(overtaken);
                for inherited in self.waits(overtaken, Wait::Success) {
                    self.graph.add_edge(*at, inherited, Wait::Success);
                }
            }
        }
        let groups: Vec<_> = queue.chunk_by(|one, next| one.0 == next.0 && shares(one.1) && shares(next.1)).collect();
        let pairs =
            groups.windows(2).flat_map(|it| it[0].iter().flat_map(|one| it[1].iter().map(|next| (one.1, next.1))));
        for (earlier, later) in pairs {
            let (earlier, later) = (self.graph.add_node(earlier), self.graph.add_node(later));
            // A dependency by way of some other resource outweighs the turn.
            if !self.graph.contains_edge(later, earlier) && !has_path_connecting(&self.graph, earlier, later, None) {
                self.graph.add_edge(later, earlier, Wait::End);
            }
        }
        self.queues.push(queue);
    }

    fn waits(&self, at: usize, wait: Wait) -> impl Iterator<Item = usize> + use<> {
        let edges = self.graph.edges(at).filter(|(_, _, kind)| **kind == wait);
        edges.map(|(_, other, _)| other).collect::<Vec<_>>().into_iter()
    }

    /// The steps that must succeed first.
    pub fn dependencies(&self, at: usize) -> impl Iterator<Item = usize> {
        self.waits(at, Wait::Success)
    }

    /// The steps that must have ended first, however they did.
    pub fn just_before(&self, at: usize) -> impl Iterator<Item = usize> {
        self.waits(at, Wait::End)
    }

    /// The steps that make room for this one, and whose failure therefore stops it.
    pub fn outranking(&self, at: usize) -> impl Iterator<Item = usize> {
        let places = self.places.get(&at).into_iter().flatten();
        places.flat_map(|(queue, rank)| self.queues[*queue].iter().take_while(move |it| it.0 < *rank).map(|it| it.1))
    }
}

fn turns(step: &Step) -> Vec<Turn> {
    let resource = &step.resource;
    if !step.writes() {
        return Vec::new();
    }
    let query = Query::new(resource.desired.clone(), resource.record.clone());
    let live = resource.live().filter(|_| !matches!(step.action, Action::Create | Action::Replace));
    resource.kind.turns(&query.target(), live.map(AsRef::as_ref), &step.changes)
}

/// Whether what depends on it could be written before it, as its outputs stay what they are.
fn exists_as_needed(step: &Step) -> bool {
    step.resource.live().is_some() && step.resource.record.is_some() && !step.renews_outputs()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Step 0 is a parent that 1 and 2 depend on, and 3 is what 0 depends on.
    fn ordered(queue: &[(i8, usize)], more: &[(usize, usize)], parent_exists: bool) -> WriteOrder {
        let mut order = WriteOrder::default();
        for (from, to) in [(1, 0), (2, 0), (0, 3)].iter().chain(more) {
            order.graph.add_edge(*from, *to, Wait::Success);
        }
        order.add_queue(queue.to_vec(), |_| parent_exists, |_| false);
        assert!(!petgraph::algo::is_cyclic_directed(&order.graph));
        order
    }

    #[test]
    fn a_lower_rank_overtakes_its_parent_and_keeps_the_parents_dependencies() {
        let order = ordered(&[(1, 0), (0, 1), (2, 2)], &[], true);
        assert_eq!(Vec::from_iter(order.dependencies(1)), [3]);
        assert_eq!(Vec::from_iter(order.just_before(0)), [1]);
        assert_eq!(Vec::from_iter(order.dependencies(2)), [0]);
        assert_eq!(Vec::from_iter(order.outranking(2)), [1, 0]);
    }

    #[test]
    fn equal_ranks_take_turns_and_do_not_stop_each_other() {
        let order = ordered(&[(0, 2), (0, 1)], &[], true);
        assert_eq!(Vec::from_iter(order.just_before(2)), [1]);
        assert_eq!(order.outranking(2).count(), 0);
    }

    #[test]
    fn a_shared_turn_waits_for_lower_ranks_only() {
        let mut order = WriteOrder::default();
        order.add_queue(vec![(1, 2), (1, 3), (0, 0), (0, 1)], |_| true, |_| true);
        assert_eq!([1, 2, 3].map(|at| Vec::from_iter(order.just_before(at))), [vec![], vec![0, 1], vec![0, 1]]);
    }

    #[test]
    fn a_parent_that_is_still_to_be_made_is_not_overtaken() {
        let order = ordered(&[(1, 0), (0, 1)], &[], false);
        assert_eq!(Vec::from_iter(order.dependencies(1)), [0]);
        assert_eq!(order.just_before(0).count(), 0);
    }

    #[test]
    fn a_turn_never_closes_a_cycle() {
        let order = ordered(&[(1, 0), (0, 1)], &[(1, 2)], true);
        assert_eq!(order.just_before(0).count(), 0);
    }
}
