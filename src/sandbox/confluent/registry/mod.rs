//! Schema Registry. Each host is one registry, whose own level is `BACKWARD`.

mod avro;
mod formats;
mod subjects;

pub use subjects::handle;
