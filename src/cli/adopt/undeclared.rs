//! `adopt --discover` and `adopt --from-terraform`: objects that have no spec yet.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Arguments;
use super::declared::copied_line;
use crate::adopt::terraform::{self, Tfstate};
use crate::adopt::{Harvest, NewFile, OutFolder, Outcome, Standing, discover};
use crate::cli::exit::{Exit, Failure};
use crate::cli::workspace::Workspace;
use crate::engine::Engine;
use crate::report::json::{document, fields};
use crate::report::style::{CAUTION, FAINT, GOOD, STRONG, paint};
use crate::report::text::change_line;
use crate::secret::redact;
use crate::spec::{Specs, holds_specs};
use crate::state::Writer;
use crate::words::{counted, inert};
use crate::yaml::Diagnostic;

/// Beyond this many, only `-v` names each resource that went as expected.
const MOST_LISTED: usize = 200;

pub fn folder(workspace: &Workspace, arguments: &Arguments) -> PathBuf {
    let of_specs = || workspace.spec_paths().into_iter().find(|path| !path.is_file());
    arguments.out.clone().or_else(of_specs).unwrap_or_else(|| "specs".into())
}

/// With what an earlier run left in `out`. A Terraform state can start a project that has no specs yet.
pub fn specs(workspace: &Workspace, out: &Path, may_be_none: bool) -> Result<Specs, Failure> {
    if out.exists() && !out.is_dir() {
        return Err(Diagnostic::general(format!("{} is not a folder", out.display()))
            .help("give --out a folder")
            .into());
    }
    let mut paths = workspace.spec_paths();
    let is_default = workspace.flags.specs.is_empty();
    let may_be_empty = |path: &Path| (is_default && may_be_none) || is_within(out, path);
    paths.retain(|path| holds_specs(path) || !may_be_empty(path));
    paths.extend(holds_specs(out).then(|| out.to_owned()));
    let specs = Specs::load(&paths, &workspace.project.variables, &workspace.registry)?;
    if specs.connections.is_empty() && !may_be_none {
        let problem = Diagnostic::general("the specs declare no Connection to discover from");
        return Err(problem.help("declare one for each cluster or account, in a file under specs/").into());
    }
    Ok(specs)
}

fn is_within(path: &Path, folder: &Path) -> bool {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    whole(path).zip(whole(folder)).is_some_and(|(path, folder)| path.starts_with(folder))
}

pub async fn adopt(
    workspace: &Workspace<'_>,
    arguments: &Arguments,
    engine: &Engine<'_>,
    tfstate: Option<&Tfstate>,
    out: &Path,
    writer: Option<Writer>,
) -> Result<Exit, Failure> {
    let selection = arguments.selection(workspace);
    let (intake, unset) = match tfstate {
        Some(tfstate) => terraform::convert(engine, &selection, tfstate, arguments.dry_run),
        None => (workspace.unless_interrupted(discover(engine, &selection).await)?, Vec::new()),
    };
    let mut folder = OutFolder::new(out);
    let offline = arguments.dry_run && tfstate.is_some();
    let mut harvest =
        workspace.unless_interrupted(intake.finish(&workspace.project.variables, &mut folder, offline).await)?;
    harvest.outcomes.sort_by(|a, b| (rank(a), &a.name, &a.sources).cmp(&(rank(b), &b.name, &b.sources)));
    let hand_off =
        tfstate.map_or_else(Vec::new, |tfstate| terraform::hand_off(tfstate, &harvest.outcomes, &mut folder));

    // In this order, a run that is cut short leaves no record without a spec, and no hand-off of what is not recorded.
    if let Some(writer) = writer {
        NewFile::create_all(&harvest.files)?;
        if !harvest.edits.is_empty() {
            writer.commit(std::mem::take(&mut harvest.edits)).await?;
        }
        NewFile::create_all(&hand_off)?;
    }
    let report = Report { workspace, harvest: &harvest, hand_off: &hand_off, dry_run: arguments.dry_run, offline };
    if workspace.wants_json() {
        workspace.ui.json(&report.as_json(&unset));
    } else {
        workspace.ui.result(&report.as_text());
    }
    for variable in &unset {
        workspace.ui.warn(&format!("before the real run, set {variable} or declare the connection that it stands for"));
    }
    if !harvest.files.is_empty() && !workspace.spec_paths().iter().any(|path| is_within(out, path)) {
        let out = out.display();
        workspace
            .ui
            .warn(&format!("{out} is not among the specs; move it there or add `-f {out}`, or these are orphans"));
    }
    let unknown = harvest.outcomes.iter().any(|outcome| matches!(outcome.standing, Standing::Unknown(_)));
    Ok(Exit::Incomplete.when(unknown))
}

/// What needs a person's attention comes last, next to the summary.
fn rank(outcome: &Outcome) -> usize {
    match outcome.standing {
        Standing::Managed => 0,
        Standing::Adopted => 1,
        Standing::Skipped(_) => 2,
        Standing::Unknown(_) => 3,
    }
}

fn result(standing: &Standing) -> (&'static str, Option<String>) {
    match standing {
        Standing::Adopted => ("adopted", None),
        Standing::Managed => ("managed", None),
        Standing::Skipped(reason) => ("skipped", Some(redact(reason))),
        Standing::Unknown(reason) => ("unknown", Some(redact(reason))),
    }
}

