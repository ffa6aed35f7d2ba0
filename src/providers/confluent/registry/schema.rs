//! The kind `Schema`: a subject, whose latest version is the declared one.

use std::collections::{BTreeMap, HashMap};

use async_trait::async_trait;
use futures::future::join_all;

use super::client::{Content, SchemaRegistry, Version};
use super::spec::{COMPATIBILITY, FORMAT, REFERENCES, SCHEMA, Spec};
use crate::gate::DeletePermit;
use crate::resource::{
    Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation, Parent,
    Proposal, ProviderError, Target, Verdict,
};

/// Up to this many subjects are read by name, without listing the registry.
const FEW: usize = 10;
/// The fields that make a version.
const CONTENT: &[&str] = &[FORMAT, SCHEMA, REFERENCES];
const VERSION: &str = "version";

pub struct Schema;

/// What the registry makes of the declared schema.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Latest,
    Superseded { version: u32 },
    Unregistered,
}

const FORMS: Forms = &[
    ("format", Form::Caseless),
    ("schema", Form::Text),
    ("references", Form::Json),
    ("compatibility", Form::Caseless),
];

#[async_trait]
impl Kind for Schema {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        resettable: &[REFERENCES, COMPATIBILITY],
        parents: &[Parent { path: "references.subject", kind: "Schema", output: "name" }],
        outputs: &["id", VERSION],
        versioned: CONTENT,
        preflights_incomplete: true,
        ..KindInfo::new("Schema", &["schema-registry"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.errors();
        if matches!(name, "" | "." | ".." | "*" | "__GLOBAL") || name.contains(char::is_control) {
            errors.push(FieldError::new("name", "this cannot name a subject"));
        }
        errors
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(
        &self,
        registry: &SchemaRegistry,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let listed = if targets.len() > FEW { registry.all_latest().await? } else { BTreeMap::new() };
        let reads = targets.iter().map(|target| read(registry, target, listed.get(target.name)));
        Ok(join_all(reads.collect::<Vec<_>>()).await.into_iter().map(Observation::from).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let Some(standing) = live.detail::<Standing>() else { return };
        if *standing != Standing::Latest && !registers(&diff.changes) {
            // All that is left to differ is references that were never declared.
            diff.changes.push(Change::new(REFERENCES, live.value(REFERENCES), None));
        }
        let latest = live.outputs.get(VERSION).map_or("", String::as_str);
        // The registry reformats, so its text cannot be held against what was last applied.
        let drift = target.proven && target.outputs.get(VERSION).is_some_and(|recorded| recorded != latest);
        // A reference that is still to be registered makes it a new schema.
        let complete = target.spec.is_some() && target.complete;
        for change in diff.changes.iter_mut().filter(|change| CONTENT.contains(&change.path.as_str())) {
            change.drift = drift;
            if let (Standing::Superseded { version }, true) = (standing, complete) {
                change.effect = Effect::Refused(format!(
                    "this schema is version {version} of the subject, and the latest is {latest}; registering it again \
                     would not make it the latest, so declare version {latest}, or change the schema (a `doc` is enough)"
                ));
            }
        }
    }

    async fn preflight(&self, registry: &SchemaRegistry, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        let latest = |live: &Live| live.outputs.get(VERSION)?.parse().ok();
        let growing = proposals.iter().filter(|proposal| proposal.live.is_none() || registers(proposal.changes));
        let growing = growing.map(|proposal| (proposal.target.name, proposal.live.and_then(latest))).collect();
        join_all(proposals.iter().map(|proposal| judge(registry, proposal, &growing)).collect::<Vec<_>>()).await
    }

    /// A first version meets no level, and a level that came first would outlive a failed create.
    async fn create(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        job: &Job<'_, Spec>,
    ) -> Result<Created, ProviderError> {
        registry.register(job.target.name, &complete(spec)?).await?;
        if let Some(level) = spec.level() {
            job.host.created(Created::default()).await?;
            registry.set_level(job.target.name, Some(level)).await?;
        }
        Ok(Created::default())
    }

    async fn update(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        _: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        if sets_level(job.changes) {
            registry.set_level(job.target.name, spec.level()).await?;
        }
        if registers(job.changes) {
            registry.register(job.target.name, &complete(spec)?).await?;
        }
        Ok(())
    }

    async fn delete(
        &self,
        registry: &SchemaRegistry,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        registry.delete(job.target.name, permit).await
    }
}

fn registers(changes: &[Change]) -> bool {
    changes.iter().any(|change| CONTENT.contains(&change.path.as_str()))
}

fn sets_level(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.path == COMPATIBILITY)
}

fn complete(spec: &Spec) -> Result<Content, ProviderError> {
    spec.content()
        .ok_or_else(|| ProviderError::refused("a version that it refers to is still unknown; run apply again"))
}

async fn read(
    registry: &SchemaRegistry,
    target: &Target<'_, Spec>,
    listed: Option<&Version>,
) -> Result<Option<Live>, ProviderError> {
    // The list leaves out other contexts, and what the caller may not see.
    let latest = match listed {
        Some(listed) => Some(listed.clone()),
        None => registry.latest(target.name).await?,
    };
    let Some(mut latest) = latest else { return Ok(None) };
    let mut live = Live::default();
    if let Some(declared) = target.spec.and_then(Spec::content) {
        let found = if declared.fields() == latest.content.fields() {
            Some(latest.clone())
        } else {
            registry.look_up(target.name, &declared).await?
        };
        live.detail = Some(Box::new(match found {
            Some(found) if found.version >= latest.version => {
                latest = Version { content: declared, ..found };
                Standing::Latest
            }
            Some(found) => Standing::Superseded { version: found.version },
            None => Standing::Unregistered,
        }));
    }
    latest.content.fields().into_iter().for_each(|(path, value)| live.set(path, value));
    live.outputs = [("id".into(), latest.id.to_string()), (VERSION.into(), latest.version.to_string())].into();
    if target.paths().contains(COMPATIBILITY)
        && let Some(level) = registry.level(target.name).await?
    {
        live.set(COMPATIBILITY, level.to_ascii_lowercase());
    }
    Ok(Some(live))
}

/// `growing` holds the subjects that this plan gives a version, with the latest that each has now.
async fn judge(
    registry: &SchemaRegistry,
    proposal: &Proposal<'_, Spec>,
    growing: &HashMap<&str, Option<u32>>,
) -> Verdict {
    let Proposal { target, spec, live, changes, .. } = proposal;
    if !growing.contains_key(target.name) {
        return Verdict::Accepted;
    }
    let refers_ahead = spec
        .references
        .iter()
        .any(|reference| growing.get(reference.subject.as_str()).is_some_and(|latest| reference.version() > *latest));
    let Some(content) = spec.content().filter(|_| target.complete && !refers_ahead) else {
        return Verdict::NotChecked("it refers to a schema that this plan registers first".into());
    };
    let new_level = live.is_some() && sets_level(changes);
    match registry.objection(target.name, &content).await {
        Ok(_) if new_level && spec.level() == Some("NONE") => Verdict::Accepted,
        Ok(_) if new_level => Verdict::NotChecked("the registry can check it only once its new level is set".into()),
        Ok(Some(reason)) => Err(ProviderError::refused(format!("the schema is incompatible: {reason}"))).into(),
        answer => answer.map(drop).into(),
    }
}
