//! The kinds that are made from a file: Flink's and Connect's artifacts, and connector plugins.

pub mod connect_artifact;
pub mod flink_artifact;
pub mod plugin;
pub mod plugin_version;
mod storage;

use serde_json::Value;

use super::rows::DESCRIPTION;
use super::table::{NAME, Row, Type};
use crate::resource::{Import, Origin, Released};

const SHORT_NAME: Row = NAME.limited(1, 60);
const SHORT_DESCRIPTION: Row = DESCRIPTION.limited(0, 256);
const LINK: Row = Row::text("documentation_link", "The URL of its documentation.").limited(0, 512).resettable();
const SENSITIVE: Row =
    Row::text("sensitive_config_properties", "The keys of a connector's config that Confluent is to mask.").set();

const fn archive(key: &'static str) -> Row {
    Row::new(key, Type::Archive, "The path of a JAR or ZIP file, relative to the spec file. A create needs it.").fixed()
}

/// Makes the id that these fields lead, with the cloud in capitals, and names the variable that takes the file.
fn import(import: &mut Import, released: &Released, leading: &[&str], file: (&str, &'static str)) {
    let field = |key: &&str| {
        let value = released.applied.get(*key)?.as_deref()?;
        Some(if *key == "cloud" { value.to_uppercase() } else { value.to_owned() })
    };
    import.id = Vec::from_iter(leading.iter().filter_map(field).chain(released.id.map(String::from))).join("/");
    import.variables.push((file.0.to_owned(), Origin::Asked(file.1)));
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
