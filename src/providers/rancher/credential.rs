use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, CLUSTERS, CREDENTIALS, Collection, Wanted, observation};
use super::cluster::RancherCluster;
use super::hosting::Hosting;
use super::kubernetes;
use super::object::{MAPS, Metadata, Object, Strings, require_same_block, set_or_blank};
use super::provisioned;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Created, Dependent, Diff, FieldError, Fields, Form, Forms, Identity, Job, Kind, KindInfo, Live,
    LiveValue, Observation, Proposal, ProviderError, Target, Verdict,
};
use crate::secret::Text;

/// What Rancher gives an Azure credential that names no `environment`.
const PUBLIC_CLOUD: &str = "AzurePublicCloud";

pub struct RancherCredential;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// A description for people to read.
    description: Option<String>,
    /// Labels for it. Only the keys that you declare are compared.
    #[serde(default)]
    labels: Strings,
    /// Annotations for it. Only the keys that you declare are compared.
    #[serde(default)]
    annotations: Strings,
    /// Keys for AWS. Give exactly one of `aws`, `azure` and `google`.
    aws: Option<AwsKeys>,
    /// A service principal for Azure.
    azure: Option<AzureKeys>,
    /// A service account for Google Cloud.
    google: Option<GoogleKeys>,
}

#[derive(Deserialize, JsonSchema)]
struct AwsKeys {
    /// The id of the access key.
    access_key: Text,
    /// The secret access key.
    secret_key: Text,
    /// The region to use by default.
    default_region: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
struct AzureKeys {
    /// The service principal's client id.
    client_id: Text,
    /// The service principal's secret.
    client_secret: Text,
    /// The id of the subscription.
    subscription_id: Text,
    /// The id of the tenant.
    tenant_id: Option<Text>,
    /// The Azure cloud, such as `AzurePublicCloud`.
    environment: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
struct GoogleKeys {
    /// The content of a service account's key file.
    auth_encoded_json: Text,
}

/// One cloud's block: each key as a spec writes it, and as Rancher does.
pub struct Cloud {
    pub path: &'static str,
    pub block: &'static str,
    /// Rancher never returns it.
    pub secret: (&'static str, &'static str),
    pub others: &'static [(&'static str, &'static str)],
    /// The collection and the id of the driver that defines the block.
    driver: (&'static str, &'static str),
}

pub const CLOUDS: [Cloud; 3] = [
    Cloud {
        path: "aws",
        block: "amazonec2credentialConfig",
        secret: ("secret_key", "secretKey"),
        others: &[("access_key", "accessKey"), ("default_region", "defaultRegion")],
        driver: ("nodedrivers", "amazonec2"),
    },
    Cloud {
        path: "azure",
        block: "azurecredentialConfig",
        secret: ("client_secret", "clientSecret"),
        others: &[
            ("client_id", "clientId"),
            ("subscription_id", "subscriptionId"),
            ("tenant_id", "tenantId"),
            ("environment", "environment"),
        ],
        driver: ("nodedrivers", "azure"),
    },
    Cloud {
        path: "google",
        block: "googlecredentialConfig",
        secret: ("auth_encoded_json", "authEncodedJson"),
        others: &[],
        driver: ("kontainerdrivers", "googlekubernetesengine"),
    },
];

impl Cloud {
    pub fn of(object: &Object) -> Option<&'static Self> {
        CLOUDS.iter().find(|cloud| object.get(cloud.block).is_object())
    }
}

/// A block of a spec: its secret, and its other values in the order of `Cloud::others`.
struct Keys<'a> {
    cloud: &'static Cloud,
    secret: &'a Text,
    others: Vec<Option<&'a Text>>,
}

