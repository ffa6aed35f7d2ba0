//! A plan for people to read.

use std::collections::BTreeSet;

use serde_json::json;

use super::groups::{group_by, in_common, named};
use super::style::{BAD, CAUTION, DRIFT, FAINT, GOOD, STRONG, of_action, paint};
use crate::engine::{Action, Plan, Step};
use crate::resource::{Change, Effect};
use crate::units::{exact_duration, exact_size};
use crate::words::{inert, shell_word};

pub(super) const TO_PASTE: &str = "To delete the orphans by review, add this to the specs:";

/// `in_full` names every member of a group.
pub fn plan(plan: &Plan, in_full: bool) -> String {
    let likeness = |step: &&Step| blocked_for(step).filter(|_| !in_full).map_or_else(|| details(step), |why| vec![why]);
    let groups = group_by(plan.listed(), |step| (step.action, step.resource.info().name, likeness(step)));
    let mut blocks: Vec<String> = groups.iter().map(|group| block(group, in_full)).collect();
    blocks.extend(super::unmanaged::blocks(plan, in_full));
    let unchanged = plan.steps.iter().filter(|step| step.action == Action::Unchanged);
    let notes = unchanged.flat_map(|step| step.notes.iter().map(|note| (&step.resource.address, note))).collect();
    let notes =
        group_by(notes, |(_, note)| (!in_full).then_some(*note)).into_iter().flat_map(|group| match &group[..] {
            [(first, note), others @ ..] if !in_full && !others.is_empty() => {
                vec![format!("{first} and {} more: {note}", others.len())]
            }
            _ => group.iter().map(|(address, note)| format!("{address}: {note}")).collect(),
        });
    let notes: Vec<_> = notes.chain(plan.notes.iter().cloned()).map(|note| paint(FAINT, note)).collect();
    blocks.extend(removal_to_paste(plan).map(|document| format!("{TO_PASTE}\n\n{document}")));
    blocks.extend((!notes.is_empty()).then(|| notes.join("\n")));
    blocks.push(summary(plan));
    blocks.join("\n\n")
}

/// A `Removed` document for the plan's orphans. It accepts no loss of data, since nobody has asked for that yet.
pub(super) fn removal_to_paste(plan: &Plan) -> Option<String> {
    let orphans = plan.removable();
    let addresses: BTreeSet<_> = orphans.iter().map(|orphan| orphan.address.to_string().replace('*', "\\*")).collect();
    let spec = json!({ "kind": "Removed", "name": orphans.first()?.address.name, "spec": { "addresses": addresses } });
    let mut document = serde_yaml::to_string(&spec).ok()?;
    if orphans.iter().any(|orphan| orphan.info().holds_data) {
        document += "  allow_data_loss: false\n";
    }
    Some(document.lines().map(|line| inert(line).into_owned()).collect::<Vec<_>>().join("\n"))
}

pub fn summary(plan: &Plan) -> String {
    let counts = Action::COUNTED.into_iter().map(|action| (action, plan.count(action))).filter(|(_, count)| *count > 0);
    let phrase = |(action, count): (Action, usize)| {
        let words = match action {
            Action::Wait => "to wait for".to_owned(),
            Action::Orphan => "orphaned".to_owned(),
            _ if action.is_work() => format!("to {}", action.word()),
            _ => action.word().to_owned(),
        };
        paint(of_action(action).1, format!("{count} {words}"))
    };
    let unmanaged = Some(plan.unmanaged().len()).filter(|count| *count > 0);
    let unmanaged = unmanaged.map(|count| paint(CAUTION, format!("{count} unmanaged")));
    let phrases = unmanaged.into_iter().chain(counts.map(phrase)).collect::<Vec<_>>().join(", ");
    let open =
        plan.has_work() || plan.count(Action::Blocked) > 0 || plan.is_incomplete() || !plan.unmanaged().is_empty();
    match (open, phrases.is_empty()) {
        (true, true) => paint(STRONG, "Not everything was checked."),
        (true, _) => format!("{} {phrases}.", paint(STRONG, "Plan:")),
        _ if plan.leaves_access_behind() => format!("{} {phrases}.", paint(STRONG, "Access is left behind:")),
        _ if plan.may_leave_access_behind() => format!("{} {phrases}.", paint(STRONG, "Access may be left behind:")),
        (false, false) => format!("{} {phrases}.", paint(STRONG, "No changes:")),
        (false, true) => paint(STRONG, "No changes."),
    }
}

