//! TLS to brokers and HTTP servers: whom to trust, who to be, and why a handshake failed.

mod keystore;
mod objection;
mod pem;
mod verifier;

use std::path::Path;
use std::sync::Arc;

use tokio_rustls::rustls::ClientConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};

pub use self::keystore::Store;
pub use self::objection::Objection;
pub use self::pem::Pem;
use self::verifier::Verifier;
use crate::resource::{ProviderError, Settings};

pub type Certificates = Vec<CertificateDer<'static>>;

/// A client certificate, with its chain and its key.
pub struct Identity {
    pub chain: Certificates,
    pub key: PrivateKeyDer<'static>,
}

#[derive(Default)]
pub struct Tls {
    /// Authorities, or servers' own certificates. They are trusted besides the system's.
    pub trusted: Certificates,
    /// Any name will do in the server's certificate. Then the system's authorities count only if `trusted` is empty.
    pub ignores_names: bool,
    pub identity: Option<Identity>,
}

impl Tls {
    /// With what a connection's `ca_file` holds.
    pub fn of(settings: &Settings) -> Result<Self, ProviderError> {
        let trusted = settings.ca_file.as_ref().map(|file| Pem::read(&file.0)?.certificates()).transpose()?;
        Ok(Self { trusted: trusted.unwrap_or_default(), ..Self::default() })
    }

    pub fn config(self) -> Result<ClientConfig, ProviderError> {
        let unusable = |error| ProviderError::refused(format!("cannot set up TLS: {error}"));
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = Verifier::new(self.trusted, self.ignores_names, &provider).map_err(unusable)?;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(unusable)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(match self.identity {
            Some(identity) => {
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.certified()?)))
            }
            None => builder.with_no_client_auth(),
        })
    }
}

impl Identity {
    /// From PEM files. Without a `key_file`, the key is in `cert_file`.
    pub fn read(cert_file: &Path, key_file: Option<&Path>) -> Result<Self, ProviderError> {
        let (chain, key) = (Pem::read(cert_file)?, Pem::read(key_file.unwrap_or(cert_file))?);
        Ok(Self { chain: chain.certificates()?, key: key.key(None)? })
    }

    /// rustls's own check of the pair reads only certificates of version 3. The version is for the server to judge.
    pub fn certified(self) -> Result<CertifiedKey, ProviderError> {
        let key = aws_lc_rs::sign::any_supported_type(&self.key).map_err(|_| {
            ProviderError::refused("the client certificate's key cannot be used")
                .advising("reissue it with an RSA key of 2,048 bits or more, an ECDSA key or an Ed25519 key")
        })?;
        let first = self.chain.first().and_then(|first| x509_parser::parse_x509_certificate(first).ok());
        let (_, first) = first.ok_or_else(|| ProviderError::refused("the client certificate is damaged"))?;
        if key.public_key().is_some_and(|public| *public != *first.public_key().raw) {
            let message = format!("the key does not belong to the client certificate of {}", first.subject());
            return Err(
                ProviderError::refused(message).advising("in a chain, the client's own certificate comes first")
            );
        }
        Ok(CertifiedKey::new(self.chain.clone(), key))
    }
}
