//! What `adopt --discover` and `adopt --from-terraform` print.

use std::collections::BTreeMap;

use serde_json::json;

use super::declared::copied_line;
use crate::address::Address;
use crate::adopt::terraform::Unset;
use crate::adopt::{Harvest, NewFile, Outcome, Standing};
use crate::report::groups::{group_by, named};
use crate::report::json::{document, fields};
use crate::report::style::{CAUTION, FAINT, GOOD, STRONG, paint};
use crate::report::text::change_line;
use crate::resource::Omission;
use crate::secret::redact;
use crate::words::{counted, inert};

/// With more outcomes than this, similar ones are grouped, and only `-v` names each.
const MOST_LISTED: usize = 30;

/// What needs a person's attention comes last, next to the summary.
pub fn rank(outcome: &Outcome) -> usize {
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

pub struct Report<'r> {
    pub harvest: &'r Harvest,
    pub hand_off: &'r [NewFile],
    pub dry_run: bool,
    pub offline: bool,
    /// Every resource is named.
    pub in_full: bool,
}

impl Report<'_> {
    pub fn as_json(&self, unset: &[Unset]) -> serde_json::Value {
        let resources = self.harvest.outcomes.iter().map(|outcome| {
            let Outcome { name, sources, standing, copied, changes, omissions } = outcome;
            let (word, reason) = result(standing);
            let not_carried = omissions.iter().map(|Omission { source, attribute, vital }| {
                json!({ "terraform": source, "attribute": attribute, "keeps_it_in_terraform": vital })
            });
            json!({
                "address": Some(name).filter(|name| !name.is_empty()),
                "terraform": sources,
                "result": word,
                "fields": fields(changes),
                "copied": fields(copied),
                "reason": reason,
                "not_carried": not_carried.collect::<Vec<_>>(),
            })
        });
        let secrets = self.harvest.secrets.iter();
        let secrets = secrets
            .map(|(variable, secret)| json!({ "variable": variable, "address": secret.user, "field": secret.field }));
        let left_out = self.harvest.left_out.iter();
        let left_out = left_out.map(|(address, keeper)| json!({ "address": address, "kept_by": keeper }));
        let paths = |files: &[NewFile]| files.iter().map(|file| file.path.display().to_string()).collect::<Vec<_>>();
        let edited = self.harvest.edited.iter().map(|path| path.display().to_string());
        document(json!({
            "dry_run": self.dry_run,
            "resources": resources.collect::<Vec<_>>(),
            "files": paths(&self.harvest.files).into_iter().chain(edited).collect::<Vec<_>>(),
            "hand_off": paths(self.hand_off),
            "secrets": secrets.collect::<Vec<_>>(),
            "unset_variables": unset.iter().map(Unset::variable).collect::<Vec<_>>(),
            "left_out": left_out.collect::<Vec<_>>(),
            "warnings": self.harvest.warnings,
        }))
    }

    pub fn as_text(&self) -> String {
        let Harvest { files, secrets, outcomes, .. } = self.harvest;
        let brief = outcomes.len() > MOST_LISTED && !self.in_full;
        let likeness = |&(at, outcome): &(usize, &Outcome)| {
            let Outcome { name, standing, .. } = outcome;
            let kind = Address::split(name).map(|(kind, ..)| kind.to_owned()).filter(|_| brief);
            kind.map(|kind| (kind, result(standing).0, details(outcome))).ok_or(at)
        };
        let groups = group_by(outcomes.iter().enumerate().collect(), likeness);
        let mut paragraphs = vec![groups.iter().flat_map(|group| self.lines(group)).collect(), self.left_out()];

        let verb = if self.dry_run { "would write" } else { "wrote" };
        let paths = self.harvest.edited.iter().chain(files.iter().chain(self.hand_off).map(|file| &file.path));
        paragraphs.push(paths.map(|path| format!("{verb} {}", paint(STRONG, path.display()))).collect());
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

    fn left_out(&self) -> Vec<String> {
        let mut by_keeper: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (address, keeper) in &self.harvest.left_out {
            by_keeper.entry(keeper).or_default().push(inert(&address.to_string()).into_owned());
        }
        let lines = by_keeper.into_iter().flat_map(|(keeper, addresses)| {
            let heading = format!("{} what {keeper} keeps for itself:", paint(CAUTION.bold(), "left out"));
            let in_full = self.in_full || addresses.len() <= MOST_LISTED;
            [heading].into_iter().chain(named(addresses.into_iter(), in_full).into_iter().map(indented))
        });
        lines.collect()
    }

    fn lines(&self, group: &[(usize, &Outcome)]) -> Vec<String> {
        let first @ Outcome { name, standing, .. } = group[0].1;
        let (word, reason) = result(standing);
        let verb = match standing {
            Standing::Adopted if self.dry_run => paint(GOOD.bold(), "would adopt"),
            _ => paint(if reason.is_some() { CAUTION } else { GOOD }.bold(), word),
        };
        let (what, members) = match Address::split(name).filter(|_| group.len() > 1) {
            Some((kind, ..)) => {
                (paint(STRONG, format!("{} × {kind}", group.len())), named(group.iter().map(|it| title(it.1)), false))
            }
            None => (title(first), Vec::new()),
        };
        [format!("{verb} {what}")].into_iter().chain(details(first).into_iter().chain(members).map(indented)).collect()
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
        if let ([blocks, _, for_opentofu], false) = (self.hand_off, self.dry_run) {
            lines.push(format!(
                "Terraform still manages them. Once `reconcile plan` is empty, follow {} (with OpenTofu, {}).",
                paint(STRONG, blocks.path.display()),
                paint(STRONG, for_opentofu.path.display())
            ));
        }
        lines
    }
}

fn indented(line: String) -> String {
    format!("    {line}")
}

fn title(Outcome { name, sources, standing, .. }: &Outcome) -> String {
    let from = match sources.as_slice() {
        [first, others @ ..] if result(standing).1.is_none() && !others.is_empty() => {
            format!("{first} and {} more", others.len())
        }
        all => all.join(", "),
    };
    match (name.as_str(), from.as_str()) {
        ("", only) | (only, "") => paint(STRONG, only),
        _ => format!("{} {}", paint(STRONG, name), paint(FAINT, format!("from {from}"))),
    }
}

fn details(Outcome { sources, standing, copied, changes, omissions, .. }: &Outcome) -> Vec<String> {
    let mut not_carried: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Omission { source, attribute, .. } in omissions.iter().filter(|omission| !omission.vital) {
        not_carried.entry(source).or_default().push(format!("`{attribute}`"));
    }
    let not_carried = not_carried.into_iter().map(|(source, attributes)| {
        let of = if sources.len() > 1 { format!(" from {source}") } else { String::new() };
        format!("{}{}: {}", paint(CAUTION, "not carried over"), inert(&of), inert(&attributes.join(", ")))
    });
    (result(standing).1.iter().map(|reason| inert(reason).into_owned()))
        .chain(copied.iter().map(|change| copied_line(change) + &paint(FAINT, "  [the live value is taken]")))
        .chain(changes.iter().map(change_line))
        .chain(not_carried)
        .collect()
}
