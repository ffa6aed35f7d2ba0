//! What the crate `object_store` needs from us: checked settings, our HTTP stack, and AWS's credentials.

pub mod aws;
mod aws_profile;
pub mod settings;
pub mod transport;

/// Without the name of the store, which `object_store` puts before each error.
pub fn reason(error: object_store::Error) -> String {
    match error {
        object_store::Error::Generic { source, .. } => source.to_string(),
        other => other.to_string(),
    }
}
