//! AWS's usual credentials, for a state in S3 and for Amazon MSK.

use std::sync::Arc;

use object_store::RetryConfig;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsCredentialProvider};

use super::aws_profile::Profile;
use super::reason;
use super::settings::{self, Form};
use super::transport::Connector;
use crate::environment::variable;
use crate::secret::remember;

/// An S3 client's settings and credentials, from the environment.
pub fn builder() -> Result<AmazonS3Builder, String> {
    let settings = settings::all()?.into_iter();
    let builder = settings.fold(AmazonS3Builder::new(), |builder, (key, value)| builder.with_config(key, value));
    let has_key = builder.get_config_value(&AmazonS3ConfigKey::AccessKeyId).is_some();
    let builder = match settings::one("AWS_PROFILE", Form::Line)?.filter(|_| !has_key) {
        Some(profile) => builder.with_credentials(Arc::new(Profile::new(profile))),
        None if has_key == builder.get_config_value(&AmazonS3ConfigKey::SecretAccessKey).is_some() => builder,
        None if has_key => return Err("AWS_ACCESS_KEY_ID is set, so set AWS_SECRET_ACCESS_KEY too".into()),
        None => return Err("AWS_SECRET_ACCESS_KEY is set, so set AWS_ACCESS_KEY_ID too".into()),
    };
    Ok(builder.with_http_connector(Connector))
}

/// The credentials of a profile, or else the environment's. Nothing is contacted yet.
pub fn credentials(profile: Option<String>, region: &str) -> Result<AwsCredentialProvider, String> {
    if let Some(profile) = profile {
        return Ok(Arc::new(Profile::new(profile)));
    }
    let builder = builder()?.with_region(region).with_retry(RetryConfig { max_retries: 2, ..RetryConfig::default() });
    let secrets = [AmazonS3ConfigKey::SecretAccessKey, AmazonS3ConfigKey::Token];
    secrets.iter().filter_map(|key| builder.get_config_value(key)).for_each(|secret| remember(&secret));
    // `object_store` hands out its credentials only with a client, which is never used.
    let client = builder.with_bucket_name("unused").build().map_err(reason)?;
    Ok(Arc::clone(client.credentials()))
}

/// Whose credentials those are, as far as the environment tells.
pub fn identity(profile: Option<&str>) -> String {
    let of_profile = |name: &str| format!("the AWS profile {name}");
    let key = || variable("AWS_ACCESS_KEY_ID").map(|_| "the access key in AWS_ACCESS_KEY_ID".to_owned());
    let role =
        || variable("AWS_WEB_IDENTITY_TOKEN_FILE").and(variable("AWS_ROLE_ARN")).map(|arn| format!("the role {arn}"));
    let named = profile.map(of_profile).or_else(key).or_else(|| variable("AWS_PROFILE").as_deref().map(of_profile));
    named.or_else(role).unwrap_or_else(|| "the AWS role of this machine or container".into())
}
