//! The planner, by tables: resources, flags, and the action for each resource with the permit that it holds.

mod rows;
mod toys;

#[track_caller]
fn check(table: &[(&str, &str, &str)]) {
    let planned =
        table.iter().map(|(resources, flags, expected)| (rows::plan(resources, flags), resources, flags, expected));
    let wrong = planned.filter(|(planned, .., expected)| planned != *expected);
    let wrong: Vec<_> =
        wrong.map(|(planned, resources, flags, _)| format!("{resources} with `{flags}`: {planned}")).collect();
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
#[rustfmt::skip]
fn a_declared_resource() {
    check(&[
        ("[{ is: Item/a, doc: {} }]", "", "create"),
        ("[{ is: Item/a, doc: {}, live: {} }]", "", "adopt"),
        ("[{ is: Item/a, doc: {}, live: unreadable }]", "", "unknown"),
        ("[{ is: Item/a, doc: {}, refused: no room }]", "", "blocked"),
        ("[{ is: Item/a, doc: {} }]", "exclude=Item/a", "excluded"),
        ("[{ is: Item/a, doc: { spec: { size: s } }, record: {}, live: { size: s, other: x } }]", "", "unchanged"),
        ("[{ is: Item/a, doc: { spec: { size: l } }, record: {}, live: { size: s } }]", "", "update"),
        ("[{ is: Item/a, doc: {}, record: { applied: { size: s } }, live: { size: s } }]", "", "update"),
        ("[{ is: Item/a, doc: { spec: { size: (known after apply) } }, record: {}, live: { size: (known after apply) } }]", "", "unchanged"),
        ("[{ is: Item/a, doc: { protect: true }, record: {}, live: {} }]", "", "update"),
        ("[{ is: Item/a, doc: {}, record: { status: created }, live: {} }]", "", "wait"),
        ("[{ is: Item/a, doc: {}, record: {}, live: gone }]", "", "create"),
        ("[{ is: Box/a, doc: {}, record: {}, live: gone }]", "", "blocked"),
        ("[{ is: Box/a, doc: {}, record: {}, live: gone }]", "replace=*", "replace"),
        ("[{ is: Item/a, doc: { external: true }, live: {} }]", "prune", "excluded"),
        ("[{ is: Item/a, doc: { external: true } }]", "", "blocked"),
        ("[{ is: Box/a, doc: { external: true, protect: true }, record: {}, live: {} }]", "prune lose=*", "update(forget)"),
        ("[{ is: Box/a, doc: { external: true }, record: {}, live: {} }]", "destroy lose=*", "update(forget)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn time_counts_from_either_side_of_now() {
    check(&[
        ("[{ is: Box/a, doc: {}, record: { status: created, sent_at: '2030-01-01T11:59:50Z' }, live: gone }]", "", "wait"),
        ("[{ is: Box/a, doc: {}, record: { status: created, sent_at: '2030-01-01T11:00:00Z' }, live: gone }]", "", "blocked"),
        ("[{ is: Box/a, doc: {}, record: { status: deleting, deleting_since: '2030-01-01T11:59:50Z' }, live: {} }]", "", "unknown"),
        ("[{ is: Box/a, doc: {}, record: { status: deleting, deleting_since: '2030-01-01T12:00:10Z' }, live: {} }]", "", "unknown"),
        ("[{ is: Box/a, doc: {}, record: { status: deleting, deleting_since: '2031-01-01T12:00:00Z' }, live: {} }]", "", "wait"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_replace_and_a_delete() {
    const RESHAPED: &str = "[{ is: Box/a, doc: { spec: { shape: round } }, record: {}, live: { shape: square } }]";
    check(&[
        (RESHAPED, "lose=*", "blocked"),
        (RESHAPED, "replace=*", "blocked"),
        (RESHAPED, "replace=* lose=*", "replace(delete)"),
        (&RESHAPED.replace(']', ", { is: Item/i, doc: { protect: true, spec: { box: a } }, record: {}, live: { box: box-a } }]"), "replace=Box/a lose=*", "blocked update"),
        ("[{ is: Box/a, doc: {}, record: {}, live: {} }, { is: Item/i, doc: { spec: { box: a } }, record: {} }]", "destroy lose=* exclude=Item/i", "blocked excluded"),
        ("[{ is: Item/a, record: {}, live: {} }]", "", "orphan"),
        ("[{ is: Item/a, record: {}, live: {} }]", "prune", "delete(delete)"),
        ("[{ is: Item/a, record: {}, live: gone }]", "prune", "delete(forget)"),
        ("[{ is: Item/a, record: {} }]", "prune", "unknown"),
        ("[{ is: Item/a, record: {}, live: unreadable }]", "prune", "unknown"),
        ("[{ is: Item/a, record: { status: deleting }, live: gone }]", "", "delete(forget)"),
        ("[{ is: Item/a, record: { protect: true }, live: {} }]", "prune", "blocked"),
        ("[{ is: Item/b, doc: {}, record: { address: Item/a@c }, live: {} }]", "destroy exclude=Item/a", "excluded"),
        ("[{ is: Item/a, record: {}, live: {} }, { is: Item/b, doc: { previously: a, protect: true } }]", "prune", "blocked create"),
        ("[{ is: Box/a, record: {}, live: {} }, { is: Item/i, doc: { spec: { box: box-a } } }]", "prune lose=* exclude=Item/i", "blocked excluded"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_stays_or_is_unknown_spreads_to_a_fixed_point() {
    let nested = |innermost: &str| format!(
        "[{{ is: Box/a, record: {{}}, live: {{}}, holds: [Box/b] }}, {{ is: Box/b, record: {{}}, live: {{}}, holds: [Box/c] }},
          {{ is: Box/c, live: {{}}, {innermost} }}]"
    );
    let moving = |item: &str| format!(
        "[{{ is: Box/b, doc: {{}} }}, {{ is: Item/i, doc: {{ spec: {{ box: b }} }}, record: {{}}, live: {{ box: box-a }}, {item} }},
          {{ is: Box/a, record: {{}}, live: {{}}, holds: [Item/i] }}]"
    );
    check(&[
        (&moving(""), "prune lose=*", "create update delete(delete)"),
        (&moving(""), "prune lose=* exclude=Item/i", "create excluded blocked"),
        (&nested("record: {}"), "prune lose=*", "delete(delete) delete(delete) delete(delete)"),
        (&nested("record: {}, holds: unreadable"), "prune lose=*", "unknown unknown unknown"),
        (&nested("record: {}, holds: [Item/theirs]"), "prune lose=*", "blocked blocked blocked"),
        (&nested("record: {}"), "prune lose=* exclude=Box/c", "blocked blocked excluded"),
        (&nested("record: {}, doc: { external: true }"), "destroy lose=*", "blocked blocked update(forget)"),
        ("[{ is: Item/a, record: {}, live: {} }, { is: Item/b, record: { depends_on: [Item/a@c] }, live: unreadable }]", "prune", "unknown unknown"),
        ("[{ is: Box/a, doc: {}, live: unreadable }, { is: Item/i, doc: { spec: { box: a } } }]", "", "unknown unknown"),
        (
            "[{ is: Box/a, doc: { spec: { shape: round } }, record: {}, live: { shape: square }, holds: unreadable },
              { is: Item/i, doc: { spec: { box: a } } }, { is: Item/j, doc: { depends_on: [Item/i] } }]",
            "replace=* lose=*",
            "unknown unknown unknown",
        ),
        ("[{ is: Grant/g, doc: { spec: { x: on } } }, { is: Item/i, doc: { depends_on: [Grant/g] }, refused: no access }]", "", "create create"),
    ]);
}

#[test]
#[rustfmt::skip]
fn entries() {
    const A: &str = "is: Grant/a, record: { applied: { x: on, y: on } }";
    check(&[
        (&format!("[{{ {A}, doc: {{ spec: {{ x: on }} }}, live: {{ x: on, y: on }} }}]"), "", "update(delete y)"),
        (&format!("[{{ {A}, doc: {{ spec: {{ x: on }} }}, live: {{ x: on }} }}]"), "", "update(delete y)"),
        (&format!("[{{ {A}, live: gone }}]"), "prune", "delete(delete x y)"),
        (&format!("[{{ {A}, live: {{ x: on }} }}, {{ is: Grant/b, doc: {{ spec: {{ x: on }} }}, live: {{ x: on }} }}]"), "prune", "delete(delete y) create"),
        (&format!("[{{ {A}, live: {{ x: on }} }}, {{ is: Grant/b, doc: {{ spec: {{ x: on, y: on }} }} }}]"), "prune exclude=Grant/b", "orphan excluded"),
        (&format!("[{{ {A}, doc: {{}}, live: {{ x: on }} }}, {{ is: Grant/b, doc: {{ external: true, spec: {{ x: on }} }}, live: {{ x: on }} }}]"), "destroy", "delete(delete y) excluded"),
        (&format!("[{{ {A}, doc: {{ spec: {{ x: on, y: on, z: on }} }}, live: {{ x: on, y: on, z: on }} }}]"), "", "update"),
    ]);
}
