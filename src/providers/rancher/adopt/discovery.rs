//! Discovery of what Rancher serves under `/v3`.

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::rancher::api::{
    Api, CLUSTER_BINDINGS, CLUSTERS, CREDENTIALS, Collection, GLOBAL_BINDINGS, PROJECT_BINDINGS, PROJECTS, ROLES, USERS,
};
use crate::providers::rancher::binding::{RancherRoleBinding, SUBJECTS, was_granted};
use crate::providers::rancher::cluster::RancherCluster;
use crate::providers::rancher::credential::{Cloud, RancherCredential};
use crate::providers::rancher::global_binding::RancherGlobalRoleBinding;
use crate::providers::rancher::hosting::{Hosting, is_imported};
use crate::providers::rancher::namespace::{self, RancherNamespace};
use crate::providers::rancher::object::{Object, cluster_of};
use crate::providers::rancher::project::{self, RancherProject};
use crate::providers::rancher::role::{self, RancherRole};
use crate::providers::rancher::settings::spell;
use crate::providers::rancher::user::RancherUser;
use crate::resource::{Adoptable, Draft, Placeholder, ProviderError};

async fn staying(api: &Api, collection: Collection<'_>) -> Result<impl Iterator<Item = Object>, ProviderError> {
    Ok(api.list(collection, None).await?.into_iter().filter(|object| !object.is_removing()))
}

fn draft(object: &Object, complete: impl FnOnce(&mut Value)) -> Draft {
    let mut spec = super::metadata(object.get("description"), object.get("labels"), object.get("annotations"));
    complete(&mut spec);
    Draft::new(object.name(), spec).with_id(object.id())
}

#[async_trait]
impl Adoptable for RancherCredential {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts = staying(api, CREDENTIALS).await?.filter_map(|credential| {
            let cloud = Cloud::of(&credential)?;
            Some(draft(&credential, |spec| {
                for (name, wire) in cloud.others {
                    spec[cloud.path][name] =
                        credential.get(cloud.block)[wire].as_str().filter(|value| !value.is_empty()).into();
                }
                spec[cloud.path][cloud.secret.0] = Placeholder::secret(None);
            }))
        });
        Ok(drafts.collect())
    }
}

#[async_trait]
impl Adoptable for RancherCluster {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts = staying(api, CLUSTERS).await?.filter(is_imported).map(|cluster| {
            draft(&cluster, |spec| {
                let Some(hosting) = Hosting::of(&cluster) else { return };
                spec[hosting.path] = hosting.read(&cluster).collect();
                super::keep_one_place(spec);
            })
        });
        Ok(drafts.collect())
    }
}

#[async_trait]
impl Adoptable for RancherProject {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts = staying(api, PROJECTS).await?.filter(|project| !project::is_built_in(project)).map(|project| {
            draft(&project, |spec| {
                spec["cluster"] = project.text("clusterId").into();
                project::LIMITS.iter().for_each(|limits| spec[limits.path] = json!(limits.read(&project)));
            })
        });
        Ok(drafts.collect())
    }
}

#[async_trait]
impl Adoptable for RancherNamespace {
    /// Those in a project other than `System`, on the clusters that can be asked.
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let (clusters, projects) = tokio::try_join!(staying(api, CLUSTERS), staying(api, PROJECTS))?;
        let projects: Vec<_> = projects.filter(|project| !project::is_system(project)).collect();
        let inhabited: HashSet<_> = projects.iter().map(|project| cluster_of(project.id())).collect();
        let connected: Vec<_> =
            clusters.filter(|cluster| cluster.is_connected() && inhabited.contains(cluster.id())).collect();
        let lists =
            try_join_all(connected.iter().map(|cluster| namespace::list(api, cluster.id(), None)).collect::<Vec<_>>())
                .await?;
        let drafts = lists.iter().flatten().filter(|namespace| namespace.name() != "default").filter_map(|namespace| {
            let project = projects.iter().find(|project| project.id() == namespace.text("projectId"))?;
            let draft = draft(namespace, |spec| {
                spec["project"] = project.id().into();
                for (limits, fallback) in namespace::LIMITS {
                    let own = Some(limits.read(namespace)).filter(|own| *own != fallback.read(project));
                    spec[limits.path] = json!(own);
                }
            });
            Some(draft.with_id(namespace::identity(project.id(), namespace.name())))
        });
        Ok(drafts.collect())
    }
}

#[async_trait]
impl Adoptable for RancherRoleBinding {
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let (of_clusters, of_projects) =
            tokio::try_join!(staying(api, CLUSTER_BINDINGS), staying(api, PROJECT_BINDINGS))?;
        let drafts = of_clusters.chain(of_projects).filter(was_granted).filter_map(|binding| {
            let given = |field| Some(binding.text(field)).filter(|value| !value.is_empty());
            let (path, subject) = subject_of(&binding)?;
            let project = given("projectId");
            let cluster = given("clusterId").filter(|_| project.is_none());
            let spec =
                json!({ "cluster": cluster, "project": project, "role": given("roleTemplateId")?, path: subject });
            Some(Draft::new(binding.name(), spec).with_id(binding.id()))
        });
        Ok(drafts.collect())
    }
}

fn subject_of(binding: &Object) -> Option<(&'static str, &str)> {
    let given = |field| Some(binding.text(field)).filter(|value| !value.is_empty());
    SUBJECTS.into_iter().find_map(|(path, id, principal)| Some((path, super::subject(given(id), given(principal))?)))
}

/// What Rancher makes at its first start: the user `admin` with its binding, and the built-in roles.
fn is_bootstrapped(object: &Object) -> bool {
    object.label("authz.management.cattle.io/bootstrapping").is_some() || *object.get("builtin") == true
}

#[async_trait]
impl Adoptable for RancherUser {
    /// Only local users have a name to sign in with.
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts =
            staying(api, USERS).await?.filter(|user| !user.name().is_empty() && !is_bootstrapped(user)).map(|user| {
                draft(&user, |spec| {
                    spec["display_name"] = Some(user.text("name")).filter(|name| !name.is_empty()).into();
                    spec["enabled"] = user.get("enabled").as_bool().filter(|enabled| !enabled).into();
                })
            });
        Ok(drafts.collect())
    }
}

#[async_trait]
impl Adoptable for RancherRole {
    /// Charts install roles too, and those have no creator.
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let is_own = |role: &Object| {
            !is_bootstrapped(role) && !role.text("creatorId").is_empty() && !role.text("context").is_empty()
        };
        let drafts = staying(api, ROLES).await?.filter(is_own).map(|template| {
            let settings = role::settings(template.text("context")).read(&template.to_value());
            draft(&template, |spec| {
                settings.as_object().into_iter().flatten().for_each(|(key, value)| spec[key] = value.clone())
            })
        });
        Ok(drafts.collect())
    }

    fn spell(&self, _: &str, value: &str) -> Option<Value> {
        Some(spell(value))
    }
}

#[async_trait]
impl Adoptable for RancherGlobalRoleBinding {
    /// Those that Rancher gives at a first sign-in have no creator.
    async fn discover(&self, api: &Api, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let drafts =
            staying(api, GLOBAL_BINDINGS).await?.filter(|it| !it.text("creatorId").is_empty()).filter_map(|binding| {
                let (path, subject) = subject_of(&binding)?;
                let spec = json!({ "role": binding.text("globalRoleId"), path: subject });
                Some(Draft::new(binding.name(), spec).with_id(binding.id()))
            });
        Ok(drafts.collect())
    }
}
