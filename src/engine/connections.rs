//! Opens each connection once, when it is first needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use super::values::Values;
use crate::resource::{AnySpec, Cause, Clients, Context, ProviderError, Settings, Setup};
use crate::secret::Gap;
use crate::spec::ConnectionSpec;
use crate::sync::locked;
use crate::units::Period;
use crate::yaml::Diagnostic;

type Slot = Arc<OnceCell<Result<Arc<Clients>, ProviderError>>>;

pub struct Connections {
    context: Arc<Context>,
    /// Whether a failing request is tried again for the connection's `retry_for`.
    pub retries: bool,
    slots: Mutex<HashMap<String, Slot>>,
    first_opened: Mutex<HashMap<String, Arc<Clients>>>,
}

/// A connection with its expressions filled in.
pub struct Prepared<'a> {
    document: &'a ConnectionSpec,
    pub spec: Box<AnySpec>,
    settings: Settings,
    /// As far as its spec tells.
    pub scope: Option<String>,
    /// Why it cannot be opened yet.
    pub gap: Option<Gap>,
}

impl<'a> Prepared<'a> {
    pub fn new(document: &'a ConnectionSpec, values: &Values) -> Result<Self, Vec<Diagnostic>> {
        let (spec, settings) = document.resolve(values)?;
        let scope = document.scope(values)?;
        Ok(Self { document, spec, settings, scope, gap: values.gap_in(&document.spec) })
    }
}

impl Connections {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, retries: true, slots: Mutex::default(), first_opened: Mutex::default() }
    }

    /// As it was built for the plan, even if it has been built afresh since.
    pub fn first_opened(&self, name: &str) -> Option<Arc<Clients>> {
        locked(&self.first_opened).get(name).cloned()
    }

    /// Makes the next `open` build the connection afresh, from outputs that have changed.
    pub fn forget(&self, name: &str) {
        locked(&self.slots).remove(name);
    }

    pub fn setup(&self, prepared: &Prepared) -> Setup {
        let retry_for = if self.retries { prepared.settings.retry_for } else { Some(Period::default()) };
        let settings = Settings { retry_for, ..prepared.settings.clone() };
        Setup { name: prepared.document.name.clone(), settings, context: Arc::clone(&self.context) }
    }

    /// The clients and their scope.
    pub async fn open(&self, prepared: &Prepared<'_>) -> Result<(Arc<Clients>, String), ProviderError> {
        let Prepared { document, spec, scope, gap, .. } = prepared;
        let name = &document.name;
        if let Some(gap) = gap {
            return Err(ProviderError::new(
                Cause::Unreachable,
                format!("the connection `{name}` cannot be opened: {gap}"),
            ));
        }
        let slot = Arc::clone(locked(&self.slots).entry(name.clone()).or_default());
        let connect =
            async || document.connection_type.connect(spec.as_ref(), &self.setup(prepared)).await.map(Arc::new);
        let clients = slot.get_or_init(connect).await.clone()?;
        locked(&self.first_opened).entry(name.clone()).or_insert_with(|| Arc::clone(&clients));
        let scope = clients.scope.clone().or_else(|| scope.clone());
        Ok((clients, scope.ok_or_else(|| ProviderError::refused(format!("the connection `{name}` has no scope")))?))
    }
}
