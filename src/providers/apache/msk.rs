//! Amazon MSK's IAM sign-in. Its token is a pre-signed URL, which goes to the broker by OAUTHBEARER.

use std::error::Error;
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use object_store::aws::{AwsCredential, AwsCredentialProvider};
use percent_encoding::utf8_percent_encode;

use super::socket::Address;
use crate::cloud_client::{self, aws};
use crate::environment::variable;
use crate::http::ESCAPED;
use crate::resource::ProviderError;
use crate::secret::remember;
use crate::units::minutes;

const VALID_FOR: Duration = minutes(15);
const USER_AGENT: &str = concat!("reconcile/", env!("CARGO_PKG_VERSION"));

pub struct Signer {
    region: String,
    credentials: AwsCredentialProvider,
}

impl Signer {
    pub fn new(region: Option<&str>, profile: Option<String>, brokers: &[Address]) -> Result<Self, ProviderError> {
        let named = region.or_else(|| brokers.iter().find_map(|broker| region_in(&broker.host))).map(String::from);
        let region = named.or_else(|| variable("AWS_REGION")).or_else(|| variable("AWS_DEFAULT_REGION"));
        let region = region.map(|region| region.trim().to_owned()).filter(|region| is_region(region));
        let region = region.ok_or_else(|| {
            ProviderError::refused(
                "the brokers' names give no AWS region; set `sasl.region` or AWS_REGION to one such as eu-west-1",
            )
        })?;
        Ok(Self { credentials: aws::credentials(profile, &region).map_err(no_credentials)?, region })
    }

    pub async fn token(&self) -> Result<String, ProviderError> {
        let credential =
            self.credentials.get_credential().await.map_err(cloud_client::reason).map_err(no_credentials)?;
        credential.token.iter().chain([&credential.secret_key]).for_each(|secret| remember(secret));
        token(&credential, &self.region, SystemTime::now(), USER_AGENT)
            .map_err(|error| ProviderError::refused(format!("the request to MSK cannot be signed: {error}")))
    }
}

fn no_credentials(reason: String) -> ProviderError {
    ProviderError::refused(format!(
        "there are no AWS credentials: {reason}; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, \
         or name a profile, even the default one, in AWS_PROFILE or `sasl.profile`"
    ))
}

pub fn is_region(text: &str) -> bool {
    let words = Vec::from_iter(text.split('-'));
    let is_word = |word: &&str| !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_lowercase());
    matches!(&*words, [place @ .., number] if place.len() > 1 && place.iter().all(is_word) && number.parse::<u8>().is_ok())
}

/// As in `b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com`.
fn region_in(host: &str) -> Option<&str> {
    host.rsplit_once(".amazonaws.com")?.0.rsplit('.').next().filter(|label| is_region(label))
}

fn token(credential: &AwsCredential, region: &str, now: SystemTime, agent: &str) -> Result<String, Box<dyn Error>> {
    let AwsCredential { key_id, secret_key, token } = credential;
    let identity = Credentials::new(key_id, secret_key, token.clone(), None, "reconcile").into();
    let mut settings = SigningSettings::default();
    (settings.signature_location, settings.expires_in) = (SignatureLocation::QueryParams, Some(VALID_FOR));
    let signing = SigningParams::builder().identity(&identity).region(region).name("kafka-cluster");
    let signing = signing.time(now).settings(settings).build()?.into();

    let mut url = format!("https://kafka.{region}.amazonaws.com/?Action=kafka-cluster%3AConnect");
    let request = SignableRequest::new("GET", &url, std::iter::empty(), SignableBody::empty())?;
    let (_, mut query) = sign(request, &signing)?.into_parts().0.into_parts();
    // In the order of AWS's own signer. The agent's name is not signed.
    query.sort_by_key(|(name, _)| *name == "X-Amz-Signature");
    query.push(("User-Agent", agent.to_owned().into()));
    url.extend(query.iter().map(|(name, value)| format!("&{name}={}", utf8_percent_encode(value, ESCAPED))));
    Ok(BASE64_URL_SAFE_NO_PAD.encode(url))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The URLs are the tokens that aws-msk-iam-sasl-signer-python 1.0.2 made for this key, with its clock stopped.
    #[test]
    fn the_token_is_the_one_that_the_signer_of_aws_makes() {
        let at = httpdate::parse_http_date("Mon, 02 Mar 2026 23:59:58 GMT").unwrap();
        for (region, session, url) in [
            (
                "eu-west-1",
                None,
                "https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster%3AConnect&X-Amz-Algorithm=AWS4-HMAC-SHA256\
                 &X-Amz-Credential=AKIDEXAMPLE%2F20260302%2Feu-west-1%2Fkafka-cluster%2Faws4_request\
                 &X-Amz-Date=20260302T235958Z&X-Amz-Expires=900&X-Amz-SignedHeaders=host\
                 &X-Amz-Signature=2b5ce602b75ca8db4ee07caf67113789b75943deb9976e9ebc72a552ac5f4b1d\
                 &User-Agent=aws-msk-iam-sasl-signer-python%2F1.0.2",
            ),
            (
                "us-gov-west-1",
                Some("Fwo/GZX+Iv a~b*c=="),
                "https://kafka.us-gov-west-1.amazonaws.com/?Action=kafka-cluster%3AConnect&X-Amz-Algorithm=AWS4-HMAC-SHA256\
                 &X-Amz-Credential=AKIDEXAMPLE%2F20260302%2Fus-gov-west-1%2Fkafka-cluster%2Faws4_request\
                 &X-Amz-Date=20260302T235958Z&X-Amz-Expires=900&X-Amz-SignedHeaders=host\
                 &X-Amz-Security-Token=Fwo%2FGZX%2BIv%20a~b%2Ac%3D%3D\
                 &X-Amz-Signature=f2b7f8421ddcdae16201c43ac26879b5586e268b51e7ae31574c869a6283b9ed\
                 &User-Agent=aws-msk-iam-sasl-signer-python%2F1.0.2",
            ),
        ] {
            let (key_id, secret_key) = ("AKIDEXAMPLE".into(), "not/a+real=key".into());
            let credential = AwsCredential { key_id, secret_key, token: session.map(String::from) };
            let ours = token(&credential, region, at, "aws-msk-iam-sasl-signer-python/1.0.2").unwrap();
            assert_eq!(String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(ours).unwrap()).unwrap(), url);
        }
    }

    #[test]
    fn a_brokers_name_gives_its_region() {
        for (host, region) in [
            ("b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com", Some("eu-west-1")),
            ("b-2-public.us-east-1.abc123.c2.kafka.us-gov-west-1.amazonaws.com", Some("us-gov-west-1")),
            ("boot-abc123.c1.kafka-serverless.ap-southeast-2.amazonaws.com", Some("ap-southeast-2")),
            ("b-1.orders.abc123.c2.kafka.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("balancer-1.elb.amazonaws.com", None),
            ("kafka.eu-west-1.example.com", None),
        ] {
            assert_eq!(region_in(host), region, "{host}");
        }
    }
}
