//! An application's certificate, which proves itself by signing an assertion (RFC 7523).

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use tokio_rustls::rustls::SignatureScheme;
use tokio_rustls::rustls::sign::Signer;

use crate::resource::ProviderError;
use crate::secret::random_bytes;
use crate::tls::{Identity, Pem, Store};

/// In seconds. Microsoft advises ten minutes at most.
const LIFETIME: i64 = 600;

pub struct Certificate {
    header: Value,
    signer: Box<dyn Signer>,
}

impl Certificate {
    /// The file is PKCS #12, or PEM with its key. An application that is known by subject and issuer needs the chain.
    pub fn open(file: &Pem, password: Option<&str>, sends_chain: bool) -> Result<Self, ProviderError> {
        let error = |problem: &str| ProviderError::refused(format!("{} {problem}", file.origin));
        let identity = if Store::is_one(&file.bytes) {
            let password = password.unwrap_or_default();
            let locked = || {
                error("is damaged, or the password does not open it").advising("check ARM_CLIENT_CERTIFICATE_PASSWORD")
            };
            let store = Store::open(&file.bytes, password, password).ok_or_else(locked)?;
            store.identity.ok_or_else(|| error("holds no private key"))?
        } else {
            Identity { chain: file.certificates()?, key: file.key(password)? }
        };
        let certified = identity.certified()?;
        let signer = certified.key.choose_scheme(&[SignatureScheme::RSA_PKCS1_SHA256]);
        let signer =
            signer.ok_or_else(|| error("holds a key that is not RSA, the only kind that Microsoft Entra takes"))?;
        let thumbprint = certified.cert.first().map(|own| BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(own)));
        let mut header = json!({ "alg": "RS256", "typ": "JWT", "x5t": thumbprint });
        if sends_chain {
            header["x5c"] = certified.cert.iter().map(|link| BASE64_STANDARD.encode(link)).collect();
        }
        Ok(Self { header, signer })
    }

    pub fn assertion(&self, client: &str, token_url: &str) -> Result<String, ProviderError> {
        let (now, id) = (Timestamp::now().as_second(), format!("{:032x}", u128::from_be_bytes(random_bytes())));
        let claims =
            json!({ "aud": token_url, "iss": client, "sub": client, "jti": id, "nbf": now, "exp": now + LIFETIME });
        let signed = [&self.header, &claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = self.signer.sign(signed.as_bytes());
        let signature =
            signature.map_err(|error| ProviderError::refused(format!("the certificate cannot sign: {error}")))?;
        Ok(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}
