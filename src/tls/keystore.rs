//! Java's key stores and trust stores. Their content tells the format, since `.jks` often names PKCS #12.

use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use sha1::{Digest, Sha1};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::{Certificates, Identity};

const JKS_MAGIC: [u8; 8] = [0xFE, 0xED, 0xFE, 0xED, 0, 0, 0, 2];
const DER_SEQUENCE: u8 = 0x30;
const SHA1_LENGTH: usize = 20;

#[derive(Default)]
pub struct Store {
    /// As in Java, the certificates of its own keys are among them.
    pub trusted: Certificates,
    /// The first that it holds.
    pub identity: Option<Identity>,
}

impl Store {
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(&JKS_MAGIC) || bytes.starts_with(&[DER_SEQUENCE])
    }

    /// `None` if it is damaged or the password is wrong. A JKS store needs only its key's password.
    pub fn open(bytes: &[u8], password: &str, key_password: &str) -> Option<Self> {
        match bytes.strip_prefix(&JKS_MAGIC) {
            Some(entries) => Self::from_jks(Reader(entries), key_password),
            None => Self::from_pkcs12(bytes, password),
        }
    }

    fn from_pkcs12(bytes: &[u8], password: &str) -> Option<Self> {
        let certificate = |found: &p12_keystore::Certificate| CertificateDer::from(found.as_der().to_vec());
        // Only Java marks a certificate as trusted, so each is taken as it comes.
        let loose = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Raw).ok()?;
        let trusted = loose.entries().filter_map(|(_, entry)| match entry {
            KeyStoreEntry::Certificate(found) => Some(certificate(found)),
            _ => None,
        });
        let linked = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Strict).ok()?;
        let identity = linked.private_key_chain().map(|(_, found)| Identity {
            chain: found.certs().iter().map(certificate).collect(),
            key: PrivateKeyDer::Pkcs8(found.key().as_der().to_vec().into()),
        });
        let own = linked.entries().filter_map(|(_, entry)| match entry {
            KeyStoreEntry::PrivateKeyChain(found) => found.certs().first().map(certificate),
            _ => None,
        });
        Some(Self { trusted: trusted.chain(own).collect(), identity })
    }

    fn from_jks(mut reader: Reader, key_password: &str) -> Option<Self> {
        const TRUSTED_CERTIFICATE: usize = 2;
        let mut store = Self::default();
        for _ in 0..reader.number(4)? {
            let (kind, _alias, _date) = (reader.number(4)?, reader.counted(2)?, reader.take(8)?);
            if kind == TRUSTED_CERTIFICATE {
                store.trusted.push(reader.certificate()?);
                continue;
            }
            let protected = reader.counted(4)?;
            let chain: Certificates = (0..reader.number(4)?).map(|_| reader.certificate()).collect::<Option<_>>()?;
            store.trusted.extend(chain.first().cloned());
            if store.identity.is_none() {
                let key = unprotect(protected, key_password);
                store.identity = key.map(|key| Identity { chain, key: PrivateKeyDer::Pkcs8(key.into()) });
            }
        }
        Some(store)
    }
}

/// JKS hides a key under a stream of chained SHA-1 digests, between the stream's salt and a checksum.
fn unprotect(protected: &[u8], password: &str) -> Option<Vec<u8>> {
    let mut fields = Reader(Reader(protected).der_value()?);
    let (_algorithm, sealed) = (fields.der_value()?, fields.der_value()?);
    let (salt, rest) = sealed.split_first_chunk::<SHA1_LENGTH>()?;
    let (hidden, checksum) = rest.split_last_chunk::<SHA1_LENGTH>()?;
    let password: Vec<u8> = password.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let digest = |bytes: &[u8]| -> [u8; SHA1_LENGTH] { Sha1::digest([&password, bytes].concat()).into() };
    let stream = std::iter::successors(Some(digest(salt)), |last| Some(digest(last))).flatten();
    let key: Vec<u8> = hidden.iter().zip(stream).map(|(byte, mask)| byte ^ mask).collect();
    (digest(&key) == *checksum).then_some(key)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// A big-endian number of `width` bytes.
    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)))
    }

    /// Bytes that follow their own count.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?;
        self.take(length)
    }

    fn certificate(&mut self) -> Option<CertificateDer<'static>> {
        let (_format, der) = (self.counted(2)?, self.counted(4)?);
        Some(der.to_vec().into())
    }

    fn der_value(&mut self) -> Option<&'a [u8]> {
        match (self.take(1)?, self.number(1)?) {
            (_, length @ ..0x80) => self.take(length),
            (_, long_form) => self.counted(long_form - 0x80),
        }
    }
}
