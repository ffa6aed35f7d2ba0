//! What a connector's changes mean, beyond their text.

use super::{OFFSETS, Offset, Spec, offsets_mark};
use crate::providers::kafka::check_name;
use crate::resource::{Change, Diff, Effect, Form, Live, Target};
use crate::secret::Text;

const CLASS: &str = "config.connector.class";

pub fn form(key: &str) -> Form {
    match key {
        "tasks.max" => Form::Integer,
        "topics" => Form::Set(&Form::Text),
        "transforms" | "predicates" => Form::List(&Form::Text),
        "errors.tolerance" | "config.action.reload" => Form::Caseless,
        // Connect trims values, and reads booleans in any case.
        _ => Form::Own(|value| Form::Boolean.canonical(value.trim()).into_owned()),
    }
}

pub fn update(target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
    diff.changes.retain_mut(|change| change.path != CLASS || is_another_class(change));
    let edited_offsets = diff.changes.extract_if(.., |change| change.path == OFFSETS).count() > 0;
    if diff.changes.iter().any(|change| matches!(change.effect, Effect::Replace(_))) {
        let offsets = target.declared.get(OFFSETS);
        diff.changes.extend(offsets.map(|offsets| Change::new(OFFSETS, None, Some(offsets.shown()))));
        return create(target, diff);
    }
    let mark = offsets_mark();
    if live.fields.contains_key(&mark) {
        if diff.changes.iter().all(|change| change.path != mark) {
            diff.changes.push(Change::new(mark, Some("true"), None));
        }
    } else if edited_offsets {
        diff.warnings.push(
            "`offsets` count only when a connector is created, so these have no effect; \
             move it with `reconcile offsets reset`, and remove them from the spec"
                .into(),
        );
    }
    create(target, diff);
}

/// Connect's validation sees neither the offsets nor whether a topic can exist.
pub fn create(target: &Target<'_, Spec>, diff: &mut Diff) {
    let class = target.declared.get(CLASS).and_then(Text::plain).unwrap_or_default();
    let Some(spec) = target.spec.filter(|_| simple_name(class).to_lowercase().contains("sink")) else { return };
    for change in &mut diff.changes {
        let objection = match (change.path.as_str(), change.known()) {
            (OFFSETS, Some(_)) if !spec.offsets.iter().flatten().all(suits_a_sink) => Some(
                "a sink's offset is written { partition: { kafka_topic: NAME, kafka_partition: 0 }, offset: { kafka_offset: 0 } }"
                    .to_owned(),
            ),
            ("config.topics", Some(_)) => target.declared.get("config.topics").and_then(Text::plain).and_then(impossible_topic),
            _ => None,
        };
        if let Some(objection) = objection {
            change.effect = Effect::Refused(objection);
        }
    }
}

fn suits_a_sink(Offset { partition, offset }: &Offset) -> bool {
    let is_count =
        |value: &serde_json::Value| value.is_u64() || value.as_str().is_some_and(|it| it.parse::<u64>().is_ok());
    partition.get("kafka_topic").is_some_and(|topic| !topic.is_null())
        && partition.get("kafka_partition").is_some_and(is_count)
        && offset.get("kafka_offset").is_some_and(is_count)
}

fn impossible_topic(topics: &str) -> Option<String> {
    let mut names =
        topics.split(',').map(str::trim).filter(|name| !matches!(*name, "" | "-") && !topics.contains("${"));
    let error = names.find_map(|name| check_name("", "topic", name))?;
    Some(format!("`topics` holds a name that cannot exist: {}; a pattern belongs in `topics.regex`", error.message))
}

/// A worker knows a class by its simple name too, with or without `Connector`, if no other has that name.
fn is_another_class(change: &mut Change) -> bool {
    let (Some(live), Some(desired)) = (change.live.as_deref(), change.known()) else { return true };
    let short = |class| Some(simple_name(class)).map(|name| name.strip_suffix("Connector").unwrap_or(name));
    match (short(live) == short(desired), live.contains('.'), desired.contains('.')) {
        (false, ..) | (true, true, true) => true,
        (true, _, false) => false,
        // The short name does not tell its package, so the worker is asked to take the full one.
        (true, false, true) => {
            change.effect = Effect::Plain;
            true
        }
    }
}

fn simple_name(class: &str) -> &str {
    class.trim().rsplit(['.', '$']).next().unwrap_or(class)
}
