//! Discovery of what Rancher keeps in Kubernetes: the clusters that it builds, and secrets.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::rancher::api::Api;
use crate::providers::rancher::json::{put, strings, text_at};
use crate::providers::rancher::kubernetes::{self, LOCAL};
use crate::providers::rancher::labels::check_dns_label;
use crate::providers::rancher::namespace::RancherNamespace;
use crate::providers::rancher::object::{MAPS, cluster_of};
use crate::providers::rancher::provisioned::RancherProvisionedCluster;
use crate::providers::rancher::provisioned::admission::{ARGUMENTS_IN_SPEC, TEMPLATE_SECRET, with_own_arguments};
use crate::providers::rancher::provisioned::read::{self, Built, CLUSTER_ID};
use crate::providers::rancher::provisioned::spec::{CLUSTER, POOL, POOLS, USUAL_WORKSPACE, VARIABLES, in_pool};
use crate::providers::rancher::secret::{self, RancherSecret};
use crate::providers::rancher::settings::spell;
use crate::resource::{Adoptable, Change, Draft, Live, Output, Placeholder, ProviderError, Rewrite};

#[async_trait]
impl Adoptable for RancherProvisionedCluster {
    const NEEDS_FURTHER_RIGHT: bool = true;

    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let mut clusters = read::list(api).await?;
        // On Harvester, Rancher's own cluster has an `rkeConfig` too.
        clusters.retain(|it| read::is_provisioned(it) && !kubernetes::is_going(it) && kubernetes::name(it) != LOCAL);
        read::with_configs(api, &clusters).await.into_iter().map(|built| built.map(|built| cluster(&built))).collect()
    }

    /// A pool that has gone is removed whole.
    fn rewrite(&self, _: &Self::Spec, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        let mut rewrites = Rewrite::each(live, changes, |_, value| Some(spell(value)));
        rewrites.retain(|rewrite| {
            in_pool(&rewrite.path)
                .is_none_or(|(pool, path)| path.is_empty() != live.fields.contains_key(&format!("{POOLS}.{pool}")))
        });
        rewrites
    }
}

fn cluster(built: &Built) -> Draft {
    let mut spec = CLUSTER.read(&built.cluster);
    // A pool that no spec could declare stays as it is.
    for (name, pool) in
        built.pools.iter().filter(|(name, it)| it["driver"].is_string() && check_dns_label(name).is_none())
    {
        let mut declared = POOL.read(pool);
        declared["quantity"] = pool["autoscalingMaxSize"].is_null().then(|| read::quantity(pool)).into();
        spec[POOLS][name] = declared;
    }
    let draft = cluster_draft(
        kubernetes::name(&built.cluster),
        kubernetes::namespace(&built.cluster),
        built.cluster_id(),
        spec,
    );
    draft.with_id(kubernetes::uid(&built.cluster))
}

/// Leaves out of a spec what Rancher and the drivers fill in.
pub fn cluster_draft(name: &str, workspace: &str, cluster_id: &str, spec: Value) -> Draft {
    let mut spec = with_own_arguments(spec, ARGUMENTS_IN_SPEC);
    keep_own_metadata(&mut spec);
    for path in ["credential", "etcd.s3_config.credential"] {
        keep_if_an_id(&mut spec, path);
    }
    for variable in spec[VARIABLES].as_array_mut().into_iter().flatten().filter(|it| read::is_secret_variable(it)) {
        variable["value"] = Placeholder::secret(Some(text_at(variable, "value")));
    }
    spec["fleet_namespace"] = (workspace != USUAL_WORKSPACE).then_some(workspace).into();
    for pool in spec[POOLS].as_object_mut().into_iter().flat_map(|pools| pools.values_mut()) {
        if let Some(config) = pool["machine_config"].as_object_mut() {
            config.retain(|_, value| *value != "" && *value != false);
        }
        keep_if_an_id(pool, "credential");
        if let Some(id) = pool["credential"].as_str().map(String::from) {
            pool["credential"] = Output::identifying("RancherCredential", "id", &id).into();
        }
    }
    let mut draft = Draft::new(name, spec);
    draft.outputs.extend((!cluster_id.is_empty()).then(|| (CLUSTER_ID.to_owned(), cluster_id.to_owned())));
    draft
}

/// A plain secret beside the cluster can serve as a credential too. Left undeclared, it stays.
fn keep_if_an_id(spec: &mut Value, path: &str) {
    if !text_at(spec, path).contains(':') {
        put(spec, path, Value::Null);
    }
}

fn keep_own_metadata(spec: &mut Value) {
    for map in MAPS {
        spec[map] = super::declarable(&spec[map]);
    }
}

#[async_trait]
impl Adoptable for RancherSecret {
    const NEEDS_FURTHER_RIGHT: bool = true;

    /// Those that people made, in the namespaces that discovery lists and beside the provisioned clusters.
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let namespaces = RancherNamespace.discover(api, &HashSet::new()).await?;
        let mut homes: Vec<_> =
            namespaces.iter().map(|it| (cluster_of(text_at(&it.spec, "project")), it.name.as_str())).collect();
        homes.push((LOCAL, USUAL_WORKSPACE));
        let lists: Vec<_> = homes.into_iter().map(|(cluster, namespace)| secrets_in(api, cluster, namespace)).collect();
        Ok(try_join_all(lists).await?.into_iter().flatten().collect())
    }
}

async fn secrets_in(api: &Api, cluster: &str, namespace: &str) -> Result<Vec<Draft>, ProviderError> {
    let secrets = secret::place(cluster, namespace).list(api).await?;
    let drafts = secrets.iter().filter(|it| !is_generated(it) && !kubernetes::is_going(it)).map(|it| {
        let mut spec = secret::SETTINGS.read(it);
        let texts = secret::data(it).filter_map(|(key, value)| Some((key, Placeholder::secret(Some(&value?)))));
        spec["data"] = texts.collect();
        secret_draft(kubernetes::name(it), cluster, namespace, spec).with_id(kubernetes::uid(it))
    });
    Ok(drafts.collect())
}

pub fn secret_draft(name: &str, cluster: &str, namespace: &str, mut spec: Value) -> Draft {
    keep_own_metadata(&mut spec);
    (spec["cluster"], spec["namespace"]) = (json!(cluster), json!(namespace));
    if spec["type"] == "Opaque" {
        spec["type"] = Value::Null;
    }
    Draft::new(name, spec)
}

fn is_generated(secret: &Value) -> bool {
    const MARKS: [&str; 7] = [
        "app.kubernetes.io/managed-by",
        "cert-manager.io/",
        "cluster.x-k8s.io/",
        "kubernetes.io/service-account",
        "management.cattle.io/",
        "objectset.rio.cattle.io/",
        "rke.cattle.io/cluster-name",
    ];
    let metadata = &secret["metadata"];
    let mut keys = strings(&metadata["labels"]).chain(strings(&metadata["annotations"]));
    !metadata["ownerReferences"][0].is_null()
        || kubernetes::name(secret).ends_with(TEMPLATE_SECRET)
        || ["helm.sh/", "fleet.cattle.io/"].iter().any(|maker| text_at(secret, "type").starts_with(maker))
        || keys.any(|(key, _)| MARKS.iter().any(|mark| key.starts_with(mark)))
}
