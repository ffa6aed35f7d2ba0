//! How commands reach the state: where it is, its lock, and what an earlier run could not save.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{NamedRecords, Origin};
use crate::paths::with_slashes;
use crate::resource::WriteGate;
use crate::sandbox;
use crate::secret::random_bytes;
use crate::spec::Specs;
use crate::state::{FileStore, Recovered, RemoteStore, State, StateError, Store, Vault, Writer};
use crate::units::format_duration;
use crate::words::counted;

const DEFAULT_LOCATION: &str = "reconcile.state.json";

impl Workspace<'_> {
    pub fn store(&self) -> Result<Arc<dyn Store>, Failure> {
        if let Some(store) = self.store.get() {
            return Ok(Arc::clone(store));
        }
        let store = self.open_store()?;
        Ok(Arc::clone(self.store.get_or_init(|| store)))
    }

    fn open_store(&self) -> Result<Arc<dyn Store>, Failure> {
        if !self.flags.sandbox {
            return self.store_at(self.state_location(), Arc::clone(&self.write_gate));
        }
        if self.flags.state.is_some() {
            self.ui.warn("--state is ignored: the sandbox keeps a state of its own");
        }
        Ok(Arc::new(FileStore::new(sandbox::state_path(self.flags.env.as_deref()))))
    }

    pub fn store_at(&self, location: &str, write_gate: Arc<WriteGate>) -> Result<Arc<dyn Store>, Failure> {
        if location.contains("://") {
            Ok(Arc::new(RemoteStore::new(location, self.flags.lock_lease, write_gate, self.interrupt()?.clone())?))
        } else {
            Ok(Arc::new(FileStore::new(location.into())))
        }
    }

    pub fn state_location(&self) -> &str {
        self.flags.state.as_deref().or(self.project.state.as_deref()).unwrap_or(DEFAULT_LOCATION)
    }

    /// Where a plan is made or applied.
    pub fn origin(&self) -> Origin {
        let state = (!self.flags.sandbox).then(|| portable(self.state_location()));
        Origin { environment: self.flags.env.clone(), sandbox: self.flags.sandbox, state }
    }

    pub fn named_records<'s>(&'s self, state: &'s State, scope: Option<&'s str>) -> NamedRecords<'s> {
        NamedRecords { state, scope, specs: Box::new(|| self.specs().ok()) }
    }

    /// For a command that only reads. Both are loaded at once, and like the specs the state is never freed.
    pub async fn specs_and_state(&self) -> Result<(&'static Specs, &'static State), Failure> {
        let (state, specs) = tokio::try_join!(self.read_state(), async { self.specs() })?;
        Ok((specs, Box::leak(Box::new(state))))
    }

    /// The state as it is now, without the lock.
    pub async fn read_state(&self) -> Result<State, Failure> {
        let mut state = self.load(self.store()?.as_ref()).await?;
        for file in Recovered::merge_into(&mut state)?.iter().filter(|file| file.restored > 0) {
            let (outcomes, path) = (counted(file.restored, "outcome"), file.path.display());
            self.ui
                .warn(&format!("{path} holds {outcomes} that the state lacks, until the next apply on this machine"));
        }
        Ok(state)
    }

    async fn load(&self, store: &dyn Store) -> Result<State, Failure> {
        let state = State::load(store, self.flags.env.as_deref()).await;
        let mut state = if self.is_interrupted() { return Err(Failure::interrupted()) } else { state? };
        if self.flags.sandbox {
            state.begin_in_the_sandbox();
        }
        Ok(state)
    }

    /// Runs `work` with the state locked.
    pub async fn with_lock(
        &self,
        work: impl AsyncFnOnce(Arc<dyn Store>, State) -> Result<Exit, Failure>,
    ) -> Result<Exit, Failure> {
        let store = self.store()?;
        self.holding(store.as_ref(), async { work(Arc::clone(&store), self.recover(&store).await?).await }).await
    }

    /// Holds a store's lock while `work` runs.
    pub async fn holding<T>(
        &self,
        store: &dyn Store,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        self.lock(store).await?;
        let outcome = work.await;
        store.unlock().await;
        outcome
    }

    /// Waits for the lock as long as `--lock-timeout` says.
    async fn lock(&self, store: &dyn Store) -> Result<(), Failure> {
        let started = Instant::now();
        let mut announced = false;
        while let Err(error) = store.lock().await {
            let left = self.flags.lock_timeout.saturating_sub(started.elapsed());
            let holder = match &error {
                _ if self.is_interrupted() => return Err(Failure::interrupted()),
                StateError::Locked { holder, .. } if !left.is_zero() => holder,
                _ => return Err(error.into()),
            };
            if !std::mem::replace(&mut announced, true) {
                let limit = format_duration(self.flags.lock_timeout);
                self.ui.note(&format!("Waiting up to {limit} for the lock on {store}, held by {holder}."));
            }
            // Uneven, so that runs which wait together do not keep colliding.
            let pause = Duration::from_millis(200 + 3 * u64::from(random_bytes::<1>()[0]));
            tokio::time::sleep(pause.min(left)).await;
        }
        Ok(())
    }

    /// Set once this run has stopped because the state is no longer its to write.
    pub fn lost_lock(&self) -> Option<StateError> {
        self.write_gate
            .revocation()
            .map(|reason| StateError::Unwritable { place: self.state_location().to_owned(), reason })
    }

    /// Reads a locked state, after saving into it what an earlier run could not.
    async fn recover(&self, store: &Arc<dyn Store>) -> Result<State, Failure> {
        let load = || self.load(store.as_ref());
        let mut state = load().await?;
        let files = Recovered::merge_into(&mut state)?;
        let edits: Vec<_> = files.iter().flat_map(|file| file.edits.iter().cloned()).collect();
        if !edits.is_empty() {
            Writer::start(Arc::clone(store), &state).commit(edits).await?;
            state = load().await?;
        }
        let digests = Vault::new(&state, self.flags.sandbox).digest_clear_secrets(&state);
        if !digests.is_empty() {
            Writer::start(Arc::clone(store), &state).commit(digests).await?;
            // The backup that this write made still holds them.
            store.back_up().await?;
            state = load().await?;
        }
        for file in files {
            let path = file.path.display();
            if file.restored > 0 {
                self.ui.note(&format!("Recovered {} from {path}.", counted(file.restored, "outcome")));
            }
            match file.retire() {
                Ok(None) => {}
                Ok(Some(aside)) => self.ui.warn(&format!(
                    "another run has since settled {} in the recovery file, which is kept as {}",
                    counted(file.superseded, "outcome"),
                    aside.display()
                )),
                Err(error) => self.ui.warn(&format!("cannot remove {path}, which is no longer needed: {error}")),
            }
        }
        Ok(state)
    }
}

/// A file under the working directory is named from there, since plan and apply may run in different checkouts.
fn portable(location: &str) -> String {
    let within =
        || Some(std::path::absolute(location).ok()?.strip_prefix(std::env::current_dir().ok()?).ok()?.to_owned());
    within()
        .filter(|_| !location.contains("://"))
        .map_or_else(|| location.to_owned(), |path| with_slashes(&path).display().to_string())
}
