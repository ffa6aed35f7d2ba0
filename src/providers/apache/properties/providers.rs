//! Fills in references such as `${env:NAME}` and `${file:PATH:KEY}`, for the config providers that come with Kafka.

use std::path::Path;

use super::Properties;
use crate::text_file;

impl Properties {
    /// As in Java, a reference stays as it is unless `config.providers` names its provider and that has the value.
    pub(super) fn with_references_filled(self) -> Self {
        let values = self.values.iter().map(|(key, value)| (key.clone(), self.filled(value))).collect();
        Self { values, ..self }
    }

    fn filled(&self, value: &str) -> String {
        let mut parts = value.split("${");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            match part.split_once('}').and_then(|(reference, rest)| Some((self.provided(reference)?, rest))) {
                Some((value, rest)) => text + &value + rest,
                None => text + "${" + part,
            }
        })
    }

    fn provided(&self, reference: &str) -> Option<String> {
        let (name, rest) = reference.split_once(':')?;
        let (path, key) = rest.split_once(':').unwrap_or(("", rest));
        self.get(&["config.providers"])?.split(',').find(|listed| listed.trim() == name)?;
        match self.get(&[&format!("config.providers.{name}.class")])?.rsplit('.').next()? {
            "EnvVarConfigProvider" => std::env::var(key).ok(),
            "FileConfigProvider" => Self::read_as_written(&self.locate(path)).ok()?.values.remove(key),
            "DirectoryConfigProvider" => text_file::read(self.locate(path).join(Path::new(key).file_name()?)).ok(),
            _ => None,
        }
    }
}
