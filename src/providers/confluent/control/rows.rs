//! The rows that many tables have.

use super::table::{Codec, Row, Type};

pub const ENVIRONMENT: Row = Row::within("environment", "ConfluentEnvironment").repeated();
pub const CLOUD: Row =
    Row::new("cloud", Type::Word(&["aws", "azure", "gcp"]), "The cloud provider.").required().fixed();
pub const REGION: Row = region("region");
pub const DESCRIPTION: Row = Row::text("description", "A description for people to read.").resettable();

pub const fn region(key: &'static str) -> Row {
    Row::new(
        key,
        Type::Caseless,
        "The region, under the cloud provider's name for it, such as `eu-west-1` or `westeurope`.",
    )
    .through(Codec::LOWER_CASE)
    .required()
    .fixed()
}
