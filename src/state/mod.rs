//! What has been created: one JSON document that is complete at every instant.

mod file_store;
mod format;
mod record;
mod store;
mod vault;
mod writer;

pub use file_store::FileStore;
pub use format::State;
pub use record::{Record, RecordKey, Status};
pub use store::{StateError, Store};
pub use vault::Vault;
pub use writer::{Edit, Writer};
