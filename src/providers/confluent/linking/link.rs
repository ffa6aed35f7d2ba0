//! The kind `ClusterLink`.

use async_trait::async_trait;
use futures::future::join_all;

use super::api::{LinkRow, STOPPED};
use super::link_spec::{
    DESTINATION, KEYS, LINK_MODE_KEY, PREFIX, Peer, SERVERS_KEY, SOURCE, Spec, canonical_servers, canonical_value, form,
};
use super::mirror::MirrorTopic;
use crate::gate::DeletePermit;
use crate::providers::confluent::kafka_rest::KafkaRest;
use crate::providers::kafka::admin::Mode;
use crate::providers::kafka::check_name;
use crate::resource::{
    Cascade, Cause, Created, Dependent, FieldError, Fields, Form, Forms, Health, Job, Kind, KindInfo, Level, Live,
    LiveValue, Observation, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};

pub struct ClusterLink;

/// The mirrors that the link itself names.
struct Mirrors(Vec<String>);

const FORMS: Forms = &[
    ("source", Form::Text),
    (SOURCE.servers, Form::Set(&Form::Caseless)),
    ("destination", Form::Text),
    (DESTINATION.servers, Form::Set(&Form::Caseless)),
    ("local", Form::Text),
    ("config", Form::ByKey(form)),
];

#[async_trait]
impl Kind for ClusterLink {
    type Spec = Spec;
    type Client = KafkaRest;

    const INFO: KindInfo = KindInfo {
        immutable: &[SOURCE.cluster_id, DESTINATION.cluster_id, "config.link.mode", "config.connection.mode", PREFIX],
        resettable: &["config"],
        open_maps: &["config"],
        outputs: &["id"],
        ..KindInfo::new("ClusterLink", &["kafka-rest"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.errors();
        errors.extend(check_name("name", "link", name));
        errors
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(&self, rest: &KafkaRest, targets: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        let links = rest.links().await?;
        let reads = targets.iter().map(|target| async { find(rest, &links, target).await.into() });
        Ok(join_all(reads.collect::<Vec<_>>()).await)
    }

    async fn preflight(&self, rest: &KafkaRest, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let answers = proposals.iter().map(|Proposal { target, spec, live, changes, .. }| async move {
            if live.is_some() {
                return rest.alter_link(target.name, &spec.alterations(changes)?, Mode::ValidateOnly).await;
            }
            // The link that it replaces still holds the name.
            let answer = rest.create_link(target.name, &spec.creation()?, Mode::ValidateOnly).await;
            answer.or_else(|error| if error.cause == Cause::Exists { Ok(()) } else { Err(error) })
        });
        join_all(answers.collect::<Vec<_>>()).await.into_iter().map(Verdict::from).collect()
    }

    async fn create(&self, rest: &KafkaRest, spec: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        rest.create_link(job.target.name, &spec.creation()?, Mode::Write).await.map(|()| Created::default())
    }

    async fn update(&self, rest: &KafkaRest, spec: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        rest.alter_link(job.target.name, &spec.alterations(job.changes)?, Mode::Write).await
    }

    async fn delete(
        &self,
        rest: &KafkaRest,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        rest.delete_link(job.target.name, permit).await
    }

    /// A stopped mirror is an ordinary topic, and outlives its link.
    async fn cascade(
        &self,
        rest: &KafkaRest,
        target: &Target<'_, Spec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        let mut mirrors = rest.mirrors().await?;
        mirrors.retain(|row| row.link_name == target.name);
        for name in live.detail::<Mirrors>().into_iter().flat_map(|named| &named.0) {
            if !mirrors.iter().any(|row| row.mirror_topic_name == *name) {
                mirrors.extend(rest.mirror(target.name, name).await?);
            }
        }
        let objects = mirrors.into_iter().filter(|row| row.mirror_status != STOPPED).map(|row| Dependent {
            kind: MirrorTopic::INFO.name,
            id: row.mirror_topic_name.clone(),
            name: row.mirror_topic_name,
        });
        Ok(Cascade { objects: objects.collect(), ..Cascade::default() })
    }

    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        super::wait_policy()
    }
}

async fn find(rest: &KafkaRest, listed: &[LinkRow], target: &Target<'_, Spec>) -> Result<Option<Live>, ProviderError> {
    let listed = listed.iter().find(|row| row.link_name == target.name);
    let in_doubt = listed.is_none() && (target.confirming || target.deleting);
    let by_name = if in_doubt { rest.link(target.name).await? } else { None };
    // A record of release 0.1.0 has the id only among its outputs, which is enough to keep a delete from another link.
    let earlier_id = target.outputs.get("id").filter(|_| target.id.is_none() && target.spec.is_none());
    match listed.or(by_name.as_ref()) {
        Some(row) if !ClusterLink::INFO.tells_apart(earlier_id.map(String::as_str), row.id()) => {
            let mut live = read(rest, row).await?;
            // A key that leaves the spec has nothing to be reset to while it has the value that the spec implies.
            for (key, usual) in target.spec.into_iter().flat_map(Spec::implied) {
                let path = format!("config.{key}");
                if live.value(&path) == Some(usual) {
                    live.fields.insert(path, LiveValue::Inherited(usual.into()));
                }
            }
            // An API key stands for its JAAS setting.
            let keys = KEYS.iter().filter(|key| target.paths().contains(key.id));
            live.mark_automatic("config", |name| keys.clone().any(|key| key.jaas() == name));
            Ok(Some(live))
        }
        _ => Ok(None),
    }
}

pub(super) async fn read(rest: &KafkaRest, row: &LinkRow) -> Result<Live, ProviderError> {
    let state = row.link_state.as_deref().unwrap_or("ACTIVE");
    let level = match state {
        "ACTIVE" | "PAUSED" => Level::Ready,
        "UNAVAILABLE" | "FAILED" => Level::Failed,
        _ => Level::Pending,
    };
    let health = Health::new(level, state).saying(row.link_error_message.as_deref().unwrap_or_default());
    let mirrors = Mirrors(row.topic_names.clone().unwrap_or_default());
    let mut live = Live { id: row.id().map(String::from), health, detail: Some(Box::new(mirrors)), ..Live::default() };
    live.outputs.extend(row.cluster_link_id.clone().map(|id| ("id".to_owned(), id)));
    let configs = rest.link_configs(&row.link_name).await?;
    let peer = Peer::in_mode(configs.iter().find(|it| it.name == LINK_MODE_KEY).and_then(|it| it.value.as_deref()));
    let named = if peer.block == SOURCE.block { &row.source_cluster_id } else { &row.destination_cluster_id };
    if let Some(id) = [named, &row.remote_cluster_id].into_iter().flatten().find(|id| !id.is_empty()) {
        live.set(peer.cluster_id, id);
    }
    live.fields.extend(KEYS.iter().flat_map(|key| [key.id, key.secret]).map(|path| (path.into(), LiveValue::Hidden)));
    for config in configs {
        let overridden = config.source == "DYNAMIC_CLUSTER_LINK_CONFIG";
        let seen = match config.value.filter(|_| !config.is_sensitive) {
            Some(value) if config.name == SERVERS_KEY => {
                live.set(peer.servers, canonical_servers(&value));
                continue;
            }
            Some(value) if overridden => LiveValue::Set(canonical_value(&config.name, &value)),
            Some(value) => LiveValue::Inherited(canonical_value(&config.name, &value)),
            None if overridden => LiveValue::Hidden,
            None => continue,
        };
        live.fields.insert(format!("config.{}", config.name), seen);
    }
    Ok(live)
}
