//! `adopt --discover` and `adopt --from-terraform`: objects that have no spec yet.

use std::path::{Path, PathBuf};

use super::Arguments;
use super::report::{Report, rank};
use crate::adopt::terraform::{self, Tfstate, Unset};
use crate::adopt::{Additions, NewFile, OutFolder, Standing, discover};
use crate::cli::exit::{Exit, Failure};
use crate::cli::workspace::Workspace;
use crate::engine::Engine;
use crate::paths::whole;
use crate::spec::{Specs, holds_specs};
use crate::state::Writer;
use crate::yaml::Diagnostic;

pub fn folder(workspace: &Workspace, arguments: &Arguments) -> PathBuf {
    let of_specs = || workspace.spec_paths().into_iter().find(|path| !path.is_file());
    arguments.out.clone().or_else(of_specs).unwrap_or_else(|| "specs".into())
}

/// The specs, with those that an earlier run wrote to `out`. An import from Terraform may start from none.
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
    let is_among_specs = workspace.spec_paths().iter().any(|path| is_within(out, path));
    let may_edit = |file: &Path| is_among_specs || is_within(file, out);
    let mut additions = match tfstate {
        Some(_) => None,
        None => workspace
            .unless_interrupted(Additions::find(engine, &selection, &workspace.project.variables, may_edit).await)?,
    };
    let (edits, outcomes) = additions
        .as_mut()
        .map(|it| (std::mem::take(&mut it.edits), std::mem::take(&mut it.outcomes)))
        .unwrap_or_default();
    let with_additions = additions.as_ref().map(|additions| engine.over(&additions.specs, engine.state));
    let engine = with_additions.as_ref().unwrap_or(engine);
    let (intake, mut unset) = match tfstate {
        Some(tfstate) => terraform::convert(engine, &selection, tfstate, arguments.dry_run),
        None => (workspace.unless_interrupted(discover(engine, &selection).await)?, Vec::new()),
    };
    let mut folder = OutFolder::new(out);
    let offline = arguments.dry_run && tfstate.is_some();
    let mut harvest = workspace.unless_interrupted(intake.finish(&workspace.project.variables, &mut folder).await)?;
    if offline && harvest.needs_state_key && engine.missing_state_key().is_some() {
        unset.push(Unset::StateKey);
    }
    harvest.edits.extend(edits);
    harvest.outcomes.extend(outcomes);
    harvest.edited = additions.iter().flat_map(|additions| additions.files.paths()).collect();
    harvest.outcomes.sort_by(|a, b| (rank(a), &a.name, &a.sources).cmp(&(rank(b), &b.name, &b.sources)));
    let hand_off =
        tfstate.map_or_else(Vec::new, |tfstate| terraform::hand_off(tfstate, &harvest.outcomes, &mut folder));

    // In this order, a run that is cut short leaves no record without a spec, and no hand-off of what is not recorded.
    if let Some(writer) = writer {
        additions.iter().try_for_each(|additions| additions.files.save())?;
        NewFile::create_all(&harvest.files)?;
        if !harvest.edits.is_empty() {
            writer.commit(std::mem::take(&mut harvest.edits)).await?;
        }
        NewFile::create_all(&hand_off)?;
    }
    let (dry_run, in_full) = (arguments.dry_run, workspace.flags.verbose);
    let report = Report { harvest: &harvest, hand_off: &hand_off, dry_run, offline, in_full };
    if workspace.wants_json() {
        workspace.ui.json(&report.as_json(&unset));
    } else {
        workspace.ui.result(&report.as_text());
    }
    for unset in &unset {
        let advice = match unset {
            Unset::Place(_) => " or declare the connection that it stands for",
            Unset::Credential(_) => "",
            Unset::StateKey => ", which seals the secrets of API keys; `reconcile state keygen` prints a new one",
        };
        workspace.ui.warn(&format!("before the real run, set {}{advice}", unset.variable()));
    }
    harvest.warnings.iter().for_each(|warning| workspace.ui.warn(warning));
    if !harvest.files.is_empty() && !is_among_specs {
        let out = out.display();
        workspace
            .ui
            .warn(&format!("{out} is not among the specs; move it there or add `-f {out}`, or these are orphans"));
    }
    let unknown = harvest.outcomes.iter().any(|outcome| matches!(outcome.standing, Standing::Unknown(_)));
    Ok(Exit::Incomplete.when(unknown))
}
