//! Admits only certain IP groups to some of Confluent's APIs.

use super::own_address::Filter;
use crate::providers::confluent::control::client::{Collection, ControlPlane};
use crate::providers::confluent::control::table::{Codec, NAME, Place, Row, Table, Type, Update};
use crate::resource::{Dependent, ProviderError};

const FILTERS: Collection = Collection::new("iam/v2/ip-filters", "OrganizationAdmin, or EnvironmentAdmin on its scope");

pub static TABLE: Table = Table {
    place: Place::Scope,
    update: Update::Whole,
    name: NAME.at("filter_name").terraform("filter_name").limited(0, 64),
    rows: &[
        Row::new(
            "resource_group",
            Type::Word(&["management", "multiple"]),
            "Whether it covers the management API, or the `operation_groups`.",
        )
        .through(Codec::LOWER_CASE)
        .required(),
        Row::new(
            "operation_groups",
            Type::Caseless,
            "The APIs that it covers with `multiple`, such as `[schema, flink]`.",
        )
        .set()
        .through(Codec::UPPER_CASE),
        Row::new("resource_scope", Type::Crn, "The `crn` of an environment. The default is the whole organisation.")
            .fixed()
            .repeated(),
        Row::uses("ip_groups", "IpGroup", "The names or ids of the `IpGroup`s that it admits.")
            .set()
            .through(Codec::REFERENCES)
            .limited(1, 25),
    ],
    terraform: &["confluent_ip_filter"],
    hooks: &Filter,
    ..Table::new("IpFilter", "an IP filter", FILTERS)
};

/// The filters that go with an environment.
pub async fn scoped_to(cloud: &ControlPlane, environment: &str) -> Result<Vec<Dependent>, ProviderError> {
    let scope = format!("{}/environment={environment}", cloud.organization().await?);
    let filters = cloud.list(&FILTERS.all().with("resource_scope", &scope)).await?;
    let own = filters.iter().filter(|filter| filter.text("/resource_scope") == Some(&scope));
    Ok(own.map(|filter| filter.dependent_named(TABLE.kind, filter.text("/filter_name"))).collect())
}