/// Why it is blocked, in words that fit every step which is blocked for that reason.
pub(super) fn blocked_for(step: &Step) -> Option<String> {
    let reason = step.reason.as_ref().filter(|_| step.action == Action::Blocked)?;
    Some(reason.replace(&shell_word(&step.resource.address), "ADDRESS"))
}

fn block(group: &[&Step], in_full: bool) -> String {
    let step = group[0];
    let (symbol, style) = of_action(step.action);
    let verb = paint(style.bold(), format!("{symbol} {}", step.action.word()));
    if let [only] = group {
        let heading = format!("{verb} {}", paint(STRONG, &only.resource.address));
        return [vec![heading], details(only)].concat().join("\n    ");
    }
    let why = blocked_for(step).map(|reason| paint(BAD, reason));
    let own = |member: &&Step| details(member).split_off(usize::from(why.is_some()));
    let (common, alike) = in_common(group.iter().map(own));
    let likeness = if alike { "each alike" } else { "for one reason (-v shows each one's changes)" };
    let heading = paint(STRONG, format!("{} × {}, {likeness}", group.len(), step.resource.address.kind));
    let names = group.iter().map(|member| inert(&member.resource.address.to_string()).into_owned());
    let names = named(names, in_full || step.is_dangerous());
    [vec![format!("{verb} {heading}")], Vec::from_iter(why), common, names].concat().join("\n    ")
}

fn details(step: &Step) -> Vec<String> {
    let reason_style = if step.action == Action::Blocked { BAD } else { FAINT };
    let reason = step.reason.iter().map(|reason| paint(reason_style, reason));
    let changes = step.changes.iter().map(change_line);
    reason.chain(changes).chain(step.notes.iter().map(|note| paint(FAINT, note))).collect()
}

pub fn change_line(change: &Change) -> String {
    let path = &change.path;
    let shown = |value: &str| readable(path, value);
    let mut line = match (&change.live, &change.desired) {
        (_, Some(_)) if change.is_entry => paint(GOOD, format!("+ {path}")),
        (_, None) if change.is_entry => paint(BAD, format!("- {path}")),
        (None, Some(desired)) => paint(GOOD, format!("+ {path}: {}", shown(desired))),
        (Some(live), Some(desired)) => {
            format!(
                "{} {} → {}",
                paint(CAUTION, format!("~ {path}:")),
                paint(BAD, shown(live)),
                paint(GOOD, shown(desired))
            )
        }
        (live, None) => paint(BAD, format!("- {path}: {}", live.as_deref().map(shown).unwrap_or_default())),
    };
    if change.drift {
        line += &paint(DRIFT, "  [drift]");
    }
    match &change.effect {
        Effect::Plain | Effect::Refused(_) => line,
        Effect::Risk(risk) | Effect::Loss(risk) => line + &paint(BAD.bold(), format!("  [risk: {risk}]")),
        Effect::Restart => line + &paint(BAD.bold(), "  [restarts it]"),
        Effect::Replace(_) => line + &paint(BAD.bold(), "  [needs a replace]"),
    }
}

/// A value, with its meaning where it counts milliseconds or bytes.
pub fn readable(path: &str, value: &str) -> String {
    let meaning = match value.parse::<u64>() {
        Ok(count) if path.ends_with(".ms") && count.is_multiple_of(1000) && count > 0 => exact_duration(count),
        Ok(count)
            if path.ends_with(".bytes") && count > 0 && (count.is_multiple_of(1000) || count.is_multiple_of(1024)) =>
        {
            exact_size(count)
        }
        _ if value.is_empty() || value.trim() != value => return format!("{value:?}"),
        _ => return value.to_owned(),
    };
    format!("{value} ({meaning})")
}
