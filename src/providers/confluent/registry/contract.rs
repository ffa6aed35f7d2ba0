//! A version's metadata and rules. A spec owns the keys and the rules that it names, and the rest is handed on.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::client::Contract;
use crate::providers::table::row::items;
use crate::resource::{FieldError, Fields, Live, LiveValue, Placeholder, Target};
use crate::secret::{Gap, Text, is_secret};

pub const METADATA: &str = "metadata";
pub const RULESET: &str = "ruleset";
pub const PROPERTIES: &str = "metadata.properties";
const TAGS: &str = "metadata.tags";
const SENSITIVE: &str = "metadata.sensitive";
/// The registry's own property, which tells a version from an earlier one with the same schema.
const OWN_NUMBER: &str = "confluent:version";

/// Each list of rules, in a spec and in the registry.
const LISTS: [(&str, &str); 3] =
    [("domain_rules", "domainRules"), ("migration_rules", "migrationRules"), ("encoding_rules", "encodingRules")];
/// A rule's members, likewise.
const MEMBERS: [(&str, &str); 11] = [
    ("name", "name"),
    ("kind", "kind"),
    ("type", "type"),
    ("mode", "mode"),
    ("doc", "doc"),
    ("expr", "expr"),
    ("tags", "tags"),
    ("params", "params"),
    ("on_success", "onSuccess"),
    ("on_failure", "onFailure"),
    ("disabled", "disabled"),
];

#[derive(Default, Deserialize, JsonSchema)]
pub struct Metadata {
    /// Your own keys and values.
    #[serde(default)]
    properties: BTreeMap<String, Text>,
    /// A list of tags for each field, by the field's path.
    #[serde(default)]
    tags: BTreeMap<String, BTreeSet<String>>,
    /// The names of the properties that are secrets. Their values are neither shown nor stored.
    #[serde(default)]
    sensitive: BTreeSet<String>,
}

/// Each list runs in its order.
#[derive(Default, Deserialize, JsonSchema)]
pub struct Ruleset {
    /// The rules that check or transform a record. They run in order.
    #[serde(default)]
    domain_rules: Vec<Rule>,
    /// The rules that convert a record between versions of the schema. They run in order.
    #[serde(default)]
    migration_rules: Vec<Rule>,
    /// The rules that apply to the encoded record. They run in order.
    #[serde(default)]
    encoding_rules: Vec<Rule>,
}

