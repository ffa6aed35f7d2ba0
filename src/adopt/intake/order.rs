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
use crate::words::some_of;

/// A dependency on more documents than this, none of which is named, is reported and not written.
const LONGEST_LIST: usize = 50;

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

/// The first goes after the second.
type Pair<'a> = (&'a Member<'a>, &'a Member<'a>);

struct Ordering<'a> {
    specs: &'a Specs,
    /// A node for each resource, at its position, and an edge to each that it depends on.
    graph: DiGraph<(), ()>,
    /// The documents that are not written yet.
    new: HashSet<&'a Address>,
    blocks: &'a BTreeMap<&'a str, Vec<Member<'a>>>,
    /// By remote name. A grant is left out: whoever needs it does not name it.
    nameable: HashMap<&'a str, Vec<&'a Member<'a>>>,
    order: Order,
    /// The blocks that depend on too many documents to list.
    unlisted: Vec<String>,
    /// By the block that they must follow: the declared documents that do not.
    unordered: BTreeMap<&'a str, BTreeSet<String>>,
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
        let mut ordering = Ordering::new(specs, &blocks, new.collect());
        for (block, needed) in in_order {
            let indirect: HashSet<_> = needed.iter().flat_map(|other| &needs[other]).collect();
            ordering.follow(block, needed, needed.iter().filter(|other| !indirect.contains(other)).copied().collect());
        }
        ordering.finish()
    }
}

impl<'a> Ordering<'a> {
    fn new(specs: &'a Specs, blocks: &'a BTreeMap<&'a str, Vec<Member<'a>>>, new: HashSet<&'a Address>) -> Self {
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = specs.resources.iter().map(|_| graph.add_node(())).collect();
        for (resource, node) in specs.resources.iter().zip(&nodes) {
            let earlier = resource.depends_on.iter().filter_map(|address| specs.position(address));
            graph.extend_with_edges(earlier.map(|at| (*node, nodes[at])));
        }
        let mut nameable: HashMap<_, Vec<_>> = HashMap::new();
        for member in blocks.values().flatten().filter(|it| !specs.resources[it.node.index()].kind.info().grants_access)
        {
            nameable.entry(member.remote_name).or_default().push(member);
        }
        Self {
            specs,
            graph,
            new,
            blocks,
            nameable,
            order: Order::default(),
            unlisted: Vec::new(),
            unordered: BTreeMap::new(),
        }
    }

    /// Puts the documents of a block after those that they name among the blocks that it needs. A direct dependency
    /// that no name or reference explains is one on the whole of that block.
    fn follow(&mut self, block: &str, needed: &BTreeSet<&str>, mut direct: Vec<&'a str>) {
        let (blocks, members) = (self.blocks, &self.blocks[block]);
        let mut pairs: Vec<_> = members.iter().flat_map(|member| self.named_by(member, needed)).collect();
        let mut search = Dfs::empty(&self.graph);
        search.stack.extend(members.iter().chain(pairs.iter().map(|(_, named)| *named)).map(|member| member.node));
        let reached: HashSet<_> = search.iter(&self.graph).collect();
        direct.retain(|other| blocks[*other].iter().all(|member| !reached.contains(&member.node)));

        let whole = |member: &'a Member<'a>| {
            let others = direct.iter().flat_map(|other| nearest(member, blocks[*other].iter().collect()));
            let documents: BTreeMap<_, _> = others.map(|other| (other.node, (member, other))).collect();
            (documents.len() <= LONGEST_LIST).then(|| Vec::from_iter(documents.into_values()))
        };
        match members.iter().map(whole).collect::<Option<Vec<_>>>() {
            Some(more) => pairs.extend(more.into_iter().flatten()),
            None => self.unlisted.push(block.to_owned()),
        }
        // The latest first, since it may stand for those before it.
        pairs.sort_by_key(|(_, earlier)| std::cmp::Reverse(earlier.instance.dependencies.len()));
        self.add(pairs);
    }

    fn named_by(&self, member: &'a Member<'a>, needed: &BTreeSet<&str>) -> Vec<Pair<'a>> {
        let texts = if needed.is_empty() { Vec::new() } else { tree::texts(&member.instance.attributes) };
        let words: BTreeSet<_> =
            texts.iter().flat_map(|(_, text)| text.split([',', ' ', '=', '/']).chain([*text])).collect();
        let named = words.into_iter().filter_map(|word| self.nameable.get(word)).flat_map(|namesakes| {
            nearest(
                member,
                namesakes.iter().copied().filter(|it| needed.contains(it.instance.block.as_str())).collect(),
            )
        });
        named.map(|other| (member, other)).collect()
    }

    /// Adds the edges that say something new and make no cycle.
    fn add(&mut self, pairs: Vec<Pair<'a>>) {
        let mut space = DfsSpace::default();
        for (later, earlier) in pairs {
            let mut leads =
                |from: &Member, to: &Member| has_path_connecting(&self.graph, from.node, to.node, Some(&mut space));
            if leads(later, earlier) || leads(earlier, later) {
                continue;
            }
            let [address, other] = [later, earlier].map(|member| &self.specs.resources[member.node.index()].address);
            if self.new.contains(address) {
                self.graph.add_edge(later.node, earlier.node, ());
                self.order.depends_on.entry(address.clone()).or_default().push(other.clone());
            } else {
                self.unordered.entry(&earlier.instance.block).or_default().insert(address.to_string());
            }
        }
    }

    fn finish(self) -> Order {
        let Self { mut order, unlisted, unordered, .. } = self;
        order.depends_on.values_mut().for_each(|addresses| addresses.sort());
        order.warnings.extend(unordered.into_iter().map(|(block, documents)| {
            let documents = some_of(&Vec::from_iter(documents));
            format!(
                "Terraform applies {block} before {documents}, and the specs do not say so; add a `depends_on` there"
            )
        }));
        order.warnings.extend((!unlisted.is_empty()).then(|| {
            format!(
                "Terraform applies {} after more than {LONGEST_LIST} other resources, which is too many to list; add a `depends_on` where the order matters",
                some_of(&unlisted)
            )
        }));
        order
    }
}

/// Those in the member's own instance of a module, if any are.
fn nearest<'a>(member: &Member, mut others: Vec<&'a Member<'a>>) -> Vec<&'a Member<'a>> {
    let is_near = |other: &&Member| other.instance.module == member.instance.module;
    if others.iter().any(is_near) {
        others.retain(is_near);
    }
    others
}
