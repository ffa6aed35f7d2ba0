//! Writing a cluster. A machine config is never edited, since pools may share one: the pool gets an edited copy.
//! So all of a change takes effect in one request. Rancher deletes the configs that are left over.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::admission::{self, SECURITY_TEMPLATE};
use super::read::{API_VERSION, Built, CONFIG_API_VERSION, clusters_in, configs_in, pools_of, with_configs};
use super::spec::{CLUSTER, POOL, Pool, Spec, in_pool};
use crate::providers::rancher::api::Api;
use crate::providers::rancher::json::{put, text_at};
use crate::providers::rancher::kubernetes;
use crate::providers::rancher::settings::capitalized;
use crate::resource::{Cause, Created, Live, ProviderError};

/// Controllers write the status all the time, and each such write is a conflict too.
const MOST_CONFLICTS: usize = 5;

/// The fields at `paths`, brought to the spec's values.
pub struct Edit<'a> {
    pub name: &'a str,
    pub spec: &'a Spec,
    pub paths: Vec<&'a str>,
}

/// Machine configs, by their pools.
type Configs<'a> = BTreeMap<&'a str, Value>;

impl Edit<'_> {
    pub async fn create(&self, api: &Api) -> Result<Created, ProviderError> {
        self.require_secrets()?;
        let configs = self.store(api, self.configs(None)).await?;
        let cluster = self.applied_to(self.empty_cluster(), &configs);
        Ok(kubernetes::made(&clusters_in(self.spec.workspace()).create(api, &cluster).await?))
    }

    pub async fn update(&self, api: &Api, live: &Live) -> Result<(), ProviderError> {
        self.require_secrets()?;
        let place = clusters_in(self.spec.workspace());
        let mut cluster = self.as_reviewed(api, live).await?;
        let mut configs = self.configs(Some(Built::of(live)?));
        if !configs.is_empty() {
            let now = with_configs(api, std::slice::from_ref(&cluster)).await.pop().transpose()?;
            configs = self.store(api, self.configs(now.as_ref())).await?;
        }
        let mut conflicts = 0;
        loop {
            match place.replace(api, &self.applied_to(cluster, &configs)).await {
                Err(error) if error.status == Some(409) && conflicts < MOST_CONFLICTS => conflicts += 1,
                outcome => return outcome,
            }
            cluster = self.as_reviewed(api, live).await?;
        }
    }

    /// `is_complete` is false while the spec waits for an output, which the cluster's webhook might refuse.
    pub async fn dry_run(mut self, api: &Api, before: Option<&Built>, is_complete: bool) -> Result<(), ProviderError> {
        // The webhook sets a template up only in earnest, and may refuse a dry run for the lack of that.
        self.paths.retain(|path| *path != SECURITY_TEMPLATE);
        let mut configs = self.configs(before);
        for (pool, config) in &mut configs {
            let driver = &self.spec.machine_pools[*pool].driver;
            match configs_in(self.spec.workspace(), driver).dry_run(api, config).await {
                Err(error) if error.status == Some(404) => {
                    return Err(error.advising(&format!("check that the node driver `{driver}` is active in Rancher")));
                }
                outcome => outcome?,
            }
            config["metadata"]["name"] = "to-be-made".into();
        }
        if !is_complete {
            return Ok(());
        }
        let cluster = before.map_or_else(|| self.empty_cluster(), |built| built.cluster.clone());
        let mut cluster = self.applied_to(cluster, &configs);
        if before.is_none() {
            admission::waive_creator(&mut cluster);
        }
        match clusters_in(self.spec.workspace()).dry_run(api, &cluster).await {
            Err(error) if admission::is_about_the_creator(&error.message) => Ok(()),
            outcome => outcome,
        }
    }

    /// Fails if a secret is missing in a field that is written. The other fields need not have theirs.
    fn require_secrets(&self) -> Result<(), ProviderError> {
        let is_in_new_pool = |path| in_pool(path).is_some_and(|(pool, _)| self.paths_in(pool).contains(&""));
        let fields = self.spec.fields();
        for (_, value) in fields.iter().filter(|(path, _)| self.paths.contains(&path.as_str()) || is_in_new_pool(path))
        {
            value.reveal()?;
        }
        Ok(())
    }

    /// The cluster as it is now. If someone has edited it, the engine has to weigh the changes again.
    async fn as_reviewed(&self, api: &Api, live: &Live) -> Result<Value, ProviderError> {
        let cluster = clusters_in(self.spec.workspace()).current(api, self.name, live).await?;
        match cluster["metadata"]["generation"] == Built::of(live)?.cluster["metadata"]["generation"] {
            true => Ok(cluster),
            false => Err(ProviderError::new(Cause::Busy, "someone else has just changed it")),
        }
    }

    fn empty_cluster(&self) -> Value {
        let metadata = json!({ "name": self.name, "namespace": self.spec.workspace() });
        json!({ "apiVersion": API_VERSION, "kind": "Cluster", "metadata": metadata, "spec": { "rkeConfig": {} } })
    }

    fn paths_in(&self, pool: &str) -> Vec<&str> {
        self.paths.iter().filter_map(|path| in_pool(path)).filter(|(name, _)| *name == pool).map(|it| it.1).collect()
    }

    /// Those of new pools, and of the pools whose settings change.
    fn configs(&self, before: Option<&Built>) -> Configs<'_> {
        let mut configs = Configs::new();
        for (name, pool) in &self.spec.machine_pools {
            let paths = self.paths_in(name);
            let keys: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix("machine_config.")).collect();
            if keys.is_empty() && !paths.contains(&"") {
                continue;
            }
            let earlier = before.and_then(|built| built.pools.get(name));
            let (mut config, declared) =
                (earlier.map_or_else(|| json!({}), |it| it["config"].clone()), pool.declared());
            for key in keys {
                config[key] = declared["machine_config"][key].clone();
            }
            config["apiVersion"] = CONFIG_API_VERSION.into();
            config["kind"] = format!("{}Config", capitalized(&pool.driver)).into();
            config["metadata"] =
                json!({ "generateName": format!("nc-{}-{name}-", self.name), "namespace": self.spec.workspace() });
            configs.insert(name, config);
        }
        configs
    }

    async fn store<'c>(&self, api: &Api, mut configs: Configs<'c>) -> Result<Configs<'c>, ProviderError> {
        for (pool, config) in &mut configs {
            let place = configs_in(self.spec.workspace(), &self.spec.machine_pools[*pool].driver);
            // A config does nothing until a pool names it, so the cluster is not in doubt.
            *config = place.create(api, config).await.map_err(|error| match error.cause {
                Cause::OutcomeUnknown | Cause::Exists => error.because(Cause::Busy),
                _ => error,
            })?;
        }
        Ok(configs)
    }

    /// Pools are found by name and keep their order. Whatever is not at one of the paths stays as it is.
    fn applied_to(&self, mut cluster: Value, configs: &Configs) -> Value {
        let (spec, mut pools, before) = (self.spec.declared(), pools_of(&cluster).to_vec(), cluster.clone());
        self.paths.iter().for_each(|path| CLUSTER.edit(&mut cluster, &spec, path));
        admission::keep_its_argument(&before, &mut cluster);
        let touched: BTreeSet<_> = self.paths.iter().filter_map(|path| Some(in_pool(path)?.0)).collect();
        for name in &touched {
            let Some(declared) = self.spec.machine_pools.get(*name).map(Pool::declared) else {
                pools.retain(|pool| pool["name"] != *name);
                continue;
            };
            let at = pools.iter().position(|pool| pool["name"] == *name).unwrap_or(pools.len());
            if at == pools.len() {
                pools.push(json!({ "name": name, "quantity": 1 }));
            }
            let is_own = |path: &&str| *path != "driver" && !path.starts_with("machine_config.");
            self.paths_in(name).into_iter().filter(is_own).for_each(|path| POOL.edit(&mut pools[at], &declared, path));
            if let Some(config) = configs.get(name) {
                pools[at]["machineConfigRef"] =
                    json!({ "kind": text_at(config, "kind"), "name": kubernetes::name(config) });
            }
        }
        if !touched.is_empty() {
            put(&mut cluster, "spec.rkeConfig.machinePools", pools.into());
        }
        // Without this block, Rancher would take it for an imported cluster.
        if cluster["spec"]["rkeConfig"].is_null() {
            put(&mut cluster, "spec.rkeConfig", json!({}));
        }
        cluster
    }
}
