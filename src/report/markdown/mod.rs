//! A plan, a run or errors as one pull-request comment.

mod page;

pub use page::fence;

use self::page::{Entry, Section, code, page};
use super::groups::{GROUP_FROM, group_by, in_common};
use super::style::{clipped_to, plain};
use super::{excerpt, text, unmanaged};
use crate::engine::{Action, Outcome, Plan, Standing, Step, Unmanaged, Warning};
use crate::resource::Change;
use crate::rules::Violation;
use crate::secret::MASK;
use crate::words::counted;
use crate::yaml::Diagnostic;

/// Two of these and a path fit one line, so that a long value never pushes a risk out of sight.
const LONGEST_VALUE: usize = 100;
const COMMENT_WIDTH: usize = 100;

/// What a reviewer is shown.
pub struct Review<'r, 'a> {
    pub plan: &'r Plan<'a>,
    pub environment: Option<&'r str>,
    pub sandboxed: bool,
}

impl Review<'_, '_> {
    pub fn plan(&self) -> String {
        page(&self.head(&self.verdict()), &self.sections())
    }

    /// A run that did not start.
    pub fn refusal(&self, problem: &Diagnostic) -> String {
        let mut sections = self.sections();
        sections.insert(0, Section { title: "Why", urgent: true, entries: vec![problem_entry(problem)] });
        page(&self.head(&format!("Not applied. {}", self.verdict())), &sections)
    }

    /// `tally` counts the outcomes, and `problem` is what stopped the run.
    pub fn run(&self, outcomes: &[Outcome], tally: &str, problem: Option<&Diagnostic>) -> String {
        if outcomes.is_empty() && problem.is_none() {
            return self.plan();
        }
        let failed = |outcome: &&Outcome| matches!(outcome.standing, Standing::Failed(_));
        let (failures, others): (Vec<_>, Vec<_>) = outcomes.iter().partition(failed);
        let (done, undone) = others.into_iter().partition(|outcome| outcome.standing == Standing::Done);
        let failures = problem.map(problem_entry).into_iter().chain(outcome_entries(failures)).collect();
        let mut sections = vec![
            Section { title: "Failed", urgent: true, entries: failures },
            Section { title: "Left undone", urgent: false, entries: outcome_entries(undone) },
        ];
        sections.extend(self.sections());
        sections.push(Section { title: "Done", urgent: false, entries: outcome_entries(done) });
        page(&self.head(&format!("Result: {}. {}", plain(tally), self.verdict())), &sections)
    }

    fn head(&self, verdict: &str) -> String {
        let environment = self.environment.map(|name| format!(" Environment: {}.", code(name))).unwrap_or_default();
        format!("### {verdict}{environment}{}", if self.sandboxed { " Simulated." } else { "" })
    }

    fn verdict(&self) -> String {
        let risks = self.plan.steps.iter().filter(|step| step.is_dangerous()).count();
        let risks = if risks > 0 { format!(" ⚠️ {}.", counted(risks, "risky change")) } else { String::new() };
        let gaps = self.plan.count(Action::Unknown) > 0 || self.plan.warnings.iter().any(super::is_unchecked);
        let gaps = if gaps { " Not everything was checked." } else { "" };
        format!("{}{risks}{gaps}", plain(&text::summary(self.plan)))
    }