impl Spec {
    fn metadata(&self) -> Metadata<'_> {
        Metadata { description: self.description.as_deref(), labels: &self.labels, annotations: &self.annotations }
    }

    fn blocks(&self) -> impl Iterator<Item = Keys<'_>> {
        let aws = self
            .aws
            .as_ref()
            .map(|keys| (&keys.secret_key, vec![Some(&keys.access_key), keys.default_region.as_ref()]));
        let azure = self.azure.as_ref().map(|keys| {
            let others = vec![
                Some(&keys.client_id),
                Some(&keys.subscription_id),
                keys.tenant_id.as_ref(),
                keys.environment.as_ref(),
            ];
            (&keys.client_secret, others)
        });
        let google = self.google.as_ref().map(|keys| (&keys.auth_encoded_json, Vec::new()));
        CLOUDS
            .iter()
            .zip([aws, azure, google])
            .filter_map(|(cloud, keys)| keys.map(|(secret, others)| Keys { cloud, secret, others }))
    }

    /// Rancher wants the block in every write.
    fn add_block(&self, body: &mut Value, job: &Job<'_, Self>) -> Result<(), ProviderError> {
        for Keys { cloud, secret, others } in self.blocks() {
            body[cloud.block] = json!({ cloud.secret.1: secret.reveal()? });
            for ((name, wire), value) in cloud.others.iter().zip(others) {
                let dropped = job.target.applied.contains_key(&format!("{}.{name}", cloud.path));
                let default = if *name == "environment" { PUBLIC_CLOUD } else { "" };
                if let Some(value) = value.map(Text::reveal).transpose()?.or(dropped.then_some(default)) {
                    body[cloud.block][wire] = value.into();
                }
            }
        }
        Ok(())
    }
}

const FORMS: Forms = &[
    ("name", Form::Text),
    ("description", Form::Text),
    ("labels", Form::Text),
    ("annotations", Form::Text),
    ("aws", Form::Text),
    ("azure", Form::Text),
    ("google", Form::Text),
];

#[async_trait]
impl Kind for RancherCredential {
    type Spec = Spec;
    type Client = Api;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Id,
        open_maps: &MAPS,
        resettable: &[
            "description",
            "labels",
            "annotations",
            "aws.default_region",
            "azure.tenant_id",
            "azure.environment",
        ],
        outputs: &["id"],
        ..KindInfo::new("RancherCredential", super::CONNECTIONS, FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.metadata().errors();
        errors.extend(FieldError::if_blank("name", name));
        if spec.blocks().count() != 1 {
            errors.push(FieldError::new("", "a credential needs exactly one of `aws`, `azure` and `google`"));
        }
        errors
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        name.trim().to_owned()
    }

    fn fields(&self, name: &str, spec: &Spec) -> Fields {
        let mut fields = spec.metadata().fields(name);
        for Keys { cloud, secret, others } in spec.blocks() {
            let others =
                cloud.others.iter().zip(others).filter_map(|((name, _), value)| Some((*name, trimmed(value?))));
            let values = others.chain([(cloud.secret.0, secret.concealed())]);
            fields.extend(values.map(|(name, value)| (format!("{}.{name}", cloud.path), value)));
        }
        fields
    }

