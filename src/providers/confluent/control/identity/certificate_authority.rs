//! An issuer of client certificates that Confluent trusts.

use async_trait::async_trait;
use serde_json::Value;

use crate::providers::confluent::control::client::{ADMIN, Collection, ControlPlane};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Codec, Hooks, Row, Table, Type, Update};
use crate::resource::{AnySpec, Proposal, ProviderError, Verdict};

pub const AUTHORITIES: Collection = Collection::new("iam/v2/certificate-authorities", ADMIN);
const DISTRUSTS: &str = "clients whose certificates no longer pass are locked out";

/// Where the list was uploaded, the server has a remark in the place of its URL.
const URL: Codec =
    Codec { write: Value::clone, read: |url| if url == "Local file uploaded" { Value::Null } else { url.clone() } };

pub static TABLE: Table = Table {
    update: Update::Put,
    rows: &[
        Row::new(
            "certificate_chain",
            Type::Secret,
            "The signing chain that validates client certificates, in PEM. Confluent never returns it.",
        )
        .required()
        .risky(DISTRUSTS),
        Row::text("certificate_chain_filename", "The file name that Confluent shows for the chain, such as `ca.pem`.")
            .required(),
        Row::text("crl_url", "The URL of the authority's certificate revocation list.").through(URL).risky(DISTRUSTS),
        Row::new("crl_chain", Type::Secret, "The revocation list itself, in PEM. Confluent prefers it to `crl_url`.")
            .risky(DISTRUSTS),
        Row::new(
            "require_crl_on_client_certificate",
            Type::Boolean,
            "Whether client certificates are checked against the revocation list.",
        )
        .risky(DISTRUSTS),
        DESCRIPTION.or(""),
    ],
    outputs: &[
        CRN,
        ("fingerprints", "/fingerprints"),
        ("expiration_dates", "/expiration_dates"),
        ("serial_numbers", "/serial_numbers"),
    ],
    terraform: &["confluent_certificate_authority"],
    computed: &["crl_source", "crl_updated_at"],
    hooks: &Authority,
    ..Table::new("CertificateAuthority", "a certificate authority", AUTHORITIES)
};

struct Authority;

#[async_trait]
impl Hooks for Authority {
    /// An update replaces the whole, and an uploaded list cannot be read to be sent back.
    async fn preflight(&self, _: &ControlPlane, proposal: &Proposal<'_, AnySpec>) -> Result<Verdict, ProviderError> {
        let is_checked =
            proposal.live.is_some_and(|live| live.value("require_crl_on_client_certificate") == Some("true"));
        let declared = |key: &str| proposal.target.declared.get(key);
        let stays_checked =
            is_checked && declared("require_crl_on_client_certificate").is_none_or(|on| on.plain() == Some("true"));
        let has_list = declared("crl_url").or(declared("crl_chain")).is_some()
            || proposal.live.is_some_and(|live| live.value("crl_url").is_some());
        Ok(match stays_checked && !has_list {
            true => {
                Verdict::Blocked("an update would drop its uploaded revocation list; declare it as `crl_chain`".into())
            }
            false => Verdict::Accepted,
        })
    }
}
