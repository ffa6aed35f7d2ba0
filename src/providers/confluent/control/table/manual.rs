//! The manual's tables of fields, which a test derives from the rows. `UPDATE_MANUAL=1` writes them.

use super::Table;
use crate::providers::confluent::control::tables;
use crate::providers::table::manual::{assert_holds, cost, fields, quoted};
use crate::units::format_duration;

const PAGES: [&str; 3] = ["confluent-identity.md", "confluent-networks.md", "confluent-services.md"];

fn entry(table: &Table) -> String {
    let text = fields(table.rows, |row| if table.is_fixed(row) { "A replace" } else { cost(row) });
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
    let listed = tables().filter(|table| table.is_optional);
    assert_holds(&PAGES, listed.map(|table| (table.kind, entry(table))).collect());
}
