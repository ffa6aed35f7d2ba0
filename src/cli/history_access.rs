//! How commands add to the history. Whatever goes wrong with it is a warning.

use std::sync::Arc;

use super::exit::{Exit, Failure};
use super::workspace::Workspace;
use crate::engine::{Outcome, Plan, chronicle};
use crate::history::{Ending, Journal, Run, Stamp};
use crate::report::Ui;
use crate::state::{State, Store};

/// The history of a state whose lock this run holds.
pub struct Recorder<'a> {
    ui: &'a Ui,
    journal: Result<Journal, String>,
    /// The run that has started, and why that could not be written.
    started: Option<(Run, Result<(), String>)>,
}

impl<'a> Recorder<'a> {
    /// Before the state is changed, since it is what tells how far a killed run got.
    pub async fn open(ui: &'a Ui, store: &dyn Store, state: &State) -> Self {
        let mut journal = Journal::open(store.history().await, Some(state)).await;
        if let Ok(journal) = &mut journal {
            journal.close_killed().await.unwrap_or_else(|problem| ui.warn(&problem));
        }
        Self { ui, journal, started: None }
    }

    fn journal(&mut self) -> Result<&mut Journal, String> {
        self.journal.as_mut().map_err(|problem| problem.clone())
    }

    /// A plan that changes nothing leaves no entry.
    pub async fn start(&mut self, command: &str, plan: &Plan<'_>) {
        let changes = chronicle::planned(plan);
        if !changes.is_empty() {
            self.begin(Run::new(Stamp::now(command), Ending::Running, changes)).await;
            // They are large, and `finish` has them from the plan again.
            self.started.iter_mut().for_each(|(run, _)| run.changes = Vec::new());
        }
    }

    pub async fn begin(&mut self, run: Run) {
        let written = async { self.journal()?.start(&run).await }.await;
        self.started = Some((run, written));
    }

    pub async fn finish(
        self,
        workspace: &Workspace<'_>,
        store: &dyn Store,
        plan: &Plan<'_>,
        outcomes: Vec<Outcome>,
        exit: Exit,
    ) {
        let conclude = async |run: &mut Run| {
            run.changes = chronicle::planned(plan);
            chronicle::conclude(&mut run.changes, outcomes);
            if run.has_gaps()
                && let Ok(state) = State::load(store, workspace.flags.env.as_deref()).await
            {
                run.complete_from(&state);
            }
        };
        self.end(workspace, exit, conclude).await;
    }

    /// `conclude` gives the run that began its results.
    pub async fn end(mut self, workspace: &Workspace<'_>, exit: Exit, conclude: impl AsyncFnOnce(&mut Run)) {
        let Some((mut run, started)) = self.started.take() else { return };
        // The history is no longer this run's to write. The next one ends the entry.
        if workspace.lost_lock().is_some() {
            return started.unwrap_or_else(|problem| self.ui.warn(&problem));
        }
        conclude(&mut run).await;
        run.result = match exit {
            Exit::Done | Exit::Pending => Ending::Done,
            Exit::Incomplete => Ending::Incomplete,
            Exit::Failed => Ending::Failed,
            Exit::Interrupted => Ending::Interrupted,
        };
        self.add(&run).await;
    }

    async fn add(&mut self, run: &Run) {
        if let Err(problem) = async { self.journal()?.end(run).await }.await {
            self.ui.warn(&format!("{problem}; `reconcile history` may lack this run, which is otherwise unaffected"));
        }
    }

    /// Copies the history to a locked store that has just been given the state.
    pub async fn copy_to(&mut self, source: &dyn Store, destination: &dyn Store, verb: &str) {
        let copy = async {
            let mut journal = Journal::open(destination.history().await, None).await?;
            journal.import(self.journal()?).await?;
            let mut run = Run::new(Stamp::now("state move"), Ending::Done, Vec::new());
            run.note = Some(format!("{verb} from {source} to {destination}"));
            journal.end(&run).await
        };
        if let Err(problem) = copy.await {
            let (from, to) = (source.history().await, destination.history().await);
            self.ui.warn(&format!("{problem}; to keep the history, copy {from} to {to}"));
        }
        self.journal.iter().flat_map(|journal| &journal.warnings).for_each(|warning| self.ui.warn(warning));
    }
}

impl Workspace<'_> {
    /// As `with_lock`, for a command that changes only records. The history gets the difference.
    pub async fn changing_records(
        &self,
        command: &str,
        work: impl AsyncFnOnce(Arc<dyn Store>, State) -> Result<Exit, Failure>,
    ) -> Result<Exit, Failure> {
        self.with_lock(async |store, before| {
            let mut recorder = Recorder::open(self.ui, store.as_ref(), &before).await;
            let outcome = work(Arc::clone(&store), before.clone()).await;
            match State::load(store.as_ref(), self.flags.env.as_deref()).await {
                Ok(after) => {
                    let changes = chronicle::between(&before, &after, &self.registry);
                    if !changes.is_empty() {
                        recorder.add(&Run::new(Stamp::now(command), Ending::Done, changes)).await;
                    }
                }
                Err(error) if outcome.is_ok() => self.ui.warn(&format!("this run is not in the history: {error}")),
                Err(_) => {}
            }
            outcome
        })
        .await
    }
}
