//! Identity providers, certificate authorities, their pools, group mappings and IP filtering. None of them is enforced.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use x509_parser::pem::Pem;

use super::shapes::organization_crn;
use super::table::{
    Collection, Outcome, Outputs, PARENT, PLAIN, Update, prefix_length, require, set_default, take, text, texts,
};
use crate::sandbox::cloud::Cloud;

pub const ROWS: &[&Collection] =
    &[&PROVIDERS, &POOLS, &GROUP_MAPPINGS, &AUTHORITIES, &CERTIFICATE_POOLS, &IP_GROUPS, &IP_FILTERS];

const NAME: &str = "/display_name";
const DESCRIPTION: &str = "/description";
const ENABLED: Outputs = &[("/state", "ENABLED")];
const A_PRINCIPAL: Outputs = &[("/state", "ENABLED"), ("/principal", "{id}")];

const PROVIDERS: Collection = Collection {
    path: "iam/v2/identity-providers",
    kind: "IdentityProvider",
    scripted_as: "IdentityProvider",
    prefix: "op-",
    crn: "identity-provider={id}",
    required: &[NAME, DESCRIPTION, "/issuer", "/jwks_uri"],
    update: Update::Patch(&[NAME, DESCRIPTION, "/issuer", "/jwks_uri", "/identity_claim"]),
    outputs: ENABLED,
    admit: |_, _, body| {
        set_default(body, "/identity_claim", "claims.sub");
        require(url::Url::parse(text(body, "/jwks_uri")).is_ok(), 400, "jwks_uri must be a URI")
    },
    ..PLAIN
};

const POOL_FIELDS: &[&str] = &[NAME, DESCRIPTION, "/identity_claim", "/filter"];

// The API description limits the filter's length, but the vendor's own client does not, and so neither does this.
const POOLS: Collection = Collection {
    path: "iam/v2/identity-providers/*/identity-pools",
    kind: "IdentityPool",
    scripted_as: "IdentityPool",
    prefix: "pool-",
    crn: "identity-provider={/parent}/identity-pool={id}",
    required: POOL_FIELDS,
    update: Update::Patch(POOL_FIELDS),
    uses: &[PARENT],
    outputs: A_PRINCIPAL,
    ..PLAIN
};

const GROUP_MAPPINGS: Collection = Collection {
    path: "iam/v2/sso/group-mappings",
    kind: "GroupMapping",
    scripted_as: "GroupMapping",
    prefix: "group-",
    crn: "group-mapping={id}",
    required: &[NAME, DESCRIPTION, "/filter"],
    longest: &[("/filter", 300)],
    update: Update::Patch(&[NAME, DESCRIPTION, "/filter"]),
    outputs: A_PRINCIPAL,
    ..PLAIN
};

const CHAIN: &str = "/certificate_chain";
const FILENAME: &str = "/certificate_chain_filename";

const AUTHORITIES: Collection = Collection {
    path: "iam/v2/certificate-authorities",
    kind: "CertificateAuthority",
    scripted_as: "CertificateAuthority",
    prefix: "op-",
    crn: "certificate-authority={id}",
    required: &[NAME],
    update: Update::Put(&[
        NAME,
        DESCRIPTION,
        CHAIN,
        FILENAME,
        "/crl_url",
        "/crl_chain",
        "/require_crl_on_client_certificate",
    ]),
    delete_returns_it: true,
    outputs: ENABLED,
    admit: admit_authority,
    ..PLAIN
};

/// Neither the chain nor a revocation list reads back: only facts about them do.
fn admit_authority(_: &Cloud, before: Option<&Value>, body: &mut Value) -> Outcome {
    let mut upload = |pointer| take(body, pointer).and_then(|it| it.as_str().map(String::from)).unwrap_or_default();
    let (chain, revocations) = (upload(CHAIN), upload("/crl_chain"));
    match before.filter(|_| chain.is_empty()) {
        Some(before) => set_default(body, FILENAME, text(before, FILENAME)),
        None => {
            let complete = !chain.is_empty() && !text(body, FILENAME).is_empty();
            require(complete, 400, "certificate_chain and certificate_chain_filename are required")?;
            describe_chain(body, &chain);
        }
    }
    set_default(body, DESCRIPTION, "");
    take(body, "/crl_source");
    if !revocations.is_empty() {
        body["crl_source"] = "LOCAL".into();
        body["crl_url"] = "Local file uploaded".into();
    } else if !text(body, "/crl_url").is_empty() {
        body["crl_source"] = "URL".into();
    }
    Ok(())
}

