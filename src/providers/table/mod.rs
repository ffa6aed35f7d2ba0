//! What every vendor's tables share: rows, and the spec that they describe.

pub mod archive;
pub mod row;
pub mod spec;

use serde_json::Value;

pub use self::row::{Codec, Row, Type};
pub use self::spec::Spec;
use crate::resource::FieldError;

/// What a vendor's table says of its spec.
pub trait Layout: Sync {
    /// For messages, such as "a service account".
    fn noun(&self) -> &'static str;

    fn rows(&self) -> &[Row];

    /// The remote name, where that is a field.
    fn name(&self) -> Option<&Row> {
        None
    }

    /// Blocks of which exactly one is given: the spec's key, and the API's word for it.
    fn variants(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// What the manual and editors say of the kind as a whole.
    fn remark(&self) -> Option<String> {
        None
    }

    /// Mistakes that no single row can tell.
    fn mistakes(&self, _spec: &Spec) -> Vec<FieldError> {
        Vec::new()
    }

    /// The name, and then the rows.
    fn every_row(&self) -> Vec<&Row> {
        self.name().into_iter().chain(self.rows()).collect()
    }

    /// The block that the row is in, if that is one of the variants.
    fn variant_of(&self, row: &Row) -> Option<(&'static str, &'static str)> {
        let (block, _) = row.key.split_once('.')?;
        self.variants().iter().copied().find(|(key, _)| *key == block)
    }

    /// Whether a spec may leave out the row's whole block, even if the row is required.
    fn may_omit_block(&self, row: &Row) -> bool {
        self.variant_of(row).is_some()
    }
}

/// The value at a JSON pointer. The objects that lead to it are made.
pub fn place<'v>(body: &'v mut Value, pointer: &str) -> &'v mut Value {
    pointer.split('/').skip(1).fold(body, |value, key| &mut value[key])
}

/// The same for a spec's dotted path.
pub fn at_path<'v>(spec: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(spec, |value, key| &mut value[key])
}
