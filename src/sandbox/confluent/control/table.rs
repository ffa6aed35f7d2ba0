//! The columns of a collection's row. Fields are named by their JSON pointers.

use std::time::Duration;

use serde_json::Value;

use super::shapes::Showing;
use super::store::Stored;
use super::{estate, identity, networking, services};
use crate::sandbox::cloud::Cloud;
use crate::sandbox::exchange::Reply;

pub const FOR_EVER: Duration = Duration::ZERO;
pub const NAME: &str = "/spec/display_name";
pub const ENVIRONMENT: &str = "/spec/environment/id";
/// Holds the id in a nested path, or that of the object that brought this one. It is never shown.
pub const PARENT: &str = "/parent";
pub const CLOUDS: &[&str] = &["AWS", "GCP", "AZURE"];

pub type Outcome = Result<(), Reply>;
type Pointers = &'static [&'static str];
/// Each field that the server computes, and its template for `Showing::fill`.
pub type Outputs = &'static [(&'static str, &'static str)];

pub struct Collection {
    /// `*` stands for the parent's id.
    pub path: &'static str,
    /// The API's word for one of them.
    pub kind: &'static str,
    /// A scenario's word.
    pub scripted_as: &'static str,
    /// How its ids begin.
    pub prefix: &'static str,
    /// A template for its CRN, below the organization.
    pub crn: &'static str,
    /// The field that every request must name as `environment`.
    pub environment: Option<&'static str>,
    /// Each further parameter of a list, what it is compared with, and whether it is required.
    pub filters: &'static [(&'static str, &'static str, bool)],
    /// The usual page size, and the largest.
    pub page: (usize, usize),
    /// The texts that it must hold. Only a description may be empty.
    pub required: Pointers,
    pub choices: &'static [(&'static str, Pointers)],
    /// The most characters of a text, or items of a list.
    pub longest: &'static [(&'static str, usize)],
    /// Fields that no two may share all of, and the refusal.
    pub unique: Option<(Pointers, &'static str)>,
    pub variants: Option<Variants>,
    pub update: Update,
    /// Fields with the id of an object that takes this one along when it is deleted, as its environment does.
    pub goes_with: Pointers,
    /// Fields with the id of an object that cannot be deleted before this one.
    pub uses: Pointers,
    /// What a new one goes through unless a scenario says otherwise.
    pub states: &'static [(&'static str, Duration)],
    /// Whether the state is shown as `status.phase`.
    pub has_phase: bool,
    /// What the last of the usual states turns into, where that depends on other objects.
    pub settles: Option<fn(&Cloud, &Stored) -> &'static str>,
    /// Whether it stays for a while after its delete.
    pub lingers: bool,
    pub delete_returns_it: bool,
    /// The answer to a read of one that is not there.
    pub missing: fn() -> Reply,
    pub outputs: Outputs,
    /// Checks the rules that no column holds, and fills in defaults. It is given the body before an update.
    pub admit: fn(&Cloud, Option<&Value>, &mut Value) -> Outcome,
    /// What a write brings about.
    pub after: fn(&mut Cloud, Option<&Value>, &mut Stored) -> Outcome,
    /// Adds the outputs that no template gives.
    pub show: fn(&Showing, &mut Value),
}

/// The method, and the fields that it may change.
#[derive(Clone, Copy)]
pub enum Update {
    Never,
    Patch(Pointers),
    /// It also removes those that it leaves out.
    Put(Pointers),
}

/// The shapes that an object can have, most often one for each cloud.
pub struct Variants {
    /// The field that names the shape.
    pub by: &'static str,
    /// Replies put this before that name, though requests do not.
    pub qualifier: &'static str,
    /// The object that holds a shape's outputs.
    pub outputs_in: &'static str,
    pub all: &'static [Variant],
}

/// Its name, the texts that it requires beside that name, and its outputs.
pub struct Variant(pub &'static str, pub Pointers, pub Outputs);

/// What a row holds unless it says otherwise.
pub const PLAIN: Collection = Collection {
    path: "",
    kind: "",
    scripted_as: "",
    prefix: "",
    crn: "",
    environment: None,
    filters: &[],
    page: (10, 100),
    required: &[],
    choices: &[],
    longest: &[],
    unique: None,
    variants: None,
    update: Update::Never,
    goes_with: &[],
    uses: &[],
    states: &[],
    has_phase: false,
    settles: None,
    lingers: false,
    delete_returns_it: false,
    missing: || super::error(404, "Not found"),
    outputs: &[],
    admit: |_, _, _| Ok(()),
    after: |_, _, _| Ok(()),
    show: |_, _| (),
};

pub fn collections() -> impl Iterator<Item = &'static Collection> {
    [estate::ROWS, identity::ROWS, networking::ROWS, services::ROWS].into_iter().flatten().copied()
}

impl Collection {
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path
    }

    pub fn api_version(&self) -> &'static str {
        let root = self.path.split("/*").next().unwrap_or_default();
        root.rsplit_once('/').unwrap_or_default().0
    }

    pub fn variant_of(&self, body: &Value) -> Option<(&Variants, &Variant)> {
        let variants = self.variants.as_ref()?;
        Some((variants, variants.all.iter().find(|variant| variant.0 == text(body, variants.by))?))
    }
}

pub fn text<'b>(body: &'b Value, pointer: &str) -> &'b str {
    body.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The texts in a list, or the ids of the references in it. A lone text counts as a list of one.
pub fn texts<'b>(body: &'b Value, pointer: &str) -> Vec<&'b str> {
    match body.pointer(pointer) {
        Some(Value::Array(items)) => items.iter().filter_map(|item| item.as_str().or(item["id"].as_str())).collect(),
        other => other.and_then(Value::as_str).filter(|text| !text.is_empty()).into_iter().collect(),
    }
}

/// Makes the objects on the way, in place of whatever else is there.
pub fn set(body: &mut Value, pointer: &str, value: impl Into<Value>) {
    let field = pointer.split('/').skip(1).fold(body, |outer, key| {
        if !outer.is_object() {
            *outer = Value::Object(Default::default());
        }
        &mut outer[key]
    });
    *field = value.into();
}

pub fn set_default(body: &mut Value, pointer: &str, value: impl Into<Value>) {
    let is_empty = |field: &Value| field.is_null() || field == "" || field.as_array().is_some_and(Vec::is_empty);
    if body.pointer(pointer).is_none_or(is_empty) {
        set(body, pointer, value);
    }
}

pub fn take(body: &mut Value, pointer: &str) -> Option<Value> {
    let (outer, key) = pointer.rsplit_once('/')?;
    body.pointer_mut(outer)?.as_object_mut()?.remove(key)
}

pub fn require(holds: bool, status: u16, detail: &str) -> Outcome {
    if holds { Ok(()) } else { Err(super::error(status, detail)) }
}

/// The length of the prefix of a block of IPv4 addresses.
pub fn prefix_length(cidr: &str) -> Option<u8> {
    let (address, length) = cidr.split_once('/')?;
    address.parse::<std::net::Ipv4Addr>().ok().and(length.parse().ok()).filter(|length| *length <= 32)
}
