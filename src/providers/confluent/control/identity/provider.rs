//! An issuer of OAuth tokens that Confluent trusts.

use super::own_pool::OwnProvider;
use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Row, Table};

pub const PROVIDERS: Collection = Collection::new("iam/v2/identity-providers", ADMIN);
const DISTRUSTS: &str = "tokens that no longer match are refused, in all of its pools";

pub static TABLE: Table = Table {
    rows: &[
        Row::text("issuer", "The `iss` claim of the provider's tokens.").required().risky(DISTRUSTS),
        Row::text("jwks_uri", "The URL of the keys that sign the tokens.").required().risky(DISTRUSTS),
        Row::text("identity_claim", "The claim that identifies the client, such as `claims.sub`.").risky(DISTRUSTS),
        DESCRIPTION.or(""),
    ],
    outputs: &[CRN],
    terraform: &["confluent_identity_provider"],
    hooks: &OwnProvider,
    ..Table::new("IdentityProvider", "an identity provider", PROVIDERS)
};
