//! A store's settings, from the environment. `object_store` takes an empty variable for a value, and panics on a malformed one.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use object_store::aws::AmazonS3ConfigKey as S3;
use object_store::azure::AzureConfigKey as Azure;
use object_store::gcp::GoogleConfigKey as Google;
use url::Url;

use crate::environment::variable;

/// What a setting's value must look like.
pub enum Form {
    Url,
    /// A part of a host name.
    Label,
    /// It may be sent in a header.
    Line,
    Json,
    Base64,
}

pub trait Key: FromStr {
    const PREFIX: &str;

    fn form(&self) -> Form;
}

impl Key for S3 {
    const PREFIX: &str = "AWS_";

    fn form(&self) -> Form {
        match self {
            Self::Endpoint
            | Self::S3Endpoint
            | Self::StsEndpoint
            | Self::MetadataEndpoint
            | Self::ContainerCredentialsFullUri => Form::Url,
            Self::Region | Self::DefaultRegion => Form::Label,
            _ => Form::Line,
        }
    }
}

impl Key for Azure {
    const PREFIX: &str = "AZURE_";

    fn form(&self) -> Form {
        match self {
            Self::Endpoint | Self::MsiEndpoint | Self::FabricTokenServiceUrl => Form::Url,
            Self::AccountName => Form::Label,
            Self::AccessKey => Form::Base64,
            _ => Form::Line,
        }
    }
}

impl Key for Google {
    const PREFIX: &str = "GOOGLE_";

    fn form(&self) -> Form {
        match self {
            Self::BaseUrl => Form::Url,
            Self::ServiceAccountKey => Form::Json,
            _ => Form::Line,
        }
    }
}

/// Every setting that a variable with the store's prefix gives.
pub fn all<K: Key>() -> Result<Vec<(K, String)>, String> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut settings = Vec::new();
    for name in names.filter(|name| name.starts_with(K::PREFIX)) {
        if let Ok(key) = name.to_ascii_lowercase().parse::<K>() {
            settings.extend(one(&name, key.form())?.map(|value| (key, value)));
        }
    }
    Ok(settings)
}

/// A variable without the spaces and line ends around it. The error never quotes the value.
pub fn one(name: &str, form: Form) -> Result<Option<String>, String> {
    let value = variable(name).unwrap_or_default();
    let value = value.trim();
    let (fits, rule) = match form {
        _ if value.is_empty() => return Ok(None),
        Form::Url => (is_url(value), "must be a URL that starts with https:// or http://"),
        Form::Label => (
            value.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter)),
            "may hold only letters, digits, `-`, `.` and `_`",
        ),
        Form::Line => (!value.contains(char::is_control), "holds a line break or another control character"),
        Form::Json => (true, ""),
        Form::Base64 => (BASE64_STANDARD.decode(value).is_ok(), "is not a key in Base64; copy it again, whole"),
    };
    if fits { Ok(Some(value.to_owned())) } else { Err(format!("{name} {rule}")) }
}

/// `object_store` reads it with both parsers, and each accepts some things that the other does not.
fn is_url(value: &str) -> bool {
    let is_http = |uri: hyper::Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    value.parse().is_ok_and(is_http) && Url::parse(value).is_ok()
}
