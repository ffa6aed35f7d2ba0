//! Prints what this program logs through `tracing`: all of it under `-v`, and otherwise what a person who waits should know.

use std::fmt::Debug;
use std::io::IsTerminal;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::report::Ui;
use crate::secret::redact;

struct Notes(Ui);

impl<S: Subscriber> Layer<S> for Notes {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                self.0.note(&redact(&format!("{value:?}")));
            }
        });
    }
}

pub fn start(ui: &Ui, verbose: bool) {
    if !verbose && !std::io::stderr().is_terminal() {
        return;
    }
    let level = if verbose { Level::DEBUG } else { Level::INFO };
    // What libraries log may hold credentials that this program never saw, and so cannot redact.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Notes(ui.clone())).with(ours)).ok();
}
