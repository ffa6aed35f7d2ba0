//! The people whose single sign-on groups pass a filter.

use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Row, Table};

pub static TABLE: Table = Table {
    rows: &[
        Row::text("filter", "A CEL expression over a user's `groups`, which says who gets the mapping's roles.")
            .required()
            .risky("whoever no longer matches loses its roles"),
        DESCRIPTION.or(""),
    ],
    outputs: &[CRN],
    is_principal: true,
    terraform: &["confluent_group_mapping"],
    ..Table::new("GroupMapping", "a group mapping", Collection::new("iam/v2/sso/group-mappings", ADMIN))
};
