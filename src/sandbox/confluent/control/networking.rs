//! Networks and gateways, and what connects to them.

use serde_json::{Value, json};

use super::clusters::CLUSTERS;
use super::shapes::{SETTLED, Showing};
use super::store::{self, Made, Stored, all, named};
use super::table::{
    Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, PARENT, PLAIN, Update, Variant, Variants, prefix_length, require,
    set, set_default, text, texts,
};
use crate::sandbox::cloud::Cloud;
use crate::units::seconds;

pub const ROWS: &[&Collection] = &[
    &NETWORKS,
    &PEERINGS,
    &TRANSIT_GATEWAY_ATTACHMENTS,
    &PRIVATE_LINK_ACCESSES,
    &LINK_SERVICES,
    &LINK_ENDPOINTS,
    &ATTACHMENTS,
    &CONNECTIONS,
    &GATEWAYS,
    &ACCESS_POINTS,
    &DNS_FORWARDERS,
    &DNS_RECORDS,
];

pub const NETWORK: &str = "/spec/network/id";
pub const GATEWAY: &str = "/spec/gateway/id";
const ATTACHMENT: &str = "/spec/private_link_attachment/id";
const SERVICE: &str = "/spec/network_link_service/id";
const TYPES: &str = "/spec/connection_types";
const CLOUD_KIND: &str = "/spec/cloud/kind";
const CONFIG_KIND: &str = "/spec/config/kind";
/// As the recorded replies of the older routes have it.
const QUALIFIER: &str = "networking.v1.";

const BY_NAME: (&str, &str, bool) = ("spec.display_name", NAME, false);
const BY_PLACE: &[(&str, &str, bool)] =
    &[BY_NAME, ("spec.cloud", "/spec/cloud", false), ("spec.region", "/spec/region", false)];

const ACCOUNT: &str = "000000000000";
const SUBSCRIPTION: &str = "00000000-0000-4000-8000-000000000000";
const PROJECT: &str = "confluent-sandbox";
const DOMAIN: &str = "{id}.{region}.{cloud}.confluent.cloud";
const AWS_SERVICE: &str = "com.amazonaws.vpce.{region}.vpce-svc-{number}";
const AZURE_ALIAS: &str = "pls-{number}.{region}.azure.privatelinkservice";
const AZURE_SERVICE: &str = "/subscriptions/00000000-0000-4000-8000-000000000000/resourceGroups/confluent/providers/Microsoft.Network/privateLinkServices/pls-{number}";
const GCP_SERVICE: &str = "projects/confluent-sandbox/regions/{region}/serviceAttachments/psc-{number}";

const NETWORKING: Collection = Collection {
    environment: Some(ENVIRONMENT),
    update: Update::Patch(&[NAME]),
    states: &[("PROVISIONING", seconds(10)), ("READY", FOR_EVER)],
    has_phase: true,
    lingers: true,
    ..PLAIN
};

const SETTLING: Collection = Collection { states: &[("PROVISIONING", seconds(10)), (SETTLED, FOR_EVER)], ..NETWORKING };

const IN_NETWORK: Collection = Collection {
    filters: &[BY_NAME, ("spec.network", NETWORK, false)],
    page: (10, 1000),
    required: &[NETWORK],
    uses: &[NETWORK],
    ..NETWORKING
};

/// Nobody accepts it in the other cloud, unless a scenario does.
const TO_ACCEPT: Collection =
    Collection { states: &[("PROVISIONING", seconds(10)), ("PENDING_ACCEPT", FOR_EVER)], ..IN_NETWORK };

const NETWORKS: Collection = Collection {
    path: "networking/v1/networks",
    kind: "Network",
    scripted_as: "ConfluentNetwork",
    prefix: "n-",
    crn: "environment={/spec/environment/id}/network={id}",
    filters: BY_PLACE,
    page: (10, 1000),
    required: &["/spec/region", "/spec/connection_types/0"],
    choices: &[
        (TYPES, &["PEERING", "TRANSITGATEWAY", "PRIVATELINK"]),
        ("/spec/dns_config/resolution", &["CHASED_PRIVATE", "PRIVATE"]),
    ],
    variants: Some(Variants {
        by: "/spec/cloud",
        qualifier: "",
        outputs_in: "/status/cloud",
        all: &[
            Variant("AWS", &[], &[("kind", "networking.v1.AwsNetwork"), ("vpc", "vpc-{number}"), ("account", ACCOUNT)]),
            Variant("GCP", &[], &[("kind", "networking.v1.GcpNetwork"), ("project", PROJECT), ("vpc_network", "{id}")]),
            Variant(
                "AZURE",
                &[],
                &[("kind", "networking.v1.AzureNetwork"), ("vnet", "{id}"), ("subscription", SUBSCRIPTION)],
            ),
        ],
    }),
    admit: admit_network,
    after: provide_gateway,
    show: show_network,
    ..NETWORKING
};

