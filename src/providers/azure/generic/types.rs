//! What is known of particular types. Any other type works without a row, and is not discovered.

use super::id::parent_type;

pub const NETWORK: &str = "Microsoft.Network/virtualNetworks";
pub const SUBNET: &str = "Microsoft.Network/virtualNetworks/subnets";
pub const PRIVATE_ENDPOINT: &str = "Microsoft.Network/privateEndpoints";
pub const ROLE_ASSIGNMENT: &str = "Microsoft.Authorization/roleAssignments";
pub const LOCK: &str = "Microsoft.Authorization/locks";
pub const LOCK_VERSION: &str = "2020-05-01";
pub const DIAGNOSTICS: &str = "Microsoft.Insights/diagnosticSettings";

/// The properties of a network whose items are resources of their own.
pub const CHILD_LISTS: [&str; 2] = ["subnets", "virtualNetworkPeerings"];

/// The types that have a kind of their own, which knows what a change to them costs.
const KINDS: &[(&str, &str)] = &[
    ("Microsoft.Resources/resourceGroups", "ResourceGroup"),
    ("Microsoft.ContainerService/managedClusters", "AksCluster"),
    ("Microsoft.ContainerService/managedClusters/agentPools", "AksNodePool"),
    ("Microsoft.EventHub/namespaces", "EventHubNamespace"),
    ("Microsoft.EventHub/namespaces/eventhubs", "EventHub"),
    ("Microsoft.DBforPostgreSQL/flexibleServers", "PostgresServer"),
    ("Microsoft.DBforPostgreSQL/flexibleServers/administrators", "PostgresAdministrator"),
    ("Microsoft.DBforPostgreSQL/flexibleServers/configurations", "PostgresServer"),
    ("Microsoft.DBforPostgreSQL/flexibleServers/databases", "PostgresDatabase"),
    ("Microsoft.DBforPostgreSQL/flexibleServers/firewallRules", "PostgresFirewallRule"),
    ("Microsoft.DBforPostgreSQL/flexibleServers/virtualEndpoints", "PostgresVirtualEndpoint"),
];

pub fn own_kind(resource_type: &str) -> Option<&'static str> {
    KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(resource_type)).map(|(_, kind)| *kind)
}

pub struct KnownType {
    pub name: &'static str,
    pub api_version: &'static str,
    /// The properties that discovery writes into a spec.
    pub settings: &'static [&'static str],
    /// The properties that only Azure sets. An update leaves them out.
    pub read_only: &'static [&'static str],
    /// The fields that only a replace can change.
    pub fixed: &'static [&'static str],
    /// The outputs that an adopted one is given, with their properties.
    pub outputs: &'static [(&'static str, &'static str)],
    /// It is a detail of its parent, whose delete it does not hold back.
    pub goes_along: bool,
    pub terraform: Option<&'static str>,
}

const fn row(name: &'static str, api_version: &'static str, terraform: Option<&'static str>) -> KnownType {
    KnownType {
        name,
        api_version,
        terraform,
        settings: &[],
        read_only: &[],
        fixed: &[],
        outputs: &[],
        goes_along: false,
    }
}

