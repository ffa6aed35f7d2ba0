//! The `properties` that azurerm's attributes stand for. What is unset is null, and is dropped from the spec.

use serde_json::{Value, json};

use crate::resource::Instance;

pub fn of(instance: &Instance) -> Value {
    let get = |path: &str| instance.get(path);
    let if_on = |path: &str| instance.is_on(path).then_some(true);
    match instance.resource_type.as_str() {
        "azurerm_virtual_network" => json!({
            "addressSpace": { "addressPrefixes": get("address_space") },
            "dhcpOptions": { "dnsServers": get("dns_servers") },
            "flowTimeoutInMinutes": instance.number("flow_timeout_in_minutes").filter(|minutes| *minutes > 0),
            "ddosProtectionPlan": { "id": get("ddos_protection_plan.id") },
            "enableDdosProtection": if_on("ddos_protection_plan.enable"),
            "encryption": instance.text("encryption.enforcement").map(|it| json!({ "enabled": true, "enforcement": it })),
            "privateEndpointVNetPolicies": instance.text("private_endpoint_vnet_policies").filter(|it| *it != "Disabled"),
        }),
        "azurerm_subnet" => subnet(instance),
        "azurerm_private_endpoint" => private_endpoint(instance),
        "azurerm_private_dns_zone_virtual_network_link" => json!({
            "virtualNetwork": { "id": get("virtual_network_id") },
            "registrationEnabled": instance.is_on("registration_enabled"),
            "resolutionPolicy": get("resolution_policy"),
        }),
        "azurerm_virtual_network_peering" => json!({
            "remoteVirtualNetwork": { "id": get("remote_virtual_network_id") },
            "allowVirtualNetworkAccess": get("allow_virtual_network_access"),
            "allowForwardedTraffic": get("allow_forwarded_traffic"),
            "allowGatewayTransit": get("allow_gateway_transit"),
            "useRemoteGateways": get("use_remote_gateways"),
            "peerCompleteVnets": get("peer_complete_virtual_networks_enabled"),
            "enableOnlyIPv6Peering": if_on("only_ipv6_peering_enabled"),
            "localSubnetNames": get("local_subnet_names"),
            "remoteSubnetNames": get("remote_subnet_names"),
        }),
        other if other.ends_with("_record") => records(instance),
        "azurerm_user_assigned_identity" => json!({
            "isolationScope": get("isolation_scope"),
            "principalId": get("principal_id"),
            "clientId": get("client_id"),
        }),
        "azurerm_federated_identity_credential" => {
            json!({ "issuer": get("issuer"), "subject": get("subject"), "audiences": get("audience") })
        }
        "azurerm_role_assignment" => json!({
            "roleDefinitionId": get("role_definition_id"),
            "principalId": get("principal_id"),
            "principalType": get("principal_type"),
            "description": get("description"),
            "condition": get("condition"),
            "conditionVersion": get("condition_version"),
            "delegatedManagedIdentityResourceId": get("delegated_managed_identity_resource_id"),
        }),
        "azurerm_management_lock" => json!({ "level": get("lock_level"), "notes": get("notes") }),
        "azurerm_monitor_diagnostic_setting" => diagnostics(instance),
        _ => json!({}),
    }
}

fn each(list: &Value, convert: impl Fn(&Value) -> Value) -> Value {
    list.as_array().into_iter().flatten().map(convert).collect()
}

/// The known type picks its own list out of these.
fn records(instance: &Instance) -> Value {
    let (values, blocks) = (instance.get("records"), instance.get("record"));
    // azurerm cuts a long text into such pieces.
    let pieces = |block: &Value| {
        let letters = Vec::from_iter(block["value"].as_str().unwrap_or_default().chars());
        json!({ "value": Vec::from_iter(letters.chunks(254).map(String::from_iter)) })
    };
    json!({
        "ttl": instance.get("ttl"),
        "metadata": instance.get("tags"),
        "aRecords": each(values, |address| json!({ "ipv4Address": address })),
        "aaaaRecords": each(values, |address| json!({ "ipv6Address": address })),
        "ptrRecords": each(values, |host| json!({ "ptrdname": host })),
        "cnameRecord": { "cname": blocks },
        "mxRecords": blocks,
        "srvRecords": blocks,
        "txtRecords": each(blocks, pieces),
    })
}

fn subnet(instance: &Instance) -> Value {
    let get = |path: &str| instance.get(path);
    // Version 4 lists the services, and version 5 has a block for each.
    let services = match get("service_endpoint").is_array() {
        true => each(get("service_endpoint"), |block| json!({ "service": block["service"] })),
        false => each(get("service_endpoints"), |service| json!({ "service": service })),
    };
    let delegation = |it: &Value| json!({ "name": it["name"], "properties": { "serviceName": it["service_delegation"][0]["name"] } });
    json!({
        "addressPrefixes": get("address_prefixes"),
        "serviceEndpoints": services,
        "serviceEndpointPolicies": each(get("service_endpoint_policy_ids"), |id| json!({ "id": id })),
        "delegations": each(get("delegation"), delegation),
        "privateEndpointNetworkPolicies": get("private_endpoint_network_policies"),
        "privateLinkServiceNetworkPolicies": (get("private_link_service_network_policies_enabled") == false).then_some("Disabled"),
        "defaultOutboundAccess": (get("default_outbound_access_enabled") == false).then_some(false),
    })
}

fn private_endpoint(instance: &Instance) -> Value {
    let of_connection = |key: &str| instance.text(&format!("private_service_connection.{key}"));
    let connection = json!({ "name": of_connection("name"), "properties": {
        "privateLinkServiceId": of_connection("private_connection_resource_id").or(of_connection("private_connection_resource_alias")),
        "groupIds": instance.get("private_service_connection.subresource_names"),
        "requestMessage": of_connection("request_message"),
    } });
    let list = match instance.is_on("private_service_connection.is_manual_connection") {
        true => "manualPrivateLinkServiceConnections",
        false => "privateLinkServiceConnections",
    };
    let address = |it: &Value| {
        json!({ "name": it["name"], "properties": {
            "privateIPAddress": it["private_ip_address"], "groupId": it["subresource_name"], "memberName": it["member_name"],
        } })
    };
    json!({
        "subnet": { "id": instance.get("subnet_id") },
        list: [connection],
        "ipConfigurations": each(instance.get("ip_configuration"), address),
        "customNetworkInterfaceName": instance.get("custom_network_interface_name"),
    })
}

fn diagnostics(instance: &Instance) -> Value {
    let get = |path: &str| instance.get(path);
    let category = |it: &Value| json!({ "category": it["category"], "categoryGroup": it["category_group"], "enabled": it["enabled"] != false });
    let metrics = if get("enabled_metric")[0].is_null() { get("metric") } else { get("enabled_metric") };
    json!({
        "workspaceId": get("log_analytics_workspace_id"),
        "storageAccountId": get("storage_account_id"),
        "eventHubAuthorizationRuleId": get("eventhub_authorization_rule_id"),
        "eventHubName": get("eventhub_name"),
        "marketplacePartnerId": get("partner_solution_id"),
        "logAnalyticsDestinationType": get("log_analytics_destination_type"),
        "logs": each(get("enabled_log"), category),
        "metrics": each(metrics, category),
    })
}
