//! The resources that a history can declare. Every kind is among them.

pub mod azure;
mod cloud;

/// One document, and the object that it stands for.
pub struct Slot {
    pub kind: &'static str,
    /// Unique. Renames add `-v1`, `-v2` and so on.
    pub name: &'static str,
    pub connection: &'static str,
    pub needs: &'static [&'static str],
    /// `<n>` counts its edits, `<a|b>` takes the alternatives in turn, and `%name%` is another document's present name.
    /// The document supplies `<secret>`, `<extra secret>` and `<operations>`.
    pub spec: &'static str,
    /// Text that the sandbox's journal holds of the object once the spec is applied. It is a template too.
    pub shows: &'static str,
    /// Only `destroy` removes it, since removing its document is refused or leaves orphans by design.
    pub lasting: bool,
    /// The second state may manage it too.
    pub contested: bool,
    pub depends_on: &'static str,
}

const fn slot(
    kind: &'static str,
    name: &'static str,
    connection: &'static str,
    needs: &'static [&'static str],
    spec: &'static str,
) -> Slot {
    Slot { kind, name, connection, needs, spec, shows: "", lasting: false, contested: false, depends_on: "" }
}

/// Resources that use each other, each after what it needs.
pub struct Area {
    /// Names and specs, which are given a loopback endpoint.
    pub connections: &'static [(&'static str, &'static str)],
    pub slots: &'static [Slot],
}

pub const AREAS: &[Area] = &[
    KAFKA,
    SCHEMAS,
    LINKING,
    ESTATE,
    RANCHER,
    AZURE,
    APACHE,
    cloud::IDENTITY,
    cloud::NETWORKS,
    cloud::SERVERLESS,
    STREAMS,
    cloud::UPLOADS,
    azure::CLUSTERS,
];

/// Its partitions go down as well as up, which takes a replace.
pub const SHRINKING: &str = "shrinking";
/// The topic that every ACL entry is about, and what the census calls those entries.
pub const GRANTED: &str = "granted";
const ACL: &str = "principal: 'User:sa-1', rules: [{ resource: topic, name: granted, operations: [<operations>] }]";