/// The three zones of an object's region, as its cloud writes them.
pub fn zones_in(body: &Value) -> Vec<String> {
    let region = text(body, "/spec/region");
    let initials: String = region.split('-').skip(1).filter_map(|word| word.chars().next()).collect();
    let zone = |(number, letter): (u8, char)| match text(body, "/spec/cloud") {
        "AWS" => format!("{}{initials}-az{number}", region.split('-').next().unwrap_or_default()),
        "GCP" => format!("{region}-{letter}"),
        _ => number.to_string(),
    };
    [(1, 'a'), (2, 'b'), (3, 'c')].map(zone).into()
}

fn is_routed(network: &Value) -> bool {
    texts(network, TYPES).iter().any(|it| *it != "PRIVATELINK")
}

fn supported(network: &Value) -> Vec<&str> {
    let mut types = texts(network, TYPES);
    if is_routed(network) && text(network, "/spec/cloud") == "AWS" {
        types.extend(["PEERING", "TRANSITGATEWAY"]);
    }
    types.sort_unstable();
    types.dedup();
    types
}

fn admit_network(_: &Cloud, _: Option<&Value>, body: &mut Value) -> Outcome {
    let each = body["spec"]["zones_info"].as_array().cloned().unwrap_or_default();
    let has_block = !is_routed(body) || !text(body, "/spec/cidr").is_empty() || !each.is_empty();
    require(has_block, 400, "cidr or zones_info is required for peering and transit gateways")?;
    let own = [(text(body, "/spec/cidr"), 16), (text(body, "/spec/reserved_cidr"), 24)];
    for (block, length) in own.into_iter().chain(each.iter().map(|zone| (text(zone, "/cidr"), 27))) {
        require(
            block.is_empty() || prefix_length(block) == Some(length),
            400,
            &format!("{block} must be a /{length}"),
        )?;
    }
    let named: Vec<String> = each.iter().map(|zone| text(zone, "/zone_id").to_owned()).collect();
    let zones = if named.is_empty() { zones_in(body) } else { named };
    set_default(body, "/spec/zones", zones);
    let three = texts(body, "/spec/zones").len() == 3 && matches!(each.len(), 0 | 3);
    require(three, 400, "A network has three zones")?;
    set_default(body, "/spec/cidr", if each.is_empty() { "10.1.0.0/16" } else { "255.254.0.0/16" });
    if !is_routed(body) {
        set_default(body, "/spec/dns_config/resolution", "CHASED_PRIVATE");
    } else if text(body, "/spec/cloud") == "AWS" {
        set_default(body, "/spec/reserved_cidr", "172.20.255.0/24");
    }
    Ok(())
}

/// A network comes with a gateway, which is listed among the others.
fn provide_gateway(cloud: &mut Cloud, before: Option<&Value>, network: &mut Stored) -> Outcome {
    if before.is_some() {
        return Ok(());
    }
    let kind = match (network.text("/spec/cloud"), is_routed(&network.body)) {
        ("AWS", true) => "AwsPeeringGatewaySpec",
        ("AWS", false) => "AwsEgressPrivateLinkGatewaySpec",
        ("GCP", true) => "GcpPeeringGatewaySpec",
        ("GCP", false) => "GcpEgressPrivateServiceConnectGatewaySpec",
        (_, true) => "AzurePeeringGatewaySpec",
        (_, false) => "AzureEgressPrivateLinkGatewaySpec",
    };
    let environment = network.text(ENVIRONMENT).to_owned();
    let config = json!({ "kind": kind, "region": network.text("/spec/region") });
    let body = json!({ "parent": network.id, "spec": { "config": config, "environment": { "id": environment } } });
    let gateway = store::create(cloud, &GATEWAYS, body, Made::LongAgo)?;
    set(&mut network.body, "/spec/gateway", json!({ "id": gateway.id, "environment": environment }));
    Ok(())
}

