//! The diff: declared and last-applied fields against live ones. Other fields count only under `exclusive`.

use super::generated;
use super::resource_state::Query;
use crate::resource::{
    AnyKind, Applied, Change, DIGEST_PREFIX, Desired, Diff, Effect, KindInfo, Live, LiveValue, NEVER_APPLIED,
};
use crate::secret::{Gap, KNOWN_AFTER_APPLY, MASK, Text, is_reference, is_secret, redact};
use crate::state::{Record, Status, Vault};

/// Like `NEVER_APPLIED`, it follows `DIGEST_PREFIX`, so that the field is still known to be secret.
const IN_DOUBT: &str = "in-doubt";

/// What a write must change for `live` to meet the query's spec.
pub fn compare(kind: &dyn AnyKind, query: &Query, live: &Live, vault: &Vault) -> Diff {
    let resets = if query.target().exclusive { undeclared(kind.info(), query, live) } else { Vec::new() };
    compare_resetting(kind, query, live, vault, &resets)
}

/// The paths that someone has set on the object, and that the spec has never had.
pub fn undeclared<'l>(info: &KindInfo, query: &Query, live: &'l Live) -> Vec<&'l str> {
    let target = query.target();
    let filled_in = |path: &str| query.record.as_ref()?.filled_in.get(path);
    let is_undeclared = |(path, seen): &(&String, &LiveValue)| {
        let is_ours = target.declared.contains_key(*path) || target.applied.contains_key(*path);
        let is_the_servers = matches!(seen, LiveValue::Inherited(_))
            || live.automatic.contains(*path)
            || filled_in(path).is_some_and(|value| value.is_none() || value.as_deref() == live.value(path));
        info.is_in_open_map(path) && !is_ours && !is_the_servers
    };
    live.fields.iter().filter(is_undeclared).map(|(path, _)| path.as_str()).collect()
}

/// The reset of each of those.
pub fn undeclared_changes(info: &KindInfo, query: &Query, live: &Live, vault: &Vault) -> Vec<Change> {
    let comparison = Comparison { info, record: query.record.as_deref(), live, vault };
    undeclared(info, query, live).into_iter().filter_map(|path| comparison.unwanted(path)).collect()
}

/// As `compare`, where of the undeclared paths only `resets` count.
pub fn compare_resetting(kind: &dyn AnyKind, query: &Query, live: &Live, vault: &Vault, resets: &[&str]) -> Diff {
    let info = kind.info();
    let comparison = Comparison { info, record: query.record.as_deref(), live, vault };
    let target = query.target();
    let mut diff = Diff::default();
    for (path, wanted) in target.declared {
        comparison.declared(path, wanted, &mut diff);
    }
    let dropped = target.applied.keys().filter(|path| !target.declared.contains_key(*path));
    let to_reset = dropped.filter(|path| info.resets(path));
    diff.changes.extend(to_reset.filter_map(|path| comparison.dropped(path)));
    let unowned = resets.iter().filter(|path| !target.applied.contains_key(**path));
    diff.changes.extend(unowned.filter_map(|path| comparison.unwanted(path)));
    let known = query.desired.as_ref().zip(query.record.as_ref());
    diff.changes.extend(known.and_then(|(desired, record)| generated::unfinished(info, desired, record)));
    for change in &mut diff.changes {
        change.is_entry = info.is_entry_set();
        if info.is_immutable(&change.path) {
            change.effect = Effect::Replace(format!("`{}` cannot be changed in place", change.path));
        }
    }
    kind.review(&target, live, &mut diff);
    diff
}

/// Every field of a create. They are drift if the object was recorded and has vanished.
pub fn everything(info: &KindInfo, desired: &Desired, drift: bool) -> Vec<Change> {
    let change =
        |(path, value): (&String, &Text)| Change { drift, is_entry: info.is_entry_set(), ..setting(path, None, value) };
    desired.fields.iter().map(change).collect()
}

fn setting(path: &str, live: Option<&str>, wanted: &Text) -> Change {
    Change { unknown: wanted.is_unknown(), ..Change::new(path, live, Some(shown(path, wanted))) }
}

