//! The certificates and keys that a properties file holds or names.

use super::Properties;
use crate::resource::ProviderError;
use crate::tls::{Certificates, Identity, Pem, Store};

const NAME_CHECK: &str = "ssl.endpoint.identification.algorithm";

impl Properties {
    /// The key that turns off the check of host names, if one does. Java takes an empty value, and librdkafka `none`.
    pub fn name_check_turned_off(&self) -> Option<&'static str> {
        let value = self.values.get(NAME_CHECK)?.trim();
        (value.is_empty() || value.eq_ignore_ascii_case("none")).then_some(NAME_CHECK)
    }

    pub fn trusted(&self) -> Result<Certificates, ProviderError> {
        // librdkafka also takes a folder, or a word that has it look for the system's.
        match self.get(&["ssl.truststore.location", "ssl.ca.location"]) {
            Some("probe") => return Ok(Vec::new()),
            Some(folder) if self.locate(folder).is_dir() => {
                let found = rustls_native_certs::load_certs_from_paths(None, Some(&self.locate(folder))).certs;
                let empty = || self.error(&format!("the folder {folder} holds no PEM certificate"));
                return Some(found).filter(|found| !found.is_empty()).ok_or_else(empty);
            }
            _ => {}
        }
        let file =
            self.pem(&["ssl.truststore.certificates", "ssl.ca.pem"], &["ssl.truststore.location", "ssl.ca.location"])?;
        match file {
            Some(file) if Store::is_one(&file.bytes) => Ok(self.open(&file, "ssl.truststore.password")?.trusted),
            Some(file) => file.certificates(),
            None => Ok(Vec::new()),
        }
    }

    pub fn identity(&self) -> Result<Option<Identity>, ProviderError> {
        let chain = self.pem(
            &["ssl.keystore.certificate.chain", "ssl.certificate.pem"],
            &["ssl.keystore.location", "ssl.certificate.location"],
        )?;
        let Some(chain) = chain else { return Ok(None) };
        if Store::is_one(&chain.bytes) {
            let locked = format!("{} holds no key that `ssl.key.password` or the store's password opens", chain.origin);
            return self.open(&chain, "ssl.keystore.password")?.identity.map(Some).ok_or_else(|| self.error(&locked));
        }
        let key = self.pem(&["ssl.keystore.key", "ssl.key.pem"], &["ssl.key.location"])?;
        let key = key.as_ref().unwrap_or(&chain);
        Ok(Some(Identity { chain: chain.certificates()?, key: key.key(self.get(&["ssl.key.password"]))? }))
    }

    fn open(&self, file: &Pem, password_key: &str) -> Result<Store, ProviderError> {
        let password = self.get(&[password_key]).unwrap_or_default();
        Store::open(&file.bytes, password, self.get(&["ssl.key.password"]).unwrap_or(password))
            .ok_or_else(|| self.error(&format!("`{password_key}` does not open {}, or that is damaged", file.origin)))
    }

    /// PEM that is in the file itself, or else a file that it names.
    fn pem(&self, inline: &[&str], locations: &[&str]) -> Result<Option<Pem>, ProviderError> {
        if let Some(text) = self.get(inline) {
            // Continued lines arrive as one, and PEM's markers need lines of their own.
            let bytes = text.split("-----").enumerate().map(|(at, part)| match at % 2 {
                0 => part.split_whitespace().collect(),
                _ => format!("\n-----{part}-----\n"),
            });
            let origin = format!("`{}` in {}", inline[0], self.path.display());
            return Ok(Some(Pem { origin, bytes: bytes.collect::<String>().into() }));
        }
        self.get(locations).map(|location| Pem::read(&self.locate(location))).transpose()
    }
}
