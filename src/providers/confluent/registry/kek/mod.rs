//! The kind `SchemaKek`: the registry's name for a key in a KMS, under which clients encrypt fields.

mod adopt;
mod api;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::api::Kek;
use super::client::SchemaRegistry;
use super::hard_delete::{self, FOR_GOOD, HARD_DELETE};
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Cause, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live,
    LiveValue, Observation, Proposal, ProviderError, Target, Verdict,
};
use crate::secret::Text;

const KMS_TYPE: &str = "kms_type";
const KMS_KEY_ID: &str = "kms_key_id";
const PROPERTIES: &str = "properties";
const DOC: &str = "doc";
const SHARED: &str = "shared";

pub struct SchemaKek;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// The type of key management service, such as `aws-kms`, `azure-kms` or `gcp-kms`.
    kms_type: String,
    /// The key's ARN, URL or resource name.
    kms_key_id: String,
    /// The settings that a client needs to reach the service.
    #[serde(default)]
    properties: BTreeMap<String, Text>,
    /// A description for people to read.
    doc: Option<String>,
    /// With `true`, the registry itself has access to the key in the service. The plan marks that as a risk.
    shared: Option<bool>,
    /// Once `true` has been applied, a delete is permanent and frees the name.
    #[serde(default)]
    hard_delete: bool,
}

const FORMS: Forms = &[
    (KMS_TYPE, Form::Own(canonical_type)),
    (KMS_KEY_ID, Form::Text),
    (PROPERTIES, Form::Text),
    (DOC, Form::Text),
    (SHARED, Form::Boolean),
    (HARD_DELETE, Form::Boolean),
];

/// The registry goes by how the name of a cloud's KMS begins.
fn canonical_type(name: &str) -> String {
    let cloud = ["aws", "azure", "gcp"].into_iter().find(|cloud| name.to_ascii_lowercase().starts_with(cloud));
    cloud.map_or_else(|| name.to_owned(), |cloud| format!("{cloud}-kms"))
}

fn property(key: &str) -> String {
    format!("{PROPERTIES}.{key}")
}

impl Spec {
    fn is_for_the_key_of(&self, kek: &Kek) -> bool {
        canonical_type(&self.kms_type) == canonical_type(&kek.kms_type) && self.kms_key_id == kek.kms_key_id
    }

    /// What can change in place, where `base` has what the spec does not say.
    fn settings(&self, mut base: Value) -> Result<Value, ProviderError> {
        for (key, value) in &self.properties {
            base["kmsProps"][key] = value.reveal()?.into();
        }
        self.doc.iter().for_each(|doc| base[DOC] = doc.as_str().into());
        self.shared.iter().for_each(|shared| base[SHARED] = (*shared).into());
        Ok(base)
    }
}

