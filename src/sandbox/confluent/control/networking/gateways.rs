//! Gateways, with their access points and their DNS.

use super::{
    ACCOUNT, AWS_SERVICE, AZURE_ALIAS, AZURE_SERVICE, BY_NAME, CONFIG_KIND, GATEWAY, GCP_SERVICE, NETWORKING, PROJECT,
    QUALIFIER, SETTLING, SUBSCRIPTION, admit_under,
};
use crate::sandbox::confluent::control::clusters::CLUSTERS;
use crate::sandbox::confluent::control::store::all;
use crate::sandbox::confluent::control::table::{
    Collection, ENVIRONMENT, NAME, PARENT, Update, Variant, Variants, require, set_default, text,
};

const fn by_config(outputs_in: &'static str, all: &'static [Variant]) -> Option<Variants> {
    Some(Variants { by: CONFIG_KIND, qualifier: "", outputs_in, all })
}

const REGION: &[&str] = &["region"];

pub const GATEWAYS: Collection = Collection {
    path: "networking/v1/gateways",
    kind: "Gateway",
    scripted_as: "Gateway",
    prefix: "gw-",
    crn: "environment={/spec/environment/id}/gateway={id}",
    filters: &[BY_NAME, ("spec.config.region", "/spec/config/region", false)],
    page: (100, 100),
    variants: by_config(
        "/status/cloud_gateway",
        &[
            Variant("AwsPeeringGatewaySpec", REGION, &[]),
            Variant("AzurePeeringGatewaySpec", REGION, &[]),
            Variant(
                "GcpPeeringGatewaySpec",
                REGION,
                &[
                    ("kind", "GcpPeeringGatewayStatus"),
                    ("iam_principal", "{id}@confluent-sandbox.iam.gserviceaccount.com"),
                ],
            ),
            Variant(
                "AwsEgressPrivateLinkGatewaySpec",
                REGION,
                &[
                    ("kind", "AwsEgressPrivateLinkGatewayStatus"),
                    ("principal_arn", "arn:aws:iam::000000000000:role/{id}"),
                ],
            ),
            Variant(
                "AwsIngressPrivateLinkGatewaySpec",
                REGION,
                &[("kind", "AwsIngressPrivateLinkGatewayStatus"), ("vpc_endpoint_service_name", AWS_SERVICE)],
            ),
            Variant(
                "AwsPrivateNetworkInterfaceGatewaySpec",
                &["region", "zones/0"],
                &[("kind", "AwsPrivateNetworkInterfaceGatewayStatus"), ("account", ACCOUNT)],
            ),
            Variant(
                "AzureEgressPrivateLinkGatewaySpec",
                REGION,
                &[("kind", "AzureEgressPrivateLinkGatewayStatus"), ("subscription", SUBSCRIPTION)],
            ),
            Variant(
                "AzureIngressPrivateLinkGatewaySpec",
                REGION,
                &[
                    ("kind", "AzureIngressPrivateLinkGatewayStatus"),
                    ("private_link_service_alias", AZURE_ALIAS),
                    ("private_link_service_resource_id", AZURE_SERVICE),
                ],
            ),
            Variant(
                "GcpEgressPrivateServiceConnectGatewaySpec",
                REGION,
                &[("kind", "GcpEgressPrivateServiceConnectGatewayStatus"), ("project", PROJECT)],
            ),
            Variant(
                "GcpIngressPrivateServiceConnectGatewaySpec",
                REGION,
                &[
                    ("kind", "GcpIngressPrivateServiceConnectGatewayStatus"),
                    ("private_service_connect_service_attachment", GCP_SERVICE),
                ],
            ),
        ],
    ),
    goes_with: &[PARENT],
    settles: Some(|cloud, gateway| {
        let used = all(cloud, &ACCESS_POINTS).any(|point| point.text(GATEWAY) == gateway.id);
        if used || !gateway.text(PARENT).is_empty() { "READY" } else { "CREATED" }
    }),
    ..SETTLING
};

const ON_GATEWAY: Collection = Collection {
    filters: &[BY_NAME, ("spec.gateway", GATEWAY, false)],
    required: &[GATEWAY],
    uses: &[GATEWAY],
    admit: |cloud, _, body| admit_under(cloud, body, GATEWAY),
    ..NETWORKING
};