    async fn observe(&self, api: &Api, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let wanted: Vec<_> = targets.iter().map(Wanted::from).collect();
        Ok(api.find(CREDENTIALS, &wanted).await?.into_iter().map(|found| observation(found, to_live)).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        if let (Some(keys), Ok(object)) = (target.spec.and_then(|spec| spec.blocks().next()), Object::of(live)) {
            let live_cloud = Cloud::of(object).map_or("another cloud", |cloud| cloud.path);
            require_same_block(Some(live_cloud), Some(keys.cloud.path), diff);
        }
    }

    /// Only a warning, since a driver that was active once may have left its block behind.
    async fn preflight(&self, api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let cloud_of =
            |it: &Proposal<'_, Spec>| it.spec.blocks().next().filter(|_| it.live.is_none()).map(|it| it.cloud);
        let is_used = |cloud: &&Cloud| proposals.iter().filter_map(cloud_of).any(|used| used.path == cloud.path);
        let inactive = async |Cloud { driver: (drivers, id), .. }: &Cloud| {
            let driver = api.get(Collection { route: &[drivers], parent: None }, id).await.ok()??;
            (driver.get("active") == false).then_some(*id)
        };
        let inactive = join_all(CLOUDS.iter().filter(is_used).map(inactive).collect::<Vec<_>>()).await;
        let verdict =
            |proposal| match cloud_of(proposal).map(|it| it.driver.1).filter(|id| inactive.contains(&Some(id))) {
                Some(id) => {
                    Verdict::NotChecked(format!("Rancher may refuse it, as the driver {id} is not active; activate it"))
                }
                None => Verdict::Accepted,
            };
        proposals.iter().map(verdict).collect()
    }

    async fn create(&self, api: &Api, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        let mut body = spec.metadata().creation(job.target.name, job.target.marker);
        spec.add_block(&mut body, job)?;
        Ok(api.create(CREDENTIALS, &body).await?.made())
    }

    async fn update(&self, api: &Api, spec: &Spec, live: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        let current = api.current(CREDENTIALS, Object::of(live)?.id()).await?;
        let mut body = current.metadata_update(job.changes);
        body["name"] = job.target.name.into();
        // The name is kept as an annotation, and sending it alone would erase the others.
        body["annotations"] = current.overlaid("annotations", job.changes);
        spec.add_block(&mut body, job)?;
        api.update(CREDENTIALS, current.id(), &body).await
    }

    /// Rancher itself would let it go, and leave its clusters unable to sync or to finish their removal.
    async fn delete(
        &self,
        api: &Api,
        live: &Live,
        _: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let users = users(api, live).await?;
        match users.iter().find(|cluster| !cluster.is_removing()).or(users.first()) {
            None => api.delete(CREDENTIALS, live, permit).await,
            Some(cluster) if cluster.is_removing() => Err(ProviderError::new(
                Cause::Busy,
                format!("the cluster {} is still being removed with it", cluster.name()),
            )),
            Some(cluster) => Err(ProviderError::refused(format!(
                "the cluster {} still uses it; give that cluster another credential first",
                cluster.name()
            ))),
        }
    }

    async fn cascade(&self, api: &Api, _: &Target<'_, Spec>, live: &Live) -> Result<Cascade, ProviderError> {
        let (clusters, built) = tokio::join!(users(api, live), built_with(api, Object::of(live)?.id()));
        let mut cascade = Cascade::default();
        for cluster in clusters? {
            cascade
                .notes
                .push(format!("the cluster {} uses it, and it is deleted only once none does", cluster.name()));
            cascade.users.extend((!cluster.is_removing()).then(|| cluster.dependent(RancherCluster::INFO.name)));
        }
        match built {
            Ok(built) => cascade.users.extend(built),
            // Rancher guards these itself, so nothing is lost by not knowing.
            Err(_) => {
                cascade.notes.push("the clusters that Rancher built could not be listed, and one may use it".into())
            }
        }
        Ok(cascade)
    }
}

/// The RKE2 and K3s clusters whose machines Rancher runs with it. `/v3` does not show that.
async fn built_with(api: &Api, id: &str) -> Result<Vec<Dependent>, ProviderError> {
    let clusters = provisioned::read::list(api).await?;
    let uses_it = |cluster: &&Value| {
        let mut parts = provisioned::read::pools_of(cluster).iter().chain([&cluster["spec"]]);
        let for_snapshots = cluster["spec"]["rkeConfig"]["etcd"]["s3"]["cloudCredentialName"] == id;
        (for_snapshots || parts.any(|part| part["cloudCredentialSecretName"] == id)) && !kubernetes::is_going(cluster)
    };
    Ok(clusters.iter().filter(uses_it).map(provisioned::read::dependent).collect())
}

fn trimmed(value: &Text) -> Text {
    match (value, value.reveal()) {
        (Text::Plain(plain), _) => plain.trim().into(),
        (_, Ok(secret)) => Text::secret(secret.trim()),
        (withheld, Err(_)) => withheld.clone(),
    }
}

fn to_live(object: Object) -> Live {
    let mut live = object.to_live();
    if let Some(cloud) = Cloud::of(&object) {
        live.fields.insert(format!("{}.{}", cloud.path, cloud.secret.0), LiveValue::Hidden);
        for (name, wire) in cloud.others {
            let value = object.get(cloud.block)[wire].as_str().unwrap_or_default();
            set_or_blank(&mut live, &format!("{}.{name}", cloud.path), value);
        }
        if live.value("azure.environment") == Some(PUBLIC_CLOUD) {
            live.fields.insert("azure.environment".into(), LiveValue::Inherited(PUBLIC_CLOUD.into()));
        }
    }
    live
}

async fn users(api: &Api, credential: &Live) -> Result<Vec<Object>, ProviderError> {
    let id = Object::of(credential)?.id();
    let mut clusters = api.list(CLUSTERS, None).await?;
    clusters.retain(|cluster| Hosting::of(cluster).is_some_and(|hosting| hosting.credential_of(cluster) == id));
    Ok(clusters)
}