const KAFKA: Area = Area {
    connections: &[
        ("kafka", "type: kafka-rest, cluster_id: lkc-a, api_key: key, api_secret: $(secret.API)"),
        ("connect", "type: confluent-connect, environment: env-a, cluster_id: lkc-a"),
    ],
    slots: &[
        slot("KafkaTopic", "orders", "kafka", &[], "partitions: <n>, config: { <retention.ms: 9d|segment.ms: 1d|> }")
            .shows(r#""partitions":<n>,"#),
        slot("KafkaTopic", "refunds", "kafka", &[], "partitions: 2, config: { cleanup.policy: '<delete|compact,delete>' }")
            .shows("<|compact,delete>"),
        slot("KafkaTopic", SHRINKING, "kafka", &[], "partitions: <4|2>").shows(r#""partitions":<4|2>,"#),
        slot("KafkaTopic", "audit", "kafka", &[], "partitions: 1").contested(),
        slot("KafkaAcl", "readers", "kafka", &[], ACL).contested(),
        slot("KafkaAcl", "writers", "kafka", &[], ACL),
        slot(
            "Connector",
            "sink",
            "connect",
            &["orders"],
            "state: <running|paused>, config: { connector.class: S3_SINK, topics: $(KafkaTopic/%orders%.name), tasks.max: <n>, aws.secret.access.key: <secret>, <extra secret> }",
        )
        .shows(r#""tasks.max":"<n>""#)
        .contested(),
    ],
};

/// The user whose password is generated.
pub const GENERATED: &str = "fraud";

const APACHE: Area = Area {
    connections: &[("brokers", "type: kafka, cluster_id: own")],
    slots: &[
        slot("KafkaUser", GENERATED, "brokers", &[], "mechanism: SCRAM-SHA-512, iterations: <4096|8192>")
            .shows(r#""iterations":<4096|8192>"#),
        slot("KafkaUser", "billing", "brokers", &[], "mechanism: SCRAM-SHA-256, password: <secret>").contested(),
        slot("KafkaQuota", "metered", "brokers", &[], "client_id: metered, produce: <n>KB")
            .shows(r#""producer_byte_rate":<n>000.0"#)
            .contested(),
        slot("KafkaQuota", "capped", "brokers", &[], "user: capped, produce: <n>KB, <consume: 5KB|>")
            .shows(r#"<"consumer_byte_rate":5000.0,|{>"producer_byte_rate":<n>000.0"#),
        slot("KafkaClusterConfig", "cluster", "brokers", &[], "config: { log.roll.ms: <n>s, <num.io.threads: 4|> }")
            .shows(r#""log.roll.ms":"<n>000"<,"num.io.threads"|}>"#),
        slot(
            "KafkaClusterConfig",
            "broker-2",
            "brokers",
            &[],
            "broker: 2, config: { num.network.threads: <n>, listener.name.tls.ssl.key.password: <secret> }",
        )
        .shows(r#""num.network.threads":"<n>""#),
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
            r#"<compatibility: full,|compatibility: none,|> schema: '{"name": "Address", "type": "record", "doc": "edit <n>.", "fields": []}'"#,
        )
        .shows("edit <n>."),
        slot(
            "Schema",
            "shipment",
            "registry",
            &["address"],
            r#"schema: '{"type": "array", "doc": "edit <n>.", "items": "Address"}', references: [{ name: Address, subject: address, version: $(Schema/%address%.version) }]"#,
        )
        .shows("edit <n>."),
        slot("Schema", "scan", "registry", &[], "format: protobuf, schema: 'message Scan { string id = <n>; }'")
            .shows("<n>;")
            .contested(),
        slot("RegistryConfig", "staging", "registry", &[], "context: staging, compatibility_group: edit <n>., mode: <readwrite|import>")
            .shows("edit <n>."),
        slot("SchemaKek", "personal", "registry", &[], "kms_type: aws-kms, kms_key_id: a, doc: edit <n>.").shows("edit <n>.").contested(),
        slot(
            "SchemaExporter",
            "outbound",
            "registry",
            &["address"],
            "subjects: [address, 'edit <n>.'], state: <running|running|paused>, destination: { rest_endpoint: 'http://127.0.0.1:9', api_key: key, api_secret: <secret> }",
        )
        .shows("edit <n>."),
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
            "source: { cluster_id: lkc-a, bootstrap_servers: '127.0.0.1:9', api_key: key, api_secret: <secret> }, config: { <acl.sync.ms: 1s|> }",
        )
        .shows(r#"<"acl.sync.ms":"1000"|>"#),
        slot("MirrorTopic", "clicks", "standby", &["recovery"], "link: %recovery%, state: <active|paused>").contested(),
        slot("MirrorTopic", "baskets", "standby", &["recovery"], "link: %recovery%, state: <paused|failed_over>"),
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
            "environment: %production%, type: dedicated, cku: <1|2>, cloud: aws, region: eu-west-1",
        )
        .shows(r#""cku":<1|2>"#),
        slot("ServiceAccount", "ledger", "cloud", &[], "description: edit <n>.").shows("edit <n>."),
        slot("ServiceAccount", "auditor", "cloud", &[], "description: edit <n>.").shows("edit <n>.").contested(),
        slot(
            "RoleBinding",
            "settled",
            "cloud",
            &["ledger", "payments"],
            "service_account: %ledger%, role: DeveloperRead, environment: %production%, cluster: %payments%, topic: settled",
        ),
        slot("ApiKey", "cloud-key", "cloud", &["ledger"], "owner: %ledger%, description: edit <n>.").shows("edit <n>."),
        slot(
            "ApiKey",
            "cluster-key",
            "cloud",
            &["ledger", "payments", "settled"],
            "owner: %ledger%, resource: { id: %payments%, environment: %production% }",
        )
        .after("RoleBinding/%settled%"),
        slot(
            "ClientQuota",
            "throttle",
            "cloud",
            &["ledger", "payments"],
            "environment: %production%, cluster: %payments%, principals: [%ledger%], ingress: <n>MB, egress: 1MiB",
        )
        .shows(r#""<n>000000""#)
        .contested(),
        slot(
            "Connection",
            "built",
            "",
            &["cluster-key"],
            "type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: $(KafkaCluster/%payments%.id), api_key: $(ApiKey/%cluster-key%.id), api_secret: $(ApiKey/%cluster-key%.secret)",
        )
        .lasting(),
        slot("KafkaTopic", "balances", "built", &["built"], "partitions: <n>").shows(r#""partitions":<n>,"#),
    ],
};

const STREAMS: Area = Area {
    connections: &[
        ("flink", "type: confluent-flink, organization: org, environment: env-a, api_key: key, api_secret: $(secret.API)"),
        ("lake", "type: confluent-tableflow, environment: env-a, cluster_id: lkc-a"),
    ],
    slots: &[
        slot("FlinkStatement", "define", "flink", &[], "statement: CREATE TABLE b (id INT)"),
        slot(
            "FlinkStatement",
            "copy",
            "flink",
            &["define"],
            "statement: INSERT INTO b SELECT 1, stopped: <false|true>",
        )
        .shows(r#""stopped":<false|true>"#)
        .after("FlinkStatement/%define%"),
        slot("FlinkStatement", "enrich", "flink", &[], "statement: INSERT INTO c SELECT 1, stopped: <true|false>")
            .shows(r#""stopped":<true|false>"#)
            .contested(),
        slot(
            "FlinkConnection",
            "model",
            "flink",
            &[],
            "type: mongodb, endpoint: 'mongodb://db.invalid', username: app, password: <secret>",
        )
        .contested(),
        slot("TableflowTopic", "visits", "lake", &[], "retention_ms: <n>00000000")
            .shows(r#""retention_ms":"<n>00000000""#)
            .contested(),
        slot(
            "CatalogIntegration",
            "unity",
            "lake",
            &[],
            "unity: { workspace_endpoint: 'https://unity.invalid', catalog_name: edit <n>., client_id: app, client_secret: <secret> }",
        )
        .shows("edit <n>."),
    ],
};

/// A connection to the same Rancher under another URL, and the project that moves between the two.
pub const ALIAS: &str = "alias";
pub const ALIAS_HOST: &str = "localhost";
pub const MOVING: &str = "lab";
const RANCHER_CONNECTION: &str = "type: rancher, token: $(secret.API)";

const RANCHER: Area = Area {
    connections: &[("rancher", RANCHER_CONNECTION), (ALIAS, RANCHER_CONNECTION)],
    slots: &[
        slot("RancherCredential", "amazon", "rancher", &[], "aws: { access_key: AKIA1, secret_key: <secret> }"),
        slot(
            "RancherCluster",
            "eks",
            "rancher",
            &["amazon"],
            "description: edit <n>., eks: { credential: %amazon%, name: shop, region: eu-west-1 }",
        )
        .shows("edit <n>."),
        slot("RancherProject", "shop", "rancher", &["eks"], "cluster: %eks%, labels: { <team: a|tier: b|> }")
            .shows(r#"<"team"|"tier"|>"#),
        slot("RancherProject", MOVING, "rancher", &[], "cluster: local, description: edit <n>.").shows("edit <n>."),
        slot("RancherNamespace", "checkout", "rancher", &["shop"], "project: %shop%, description: edit <n>.")
            .shows("edit <n>.")
            .contested(),
        slot(
            "RancherRoleBinding",
            "u-alice",
            "rancher",
            &["shop"],
            "project: %shop%, role: project-member, user: u-alice",
        )
        .contested(),
        slot(
            "RancherProvisionedCluster",
            "factory",
            "rancher",
            &["amazon"],
            "kubernetes_version: v1.33.1+rke2r1, credential: %amazon%, annotations: { note: edit <n>. }, machine_pools: { all: { etcd_role: true, control_plane_role: true, worker_role: true, quantity: <n>, driver: amazonec2 } }",
        )
        .shows(r#""quantity":<n>,"#),
        slot("RancherSecret", "login", "rancher", &[], "cluster: local, namespace: fleet-default, annotations: { note: edit <n>. }, data: { password: <secret> }")
            .shows("edit <n>."),
        slot("RancherUser", "robot", "rancher", &[], "description: edit <n>., password: <secret>").shows("edit <n>."),
        slot("RancherRole", "deploy", "rancher", &[], "context: project, role_template_ids: [<view|edit>]")
            .shows(r#"["<view|edit>"]"#)
            .contested(),
        slot("RancherGlobalRoleBinding", "signs-in", "rancher", &["robot"], "user: %robot%, role: user-base"),
    ],
};

pub const SERVERS: &str = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/data/providers/Microsoft.DBforPostgreSQL/flexibleServers";
pub const FIRST_PRIMARY: &str = "pg-west";
pub const FIRST_REPLICA: &str = "pg-north";

const AZURE: Area = Area {
    connections: &[(
        "azure",
        "type: azure, subscription_id: 00000000-0000-0000-0000-000000000001, login_endpoint: 'http://127.0.0.1:9', tenant_id: tenant, client_id: client, client_secret: $(secret.API)",
    )],
    slots: &[
        slot("ResourceGroup", "data", "azure", &[], "location: westeurope, tags: { <team: a|tier: b|> }")
            .shows(r#"<"team"|"tier"|>"#),
        slot(
            "PostgresServer",
            FIRST_PRIMARY,
            "azure",
            &["data"],
            "resource_group: %data%, location: westeurope, version: 16, sku: Standard_D2ds_v5, storage_gb: 32, administrator: { login: boss, password: $(secret.PG) }, authentication: { active_directory_auth_enabled: true }, tags: { edit: '<n>' }",
        )
        .shows(r#""edit":"<n>""#),
        slot("PostgresDatabase", "invoices", "azure", &[FIRST_PRIMARY], "server: %pg-west%").contested(),
        slot("PostgresFirewallRule", "office", "azure", &[FIRST_PRIMARY], "server: %pg-west%, start_ip: 192.0.2.<n>")
            .shows(r#""192.0.2.<n>""#),
        slot(
            "PostgresAdministrator",
            "dba",
            "azure",
            &[FIRST_PRIMARY],
            "server: %pg-west%, object_id: 00000000-0000-0000-0000-0000000000db, principal_type: Group",
        ),
        slot(
            "AzureResource",
            "hub",
            "azure",
            &["data"],
            "type: Microsoft.Network/virtualNetworks, api_version: 2022-07-01, resource_group: %data%, location: westeurope, tags: { edit: '<n>' }, body: { properties: { addressSpace: { addressPrefixes: [10.0.0.0/16] }, <flowTimeoutInMinutes: 9|> } }",
        )
        .shows(r#""edit":"<n>""#),
        slot(
            "AzureResource",
            "tier",
            "azure",
            &["hub"],
            "type: Microsoft.Network/virtualNetworks/subnets, api_version: 2025-01-01, parent: %hub%, body: { properties: { addressPrefix: 10.0.<n>.0/24 } }",
        )
        .shows("10.0.<n>.0/24"),
        // After a switchover it is the primary.
        slot(
            "PostgresServer",
            FIRST_REPLICA,
            "azure",
            &[FIRST_PRIMARY],
            "resource_group: %data%, location: northeurope, replica_of: %pg-west%",
        )
        .lasting(),
        slot("PostgresVirtualEndpoint", "front", "azure", &[FIRST_REPLICA], "servers: [%pg-west%, %pg-north%]"),
    ],
};

impl Area {
    pub fn slot(&self, name: &str) -> &'static Slot {
        self.slots.iter().find(|slot| slot.name == name).unwrap_or_else(|| panic!("no slot is called {name}"))
    }

    /// Directly, or through others.
    pub fn needs(&self, slot: &Slot, name: &str) -> bool {
        slot.needs.iter().any(|need| *need == name || self.needs(self.slot(need), name))
    }
}

impl Slot {
    const fn shows(self, shows: &'static str) -> Self {
        Self { shows, ..self }
    }

    const fn lasting(self) -> Self {
        Self { lasting: true, ..self }
    }

    const fn contested(self) -> Self {
        Self { contested: true, ..self }
    }

    const fn after(self, depends_on: &'static str) -> Self {
        Self { depends_on, ..self }
    }

    /// What the census calls its objects.
    pub fn object(&self) -> &'static str {
        if self.is_acl() { GRANTED } else { self.name }
    }

    pub fn is_acl(&self) -> bool {
        self.kind == "KafkaAcl"
    }

    pub fn is_key(&self) -> bool {
        self.kind == "ApiKey"
    }

    /// `generation` and `--replace` give it a new secret.
    pub fn rotates(&self) -> bool {
        self.is_key() || self.kind == "KafkaUser"
    }

    pub fn is_resource(&self) -> bool {
        self.kind != "Connection"
    }

    /// The manual says that deleting it needs `--allow-data-loss`.
    pub fn holds_data(&self) -> bool {
        let confluent = ["KafkaTopic", "MirrorTopic", "Connector", "Schema", "ConfluentEnvironment", "KafkaCluster"];
        let others = ["RancherCluster", "RancherProject", "RancherNamespace", "PostgresServer", "PostgresDatabase"];
        confluent.contains(&self.kind)
            || others.contains(&self.kind)
            || ["FlinkStatement", "TableflowTopic"].contains(&self.kind)
            || self.kind == "AzureResource"
            || ["AksCluster", "AksNodePool", "EventHubNamespace", "EventHub"].contains(&self.kind)
            || self.kind == "RancherProvisionedCluster"
            || ["FlinkComputePool", "KsqlCluster"].contains(&self.kind)
            || self.kind == "SchemaKek"
    }

    /// The manual says that it takes `exclusive`.
    pub fn can_be_exclusive(&self) -> bool {
        let others = ["KafkaTopic", "KafkaAcl", "Connector", "ClusterLink", "ResourceGroup", "PostgresServer"];
        others.contains(&self.kind)
            || self.kind == "AzureResource"
            || ["KafkaQuota", "KafkaClusterConfig", "SchemaKek", "SchemaExporter"].contains(&self.kind)
            || ["AksCluster", "AksNodePool", "EventHubNamespace"].contains(&self.kind)
            || (self.kind.starts_with("Rancher") && !self.kind.ends_with("RoleBinding"))
    }

    /// Its label. The two ACL documents are in different teams.
    pub fn team(&self) -> &'static str {
        if self.name.as_bytes()[0].is_multiple_of(2) { "even" } else { "odd" }
    }

    /// The manual says that a new `spec.name` renames the object in place.
    pub fn renames_in_place(&self) -> bool {
        let confluent = [
            "ConfluentEnvironment",
            "KafkaCluster",
            "ServiceAccount",
            "ClientQuota",
            "CatalogIntegration",
            "ConnectorPlugin",
        ];
        let tables = [cloud::IDENTITY, cloud::NETWORKS, cloud::SERVERLESS].into_iter().flat_map(|area| area.slots);
        let mut tables = tables.filter(|slot| !["KsqlCluster", "ProviderIntegration"].contains(&slot.kind));
        tables.any(|slot| slot.kind == self.kind)
            || confluent.contains(&self.kind)
            || ["RancherCredential", "RancherCluster", "RancherProject", "RancherRole"].contains(&self.kind)
    }

    /// Some history gives `--replace` a cause.
    pub fn is_replaced(&self) -> bool {
        self.is_key() || self.kind == "MirrorTopic" || [SHRINKING, FIRST_REPLICA].contains(&self.name)
    }

    /// Its record may be dropped and the object adopted again. A key or a user would lose its secret, and the manual says
    /// that an unmanaged topic is not seen once nothing else is on its connection. A key of a quota or of the cluster that
    /// leaves the spec meanwhile would stay, and the census knows only whole objects.
    pub fn may_be_released(&self) -> bool {
        !(self.lasting
            || self.is_key()
            || [GENERATED, "capped", "cluster"].contains(&self.name)
            || self.is_acl()
            || self.connection == "built")
    }
}

/// A slot's name, from one that renames have lengthened.
pub fn first_name(name: &str) -> &str {
    name.rsplit_once("-v").filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(first, _)| first)
}
