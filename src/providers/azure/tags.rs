//! Tags. Azure ignores the case of their names, and a write replaces them all.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::resource::{Change, Live, Target};
use crate::secret::Text;

pub type Tags = BTreeMap<String, String>;

const PREFIX: &str = "tags.";

pub fn fields(tags: &Tags) -> impl Iterator<Item = (String, Text)> {
    tags.iter().map(|(name, value)| (format!("{PREFIX}{name}"), value.as_str().into()))
}

/// Sets the object's tags, under the spelling that the target has for them.
pub fn read<S>(object: &Value, target: &Target<S>, live: &mut Live) {
    for (name, value) in object["tags"].as_object().into_iter().flatten() {
        let path = format!("{PREFIX}{name}");
        let owned = target.declared.keys().chain(target.applied.keys()).find(|own| own.eq_ignore_ascii_case(&path));
        live.set(owned.unwrap_or(&path), value.as_str().unwrap_or_default());
    }
    // Azure's own services keep their links in such tags.
    live.mark_automatic("tags", |name| name.to_lowercase().starts_with("hidden-"));
}

/// All the tags after the changes, with those of other owners kept. `None` if none changes.
pub fn changed(object: &Value, changes: &[Change]) -> Option<Map<String, Value>> {
    let mut tags = object["tags"].as_object().cloned().unwrap_or_default();
    let mut edits = changes.iter().filter_map(|change| Some((change.path.strip_prefix(PREFIX)?, change))).peekable();
    edits.peek()?;
    for (name, change) in edits {
        tags.retain(|other, _| !other.eq_ignore_ascii_case(name));
        tags.extend(change.desired.clone().map(|value| (name.to_owned(), value.into())));
    }
    Some(tags)
}