/// The declared fields as the state keeps them. A secret that is not at hand keeps its last digest.
pub fn applied(desired: &Desired, last: Option<&Record>, vault: &Vault) -> Applied {
    let last = |path: &str| Some(stored(path, last?.applied.get(path)?.as_deref()?, false, vault));
    let value = |path: &str, wanted: &Text| match wanted.reveal() {
        Ok(value) => Some(stored(path, value, wanted.is_secret(), vault)),
        Err(_) => last(path).or_else(|| never_applied(wanted)),
    };
    desired.fields.iter().map(|(path, wanted)| (path.clone(), value(path, wanted))).collect()
}

/// What the state keeps of a field that it owns, and has not set.
pub fn never_applied(wanted: &Text) -> Option<String> {
    wanted.is_secret().then(|| format!("{DIGEST_PREFIX}{NEVER_APPLIED}"))
}

pub fn is_never_applied(value: &Option<String>) -> bool {
    value.as_deref().is_none_or(|value| value.strip_prefix(DIGEST_PREFIX) == Some(NEVER_APPLIED))
}

/// Notes that a write of this field may have left.
pub fn put_in_doubt(applied: &mut Applied, path: &str, wanted: Option<&Text>) {
    let was_secret = applied.get(path).and_then(Option::as_deref).is_some_and(|last| is_recorded_secret(path, last));
    let secret = was_secret || wanted.is_some_and(|wanted| wanted.is_secret_at(path));
    applied.insert(path.to_owned(), secret.then(|| format!("{DIGEST_PREFIX}{IN_DOUBT}")));
}

/// Why a secret that the spec needs is not at hand.
pub fn missing_secret(desired: &Desired) -> Option<&str> {
    desired.fields.values().find_map(|value| match value {
        Text::Withheld(Gap::Missing(reason)) => Some(reason.as_str()),
        _ => None,
    })
}

/// A record that holds this digest takes the secret for the live value, until either changes.
pub fn pairing(secret: &str, live: &str, vault: &Vault) -> String {
    vault.digests.of(&format!("{secret}\0{live}"))
}

/// Release 0.1.0 recorded some secrets in clear.
fn is_recorded_secret(path: &str, last: &str) -> bool {
    last.starts_with(DIGEST_PREFIX) || is_secret(path, last)
}

/// The paths at which the object holds, or may still hold, a secret that it was given.
pub fn recorded_secrets(record: &Record) -> impl Iterator<Item = &String> {
    let applied =
        record.applied.iter().filter(|(_, last)| last.as_ref().is_some_and(|it| it.starts_with(DIGEST_PREFIX)));
    applied.map(|(path, _)| path).chain(&record.former_secrets)
}

fn stored(path: &str, value: &str, from_secret: bool, vault: &Vault) -> String {
    let is_clear_secret = from_secret || (!value.starts_with(DIGEST_PREFIX) && is_secret(path, value));
    if is_clear_secret { vault.digests.of(value) } else { value.to_owned() }
}

fn shown<'a>(path: &str, value: &'a Text) -> &'a str {
    match value {
        _ if !value.is_secret_at(path) => value.shown(),
        _ if value.is_unknown() => KNOWN_AFTER_APPLY,
        _ => MASK,
    }
}

struct Comparison<'a> {
    info: &'a KindInfo,
    record: Option<&'a Record>,
    live: &'a Live,
    vault: &'a Vault,
}

