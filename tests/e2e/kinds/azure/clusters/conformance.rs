use super::*;
use crate::harness::conformance::{Case, conformance};

conformance!(
    cluster,
    Case {
        base: CONNECTION,
        document: CLUSTER.trim_start_matches("---\n"),
        address: "AksCluster/shop@azure",
        update: Some(("node_count: 2 }\n  tags: { team: shop }", "node_count: 3 }\n  tags: { team: web }")),
        drift: Some(|project| edit(project, &pool_id("system"), json!({ "count": 7 }))),
        reads: "*/managedClusters*",
        count: |project| count(project, &clusters()),
    }
);

conformance!(
    pool,
    Case {
        base: WITH_CLUSTER,
        document: POOL.trim_start_matches("---\n"),
        address: "AksNodePool/work@azure",
        update: Some(("node_count: 3", "node_count: 4")),
        drift: Some(|project| edit(project, &pool_id("work"), json!({ "nodeLabels": { "example.com/tier": "db" } }))),
        reads: "*/agentPools*",
        count: |project| count(project, &format!("{}/agentPools", cluster_id())) - 1,
    }
);

conformance!(
    namespace,
    Case {
        base: CONNECTION,
        document: NAMESPACE.trim_start_matches("---\n"),
        address: "EventHubNamespace/shop-events@azure",
        update: Some(("capacity: 2", "capacity: 3")),
        drift: Some(|project| drop(project.by_hand("PATCH", &namespace_id(), &json!({ "tags": { "team": "x" } })))),
        reads: "*/namespaces*",
        count: |project| count(project, &namespaces()),
    }
);

conformance!(
    hub,
    Case {
        base: WITH_NAMESPACE,
        document: HUB.trim_start_matches("---\n"),
        address: "EventHub/orders@azure",
        update: Some(("hours: 72", "hours: 96")),
        drift: Some(|project| edit(project, &hub_id("orders"), json!({ "messageRetentionInDays": 1 }))),
        reads: "*/eventhubs*",
        count: |project| count(project, &format!("{}/eventhubs", namespace_id())),
    }
);
