//! Terraform's order, as the few `depends_on` that a person would write.
//!
//! A state records dependencies between whole blocks, indirect ones too, and does not say which came from a reference.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::algo::{DfsSpace, has_path_connecting};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use super::Intake;
use crate::address::Address;
use crate::adopt::tree;
use crate::resource::Instance;
use crate::spec::Specs;

/// A dependency on all of a block that has more documents than this is reported, and not written.
const LONGEST_LIST: usize = 50;
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub struct Order {
    pub depends_on: HashMap<Address, Vec<Address>>,
    pub warnings: Vec<String>,
}

/// An instance and its document.
struct Member<'a> {
    instance: &'a Instance,
    node: NodeIndex,
    remote_name: &'a str,
}

struct Ordering<'a> {
    specs: &'a Specs,
    /// A node for each resource, at its position, and an edge to each that it depends on.
    graph: DiGraph<(), ()>,
    /// The documents that are not written yet.
    new: HashSet<&'a Address>,
    order: Order,
}

impl Intake<'_> {
    /// `specs` are the declared and the new documents, the latter without `depends_on`.
    pub(super) fn terraform_order(&self, specs: &Specs) -> Order {
        let Some(state) = self.terraform else { return Order::default() };
        let mut blocks: BTreeMap<&str, Vec<Member>> = BTreeMap::new();
        for (address, draft) in self.drafts() {
            let Some(node) = specs.position(address).map(NodeIndex::new) else { continue };
            for instance in draft.sources.iter().filter_map(|source| state.at(source)) {
                blocks.entry(&instance.block).or_default().push(Member { instance, node, remote_name: &draft.name });
            }
        }
        let needs = |members: &[Member]| -> BTreeSet<&str> {
            let named = members.iter().flat_map(|member| &member.instance.dependencies);
            named.filter_map(|block| blocks.get_key_value(block.as_str())).map(|(block, _)| *block).collect()
        };
        let needs: BTreeMap<_, _> = blocks.iter().map(|(block, members)| (*block, needs(members))).collect();
        // A block needs more than any that it needs, so this puts each after those.
        let mut in_order: Vec<_> = needs.iter().collect();
        in_order.sort_by_key(|(_, needed)| needed.len());

        let new = self.candidates.iter().filter(|candidate| !candidate.declared).map(|candidate| &candidate.address);
        let mut ordering = Ordering::new(specs, new.collect());
        for (block, needed) in in_order {
            let mut nearest_first: Vec<_> = needed.iter().collect();
            nearest_first.sort_by_key(|other| std::cmp::Reverse(needs[**other].len()));
            for other in nearest_first {
                let is_direct = !needed.iter().any(|between| needs[between].contains(other));
                ordering.follow(&blocks[block], &blocks[other], is_direct);
            }
        }
        ordering.order.depends_on.values_mut().for_each(|addresses| addresses.sort());
        ordering.order
    }
}

impl<'a> Ordering<'a> {
    fn new(specs: &'a Specs, new: HashSet<&'a Address>) -> Self {
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = specs.resources.iter().map(|_| graph.add_node(())).collect();
        for (resource, node) in specs.resources.iter().zip(&nodes) {
            let earlier = resource.depends_on.iter().filter_map(|address| specs.position(address));
            graph.extend_with_edges(earlier.map(|at| (*node, nodes[at])));
        }
        Self { specs, graph, new, order: Order::default() }
    }

    /// Puts the documents of one block after those of another: after the ones that they name, or else after all,
    /// unless a reference or a block in between explains the dependency.
    fn follow(&mut self, later: &[Member], earlier: &[Member], is_direct: bool) {
        let mut pairs = self.mentions(later, earlier);
        let (block, other) = (&later[0].instance.block, &earlier[0].instance.block);
        if pairs.is_empty() && is_direct && !self.reaches(later, earlier) {
            let mut by_module: HashMap<&str, BTreeSet<NodeIndex>> = HashMap::new();
            earlier.iter().for_each(|it| _ = by_module.entry(&it.instance.module).or_default().insert(it.node));
            let all = earlier.iter().map(|member| member.node).collect();
            for member in later {
                let targets = by_module.get(member.instance.module.as_str()).unwrap_or(&all);
                if targets.len() > LONGEST_LIST {
                    return self.order.warnings.push(format!(
                        "Terraform applies {block} after all of {other}, which is too many for a `depends_on`; add one where the order matters"
                    ));
                }
                pairs.extend(targets.iter().map(|target| (member.node, *target)));
            }
        }
        let unordered = self.add(pairs);
        if !unordered.is_empty() {
            let documents = listed(&unordered.into_iter().collect::<Vec<_>>());
            self.order.warnings.push(format!(
                "Terraform applies {block} after {other}, and the specs do not say so; add a `depends_on` to {documents}"
            ));
        }
    }

    /// A grant is left out: whoever needs it does not name it.
    fn mentions(&self, later: &[Member], earlier: &[Member]) -> Vec<(NodeIndex, NodeIndex)> {
        let mut by_name: HashMap<_, Vec<&Member>> = HashMap::new();
        for member in earlier.iter().filter(|it| !self.specs.resources[it.node.index()].kind.info().grants_access) {
            by_name.entry(member.remote_name).or_default().push(member);
        }
        let mut pairs = Vec::new();
        for member in later.iter().filter(|_| !by_name.is_empty()) {
            let texts = tree::texts(&member.instance.attributes);
            let words = texts.iter().flat_map(|(_, text)| text.split([',', ' ', '=', '/']).chain([*text]));
            for named in words.collect::<BTreeSet<_>>().into_iter().filter_map(|word| by_name.get(word)) {
                let is_near = |other: &Member| other.instance.module == member.instance.module;
                let any_is_near = named.iter().any(|other| is_near(other));
                let meant = named.iter().filter(|other| !any_is_near || is_near(other));
                pairs.extend(meant.map(|other| (member.node, other.node)));
            }
        }
        pairs
    }

    fn reaches(&self, later: &[Member], earlier: &[Member]) -> bool {
        let wanted: HashSet<_> = earlier.iter().map(|member| member.node).collect();
        let mut search = Dfs::empty(&self.graph);
        search.stack.extend(later.iter().map(|member| member.node));
        search.iter(&self.graph).any(|node| wanted.contains(&node))
    }

    /// Adds the edges that say something new and make no cycle. Gives the declared documents that lack one.
    fn add(&mut self, pairs: Vec<(NodeIndex, NodeIndex)>) -> BTreeSet<String> {
        let mut space = DfsSpace::new(&self.graph);
        let mut unordered = BTreeSet::new();
        for (from, to) in pairs {
            let mut leads = |from, to| has_path_connecting(&self.graph, from, to, Some(&mut space));
            if leads(from, to) || leads(to, from) {
                continue;
            }
            let [address, other] = [from, to].map(|node| &self.specs.resources[node.index()].address);
            if self.new.contains(address) {
                self.graph.add_edge(from, to, ());
                self.order.depends_on.entry(address.clone()).or_default().push(other.clone());
            } else {
                unordered.insert(address.to_string());
            }
        }
        unordered
    }
}

/// The first few names, and how many more there are.
pub(super) fn listed(names: &[String]) -> String {
    let (named, others) = names.split_at(names.len().min(MOST_NAMED));
    named.join(", ") + &if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) }
}
