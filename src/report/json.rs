//! Output for scripts. Within a format version, fields are added and never changed or removed.

use serde_json::{Map, Value, json};

use super::{is_unchecked, warning_text};
use crate::engine::{Action, Outcome, Plan, Standing, Step};
use crate::resource::Change;
use crate::rules::Violation;
use crate::words::is_active;
use crate::yaml::Diagnostic;

const FORMAT_VERSION: u32 = 1;

/// The fields of `body`, after the format version.
pub fn document(body: Value) -> Value {
    let mut document = Map::from_iter([("format_version".to_owned(), FORMAT_VERSION.into())]);
    if let Value::Object(fields) = body {
        document.extend(fields);
    }
    Value::Object(document)
}

/// Indented, with escapes for what a terminal or a CI runner would act on.
pub fn to_text(value: &Value) -> String {
    let text = format!("{value:#}").replace("##", "#\\u0023");
    let active = |letter: char| letter != '\n' && is_active(letter);
    if !text.contains(active) {
        return text;
    }
    text.chars().map(|it| if active(it) { format!("\\u{:04x}", u32::from(it)) } else { it.to_string() }).collect()
}

pub fn plan(plan: &Plan) -> Value {
    let summary: Map<_, _> =
        Action::COUNTED.iter().map(|action| (action.word().to_owned(), plan.count(*action).into())).collect();
    let unread = plan.steps.iter().filter(|step| step.action == Action::Unknown);
    let unread =
        unread.map(|step| format!("{}: {}", step.resource.address, step.reason.as_deref().unwrap_or_default()));
    let unchecked = plan.warnings.iter().filter(|warning| is_unchecked(warning)).map(warning_text);
    let notes =
        plan.steps.iter().flat_map(|step| step.notes.iter().map(|note| format!("{}: {note}", step.resource.address)));
    let mut document = document(json!({
        "summary": summary,
        "changes": plan.listed().into_iter().map(step).collect::<Vec<_>>(),
        "warnings": plan.warnings.iter().map(warning_text).collect::<Vec<_>>(),
        "not_checked": unread.chain(unchecked).collect::<Vec<_>>(),
        "violations": plan.violations.iter().map(violation).collect::<Vec<_>>(),
        "notes": notes.chain(plan.notes.iter().cloned()).collect::<Vec<_>>(),
    }));
    if plan.unmanaged.is_some() {
        document["unmanaged"] = super::unmanaged::as_json(plan);
    }
    document
}

fn violation(Violation { rule, address, severity, message, span, .. }: &Violation) -> Value {
    let file = span.source.path.to_string_lossy();
    json!({ "rule": rule, "address": address, "severity": severity, "message": message, "file": file, "line": span.line() })
}

fn step(step: &Step) -> Value {
    json!({
        "address": step.resource.address,
        "action": step.action,
        "scope": step.resource.scope,
        "fields": fields(&step.changes),
        "reason": step.reason,
    })
}

pub fn fields(changes: &[Change]) -> Vec<Value> {
    let field = |change @ Change { path, live, desired, drift, .. }: &Change| {
        let mut field = json!({ "path": path, "live": live, "desired": desired, "drift": drift });
        if let Some(risk) = change.risk() {
            field["risk"] = risk.into();
        }
        field
    };
    changes.iter().map(field).collect()
}

/// The plan, and what came of each of its changes.
pub fn run(planned: &Plan, outcomes: &[Outcome]) -> Value {
    let mut sorted: Vec<_> = outcomes.iter().collect();
    sorted.sort_by_key(|outcome| &outcome.address);
    let results = sorted.into_iter().map(|Outcome { address, scope, action, standing, elapsed, .. }| {
        let (result, reason) = match standing {
            Standing::Done => ("done", None),
            Standing::Failed(reason) => ("failed", Some(reason)),
            Standing::Skipped(reason) => ("skipped", Some(reason)),
            Standing::Interrupted(reason) => ("interrupted", Some(reason)),
        };
        let seconds = elapsed.as_millis() as f64 / 1000.0;
        json!({ "address": address, "action": action, "scope": scope, "result": result, "reason": reason, "seconds": seconds })
    });
    let mut document = plan(planned);
    document["results"] = results.collect();
    document
}

pub fn problems(problems: &[Diagnostic]) -> Value {
    document(json!({ "errors": located(problems) }))
}

pub fn located(problems: &[Diagnostic]) -> Vec<Value> {
    let located = problems.iter().map(|Diagnostic { span, message, help }| {
        let file = span.as_ref().map(|span| span.source.path.to_string_lossy());
        json!({ "message": message, "file": file, "line": span.as_ref().map(crate::yaml::Span::line), "help": help })
    });
    located.collect()
}