    fn sections(&self) -> Vec<Section> {
        let [mut risks, mut blocked, mut unknown, mut own, mut drift, mut kept] = <[Vec<Part>; 6]>::default();
        for step in self.plan.listed() {
            let whole = Part { step, changes: step.changes.iter().collect() };
            match step.action {
                _ if step.is_dangerous() => risks.push(whole),
                Action::Blocked => blocked.push(whole),
                Action::Unknown => unknown.push(whole),
                Action::Orphan => kept.push(whole),
                _ => match whole.changes.iter().copied().partition::<Vec<_>, _>(|it| is_only_drift(step, it)) {
                    (drifted, _) if drifted.is_empty() => own.push(whole),
                    (_, edited) if edited.is_empty() => drift.push(whole),
                    (drifted, edited) if step.action == Action::Update => {
                        drift.push(Part { step, changes: drifted });
                        own.push(Part { step, changes: edited });
                    }
                    _ => own.push(whole),
                },
            }
        }
        let (unchecked, warnings) = self.plan.warnings.iter().partition(|warning| super::is_unchecked(warning));
        let unchecked = step_entries(unknown).into_iter().chain(warning_entries(unchecked)).collect();
        let noted = self.plan.steps.iter().filter(|step| step.action == Action::Unchanged && !step.notes.is_empty());
        kept.extend(noted.map(|step| Part { step, changes: Vec::new() }));
        let section = |title, urgent, entries| Section { title, urgent, entries };
        vec![
            section("Risks", true, step_entries(risks)),
            section("Blocked", true, blocked_entries(blocked)),
            section("Rules", false, violation_entries(&self.plan.violations)),
            section("This change", false, step_entries(own)),
            section("Drift: changed outside the specs, and put back by an apply", false, step_entries(drift)),
            section("Unmanaged: not in the specs, and never touched by an apply", false, unmanaged_entries(self.plan)),
            section("Not checked", false, unchecked),
            section("Warnings", false, warning_entries(warnings)),
            section("Left as it is", false, removal_entries(self.plan).chain(step_entries(kept)).collect()),
        ]
    }
}

pub fn problems(problems: &[Diagnostic]) -> String {
    let entry = |group: Vec<&Diagnostic>| {
        let first = problem_entry(group[0]);
        if group.len() == 1 {
            return first;
        }
        let title = format!("{}, and {} more like it", first.title, group.len() - 1);
        Entry { title, names: group.into_iter().map(excerpt::whose).collect(), ..first }
    };
    let entries = excerpt::alike(problems).into_iter().map(entry).collect();
    page(
        &format!("### Failed: {}.", counted(problems.len(), "error")),
        &[Section { title: "Errors", urgent: true, entries }],
    )
}

/// A step, with the changes that belong in one section.
struct Part<'p> {
    step: &'p Step<'p>,
    changes: Vec<&'p Change>,
}

/// The spec still says what was last applied, so the edit under review did not cause this change.
fn is_only_drift(step: &Step, change: &Change) -> bool {
    let last = step.resource.record.as_ref().and_then(|record| record.applied.get(&change.path)?.as_deref());
    change.drift && (change.desired.as_deref() == last || change.desired.as_deref() == Some(MASK))
}

/// One entry for each item, or for each group with the same description. `describe` gives a label, a kind and the lines.
fn entries<T>(
    items: Vec<T>,
    describe: impl Fn(&T) -> (String, String, Vec<String>),
    name: impl Fn(&T) -> String,
) -> Vec<Entry> {
    let entry = |group: Vec<T>| {
        let (label, kind, lines) = describe(&group[0]);
        let mut names: Vec<_> = group.iter().map(&name).collect();
        let title = match names.len() {
            count @ GROUP_FROM.. => format!("{label} {count} × {kind}, each alike"),
            _ => format!("{label} {}", code(&names.remove(0))),
        };
        Entry { title, lines, names }
    };
    group_by(items, &describe).into_iter().map(entry).collect()
}

impl Part<'_> {
    fn name(&self) -> String {
        self.step.resource.address.to_string()
    }

    /// Its changes, risks first, and then its notes.
    fn lines(&self) -> Vec<String> {
        let mut changes = self.changes.clone();
        changes.sort_by_key(|change| change.risk().is_none());
        changes.into_iter().map(change_line).chain(self.step.notes.iter().flat_map(|note| comment(note))).collect()
    }
}

fn step_entries(parts: Vec<Part>) -> Vec<Entry> {
    let describe = |part @ Part { step, .. }: &Part| {
        let lines = step.reason.iter().flat_map(|reason| comment(reason)).chain(part.lines()).collect();
        (format!("**{}**", step.action.word()), step.resource.info().name.to_owned(), lines)
    };
    entries(parts, describe, Part::name)
}

