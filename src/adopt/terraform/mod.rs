//! From Terraform's state to specs, and the blocks that move objects between the two tools.

mod declared;
mod hand_off;
mod needs;
mod sites;
mod state;
mod way_back;

use std::collections::{BTreeSet, HashSet};

pub use self::hand_off::hand_off;
use self::needs::Needs;
use self::sites::{Connection, Sites};
pub use self::state::Tfstate;
pub use self::way_back::WayBack;
use super::intake::{Intake, Outcome, Standing};
use crate::engine::{Engine, Selection};
use crate::resource::{Draft, Omission, Refusal};
use crate::state::KEY_VARIABLE;

/// A variable that a real run needs, and that is not set. A dry run does without it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unset {
    /// It says where a server is.
    Place(String),
    Credential(String),
    StateKey,
}

impl Unset {
    pub fn variable(&self) -> &str {
        match self {
            Self::Place(variable) | Self::Credential(variable) => variable,
            Self::StateKey => KEY_VARIABLE,
        }
    }
}

/// Offers every instance, or notes why not.
pub fn convert<'e>(
    engine: &'e Engine<'e>,
    selection: &'e Selection,
    tfstate: &'e Tfstate,
    dry_run: bool,
) -> (Intake<'e>, Vec<Unset>) {
    let mut intake = Intake::new(engine, selection, &[]);
    (intake.terraform, intake.offline) = (Some(&tfstate.state), dry_run);
    let mut refusals: Vec<_> =
        tfstate.unusable.iter().map(|Refusal { address, reason }| skipped(address, reason)).collect();
    let mut needs = Needs::default();
    let mut drafts = Vec::new();
    for (adoptable, kind) in engine.registry.adoptable_kinds() {
        for conversion in adoptable.convert(&tfstate.state) {
            match conversion {
                Ok((site, draft)) => drafts.push((kind, needs.add(site, kind.info()), draft)),
                Err(Refusal { address, reason }) => refusals.push(skipped(&address, &reason)),
            }
        }
    }
    let converted = drafts.iter().flat_map(|(_, _, draft)| &draft.sources);
    let known: HashSet<_> = converted.chain(refusals.iter().flat_map(|outcome| &outcome.sources)).cloned().collect();
    for instance in tfstate.state.instances().iter().filter(|instance| !known.contains(&instance.address)) {
        let staying = engine.registry.staying.iter().find(|(types, _)| types.contains(&&*instance.resource_type));
        let reason = match staying {
            Some((_, reason)) => format!("it stays with Terraform: {reason}"),
            None => format!("reconcile has no kind for `{}`", instance.resource_type),
        };
        refusals.push(skipped(&instance.address, &reason));
    }
    intake.outcomes.extend(refusals);

    let issuing =
        drafts.iter().filter(|(_, _, draft)| !draft.issued.is_empty()).map(|(_, _, draft)| draft.id.as_deref());
    let sealed = engine.state.records.values().filter(|record| !record.sealed.is_empty()).map(|record| record.id());
    let connections = Sites::resolve(engine, &needs, issuing.chain(sealed).flatten().collect());
    for (kind, ticket, mut draft) in drafts {
        let connection = &connections[ticket.need];
        if connection.new.is_some() && needs.is_outvoted(ticket) {
            let omission =
                |source: &String| Omission { source: source.clone(), attribute: "credentials".into(), vital: false };
            draft.omissions.extend(draft.sources.first().map(omission));
        }
        let obstacle = obstacle(&draft, connection, dry_run);
        intake.offer(kind, &connection.name, connection.scope.clone(), draft, obstacle);
    }
    let mut unset = BTreeSet::new();
    for Connection { name, new, unset: lacking, credentials, .. } in connections {
        unset.extend(lacking.into_iter().filter(|_| dry_run && intake.uses(&name)));
        match new {
            Some(spec) => _ = intake.connections.insert(name, spec),
            None => intake.sign_ins.entry(name).or_default().extend(credentials),
        }
    }
    (intake, unset.into_iter().collect())
}

fn obstacle(draft: &Draft, connection: &Connection, dry_run: bool) -> Option<Standing> {
    let vital = draft.omissions.iter().filter(|omission| omission.vital);
    let vital: BTreeSet<_> = vital.map(|omission| format!("`{}`", omission.attribute)).collect();
    let places: Vec<_> =
        connection.unset.iter().filter(|it| matches!(it, Unset::Place(_))).map(Unset::variable).collect();
    let name = &connection.name;
    if !vital.is_empty() {
        let attributes = Vec::from_iter(vital).join(", ");
        Some(Standing::Skipped(format!(
            "it stays with Terraform: no spec can say what bears on security or data in {attributes}"
        )))
    } else if draft.id.as_ref().is_some_and(|id| connection.credentials.contains(id)) {
        Some(Standing::Skipped(format!("the connection `{name}` signs in with it, so a run could lock itself out")))
    } else if !dry_run && !places.is_empty() {
        let variables = places.join(" and ");
        Some(Standing::Unknown(format!(
            "Terraform's state does not say where it is; set {variables}, or declare a Connection named `{name}`"
        )))
    } else {
        None
    }
}

fn skipped(address: &str, reason: &str) -> Outcome {
    Outcome { sources: vec![address.to_owned()], ..Outcome::of(String::new(), Standing::Skipped(reason.to_owned())) }
}

/// A string of Terraform's language in which nothing is interpolated.
fn quoted(text: &str) -> String {
    super::emit::double_quoted(text).replace("${", "$${").replace("%{", "%%{")
}
