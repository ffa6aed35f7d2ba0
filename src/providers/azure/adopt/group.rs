use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::group::ResourceGroup;
use crate::resource::{Adoptable, Draft, ProviderError};

#[async_trait]
impl Adoptable for ResourceGroup {
    /// A group with `managedBy` belongs to a service, such as AKS.
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let groups = arm.groups().await?;
        Ok(groups.iter().filter(|group| text(group, "/managedBy").is_none()).map(draft).collect())
    }
}

/// Azure and Terraform describe a group in the same words.
pub fn draft(group: &Value) -> Draft {
    Draft::new(name_of(group), json!({ "location": group["location"], "tags": group["tags"] }))
}
