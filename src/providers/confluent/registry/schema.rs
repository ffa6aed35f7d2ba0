//! The kind `Schema`: a subject, whose latest version is the declared one.

use async_trait::async_trait;

use super::client::{Candidate, Content, Contract, SchemaRegistry};
use super::contract::{METADATA, PROPERTIES, RULESET, is_rule};
use super::hard_delete::{self, FOR_GOOD, HARD_DELETE};
use super::mode::is_read_only;
use super::order::{self, Rank};
use super::preflight::{self, is_left_unchecked};
use super::reading::{self, Standing, Subject, VERSION};
use super::settings::{Settings, unless_denied};
use super::spec::{COMPATIBILITY, FORMAT, REFERENCES, SCHEMA, Spec};
use super::subject;
use crate::gate::DeletePermit;
use crate::resource::{
    Cascade, Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Job, Kind, KindInfo, Live, Observation,
    Parent, Proposal, ProviderError, Target, Turn, Verdict,
};

/// The fields that make a schema.
const CONTENT: &[&str] = &[FORMAT, SCHEMA, REFERENCES];

pub struct Schema;

/// Only the registry can tell whether two texts are one schema, so a read gives the latest version its declared text.
const FORMS: Forms = &[
    (FORMAT, Form::Caseless),
    (SCHEMA, Form::Text),
    (REFERENCES, Form::Json),
    (COMPATIBILITY, Form::Caseless),
    (METADATA, Form::Json),
    (PROPERTIES, Form::Text),
    (RULESET, Form::Json),
    (HARD_DELETE, Form::Boolean),
];

#[async_trait]
impl Kind for Schema {
    type Spec = Spec;
    type Client = SchemaRegistry;

    const INFO: KindInfo = KindInfo {
        holds_data: true,
        held_by_referrers: true,
        resettable: &[REFERENCES, COMPATIBILITY, METADATA, RULESET, HARD_DELETE],
        parents: &[Parent { path: "references.subject", kind: "Schema", output: "name" }],
        outputs: &["id", VERSION],
        versioned: &[FORMAT, SCHEMA, REFERENCES, METADATA, RULESET],
        shares_turns: true,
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
        let Some(Subject { standing, twin, has_other_settings, .. }) = live.detail() else { return };
        if *has_other_settings
            && diff.changes.iter().any(|change| change.path == COMPATIBILITY && change.desired.is_none())
        {
            diff.warnings.push(
                "the subject keeps its other settings, and so gets the server's default level (usually `backward`), \
                 which may differ from the registry's"
                    .into(),
            );
        }
        diff.add_unset_secrets(target, live);
        for change in diff.changes.iter_mut().filter(|change| is_rule(&change.path) && change.desired.is_none()) {
            change.effect = Effect::Risk("clients no longer run this rule".into());
        }
        let Some(standing) = standing else { return };
        let is_content = |change: &Change| CONTENT.contains(&change.path.as_str());
        if *standing != Standing::Latest && !diff.changes.iter().any(is_content) {
            // All that is left to differ is references that were never declared.
            diff.changes.push(Change::new(REFERENCES, live.value(REFERENCES), None));
        }
        let latest = live.outputs.get(VERSION).map_or("", String::as_str);
        // The registry reformats, so its text cannot be held against what was last applied.
        let drift = target.proven && target.outputs.get(VERSION).is_some_and(|recorded| recorded != latest);
        // A reference that is still to be registered makes it a new schema.
        let complete = target.spec.is_some() && target.complete;
        for change in diff.changes.iter_mut().filter(|change| is_content(change)) {
            change.drift = drift;
            let Some(version) = twin.filter(|_| complete) else { continue };
            change.effect = match drift {
                true => Effect::Refused(format!(
                    "this schema is version {version} of the subject, and the latest is {latest}, which someone else \
                     registered; take that in with `reconcile adopt --write`, and then go back if you mean to"
                )),
                false => {
                    Effect::Risk(format!("it goes back to the schema of version {version}, and the latest is {latest}"))
                }
            };
        }
    }

    fn turns(&self, target: &Target<'_, Spec>, _: Option<&Live>, _: &[Change]) -> Vec<Turn> {
        order::turns(subject::canonical(target.name), Rank::Write)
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
        let contract = spec.contract(&Contract::default(), &job.target.paths())?;
        registry.register(name, &Candidate { content: &content, contract: &contract }, false).await?;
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
        live: &Live,
        job: &Job<'_, Spec>,
    ) -> Result<(), ProviderError> {
        let (name, latest) = (subject::canonical(job.target.name), live.detail::<Subject>());
        let settings = own_settings(registry, name).await?;
        match spec.level() {
            _ if !sets_level(job.changes) => {}
            Some(level) => registry.set_level(name, level).await?,
            None => registry.clear_level(name, &settings).await?,
        }
        if registers(job.changes) {
            let contract =
                spec.contract(&latest.map(|it| it.contract.clone()).unwrap_or_default(), &job.target.paths())?;
            let again = latest.is_some_and(|latest| latest.twin.is_some());
            registry.register(name, &Candidate { content: &complete(spec)?, contract: &contract }, again).await?;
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
        registry.remove(name, permit).await?;
        if hard_delete::is_applied(&job.target) {
            registry.erase(name, permit).await?;
        }
        Ok(())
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
        let mut cascade = registry.referrers(name).await?;
        if hard_delete::is_applied(target) {
            cascade.notes.push(FOR_GOOD.into());
            cascade.hazards.insert(FOR_GOOD.into());
        }
        Ok(cascade)
    }
}

/// The settings of a subject that is about to be written to. An alias would take the write elsewhere.
async fn own_settings(registry: &SchemaRegistry, name: &str) -> Result<Settings, ProviderError> {
    let settings = unless_denied(registry.settings(name).await)?;
    settings.redirection().map_or(Ok(settings), |reason| Err(ProviderError::outdated(&reason)))
}

pub fn registers(changes: &[Change]) -> bool {
    changes.iter().any(|change| Schema::INFO.is_versioned(&change.path))
}

pub fn sets_level(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.path == COMPATIBILITY)
}

fn complete(spec: &Spec) -> Result<Content, ProviderError> {
    spec.content()
        .ok_or_else(|| ProviderError::refused("a version that it refers to is still unknown; run apply again"))
}
