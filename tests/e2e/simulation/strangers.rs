//! What people do to the cloud by hand. The cloud may refuse any of it.

use serde_json::{Value, json};

use super::catalog::azure::{hub, pool};
use super::catalog::{FIRST_PRIMARY, FIRST_REPLICA, GENERATED, GRANTED, SERVERS};
use super::census::Census;
use super::dice::{Dice, Themes};
use crate::kinds::flink::STATEMENTS;
use crate::kinds::tableflow::{PLACE, TOPICS, placed};

pub const KAFKA: &str = "/kafka/v3/clusters/lkc-a";
const STAND_IN: &str = "/kafka/v3/clusters/own/stand-in";
const LINK: &str = "/kafka/v3/clusters/lkc-standby/links/recovery";
const CONNECTORS: &str = "/connect/v1/environments/env-a/clusters/lkc-a/connectors";
/// The sandbox tells registries and Ranchers apart by their host.
const HOST: &str = "127.0.0.1:9";
const AZURE_VERSION: &str = "api-version=2024-08-01";

pub struct Deed {
    pub method: &'static str,
    pub target: String,
    pub body: Value,
}

fn deed(method: &'static str, target: impl Into<String>, body: Value) -> Deed {
    Deed { method, target: target.into(), body }
}

fn post(target: impl Into<String>, body: Value) -> Deed {
    deed("POST", target, body)
}

fn delete(target: String) -> Deed {
    deed("DELETE", target, Value::Null)
}

/// The slot that holds each object that no document declares.
pub const CONTAINERS: [(&str, &str); 14] = [
    ("theirs-pool", "issuer"),
    ("theirs-access", "linked"),
    ("theirs-flink", "shared"),
    ("theirs-mirror", "recovery"),
    ("theirs-cluster", "production"),
    ("theirs-key", "ledger"),
    ("theirs-quota", "payments"),
    ("theirs-connector", "payments"),
    ("theirs-project", "eks"),
    ("theirs-namespace", "shop"),
    ("u-theirs", "shop"),
    ("theirs-database", FIRST_PRIMARY),
    ("theirsnodes", "storefront"),
    ("theirs-hub", "telemetry"),
];

pub struct Strangers<'a> {
    pub dice: &'a mut Dice,
    pub census: &'a Census,
}

