//! A key in your own key service, with which a cluster's storage is encrypted.

use super::client::{ADMIN, Collection};
use super::table::{CRN, Row, States, Table, Type, Variants};
use crate::units::minutes;

const INVALID: &str = "INVALID";
const UNTRIED: &str = "INITIALIZING";
const AWS: &str = "the policy of {aws.key_arn} has to admit the roles {roles}";
const AZURE: &str = "the application {application_id} needs access to {azure.key_identifier}";
const GCP: &str = "the group {security_group} needs access to {gcp.key_id}";

pub static TABLE: Table = Table {
    rows: &[
        Row::given("aws.key_arn", "The ARN of the KMS key."),
        Row::given("azure.key_identifier", "The key's URL, without a version.").at("key_id"),
        Row::new("azure.key_vault_id", Type::Caseless, "The resource id of the key's vault.").required().fixed(),
        Row::new("azure.tenant_id", Type::Caseless, "The id of the tenant that holds the vault.").required().fixed(),
        Row::given("gcp.key_id", "The key's resource name."),
    ],
    variants: Variants { at: "key", kinds: &[("aws", "AwsKey"), ("azure", "AzureKey"), ("gcp", "GcpKey")] },
    outputs: &[
        CRN,
        ("roles", "/key/roles"),
        ("application_id", "/key/application_id"),
        ("security_group", "/key/security_group"),
    ],
    // Confluent cannot use the key before it is given access, which takes the outputs. Older replies have no phase.
    states: Some(States {
        at: "/validation/phase",
        ready: &["VALID", "UNKNOWN"],
        awaiting: &[(UNTRIED, AWS), (UNTRIED, AZURE), (UNTRIED, GCP), (INVALID, AWS), (INVALID, AZURE), (INVALID, GCP)],
        ..States::provisioned_within(minutes(10))
    }),
    terraform: &["confluent_byok_key"],
    ..Table::new("EncryptionKey", "an encryption key", Collection::new("byok/v1/keys", ADMIN))
};
