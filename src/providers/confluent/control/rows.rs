//! The rows that many tables have.

use super::table::{Codec, Row, Type};

pub const ENVIRONMENT: Row = Row::within("environment", "ConfluentEnvironment").repeated();
pub const CLOUD: Row = Row::new("cloud", Type::Word(&["aws", "azure", "gcp"]), "").required().fixed();
pub const REGION: Row = region("region");
pub const DESCRIPTION: Row = Row::text("description", "").resettable();

pub const fn region(key: &'static str) -> Row {
    Row::new(key, Type::Caseless, "The cloud's own name for it, such as `eu-west-1`.")
        .through(Codec::LOWER_CASE)
        .required()
        .fixed()
}
