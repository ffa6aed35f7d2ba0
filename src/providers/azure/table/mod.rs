//! A kind that is one resource of Resource Manager, as a table. `TableKind` derives all that the engine asks of it.

mod adopt;
mod hooks;
mod id;
mod kind;
mod planned;
mod reader;
pub mod wire;
mod writer;

use serde_json::Value;

pub use self::hooks::{Hooks, Review};
pub use self::id::Id;
pub use self::kind::TableKind;
pub use self::planned::Surroundings;
pub use self::reader::Found;
pub use self::wire::Edit;
pub use self::writer::Writer;
use super::spelling::{check_group_name, region};
use super::{aks, event_hubs};
use crate::providers::table::Layout;
pub use crate::providers::table::{Codec, Row, Spec, Type};
use crate::resource::{FieldError, Unsupported};
use crate::secret::KNOWN_AFTER_APPLY;

pub static TABLES: [&Table; 4] =
    [&aks::cluster::TABLE, &aks::pool::TABLE, &event_hubs::namespace::TABLE, &event_hubs::hub::TABLE];

pub struct Table {
    pub kind: &'static str,
    /// For messages, such as "a node pool".
    pub noun: &'static str,
    pub service: &'static Service,
    pub collection: &'static str,
    pub place: Place,
    /// The first says what it lies in. Each other has a whole JSON pointer. Those of a block are left to the hooks.
    pub rows: &'static [Row],
    /// Besides `id`, each with its JSON pointer in what `Hooks::view` leaves.
    pub outputs: &'static [(&'static str, &'static str)],
    pub fetched_secrets: &'static [&'static str],
    /// An update is a PATCH of what changes, and not a PUT of the whole.
    pub is_patched: bool,
    /// What a GET returns, and a PUT must not send back.
    pub never_sent: &'static [&'static str],
    pub terraform: Terraform,
    pub hooks: &'static dyn Hooks,
}

/// A resource provider.
pub struct Service {
    pub name: &'static str,
    pub api_version: &'static str,
    /// The codes with which its 409 says that another operation runs.
    pub busy: &'static [&'static str],
    /// Its writes take `If-Match` and `If-None-Match`.
    pub has_etags: bool,
    /// What failed stays, and is tried again by writing it as it is.
    pub is_retried: bool,
}

#[derive(Clone, Copy)]
pub enum Place {
    Group,
    /// In a group, under a name that is unique across Azure.
    GloballyNamed,
    Under(&'static Table),
}

pub struct Terraform {
    pub name: &'static str,
    /// The attributes, besides the outputs, that the server or the provider works out, or that `Hooks::tidy` carries.
    pub computed: &'static [&'static str],
    pub unsupported: &'static [Unsupported],
}

pub const GROUP: Row = holder("resource_group", "ResourceGroup")
    .meaning("The name of its resource group, whether the specs declare that or not.")
    .terraform("resource_group_name");
pub const LOCATION: Row = Row::new("location", Type::Caseless, "A region, such as `westeurope`.")
    .through(Codec { write: short_region, read: short_region })
    .at("/location")
    .required()
    .fixed();
pub const TAGS: Row =
    Row::new("tags", Type::OpenMap, "Azure tags. Those that others set are kept.").at("/tags").resettable();

/// The row of what a resource lies in.
pub const fn holder(key: &'static str, kind: &'static str) -> Row {
    Row { of: Type::Caseless, ..Row::within(key, kind) }
}

/// Takes the name of an `AzureResource`, or an id.
pub const fn reference(key: &'static str, about: &'static str) -> Row {
    Row { of: Type::Caseless, ..Row::parent(key, "AzureResource", about) }.terraform(key)
}

/// One of these words, which Azure spells as the spec does.
pub const fn word(key: &'static str, words: &'static [&'static str], about: &'static str) -> Row {
    Row::new(key, Type::Word(words), about).verbatim()
}

pub const fn switch(key: &'static str, about: &'static str) -> Row {
    Row::new(key, Type::Boolean, about)
}

pub const fn number(key: &'static str, about: &'static str) -> Row {
    Row::new(key, Type::Integer, about)
}

fn short_region(location: &Value) -> Value {
    location.as_str().map(region).into()
}

impl Table {
    fn holder(&self) -> &'static Row {
        &self.rows[0]
    }

    fn parent(&self) -> Option<&'static Self> {
        if let Place::Under(parent) = self.place { Some(parent) } else { None }
    }

    /// The row of a field, or of a map's entry.
    fn row(&self, path: &str) -> Option<&'static Row> {
        self.rows.iter().find(|row| row.key == path || wire::entry_of(row, path).is_some())
    }

    /// The rows of a block, or with an empty prefix those of no block.
    pub fn rows_under(&self, prefix: &str) -> Vec<&'static Row> {
        self.rows.iter().filter(|row| row.key.strip_prefix(prefix).is_some_and(|key| !key.contains('.'))).collect()
    }
}

impl Layout for Table {
    fn noun(&self) -> &'static str {
        self.noun
    }

    fn rows(&self) -> &[Row] {
        self.rows
    }

    fn mistakes(&self, spec: &Spec) -> Vec<FieldError> {
        let (key, name) = (self.holder().key, spec.get("name").as_str().unwrap_or_default());
        let holder = spec.get(key).as_str().unwrap_or_default();
        let misplaced = match self.parent() {
            None => check_group_name(key, holder),
            Some(parent) => Id::parse(parent, holder).is_none().then(|| {
                let form = Id::in_group(parent, "…", "…", "…");
                let kind = parent.kind;
                FieldError::new(key, format!("`{holder}` is no {kind} in the specs, nor an id of the form {form}"))
            }),
        };
        let references = self.rows[1..].iter().filter(|row| row.parent.is_some()).filter_map(|row| {
            let is_id = |id: &&str| id.to_lowercase().starts_with("/subscriptions/") || id.contains(KNOWN_AFTER_APPLY);
            let odd = spec.texts(row.key).find(|id| !id.is_empty() && !is_id(id))?;
            Some(FieldError::new(row.key, format!("`{odd}` is neither an AzureResource in the specs nor an id")))
        });
        misplaced.into_iter().chain(references).chain(self.hooks.check(name, spec)).collect()
    }
}
