//! YAML with positions: a guarded parser, a typed decoder, and errors that quote the file.
//!
//! `serde_yaml` loses positions and the typed text of scalars, so specs are read here.

mod decode;
mod diagnostic;
mod flow;
mod node;
mod parse;
mod source;
mod template;

pub use decode::{FREE_FORM, FilePath, Lookup, Offline, OrList, OtherPlaceholder, decode, decode_seed, decode_with};
pub use diagnostic::{Diagnostic, suggest};
pub use node::{Entry, Node, Value, typed_scalar};
pub use parse::parse;
pub use source::{Source, Span};
pub use template::{Part, Reference};
