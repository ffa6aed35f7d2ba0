use std::collections::HashSet;

use futures::future::try_join_all;
use serde_json::{Value, json};

use crate::providers::rancher::api::{
    Api, CLUSTER_BINDINGS, CLUSTERS, CREDENTIALS, Collection, PROJECT_BINDINGS, PROJECTS,
};
use crate::providers::rancher::binding::{SUBJECTS, was_granted};
use crate::providers::rancher::credential::Cloud;
use crate::providers::rancher::hosting::{Hosting, is_imported};
use crate::providers::rancher::object::{Object, cluster_of};
use crate::providers::rancher::{namespace, project};
use crate::resource::{Draft, Placeholder, ProviderError};

async fn staying(api: &Api, collection: Collection<'_>) -> Result<impl Iterator<Item = Object>, ProviderError> {
    Ok(api.list(collection, None).await?.into_iter().filter(|object| !object.is_removing()))
}

fn draft(object: &Object, complete: impl FnOnce(&mut Value)) -> Draft {
    let mut spec = super::metadata(object.get("description"), object.get("labels"), object.get("annotations"));
    complete(&mut spec);
    Draft::new(object.name(), spec).with_id(object.id())
}

pub async fn credentials(api: &Api) -> Result<Vec<Draft>, ProviderError> {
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

pub async fn clusters(api: &Api) -> Result<Vec<Draft>, ProviderError> {
    let drafts = staying(api, CLUSTERS).await?.filter(is_imported).map(|cluster| {
        draft(&cluster, |spec| {
            let Some(hosting) = Hosting::of(&cluster) else { return };
            spec[hosting.path] = hosting.read(&cluster).collect();
            super::keep_one_place(spec);
        })
    });
    Ok(drafts.collect())
}

pub async fn projects(api: &Api) -> Result<Vec<Draft>, ProviderError> {
    let drafts = staying(api, PROJECTS).await?.filter(|project| !project::is_built_in(project)).map(|project| {
        draft(&project, |spec| {
            spec["cluster"] = project.text("clusterId").into();
            project::LIMITS.iter().for_each(|limits| spec[limits.path] = json!(limits.read(&project)));
        })
    });
    Ok(drafts.collect())
}

/// Those in a project other than `System`, on the clusters that can be asked.
pub async fn namespaces(api: &Api) -> Result<Vec<Draft>, ProviderError> {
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

pub async fn bindings(api: &Api) -> Result<Vec<Draft>, ProviderError> {
    let (of_clusters, of_projects) = tokio::try_join!(staying(api, CLUSTER_BINDINGS), staying(api, PROJECT_BINDINGS))?;
    let drafts = of_clusters.chain(of_projects).filter(was_granted).filter_map(|binding| {
        let given = |field| Some(binding.text(field)).filter(|value| !value.is_empty());
        let (path, subject) = SUBJECTS
            .into_iter()
            .find_map(|(path, id, principal)| Some((path, super::subject(given(id), given(principal))?)))?;
        let project = given("projectId");
        let cluster = given("clusterId").filter(|_| project.is_none());
        let spec = json!({ "cluster": cluster, "project": project, "role": given("roleTemplateId")?, path: subject });
        Some(Draft::new(binding.name(), spec).with_id(binding.id()))
    });
    Ok(drafts.collect())
}
