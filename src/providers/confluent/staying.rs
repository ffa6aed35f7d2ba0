//! The types of Confluent's Terraform provider that have no kind on purpose, and why.

pub const TYPES: &[(&[&str], &str)] = &[
    (
        &[
            "confluent_tag",
            "confluent_tag_binding",
            "confluent_business_metadata",
            "confluent_business_metadata_binding",
            "confluent_catalog_entity_attributes",
        ],
        "reconcile does not manage the data catalog",
    ),
    (&["confluent_schema_registry_dek"], "reconcile does not handle data keys, which clients make for themselves"),
    (&["confluent_invitation"], "reconcile does not invite people, since an accepted invitation cannot be taken back"),
    (&["confluent_rtce_topic"], "reconcile does not manage the Real-Time Context Engine"),
    (&["confluent_flink_materialized_table"], "reconcile does not manage Flink's materialized tables"),
    (
        &["confluent_flink_compute_pool_config"],
        "reconcile does not manage an organisation's defaults for compute pools",
    ),
    (
        &["confluent_provider_integration_setup", "confluent_provider_integration_authorization"],
        "reconcile does not make the integrations that are set up and authorised in two steps",
    ),
    (&["confluent_tf_importer"], "it only writes Terraform's files, and `reconcile adopt --discover` does that job"),
];
