//! From a URL and the environment to a client of one bucket or container.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::path::Path;
use object_store::{ObjectStore, RetryConfig};

use super::azure;
use super::bearer::Bearer;
use super::google_federation::Federation;
use crate::cloud_client::settings::{self, Form};
use crate::cloud_client::transport::Connector;
use crate::cloud_client::{aws, reason};
use crate::environment::{self, variable};
use crate::secret::remember;

/// Servers quote these in their errors.
const SECRET_VARIABLES: [&str; 12] = [
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AZURE_STORAGE_ACCOUNT_KEY",
    "AZURE_STORAGE_ACCESS_KEY",
    "AZURE_STORAGE_KEY",
    "AZURE_STORAGE_SAS_TOKEN",
    "AZURE_STORAGE_TOKEN",
    "AZURE_CLIENT_SECRET",
    "ARM_ACCESS_KEY",
    "ARM_SAS_TOKEN",
    "ARM_CLIENT_SECRET",
    "GOOGLE_BEARER_TOKEN",
];

const GOOGLE_CREDENTIALS: [&str; 5] = [
    "GOOGLE_SERVICE_ACCOUNT_KEY",
    "GOOGLE_SERVICE_ACCOUNT",
    "GOOGLE_SERVICE_ACCOUNT_PATH",
    "SERVICE_ACCOUNT",
    "GOOGLE_APPLICATION_CREDENTIALS",
];

#[derive(Clone)]
pub struct Bucket {
    pub client: Arc<dyn ObjectStore>,
    /// The least time between two writes of one object.
    pub write_gap: Duration,
    /// Many servers speak S3, and some of them accept a condition and ignore it.
    pub may_ignore_conditions: bool,
    /// Those that the state needs, in the vendor's words.
    pub rights: &'static str,
}

impl Bucket {
    /// The bucket that a URL names, and the object in it. Nothing is contacted yet.
    pub fn open(url: &str) -> Result<(Self, Path), String> {
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let open = match scheme {
            "s3" => Self::s3,
            "az" => Self::azure,
            "gs" => Self::google,
            _ => return Err("give a path, or a URL that starts with s3://, az:// or gs://".into()),
        };
        let is_name = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter))
        };
        let (name, key) = rest
            .split_once('/')
            .filter(|(name, key)| is_name(name) && !key.is_empty() && !key.ends_with('/') && !key.contains('?'))
            .ok_or_else(|| {
                format!("name a bucket or container and an object in it, as in {scheme}://team/prod.json")
            })?;
        let path = Path::parse(key).map_err(|error| error.to_string())?;
        SECRET_VARIABLES.into_iter().filter_map(variable).for_each(|secret| remember(secret.trim()));
        // Only `Object` knows when a write may be sent again.
        Ok((open(name, RetryConfig { max_retries: 0, ..RetryConfig::default() })?, path))
    }

    fn s3(name: &str, retry: RetryConfig) -> Result<Self, String> {
        let builder = aws::builder()?.with_bucket_name(name);
        let client = builder.with_retry(retry).build().map_err(reason)?;
        // 3,500 writes a second for a prefix.
        Ok(Self {
            client: Arc::new(client),
            write_gap: Duration::from_millis(10),
            may_ignore_conditions: true,
            rights: "s3:GetObject and s3:ListBucket, and s3:PutObject to write",
        })
    }

    fn azure(name: &str, retry: RetryConfig) -> Result<Self, String> {
        let builder = azure::builder()?.with_container_name(name);
        let client = builder.with_retry(retry).with_http_connector(Connector).build().map_err(reason)?;
        // Some hundreds of requests a second for a blob.
        Ok(Self {
            client: Arc::new(client),
            write_gap: Duration::from_millis(10),
            may_ignore_conditions: false,
            rights: "the role Storage Blob Data Reader, or Storage Blob Data Contributor to write",
        })
    }

    fn google(name: &str, retry: RetryConfig) -> Result<Self, String> {
        let account = settings::one("SERVICE_ACCOUNT", Form::Line)?.map(|path| (GoogleConfigKey::ServiceAccount, path));
        let settings = account.into_iter().chain(settings::all()?);
        let builder =
            settings.fold(GoogleCloudStorageBuilder::new(), |builder, (key, value)| builder.with_config(key, value));
        let mut builder = builder.with_bucket_name(name);
        if let Some(federation) = default_credentials(&builder).map_or(Ok(None), |file| Federation::read(&file))? {
            builder = builder.with_credentials(Bearer::new(federation, |bearer| GcpCredential { bearer }));
        }
        let client =
            builder.with_retry(retry).with_http_connector(Connector).build().map_err(blame_google_credential)?;
        // One write a second for an object.
        Ok(Self {
            client: Arc::new(client),
            write_gap: Duration::from_secs(1),
            may_ignore_conditions: false,
            rights: "storage.objects.get, and storage.objects.create and storage.objects.delete to write",
        })
    }
}

/// `object_store` reads a key or a file of credentials as it builds the client, and does not say where it came from.
fn blame_google_credential(error: object_store::Error) -> String {
    let reason = reason(error);
    match GOOGLE_CREDENTIALS.into_iter().find(|name| variable(name).is_some()) {
        Some(name) if reason.contains("credential") || reason.contains("service account") => {
            format!("{name} cannot be used: {reason}")
        }
        _ => reason,
    }
}

/// The file of Google's default credentials, unless another credential comes first.
fn default_credentials(builder: &GoogleCloudStorageBuilder) -> Option<PathBuf> {
    let first = [GoogleConfigKey::BearerToken, GoogleConfigKey::ServiceAccount, GoogleConfigKey::ServiceAccountKey];
    if first.iter().any(|key| builder.get_config_value(key).is_some()) {
        return None;
    }
    let named = builder.get_config_value(&GoogleConfigKey::ApplicationCredentials).map(PathBuf::from);
    let (home, folder) = if cfg!(windows) { ("APPDATA", "gcloud") } else { ("HOME", ".config/gcloud") };
    named.or_else(|| Some(environment::path(home)?.join(folder).join("application_default_credentials.json")))
}
