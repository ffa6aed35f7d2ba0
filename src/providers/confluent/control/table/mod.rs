//! A kind that is one object of the control plane, as a table. `TableKind` derives all that the engine asks of it.

mod adopt;
mod archive;
pub mod contents;
mod either;
mod hooks;
mod kind;
mod route;
mod states;
mod wire;

pub use self::either::Either;
pub use self::hooks::{Archive, Hooks};
pub use self::kind::TableKind;
pub use self::route::{Place, or_none};
pub use self::states::States;
use super::client::Collection;
pub use crate::providers::table::{Codec, Row, Spec, Type};
use crate::providers::table::{Layout, row, spec};
use crate::resource::FieldError;

/// Start from `Table::new`.
pub struct Table {
    pub kind: &'static str,
    /// For messages, such as "a service account".
    pub noun: &'static str,
    pub collection: Collection,
    pub place: Place,
    /// The JSON pointer under which the rows' pointers lie.
    pub root: &'static str,
    pub update: Update,
    /// The remote name, which is the document's unless the spec gives one.
    pub name: Row,
    pub rows: &'static [Row],
    pub variants: Variants,
    /// Besides `id`: names and JSON pointers. A list or a map is given as JSON.
    pub outputs: &'static [(&'static str, &'static str)],
    /// Roles can be bound to it, so it has the output `principal`, and its bindings go with it.
    pub is_principal: bool,
    pub states: Option<States>,
    pub holds_data: bool,
    /// The server refuses to delete it while it holds anything.
    pub held_by_referrers: bool,
    /// Objects of other connections to its environment run on it.
    pub serves_its_environment: bool,
    /// A kind that brings one of these with it, and the output of that kind which is its id.
    pub comes_with: Option<(&'static str, &'static str)>,
    /// Terraform's types, the present one first.
    pub terraform: &'static [&'static str],
    /// The attributes, besides the outputs, that the server or the provider works out.
    pub computed: &'static [&'static str],
    /// Listing it takes a right or a feature that an organisation may lack, so discovery can do without it.
    pub is_optional: bool,
    /// One that has no name, or shares it, is adopted under its id.
    pub may_go_by_id: bool,
    pub hooks: &'static dyn Hooks,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Update {
    /// A PATCH of the fields that change.
    Changed,
    /// A PATCH of every field that may change.
    Whole,
    Put,
    /// There is no such request, so every change is a replace.
    Never,
}

/// Blocks of a spec, of which exactly one is given. All are sent at one pointer, where `kind` tells them apart.
#[derive(Clone, Copy)]
pub struct Variants {
    pub at: &'static str,
    /// The spec's key, and the API's `kind`.
    pub kinds: &'static [(&'static str, &'static str)],
}

impl Variants {
    const NONE: Self = Self { at: "", kinds: &[] };
}

pub const CRN: (&str, &str) = ("crn", "/metadata/resource_name");
pub const NAME: Row = Row::text("name", "").at("display_name").terraform("display_name").required();

impl Table {
    /// An object of the organisation, with its fields at the top.
    pub const fn new(kind: &'static str, noun: &'static str, collection: Collection) -> Self {
        Self {
            kind,
            noun,
            collection,
            place: Place::Organization,
            root: "",
            update: Update::Changed,
            name: NAME,
            rows: &[],
            variants: Variants::NONE,
            outputs: &[],
            is_principal: false,
            states: None,
            holds_data: false,
            held_by_referrers: false,
            serves_its_environment: false,
            comes_with: None,
            terraform: &[],
            computed: &[],
            is_optional: true,
            may_go_by_id: true,
            hooks: &(),
        }
    }

    /// An object of an environment, with its fields under `spec`.
    pub const fn in_environment(kind: &'static str, noun: &'static str, path: &'static str) -> Self {
        let collection = Collection::in_environment(path);
        Self { place: Place::Environment, root: "/spec", held_by_referrers: true, ..Self::new(kind, noun, collection) }
    }

    /// The table for an `external` document, which has to give only the rows that lead to its object.
    fn for_external(&self) -> Self {
        let locates =
            |row: &Row| row.relation == row::Relation::Within || self.place.regional_keys().contains(&row.key);
        let rows = Vec::from_iter(self.rows.iter().map(|row| Row { required: row.required && locates(row), ..*row }));
        Self { rows: rows.leak(), variants: Variants::NONE, hooks: &(), ..*self }
    }

    fn row(&self, key: &str) -> Option<&Row> {
        self.every_row().into_iter().find(|row| row.key == key)
    }

    /// The innermost of the things that it lies in.
    fn holder(&self) -> Option<&Row> {
        self.rows.iter().rfind(|row| row.relation == row::Relation::Within)
    }

    fn is_fixed(&self, row: &Row) -> bool {
        row.fixed || self.update == Update::Never
    }

    fn pointer(&self, row: &Row) -> String {
        let (block, key) = match self.variant_of(row) {
            Some((block, _)) => (format!("/{}", self.variants.at), &row.key[block.len() + 1..]),
            None => (String::new(), row.key),
        };
        let own = row.at.map_or_else(|| key.replace('.', "/") + row.if_reference("/id"), String::from);
        format!("{}{block}/{own}", self.root)
    }
}

impl Layout for Table {
    fn noun(&self) -> &'static str {
        self.noun
    }

    fn rows(&self) -> &[Row] {
        self.rows
    }

    fn name(&self) -> Option<&Row> {
        Some(&self.name)
    }

    fn variants(&self) -> &'static [(&'static str, &'static str)] {
        self.variants.kinds
    }

    fn remark(&self) -> Option<String> {
        self.states.as_ref().map(States::described)
    }

    fn mistakes(&self, spec: &Spec) -> Vec<FieldError> {
        self.hooks.check(spec)
    }
}
