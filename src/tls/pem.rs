//! Certificates and keys in PEM form.

use std::borrow::Cow;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use pkcs8::EncryptedPrivateKeyInfoRef;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::Certificates;
use crate::resource::ProviderError;
use crate::text_file;

/// What should be text in PEM form, and what to call it in a message.
pub struct Pem {
    pub origin: String,
    pub bytes: Vec<u8>,
}

impl Pem {
    pub fn read(path: &Path) -> Result<Self, ProviderError> {
        let origin = path.display().to_string();
        let bytes = text_file::read_bytes(path)
            .map_err(|error| ProviderError::refused(format!("cannot read {origin}: {error}")))?;
        Ok(Self { origin, bytes })
    }

    fn error(&self, problem: &str) -> ProviderError {
        ProviderError::refused(format!("{} {problem}", self.origin))
    }

    fn text(&self) -> Result<Cow<'_, str>, ProviderError> {
        text_file::decode_or_latin_1(&self.bytes).map_err(|error| self.error(&format!("holds no PEM: it is {error}")))
    }

    pub fn certificates(&self) -> Result<Certificates, ProviderError> {
        let found = CertificateDer::pem_slice_iter(self.text()?.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        found.filter(|found| !found.is_empty()).ok_or_else(|| self.error("holds no PEM certificate"))
    }

    pub fn key(&self, password: Option<&str>) -> Result<PrivateKeyDer<'static>, ProviderError> {
        let text = self.text()?;
        if let Ok(key) = PrivateKeyDer::from_pem_slice(text.as_bytes()) {
            return Ok(key);
        }
        if !text.contains("ENCRYPTED") {
            return Err(self.error("holds no PEM private key"));
        }
        let Some(password) = password else {
            return Err(self
                .error("holds an encrypted key, and no password is given")
                .advising("`openssl pkey` decrypts it"));
        };
        let sealed = encrypted_key(&text).unwrap_or_default();
        let sealed = EncryptedPrivateKeyInfoRef::try_from(sealed.as_slice()).map_err(|_| {
            self.error("holds a key that is encrypted in an old way")
                .advising("`openssl pkcs8 -topk8 -v2 aes256` converts it")
        })?;
        let key = sealed.decrypt(password).map_err(|_| self.error("holds a key that the password does not open"))?;
        Ok(PrivateKeyDer::Pkcs8(key.as_bytes().to_vec().into()))
    }
}

/// rustls's reader passes over such a section.
fn encrypted_key(text: &str) -> Option<Vec<u8>> {
    let (body, _) = text.split_once("-----BEGIN ENCRYPTED PRIVATE KEY-----")?.1.split_once("-----")?;
    BASE64_STANDARD.decode(body.split_whitespace().collect::<String>()).ok()
}
