//! The only way from a plan to one that `apply` takes.

use super::plan::{Action, Plan};
use super::saved_plan::SavedPlan;
use crate::words::counted;
use crate::yaml::Diagnostic;

pub struct ApprovedPlan<'p, 'a>(&'p Plan<'a>);

/// What the user says to a plan that has work.
pub enum Answer {
    Yes,
    No,
    CannotAsk,
    Interrupted,
}

pub enum Refusal {
    Because(Diagnostic),
    Interrupted,
}

impl<'p, 'a> ApprovedPlan<'p, 'a> {
    pub(super) fn plan(&self) -> &'p Plan<'a> {
        self.0
    }
}

/// A plan that equals the `saved` one was approved when that was reviewed. Of any other, the user is asked.
pub async fn approve<'p, 'a>(
    plan: &'p Plan<'a>,
    saved: Option<&SavedPlan>,
    ask: impl AsyncFnOnce() -> Answer,
) -> Result<ApprovedPlan<'p, 'a>, Refusal> {
    if let Some(objection) = saved.and_then(|saved| saved.mismatch(plan)).or_else(|| objection(plan)) {
        return Err(Refusal::Because(objection));
    }
    let answer = if saved.is_some() || !plan.has_work() { Answer::Yes } else { ask().await };
    Err(Refusal::Because(match answer {
        Answer::Yes => return Ok(ApprovedPlan(plan)),
        Answer::Interrupted => return Err(Refusal::Interrupted),
        Answer::No => unchanged("the answer was not yes"),
        Answer::CannotAsk => unchanged("there is no terminal to ask on").help("pass --yes to go ahead without asking"),
    }))
}

/// Why no answer would do.
fn objection(plan: &Plan) -> Option<Diagnostic> {
    let (blocked, unrecorded) = (plan.count(Action::Blocked), plan.count(Action::Adopt));
    if plan.request.only_drift {
        Some(unchanged("a plan of the drift alone is only for showing"))
    } else if blocked > 0 {
        let refusal = unchanged(&format!("{} blocked", counted(blocked, "change")));
        Some(refusal.help("the plan says what each one needs; --exclude leaves one out"))
    } else if unrecorded > 0 && !plan.request.guards.adopt {
        let refusal =
            unchanged(&format!("found {} that the state does not record", counted(unrecorded, "declared resource")));
        Some(refusal.help("if they are yours to manage, run `reconcile adopt`, or pass --adopt"))
    } else {
        None
    }
}

fn unchanged(why: &str) -> Diagnostic {
    Diagnostic::general(format!("nothing was changed: {why}"))
}