#[derive(Deserialize, JsonSchema)]
struct Rule {
    /// The rule's name.
    name: String,
    /// Whether the rule changes a record or checks it.
    kind: RuleKind,
    /// What runs the rule, such as `CEL`, `ENCRYPT` or `JSONATA`.
    r#type: String,
    /// When the rule runs. Migration rules take `upgrade`, `downgrade` and `updown`, and all other rules take the rest.
    mode: RuleMode,
    /// A description for people to read.
    doc: Option<String>,
    /// The rule's expression.
    expr: Option<String>,
    /// The tags of the fields that it applies to.
    #[serde(default)]
    tags: BTreeSet<String>,
    /// The rule's parameters, such as `encrypt.kek.name`.
    #[serde(default)]
    params: BTreeMap<String, Text>,
    /// The action that a client takes when the rule passes. The default is `NONE`. A rule that runs in both directions
    /// takes one for each, such as `NONE,ERROR`.
    on_success: Option<String>,
    /// The action that a client takes when the rule fails, written in the same way. The default is `ERROR`.
    on_failure: Option<String>,
    /// With `true`, clients skip the rule.
    #[serde(default)]
    disabled: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RuleKind {
    Transform,
    Condition,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RuleMode {
    Write,
    Read,
    Writeread,
    Upgrade,
    Downgrade,
    Updown,
}

impl Rule {
    fn has_secret(&self) -> bool {
        self.params.iter().any(|(key, value)| value.is_secret_at(key))
    }

    fn written(&self) -> Result<Value, Gap> {
        let params = self.params.iter().map(|(key, value)| Ok((key, value.reveal()?)));
        Ok(tidied(&json!({
            "name": self.name, "kind": self.kind, "type": self.r#type, "mode": self.mode, "doc": self.doc,
            "expr": self.expr, "tags": self.tags, "params": params.collect::<Result<BTreeMap<_, _>, Gap>>()?,
            "on_success": self.on_success, "on_failure": self.on_failure, "disabled": self.disabled,
        })))
    }

    fn field(&self) -> Text {
        match self.written() {
            Ok(rule) if self.has_secret() => Text::secret(rule.to_string()),
            Ok(rule) => rule.to_string().into(),
            Err(gap) => Text::Withheld(gap),
        }
    }
}

/// A rule as a spec writes it, from either spelling of its members: without empty ones, and in one order.
fn tidied(rule: &Value) -> Value {
    let member = |(ours, theirs): (&str, &str)| {
        let mut value = match (ours, rule.get(ours).or(rule.get(theirs))?) {
            ("kind" | "mode", word) => word.as_str()?.to_ascii_lowercase().into(),
            ("tags", tags) => json!(names(tags)),
            (_, value) => value.clone(),
        };
        value.sort_all_objects();
        let is_empty = [json!(null), json!(""), json!(false), json!([]), json!({})].contains(&value);
        (!is_empty).then(|| (ours.to_owned(), value))
    };
    MEMBERS.into_iter().filter_map(member).collect()
}

fn for_the_registry(rule: &Value) -> Value {
    let member = |(ours, theirs): (&str, &str)| match (ours, rule.get(ours)?) {
        ("kind" | "mode", word) => Some((theirs.to_owned(), word.as_str()?.to_ascii_uppercase().into())),
        (_, value) => Some((theirs.to_owned(), value.clone())),
    };
    MEMBERS.into_iter().filter_map(member).collect::<Map<_, _>>().into()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn names(list: &Value) -> BTreeSet<&str> {
    items(list).filter_map(Value::as_str).collect()
}

fn rule_path(list: &str, name: &str) -> String {
    format!("{RULESET}.{list}.{name}")
}

fn name_of(rule: &Value) -> &str {
    rule["name"].as_str().unwrap_or_default()
}

/// Whether the path is that of one rule, and not of a list's order.
pub fn is_rule(path: &str) -> bool {
    LISTS.iter().any(|(list, _)| path.starts_with(&rule_path(list, "")))
}

impl Metadata {
    pub fn fields(&self) -> Fields {
        let properties = self.properties.iter().map(|(key, value)| {
            (
                format!("{PROPERTIES}.{key}"),
                if self.sensitive.contains(key) { value.concealed() } else { value.clone() },
            )
        });
        let tags = self.tags.iter().map(|(field, tags)| (format!("{TAGS}.{field}"), tags));
        let sets = tags.chain([(SENSITIVE.to_owned(), &self.sensitive)]).filter(|(_, set)| !set.is_empty());
        properties.chain(sets.map(|(path, set)| (path, json!(set).to_string().into()))).collect()
    }

    pub fn errors(&self) -> Option<FieldError> {
        let message = "the registry sets this property itself; leave it out";
        self.properties.contains_key(OWN_NUMBER).then(|| FieldError::new(format!("{PROPERTIES}.{OWN_NUMBER}"), message))
    }

    /// That of the latest version, with the declared keys in place of those at the `owned` paths.
    fn over(&self, latest: &Value, owned: &BTreeSet<&str>) -> Result<Value, Gap> {
        let kept = |member: &str, path: &str| -> Map<_, _> {
            let is_kept = |key: &str| key != OWN_NUMBER && !owned.contains(&*format!("{path}.{key}"));
            entries(&latest[member])
                .filter(|(key, _)| is_kept(key))
                .map(|(key, it)| (key.clone(), it.clone()))
                .collect()
        };
        let (mut properties, mut tags) = (kept("properties", PROPERTIES), kept("tags", TAGS));
        // A property of someone else's stays as secret as it was.
        let mut sensitive = names(&latest["sensitive"]);
        sensitive.retain(|key| !owned.contains(SENSITIVE) || properties.contains_key(*key));
        sensitive.extend(self.sensitive.iter().map(String::as_str));
        for (key, value) in &self.properties {
            properties.insert(key.clone(), value.reveal()?.into());
        }
        tags.extend(self.tags.iter().filter(|(_, set)| !set.is_empty()).map(|(key, set)| (key.clone(), json!(set))));
        Ok(json!({ "tags": tags, "properties": properties, "sensitive": sensitive }))
    }
}

impl Ruleset {
    fn lists(&self) -> impl Iterator<Item = ((&'static str, &'static str), &Vec<Rule>)> {
        LISTS.into_iter().zip([&self.domain_rules, &self.migration_rules, &self.encoding_rules])
    }

    /// One for each rule, and for each list of several one that holds their order.
    pub fn fields(&self) -> Fields {
        let mut fields = Fields::new();
        for ((list, _), rules) in self.lists() {
            fields.extend(rules.iter().map(|rule| (rule_path(list, &rule.name), rule.field())));
            let order = Vec::from_iter(rules.iter().map(|rule| &rule.name));
            fields.extend((order.len() > 1).then(|| (format!("{RULESET}.{list}"), json!(order).to_string().into())));
        }
        fields
    }

    pub fn errors(&self) -> Vec<FieldError> {
        let (mut errors, mut taken) = (Vec::new(), HashSet::new());
        for ((list, _), rules) in self.lists() {
            for (at, rule) in rules.iter().enumerate() {
                let path = |member: &str| format!("{RULESET}.{list}.{at}.{member}");
                errors.extend(FieldError::if_blank(&path("name"), &rule.name));
                errors.extend(FieldError::if_blank(&path("type"), &rule.r#type));
                if !taken.insert(&rule.name) {
                    errors.push(FieldError::new(path("name"), format!("two rules are called `{}`", rule.name)));
                }
                let migrates = matches!(rule.mode, RuleMode::Upgrade | RuleMode::Downgrade | RuleMode::Updown);
                if migrates != (list == "migration_rules") {
                    let modes = if migrates { "write, read or writeread" } else { "upgrade, downgrade or updown" };
                    errors.push(FieldError::new(path("mode"), format!("in `{list}`, a mode is {modes}")));
                }
            }
        }
        errors
    }

    /// The rules of the latest version, with the declared ones in the places of those at the `owned` paths.
    fn over(&self, latest: &Value, owned: &BTreeSet<&str>) -> Result<Value, Gap> {
        let mut ruleset = latest.as_object().cloned().unwrap_or_default();
        for ((list, member), rules) in self.lists() {
            let declared = rules.iter().map(|rule| Ok(for_the_registry(&rule.written()?)));
            let mut declared = declared.collect::<Result<Vec<_>, Gap>>()?.into_iter();
            let is_owned = |rule: &Value| owned.contains(&*rule_path(list, name_of(rule)));
            let in_place = |rule: &Value| if is_owned(rule) { declared.next() } else { Some(rule.clone()) };
            let mut all: Vec<_> = items(&latest[member]).filter_map(in_place).collect();
            all.extend(declared);
            ruleset.shift_remove(member);
            ruleset.extend((!all.is_empty()).then(|| (member.to_owned(), all.into())));
        }
        Ok(ruleset.into())
    }

    /// The edits that give the rules at the `changed` paths their live members, and a list there its live order.
    pub fn as_live(&self, latest: &Contract, changed: &BTreeSet<&str>) -> Vec<(String, Value)> {
        let mut edits = Vec::new();
        for ((list, member), rules) in self.lists() {
            let live = Vec::from_iter(latest.rules.iter().flat_map(|rules| items(&rules[member])).map(tidied));
            let place = |name: &str| live.iter().position(|rule| name_of(rule) == name);
            let now = |rule: &Rule| match changed.contains(&*rule_path(list, &rule.name)) {
                true => Some(live[place(&rule.name)?].clone()),
                false => rule.written().ok(),
            };
            let path = format!("{RULESET}.{list}");
            if changed.contains(&*path) && !rules.iter().filter_map(|rule| place(&rule.name)).is_sorted() {
                let mut whole: Vec<_> = rules.iter().filter_map(now).collect();
                whole.sort_by_key(|rule| place(name_of(rule)));
                edits.extend((!rules.iter().any(Rule::has_secret)).then(|| (path, whole.into())));
                continue;
            }
            for (at, rule) in rules.iter().enumerate() {
                match (rule.written(), now(rule)) {
                    (Err(_), _) => {}
                    (Ok(_), None) => edits.push((format!("{path}.{at}"), Value::Null)),
                    (Ok(declared), Some(now)) => {
                        let differing = MEMBERS.into_iter().filter(|(key, _)| declared[key] != now[key]);
                        edits.extend(differing.map(|(key, _)| (format!("{path}.{at}.{key}"), now[key].clone())));
                    }
                }
            }
        }
        edits
    }
}

impl Contract {
    /// The metadata and the rules, each null if it is missing.
    fn parts(&self) -> [&Value; 2] {
        [&self.metadata, &self.rules].map(|it| it.as_ref().unwrap_or(&Value::Null))
    }

    /// What a version that follows this one is sent with. The registry hands on a part that is left out.
    pub fn successor(&self, metadata: &Metadata, ruleset: &Ruleset, owned: &BTreeSet<&str>) -> Result<Self, Gap> {
        let owns = |part: &str| owned.iter().any(|path| path.starts_with(part));
        let [old_metadata, old_rules] = self.parts();
        Ok(Self {
            metadata: owns(METADATA).then(|| metadata.over(old_metadata, owned)).transpose()?,
            rules: owns(RULESET).then(|| ruleset.over(old_rules, owned)).transpose()?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.metadata.is_none() && self.rules.is_none()
    }

    /// Adds the fields that the target owns.
    pub fn describe<S>(&self, target: &Target<'_, S>, live: &mut Live) {
        let owned = target.paths();
        let mut note = |path: String, value: String, is_hidden: bool| {
            if owned.contains(&*path) {
                let seen = if is_hidden { LiveValue::Secret(Text::secret(value)) } else { LiveValue::Set(value) };
                live.fields.insert(path, seen);
            }
        };
        let [metadata, rules] = self.parts();
        let mut sensitive = names(&metadata["sensitive"]);
        for (key, value) in entries(&metadata["properties"]) {
            note(format!("{PROPERTIES}.{key}"), value.as_str().unwrap_or_default().into(), sensitive.contains(&**key));
        }
        for (field, tags) in entries(&metadata["tags"]) {
            note(format!("{TAGS}.{field}"), json!(names(tags)).to_string(), false);
        }
        let declared = target.declared.get(SENSITIVE).and_then(|set| serde_json::from_str(set.plain()?).ok());
        let is_others =
            |key: &str| metadata["properties"].get(key).is_some() && !owned.contains(&*format!("{PROPERTIES}.{key}"));
        sensitive.retain(|key| !is_others(key) || declared.iter().any(|set| names(set).contains(key)));
        if !sensitive.is_empty() {
            note(SENSITIVE.into(), json!(sensitive).to_string(), false);
        }
        for (list, member) in LISTS {
            for rule in items(&rules[member]) {
                let mut params = entries(&rule["params"]);
                let has_secret = params.any(|(key, value)| is_secret(key, value.as_str().unwrap_or_default()));
                note(rule_path(list, name_of(rule)), tidied(rule).to_string(), has_secret);
            }
            let order = items(&rules[member]).map(name_of);
            let order = Vec::from_iter(order.filter(|name| target.declared.contains_key(&rule_path(list, name))));
            if target.declared.contains_key(&format!("{RULESET}.{list}")) {
                note(format!("{RULESET}.{list}"), json!(order).to_string(), false);
            }
        }
    }

    /// Adds all of it to a draft's spec. The lists of rules may have the names of either side.
    pub fn write_into(&self, spec: &mut Value) {
        let [metadata, rules] = self.parts();
        let sensitive = names(&metadata["sensitive"]);
        let properties = entries(&metadata["properties"]).filter(|(key, _)| *key != OWN_NUMBER).map(|(key, value)| {
            (key.clone(), if sensitive.contains(&**key) { Placeholder::secret(value.as_str()) } else { value.clone() })
        });
        spec[METADATA] =
            json!({ "properties": Map::from_iter(properties), "tags": metadata["tags"], "sensitive": sensitive });
        let list = |(ours, theirs): (&str, &str)| {
            (ours.to_owned(), items(&rules[ours]).chain(items(&rules[theirs])).map(tidied).collect::<Value>())
        };
        spec[RULESET] = Map::from_iter(LISTS.map(list)).into();
    }
}