/// One entry for each reason, however the changes differ.
fn blocked_entries(parts: Vec<Part>) -> Vec<Entry> {
    let groups = group_by(parts, |part| (part.step.resource.info().name, text::blocked_for(part.step)));
    let entries = |group: Vec<Part>| {
        let [Part { step, .. }, _, ..] = group[..] else { return step_entries(group) };
        let (common, alike) = in_common(group.iter().map(Part::lines));
        let likeness = if alike { "each alike" } else { "for one reason" };
        vec![Entry {
            title: format!("**blocked** {} × {}, {likeness}", group.len(), step.resource.info().name),
            lines: [comment(&text::blocked_for(step).unwrap_or_default()), common].concat(),
            names: group.iter().map(Part::name).collect(),
        }]
    };
    groups.into_iter().flat_map(entries).collect()
}

/// The `Removed` document that would delete the orphans, and the notes on those that have nothing left to remove.
fn removal_entries(plan: &Plan) -> impl Iterator<Item = Entry> {
    let entry = |title: &str, lines| Entry { title: title.into(), lines, names: Vec::new() };
    let to_paste = text::removal_to_paste(plan).map(|it| entry(text::TO_PASTE, it.lines().map(String::from).collect()));
    let done: Vec<_> = plan.notes.iter().flat_map(|note| comment(note)).collect();
    to_paste.into_iter().chain((!done.is_empty()).then(|| entry("**note**", done)))
}

fn unmanaged_entries(plan: &Plan) -> Vec<Entry> {
    let describe = |it: &&Unmanaged| {
        let lines = unmanaged::lines(it).into_iter().map(|line| format!("! {}", clipped_to(&line, 2 * LONGEST_VALUE)));
        (format!("**{}**", unmanaged::label(it)), it.address.kind.clone(), lines.collect())
    };
    entries(plan.unmanaged().iter().collect(), describe, |it| it.address.to_string())
}

fn change_line(change: &Change) -> String {
    let short = |value: &Option<String>| value.as_deref().map(|value| clipped_to(value, LONGEST_VALUE));
    let change = Change { live: short(&change.live), desired: short(&change.desired), ..change.clone() };
    let line = plain(&text::change_line(&change));
    // A diff highlights a changed line by `!`.
    line.strip_prefix('~').map(|rest| format!("!{rest}")).unwrap_or(line)
}

/// Prose as lines of a diff, which would not wrap by themselves.
fn comment(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("# {word}")),
        }
    }
    lines
}

fn warning_entries(warnings: Vec<&Warning>) -> Vec<Entry> {
    let (addressed, general): (Vec<_>, Vec<_>) = warnings.into_iter().partition(|warning| warning.address.is_some());
    let label = "**warning**";
    let general =
        general.into_iter().map(|it| Entry { title: label.into(), lines: comment(&it.message), names: vec![] });
    let describe = |warning: &&Warning| {
        let kind = warning.address.as_ref().map(|address| code(&address.kind)).unwrap_or_default();
        (label.to_owned(), kind, comment(&warning.message))
    };
    let name = |warning: &&Warning| warning.address.as_ref().map(ToString::to_string).unwrap_or_default();
    general.chain(entries(addressed, describe, name)).collect()
}

fn violation_entries(violations: &[Violation]) -> Vec<Entry> {
    let describe = |violation: &&Violation| {
        let label = format!("**{}** from {}:", violation.severity.word(), code(&violation.rule));
        (label, code(&violation.address.kind), comment(&violation.message))
    };
    entries(violations.iter().collect(), describe, |violation| format!("{} ({})", violation.address, violation.span))
}

fn outcome_entries(mut outcomes: Vec<&Outcome>) -> Vec<Entry> {
    outcomes.sort_by_key(|outcome| &outcome.address);
    let describe = |outcome: &&Outcome| {
        let label = format!("**{}**", super::tables::result_word(outcome).0);
        (label, code(&outcome.address.kind), comment(&super::tables::detail(outcome)))
    };
    entries(outcomes, describe, |outcome| outcome.address.to_string())
}

fn problem_entry(Diagnostic { span, message, help }: &Diagnostic) -> Entry {
    let place = span.as_ref().map(|span| format!(" at {}", code(&span.to_string()))).unwrap_or_default();
    let help = help.iter().flat_map(|help| help.lines()).flat_map(comment);
    Entry {
        title: format!("**error**{place}"),
        lines: comment(message).into_iter().chain(help).collect(),
        names: vec![],
    }
}
