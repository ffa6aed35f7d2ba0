use std::collections::HashMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Resource;
use crate::yaml::Diagnostic;

/// Puts each resource after those that it depends on. The order of the files plays no part.
pub fn sort(mut resources: Vec<Resource>, problems: &mut Vec<Diagnostic>) -> Vec<Resource> {
    resources.sort_unstable_by(|a, b| a.address.cmp(&b.address));
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: HashMap<_, _> = resources.iter().map(|resource| (&resource.address, graph.add_node(()))).collect();
    for resource in &resources {
        for dependency in resource.depends_on.iter().filter_map(|address| nodes.get(address)) {
            graph.add_edge(nodes[&resource.address], *dependency, ());
        }
    }

    // Components come out with dependencies first.
    let mut depths = vec![0usize; resources.len()];
    for component in kosaraju_scc(&graph) {
        let first = component[0];
        if component.len() > 1 || graph.contains_edge(first, first) {
            problems.push(cycle(&component, &resources));
        }
        depths[first.index()] =
            graph.neighbors(first).map(|dependency| depths[dependency.index()] + 1).max().unwrap_or(0);
    }
    let mut ranked: Vec<_> = depths.into_iter().zip(resources).collect();
    ranked.sort_by_key(|(depth, _)| *depth);
    ranked.into_iter().map(|(_, resource)| resource).collect()
}

fn cycle(component: &[NodeIndex], resources: &[Resource]) -> Diagnostic {
    let mut members: Vec<_> = component.iter().map(|node| &resources[node.index()]).collect();
    members.sort_by_key(|resource| &resource.address);
    let names: Vec<_> = members.iter().take(10).map(|resource| resource.address.short()).collect();
    let message = match names.as_slice() {
        [only] => format!("dependency cycle: {only} depends on itself"),
        _ => format!("dependency cycle among {}", names.join(", ")),
    };
    Diagnostic::at(&members[0].span, message)
        .help("remove a `depends_on` or a reference, in a resource or its connection")
}
