//! What becomes of each attribute of a Terraform type.

use serde_json::Value;

use super::Instance;
use crate::secret::is_secret_name;

/// A path is the names that lead to an attribute, joined by dots, in which `*` is any one name. It covers all that is
/// below it, so a block is best declared by its members: one that a later provider adds is then reported.
pub struct TerraformType {
    pub names: &'static [&'static str],
    /// The spec, its connection or its record says it.
    pub carried: &'static [&'static str],
    /// The server or the provider works it out, or it repeats what is carried.
    pub computed: &'static [&'static str],
    pub unsupported: &'static [Unsupported],
}

/// Attributes that no spec can say.
pub struct Unsupported {
    paths: &'static [&'static str],
    vital: bool,
    is_lost: fn(&Instance, &Value) -> bool,
}

impl Unsupported {
    /// Terraform's limits on its own waits, which most types have.
    pub const TIMEOUTS: Self = Self::minor(&["timeouts"]);

    /// They are reported where they are set.
    pub const fn minor(paths: &'static [&'static str]) -> Self {
        Self { paths, vital: false, is_lost: |_, value| is_set(value) }
    }

    /// They bear on security or data, so a resource that sets one stays with Terraform.
    pub const fn vital(paths: &'static [&'static str]) -> Self {
        Self { vital: true, ..Self::minor(paths) }
    }

    /// For an attribute whose default is not empty, or that is lost only in some cases.
    pub const fn when(self, is_lost: fn(&Instance, &Value) -> bool) -> Self {
        Self { is_lost, ..self }
    }
}

/// An attribute that is set in Terraform's state, and that the spec does not say.
#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    /// The address of the instance.
    pub source: String,
    pub attribute: String,
    /// It bears on security or data.
    pub vital: bool,
}

/// An attribute that no declaration knows is taken to bear on security or data if its name holds one of these.
const VITAL_WORDS: [&str; 17] = [
    "access",
    "acl",
    "auth",
    "backup",
    "cert",
    "crypt",
    "firewall",
    "identity",
    "key",
    "kms",
    "network",
    "polic",
    "private",
    "protect",
    "retention",
    "rule",
    "secur",
];

impl TerraformType {
    pub(super) const UNDECLARED: Self = Self { names: &[], carried: &[], computed: &[], unsupported: &[] };

    pub(super) fn omissions(&self, instance: &Instance) -> Vec<Omission> {
        let mut omissions = Vec::new();
        self.account_for_members(instance, "", &instance.attributes, &mut omissions);
        omissions
    }

    fn account_for_members(&self, instance: &Instance, path: &str, block: &Value, omissions: &mut Vec<Omission>) {
        for item in block.as_array().into_iter().flatten() {
            self.account_for_members(instance, path, item, omissions);
        }
        for (name, value) in block.as_object().into_iter().flatten() {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            self.account_for(instance, path, value, omissions);
        }
    }

    fn account_for(&self, instance: &Instance, path: String, value: &Value, omissions: &mut Vec<Omission>) {
        let names_it = |declared: &&str| depth_below(declared, &path) == Some(0);
        let accounted = || self.carried.iter().chain(self.computed);
        let mut declared = accounted().chain(self.unsupported.iter().flat_map(|unsupported| unsupported.paths));
        let vital = match self.unsupported.iter().find(|unsupported| unsupported.paths.iter().any(names_it)) {
            Some(unsupported) if (unsupported.is_lost)(instance, value) => unsupported.vital,
            Some(_) => return,
            None if accounted().any(names_it) => return,
            // Early providers have the id itself in the place of a block that holds one.
            None if value.is_string() && accounted().any(|it| it.strip_suffix(".id") == Some(&path)) => return,
            None if has_members(value) && declared.any(|declared| depth_below(declared, &path).is_some()) => {
                return self.account_for_members(instance, &path, value, omissions);
            }
            None if is_set(value) => {
                instance.sensitive.iter().any(|it| it.split('.').next() == path.split('.').next())
                    || sounds_vital(&path, value)
            }
            None => return,
        };
        let omission = Omission { source: instance.address.clone(), attribute: path, vital };
        omissions.extend((!omissions.contains(&omission)).then_some(omission));
    }
}

/// How many names further than `path` a declared path goes, if it leads through it.
fn depth_below(declared: &str, path: &str) -> Option<usize> {
    let mut names = declared.split('.');
    let leads = path.split('.').all(|name| names.next().is_some_and(|declared| declared == "*" || declared == name));
    leads.then(|| names.count())
}

fn has_members(value: &Value) -> bool {
    value.is_object() || value[0].is_object()
}

/// Providers write "unset" as the empty value of each type.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(on) => *on,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !matches!(text.as_str(), "" | "false"),
        Value::Array(items) => items.iter().any(is_set),
        Value::Object(members) => members.values().any(is_set),
    }
}

/// By its own name, or by that of its block or of a member which is set.
fn sounds_vital(path: &str, value: &Value) -> bool {
    let mut members = value.as_object().or_else(|| value[0].as_object()).into_iter().flatten();
    is_secret_name(path)
        || VITAL_WORDS.iter().any(|word| path.contains(word))
        || members.any(|(name, value)| is_set(value) && sounds_vital(name, value))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const SERVER: TerraformType = TerraformType {
        names: &["server"],
        carried: &["name", "tags", "*.size", "zone.id"],
        computed: &["id", "disk.used"],
        unsupported: &[
            Unsupported::TIMEOUTS,
            Unsupported::vital(&["cipher"]),
            Unsupported::vital(&["login.open"]).when(|_, open| open == false),
        ],
    };

    fn omitted(attributes: Value) -> Vec<(String, bool)> {
        let instance = Instance { attributes, sensitive: vec!["hidden".into()], ..Instance::default() };
        SERVER.omissions(&instance).into_iter().map(|omission| (omission.attribute, omission.vital)).collect()
    }

    #[test]
    fn what_is_declared_or_unset_is_not_reported() {
        let attributes = json!({
            "id": "1", "name": "a", "zone": "z", "tags": { "any.key": "b" }, "disk": [{ "size": 1, "used": 1, "later": "" }],
            "cipher": [{ "id": "" }], "login": [{ "open": true }], "timeouts": null, "new": 0, "newer": false, "newest": [],
        });
        assert_eq!(omitted(attributes), []);
    }

    #[test]
    fn anything_else_is_reported_at_any_depth() {
        for (attributes, path, vital) in [
            (json!({ "timeouts": { "create": "1h" } }), "timeouts", false),
            (json!({ "cipher": [{ "id": "k" }] }), "cipher", true),
            (json!({ "login": [{ "open": false }] }), "login.open", true),
            (json!({ "colour": "red" }), "colour", false),
            (json!({ "hidden": "red" }), "hidden", true),
            (json!({ "disk": [{ "size": 1 }, { "speed": 2 }, { "speed": 3 }] }), "disk.speed", false),
            (json!({ "disk": [{ "encrypted": true }] }), "disk.encrypted", true),
            (json!({ "disk": [{ "extra": [{ "kms_arn": "a" }] }] }), "disk.extra", true),
            (json!({ "disk": "a string now" }), "disk", false),
            (json!({ "zone": [{ "id": "z", "later": 1 }] }), "zone.later", false),
        ] {
            assert_eq!(omitted(attributes), [(path.to_owned(), vital)]);
        }
    }
}
