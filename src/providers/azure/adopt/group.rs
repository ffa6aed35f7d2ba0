use std::collections::HashSet;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{import_by_id, site};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::group::ResourceGroup;
use crate::resource::{Adoptable, Conversion, Draft, Import, ProviderError, Released, TerraformState};

const TYPE: &str = "azurerm_resource_group";

#[async_trait]
impl Adoptable for ResourceGroup {
    /// A group with `managedBy` belongs to a service, such as AKS.
    async fn discover(&self, arm: &Arm, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let groups = arm.list(&arm.root().join(&["resourceGroups"])).await?;
        Ok(groups.iter().filter(|group| text(group, "/managedBy").is_none()).map(draft).collect())
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&[TYPE], |instance| {
            instance.require("name")?;
            Ok((site(instance)?, draft(&instance.attributes)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(TYPE, released)
    }
}

/// Azure and Terraform describe a group in the same words.
fn draft(group: &Value) -> Draft {
    Draft::new(name_of(group), json!({ "location": group["location"], "tags": group["tags"] }))
}
