//! A server's parameters, which Azure calls configurations. Each has a default, and none can be deleted.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::providers::azure::arm::{name_of, text};
use crate::resource::LiveValue;

pub const PREFIX: &str = "parameters.";
pub const PENDING: &str = " (after a restart)";
pub const COLLECTION: &str = "configurations";
/// PgBouncer's switch. Its other parameters exist only while it is on.
pub const POOLER: &str = "pgbouncer.enabled";

/// Where a new server runs with something other than the `defaultValue` that Azure lists.
const STARTING_VALUES: [(&str, &str); 1] = [("shared_preload_libraries", "pg_cron,pg_stat_statements")];

pub fn tunes_pooler(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with("pgbouncer.") && name != POOLER
}

pub fn is_on(value: &str) -> bool {
    ["on", "true"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
}

#[derive(Clone, Copy)]
pub struct Parameter<'a>(pub &'a Value);

impl<'a> Parameter<'a> {
    pub fn find(all: &'a [Value], name: &str) -> Option<Self> {
        all.iter().rfind(|parameter| name_of(parameter).eq_ignore_ascii_case(name)).map(Self)
    }

    fn property(self, name: &str) -> &'a str {
        self.0["properties"][name].as_str().unwrap_or_default()
    }

    pub fn value(self) -> &'a str {
        self.property("value")
    }

    pub fn default(self) -> &'a str {
        let starting = STARTING_VALUES.iter().find(|(name, _)| *name == name_of(self.0));
        starting.map_or(self.property("defaultValue"), |(_, value)| value)
    }

    pub fn is_static(self) -> bool {
        self.0["properties"]["isDynamicConfig"] == false
    }

    pub fn awaits_restart(self) -> bool {
        self.0["properties"]["isConfigPendingRestart"] == true
    }

    /// Whether someone has given it a value of their own. Azure marks its own settings as a user's too.
    pub fn is_overridden(self) -> bool {
        self.property("source") == "user-override"
            && self.0["properties"]["isReadOnly"] != true
            && !self.holds(self.default())
    }

    /// Whether it is overridden with a value that a spec could give.
    pub fn is_declarable(self) -> bool {
        self.is_overridden() && self.objection(self.value()).is_none()
    }

    fn canonical(self, value: &str) -> String {
        let folded = value.trim().to_lowercase();
        match (self.property("dataType"), folded.as_str()) {
            ("Boolean", "true") => "on".into(),
            ("Boolean", "false") => "off".into(),
            ("Boolean" | "Enumeration", _) => folded,
            ("Integer" | "Numeric", _) => folded.parse::<f64>().map_or(folded, |number| number.to_string()),
            ("Set", _) => Vec::from_iter(items(&folded)).join(","),
            _ => value.to_owned(),
        }
    }

    pub fn holds(self, value: &str) -> bool {
        self.canonical(self.value()) == self.canonical(value)
    }

    /// The value as Azure lists it: some switches take `on`, and others `true`.
    pub fn spelled<'v>(self, value: &'v str) -> &'v str
    where
        'a: 'v,
    {
        let mut choices = self.property("allowedValues").split(',').map(str::trim);
        choices.find(|choice| self.canonical(choice) == self.canonical(value)).unwrap_or(value)
    }

    /// A value that awaits a restart is not in force, so it satisfies no spec.
    pub fn seen(self, declared: Option<&str>) -> LiveValue {
        let value = declared.filter(|declared| self.holds(declared)).unwrap_or(self.value()).to_owned();
        if self.awaits_restart() {
            LiveValue::Set(format!("{value}{PENDING}"))
        } else if self.is_overridden() {
            LiveValue::Set(value)
        } else {
            LiveValue::Inherited(value)
        }
    }

    /// Why Azure would refuse this value.
    pub fn objection(self, value: &str) -> Option<String> {
        let name = name_of(self.0);
        if self.0["properties"]["isReadOnly"] == true {
            return Some(format!("the parameter `{name}` is read-only"));
        }
        let allowed = text(self.0, "/properties/allowedValues")?;
        let (choices, wanted) = (allowed.to_lowercase(), self.canonical(value));
        let fits = match self.property("dataType") {
            "Boolean" | "Enumeration" => choices.split(',').any(|choice| self.canonical(choice) == wanted),
            "Set" => items(&wanted).is_subset(&items(&choices)),
            "Integer" | "Numeric" => {
                let (lowest, highest) = range(allowed)?;
                wanted.parse().is_ok_and(|number| (lowest..=highest).contains(&number))
            }
            _ => true,
        };
        (!fits).then(|| format!("the parameter `{name}` cannot be `{value}`; it takes {allowed}"))
    }
}

fn items(list: &str) -> BTreeSet<&str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Reads `-1-2147483647`.
fn range(text: &str) -> Option<(f64, f64)> {
    text.match_indices('-').find_map(|(at, _)| text[..at].parse().ok().zip(text[at + 1..].parse().ok()))
}
