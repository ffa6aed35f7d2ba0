//! TLS to the brokers. Their certificates and host names are always verified.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustls_platform_verifier::Verifier;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{AlertDescription, CertificateError, ClientConfig, Error};

use super::socket::Address;
use crate::resource::ProviderError;
use crate::text_file;

pub type Certificates = Vec<CertificateDer<'static>>;

/// A client certificate, with its chain and its key.
pub struct Identity {
    pub chain: Certificates,
    pub key: PrivateKeyDer<'static>,
}

#[derive(Default)]
pub struct Tls {
    /// Trusted besides the system's.
    pub authorities: Certificates,
    pub identity: Option<Identity>,
}

impl Tls {
    pub fn connector(self) -> Result<TlsConnector, ProviderError> {
        let unusable = |error: Error| ProviderError::refused(format!("cannot set up TLS: {error}"));
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = Verifier::new_with_extra_roots(self.authorities, Arc::clone(&provider)).map_err(unusable)?;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        // This is how rustls takes the platform's verifier; nothing is left unchecked.
        let builder = builder.map_err(unusable)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let config = match self.identity {
            Some(Identity { chain, key }) => builder.with_client_auth_cert(chain, key).map_err(unusable)?,
            None => builder.with_no_client_auth(),
        };
        Ok(Arc::new(config).into())
    }
}

/// Text in PEM form, and what to call it in a message.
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

    fn text(&self) -> Result<Cow<'_, str>, ProviderError> {
        text_file::decode_or_latin_1(&self.bytes)
            .map_err(|error| ProviderError::refused(format!("{} holds no PEM: it is {error}", self.origin)))
    }

    pub fn certificates(&self) -> Result<Certificates, ProviderError> {
        let found = CertificateDer::pem_slice_iter(self.text()?.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        found
            .filter(|found| !found.is_empty())
            .ok_or_else(|| ProviderError::refused(format!("{} holds no PEM certificate", self.origin)))
    }

    pub fn key(&self) -> Result<PrivateKeyDer<'static>, ProviderError> {
        PrivateKeyDer::from_pem_slice(self.text()?.as_bytes()).map_err(|_| {
            ProviderError::refused(format!(
                "{} holds no PEM private key, or an encrypted one; `openssl pkey` decrypts a key",
                self.origin
            ))
        })
    }
}

/// A failure of TLS that trying again would not fix.
pub fn objection(address: &Address, error: &io::Error) -> Option<ProviderError> {
    let message = match error.get_ref()?.downcast_ref()? {
        Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
            format!("the certificate of {address} is not trusted; if it uses a private CA, set `ca_file`")
        }
        Error::InvalidCertificate(reason) => format!("the certificate of {address} is not valid: {reason}"),
        Error::AlertReceived(
            alert @ (AlertDescription::BadCertificate
            | AlertDescription::CertificateRequired
            | AlertDescription::CertificateUnknown
            | AlertDescription::CertificateExpired
            | AlertDescription::UnknownCA),
        ) => format!(
            "{address} wants a client certificate that it trusts ({alert:?}); check `tls.cert_file` and `tls.key_file`"
        ),
        _ => return None,
    };
    Some(ProviderError::refused(message))
}