/// Text that holds no certificate, such as a secret's stand-in, counts as one.
fn describe_chain(body: &mut Value, chain: &str) {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().concat();
    let chain = BASE64_STANDARD.decode(chain.trim()).unwrap_or_else(|_| chain.into());
    let mut blocks: Vec<_> = Pem::iter_from_buffer(&chain).map_while(Result::ok).map(|pem| pem.contents).collect();
    if blocks.is_empty() {
        blocks.push(chain);
    }
    let facts = |block: &Vec<u8>| {
        let fingerprint = hex(&Sha1::digest(block));
        let (serial, expiry) = x509_parser::parse_x509_certificate(block).map_or_else(
            |_| (fingerprint[..32].to_owned(), i32::MAX.into()),
            |(_, it)| (hex(it.raw_serial()), it.validity().not_after.timestamp()),
        );
        [fingerprint, serial, jiff::Timestamp::from_second(expiry).unwrap_or_default().to_string()]
    };
    let facts: Vec<_> = blocks.iter().map(facts).collect();
    for (at, field) in ["fingerprints", "serial_numbers", "expiration_dates"].into_iter().enumerate() {
        body[field] = facts.iter().map(|facts| json!(facts[at])).collect();
    }
}

const CERTIFICATE_POOL_FIELDS: &[&str] = &[NAME, DESCRIPTION, "/external_identifier", "/filter"];

const CERTIFICATE_POOLS: Collection = Collection {
    path: "iam/v2/certificate-authorities/*/identity-pools",
    kind: "CertificateIdentityPool",
    scripted_as: "CertificatePool",
    crn: "certificate-identity-pool={id}",
    required: CERTIFICATE_POOL_FIELDS,
    longest: &[("/filter", 300)],
    update: Update::Put(CERTIFICATE_POOL_FIELDS),
    delete_returns_it: true,
    ..POOLS
};

const IP_GROUPS: Collection = Collection {
    path: "iam/v2/ip-groups",
    kind: "IpGroup",
    scripted_as: "IpGroup",
    prefix: "ipg-",
    crn: "ip-group={id}",
    page: (25, 100),
    required: &["/group_name", "/cidr_blocks/0"],
    longest: &[("/group_name", 64), ("/cidr_blocks", 25)],
    update: Update::Patch(&["/group_name", "/cidr_blocks"]),
    admit: |_, _, body| {
        let valid = texts(body, "/cidr_blocks").into_iter().all(|block| prefix_length(block).is_some());
        require(valid, 400, "cidr_blocks must be blocks of IPv4 addresses")
    },
    ..PLAIN
};

const IP_FILTERS: Collection = Collection {
    path: "iam/v2/ip-filters",
    kind: "IpFilter",
    scripted_as: "IpFilter",
    prefix: "ipf-",
    crn: "ip-filter={id}",
    filters: &[("resource_scope", "/resource_scope", false)],
    page: (25, 100),
    required: &["/filter_name", "/resource_group", "/ip_groups/0/id"],
    choices: &[("/resource_group", &["management", "multiple"])],
    longest: &[("/filter_name", 64), ("/ip_groups", 25)],
    update: Update::Patch(&["/filter_name", "/resource_group", "/resource_scope", "/operation_groups", "/ip_groups"]),
    goes_with: &["/resource_scope"],
    uses: &["/ip_groups"],
    admit: |_, _, body| {
        set_default(body, "/resource_scope", organization_crn());
        require(text(body, "/resource_scope").starts_with("crn://"), 400, "Invalid CRN")?;
        let allowed = body["resource_group"] == "multiple" || texts(body, "/operation_groups").is_empty();
        require(allowed, 400, "operation_groups needs the resource_group multiple")
    },
    ..PLAIN
};
