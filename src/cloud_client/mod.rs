//! What the crate `object_store` needs from us: checked settings, our HTTP stack, and AWS's credentials.

pub mod aws;
mod aws_profile;
pub mod settings;
pub mod transport;
