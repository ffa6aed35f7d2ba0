//! An `external` document has to say only where its object is.

use super::row::Relation;
use super::{Place, Row, Spec, Table};
use crate::providers::table::Layout;

/// The spec of such a document.
pub struct External(pub Spec);

/// A table's rows, of which only those that lead to the object are required.
pub struct Locator {
    table: &'static Table,
    rows: Vec<Row>,
}

impl Locator {
    pub fn of(table: &'static Table) -> Self {
        let by_region = matches!(table.place, Place::Cloud | Place::Region);
        let locates =
            |row: &Row| row.relation == Relation::Within || (by_region && ["cloud", "region"].contains(&row.key));
        Self {
            table,
            rows: table.rows.iter().map(|row| Row { required: row.required && locates(row), ..*row }).collect(),
        }
    }
}

impl Layout for Locator {
    fn noun(&self) -> &'static str {
        self.table.noun
    }

    fn rows(&self) -> &[Row] {
        &self.rows
    }

    fn name(&self) -> Option<&Row> {
        Some(&self.table.name)
    }
}
