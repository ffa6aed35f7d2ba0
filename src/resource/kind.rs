//! What a provider implements for each kind of resource.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Cascade, Change, Created, Job, KindInfo, Progress, Proposal, Target, Turn, Verdict};
use super::{Diff, Fields, Live, Observation, Phase, ProviderError, WaitPolicy};
use crate::gate::DeletePermit;
use crate::secret::Text;

/// A kind says what its objects are and how to read and write them. The engine does the rest:
/// the diff, the guards, intents, recovery after a lost reply, and waiting.
#[async_trait]
pub trait Kind: Send + Sync + 'static {
    type Spec: DeserializeOwned + JsonSchema + Send + Sync + 'static;
    /// One of the clients that a connection puts into its `Clients`.
    type Client: ?Sized + Send + Sync + 'static;

    const INFO: KindInfo;

    /// Offline checks beyond the spec's types. The path `name` means the remote name.
    fn check(&self, _name: &str, _spec: &Self::Spec) -> Vec<FieldError> {
        Vec::new()
    }

    /// What is valid and probably not meant. `validate` and `plan` warn of it.
    fn cautions(&self, _name: &str, _spec: &Self::Spec) -> Vec<FieldError> {
        Vec::new()
    }

    /// What tells the object from others in its scope. Where the server picks ids, its natural key.
    fn key(&self, name: &str, _spec: &Self::Spec) -> String {
        name.to_owned()
    }

    /// As `Desired::inline`.
    fn inline(&self, _name: &str, _spec: &Self::Spec) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The declared fields, by the paths that `observe` also uses. `KindInfo::forms` says which values are equal.
    fn fields(&self, name: &str, spec: &Self::Spec) -> Fields;

    /// Reads many objects in few requests: one observation for each target, in order.
    ///
    /// Find a target by its `id` if it has one, else by its `marker`, else by its `key`.
    /// Waits poll this too, so a readiness probe belongs in the health that it reports.
    async fn observe(
        &self,
        client: &Self::Client,
        targets: &[Target<'_, Self::Spec>],
    ) -> Result<Vec<Observation>, ProviderError>;

    /// For an entry set: the path of every entry in the scope that a spec could declare.
    async fn entries(&self, _client: &Self::Client) -> Result<Vec<String>, ProviderError> {
        Ok(Vec::new())
    }

    /// Marks what each change costs, and drops those that are none. Pure.
    fn review(&self, _target: &Target<'_, Self::Spec>, _live: &Live, _diff: &mut Diff) {}

    /// The same for a create, whose changes are all of its fields.
    fn review_create(&self, _target: &Target<'_, Self::Spec>, _diff: &mut Diff) {}

    /// The queues in which this write has to wait for its turn. `live` is `None` for a create. Pure.
    fn turns(&self, _target: &Target<'_, Self::Spec>, _live: Option<&Live>, _changes: &[Change]) -> Vec<Turn> {
        Vec::new()
    }

    /// Asks the server whether it would accept these writes: one verdict for each, in order.
    async fn preflight(&self, _client: &Self::Client, proposals: &[Proposal<'_, Self::Spec>]) -> Vec<Verdict> {
        vec![Verdict::Accepted; proposals.len()]
    }

    /// Sends the create once, and never repeats a request whose outcome is unknown.
    async fn create(
        &self,
        client: &Self::Client,
        spec: &Self::Spec,
        job: &Job<'_, Self::Spec>,
    ) -> Result<Created, ProviderError>;

    async fn update(
        &self,
        client: &Self::Client,
        spec: &Self::Spec,
        live: &Live,
        job: &Job<'_, Self::Spec>,
    ) -> Result<(), ProviderError>;

    /// Succeeds, too, if the object is gone already.
    ///
    /// A kind that `grants_access` is also asked to delete what reads as absent. `live` then holds only the
    /// id and the fields of the record.
    async fn delete(
        &self,
        client: &Self::Client,
        live: &Live,
        job: &Job<'_, Self::Spec>,
        permit: &DeletePermit,
    ) -> Result<(), ProviderError>;

    /// For a kind that `grants_access`: who gets access by this field, and then to what. A revocation waits for the
    /// new grants that share one of these with it. By default, that is all of them.
    fn parties(&self, _path: &str, _value: &str) -> Vec<String> {
        vec![String::new()]
    }

    /// Restarts a failed object. Called only for kinds that are `restartable`.
    async fn restart(&self, _client: &Self::Client, _target: &Target<'_, Self::Spec>) -> Result<(), ProviderError> {
        Err(ProviderError::refused("this kind cannot be restarted"))
    }

    /// Polls the operation behind a checkpoint that was given to `Host::follow`.
    async fn progress(
        &self,
        _client: &Self::Client,
        _checkpoint: &serde_json::Value,
    ) -> Result<Progress, ProviderError> {
        Ok(Progress::Done)
    }

    /// What deleting the object would take with it.
    async fn cascade(
        &self,
        _client: &Self::Client,
        _target: &Target<'_, Self::Spec>,
        _live: &Live,
    ) -> Result<Cascade, ProviderError> {
        Ok(Cascade::default())
    }

    /// A secret output that the server gives on request, and that is therefore not stored.
    async fn fetch_secret(
        &self,
        _client: &Self::Client,
        _target: &Target<'_, Self::Spec>,
        output: &str,
    ) -> Result<Text, ProviderError> {
        Err(ProviderError::refused(format!("the server gave `{output}` only once, and the state does not hold it")))
    }

    fn wait_policy(&self, _spec: Option<&Self::Spec>, _phase: Phase) -> WaitPolicy {
        WaitPolicy::default()
    }
}

/// A mistake in a spec, at a dotted path.
pub struct FieldError {
    pub path: String,
    pub message: String,
}

impl FieldError {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    pub fn if_blank(path: &str, value: &str) -> Option<Self> {
        value.trim().is_empty().then(|| Self::new(path, format!("`{path}` cannot be empty")))
    }
}
