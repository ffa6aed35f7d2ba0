//! Judges a server's certificate. Chains, names and signatures are checked by rustls and the platform, never here.

use std::sync::Arc;

use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::parse_x509_certificate;
use x509_parser::prelude::X509Certificate;

use super::{Certificates, Objection};

#[derive(Debug)]
pub struct Verifier {
    trusted: Certificates,
    chains: Chains,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
enum Chains {
    WithNames(rustls_platform_verifier::Verifier),
    /// Some platforms report a wrong name ahead of a wrong issuer, so theirs cannot serve with that error ignored.
    WithoutNames(RootCertStore),
}

impl Verifier {
    pub fn new(trusted: Certificates, ignores_names: bool, provider: &Arc<CryptoProvider>) -> Result<Self, Error> {
        let chains = if ignores_names {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(if trusted.is_empty() { systems() } else { trusted.clone() });
            Chains::WithoutNames(roots)
        } else {
            // A copy of Java's `cacerts` may hold an odd one, which must not spoil the rest.
            let usable = trusted.iter().filter(|one| RootCertStore::empty().add((*one).clone()).is_ok()).cloned();
            Chains::WithNames(rustls_platform_verifier::Verifier::new_with_extra_roots(usable, Arc::clone(provider))?)
        };
        Ok(Self { trusted, chains, algorithms: provider.signature_verification_algorithms })
    }

    /// A certificate that is itself trusted needs no chain, even if it calls itself an authority, as OpenSSL's do.
    fn trusts_as_it_is(&self, der: &CertificateDer, certificate: &X509Certificate) -> bool {
        let system_counts = self.trusted.is_empty() || matches!(self.chains, Chains::WithNames(_));
        self.trusted.contains(der) || (system_counts && is_self_issued(certificate) && systems().contains(der))
    }

