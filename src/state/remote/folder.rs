//! The objects under one prefix, as a folder.

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use tokio::time::timeout;

use super::object::{Object, WriteError};
use crate::state::folder::{Folder, NAME_TAKEN};
use crate::units::{format_duration, seconds};

/// Nothing depends on these files, so a run does not wait long for them.
const PATIENCE: Duration = seconds(3);
const LONGEST: Duration = seconds(30);

pub struct RemoteFolder {
    pub url: String,
    pub prefix: Object,
}

async fn promptly<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    timeout(LONGEST, work).await.map_err(|_| format!("the store took more than {}", format_duration(LONGEST)))?
}

async fn write(mut object: Object, bytes: Vec<u8>) -> Result<(), String> {
    object.write(bytes.into(), PATIENCE, &|| ()).await.map_err(|error| match error {
        WriteError::Conflict => NAME_TAKEN.into(),
        WriteError::Failed(reason) => reason,
    })
}

#[async_trait]
impl Folder for RemoteFolder {
    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(promptly(self.prefix.child(name).read()).await?.map(|content| content.bytes.into()))
    }

    async fn add(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        promptly(write(self.prefix.child(name), bytes)).await
    }

    async fn replace(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        let mut object = self.prefix.child(name);
        promptly(object.read()).await?;
        promptly(write(object, bytes)).await
    }

    async fn names(&self) -> Result<Vec<String>, String> {
        promptly(self.prefix.children()).await
    }
}

impl fmt::Display for RemoteFolder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.url.fmt(f)
    }
}
