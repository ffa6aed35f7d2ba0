use serde_json::json;

use super::*;
use crate::harness::conformance::{Case, conformance};

fn patch(project: &Project, path: &str, body: &Value) {
    project.by_hand("PATCH", path, body);
}

conformance!(
    environment,
    Case {
        base: CLOUD,
        document: "kind: ConfluentEnvironment\nname: prod\nspec: { stream_governance: essentials }",
        address: "ConfluentEnvironment/prod@cloud",
        update: Some(("essentials", "advanced")),
        drift: Some(|project| patch(project, "/org/v2/environments/env-000001", &json!({ "display_name": "other" }))),
        reads: "/org/v2/environments",
        count: |project| listed(project, ENVIRONMENTS).len(),
    }
);

conformance!(
    cluster,
    Case {
        base: CLOUD,
        document: "kind: KafkaCluster\nname: main\nspec: { environment: env-000001, type: dedicated, cku: 1, cloud: aws, region: eu-west-1, network: n-1 }",
        address: "KafkaCluster/main@cloud",
        update: Some(("cku: 1", "cku: 2")),
        drift: Some(|project| {
            let spec = json!({ "environment": { "id": "env-000001" }, "config": { "kind": "Dedicated", "cku": 4 } });
            patch(project, "/cmk/v2/clusters/lkc-000001", &json!({ "spec": spec }));
        }),
        reads: "/cmk/v2/clusters",
        count: |project| listed(project, CLUSTERS).len(),
    }
);

conformance!(
    account,
    Case {
        base: CLOUD,
        document: "kind: ServiceAccount\nname: app\nspec: { description: first }",
        address: "ServiceAccount/app@cloud",
        update: Some(("description: first", "")),
        drift: Some(|project| patch(
            project,
            "/iam/v2/service-accounts/sa-000001",
            &json!({ "display_name": "other" })
        )),
        reads: "/iam/v2/service-accounts",
        count: |project| listed(project, ACCOUNTS).len(),
    }
);

conformance!(
    binding,
    Case {
        base: CLOUD,
        document: "kind: RoleBinding\nname: app\nspec: { principal: 'User:sa-1', role: DeveloperRead, environment: env-a, cluster: lkc-a, topic: orders }",
        address: "RoleBinding/app@cloud",
        update: None,
        drift: Some(|project| drop(project.by_hand("DELETE", "/iam/v2/role-bindings/rb-000001", &Value::Null))),
        reads: "/iam/v2/role-bindings",
        count: |project| listed(project, BINDINGS).len(),
    }
);

conformance!(
    key,
    Case {
        base: CLOUD,
        document: "kind: ApiKey\nname: app\nspec: { owner: sa-1, description: first }",
        address: "ApiKey/app@cloud",
        update: Some(("first", "second")),
        drift: Some(|project| {
            patch(project, "/iam/v2/api-keys/SANDBOXKEY000001", &json!({ "spec": { "description": "other" } }));
        }),
        reads: "/iam/v2/api-keys",
        count: |project| listed(project, KEYS).len(),
    }
);

conformance!(
    quota,
    Case {
        base: CLOUD,
        document: "kind: ClientQuota\nname: app\nspec: { environment: env-000001, cluster: lkc-000001, principals: [sa-2, sa-1], ingress: 1MiB, egress: 2048 }",
        address: "ClientQuota/app@cloud",
        update: Some(("1MiB", "2MiB")),
        drift: Some(|project| {
            let spec = json!({ "environment": { "id": "env-000001" }, "principals": [{ "id": "sa-3" }] });
            patch(project, "/kafka-quotas/v1/client-quotas/cq-000001", &json!({ "spec": spec }));
        }),
        reads: "/kafka-quotas/v1/client-quotas",
        count: |project| listed(project, QUOTAS).len(),
    }
);
