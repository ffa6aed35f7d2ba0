//! An issuer of OAuth tokens that Confluent trusts.

use super::own_pool::OwnProvider;
use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Row, Table};

pub const PROVIDERS: Collection = Collection::new("iam/v2/identity-providers", ADMIN);
const DISTRUSTS: &str = "tokens that no longer match are refused, in all of its pools";

pub static TABLE: Table = Table {
    rows: &[
        Row::text("issuer", "The provider's public URL, which is the `iss` claim of its tokens.")
            .required()
            .risky(DISTRUSTS),
        Row::text("jwks_uri", "The public URL of the JSON Web Key Set that verifies the tokens.")
            .required()
            .risky(DISTRUSTS),
        Row::text(
            "identity_claim",
            "The claim that names the client in the audit log, such as `claims.sub`. For a client that names one \
             pool, that pool's claim is used.",
        )
        .risky(DISTRUSTS),
        DESCRIPTION.or(""),
    ],
    outputs: &[CRN],
    terraform: &["confluent_identity_provider"],
    hooks: &OwnProvider,
    ..Table::new("IdentityProvider", "an identity provider", PROVIDERS)
};
