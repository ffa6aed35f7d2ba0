//! The `client.properties` file of Kafka's Java tools, or its like for librdkafka.

mod login;
mod providers;
mod stores;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::resource::ProviderError;
use crate::text_file::{self, ReadError};

/// What librdkafka takes for a broker without a port.
const USUAL_PORT: u16 = 9092;

#[derive(Default)]
pub struct Properties {
    path: PathBuf,
    values: BTreeMap<String, String>,
}

impl Properties {
    pub fn read(path: &Path) -> Result<Self, ProviderError> {
        Self::read_as_written(path).map(Self::with_references_filled)
    }

    fn read_as_written(path: &Path) -> Result<Self, ProviderError> {
        let unreadable = |reason: String| ProviderError::refused(format!("cannot read {}: {reason}", path.display()));
        let bytes = text_file::read_bytes(path).map_err(|error| unreadable(error.to_string()))?;
        let text =
            text_file::decode_or_latin_1(&bytes).map_err(|error| unreadable(ReadError::from(error).to_string()))?;
        let values =
            syntax::parse(&text).map_err(|line| unreadable(format!("line {line} has a malformed `\\u` escape")))?;
        Ok(Self { path: path.to_owned(), values })
    }

    /// The first of these keys that is set.
    fn get(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().filter_map(|key| self.values.get(*key)).map(|value| value.trim()).find(|value| !value.is_empty())
    }

    fn error(&self, message: &str) -> ProviderError {
        ProviderError::refused(format!("in {}, {message}", self.path.display()))
    }

    pub fn bootstrap_servers(&self) -> Result<Vec<String>, ProviderError> {
        let listed = self.get(&["bootstrap.servers", "metadata.broker.list"]);
        let listed = listed.ok_or_else(|| self.error("`bootstrap.servers` is missing; give `bootstrap_servers`"))?;
        let with_port = |server: &str| match server.rsplit([']', '/']).next() {
            Some(end) if end.contains(':') => server.to_owned(),
            _ => format!("{server}:{USUAL_PORT}"),
        };
        Ok(listed.split([',', ' ', '\t']).filter(|server| !server.is_empty()).map(with_port).collect())
    }

    fn protocol(&self) -> Result<Option<&'static str>, ProviderError> {
        let known = |given: &str| {
            let mut protocols = ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"].into_iter();
            let found = protocols.find(|protocol| protocol.eq_ignore_ascii_case(given));
            found.ok_or_else(|| self.error("`security.protocol` must be PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"))
        };
        self.get(&["security.protocol"]).map(known).transpose()
    }

    /// `None` if the file does not say.
    pub fn uses_tls(&self) -> Result<Option<bool>, ProviderError> {
        Ok(self.protocol()?.map(|protocol| protocol.ends_with("SSL")))
    }

    /// Java takes a relative path from the working directory. One beside the file is found too.
    fn locate(&self, location: &str) -> PathBuf {
        let beside = self.path.with_file_name("").join(location);
        if beside.exists() && !Path::new(location).exists() { beside } else { location.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brokers_are_listed_in_javas_way_or_librdkafkas() {
        let servers =
            |text| Properties { values: syntax::parse(text).unwrap(), ..Properties::default() }.bootstrap_servers();
        assert_eq!(
            servers("bootstrap.servers=a:1, SSL://b:2\nmetadata.broker.list=c:3").unwrap(),
            ["a:1", "SSL://b:2"]
        );
        assert_eq!(servers("metadata.broker.list=a ssl://b,[::1],").unwrap(), ["a:9092", "ssl://b:9092", "[::1]:9092"]);
    }
}
