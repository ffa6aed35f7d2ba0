//! What the shape of the source has to guarantee.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::harness::Project;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

/// For each module directly in a folder, its siblings that it names. `prefix` is the folder's path in the crate.
fn imports(folder: &str, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for file in
        walkdir::WalkDir::new(source(folder)).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file())
    {
        let relative = file.path().strip_prefix(source(folder)).unwrap().with_extension("");
        let module = relative.iter().next().unwrap().to_string_lossy().into_owned();
        let is_direct = relative.iter().filter(|part| *part != "mod").count() == 1;
        let text = std::fs::read_to_string(file.path()).unwrap();
        let named =
            [prefix].into_iter().chain(is_direct.then_some("super::")).flat_map(|prefix| text.split(prefix).skip(1));
        let named =
            named.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
        imports.entry(module).or_default().extend(named.map(String::from));
    }
    imports
}

#[test]
fn no_two_modules_import_each_other() {
    for imports in [imports("", "crate::"), imports("engine", "crate::engine::")] {
        let mut graph = DiGraph::<&str, ()>::new();
        let nodes: BTreeMap<_, _> = imports.keys().map(|module| (module, graph.add_node(module))).collect();
        for (module, named) in &imports {
            graph.extend_with_edges(named.iter().filter_map(|other| Some((nodes[module], *nodes.get(other)?))));
        }
        assert!(graph.edge_count() > nodes.len(), "the imports were not found");
        let cycles = kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1);
        let cycles: Vec<Vec<_>> = cycles.map(|cycle| cycle.into_iter().map(|node| graph[node]).collect()).collect();
        assert_eq!(cycles, Vec::<Vec<&str>>::new());
    }
}

#[test]
fn the_core_knows_no_vendor_and_the_planner_no_client() {
    let top = imports("", "crate::");
    for core in ["engine", "gate", "state", "resource", "spec"] {
        assert!(top[core].iter().all(|named| !["providers", "sandbox", "cli", "report"].contains(&&**named)), "{core}");
    }
    let of_planner = &imports("engine", "crate::engine::")["planner"];
    assert!(of_planner.contains("plan") && !of_planner.contains("runtime") && !of_planner.contains("connections"));
}

/// `Kind::delete` and `Edit::remove` take permits, so all hangs on nobody else being able to make one.
#[test]
fn the_compiler_refuses_a_permit_that_the_gate_did_not_make() {
    let project = Project::empty();
    let compile = |in_gate: &str, outside: &str| {
        let permit = source("gate/permit.rs");
        let code = format!(
            "mod gate {{ #[path = {permit:?}] mod permit; pub use permit::*; fn f(record: ForgetPermit) {{ {in_gate}; }} }}
             use gate::*;
             fn f(record: ForgetPermit) {{ {outside}; }}"
        );
        project.write("forge.rs", code);
        let arguments = ["--crate-type=lib", "--edition=2024", "--emit=metadata", "--cap-lints=allow", "forge.rs"];
        let output = Command::new("rustc").args(arguments).current_dir(project.path("")).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let constructors = ["ForgetPermit::new(String::new(), String::new())", "DeletePermit::new(record, Vec::new())"];
    assert_eq!(compile(&constructors.join(";"), ""), (true, String::new()));
    let others = [
        "ForgetPermit { kind: String::new(), key: String::new() }",
        "DeletePermit { record, entries: Vec::new() }",
        "DeletePermit::default()",
        "ForgetPermit::clone(&record)",
    ];
    for forgery in constructors.iter().chain(&others) {
        let (compiled, said) = compile("", forgery);
        assert!(
            !compiled && ["E0624", "E0451", "E0599", "E0277"].iter().any(|code| said.contains(code)),
            "{forgery}: {said}"
        );
    }
}
