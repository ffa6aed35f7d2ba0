//! What has been created: one JSON document that is complete at every instant.

mod file_store;
mod format;
mod holder;
mod record;
mod recovery;
mod remote;
mod store;
mod vault;
mod writer;

pub use file_store::FileStore;
pub use format::{State, forwarding_note};
pub use record::{Record, RecordKey, Status};
pub use recovery::Recovered;
pub use remote::RemoteStore;
pub use store::{StateError, Store};
pub use vault::Vault;
pub use writer::{Edit, Kept, Writer};
