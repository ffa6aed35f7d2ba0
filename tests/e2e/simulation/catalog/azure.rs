//! Azure's tables.

use super::{AZURE, Area, slot};

pub const CLUSTERS: Area = Area {
    connections: AZURE.connections,
    slots: &[
        slot("ResourceGroup", "apps", "azure", &[], "location: westeurope"),
        slot(
            "AksCluster",
            "storefront",
            "azure",
            &["apps"],
            "resource_group: %apps%, location: westeurope, default_node_pool: { name: system, vm_size: Standard_D2ds_v5, node_count: <1|2> }, tags: { edit: '<n>' }",
        )
        .shows(r#""edit":"<n>""#),
        slot(
            "AksNodePool",
            "web",
            "azure",
            &["storefront"],
            "cluster: %storefront%, vm_size: Standard_D8ds_v5, node_count: <n>, node_labels: { <tier: a|zone: b|> }",
        )
        .shows(r#""count":<n>,"#),
        slot("AksNodePool", "batch", "azure", &["storefront"], "cluster: %storefront%, vm_size: Standard_D8ds_v5, max_surge: <n>")
            .shows(r#""maxSurge":"<n>""#)
            .contested(),
        slot(
            "EventHubNamespace",
            "telemetry",
            "azure",
            &["apps"],
            "resource_group: %apps%, location: westeurope, sku: Standard, capacity: <2|3>",
        )
        .shows(r#""capacity":<2|3>"#),
        slot("EventHub", "readings", "azure", &["telemetry"], "namespace: %telemetry%, partition_count: 2, retention_time_in_hours: <48|24>")
            .shows(r#""retentionTimeInHours":<48|24>"#)
            .contested(),
    ],
};

const APPS: &str = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/apps/providers";

pub fn pool(name: &str) -> String {
    format!("{APPS}/Microsoft.ContainerService/managedClusters/storefront/agentPools/{name}?api-version=2025-10-01")
}

pub fn hub(name: &str) -> String {
    format!("{APPS}/Microsoft.EventHub/namespaces/telemetry/eventhubs/{name}?api-version=2024-01-01")
}
