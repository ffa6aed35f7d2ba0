//! Admits only certain IP groups to some of Confluent's APIs.

use super::own_address::Filter;
use crate::providers::confluent::control::client::Collection;
use crate::providers::confluent::control::table::{Codec, NAME, Place, Row, Table, Type, Update};

const FILTERS: Collection = Collection::new("iam/v2/ip-filters", "OrganizationAdmin, or EnvironmentAdmin on its scope");

pub static TABLE: Table = Table {
    place: Place::Scope,
    update: Update::Whole,
    name: NAME.at("filter_name").terraform("filter_name").limited(0, 64),
    rows: &[
        Row::new("resource_group", Type::Word(&["management", "multiple"]), "").through(Codec::LOWER_CASE).required(),
        Row::new("operation_groups", Type::Caseless, "For `multiple`: a list such as `[management, schema, flink]`.")
            .set()
            .through(Codec::UPPER_CASE),
        Row::new("resource_scope", Type::Crn, "The `crn` of an environment. Left out, it is the organisation.")
            .fixed()
            .repeated(),
        Row::uses("ip_groups", "IpGroup", "").set().through(Codec::REFERENCES).limited(1, 25),
    ],
    terraform: &["confluent_ip_filter"],
    hooks: &Filter,
    ..Table::new("IpFilter", "an IP filter", FILTERS)
};
