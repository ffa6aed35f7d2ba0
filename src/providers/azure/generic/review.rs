//! What each difference between a resource and its spec means.

use super::body::LABELS;
use super::spec::Spec;
use super::types;
use crate::resource::{Change, DIGEST_PREFIX, Diff, Effect, Level, Live, LiveValue, Target};

pub fn review(target: &Target<'_, Spec>, live: &Live, diff: &mut Diff) {
    let Some(spec) = target.spec else { return };
    let fixed = types::known(&spec.resource_type).map_or(&[][..], |known| known.fixed);
    for change in diff.changes.iter_mut().filter(|change| change.path.starts_with("body.")) {
        let path = change.path.as_str();
        let is_secret = target.declared.get(path).is_some_and(|declared| declared.is_secret_at(path));
        let last = target.applied.get(path).and_then(Option::as_deref).filter(|it| !it.starts_with(DIGEST_PREFIX));
        if matches!(live.fields.get(path), Some(LiveValue::Hidden)) && !is_secret && last.is_some() {
            change.live = last.map(String::from);
        }
        let names_an_item = path.rsplit_once("].").is_some_and(|(_, key)| LABELS.contains(&key));
        let empties = matches!(change.known(), Some("[]" | "null")) && change.live.is_some();
        if change.desired.is_some() && fixed.iter().any(|it| it.eq_ignore_ascii_case(path)) {
            change.effect = Effect::Replace(format!("`{path}` cannot be changed in place"));
        } else if change.desired.is_none() && names_an_item {
            change.effect = Effect::Risk("the whole item is removed".into());
        } else if empties {
            change.effect = Effect::Risk("all that it holds is removed".into());
        }
    }
    // Azure mends a failed resource only when it is sent again.
    if live.health.level == Level::Failed && diff.changes.is_empty() {
        let change = Change::new("provisioning_state", Some(&live.health.state), Some("Succeeded"));
        diff.changes.push(Change { drift: true, ..change });
    }
}
