//! The resources that a history can declare. Every kind is among them.

/// One document. Its name is unique, and is what the census calls its object.
pub struct Slot {
    pub kind: &'static str,
    pub name: &'static str,
    pub connection: &'static str,
    pub needs: &'static [&'static str],
    /// `<n>` counts its edits, and `<a|b>` takes the alternatives in turn.
    pub spec: &'static str,
    /// Only `destroy` removes it, since removing its document is refused or leaves orphans by design.
    pub lasting: bool,
    pub depends_on: &'static str,
}

const fn slot(
    kind: &'static str,
    name: &'static str,
    connection: &'static str,
    needs: &'static [&'static str],
    spec: &'static str,
) -> Slot {
    Slot { kind, name, connection, needs, spec, lasting: false, depends_on: "" }
}

const fn lasting(slot: Slot) -> Slot {
    Slot { lasting: true, ..slot }
}

const fn after(depends_on: &'static str, slot: Slot) -> Slot {
    Slot { depends_on, ..slot }
}

/// Resources that use each other, each after what it needs.
pub struct Area {
    /// Names and specs, which are given a loopback endpoint.
    pub connections: &'static [(&'static str, &'static str)],
    pub slots: &'static [Slot],
}

pub const AREAS: &[Area] = &[KAFKA, SCHEMAS, LINKING, ESTATE, RANCHER, AZURE];

const KAFKA: Area = Area {
    connections: &[
        ("kafka", "type: kafka-rest, cluster_id: lkc-a, api_key: key, api_secret: $(secret.API)"),
        ("connect", "type: confluent-connect, environment: env-a, cluster_id: lkc-a"),
    ],
    slots: &[
        slot("KafkaTopic", "orders", "kafka", &[], "partitions: <n>, config: { <retention.ms: 9d|segment.ms: 1d|> }"),
        slot(
            "KafkaTopic",
            "refunds",
            "kafka",
            &[],
            "partitions: 2, config: { cleanup.policy: '<delete|compact,delete>' }",
        ),
        slot("KafkaTopic", "shrinking", "kafka", &[], "partitions: <4|2>"),
        slot("KafkaTopic", "audit", "kafka", &[], "partitions: 1"),
        slot(
            "KafkaAcl",
            "readers",
            "kafka",
            &[],
            "principal: 'User:sa-1', rules: [{ resource: topic, name: readers, operations: [<read, describe|read, write|alter>] }]",
        ),
        slot(
            "Connector",
            "sink",
            "connect",
            &["orders"],
            "state: <running|paused>, config: { connector.class: S3_SINK, topics: $(KafkaTopic/orders.name), tasks.max: <n>, aws.secret.access.key: $(secret.AWS_<A|B>) }",
        ),
    ],
};

const SCHEMAS: Area = Area {
    connections: &[("registry", "type: schema-registry, api_key: key, api_secret: $(secret.API)")],
    slots: &[
        slot(
            "Schema",
            "address",
            "registry",
            &[],
            r#"<compatibility: full,|compatibility: none,|> schema: '{"name": "Address", "type": "record", "doc": "<n>", "fields": []}'"#,
        ),
        slot(
            "Schema",
            "shipment",
            "registry",
            &["address"],
            r#"schema: '{"type": "array", "doc": "<n>", "items": "Address"}', references: [{ name: Address, subject: address, version: $(Schema/address.version) }]"#,
        ),
        slot("Schema", "scan", "registry", &[], "format: protobuf, schema: 'message Scan { string id = <n>; }'"),
    ],
};

/// The state of a mirror that is failed over once it exists.
pub const FAILOVER: &str = "failed_over";

const LINKING: Area = Area {
    connections: &[("standby", "type: kafka-rest, cluster_id: lkc-standby")],
    slots: &[
        slot(
            "ClusterLink",
            "recovery",
            "standby",
            &[],
            "source: { cluster_id: lkc-a, bootstrap_servers: '127.0.0.1:9', api_key: key, api_secret: $(secret.LINK_<A|B>) }, config: { <acl.sync.ms: 1s|> }",
        ),
        slot("MirrorTopic", "clicks", "standby", &["recovery"], "link: recovery, state: <active|paused>"),
        slot("MirrorTopic", "baskets", "standby", &["recovery"], "link: recovery, state: <paused|failed_over>"),
    ],
};

