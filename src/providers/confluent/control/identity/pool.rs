//! The holders of a provider's tokens that pass a filter.

use super::own_pool::OwnPool;
use super::provider::PROVIDERS;
use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Place, Row, Table};

pub const POOLS: Collection = Collection::new("iam/v2/identity-providers/{}/identity-pools", ADMIN);

pub static TABLE: Table = Table {
    place: Place::Under(PROVIDERS),
    rows: &[
        Row::within("identity_provider", "IdentityProvider"),
        Row::text("filter", "A CEL expression over a token's `claims`, which says who may sign in.")
            .required()
            .risky("whoever no longer matches is locked out"),
        Row::text("identity_claim", "The claim that names the client in the audit log, such as `claims.sub`.")
            .required()
            .risky("whoever lacks that claim is locked out"),
        DESCRIPTION.or(""),
    ],
    outputs: &[CRN],
    is_principal: true,
    terraform: &["confluent_identity_pool"],
    hooks: &OwnPool,
    ..Table::new("IdentityPool", "an identity pool", POOLS)
};
