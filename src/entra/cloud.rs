//! Azure's separate clouds.

use schemars::JsonSchema;
use serde::Deserialize;

use super::variable;
use crate::resource::ProviderError;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Cloud {
    Public,
    UsGovernment,
    China,
}

impl Cloud {
    pub fn from_environment() -> Result<Self, ProviderError> {
        match variable(&["ARM_ENVIRONMENT"]).map(|name| name.to_ascii_lowercase()).as_deref() {
            None | Some("public" | "global") => Ok(Self::Public),
            Some("usgovernment") => Ok(Self::UsGovernment),
            Some("china") => Ok(Self::China),
            Some(other) => Err(ProviderError::refused(format!(
                "ARM_ENVIRONMENT is `{other}`; set it to public, usgovernment or china"
            ))),
        }
    }

    /// Where to sign in, unless `AZURE_AUTHORITY_HOST` says otherwise.
    pub fn login(self) -> String {
        let own = match self {
            Self::Public => "login.microsoftonline.com",
            Self::UsGovernment => "login.microsoftonline.us",
            Self::China => "login.chinacloudapi.cn",
        };
        let host = variable(&["AZURE_AUTHORITY_HOST"]).unwrap_or_else(|| own.to_owned());
        if host.contains("://") { host } else { format!("https://{host}") }
    }

    pub fn resource_manager(self) -> &'static str {
        match self {
            Self::Public => "https://management.azure.com",
            Self::UsGovernment => "https://management.usgovcloudapi.net",
            Self::China => "https://management.chinacloudapi.cn",
        }
    }

    pub fn storage_suffix(self) -> &'static str {
        match self {
            Self::Public => "core.windows.net",
            Self::UsGovernment => "core.usgovcloudapi.net",
            Self::China => "core.chinacloudapi.cn",
        }
    }
}