const ESTATE: Area = Area {
    connections: &[("cloud", "type: confluent-cloud, api_key: key, api_secret: $(secret.API)")],
    slots: &[
        slot("ConfluentEnvironment", "production", "cloud", &[], "stream_governance: essentials"),
        slot(
            "KafkaCluster",
            "payments",
            "cloud",
            &["production"],
            "environment: production, type: dedicated, cku: <1|2>, cloud: aws, region: eu-west-1",
        ),
        slot("ServiceAccount", "ledger", "cloud", &[], "description: edit <n>"),
        slot(
            "RoleBinding",
            "settled",
            "cloud",
            &["ledger", "payments"],
            "service_account: ledger, role: DeveloperRead, environment: production, cluster: payments, topic: settled",
        ),
        slot("ApiKey", "cloud-key", "cloud", &["ledger"], "owner: ledger, description: edit <n>"),
        after(
            "RoleBinding/settled",
            slot(
                "ApiKey",
                "cluster-key",
                "cloud",
                &["ledger", "payments", "settled"],
                "owner: ledger, resource: { id: payments, environment: production }",
            ),
        ),
        slot(
            "ClientQuota",
            "throttle",
            "cloud",
            &["ledger", "payments"],
            "environment: production, cluster: payments, principals: [ledger], ingress: <n>MiB, egress: 1MiB",
        ),
        lasting(slot(
            "Connection",
            "built",
            "",
            &["cluster-key"],
            "type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: $(KafkaCluster/payments.id), api_key: $(ApiKey/cluster-key.id), api_secret: $(ApiKey/cluster-key.secret)",
        )),
        slot("KafkaTopic", "balances", "built", &["built"], "partitions: <n>"),
    ],
};

const RANCHER: Area = Area {
    connections: &[("rancher", "type: rancher, token: $(secret.API)")],
    slots: &[
        slot(
            "RancherCredential",
            "amazon",
            "rancher",
            &[],
            "aws: { access_key: AKIA1, secret_key: $(secret.AWS_<A|B>) }",
        ),
        slot(
            "RancherCluster",
            "eks",
            "rancher",
            &["amazon"],
            "description: edit <n>, eks: { credential: amazon, name: shop, region: eu-west-1 }",
        ),
        slot("RancherProject", "shop", "rancher", &["eks"], "cluster: eks, labels: { <team: a|tier: b|> }"),
        slot("RancherNamespace", "checkout", "rancher", &["shop"], "project: shop, description: edit <n>"),
        slot(
            "RancherRoleBinding",
            "u-alice",
            "rancher",
            &["shop"],
            "project: shop, role: project-member, user: u-alice",
        ),
    ],
};

pub const SERVERS: &str = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/data/providers/Microsoft.DBforPostgreSQL/flexibleServers";

const AZURE: Area = Area {
    connections: &[(
        "azure",
        "type: azure, subscription_id: 00000000-0000-0000-0000-000000000001, login_endpoint: 'http://127.0.0.1:9', tenant_id: tenant, client_id: client, client_secret: $(secret.API)",
    )],
    slots: &[
        slot("ResourceGroup", "data", "azure", &[], "location: westeurope, tags: { <team: a|tier: b|> }"),
        slot(
            "PostgresServer",
            "pg-west",
            "azure",
            &["data"],
            "resource_group: data, location: westeurope, version: 16, sku: Standard_D2ds_v5, storage_gb: 32, administrator: { login: boss, password: $(secret.PG) }, tags: { edit: '<n>' }",
        ),
        slot("PostgresDatabase", "invoices", "azure", &["pg-west"], "server: pg-west"),
        slot("PostgresFirewallRule", "office", "azure", &["pg-west"], "server: pg-west, start_ip: 192.0.2.<n>"),
        // After a switchover it is the primary.
        lasting(slot(
            "PostgresServer",
            "pg-north",
            "azure",
            &["pg-west"],
            "resource_group: data, location: northeurope, replica_of: pg-west",
        )),
        slot("PostgresVirtualEndpoint", "front", "azure", &["pg-north"], "servers: [pg-west, pg-north]"),
    ],
};

impl Slot {
    pub fn address(&self) -> String {
        format!("{}/{}@{}", self.kind, self.name, self.connection)
    }

    /// The document after this many edits.
    pub fn document(&self, edits: usize) -> String {
        let mut pieces = self.spec.split('<');
        let mut spec = pieces.next().unwrap().to_owned();
        for (choice, rest) in pieces.map(|piece| piece.split_once('>').unwrap()) {
            match choice {
                "n" => spec += &(edits + 1).to_string(),
                _ => spec += choice.split('|').cycle().nth(edits).unwrap(),
            }
            spec += rest;
        }
        let connection =
            if self.connection.is_empty() { String::new() } else { format!("connection: {}, ", self.connection) };
        let order =
            if self.depends_on.is_empty() { String::new() } else { format!("depends_on: [{}], ", self.depends_on) };
        format!("{{ kind: {}, name: {}, {connection}{order}spec: {{ {spec} }} }}", self.kind, self.name)
    }
}
