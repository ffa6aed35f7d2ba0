//! What has been created: one JSON document that is complete at every instant.

mod digests;
mod disk;
mod edit;
mod file_store;
mod folder;
mod format;
mod holder;
mod lifecycle;
mod record;
mod recovery;
mod relocation;
mod remote;
mod store;
mod vault;
mod writer;

pub use edit::Edit;
pub use file_store::FileStore;
pub use folder::Folder;
pub use format::{Rendered, State};
pub use lifecycle::{Status, Transition};
pub use record::{Record, RecordKey};
pub use recovery::Recovered;
pub use relocation::{MoveError, Relocation};
pub use remote::{RemoteStore, credential_for};
pub use store::{StateError, Store};
pub use vault::{KEY_VARIABLE, Vault};
pub use writer::{Kept, Writer};
