//! The clouds that a cluster can be imported from.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::object::Object;

#[derive(Deserialize, JsonSchema)]
pub struct Eks {
    /// The name of a `RancherCredential`, or the id of a cloud credential.
    credential: String,
    /// The cluster's name in AWS.
    name: String,
    /// The cluster's AWS region.
    region: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Aks {
    /// The name of a `RancherCredential`, or the id of a cloud credential.
    credential: String,
    /// The cluster's name in Azure.
    name: String,
    /// The cluster's resource group.
    resource_group: String,
    /// The cluster's Azure region.
    location: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Gke {
    /// The name of a `RancherCredential`, or the id of a cloud credential.
    credential: String,
    /// The cluster's name in Google Cloud.
    name: String,
    /// The Google Cloud project's id.
    project: String,
    /// The region of a regional cluster. Give this or `zone`.
    region: Option<String>,
    /// The zone of a zonal cluster.
    zone: Option<String>,
}

/// One cloud's block: each key as a spec writes it, and as Rancher does. The credential is first.
pub struct Hosting {
    pub path: &'static str,
    /// The block that its credential must have.
    pub cloud: &'static str,
    pub block: &'static str,
    pub keys: &'static [(&'static str, &'static str)],
}

pub const HOSTINGS: [Hosting; 3] = [
    Hosting {
        path: "eks",
        cloud: "aws",
        block: "eksConfig",
        keys: &[("credential", "amazonCredentialSecret"), ("name", "displayName"), ("region", "region")],
    },
    Hosting {
        path: "aks",
        cloud: "azure",
        block: "aksConfig",
        keys: &[
            ("credential", "azureCredentialSecret"),
            ("name", "clusterName"),
            ("resource_group", "resourceGroup"),
            ("location", "resourceLocation"),
        ],
    },
    Hosting {
        path: "gke",
        cloud: "google",
        block: "gkeConfig",
        keys: &[
            ("credential", "googleCredentialSecret"),
            ("name", "clusterName"),
            ("project", "projectID"),
            ("region", "region"),
            ("zone", "zone"),
        ],
    },
];

impl Hosting {
    pub fn of(cluster: &Object) -> Option<&'static Self> {
        HOSTINGS.iter().find(|hosting| cluster.get(hosting.block).is_object())
    }

    pub fn credential_path(&self) -> String {
        format!("{}.credential", self.path)
    }

    pub fn credential_of<'c>(&self, cluster: &'c Object) -> &'c str {
        cluster.get(self.block)[self.keys[0].1].as_str().unwrap_or_default()
    }

    /// What the cluster's block holds, by the names that a spec uses.
    pub fn read(&self, cluster: &Object) -> impl Iterator<Item = (&'static str, String)> {
        self.keys.iter().filter_map(|(name, wire)| {
            let value = cluster.get(self.block)[wire].as_str().filter(|value| !value.is_empty())?;
            Some((*name, canonical(name, value)))
        })
    }
}

/// Azure takes `West Europe` for `westeurope`.
fn canonical(name: &str, value: &str) -> String {
    if name == "location" { value.replace(' ', "").to_lowercase() } else { value.trim().to_owned() }
}

/// A block of a spec, with its values in the order of `Hosting::keys`.
pub struct Import<'a> {
    pub hosting: &'static Hosting,
    values: Vec<Option<&'a String>>,
}

impl<'a> Import<'a> {
    pub fn all(eks: Option<&'a Eks>, aks: Option<&'a Aks>, gke: Option<&'a Gke>) -> impl Iterator<Item = Self> {
        let values = [
            eks.map(|eks| [&eks.credential, &eks.name, &eks.region].map(Some).to_vec()),
            aks.map(|aks| [&aks.credential, &aks.name, &aks.resource_group, &aks.location].map(Some).to_vec()),
            gke.map(|gke| {
                vec![Some(&gke.credential), Some(&gke.name), Some(&gke.project), gke.region.as_ref(), gke.zone.as_ref()]
            }),
        ];
        HOSTINGS.iter().zip(values).filter_map(|(hosting, values)| Some(Self { hosting, values: values? }))
    }

    fn given(&self) -> impl Iterator<Item = (&'static str, &'static str, String)> {
        let keys = self.hosting.keys.iter().zip(&self.values);
        keys.filter_map(|((name, wire), value)| Some((*name, *wire, canonical(name, (*value)?))))
    }

    pub fn fields(&self) -> impl Iterator<Item = (String, String)> {
        self.given().map(|(name, _, value)| (format!("{}.{name}", self.hosting.path), value))
    }

    pub fn credential(&self) -> &str {
        self.values[0].map_or("", |credential| credential.trim())
    }

    /// Without `imported` Rancher would build a cluster, and an empty list or map would empty the cloud's.
    pub fn creation(&self) -> Value {
        self.given().map(|(_, wire, value)| (wire, Value::from(value))).chain([("imported", true.into())]).collect()
    }

    /// The credential alone: whatever else is sent, Rancher makes the cloud's cluster match.
    pub fn credential_update(&self) -> Value {
        json!({ self.hosting.keys[0].1: self.credential() })
    }

    /// Whether the cluster is an import of the same one in the cloud, as Rancher tells them apart.
    pub fn is_imported_as(&self, cluster: &Object) -> bool {
        self.identity().all(|part| self.hosting.read(cluster).any(|held| held == part))
    }

    pub fn is_same_as(&self, other: &Import) -> bool {
        self.hosting.path == other.hosting.path && self.identity().eq(other.identity())
    }

    fn identity(&self) -> impl Iterator<Item = (&'static str, String)> {
        let parts = self.given().filter(|(name, ..)| matches!(*name, "name" | "region" | "zone" | "location"));
        parts.map(|(name, _, value)| (name, value))
    }
}

/// Deleting any other cluster would destroy its machines.
pub fn is_imported(cluster: &Object) -> bool {
    let administrated = cluster.get("annotations")["provisioning.cattle.io/administrated"] == "true";
    let own = cluster.get("internal") == true || cluster.id() == "local";
    let imported = match Hosting::of(cluster) {
        Some(hosting) => cluster.get(hosting.block)["imported"] == true,
        None => {
            is_import_driver(cluster.text("driver"))
                && ["aliConfig", "rancherKubernetesEngineConfig"].iter().all(|block| cluster.get(block).is_null())
        }
    };
    imported && !administrated && !own
}

/// A generic import has no driver at first, and may later be recognised as K3s or RKE2.
pub fn is_import_driver(driver: &str) -> bool {
    matches!(driver, "" | "imported" | "k3s" | "k3os" | "rke2" | "rancherd")
}
