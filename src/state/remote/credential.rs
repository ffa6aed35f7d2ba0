//! Says which credential a store is reached with. No store tells its caller who that is.

use object_store::azure::AzureConfigKey as Azure;
use object_store::gcp::GoogleConfigKey as Google;

use super::azure;
use crate::cloud_client::{aws, settings};
use crate::environment::variable;

/// Follows "signs in as". `None` for a file.
pub fn credential_for(location: &str) -> Option<String> {
    match location.split_once("://")?.0 {
        "s3" => Some(aws::identity(None)),
        "az" => {
            let builder = azure::builder().ok()?;
            let given = [
                (Azure::Token, "the holder of a bearer token"),
                (Azure::AccessKey, "the holder of the account's key"),
                (Azure::SasKey, "the holder of a shared access signature"),
            ];
            let given = given.into_iter().find(|(setting, _)| builder.get_config_value(setting).is_some());
            Some(given.map_or("an identity in Microsoft Entra", |(_, who)| who).into())
        }
        "gs" => {
            let set = settings::all::<Google>().ok()?;
            let has = |wanted: Google| set.iter().any(|(setting, _)| *setting == wanted);
            let has_account =
                has(Google::ServiceAccount) || has(Google::ServiceAccountKey) || variable("SERVICE_ACCOUNT").is_some();
            Some(match has(Google::BearerToken) {
                true => "the holder of a bearer token".into(),
                false if has_account => "the service account whose key is given".into(),
                false => "whoever Google's default credentials name".into(),
            })
        }
        _ => None,
    }
}