fn show_network(it: &Showing, object: &mut Value) {
    let body = &it.stored.body;
    let connected = |collection| all(it.cloud, collection).any(|other| other.text(NETWORK) == it.stored.id);
    let ways = [
        ("PEERING", &PEERINGS),
        ("TRANSITGATEWAY", &TRANSIT_GATEWAY_ATTACHMENTS),
        ("PRIVATELINK", &PRIVATE_LINK_ACCESSES),
    ];
    let status = &mut object["status"];
    status["supported_connection_types"] = supported(body).into();
    status["active_connection_types"] = ways.iter().filter(|way| connected(way.1)).map(|way| way.0).collect();
    if !it.is_provisioned() {
        return;
    }
    let by_zone = |value: &dyn Fn(&str) -> String| -> Value {
        texts(body, "/spec/zones").into_iter().map(|zone| (zone, value(zone))).collect()
    };
    let suffixed = |template: &str| by_zone(&|zone| format!("{}-{zone}", it.fill(template)));
    let (domain, on_azure) = (it.fill(DOMAIN), text(body, "/spec/cloud") == "AZURE");
    status["zonal_subdomains"] = by_zone(&|zone| format!("{}{zone}.{domain}", if on_azure { "az" } else { "" }));
    status["endpoint_suffix"] = format!(".{domain}").into();
    status["dns_domain"] = domain.into();
    match text(body, "/spec/cloud") {
        _ if !texts(body, TYPES).contains(&"PRIVATELINK") => {}
        "AWS" => status["cloud"]["private_link_endpoint_service"] = it.fill(AWS_SERVICE).into(),
        "GCP" => status["cloud"]["private_service_connect_service_attachments"] = suffixed(GCP_SERVICE),
        _ => {
            status["cloud"]["private_link_service_aliases"] =
                by_zone(&|zone| format!("az{zone}-{}", it.fill(AZURE_ALIAS)));
            status["cloud"]["private_link_service_resource_ids"] = suffixed(AZURE_SERVICE);
        }
    }
}

/// It must be in the environment and the cloud of what it connects to.
fn admit_under(cloud: &Cloud, body: &Value, pointer: &str) -> Outcome {
    let Some(parent) = named(cloud, body, pointer) else { return Ok(()) };
    let near = parent.text(ENVIRONMENT) == text(body, ENVIRONMENT);
    require(near, 422, &format!("{} is in another environment", parent.id))?;
    let cloud_of = |body: &Value| {
        let words = ["/spec/cloud", CLOUD_KIND, CONFIG_KIND].map(|pointer| text(body, pointer).to_lowercase());
        ["aws", "azure", "gcp"].into_iter().find(|cloud| words.iter().any(|word| word.starts_with(cloud)))
    };
    let fits = cloud_of(body).is_none_or(|own| Some(own) == cloud_of(&parent.body));
    require(fits, 422, &format!("{} is in another cloud", parent.id))
}

fn admit_connection(cloud: &Cloud, body: &Value, connection_type: &str) -> Outcome {
    let account = text(body, "/spec/cloud/account");
    let valid = account.is_empty() || (account.len() == 12 && account.bytes().all(|digit| digit.is_ascii_digit()));
    require(valid, 400, "account must be twelve digits")?;
    let valid = texts(body, "/spec/cloud/routes").into_iter().all(|route| prefix_length(route).is_some());
    require(valid, 400, "routes must be blocks of IPv4 addresses")?;
    let fits = named(cloud, body, NETWORK).is_none_or(|network| supported(&network.body).contains(&connection_type));
    require(fits, 422, &format!("The network does not support {connection_type}"))?;
    admit_under(cloud, body, NETWORK)
}

const fn by_cloud(all: &'static [Variant]) -> Option<Variants> {
    Some(Variants { by: CLOUD_KIND, qualifier: QUALIFIER, outputs_in: "/status/cloud", all })
}

