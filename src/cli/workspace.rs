//! Turns the shared flags into specs, a state and an engine.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use super::exit::{Exit, Failure};
use super::flags::{Format, Shared};
use crate::clock::Clock;
use crate::engine::Engine;
use crate::environment;
use crate::report::Ui;
use crate::resource::{Context, Registry, WaitOverrides, WriteGate};
use crate::sandbox::Sandbox;
use crate::spec::{Project, Specs, overrides_from_text};
use crate::state::{State, Store};
use crate::yaml::Diagnostic;

pub struct Workspace<'a> {
    pub flags: &'a Shared,
    pub ui: &'a Ui,
    pub registry: Registry,
    pub project: Project,
    /// Limited by the lease, where the state has one.
    pub write_gate: Arc<WriteGate>,
    /// Set once the state has been asked for.
    pub store: OnceLock<Arc<dyn Store>>,
    /// Set once signals are listened for. Until then they end the process, which has nothing to save.
    interrupt: OnceLock<CancellationToken>,
}

impl<'a> Workspace<'a> {
    pub fn new(flags: &'a Shared, ui: &'a Ui) -> Result<Self, Failure> {
        // Whoever passes these believes that nothing real will be touched.
        if !flags.sandbox && (flags.scenario.is_some() || flags.traffic_log.is_some()) {
            return Err(Diagnostic::general("--scenario and --traffic-log work only with --sandbox")
                .help("add --sandbox")
                .into());
        }
        let mut project = Project::load(flags.env.as_deref())?;
        flags.var.iter().for_each(|(name, value)| project.variables.set(name, value));
        Ok(Self {
            flags,
            ui,
            registry: crate::providers::registry(),
            project,
            write_gate: Arc::default(),
            store: OnceLock::new(),
            interrupt: OnceLock::new(),
        })
    }

    pub fn wants_json(&self) -> bool {
        self.flags.output == Format::Json
    }

    pub fn spec_paths(&self) -> Vec<PathBuf> {
        let given = Some(self.flags.specs.clone()).filter(|paths| !paths.is_empty());
        given.or_else(|| self.project.specs.clone()).unwrap_or_else(|| vec!["specs".into()])
    }

    /// They are never freed: for a large project that takes a noticeable part of the run.
    pub fn specs(&self) -> Result<&'static Specs, Failure> {
        Ok(Box::leak(Box::new(Specs::load(&self.spec_paths(), &self.project.variables, &self.registry)?)))
    }

    /// Starts the sandbox if it is asked for, and listens for interrupts.
    pub async fn engine<'e>(&'e self, specs: &'e Specs, state: &'e State) -> Result<Engine<'e>, Failure> {
        let wait_overrides = self.wait_overrides()?;
        let mut context = Context::new(Clock::new(1.0), self.flags.concurrency.into());
        if self.flags.sandbox {
            let sandbox = Sandbox::start(&super::sandbox::options(self.flags)).await?;
            self.ui.note(&format!("Sandbox: everything is simulated, and time runs {} times faster.", sandbox.speed));
            (context.clock, context.sandbox) = (Clock::new(sandbox.speed), Some(sandbox.url));
        }
        context.share_sockets_among(specs.connections.len());
        context.write_gate = Arc::clone(&self.write_gate);
        context.stop_with(self.interrupt()?);
        let context = Arc::new(context);
        tokio::spawn(Arc::clone(&context).stop_when_revoked());
        let mut engine = Engine::new(specs, &self.registry, state, context);
        engine.wait_overrides = wait_overrides;
        if let Some(store) = self.store.get() {
            engine.history = Some(store.history().await);
        }
        engine.refuse_stale = self.project.refuse_stale;
        Ok(engine)
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.get().is_some_and(CancellationToken::is_cancelled)
    }

    /// Reads that were cut short must not be shown as a result.
    pub fn unless_interrupted<T>(&self, result: Result<T, Vec<Diagnostic>>) -> Result<T, Failure> {
        if let Some(error) = self.lost_lock() {
            return Err(error.into());
        }
        if self.is_interrupted() { Err(Failure::interrupted()) } else { Ok(result?) }
    }

    fn wait_overrides(&self) -> Result<Vec<WaitOverrides>, Vec<Diagnostic>> {
        let from_environment = WaitOverrides::FIELDS.iter().filter_map(|field| {
            let variable = format!("RECONCILE_WAIT_{}", field.to_uppercase());
            let value = environment::variable(&variable)?;
            Some(overrides_from_text(&variable, field, &value))
        });
        let from_flags =
            self.flags.wait.iter().map(|(field, value)| overrides_from_text(&format!("--wait {field}"), field, value));
        from_environment.chain(from_flags).collect()
    }

    /// Cancelled by the first Ctrl-C or SIGTERM from now on.
    pub fn interrupt(&self) -> Result<&CancellationToken, Diagnostic> {
        if let Some(interrupt) = self.interrupt.get() {
            return Ok(interrupt);
        }
        let mut signals = super::signals::Signals::listen()?;
        let interrupt = self.interrupt.get_or_init(CancellationToken::new);
        let (ui, signalled) = (self.ui.clone(), interrupt.clone());
        tokio::spawn(async move {
            signals.next().await;
            signalled.cancel();
            ui.warn("stopping once what is in flight is recorded; interrupt again to quit at once");
            signals.next().await;
            std::process::exit(Exit::Interrupted.code().into());
        });
        Ok(interrupt)
    }
}