pub const ACCESS_POINTS: Collection = Collection {
    path: "networking/v1/access-points",
    kind: "AccessPoint",
    scripted_as: "AccessPoint",
    prefix: "ap-",
    crn: "environment={/spec/environment/id}/gateway={/spec/gateway/id}/access-point={id}",
    variants: by_config(
        "/status/config",
        &[
            Variant("AwsPrivateNetworkInterface", &["network_interfaces/0", "account"], &[]),
            Variant(
                "AwsEgressPrivateLinkEndpoint",
                &["vpc_endpoint_service_name"],
                &[
                    ("kind", "AwsEgressPrivateLinkEndpointStatus"),
                    ("vpc_endpoint_id", "vpce-{number}"),
                    ("vpc_endpoint_dns_name", "*.vpce-{number}.{region}.vpce.amazonaws.com"),
                ],
            ),
            Variant(
                "AwsIngressPrivateLinkEndpoint",
                &["vpc_endpoint_id"],
                &[
                    ("kind", "AwsIngressPrivateLinkEndpointStatus"),
                    ("vpc_endpoint_service_name", AWS_SERVICE),
                    ("vpc_endpoint_id", "{/spec/config/vpc_endpoint_id}"),
                    ("dns_domain", "{id}.{region}.aws.accesspoint.confluent.cloud"),
                ],
            ),
            Variant(
                "AzureEgressPrivateLinkEndpoint",
                &["private_link_service_resource_id"],
                &[
                    ("kind", "AzureEgressPrivateLinkEndpointStatus"),
                    (
                        "private_endpoint_resource_id",
                        "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/confluent/providers/Microsoft.Network/privateEndpoints/{id}",
                    ),
                    ("private_endpoint_domain", "{id}.privatelink.invalid"),
                    ("private_endpoint_ip_address", "10.2.0.68"),
                ],
            ),
            Variant(
                "AzureIngressPrivateLinkEndpoint",
                &["private_endpoint_resource_id"],
                &[
                    ("kind", "AzureIngressPrivateLinkEndpointStatus"),
                    ("private_link_service_alias", AZURE_ALIAS),
                    ("private_link_service_resource_id", AZURE_SERVICE),
                    ("private_endpoint_resource_id", "{/spec/config/private_endpoint_resource_id}"),
                    ("dns_domain", "{id}.{region}.azure.accesspoint.confluent.cloud"),
                ],
            ),
            Variant(
                "GcpEgressPrivateServiceConnectEndpoint",
                &["private_service_connect_endpoint_target"],
                &[
                    ("kind", "GcpEgressPrivateServiceConnectEndpointStatus"),
                    ("private_service_connect_endpoint_connection_id", "1{number}"),
                    ("private_service_connect_endpoint_name", "{id}"),
                    ("private_service_connect_endpoint_ip_address", "10.2.0.68"),
                ],
            ),
            Variant(
                "GcpIngressPrivateServiceConnectEndpoint",
                &["private_service_connect_connection_id"],
                &[
                    ("kind", "GcpIngressPrivateServiceConnectEndpointStatus"),
                    ("private_service_connect_service_attachment", GCP_SERVICE),
                    ("private_service_connect_connection_id", "{/spec/config/private_service_connect_connection_id}"),
                    ("dns_domain", "{id}.{region}.gcp.accesspoint.confluent.cloud"),
                ],
            ),
        ],
    ),
    update: Update::Patch(&[
        NAME,
        "/spec/config/network_interfaces",
        "/spec/config/egress_routes",
        "/spec/config/target_system",
    ]),
    admit: |cloud, _, body| {
        if text(body, CONFIG_KIND) == "AwsEgressPrivateLinkEndpoint" {
            set_default(body, "/spec/config/enable_high_availability", false);
        }
        admit_under(cloud, body, GATEWAY)
    },
    ..ON_GATEWAY
};

const DNS: Collection = Collection {
    states: SETTLING.states,
    settles: Some(|cloud, dns| {
        let has_cluster = all(cloud, &CLUSTERS).any(|cluster| cluster.text(ENVIRONMENT) == dns.text(ENVIRONMENT));
        if has_cluster { "READY" } else { "CREATED" }
    }),
    ..ON_GATEWAY
};

pub const DNS_FORWARDERS: Collection = Collection {
    path: "networking/v1/dns-forwarders",
    kind: "DnsForwarder",
    scripted_as: "DnsForwarder",
    prefix: "dnsf-",
    crn: "environment={/spec/environment/id}/gateway={/spec/gateway/id}/dns-forwarder={id}",
    filters: &[],
    longest: &[("/spec/domains", 10), ("/spec/config/dns_server_ips", 3)],
    variants: Some(Variants {
        by: CONFIG_KIND,
        qualifier: QUALIFIER,
        outputs_in: "/status",
        all: &[Variant("ForwardViaIp", &["dns_server_ips/0"], &[]), Variant("ForwardViaGcpDnsZones", &[], &[])],
    }),
    update: Update::Patch(&[NAME, "/spec/domains", "/spec/config"]),
    admit: |cloud, _, body| {
        require(body["spec"]["domains"].is_array(), 400, "domains is required")?;
        let complete =
            text(body, CONFIG_KIND) == "ForwardViaIp" || body["spec"]["config"]["domain_mappings"].is_object();
        require(complete, 400, "domain_mappings is required")?;
        admit_under(cloud, body, GATEWAY)
    },
    ..DNS
};

pub const DNS_RECORDS: Collection = Collection {
    path: "networking/v1/dns-records",
    kind: "DnsRecord",
    scripted_as: "DnsRecord",
    prefix: "dnsrec-",
    crn: "environment={/spec/environment/id}/gateway={/spec/gateway/id}/dns-record={id}",
    required: &[GATEWAY, "/spec/domain"],
    variants: by_config("/status", &[Variant("PrivateLinkAccessPoint", &["resource_id"], &[])]),
    update: Update::Patch(&[NAME, "/spec/config"]),
    uses: &[GATEWAY, "/spec/config/resource_id"],
    ..DNS
};