const fn by_config(outputs_in: &'static str, all: &'static [Variant]) -> Option<Variants> {
    Some(Variants { by: CONFIG_KIND, qualifier: "", outputs_in, all })
}

const PEERINGS: Collection = Collection {
    path: "networking/v1/peerings",
    kind: "Peering",
    scripted_as: "Peering",
    prefix: "peer-",
    crn: "environment={/spec/environment/id}/network={/spec/network/id}/peering={id}",
    variants: by_cloud(&[
        Variant("AwsPeering", &["account", "vpc", "routes/0", "customer_region"], &[]),
        Variant("GcpPeering", &["project", "vpc_network"], &[]),
        Variant("AzurePeering", &["tenant", "vnet", "customer_region"], &[]),
    ]),
    admit: |cloud, _, body| {
        if text(body, CLOUD_KIND) == "GcpPeering" {
            set_default(body, "/spec/cloud/import_custom_routes", false);
        }
        admit_connection(cloud, body, "PEERING")
    },
    ..TO_ACCEPT
};

const TRANSIT_GATEWAY_ATTACHMENTS: Collection = Collection {
    path: "networking/v1/transit-gateway-attachments",
    kind: "TransitGatewayAttachment",
    scripted_as: "TransitGatewayAttachment",
    prefix: "tgwa-",
    crn: "environment={/spec/environment/id}/network={/spec/network/id}/transit-gateway-attachment={id}",
    variants: by_cloud(&[Variant(
        "AwsTransitGatewayAttachment",
        &["ram_share_arn", "transit_gateway_id", "routes/0"],
        &[
            ("kind", "networking.v1.AwsTransitGatewayAttachmentStatus"),
            ("transit_gateway_attachment_id", "tgw-attach-{number}"),
        ],
    )]),
    admit: |cloud, _, body| admit_connection(cloud, body, "TRANSITGATEWAY"),
    ..TO_ACCEPT
};

const PRIVATE_LINK_ACCESSES: Collection = Collection {
    path: "networking/v1/private-link-accesses",
    kind: "PrivateLinkAccess",
    scripted_as: "PrivateLinkAccess",
    prefix: "pla-",
    crn: "environment={/spec/environment/id}/network={/spec/network/id}/private-link-access={id}",
    variants: by_cloud(&[
        Variant("AwsPrivateLinkAccess", &["account"], &[]),
        Variant("AzurePrivateLinkAccess", &["subscription"], &[]),
        Variant("GcpPrivateServiceConnectAccess", &["project"], &[]),
    ]),
    admit: |cloud, _, body| admit_connection(cloud, body, "PRIVATELINK"),
    ..IN_NETWORK
};

const LINK_SERVICES: Collection = Collection {
    path: "networking/v1/network-link-services",
    kind: "NetworkLinkService",
    scripted_as: "NetworkLinkService",
    prefix: "nls-",
    crn: "environment={/spec/environment/id}/network={/spec/network/id}/network-link-service={id}",
    update: Update::Patch(&[NAME, "/spec/description", "/spec/accept/environments", "/spec/accept/networks"]),
    states: &[("READY", FOR_EVER)],
    lingers: false,
    admit: |cloud, _, body| admit_under(cloud, body, NETWORK),
    ..IN_NETWORK
};

const LINK_ENDPOINTS: Collection = Collection {
    path: "networking/v1/network-link-endpoints",
    kind: "NetworkLinkEndpoint",
    scripted_as: "NetworkLinkEndpoint",
    prefix: "nle-",
    crn: "environment={/spec/environment/id}/network={/spec/network/id}/network-link-endpoint={id}",
    filters: &[BY_NAME, ("spec.network", NETWORK, false), ("spec.network_link_service", SERVICE, false)],
    required: &[NETWORK, SERVICE],
    update: Update::Patch(&[NAME, "/spec/description"]),
    uses: &[NETWORK, SERVICE],
    states: SETTLING.states,
    settles: Some(|cloud, endpoint| {
        let accepts = |service: Stored| {
            texts(&service.body, "/spec/accept/environments").contains(&endpoint.text(ENVIRONMENT))
                || texts(&service.body, "/spec/accept/networks").contains(&endpoint.text(NETWORK))
        };
        if named(cloud, &endpoint.body, SERVICE).is_some_and(accepts) { "READY" } else { "PENDING_ACCEPT" }
    }),
    admit: |cloud, _, body| admit_under(cloud, body, NETWORK),
    ..IN_NETWORK
};

