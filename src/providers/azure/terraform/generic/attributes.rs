//! What becomes of each attribute. Those that repeat a part of the id count as computed.

use serde_json::Value;

use crate::resource::{TerraformType, Unsupported};

pub const TYPES: &[TerraformType] = &[
    TerraformType {
        names: &["azurerm_virtual_network"],
        carried: &[
            "id",
            "location",
            "tags",
            "address_space",
            "dns_servers",
            "flow_timeout_in_minutes",
            "ddos_protection_plan.id",
            "ddos_protection_plan.enable",
            "encryption.enforcement",
            "private_endpoint_vnet_policies",
            "subnet",
        ],
        computed: &["name", "resource_group_name", "guid"],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::minor(&["bgp_community", "edge_zone", "ip_address_pool"])],
    },
    TerraformType {
        names: &["azurerm_subnet"],
        carried: &[
            "id",
            "address_prefixes",
            "service_endpoints",
            "service_endpoint.service",
            "service_endpoint_policy_ids",
            "delegation.name",
            "delegation.service_delegation.name",
            "private_endpoint_network_policies",
            "private_link_service_network_policies_enabled",
            "default_outbound_access_enabled",
        ],
        computed: &["name", "resource_group_name", "virtual_network_name", "delegation.service_delegation.actions"],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::minor(&["ip_address_pool", "sharing_scope", "network_security_group_id", "route_table_id"]),
        ],
    },
    TerraformType {
        names: &["azurerm_virtual_network_peering"],
        carried: &[
            "id",
            "remote_virtual_network_id",
            "allow_virtual_network_access",
            "allow_forwarded_traffic",
            "allow_gateway_transit",
            "use_remote_gateways",
            "peer_complete_virtual_networks_enabled",
            "only_ipv6_peering_enabled",
            "local_subnet_names",
            "remote_subnet_names",
        ],
        computed: &["name", "resource_group_name", "virtual_network_name"],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::minor(&["triggers"])],
    },
    TerraformType {
        names: &["azurerm_private_endpoint"],
        carried: &[
            "id",
            "location",
            "tags",
            "subnet_id",
            "custom_network_interface_name",
            "ip_configuration",
            "private_service_connection",
            "private_dns_zone_group",
            "private_dns_zone_configs",
        ],
        computed: &["name", "resource_group_name", "network_interface", "custom_dns_configs"],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::minor(&["edge_zone"])],
    },
    TerraformType {
        names: &["azurerm_private_dns_zone"],
        carried: &["id", "tags"],
        computed: &[
            "name",
            "resource_group_name",
            "number_of_record_sets",
            "max_number_of_record_sets",
            "max_number_of_virtual_network_links",
            "max_number_of_virtual_network_links_with_registration",
        ],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::minor(&["soa_record"]).when(|_, soa| is_tuned(&soa[0]))],
    },
    TerraformType {
        names: &["azurerm_private_dns_zone_virtual_network_link"],
        carried: &["id", "tags", "virtual_network_id", "registration_enabled", "resolution_policy"],
        computed: &["name", "resource_group_name", "private_dns_zone_name", "private_dns_zone_id"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &[
            "azurerm_private_dns_a_record",
            "azurerm_private_dns_aaaa_record",
            "azurerm_private_dns_cname_record",
            "azurerm_private_dns_mx_record",
            "azurerm_private_dns_ptr_record",
            "azurerm_private_dns_srv_record",
            "azurerm_private_dns_txt_record",
        ],
        carried: &["id", "tags", "ttl", "records", "record"],
        computed: &["name", "resource_group_name", "zone_name", "private_dns_zone_id", "fqdn"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azurerm_user_assigned_identity"],
        carried: &["id", "location", "tags", "isolation_scope"],
        computed: &["name", "resource_group_name", "principal_id", "client_id", "tenant_id"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azurerm_federated_identity_credential"],
        carried: &["id", "issuer", "subject", "audience"],
        computed: &["name", "resource_group_name", "parent_id", "user_assigned_identity_id"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azurerm_role_assignment"],
        carried: &[
            "id",
            "role_definition_id",
            "principal_id",
            "principal_type",
            "description",
            "condition",
            "condition_version",
            "delegated_managed_identity_resource_id",
        ],
        computed: &["name", "scope", "role_definition_name", "skip_service_principal_aad_check"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azurerm_management_lock"],
        carried: &["id", "lock_level", "notes"],
        computed: &["name", "scope"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azurerm_monitor_diagnostic_setting"],
        carried: &[
            "id",
            "log_analytics_workspace_id",
            "storage_account_id",
            "eventhub_authorization_rule_id",
            "eventhub_name",
            "partner_solution_id",
            "log_analytics_destination_type",
            "enabled_log.category",
            "enabled_log.category_group",
            "enabled_metric.category",
            "metric.category",
            "metric.enabled",
        ],
        computed: &["name", "target_resource_id"],
        unsupported: &[Unsupported::TIMEOUTS],
    },
    TerraformType {
        names: &["azapi_resource"],
        carried: &["id", "type", "location", "tags", "body", "identity.type", "identity.identity_ids"],
        computed: &[
            "name",
            "parent_id",
            "output",
            "identity.principal_id",
            "identity.tenant_id",
            "schema_validation_enabled",
            "ignore_casing",
            "ignore_missing_property",
            "ignore_null_property",
        ],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::vital(&["sensitive_body", "sensitive_body_version"]),
            // Someone else owns a part of the body, which the spec would claim.
            Unsupported::vital(&["ignore_body_changes", "ignore_other_items_in_list"]),
            // They may change what a request does.
            Unsupported::vital(&["create_headers", "update_headers", "delete_headers"]),
            Unsupported::vital(&["create_query_parameters", "update_query_parameters", "delete_query_parameters"]),
        ],
    },
];

/// Every zone has this record, and the state holds it even where Azure's defaults apply.
fn is_tuned(soa: &Value) -> bool {
    let defaults =
        [("expire_time", 2_419_200), ("minimum_ttl", 10), ("refresh_time", 3600), ("retry_time", 300), ("ttl", 3600)];
    soa["email"].as_str().is_some_and(|email| email != "azureprivatedns-host.microsoft.com")
        || defaults.iter().any(|(key, usual)| soa[*key].as_i64().is_some_and(|value| value != *usual))
}