impl Comparison<'_> {
    fn last(&self, path: &str) -> Option<&str> {
        self.record?.applied.get(path)?.as_deref()
    }

    fn is_unreturned(&self, path: &str) -> bool {
        !self.live.fields.contains_key(path)
            && self.record.is_some_and(|record| record.unreturned.iter().any(|other| other == path))
    }

    fn is_unsettled(&self) -> bool {
        self.record.is_some_and(|record| record.status() != Status::Ready)
    }

    /// Whether a field's absence from the reply says nothing about its value.
    fn may_be_omitted(&self, path: &str, wanted: &Text) -> bool {
        if self.info.loose_fields { self.is_unsettled() || self.is_unreturned(path) } else { wanted.is_secret() }
    }

    fn declared(&self, path: &str, wanted: &Text, diff: &mut Diff) {
        if self.is_unreturned(path) {
            diff.warnings
                .push(format!("the server does not return `{path}`, so it is compared with what was last applied"));
        }
        let live = match self.live.fields.get(path) {
            Some(LiveValue::Set(value) | LiveValue::Inherited(value)) => Some(Some(value.as_str())),
            Some(LiveValue::Secret(value)) => value.reveal().ok().map(Some),
            Some(LiveValue::Hidden) => None,
            None => (!self.may_be_omitted(path, wanted)).then_some(None),
        };
        let as_last_applied = || wanted.reveal().is_ok_and(|value| self.is_last(path, value));
        let differs = match (wanted.reveal(), live) {
            (Err(Gap::Later), _) => true,
            (Err(Gap::Missing(reason)), live) => {
                diff.warnings.push(format!("`{path}` not checked: {reason}"));
                let newly_declared = self.record.is_some_and(|record| !record.applied.contains_key(path));
                live == Some(None) || newly_declared
            }
            (Ok(value), Some(live)) => {
                let is_paired =
                    |live| self.was_secret(path) && self.last(path) == Some(&pairing(value, live, self.vault));
                let is_same = |live| live == value || (!wanted.is_secret() && self.info.same(path, value, live));
                !live.is_some_and(|live| is_same(live) || is_paired(live))
            }
            // An object that is being adopted is taken to hold the value at hand.
            (Ok(_), None) => self.record.is_some() && !as_last_applied(),
        };
        if differs {
            let secret = wanted.is_secret_at(path) || self.was_secret(path);
            let drift = live.is_some_and(|live| if secret { as_last_applied() } else { self.drifted(path, live) });
            diff.changes.push(Change { drift, ..setting(path, self.shown_live(path, secret).as_deref(), wanted) });
        }
    }

    fn dropped(&self, path: &str) -> Option<Change> {
        let secret = self.was_secret(path);
        let still_set = self.live.fields.get(path).is_some_and(|seen| !matches!(seen, LiveValue::Inherited(_)));
        let drift = !secret && self.live.value(path).is_some_and(|live| self.drifted(path, Some(live)));
        (still_set || self.is_unreturned(path))
            .then(|| Change { drift, ..Change::new(path, self.shown_live(path, secret).as_deref(), None) })
    }

    fn unwanted(&self, path: &str) -> Option<Change> {
        self.dropped(path).map(|change| Change { drift: true, ..change })
    }

    fn was_secret(&self, path: &str) -> bool {
        self.last(path).is_some_and(|last| is_recorded_secret(path, last))
    }

    /// In either form, since what counts as a secret may have changed since it was recorded.
    fn is_last(&self, path: &str, value: &str) -> bool {
        self.last(path).is_some_and(|last| match last.starts_with(DIGEST_PREFIX) {
            true => last == value || last == self.vault.digests.of(value),
            false => self.info.same(path, last, value),
        })
    }

    fn drifted(&self, path: &str, live: Option<&str>) -> bool {
        // An exclusive object was left with nothing besides what was applied.
        let was_unset = self.record.is_some_and(|record| {
            record.exclusive && !record.applied.contains_key(path) && !record.filled_in.contains_key(path)
        });
        let is_set =
            matches!(self.live.fields.get(path), Some(LiveValue::Set(_))) && !self.live.automatic.contains(path);
        (was_unset && is_set && self.info.is_in_open_map(path))
            || self.last(path).is_some_and(|last| !live.is_some_and(|live| self.info.same(path, last, live)))
    }

    /// A run knows only the secrets that the specs use now. A list or a map is shown whole, with what lies under it.
    fn may_hold_secret(&self, path: &str, live: &str) -> bool {
        let is_under = |rest: &str| rest.starts_with(['.', '[']) && live.starts_with(['{', '[']);
        let secrets = self.record.into_iter().flat_map(recorded_secrets);
        secrets.filter_map(|secret| secret.strip_prefix(path)).any(|rest| rest.is_empty() || is_under(rest))
    }

    fn shown_live(&self, path: &str, secret: bool) -> Option<String> {
        match self.live.fields.get(path) {
            Some(LiveValue::Set(value) | LiveValue::Inherited(value))
                if !secret && !self.may_hold_secret(path, value) =>
            {
                // The gap that a secret left in a value would give it away, so the whole is masked.
                let is_harmless =
                    !is_secret(path, value) && (self.last(path) == Some(value) || redact(value) == *value);
                Some(if is_harmless { value } else { MASK }.to_owned())
            }
            // A reviewer needs to see where a secret came from.
            Some(LiveValue::Set(value)) if is_reference(value) => Some(value.clone()),
            Some(_) => Some(MASK.to_owned()),
            None if secret => self.last(path).map(|_| MASK.to_owned()),
            None => self.last(path).filter(|_| self.is_unreturned(path)).map(String::from),
        }
    }
}
