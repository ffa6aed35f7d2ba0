//! A failure of TLS that trying again would not fix, in plain words.

use std::net::IpAddr;
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{AlertDescription as Alert, CertificateError as Flaw, Error, OtherError};
use x509_parser::prelude::{ASN1Time, GeneralName, X509Certificate, X509Version};

use super::verifier::is_self_issued;

const WEAK: &str = "has a key or a signature that is too weak or of an unknown kind; \
    reissue it with SHA-256, and an ECDSA key or an RSA key of 2,048 bits or more";

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.about("the server"))]
pub enum Objection {
    Untrusted,
    /// What is wrong with the server's certificate, and how to put it right.
    Flawed(String),
    WantsCertificate,
    NothingInCommon,
}

impl Objection {
    /// Looks through the errors that an HTTP client or a stream has wrapped around it.
    pub fn behind(error: &(dyn std::error::Error + 'static)) -> Option<Self> {
        match (error.downcast_ref::<Error>(), error.downcast_ref::<io::Error>()) {
            (Some(error), _) => Self::of(error),
            (_, Some(error)) => Self::behind(error.get_ref()?),
            _ => Self::behind(error.source()?),
        }
    }

    fn of(error: &Error) -> Option<Self> {
        Some(match error {
            Error::InvalidCertificate(Flaw::Other(OtherError(other))) if other.is::<Self>() => {
                other.downcast_ref::<Self>()?.clone()
            }
            Error::InvalidCertificate(Flaw::BadEncoding) => Self::Flawed("is damaged; reissue it".into()),
            // The certificate has passed, so this is about what its key signed in the handshake.
            Error::InvalidCertificate(_) => Self::Flawed(WEAK.into()),
            Error::AlertReceived(
                Alert::BadCertificate
                | Alert::CertificateRequired
                | Alert::CertificateUnknown
                | Alert::CertificateExpired
                | Alert::CertificateRevoked
                | Alert::UnsupportedCertificate
                | Alert::UnknownCA,
            ) => Self::WantsCertificate,
            Error::AlertReceived(Alert::HandshakeFailure | Alert::ProtocolVersion | Alert::InsufficientSecurity)
            | Error::PeerIncompatible(_) => Self::NothingInCommon,
            _ => return None,
        })
    }

    /// Why a certificate was refused. The verifier's error alone often does not say.
    pub(super) fn to(certificate: &X509Certificate, is_trusted: bool, server: &ServerName, error: &Error) -> Self {
        let (host, validity) = (server.to_str(), certificate.validity());
        let kind = if matches!(server, ServerName::DnsName(_)) { "DNS" } else { "IP" };
        let extension = format!("the extension `subjectAltName={kind}:{host}`");
        let usage = certificate.extended_key_usage().ok().flatten();
        let Error::InvalidCertificate(flaw) = error else { return Self::Flawed(format!("cannot be checked: {error}")) };
        Self::Flawed(match flaw {
            _ if certificate.version() != X509Version::V3 => {
                format!(
                    "is of X.509 version {}; reissue it with {extension}",
                    certificate.version().0.saturating_add(1)
                )
            }
            Flaw::UnknownIssuer | Flaw::BadSignature => return Self::Untrusted,
            _ if is_self_issued(certificate) && !is_trusted => return Self::Untrusted,
            Flaw::NotValidForName | Flaw::NotValidForNameContext { .. } => match names(certificate).join(", ") {
                names if names.is_empty() => format!("names its host only in its subject; reissue it with {extension}"),
                names => format!("is for {names}, not for {host}; use such a name, or reissue it with {extension}"),
            },
            _ if validity.not_after < ASN1Time::now() => format!("expired on {}; renew it", date(validity.not_after)),
            _ if validity.not_before > ASN1Time::now() => {
                format!("is not valid before {}; check this machine's clock", date(validity.not_before))
            }
            Flaw::Expired | Flaw::ExpiredContext { .. } | Flaw::NotValidYet | Flaw::NotValidYetContext { .. } => {
                "has an issuer whose own certificate is out of date; renew that, and check this machine's clock".into()
            }
            _ if certificate.is_ca() => "is an authority's; reissue it with `basicConstraints=CA:FALSE`".into(),
            _ if usage.is_some_and(|usage| !usage.value.server_auth) => {
                "is not meant for a server; reissue it with `extendedKeyUsage=serverAuth`".into()
            }
            Flaw::UnsupportedSignatureAlgorithmContext { .. }
            | Flaw::UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => WEAK.into(),
            Flaw::Revoked => "has been revoked; reissue it".into(),
            _ => "or one of its issuers breaks a rule of X.509; `openssl verify -x509_strict` may say which".into(),
        })
    }

    pub fn about(&self, server: impl fmt::Display) -> String {
        match self {
            Self::Untrusted => format!("the certificate of {server} is not trusted"),
            Self::Flawed(flaw) => format!("the certificate of {server} {flaw}"),
            Self::WantsCertificate => format!("{server} wants a client certificate that it trusts"),
            Self::NothingInCommon => format!(
                "{server} broke off the TLS handshake; it must offer TLS 1.3, or TLS 1.2 with ECDHE and AES-GCM \
                 or ChaCha20, and it may want a client certificate"
            ),
        }
    }
}

impl From<Objection> for Error {
    fn from(objection: Objection) -> Self {
        Flaw::Other(OtherError(Arc::new(objection))).into()
    }
}

fn names(certificate: &X509Certificate) -> Vec<String> {
    let extension = certificate.subject_alternative_name().ok().flatten();
    let shown = |name: &GeneralName| match *name {
        GeneralName::DNSName(name) => Some(name.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            Some(v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    };
    extension.iter().flat_map(|extension| &extension.value.general_names).filter_map(shown).collect()
}

fn date(time: ASN1Time) -> String {
    Timestamp::from_second(time.timestamp()).map_or_else(|_| time.to_string(), |time| time.to_string())
}
