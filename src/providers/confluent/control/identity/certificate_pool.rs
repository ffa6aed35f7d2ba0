//! The holders of an authority's certificates that pass a filter.

use super::certificate_authority::AUTHORITIES;
use crate::providers::confluent::control::client::{ADMIN, Collection};
use crate::providers::confluent::control::rows::DESCRIPTION;
use crate::providers::confluent::control::table::{CRN, Place, Row, Table, Update};

const POOLS: Collection = Collection::new("iam/v2/certificate-authorities/{}/identity-pools", ADMIN);

pub static TABLE: Table = Table {
    place: Place::Under(AUTHORITIES),
    update: Update::Put,
    rows: &[
        Row::within("certificate_authority", "CertificateAuthority"),
        Row::text("filter", "A CEL expression over a certificate's fields, which says who may sign in.")
            .required()
            .risky("whoever no longer matches is locked out"),
        Row::text("external_identifier", "The certificate field that names the client in the audit log, such as `CN`.")
            .required(),
        DESCRIPTION.or(""),
    ],
    outputs: &[CRN],
    is_principal: true,
    terraform: &["confluent_certificate_pool"],
    ..Table::new("CertificatePool", "a certificate pool", POOLS)
};
