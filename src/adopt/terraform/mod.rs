//! From Terraform's state to specs, and the blocks that move objects between the two tools.

mod blocks;
mod sites;
mod state;

use std::collections::HashSet;

pub use blocks::{hand_off, import_blocks};
pub use state::Tfstate;

use self::sites::Sites;
use super::intake::{Intake, Outcome, Standing};
use crate::engine::{Engine, Selection};
use crate::resource::Refusal;

/// Offers every instance, or notes why not. Also gives the variables that a real run needs and that
/// are not set: a dry run does without them.
pub fn convert<'e>(
    engine: &'e Engine<'e>,
    selection: &'e Selection,
    tfstate: &Tfstate,
    dry_run: bool,
) -> (Intake<'e>, Vec<String>) {
    let mut intake = Intake::new(engine, selection, &[]);
    let mut refusals: Vec<_> =
        tfstate.unusable.iter().map(|Refusal { address, reason }| skipped(address, reason)).collect();
    let mut sites = Sites::new(engine, &tfstate.state);
    let mut drafts = Vec::new();
    for (adoptable, kind) in engine.registry.adoptable_kinds() {
        for conversion in adoptable.convert(&tfstate.state) {
            match conversion {
                Ok((site, draft)) => drafts.push((kind, sites.add(site, kind.info(), &draft), draft)),
                Err(Refusal { address, reason }) => refusals.push(skipped(&address, &reason)),
            }
        }
    }
    let converted = drafts.iter().flat_map(|(_, _, draft)| &draft.sources);
    let known: HashSet<_> = converted.chain(refusals.iter().flat_map(|outcome| &outcome.sources)).cloned().collect();
    for instance in tfstate.state.instances.iter().filter(|instance| !known.contains(&instance.address)) {
        refusals.push(skipped(&instance.address, &format!("reconcile has no kind for `{}`", instance.resource_type)));
    }
    intake.outcomes.extend(refusals);

    let connections = sites.resolve();
    let mut unset = Vec::new();
    for (kind, site, draft) in drafts {
        let connection = &connections[site];
        if !dry_run && !connection.unset.is_empty() {
            let reason = format!(
                "Terraform's state does not say where it is; set {}, or declare a Connection named `{}`",
                connection.unset.join(" and "),
                connection.name
            );
            intake
                .outcomes
                .push(Outcome { sources: draft.sources, ..Outcome::of(String::new(), Standing::Unknown(reason)) });
            continue;
        }
        unset.extend(connection.unset.iter().cloned());
        intake.connections.extend(connection.new.clone().map(|spec| (connection.name.clone(), spec)));
        intake.offer(kind, &connection.name, connection.scope.clone(), draft);
    }
    unset.sort();
    unset.dedup();
    (intake, unset)
}

fn skipped(address: &str, reason: &str) -> Outcome {
    Outcome { sources: vec![address.to_owned()], ..Outcome::of(String::new(), Standing::Skipped(reason.to_owned())) }
}
