//! Networks and attachments, and what connects to them.

use serde_json::{Value, json};

use super::gateways::GATEWAYS;
use super::{
    ACCOUNT, AWS_SERVICE, AZURE_ALIAS, AZURE_SERVICE, BY_NAME, CLOUD_KIND, GCP_SERVICE, NETWORK, NETWORKING, PROJECT,
    QUALIFIER, SETTLING, SUBSCRIPTION, admit_under,
};
use crate::sandbox::cloud::Cloud;
use crate::sandbox::confluent::control::shapes::Showing;
use crate::sandbox::confluent::control::store::{self, Made, Stored, all, named};
use crate::sandbox::confluent::control::table::{
    Collection, ENVIRONMENT, FOR_EVER, NAME, Outcome, Update, Variant, Variants, prefix_length, require, set,
    set_default, text, texts,
};
use crate::units::seconds;

const DOMAIN: &str = "{id}.{region}.{cloud}.confluent.cloud";
const BY_PLACE: &[(&str, &str, bool)] =
    &[BY_NAME, ("spec.cloud", "/spec/cloud", false), ("spec.region", "/spec/region", false)];
const TYPES: &str = "/spec/connection_types";
const SERVICE: &str = "/spec/network_link_service/id";
const ATTACHMENT: &str = "/spec/private_link_attachment/id";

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

pub const NETWORKS: Collection = Collection {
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

pub const PEERINGS: Collection = Collection {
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

pub const TRANSIT_GATEWAY_ATTACHMENTS: Collection = Collection {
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

pub const PRIVATE_LINK_ACCESSES: Collection = Collection {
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

pub const LINK_SERVICES: Collection = Collection {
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

pub const LINK_ENDPOINTS: Collection = Collection {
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

pub const ATTACHMENTS: Collection = Collection {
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

pub const CONNECTIONS: Collection = Collection {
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
