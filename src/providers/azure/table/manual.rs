//! The manual's entries for Azure's tables.

use super::{Row, TABLES, Table, kind};
use crate::providers::table::manual::{assert_holds, cost, fields, quoted};

/// The rows whose cost depends on their values, as the text below their table explains.
const BY_VALUE: [&str; 17] = [
    "kubernetes_version",
    "oidc_issuer_enabled",
    "network_plugin",
    "network_plugin_mode",
    "network_policy",
    "network_data_plane",
    "pod_cidr",
    "orchestrator_version",
    "os_sku",
    "fips_enabled",
    "node_count",
    "max_count",
    "mode",
    "sku",
    "capacity",
    "partition_count",
    "retention_time_in_hours",
];

fn entry(table: &'static Table) -> String {
    let rows: Vec<Row> = table.rows_under("").into_iter().copied().collect();
    let text = fields(&rows, |row| if BY_VALUE.contains(&row.key) { "See below" } else { cost(row) });
    let mut facts = vec![format!("Outputs: {}.", quoted(kind::info(table).outputs.iter().copied()))];
    let secrets = quoted(table.fetched_secrets.iter().copied());
    facts.extend((!secrets.is_empty()).then(|| format!("Fetched on request, and never stored: {secrets}.")));
    facts.push(format!("Terraform's type is `{}`.", table.terraform.name));
    format!("{text}\n{}\n", facts.join("\n"))
}

#[test]
fn the_manual_has_each_kind_as_its_table_says() {
    assert_holds(&["aks.md", "event-hubs.md"], TABLES.iter().map(|table| (table.kind, entry(table))).collect());
}