impl Strangers<'_> {
    /// `slots` are those of the area.
    pub fn deeds(&mut self, themes: Themes, slots: &[&str]) -> Vec<Deed> {
        let mut deeds = Vec::new();
        for name in slots {
            let exists = self.census.holds(name);
            if exists && self.dice.chance(0.2) {
                deeds.extend(self.meddling(name));
            }
            if themes.strangers && self.dice.chance(if exists { 0.25 } else { 0.15 }) {
                deeds.extend(self.removal(name));
                if !exists || self.dice.chance(0.7) {
                    deeds.extend(self.making(name));
                }
            }
        }
        for (name, container) in CONTAINERS {
            if themes.strangers && self.census.holds(container) && !self.census.holds(name) && self.dice.chance(0.15) {
                deeds.extend(self.making(name));
            }
        }
        deeds
    }

    fn id(&self, name: &str) -> Option<&str> {
        self.census.find(name)?.id.as_deref()
    }

    /// A failover, or drift.
    fn meddling(&self, name: &str) -> Option<Deed> {
        Some(match name {
            "audit" => self.removal(name)?,
            "refunds" => post(
                format!("{KAFKA}/topics/refunds/configs:alter"),
                json!({ "data": [{ "name": "cleanup.policy", "value": "compact" }] }),
            ),
            "metered" => self.removal(name)?,
            "cluster" => post(
                "/kafka/v3/clusters/own/broker-configs:alter",
                json!({ "data": [{ "name": "log.roll.ms", "value": "7" }] }),
            ),
            GENERATED => post(
                format!("{STAND_IN}/users:alter"),
                json!({ "user": name, "mechanism": "SCRAM-SHA-512", "iterations": 5000 }),
            ),
            "copy" => deed("PUT", format!("{STATEMENTS}/copy"), json!({ "spec": { "stopped": true } })),
            "address" => deed("PUT", format!("{HOST}/config/address"), json!({ "compatibility": "FORWARD" })),
            "staging" => deed("PUT", format!("{HOST}/config/:.staging:"), json!({ "compatibilityGroup": "by hand" })),
            "personal" => deed("PUT", format!("{HOST}/dek-registry/v1/keks/personal"), json!({ "doc": "by hand" })),
            "outbound" => deed("PUT", format!("{HOST}/exporters/outbound/pause"), Value::Null),
            "batch" => deed("PUT", pool(name), json!({ "properties": { "tags": { "by": "hand" } } })),
            "clicks" => post(format!("{LINK}/mirrors:failover"), json!({ "mirror_topic_names": ["clicks"] })),
            "front" => deed(
                "PATCH",
                format!("{SERVERS}/{FIRST_REPLICA}?{AZURE_VERSION}"),
                json!({ "properties": { "replica": { "promoteMode": "Switchover", "promoteOption": "Planned" } } }),
            ),
            _ => return None,
        })
    }

    fn removal(&self, name: &str) -> Option<Deed> {
        self.census.find(name)?;
        if name == "billing" {
            let user = json!({ "user": name, "mechanism": "SCRAM-SHA-256", "delete": true });
            return Some(post(format!("{STAND_IN}/users:alter"), user));
        } else if name == "metered" {
            let limits = json!({ "producer_byte_rate": null, "consumer_byte_rate": null });
            return Some(post(
                format!("{STAND_IN}/quotas:alter"),
                json!({ "entity": { "client-id": name }, "limits": limits }),
            ));
        }
        Some(delete(match name {
            "audit" => format!("{KAFKA}/topics/audit"),
            "sink" => format!("{CONNECTORS}/sink"),
            "enrich" => format!("{STATEMENTS}/enrich"),
            "visits" => format!("{TOPICS}/visits?{PLACE}"),
            "batch" => pool(name),
            "readings" => hub(name),
            "scan" => format!("{HOST}/subjects/scan"),
            "auditor" => format!("/iam/v2/service-accounts/{}", self.id(name)?),
            "throttle" => format!("/kafka-quotas/v1/client-quotas/{}", self.id(name)?),
            "analysts" => format!("/iam/v2/sso/group-mappings/{}", self.id(name)?),
            "ad-hoc" => format!("/fcpm/v2/compute-pools/{}?environment={}", self.id(name)?, self.id("shared")?),
            "lab" => format!("{HOST}/v3/projects/{}", self.id(name)?),
            "checkout" => format!("{HOST}/v3/cluster/{}/namespaces/checkout", self.id("eks")?),
            _ => return None,
        }))
    }

    /// Under a name that the specs use, or one that they never do.
    fn making(&mut self, name: &str) -> Option<Deed> {
        let connector =
            json!({ "name": name, "config": { "name": name, "connector.class": "S3_SINK", "topics": "any" } });
        let rancher = |route: &str, body| post(format!("{HOST}/v3/{route}"), body);
        Some(match name {
            "audit" => post(format!("{KAFKA}/topics"), json!({ "topic_name": name, "partitions_count": 1 })),
            "readers" | "writers" => {
                let (topic, operation) = (self.dice.pick(&[GRANTED, "theirs"]), self.dice.pick(&["READ", "WRITE"]));
                let entry = json!({
                    "resource_type": "TOPIC", "resource_name": topic, "pattern_type": "LITERAL", "principal": "User:sa-1",
                    "host": "*", "operation": operation, "permission": "ALLOW",
                });
                post(format!("{KAFKA}/acls"), entry)
            }
            "billing" => post(format!("{STAND_IN}/users:alter"), json!({ "user": name, "mechanism": "SCRAM-SHA-256" })),
            "metered" => post(
                format!("{STAND_IN}/quotas:alter"),
                json!({ "entity": { "client-id": name }, "limits": { "producer_byte_rate": 7 } }),
            ),
            "sink" => post(CONNECTORS, connector),
            "visits" => post(TOPICS, placed(json!({ "display_name": name, "storage": { "kind": "Managed" } }))),
            "enrich" => post(STATEMENTS, json!({ "name": name, "spec": { "statement": "INSERT INTO c SELECT 1" } })),
            "scan" => post(
                format!("{HOST}/subjects/scan/versions"),
                json!({ "schemaType": "PROTOBUF", "schema": "message Scan { string by_hand = 99; }" }),
            ),
            "theirs-mirror" => post(format!("{LINK}/mirrors"), json!({ "source_topic_name": name })),
            "auditor" => post("/iam/v2/service-accounts", json!({ "display_name": name })),
            "theirs-cluster" => {
                let spec = json!({
                    "display_name": name, "availability": "SINGLE_ZONE", "cloud": "AWS", "region": "eu-west-1",
                    "config": { "kind": "Basic" }, "environment": { "id": self.id("production")? },
                });
                post("/cmk/v2/clusters", json!({ "spec": spec }))
            }
            "theirs-key" => post(
                "/iam/v2/api-keys",
                json!({ "spec": { "display_name": name, "owner": { "id": self.id("ledger")? } } }),
            ),
            "throttle" | "theirs-quota" => {
                let spec = json!({
                    "display_name": name, "cluster": { "id": self.id("payments")? },
                    "environment": { "id": self.id("production")? }, "principals": [{ "id": "sa-theirs" }],
                    "throughput": { "ingress_byte_rate": "1", "egress_byte_rate": "1" },
                });
                post("/kafka-quotas/v1/client-quotas", json!({ "spec": spec }))
            }
            "theirs-connector" => {
                let (environment, cluster) = (self.id("production")?, self.id("payments")?);
                post(format!("/connect/v1/environments/{environment}/clusters/{cluster}/connectors"), connector)
            }
            "analysts" => post(
                "/iam/v2/sso/group-mappings",
                json!({ "display_name": name, "description": "", "filter": "false" }),
            ),
            "theirs-pool" => post(
                format!("/iam/v2/identity-providers/{}/identity-pools", self.id("issuer")?),
                json!({ "display_name": name, "description": "", "identity_claim": "claims.sub", "filter": "true" }),
            ),
            "theirs-access" => {
                let spec = json!({
                    "display_name": name, "environment": { "id": self.id("shared")? }, "network": { "id": self.id("linked")? },
                    "cloud": { "kind": "AwsPrivateLinkAccess", "account": "210987654321" },
                });
                post("/networking/v1/private-link-accesses", json!({ "spec": spec }))
            }
            "ad-hoc" | "theirs-flink" => {
                let spec = json!({
                    "display_name": name, "environment": { "id": self.id("shared")? }, "cloud": "AWS", "region": "eu-west-1", "max_cfu": 20,
                });
                post("/fcpm/v2/compute-pools", json!({ "spec": spec }))
            }
            "lab" => rancher("projects", json!({ "name": name, "clusterId": "local" })),
            "theirs-project" => rancher("projects", json!({ "name": name, "clusterId": self.id("eks")? })),
            "checkout" | "theirs-namespace" => rancher(
                &format!("cluster/{}/namespaces", self.id("eks")?),
                json!({ "name": name, "projectId": self.id("shop")? }),
            ),
            "u-theirs" => rancher(
                "projectRoleTemplateBindings",
                json!({ "projectId": self.id("shop")?, "roleTemplateId": "read-only", "userId": name }),
            ),
            "batch" | "theirsnodes" => {
                deed("PUT", pool(name), json!({ "properties": { "vmSize": "Standard_D8ds_v5" } }))
            }
            "readings" | "theirs-hub" => deed("PUT", hub(name), json!({ "properties": { "partitionCount": 2 } })),
            "theirs-database" => {
                deed("PUT", format!("{SERVERS}/{FIRST_PRIMARY}/databases/{name}?{AZURE_VERSION}"), json!({}))
            }
            _ => return None,
        })
    }
}
