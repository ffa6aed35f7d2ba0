//! Output for scripts. Within a format version, fields are added and never changed or removed.

use serde_json::{Map, Value, json};

use crate::engine::{Action, Outcome, Plan, Standing, Step};
use crate::resource::{Change, Effect};
use crate::yaml::Problem;

const FORMAT_VERSION: u32 = 1;

/// The fields of `body`, after the format version.
pub fn document(body: Value) -> Value {
    let mut document = Map::from_iter([("format_version".to_owned(), FORMAT_VERSION.into())]);
    if let Value::Object(fields) = body {
        document.extend(fields);
    }
    Value::Object(document)
}

pub fn plan(plan: &Plan) -> Value {
    let summary: Map<_, _> =
        Action::COUNTED.iter().map(|action| (action.word().to_owned(), plan.count(*action).into())).collect();
    let warnings = plan.warnings.iter().map(|warning| match &warning.address {
        Some(address) => format!("{address}: {}", warning.message),
        None => warning.message.clone(),
    });
    let notes =
        plan.steps.iter().flat_map(|step| step.notes.iter().map(|note| format!("{}: {note}", step.subject.address)));
    document(json!({
        "summary": summary,
        "changes": plan.listed().into_iter().map(step).collect::<Vec<_>>(),
        "warnings": warnings.collect::<Vec<_>>(),
        "notes": notes.collect::<Vec<_>>(),
    }))
}

fn step(step: &Step) -> Value {
    json!({
        "address": step.subject.address,
        "action": step.action,
        "scope": step.subject.scope,
        "fields": fields(&step.changes),
        "reason": step.reason,
    })
}

pub fn fields(changes: &[Change]) -> Vec<Value> {
    let field = |Change { path, live, desired, drift, effect }: &Change| {
        let mut field = json!({ "path": path, "live": live, "desired": desired, "drift": drift });
        match effect {
            Effect::Risk(risk) => field["risk"] = risk.as_str().into(),
            Effect::Restart => field["risk"] = "it restarts".into(),
            Effect::Plain | Effect::Replace(_) | Effect::Refused(_) => {}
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

pub fn problems(problems: &[Problem]) -> Value {
    let errors = problems.iter().map(|Problem { span, message, help }| {
        let file = span.as_ref().map(|span| span.source.path.to_string_lossy());
        json!({ "message": message, "file": file, "line": span.as_ref().map(crate::yaml::Span::line), "help": help })
    });
    document(json!({ "errors": errors.collect::<Vec<_>>() }))
}
