//! A named list of address ranges, for IP filters.

use super::own_address::Group;
use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::table::{NAME, Row, Table, Type, Update};

pub static TABLE: Table = Table {
    update: Update::Whole,
    name: NAME.at("group_name").terraform("group_name").limited(0, 64),
    rows: &[Row::new("cidr_blocks", Type::Cidr, "The address ranges, such as `203.0.113.0/24`.")
        .set()
        .required()
        .limited(1, 25)],
    terraform: &["confluent_ip_group"],
    hooks: &Group,
    ..Table::new("IpGroup", "an IP group", Collection::new("iam/v2/ip-groups", ADMIN))
};
