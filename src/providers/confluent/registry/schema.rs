//! The kind `Schema`: a subject, whose latest version is the declared one.

use async_trait::async_trait;

use super::client::{Content, SchemaRegistry};
use super::preflight::{self, is_left_unchecked};
use super::reading::{self, Standing, Subject, VERSION};
use super::settings::{Settings, is_read_only, unless_denied};
use super::spec::{COMPATIBILITY, FORMAT, REFERENCES, SCHEMA, Spec};
use super::subject;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation,
    Parent, Proposal, ProviderError, Target, Verdict,
};

/// The fields that make a version.
const CONTENT: &[&str] = &[FORMAT, SCHEMA, REFERENCES];

pub struct Schema;

/// Only the registry can tell whether two texts are one schema, so a read gives the latest version its declared text.
const FORMS: Forms =
    &[(FORMAT, Form::Caseless), (SCHEMA, Form::Text), (REFERENCES, Form::Json), (COMPATIBILITY, Form::Caseless)];

#[async_trait]
impl Kind for Schema {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        held_by_referrers: true,
        resettable: &[REFERENCES, COMPATIBILITY],
        parents: &[Parent { path: "references.subject", kind: "Schema", output: "name" }],
        outputs: &["id", VERSION],
        versioned: CONTENT,
        preflights_incomplete: true,
        ..KindInfo::new("Schema", &["schema-registry"], FORMS)
    };

    fn check(&self, name: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = spec.errors();
        if !subject::is_valid(name) {
            errors.push(FieldError::new("name", "this cannot name a subject"));
        }
        errors
    }

    fn key(&self, name: &str, _: &Spec) -> String {
        subject::canonical(name).to_owned()
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.fields()
    }

    async fn observe(
        &self,
        registry: &SchemaRegistry,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        reading::observe(registry, targets).await
    }

    fn review(&self, target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
        let Some(Subject { standing, has_other_settings, .. }) = live.detail() else { return };
        if *has_other_settings
            && diff.changes.iter().any(|change| change.path == COMPATIBILITY && change.desired.is_none())
        {
            diff.warnings.push(
                "the subject keeps its other settings, and so gets the server's default level (usually `backward`), \
         which may differ from the registry's"
                    .into(),
            );
        }
        let Some(standing) = standing else { return };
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
        preflight::verdicts(registry, proposals).await
    }

    /// A first version meets no level, and a level that came first would outlive a failed create.
    async fn create(
        &self,
        registry: &SchemaRegistry,
        spec: &Spec,
        job: &Job<'_, Spec>,
    ) -> Result<Created, ProviderError> {
        let (name, content) = (subject::canonical(job.target.name), complete(spec)?);
        let settings = own_settings(registry, name).await?;
        if spec.level().is_none() && is_left_unchecked(registry, name, &settings).await? {
            registry.clear_level(name, &settings).await?;
        }
        registry.register(name, &content).await?;
        if let Some(level) = spec.level() {
            job.host.created(Created::default()).await?;
            registry.set_level(name, level).await?;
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
        let name = subject::canonical(job.target.name);
        let settings = own_settings(registry, name).await?;
        match spec.level() {
            _ if !sets_level(job.changes) => {}
            Some(level) => registry.set_level(name, level).await?,
            None => registry.clear_level(name, &settings).await?,
        }
        if registers(job.changes) {
            registry.register(name, &complete(spec)?).await?;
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
        let name = subject::canonical(job.target.name);
        let settings = own_settings(registry, name).await?;
        // A soft delete keeps the level. It goes first, as no record is left to recall it once the subject is gone.
        if job.target.applied.contains_key(COMPATIBILITY) {
            registry.clear_level(name, &settings).await?;
        }
        registry.remove(name, permit).await
    }

    async fn cascade(
        &self,
        registry: &SchemaRegistry,
        target: &Target<'_, Spec>,
        live: &Live,
    ) -> Result<Cascade, ProviderError> {
        if live.undeletable.is_some() {
            return Ok(Cascade::default());
        }
        let name = subject::canonical(target.name);
        let alias = unless_denied(registry.settings(name).await)?.redirection();
        let mode = registry.unusual_mode(name).await?.filter(|mode| is_read_only(mode));
        let refusal = alias
            .map(|reason| format!("{reason}; let go of it with `reconcile state forget`"))
            .or(mode.map(|mode| format!("the subject's mode is {mode}; set it to READWRITE first")));
        if refusal.is_some() {
            return Ok(Cascade { refusal, ..Cascade::default() });
        }
        registry.referrers(name).await
    }
}

/// The settings of a subject that is about to be written to. An alias would take the write elsewhere.
async fn own_settings(registry: &SchemaRegistry, name: &str) -> Result<Settings, ProviderError> {
    let settings = unless_denied(registry.settings(name).await)?;
    settings.redirection().map_or(Ok(settings), |reason| Err(ProviderError::outdated(&reason)))
}

pub fn registers(changes: &[Change]) -> bool {
    changes.iter().any(|change| CONTENT.contains(&change.path.as_str()))
}

pub fn sets_level(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.path == COMPATIBILITY)
}

fn complete(spec: &Spec) -> Result<Content, ProviderError> {
    spec.content()
        .ok_or_else(|| ProviderError::refused("a version that it refers to is still unknown; run apply again"))
}