struct Report<'r> {
    workspace: &'r Workspace<'r>,
    harvest: &'r Harvest,
    hand_off: &'r [NewFile],
    dry_run: bool,
    offline: bool,
}

impl Report<'_> {
    fn as_json(&self, unset: &[String]) -> serde_json::Value {
        let resources = self.harvest.outcomes.iter().map(|Outcome { name, sources, standing, copied, changes }| {
            let (word, reason) = result(standing);
            json!({
                "address": Some(name).filter(|name| !name.is_empty()),
                "terraform": sources,
                "result": word,
                "fields": fields(changes),
                "copied": fields(copied),
                "reason": reason,
            })
        });
        let secrets = self.harvest.secrets.iter();
        let secrets = secrets
            .map(|(variable, secret)| json!({ "variable": variable, "address": secret.user, "field": secret.field }));
        let paths = |files: &[NewFile]| files.iter().map(|file| file.path.display().to_string()).collect::<Vec<_>>();
        document(json!({
            "dry_run": self.dry_run,
            "resources": resources.collect::<Vec<_>>(),
            "files": paths(&self.harvest.files),
            "hand_off": paths(self.hand_off),
            "secrets": secrets.collect::<Vec<_>>(),
            "unset_variables": unset,
        }))
    }

    fn as_text(&self) -> String {
        let Harvest { files, secrets, outcomes, .. } = self.harvest;
        let brief = outcomes.len() > MOST_LISTED && !self.workspace.flags.verbose;
        let is_notable =
            |outcome: &&Outcome| rank(outcome) > 1 || !outcome.changes.is_empty() || !outcome.copied.is_empty();
        let listed = outcomes.iter().filter(|outcome| !brief || is_notable(outcome));
        let mut paragraphs = vec![listed.flat_map(|outcome| self.lines(outcome)).collect::<Vec<_>>()];

        let wrote = |file: &NewFile| {
            format!("{} {}", if self.dry_run { "would write" } else { "wrote" }, paint(STRONG, file.path.display()))
        };
        paragraphs.push(files.iter().chain(self.hand_off).map(wrote).collect());
        if !secrets.is_empty() {
            let heading = match secrets.values().all(|secret| secret.is_known()) {
                true => "Set these variables to the secrets that the specs use:",
                false => "Set these variables to the secrets that the specs use, and then run `reconcile adopt`:",
            };
            let variables = secrets.iter().map(|(variable, secret)| {
                format!(
                    "    {}  {}",
                    paint(STRONG, variable),
                    paint(FAINT, format!("{} of {}", secret.field, secret.user))
                )
            });
            paragraphs.push([heading.to_owned()].into_iter().chain(variables).collect());
        }
        paragraphs.push(self.summary());
        let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
        paragraphs.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
    }

    fn lines(&self, Outcome { name, sources, standing, copied, changes }: &Outcome) -> Vec<String> {
        let (word, reason) = result(standing);
        let verb = match standing {
            Standing::Adopted if self.dry_run => paint(GOOD.bold(), "would adopt"),
            _ => paint(if reason.is_some() { CAUTION } else { GOOD }.bold(), word),
        };
        let from = match sources.as_slice() {
            [first, others @ ..] if reason.is_none() && !others.is_empty() => {
                format!("{first} and {} more", others.len())
            }
            all => all.join(", "),
        };
        let heading = match (name.as_str(), from.as_str()) {
            ("", only) | (only, "") => format!("{verb} {}", paint(STRONG, only)),
            _ => format!("{verb} {} {}", paint(STRONG, name), paint(FAINT, format!("from {from}"))),
        };
        let details = (reason.iter().map(|reason| inert(reason).into_owned()))
            .chain(copied.iter().map(|change| copied_line(change) + &paint(FAINT, "  [the live value is taken]")))
            .chain(changes.iter().map(change_line));
        [heading].into_iter().chain(details.map(|line| format!("    {line}"))).collect()
    }

    fn summary(&self) -> Vec<String> {
        let outcomes = &self.harvest.outcomes;
        let words = ["managed already", if self.dry_run { "to adopt" } else { "adopted" }, "skipped", "unknown"];
        let counts = [1, 0, 2, 3].into_iter().filter_map(|wanted| {
            let count = outcomes.iter().filter(|outcome| rank(outcome) == wanted).count();
            (count > 0 || wanted == 1).then(|| format!("{count} {}", words[wanted]))
        });
        let checked =
            if self.offline { "Nothing was checked against a server." } else { "Nothing remote was changed." };
        let mut lines = vec![format!("{}. {checked}", counts.collect::<Vec<_>>().join(", "))];
        let differing = outcomes.iter().filter(|outcome| !outcome.changes.is_empty()).count();
        if differing > 0 {
            lines.push(format!("`reconcile apply` would change {} (live → spec).", counted(differing, "resource")));
        }
        if let (Some(blocks), false) = (self.hand_off.first(), self.dry_run) {
            lines.push(format!(
                "Terraform still manages them. Once `reconcile plan` is empty, follow {}.",
                paint(STRONG, blocks.path.display())
            ));
        }
        lines
    }
}
