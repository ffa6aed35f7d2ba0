mod cautions;
mod grants;
mod lockout;

use std::collections::HashSet;

use async_trait::async_trait;
use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::acl_entry::AclEntry;
use super::admin::KafkaAdmin;
use super::principal::{self, SERVICE_ACCOUNT};
use crate::gate::DeletePermit;
use crate::resource::{
    Change, Created, Diff, Effect, FieldError, Fields, Form, Forms, Health, Identity, Job, Kind, KindInfo, Level, Live,
    Observation, PRESENT, Phase, Proposal, ProviderError, Target, Verdict, WaitPolicy,
};
use crate::units::seconds;

/// The name that Kafka gives the cluster in an ACL.
const CLUSTER_NAME: &str = "kafka-cluster";
const TOO_LONG: &str = "Kafka takes no text that is longer than 32767 bytes";

pub struct KafkaAcl;

#[derive(Deserialize, JsonSchema)]
pub struct Spec {
    /// Whom the rules apply to, such as `User:sa-abc123`. Give this or `service_account`.
    principal: Option<String>,
    /// The name of a `ServiceAccount` in the specs, or the display name of one that is managed elsewhere.
    service_account: Option<String>,
    /// What the principal is allowed or denied.
    rules: Vec<Rule>,
}

#[derive(Deserialize, JsonSchema)]
struct Rule {
    /// The type of resource.
    resource: ResourceType,
    /// The resource's name, or `"*"` for every name. It is required for every type but `cluster`.
    name: Option<String>,
    /// The operations that the rule allows or denies.
    operations: Vec<Operation>,
    /// Whether `name` is a whole name or a prefix. The default is `literal`.
    #[serde(default)]
    pattern: PatternType,
    /// Whether the rule allows or denies. The default is `allow`.
    #[serde(default)]
    permission: Permission,
    /// The IP address that the client must connect from. The default is `"*"`, which is any address.
    host: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ResourceType {
    Topic,
    Group,
    Cluster,
    TransactionalId,
    DelegationToken,
    User,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    All,
    Read,
    Write,
    Create,
    Delete,
    Alter,
    Describe,
    ClusterAction,
    DescribeConfigs,
    AlterConfigs,
    IdempotentWrite,
    CreateTokens,
    DescribeTokens,
    TwoPhaseCommit,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum PatternType {
    #[default]
    Literal,
    Prefixed,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Permission {
    #[default]
    Allow,
    Deny,
}

impl Spec {
    /// For each rule, one entry for each of its operations.
    pub(super) fn entries_by_rule(&self) -> impl Iterator<Item = Vec<AclEntry>> {
        self.rules.iter().map(|rule| {
            rule.operations
                .iter()
                .map(|operation| AclEntry {
                    resource_type: kafka_word(rule.resource),
                    resource_name: rule.name.as_deref().unwrap_or(CLUSTER_NAME).to_owned(),
                    pattern_type: kafka_word(rule.pattern),
                    principal: principal::of(self.principal.as_deref(), self.service_account.as_deref()),
                    host: rule.host.as_deref().unwrap_or("*").to_owned(),
                    operation: kafka_word(operation),
                    permission: kafka_word(rule.permission),
                })
                .collect()
        })
    }
}

const FORMS: Forms = &[("", Form::Text)];

#[async_trait]
impl Kind for KafkaAcl {
    type Spec = Spec;
    type Client = dyn KafkaAdmin;

    const INFO: KindInfo = KindInfo {
        identity: Identity::Entries,
        grants_access: true,
        remade_if_gone: true,
        parents: &[SERVICE_ACCOUNT],
        looked_up: &[SERVICE_ACCOUNT.path],
        access_lag: seconds(30),
        ..KindInfo::new("KafkaAcl", &["kafka-rest", "kafka"], FORMS)
    };

    fn check(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        let mut errors = Vec::from_iter(principal::check(spec.principal.as_deref(), spec.service_account.as_deref()));
        let mut flag =
            |wrong: bool, path: String, message: &str| errors.extend(wrong.then(|| FieldError::new(path, message)));
        flag(
            spec.rules.is_empty(),
            "rules".into(),
            "an ACL needs a rule; to revoke everything, remove the document and use --prune",
        );
        let is_too_long = |text: &Option<String>| text.as_ref().is_some_and(|text| text.len() > i16::MAX as usize);
        flag(is_too_long(&spec.principal), "principal".into(), TOO_LONG);
        for (at, rule) in spec.rules.iter().enumerate() {
            let path = |field: &str| format!("rules.{at}.{field}");
            let name = rule.name.as_deref();
            if rule.resource == ResourceType::Cluster {
                flag(
                    name.is_some_and(|name| name != CLUSTER_NAME),
                    path("name"),
                    "the cluster's name is `kafka-cluster`; leave it out",
                );
            } else {
                flag(
                    name.is_none_or(|name| name.trim().is_empty()),
                    path("name"),
                    "this rule needs a `name`; \"*\" matches every one",
                );
            }
            flag(is_too_long(&rule.name), path("name"), TOO_LONG);
            flag(is_too_long(&rule.host), path("host"), TOO_LONG);
            flag(rule.operations.is_empty(), path("operations"), "a rule needs an operation");
            flag(rule.host.as_ref().is_some_and(|host| host.trim().is_empty()), path("host"), "`host` cannot be empty");
        }
        errors
    }

    fn cautions(&self, _: &str, spec: &Spec) -> Vec<FieldError> {
        cautions::of(spec)
    }

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.entries_by_rule().flatten().map(|entry| (entry.to_string(), PRESENT.into())).collect()
    }

    async fn observe(
        &self,
        admin: &Self::Client,
        targets: &[Target<'_, Spec>],
    ) -> Result<Vec<Observation>, ProviderError> {
        let confirming = targets.iter().any(|target| target.confirming);
        let entries = if confirming { admin.list_acls_again().await? } else { admin.list_acls().await? };
        let numbered = entries.iter().filter(|entry| entry.is_for_a_number());
        let numbered: HashSet<_> =
            numbered.map(|entry| AclEntry { principal: String::new(), ..entry.clone() }).collect();
        let existing: HashSet<String> = entries.into_iter().map(|entry| entry.to_string()).collect();
        let observation = |target: &Target<Spec>| {
            let mut live = Live::default();
            target.paths().into_iter().filter(|path| existing.contains(*path)).for_each(|path| live.set(path, PRESENT));
            if let Some(account) = listed_by_number(target, &live, &numbered) {
                live.health = Health::new(Level::Failed, "not listed").saying(format!(
                    "the cluster seems to list {account} under a number, as Confluent Cloud does over Kafka's own \
                     protocol; manage this ACL through a `kafka-rest` connection"
                ));
            }
            Observation::from((!live.fields.is_empty() || live.health.level == Level::Failed).then_some(live))
        };
        Ok(targets.iter().map(observation).collect())
    }

    async fn entries(&self, admin: &Self::Client) -> Result<Vec<String>, ProviderError> {
        let entries = admin.list_acls().await?;
        Ok(entries.iter().filter(|entry| entry.names_only_itself()).map(AclEntry::to_string).collect())
    }

    fn review(&self, target: &Target<'_, Spec>, _: &Live, diff: &mut Diff) {
        self.review_create(target, diff);
    }

    fn review_create(&self, _: &Target<'_, Spec>, diff: &mut Diff) {
        for change in &mut diff.changes {
            let risk = AclEntry::parse(&change.path).and_then(|entry| cautions::risk(&entry, change.desired.is_some()));
            change.effect = risk.map_or(Effect::Plain, Effect::Risk);
        }
    }

    async fn preflight(&self, admin: &Self::Client, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
        join_all(proposals.iter().map(|proposal| verdict(admin, proposal.changes)).collect::<Vec<_>>()).await
    }

    async fn create(&self, admin: &Self::Client, _: &Spec, job: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        if !job.changes.is_empty() {
            admin.create_acls(&entries(job.changes)?).await?;
        }
        Ok(Created::default())
    }

    async fn update(&self, admin: &Self::Client, _: &Spec, _: &Live, job: &Job<'_, Spec>) -> Result<(), ProviderError> {
        admin.create_acls(&entries(job.changes)?).await
    }

    /// Allows go before denials, so that a failure part-way never widens access.
    async fn delete(
        &self,
        admin: &Self::Client,
        _: &Live,
        job: &Job<'_, Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError> {
        let (allows, denials): (Vec<_>, Vec<_>) =
            entries(job.changes)?.into_iter().partition(|entry| entry.permission == "ALLOW");
        for group in [allows, denials] {
            join_all(group.iter().map(|entry| admin.delete_acl(entry, permit)))
                .await
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        Ok(())
    }

    fn parties(&self, path: &str, _: &str) -> Vec<String> {
        let Some(entry) = AclEntry::parse(path) else { return Vec::new() };
        vec![entry.principal, format!("{} {}", entry.resource_type, entry.resource_name)]
    }

    /// Until an entry has spread, another account's may look like it under a number.
    fn wait_policy(&self, _: Option<&Spec>, _: Phase) -> WaitPolicy {
        WaitPolicy { tolerate_failure_for: seconds(30), ..WaitPolicy::default() }
    }
}

/// The Confluent account of an entry that was just written, and is listed only with a number for its principal.
fn listed_by_number(target: &Target<'_, Spec>, live: &Live, numbered: &HashSet<AclEntry>) -> Option<String> {
    if numbered.is_empty() || target.proven || target.deleting {
        return None;
    }
    let written = target.declared.keys().filter(|path| target.applied.contains_key(*path));
    written.filter(|path| !live.fields.contains_key(*path)).find_map(|path| {
        let mut entry = AclEntry::parse(path)?;
        let principal = std::mem::take(&mut entry.principal);
        let is_account = ["User:sa-", "User:u-"].iter().any(|start| principal.starts_with(start));
        (is_account && numbered.contains(&entry)).then_some(principal)
    })
}

async fn verdict(admin: &dyn KafkaAdmin, changes: &[Change]) -> Verdict {
    let added = changes.iter().filter(|change| change.desired.is_some());
    let added: Vec<_> = added.filter_map(|change| AclEntry::parse(&change.path)).collect();
    if !admin.is_confluent_cloud() {
        return admin.validate_acls(&added).await.into();
    }
    let is_apaches_own = |entry: &&AclEntry| entry.is_about_tokens() || entry.operation == "TWO_PHASE_COMMIT";
    if let Some(entry) = added.iter().find(is_apaches_own) {
        Verdict::Refused(format!("Confluent Cloud has no such ACL as `{entry}`"))
    } else if let Some(AclEntry { principal, .. }) = added.iter().find(|entry| entry.is_for_a_number()) {
        Verdict::Refused(format!(
            "Confluent Cloud would list {principal} under its id; write that, as in User:sa-abc123"
        ))
    } else if added.iter().any(|entry| entry.host != "*") {
        Verdict::Caveat("Confluent Cloud supports no `host` but `*`, so such a rule may match no client".into())
    } else {
        Verdict::Accepted
    }
}

fn kafka_word(word: impl Serialize) -> String {
    serde_json::json!(word).as_str().unwrap_or_default().to_uppercase()
}

fn entries(changes: &[Change]) -> Result<Vec<AclEntry>, ProviderError> {
    let entry = |change: &Change| {
        let exact = AclEntry::parse(&change.path).filter(AclEntry::names_only_itself);
        exact.ok_or_else(|| ProviderError::refused(format!("`{}` does not name exactly one ACL entry", change.path)))
    };
    changes.iter().map(entry).collect()
}