#[async_trait]
impl Kind for SchemaKek {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        immutable: &[KMS_TYPE, KMS_KEY_ID],
        resettable: &[PROPERTIES, DOC, SHARED, HARD_DELETE],
        open_maps: &[PROPERTIES],
        ..KindInfo::new("SchemaKek", &["schema-registry"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let texts = [("name", name), (KMS_TYPE, &spec.kms_type), (KMS_KEY_ID, &spec.kms_key_id)];
        texts.into_iter().filter_map(|(path, text)| FieldError::if_blank(path, text)).collect()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        let plain = [
            (KMS_TYPE, Some(spec.kms_type.clone())),
            (KMS_KEY_ID, Some(spec.kms_key_id.clone())),
            (DOC, spec.doc.clone()),
            (SHARED, spec.shared.map(|shared| shared.to_string())),
        ];
        let plain = plain.into_iter().filter_map(|(path, value)| Some((path.to_owned(), value?.into())));
        let properties = spec.properties.iter().map(|(key, value)| (property(key), value.clone()));
        plain.chain(properties).chain(hard_delete::field(spec.hard_delete)).collect()
    }

    async fn observe(
        &self,
        registry: &SchemaRegistry,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let reads: Vec<_> = targets.iter().map(|target| read(registry, target)).collect();
        Ok(join_all(reads).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        diff.add_unset_secrets(target, live);
        // It is declared again between its soft delete and its permanent one.
        if live.detail::<Kek>().is_some_and(|kek| kek.deleted) {
            diff.changes.push(Change::new("deleted", Some("true"), Some("false")));
        }
        self.review_create(target, diff);
        for change in diff.changes.iter_mut().filter(|change| matches!(change.effect, Effect::Replace(_))) {
            if !hard_delete::is_applied(target) {
                change.effect = Effect::Refused(format!(
                    "`{}` cannot be changed, and a deleted key keeps its name; declare a key with another name, or \
                     apply `hard_delete: true` first and then pass --replace",
                    change.path
                ));
            }
        }
    }

    fn review_create(&self, _: &Target<'_, Spec>, diff: &mut Diff) {
        for change in diff.changes.iter_mut().filter(|change| change.path == SHARED && change.known() == Some("true")) {
            change.effect = Effect::Risk("the registry can then decrypt what the key protects".into());
        }
    }

    async fn preflight(&self, registry: &SchemaRegistry, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let answers = proposals.iter().map(|Proposal { target, spec, live, .. }| async move {
            let earlier = if live.is_none() { registry.kek(target.name, true).await } else { Ok(None) };
            match earlier.map(|kek| kek.filter(|kek| kek.deleted && !hard_delete::is_under_way(target))) {
                Ok(Some(kek)) if spec.is_for_the_key_of(&kek) => {
                    Verdict::Caveat("a deleted key of this name is restored".into())
                }
                Ok(Some(_)) => Verdict::Refused(NAME_IS_HELD.into()),
                Ok(None) => Verdict::Accepted,
                Err(error) => Verdict::NotChecked(error.message),
            }
        });
        join_all(answers.collect::<Vec<_>>()).await
    }

    /// A deleted key holds its name, and comes back only with the settings that it had.
    async fn create(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        job: &Job<'_, Spec>,
    ) -> Result<Created, ProviderError> {
        let name = job.target.name;
        let identity = json!({ "name": name, "kmsType": spec.kms_type, "kmsKeyId": spec.kms_key_id });
        let refusal = match registry.create_kek(&spec.settings(identity)?).await {
            Err(error) if error.cause == Cause::Exists => error,
            answer => return answer.map(|()| Created::default()),
        };
        match registry.kek(name, true).await?.filter(|kek| kek.deleted) {
            None => Err(refusal),
            Some(kek) if !spec.is_for_the_key_of(&kek) => Err(ProviderError::refused(NAME_IS_HELD)),
            Some(_) => {
                registry.restore_kek(name).await?;
                job.host.created(Created::default()).await?;
                let settings = spec.settings(json!({ "kmsProps": {}, DOC: "", SHARED: false }))?;
                registry.update_kek(name, &settings).await.map(|()| Created::default())
            }
        }
    }

    async fn update(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let Some(kek) = live.detail::<Kek>().filter(|_| job.changes.iter().any(|it| it.path != HARD_DELETE)) else {
            return Ok(());
        };
        if kek.deleted {
            registry.restore_kek(job.target.name).await?;
        }
        let stays = |path: &str| job.changes.iter().all(|change| change.path != path);
        let properties = BTreeMap::from_iter(kek.kms_props.iter().filter(|(key, _)| stays(&property(key))));
        let base = json!({
            "kmsProps": properties,
            DOC: if stays(DOC) { kek.doc.as_str() } else { "" },
            SHARED: kek.shared && stays(SHARED),
        });
        registry.update_kek(job.target.name, &spec.settings(base)?).await
    }

    async fn delete(
        &self,
        registry: &SchemaRegistry,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        registry.delete_kek(job.target.name, false, permit).await?;
        if hard_delete::is_applied(&job.target) {
            registry.delete_kek(job.target.name, true, permit).await?;
        }
        Ok(())
    }

    async fn cascade(
        &self,
        registry: &SchemaRegistry,
        target: &Target<'_, Spec>,
        _: &Live,
    ) -> Result<Cascade, ProviderError> {
        let is_hard = hard_delete::is_applied(target);
        let users = registry.kek_users(target.name, is_hard).await?;
        let refusal = users.first().map(|subject| {
            format!("it protects data keys, such as that of `{subject}`; delete those first, or let go of it with `reconcile state forget`")
        });
        let notes = Vec::from_iter(is_hard.then(|| FOR_GOOD.to_owned()));
        Ok(Cascade {
            unused: users.is_empty(),
            refusal,
            hazards: notes.iter().cloned().collect(),
            notes,
            ..Cascade::default()
        })
    }
}

const NAME_IS_HELD: &str =
    "a deleted key with another KMS key holds this name; choose another name, or delete that key permanently";

async fn read(registry: &SchemaRegistry, target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let Some(kek) = registry.kek(target.name, hard_delete::is_under_way(target)).await? else { return Ok(None) };
    let mut live = Live::default();
    live.set(KMS_TYPE, &kek.kms_type);
    live.set(KMS_KEY_ID, &kek.kms_key_id);
    kek.kms_props.iter().for_each(|(key, value)| live.set(property(key), value));
    for (path, value, is_set) in
        [(DOC, kek.doc.clone(), !kek.doc.is_empty()), (SHARED, kek.shared.to_string(), kek.shared)]
    {
        live.fields.insert(path.into(), if is_set { LiveValue::Set(value) } else { LiveValue::Inherited(value) });
    }
    hard_delete::show_recorded(target, &mut live);
    Ok(Some(Live { detail: Some(Box::new(kek)), ..live }))
}