const fn records(name: &'static str, settings: &'static [&'static str], terraform: &'static str) -> KnownType {
    KnownType {
        settings,
        read_only: &["fqdn", "isAutoRegistered"],
        goes_along: true,
        ..row(name, "2024-06-01", Some(terraform))
    }
}

/// The properties are those of Microsoft's schemas for these api-versions.
pub static KNOWN: &[KnownType] = &[
    KnownType {
        settings: &[
            "addressSpace",
            "dhcpOptions",
            "flowTimeoutInMinutes",
            "ddosProtectionPlan",
            "enableDdosProtection",
            "encryption",
            "privateEndpointVNetPolicies",
        ],
        read_only: &["flowLogs", "defaultPublicNatGateway"],
        ..row(NETWORK, "2025-01-01", Some("azurerm_virtual_network"))
    },
    KnownType {
        settings: &[
            "addressPrefix",
            "addressPrefixes",
            "networkSecurityGroup",
            "routeTable",
            "natGateway",
            "serviceEndpoints",
            "serviceEndpointPolicies",
            "delegations",
            "privateEndpointNetworkPolicies",
            "privateLinkServiceNetworkPolicies",
            "defaultOutboundAccess",
        ],
        read_only: &[
            "privateEndpoints",
            "ipConfigurations",
            "ipConfigurationProfiles",
            "resourceNavigationLinks",
            "serviceAssociationLinks",
            "purpose",
        ],
        ..row(SUBNET, "2025-01-01", Some("azurerm_subnet"))
    },
    KnownType {
        settings: &[
            "remoteVirtualNetwork",
            "allowVirtualNetworkAccess",
            "allowForwardedTraffic",
            "allowGatewayTransit",
            "useRemoteGateways",
            "peerCompleteVnets",
            "enableOnlyIPv6Peering",
            "localSubnetNames",
            "remoteSubnetNames",
        ],
        read_only: &["remoteVirtualNetworkEncryption"],
        fixed: &[
            "body.properties.remoteVirtualNetwork.id",
            "body.properties.peerCompleteVnets",
            "body.properties.enableOnlyIPv6Peering",
        ],
        ..row(
            "Microsoft.Network/virtualNetworks/virtualNetworkPeerings",
            "2025-01-01",
            Some("azurerm_virtual_network_peering"),
        )
    },
    KnownType {
        settings: &["securityRules"],
        read_only: &["defaultSecurityRules", "networkInterfaces", "subnets", "flowLogs"],
        ..row("Microsoft.Network/networkSecurityGroups", "2025-01-01", None)
    },
    KnownType {
        settings: &[
            "subnet",
            "privateLinkServiceConnections",
            "manualPrivateLinkServiceConnections",
            "ipConfigurations",
            "customNetworkInterfaceName",
        ],
        read_only: &["networkInterfaces"],
        fixed: &["body.properties.subnet.id", "body.properties.customNetworkInterfaceName"],
        ..row(PRIVATE_ENDPOINT, "2025-01-01", Some("azurerm_private_endpoint"))
    },
    KnownType {
        settings: &["privateDnsZoneConfigs"],
        goes_along: true,
        ..row("Microsoft.Network/privateEndpoints/privateDnsZoneGroups", "2025-01-01", None)
    },
    KnownType {
        read_only: &[
            "maxNumberOfRecordSets",
            "numberOfRecordSets",
            "maxNumberOfVirtualNetworkLinks",
            "numberOfVirtualNetworkLinks",
            "maxNumberOfVirtualNetworkLinksWithRegistration",
            "numberOfVirtualNetworkLinksWithRegistration",
            "internalId",
        ],
        ..row("Microsoft.Network/privateDnsZones", "2024-06-01", Some("azurerm_private_dns_zone"))
    },
    KnownType {
        settings: &["virtualNetwork", "registrationEnabled", "resolutionPolicy"],
        read_only: &["virtualNetworkLinkState"],
        fixed: &["body.properties.virtualNetwork.id"],
        ..row(
            "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
            "2024-06-01",
            Some("azurerm_private_dns_zone_virtual_network_link"),
        )
    },
    records("Microsoft.Network/privateDnsZones/A", &["ttl", "aRecords", "metadata"], "azurerm_private_dns_a_record"),
    records(
        "Microsoft.Network/privateDnsZones/AAAA",
        &["ttl", "aaaaRecords", "metadata"],
        "azurerm_private_dns_aaaa_record",
    ),
    records(
        "Microsoft.Network/privateDnsZones/CNAME",
        &["ttl", "cnameRecord", "metadata"],
        "azurerm_private_dns_cname_record",
    ),
    records("Microsoft.Network/privateDnsZones/MX", &["ttl", "mxRecords", "metadata"], "azurerm_private_dns_mx_record"),
    records(
        "Microsoft.Network/privateDnsZones/PTR",
        &["ttl", "ptrRecords", "metadata"],
        "azurerm_private_dns_ptr_record",
    ),
    records(
        "Microsoft.Network/privateDnsZones/SRV",
        &["ttl", "srvRecords", "metadata"],
        "azurerm_private_dns_srv_record",
    ),
    records(
        "Microsoft.Network/privateDnsZones/TXT",
        &["ttl", "txtRecords", "metadata"],
        "azurerm_private_dns_txt_record",
    ),
    KnownType {
        settings: &["isolationScope"],
        read_only: &["tenantId", "principalId", "clientId"],
        outputs: &[("principal_id", "principalId"), ("client_id", "clientId")],
        ..row("Microsoft.ManagedIdentity/userAssignedIdentities", "2024-11-30", Some("azurerm_user_assigned_identity"))
    },
    KnownType {
        settings: &["issuer", "subject", "audiences"],
        ..row(
            "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials",
            "2024-11-30",
            Some("azurerm_federated_identity_credential"),
        )
    },
    KnownType {
        settings: &[
            "roleDefinitionId",
            "principalId",
            "principalType",
            "description",
            "condition",
            "conditionVersion",
            "delegatedManagedIdentityResourceId",
        ],
        read_only: &["scope", "createdOn", "updatedOn", "createdBy", "updatedBy"],
        fixed: &["body.properties.principalId", "body.properties.roleDefinitionId"],
        ..row(ROLE_ASSIGNMENT, "2022-04-01", Some("azurerm_role_assignment"))
    },
    KnownType { settings: &["level", "notes"], ..row(LOCK, LOCK_VERSION, Some("azurerm_management_lock")) },
    KnownType {
        settings: &[
            "workspaceId",
            "storageAccountId",
            "eventHubAuthorizationRuleId",
            "eventHubName",
            "marketplacePartnerId",
            "logAnalyticsDestinationType",
            "logs",
            "metrics",
        ],
        ..row(DIAGNOSTICS, "2021-05-01-preview", Some("azurerm_monitor_diagnostic_setting"))
    },
];

pub fn known(resource_type: &str) -> Option<&'static KnownType> {
    KNOWN.iter().find(|known| known.name.eq_ignore_ascii_case(resource_type))
}

pub fn children_of(resource_type: &str) -> Vec<&'static KnownType> {
    let is_child =
        |it: &&KnownType| parent_type(it.name).is_some_and(|above| above.eq_ignore_ascii_case(resource_type));
    KNOWN.iter().filter(is_child).collect()
}