const ATTACHMENTS: Collection = Collection {
    path: "networking/v1/private-link-attachments",
    kind: "PrivateLinkAttachment",
    scripted_as: "PrivateLinkAttachment",
    prefix: "platt-",
    crn: "environment={/spec/environment/id}/private-link-attachment={id}",
    filters: BY_PLACE,
    required: &["/spec/region"],
    variants: Some(Variants {
        by: "/spec/cloud",
        qualifier: "",
        outputs_in: "/status",
        all: &[
            Variant(
                "AWS",
                &[],
                &[
                    ("cloud/kind", "networking.v1.AwsPrivateLinkAttachmentStatus"),
                    ("cloud/vpc_endpoint_service/vpc_endpoint_service_name", AWS_SERVICE),
                    ("dns_domain", DOMAIN),
                ],
            ),
            Variant(
                "AZURE",
                &[],
                &[
                    ("cloud/kind", "networking.v1.AzurePrivateLinkAttachmentStatus"),
                    ("cloud/private_link_service/private_link_service_alias", AZURE_ALIAS),
                    ("cloud/private_link_service/private_link_service_resource_id", AZURE_SERVICE),
                    ("dns_domain", DOMAIN),
                ],
            ),
            Variant(
                "GCP",
                &[],
                &[
                    ("cloud/kind", "networking.v1.GcpPrivateLinkAttachmentStatus"),
                    ("cloud/service_attachment/private_service_connect_service_attachment", GCP_SERVICE),
                    ("dns_domain", DOMAIN),
                ],
            ),
        ],
    }),
    settles: Some(|cloud, attachment| {
        let connected = all(cloud, &CONNECTIONS).any(|connection| connection.text(ATTACHMENT) == attachment.id);
        if connected { "READY" } else { "WAITING_FOR_CONNECTIONS" }
    }),
    ..SETTLING
};

const CONNECTIONS: Collection = Collection {
    path: "networking/v1/private-link-attachment-connections",
    kind: "PrivateLinkAttachmentConnection",
    scripted_as: "PrivateLinkConnection",
    prefix: "plattc-",
    crn: "environment={/spec/environment/id}/private-link-attachment={/spec/private_link_attachment/id}/private-link-attachment-connection={id}",
    filters: &[("spec.private_link_attachment", ATTACHMENT, false)],
    required: &[ATTACHMENT],
    variants: by_cloud(&[
        Variant(
            "AwsPrivateLinkAttachmentConnection",
            &["vpc_endpoint_id"],
            &[
                ("kind", "networking.v1.AwsPrivateLinkAttachmentConnectionStatus"),
                ("vpc_endpoint_service_name", AWS_SERVICE),
                ("vpc_endpoint_id", "{/spec/cloud/vpc_endpoint_id}"),
            ],
        ),
        Variant(
            "AzurePrivateLinkAttachmentConnection",
            &["private_endpoint_resource_id"],
            &[
                ("kind", "networking.v1.AzurePrivateLinkAttachmentConnectionStatus"),
                ("private_link_service_alias", AZURE_ALIAS),
                ("private_link_service_resource_id", AZURE_SERVICE),
                ("private_endpoint_resource_id", "{/spec/cloud/private_endpoint_resource_id}"),
            ],
        ),
        Variant(
            "GcpPrivateLinkAttachmentConnection",
            &["private_service_connect_connection_id"],
            &[
                ("kind", "networking.v1.GcpPrivateLinkAttachmentConnectionStatus"),
                ("private_service_connect_service_attachment", GCP_SERVICE),
                ("private_service_connect_connection_id", "{/spec/cloud/private_service_connect_connection_id}"),
            ],
        ),
    ]),
    uses: &[ATTACHMENT],
    admit: |cloud, _, body| admit_under(cloud, body, ATTACHMENT),
    ..NETWORKING
};

const REGION: &[&str] = &["region"];

const GATEWAYS: Collection = Collection {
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

const DNS_FORWARDERS: Collection = Collection {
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

const DNS_RECORDS: Collection = Collection {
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