    fn verify_trusted(
        &self,
        der: &CertificateDer,
        certificate: &X509Certificate,
        name: &ServerName,
        now: UnixTime,
    ) -> Result<(), Error> {
        let (parsed, validity) = (ParsedCertificate::try_from(der)?, certificate.validity());
        let now = i64::try_from(now.as_secs()).unwrap_or(i64::MAX);
        match self.chains {
            _ if now < validity.not_before.timestamp() => Err(CertificateError::NotValidYet.into()),
            _ if now > validity.not_after.timestamp() => Err(CertificateError::Expired.into()),
            Chains::WithNames(_) => verify_server_name(&parsed, name),
            Chains::WithoutNames(_) => Ok(()),
        }
    }
}

fn systems() -> Certificates {
    rustls_native_certs::load_native_certs().certs
}

pub fn is_self_issued(certificate: &X509Certificate) -> bool {
    certificate.subject() == certificate.issuer()
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        der: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let by_chain = match &self.chains {
            Chains::WithNames(platform) => platform.verify_server_cert(der, intermediates, name, ocsp, now).map(drop),
            Chains::WithoutNames(roots) => ParsedCertificate::try_from(der).and_then(|parsed| {
                verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)
            }),
        };
        let verdict = by_chain.or_else(|error| {
            let (_, certificate) = parse_x509_certificate(der).map_err(|_| CertificateError::BadEncoding)?;
            let is_trusted = self.trusts_as_it_is(der, &certificate);
            let verdict = if is_trusted { self.verify_trusted(der, &certificate, name, now) } else { Err(error) };
            verdict.map_err(|error| Error::from(Objection::to(&certificate, is_trusted, name, &error)))
        });
        verdict.map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair};

    use super::*;

    type Authority = (CertificateDer<'static>, Issuer<'static, KeyPair>);

    fn parameters(subject: &str, names: &[&str], edit: fn(&mut CertificateParams)) -> CertificateParams {
        let mut parameters = CertificateParams::new(Vec::from_iter(names.iter().map(|&name| name.into()))).unwrap();
        parameters.distinguished_name.push(DnType::CommonName, subject);
        edit(&mut parameters);
        parameters
    }

    fn as_authority(parameters: &mut CertificateParams) {
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    }

    fn expired(parameters: &mut CertificateParams) {
        parameters.not_after = rcgen::date_time_ymd(2001, 2, 3);
    }

    fn self_signed(subject: &str, edit: fn(&mut CertificateParams)) -> Authority {
        let (parameters, key) = (parameters(subject, &["kafka"], edit), KeyPair::generate().unwrap());
        (parameters.self_signed(&key).unwrap().into(), Issuer::new(parameters, key))
    }

    fn issued(by: &Authority, names: &[&str], edit: fn(&mut CertificateParams)) -> CertificateDer<'static> {
        parameters("kafka", names, edit).signed_by(&KeyPair::generate().unwrap(), &by.1).unwrap().into()
    }

    /// What is said of a server `kafka` with this certificate, when names are checked and when they are not.
    #[track_caller]
    fn assert_verdicts(certificate: &CertificateDer, trusted: &CertificateDer<'static>, expected: [&str; 2]) {
        for (ignores_names, expected) in [false, true].into_iter().zip(expected) {
            let provider = Arc::new(crypto::aws_lc_rs::default_provider());
            let verifier = Verifier::new(vec![trusted.clone()], ignores_names, &provider).unwrap();
            let name = ServerName::try_from("kafka").unwrap();
            let verdict = verifier.verify_server_cert(certificate, &[], &name, &[], UnixTime::now());
            let said = verdict.map_or_else(|error| Objection::behind(&error).unwrap().about("it"), |_| "fine".into());
            assert!(said.contains(expected), "{said}");
        }
    }

    #[test]
    fn a_certificate_that_is_itself_trusted_needs_no_chain() {
        let (own, ca) = (self_signed("kafka", as_authority).0, self_signed("ca", as_authority));
        assert_verdicts(&own, &own, ["fine"; 2]);
        let leaf = issued(&ca, &["kafka"], |_| ());
        assert_verdicts(&leaf, &leaf, ["fine"; 2]);
        assert_verdicts(&self_signed("kafka", as_authority).0, &own, ["is not trusted"; 2]);
        assert_verdicts(&issued(&ca, &["kafka"], |_| ()), &leaf, ["is not trusted"; 2]);
    }

    #[test]
    fn it_still_needs_its_name_and_its_dates() {
        let ca = self_signed("ca", as_authority);
        let (misnamed, old) = (issued(&ca, &["other"], as_authority), issued(&ca, &["kafka"], expired));
        assert_verdicts(&misnamed, &misnamed, ["is for other, not for kafka", "fine"]);
        assert_verdicts(&old, &old, ["expired on 2001-02-03"; 2]);
    }

    #[test]
    fn ignoring_names_ignores_nothing_else() {
        let (ca, impostor) = (self_signed("ca", as_authority), self_signed("ca", as_authority));
        let for_clients =
            |it: &mut CertificateParams| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
        for (certificate, verdicts) in [
            (issued(&ca, &["kafka"], |_| ()), ["fine"; 2]),
            (issued(&ca, &["a", "10.0.0.1"], |_| ()), ["is for a, 10.0.0.1, not for kafka", "fine"]),
            (issued(&ca, &[], |it| it.is_ca = IsCa::ExplicitNoCa), ["`subjectAltName=DNS:kafka`", "fine"]),
            (issued(&impostor, &["other"], |_| ()), ["is not trusted"; 2]),
            (issued(&ca, &["other"], expired), ["expired on"; 2]),
            (issued(&ca, &["kafka"], as_authority), ["`basicConstraints=CA:FALSE`"; 2]),
            (issued(&ca, &["kafka"], for_clients), ["`extendedKeyUsage=serverAuth`"; 2]),
        ] {
            assert_verdicts(&certificate, &ca.0, verdicts);
        }
    }
}
