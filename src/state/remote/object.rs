//! One object in a bucket, which is only ever replaced on the condition that it is as last seen.

use std::error::Error as _;
use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder, ExponentialBuilder, Retryable};
use hyper::body::Bytes;
use object_store::path::Path;
use object_store::{Attribute, Attributes, Error, GetOptions, PutMode, PutOptions, UpdateVersion};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::bucket::Bucket;
use crate::cloud_client::transport::StoreTime;
use crate::secret::redact;
use crate::units::seconds;

/// Any other 404 may be about the bucket, or come from a server that is no store at all.
const NO_SUCH_OBJECT: [&str; 2] = ["NoSuchKey", "BlobNotFound"];
const LONGEST_REASON: usize = 400;
/// What a read still gets in an interrupted run, which needs reads to save its outcomes and to give back its lock.
const LAST_READ: Duration = seconds(2);

pub struct Object {
    bucket: Bucket,
    path: Path,
    /// `None` while there is no such object.
    version: Option<UpdateVersion>,
    next_write: Instant,
    interrupt: CancellationToken,
}

pub struct Content {
    pub bytes: Bytes,
    /// Since it was written, by the store's clock, and so right to a second.
    pub age: Duration,
    version: UpdateVersion,
}

pub enum WriteError {
    /// Someone else has written it.
    Conflict,
    /// The write may or may not have happened.
    Failed(String),
}

fn backoff() -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(100)).with_max_delay(seconds(2)).with_jitter()
}

impl Object {
    pub fn new(bucket: Bucket, path: Path, interrupt: CancellationToken) -> Self {
        Self { bucket, path, version: None, next_write: Instant::now(), interrupt }
    }

    /// The object whose name is this one's and a suffix.
    pub fn beside(&self, suffix: &str) -> Self {
        let path = Path::parse(format!("{}.{suffix}", self.path)).expect("a suffix keeps a path valid");
        Self::new(self.bucket.clone(), path, self.interrupt.clone())
    }

    pub fn child(&self, name: &str) -> Self {
        let path = Path::parse(format!("{}/{name}", self.path)).expect("a plain name keeps a path valid");
        Self::new(self.bucket.clone(), path, self.interrupt.clone())
    }

    /// The names of the objects directly under this one's.
    pub async fn children(&self) -> Result<Vec<String>, String> {
        let listed =
            self.bucket.client.list_with_delimiter(Some(&self.path)).await.map_err(|error| self.explain(&error))?;
        Ok(listed.objects.iter().filter_map(|object| object.location.filename().map(String::from)).collect())
    }

    /// The next write is conditional on what this finds.
    pub async fn read(&mut self) -> Result<Option<Content>, String> {
        let again = |error: &Error| is_transient(error) && !self.interrupt.is_cancelled();
        let fetch = (|| self.fetch()).retry(backoff().with_max_times(3)).sleep(sleep).when(again);
        let content = fetch.await.map_err(|error| self.explain(&error))?;
        self.version = content.as_ref().map(|content| content.version.clone());
        Ok(content)
    }

    /// Tries for as long as `patience`, and calls `troubled` at each failure.
    /// No two writers may send the same bytes, as they are how a write whose reply was lost is recognised.
    pub async fn write(
        &mut self,
        bytes: Bytes,
        patience: Duration,
        troubled: &(dyn Fn() + Sync),
    ) -> Result<(), WriteError> {
        let deadline = Instant::now() + patience;
        let mut delays = backoff().without_max_times().build();
        loop {
            let mode = self.version.clone().map_or(PutMode::Create, PutMode::Update);
            let error = match self.put(bytes.clone(), mode).await {
                Ok(version) => break self.version = Some(version),
                Err(error) => error,
            };
            troubled();
            // Even a refusal may be the work of an earlier attempt, so only the object itself can tell.
            match self.fetch().await {
                Ok(Some(found)) if found.bytes == bytes => break self.version = Some(found.version),
                Ok(found) if found.as_ref().map(|found| &found.version) != self.version.as_ref() => {
                    return Err(WriteError::Conflict);
                }
                _ if !is_transient(&error) || Instant::now() >= deadline => {
                    return Err(WriteError::Failed(self.explain(&error)));
                }
                _ => sleep(delays.next().unwrap_or_default()).await,
            }
        }
        Ok(())
    }

    /// Whether the store accepts a create of this object, which exists and holds these bytes.
    pub async fn ignores_conditions(&mut self, bytes: Bytes) -> bool {
        if !self.bucket.may_ignore_conditions {
            return false;
        }
        self.put(bytes, PutMode::Create).await.map(|version| self.version = Some(version)).is_ok()
    }

    async fn put(&mut self, bytes: Bytes, mode: PutMode) -> Result<UpdateVersion, Error> {
        sleep_until(self.next_write).await;
        let attributes = Attributes::from_iter([(Attribute::ContentType, "application/json")]);
        let options = PutOptions { mode, attributes, ..PutOptions::default() };
        let outcome = self.bucket.client.put_opts(&self.path, bytes.into(), options).await;
        self.next_write = Instant::now() + self.bucket.write_gap;
        outcome.map(UpdateVersion::from)
    }

    async fn fetch(&self) -> Result<Option<Content>, Error> {
        let given_up = async {
            self.interrupt.cancelled().await;
            sleep(LAST_READ).await;
        };
        tokio::select! {
            content = self.get() => content,
            () = given_up => Err(Error::Generic { store: "state", source: "the run was interrupted".into() }),
        }
    }

    async fn get(&self) -> Result<Option<Content>, Error> {
        let reply = match self.bucket.client.get_opts(&self.path, GetOptions::default()).await {
            Err(error @ Error::NotFound { .. })
                if element(&error.to_string(), "Code").is_some_and(|code| NO_SUCH_OBJECT.contains(&code)) =>
            {
                return Ok(None);
            }
            reply => reply?,
        };
        let now = reply.extensions.get::<StoreTime>().map_or_else(SystemTime::now, |time| time.0);
        let age = now.duration_since(reply.meta.last_modified.into()).unwrap_or_default();
        let version = UpdateVersion { e_tag: reply.meta.e_tag.clone(), version: reply.meta.version.clone() };
        Ok(Some(Content { bytes: reply.bytes().await?, age, version }))
    }

    fn explain(&self, error: &Error) -> String {
        let root = std::iter::successors(error.source(), |error| (*error).source()).last();
        let text = redact(&root.map_or_else(|| error.to_string(), ToString::to_string));
        // Google's `Details` name the caller and the missing right.
        let message = element(&text, "Details").or_else(|| element(&text, "Message")?.lines().next());
        let said = match (element(&text, "Code"), message) {
            (Some(code), Some(message)) => format!("{code} ({})", message.trim_end_matches('.')),
            _ => text.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let advice = match error {
            Error::NotFound { .. } => "check the name and the endpoint, or create the bucket or container".into(),
            Error::PermissionDenied { .. } | Error::Unauthenticated { .. } => {
                format!("check the store's credentials and their rights, which must include {}", self.bucket.rights)
            }
            _ => "check the network, and the store's endpoint and credentials".into(),
        };
        format!("{}; {advice}", said.chars().take(LONGEST_REASON).collect::<String>())
    }
}

/// Whether trying again may help.
fn is_transient(error: &Error) -> bool {
    matches!(error, Error::Generic { .. } | Error::Precondition { .. } | Error::AlreadyExists { .. })
}

/// The text of an element in the XML of a store's error.
fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}
