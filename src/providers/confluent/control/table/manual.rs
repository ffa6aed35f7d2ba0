//! The manual's tables of fields, which a test derives from the rows. `UPDATE_MANUAL=1` writes them.

use std::fs;

use super::row::Count;
use super::spec::described;
use super::{Row, Table, Type};
use crate::providers::confluent::control::tables;
use crate::units::format_duration;

const PAGES: [&str; 3] = ["confluent-identity.md", "confluent-networks.md", "confluent-services.md"];
const END: &str = "<!-- end -->";

fn quoted<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("`{word}`"))).join(", ")
}

fn line(table: &Table, row: &Row) -> String {
    let unit = if row.count == Count::Set || row.of == Type::Map { "items" } else { "characters" };
    let facts = [
        Some(described(row)),
        match (row.of, row.count) {
            (Type::Word(words), Count::One) => Some(format!("One of {}.", quoted(words.iter().copied()))),
            (Type::Word(words), Count::Set) => Some(format!("A list of {}.", quoted(words.iter().copied()))),
            _ => None,
        },
        match row.limits {
            (_, usize::MAX) => None,
            (least, most) if least == most => Some(format!("It has {most} {unit}.")),
            (_, most) => Some(format!("It has at most {most} {unit}.")),
        },
        row.default.filter(|default| !default.is_empty()).map(|default| format!("`{default}` unless given.")),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten().filter(|fact| !fact.is_empty())).join(" ");
    let change = match row.risk {
        _ if table.is_fixed(row) => "A replace",
        Some(_) => "In place, as a risk",
        None => "In place",
    };
    format!("| `{}`{} | {facts} | {change} |\n", row.key, if row.required { "" } else { "?" })
}

fn entry(table: &Table) -> String {
    let mut text = "| Field | Meaning | A change |\n|---|---|---|\n".to_owned();
    text.extend(table.rows.iter().map(|row| line(table, row)));
    let mut facts = vec![format!("Outputs: {}.", quoted(table.output_names()))];
    facts.extend(table.is_fixed(&table.name).then(|| "A new name needs a replace.".to_owned()));
    if let Some(states) = &table.states {
        let mut done = Vec::from_iter(states.ready.iter().copied().chain(states.awaiting.iter().map(|it| it.0)));
        done.dedup();
        facts.push(format!("Done in {}; the timeout is {}.", quoted(done), format_duration(states.timeout)));
    }
    facts.push(format!("Terraform's type is {}.", quoted(table.terraform.iter().copied())));
    format!("{text}\n{}\n", facts.join("\n"))
}

#[test]
fn the_manual_has_each_kind_as_its_table_says() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/kinds");
    let mut missing = Vec::from_iter(tables().filter(|table| table.is_optional));
    for path in PAGES.map(|page| format!("{folder}/{page}")) {
        let written = fs::read_to_string(&path).unwrap();
        let mut derived = written.clone();
        missing.retain(|table| {
            let opening = format!("<!-- {} -->\n", table.kind);
            let Some(start) = derived.find(&opening).map(|at| at + opening.len()) else { return true };
            let end = start + derived[start..].find(END).unwrap();
            derived.replace_range(start..end, &entry(table));
            false
        });
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(&path, &derived).unwrap();
        } else {
            assert!(written == derived, "{path} is out of date; run this test with UPDATE_MANUAL=1");
        }
    }
    assert_eq!(Vec::from_iter(missing.iter().map(|table| table.kind)), [""; 0], "kinds without an entry");
}
