//! The credentials of a named AWS profile. The AWS command line resolves it, as only that knows every kind of profile.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use object_store::CredentialProvider;
use object_store::aws::AwsCredential;
use serde::Deserialize;
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::secret::remember;
use crate::units::{format_duration, seconds};
use crate::{environment, text_file};

const LONGEST_WAIT: Duration = seconds(60);
const RENEW_BEFORE: SignedDuration = SignedDuration::from_mins(2);

#[derive(Debug)]
pub struct Profile {
    name: String,
    /// With the time at which they expire.
    current: Mutex<Option<(Arc<AwsCredential>, Timestamp)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Exported {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
    expiration: Option<Timestamp>,
}

impl Profile {
    pub fn new(name: String) -> Self {
        Self { name, current: Mutex::default() }
    }

    async fn export(&self) -> Result<Exported, String> {
        let mut command = Command::new(environment::program("aws"));
        command.args(["configure", "export-credentials", "--format", "process", "--profile", &self.name]);
        let output = timeout(LONGEST_WAIT, command.stdin(Stdio::null()).kill_on_drop(true).output())
            .await
            .map_err(|_| format!("`aws` gave no answer in {}", format_duration(LONGEST_WAIT)))?
            .map_err(|error| format!("cannot run `aws`: {error}"))?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).trim().to_owned());
        }
        let printed = text_file::decode(&output.stdout).ok();
        printed.and_then(|text| serde_json::from_str(&text).ok()).ok_or_else(|| "`aws` printed no credentials".into())
    }
}

#[async_trait]
impl CredentialProvider for Profile {
    type Credential = AwsCredential;

    async fn get_credential(&self) -> object_store::Result<Arc<AwsCredential>> {
        let mut current = self.current.lock().await;
        if let Some((credential, expiry)) = &*current
            && Timestamp::now().duration_until(*expiry) > RENEW_BEFORE
        {
            return Ok(Arc::clone(credential));
        }
        let Exported { access_key_id, secret_access_key, session_token, expiration } =
            self.export().await.map_err(|reason| object_store::Error::Generic {
                store: "S3",
                source: format!("the profile `{}` gave no credentials: {reason}", self.name).into(),
            })?;
        session_token.iter().chain([&secret_access_key]).for_each(|secret| remember(secret));
        let credential =
            Arc::new(AwsCredential { key_id: access_key_id, secret_key: secret_access_key, token: session_token });
        *current = Some((Arc::clone(&credential), expiration.unwrap_or(Timestamp::MAX)));
        Ok(credential)
    }
}
