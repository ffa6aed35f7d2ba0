//! The manual's tables of fields, which tests derive from the rows. `UPDATE_MANUAL=1` writes them.

use std::fs;

use super::row::Count;
use super::spec::described;
use super::{Row, Type};

const END: &str = "<!-- end -->";

pub fn quoted<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("`{word}`"))).join(", ")
}

fn line(row: &Row, change: &str) -> String {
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
    format!("| `{}`{} | {facts} | {change} |\n", row.key, if row.required { "" } else { "?" })
}

/// What a change of the row costs, as far as the row says.
pub fn cost(row: &Row) -> &'static str {
    match row.risk {
        _ if row.fixed => "A replace",
        Some(_) => "In place, as a risk",
        None => "In place",
    }
}

pub fn fields(rows: &[Row], cost: impl Fn(&Row) -> &'static str) -> String {
    let mut text = "| Field | Meaning | A change |\n|---|---|---|\n".to_owned();
    text.extend(rows.iter().map(|row| line(row, cost(row))));
    text
}

/// Each entry is a name and a text. One of the pages has that text between `<!-- name -->` and `<!-- end -->`.
pub fn assert_holds(pages: &[&str], mut entries: Vec<(&str, String)>) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/kinds");
    for path in pages.iter().map(|page| format!("{folder}/{page}")) {
        let written = fs::read_to_string(&path).unwrap();
        let mut derived = written.clone();
        entries.retain(|(name, text)| {
            let opening = format!("<!-- {name} -->\n");
            let Some(start) = derived.find(&opening).map(|at| at + opening.len()) else { return true };
            let end = start + derived[start..].find(END).unwrap();
            derived.replace_range(start..end, text);
            false
        });
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(&path, &derived).unwrap();
        } else {
            assert!(written == derived, "{path} is out of date; run this test with UPDATE_MANUAL=1");
        }
    }
    assert_eq!(Vec::from_iter(entries.iter().map(|(name, _)| *name)), [""; 0], "kinds without an entry");
}
