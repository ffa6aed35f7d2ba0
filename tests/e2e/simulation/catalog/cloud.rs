//! The areas of Confluent Cloud's control plane, besides the estate.

use super::{Area, slot};

const CLOUD: &[(&str, &str)] = &[("cloud", "type: confluent-cloud, api_key: key, api_secret: $(secret.API)")];

pub const IDENTITY: Area = Area {
    connections: CLOUD,
    slots: &[
        slot(
            "IdentityProvider",
            "issuer",
            "cloud",
            &[],
            "issuer: 'https://id.invalid', jwks_uri: 'https://id.invalid/keys', description: edit <n>.",
        )
        .shows("edit <n>."),
        slot(
            "IdentityPool",
            "pipelines",
            "cloud",
            &["issuer"],
            "identity_provider: %issuer%, identity_claim: claims.sub, filter: 'claims.level == <n>'",
        )
        .shows("claims.level == <n>")
        .contested(),
        slot("GroupMapping", "analysts", "cloud", &[], "filter: 'true', description: edit <n>.")
            .shows("edit <n>.")
            .contested(),
        slot(
            "CertificateAuthority",
            "devices",
            "cloud",
            &[],
            "certificate_chain: <secret>, certificate_chain_filename: ca.pem, description: edit <n>.",
        )
        .shows("edit <n>."),
        slot(
            "CertificatePool",
            "scanners",
            "cloud",
            &["devices"],
            "certificate_authority: %devices%, external_identifier: CN, filter: 'true', description: edit <n>.",
        )
        .shows("edit <n>."),
        slot("IpGroup", "offices", "cloud", &[], "cidr_blocks: [192.0.2.<n>/32]").shows("192.0.2.<n>/32"),
        slot(
            "IpFilter",
            "gate",
            "cloud",
            &["offices"],
            "resource_group: multiple, operation_groups: [<schema|flink>], ip_groups: [%offices%]",
        )
        .shows("<SCHEMA|FLINK>"),
    ],
};

pub const NETWORKS: Area = Area {
    connections: CLOUD,
    slots: &[
        slot("ConfluentEnvironment", "shared", "cloud", &[], "stream_governance: essentials"),
        slot("ConfluentNetwork", "routed", "cloud", &["shared"], "environment: %shared%, cloud: aws, region: eu-west-1, connection_types: [peering, transitgateway], cidr: 10.1.0.0/16"),
        slot("Peering", "to-shop", "cloud", &["routed"], "environment: %shared%, network: %routed%, aws: { account: '123456789012', vpc: vpc-1, routes: [172.31.0.0/16], customer_region: eu-west-1 }").contested(),
        slot("TransitGatewayAttachment", "to-hub", "cloud", &["routed"], "environment: %shared%, network: %routed%, aws: { ram_resource_share_arn: arn, transit_gateway_id: tgw-1, routes: [192.168.0.0/16] }"),
        slot("DnsForwarder", "corporate", "cloud", &["routed"], "environment: %shared%, gateway: %routed%, domains: [a.invalid], forward_via_ip: { dns_server_ips: [192.0.2.<n>] }").shows("192.0.2.<n>"),
        slot("ConfluentNetwork", "linked", "cloud", &["shared"], "environment: %shared%, cloud: aws, region: eu-west-1, connection_types: [privatelink]"),
        slot("PrivateLinkAccess", "account", "cloud", &["linked"], "environment: %shared%, network: %linked%, aws: { account: '123456789012' }"),
        slot("NetworkLinkService", "offered", "cloud", &["linked"], "environment: %shared%, network: %linked%, description: edit <n>.").shows("edit <n>."),
        slot("NetworkLinkEndpoint", "taken", "cloud", &["routed", "offered"], "environment: %shared%, network: %routed%, network_link_service: %offered%, description: edit <n>.").shows("edit <n>."),
    ],
};

pub const SERVERLESS: Area = Area {
    connections: CLOUD,
    slots: &[
        slot("ConfluentEnvironment", "shared", "cloud", &[], "stream_governance: essentials"),
        slot(
            "PrivateLinkAttachment",
            "attached",
            "cloud",
            &["shared"],
            "environment: %shared%, cloud: aws, region: eu-west-1",
        ),
        slot(
            "PrivateLinkConnection",
            "shop-vpc",
            "cloud",
            &["attached"],
            "environment: %shared%, private_link_attachment: %attached%, aws: { vpc_endpoint_id: vpce-1 }",
        ),
        slot(
            "Gateway",
            "outbound",
            "cloud",
            &["shared"],
            "environment: %shared%, aws_egress_private_link_gateway: { region: eu-west-1 }",
        ),
        slot(
            "AccessPoint",
            "storage",
            "cloud",
            &["outbound"],
            "environment: %shared%, gateway: %outbound%, aws_egress_private_link_endpoint: { vpc_endpoint_service_name: s3 }",
        ),
        slot(
            "DnsRecord",
            "named",
            "cloud",
            &["storage"],
            "environment: %shared%, gateway: %outbound%, domain: s3.invalid, private_link_access_point: %storage%",
        ),
        slot(
            "FlinkComputePool",
            "ad-hoc",
            "cloud",
            &["shared"],
            "environment: %shared%, cloud: aws, region: eu-west-1, max_cfu: <5|10>",
        )
        .shows("max_cfu\":<5|10>")
        .contested(),
        slot(
            "ProviderIntegration",
            "lake",
            "cloud",
            &["shared"],
            "environment: %shared%, aws: { customer_role_arn: arn }",
        ),
        slot("EncryptionKey", "at-rest", "cloud", &[], "aws: { key_arn: arn }"),
        slot(
            "KafkaCluster",
            "reports",
            "cloud",
            &["shared", "at-rest"],
            "environment: %shared%, cloud: aws, region: eu-west-1, type: dedicated, cku: 1, byok: %at-rest%",
        ),
        slot(
            "KsqlCluster",
            "streams",
            "cloud",
            &["reports"],
            "environment: %shared%, kafka_cluster: %reports%, credential_identity: sa-1, csu: 4",
        ),
    ],
};
