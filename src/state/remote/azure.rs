//! The account and the credential of a state in Blob Storage.

use std::path::Path;

use object_store::azure::{AzureConfigKey as Setting, AzureCredential, MicrosoftAzureBuilder};

use super::bearer::Bearer;
use crate::cloud_client::settings::{self, Form, Key};
use crate::entra::{Cloud, Given, SignIn, variable};
use crate::resource::{ProviderError, Setup};
use crate::secret::Text;

const STORAGE: &str = "https://storage.azure.com";

/// The names that Azure's hosts and command line and Terraform's backend use, where `object_store`'s own are not set.
const ALIASES: [(&str, Setting); 8] = [
    ("IDENTITY_ENDPOINT", Setting::MsiEndpoint),
    ("AZURE_STORAGE_ACCOUNT", Setting::AccountName),
    ("AZURE_STORAGE_KEY", Setting::AccessKey),
    ("ARM_ACCESS_KEY", Setting::AccessKey),
    ("ARM_SAS_TOKEN", Setting::SasKey),
    ("ARM_CLIENT_ID", Setting::ClientId),
    ("ARM_CLIENT_SECRET", Setting::ClientSecret),
    ("ARM_TENANT_ID", Setting::AuthorityId),
];

pub fn builder() -> Result<MicrosoftAzureBuilder, String> {
    let settings = settings::all()?.into_iter();
    let mut builder =
        settings.fold(MicrosoftAzureBuilder::new(), |builder, (key, value)| builder.with_config(key, value));
    // `object_store` reads this one itself.
    settings::one("AZURITE_BLOB_STORAGE_URL", Form::Url)?;
    for (alias, key) in ALIASES {
        if builder.get_config_value(&key).is_none()
            && let Some(value) = settings::one(alias, key.form())?
        {
            builder = builder.with_config(key, value);
        }
    }
    let account = builder.get_config_value(&Setting::AccountName);
    let account = account.ok_or("set AZURE_STORAGE_ACCOUNT_NAME to the storage account that holds it")?;
    if builder.get_config_value(&Setting::Endpoint).is_none() && !is_on(&builder, Setting::UseFabricEndpoint) {
        let suffix = Cloud::from_environment().map_err(|error| error.message)?.storage_suffix();
        builder = builder.with_endpoint(format!("https://{account}.blob.{suffix}"));
    }
    with_credential(builder)
}

fn is_on(builder: &MicrosoftAzureBuilder, switch: Setting) -> bool {
    let value = builder.get_config_value(&switch).unwrap_or_default().to_ascii_lowercase();
    ["1", "true", "on", "yes", "y"].contains(&value.as_str())
}

/// A credential that is meant for storage alone comes first. Without one, it signs in as an `azure` connection does.
fn with_credential(builder: MicrosoftAzureBuilder) -> Result<MicrosoftAzureBuilder, String> {
    let has = |settings: &[Setting]| settings.iter().any(|setting| builder.get_config_value(setting).is_some());
    let is_named = builder.get_config_value(&Setting::CredentialType).is_some_and(|named| named != "auto");
    let needs_none = is_on(&builder, Setting::UseEmulator) || is_on(&builder, Setting::SkipSignature);
    if is_named || needs_none || has(&[Setting::Token, Setting::AccessKey, Setting::FabricSessionToken]) {
        return Ok(builder);
    }
    if has(&[Setting::SasKey]) {
        return Ok(builder.with_config(Setting::CredentialType, "sas_token"));
    }
    if has(&[Setting::ObjectId, Setting::MsiResourceId]) {
        return Ok(builder);
    }
    let sign_in = sign_in().map_err(|error| format!("cannot sign in: {error}"))?;
    Ok(builder.with_credentials(Bearer::new(sign_in, AzureCredential::BearerToken)))
}

/// Where Microsoft's variables hold a whole application, Terraform's may name another one for the provider.
fn sign_in() -> Result<SignIn, ProviderError> {
    let is_whole = |proof| variable(&["AZURE_CLIENT_ID"]).and(variable(&[proof])).is_some();
    let token_file = variable(&["AZURE_FEDERATED_TOKEN_FILE"]).filter(|_| is_whole("AZURE_FEDERATED_TOKEN_FILE"));
    let is_microsofts = token_file.is_some() || is_whole("AZURE_CLIENT_SECRET");
    let own = |name: &str| {
        let microsofts = || variable(&[&format!("AZURE_{name}")]).filter(|_| is_microsofts);
        variable(&[&format!("AZURE_STORAGE_{name}")]).or_else(microsofts)
    };
    let tenant = own("TENANT_ID").or_else(|| own("AUTHORITY_ID")).or_else(|| variable(&["AZURE_AUTHORITY_ID"]));
    let (tenant, client) = (tenant.map(Text::from), own("CLIENT_ID").map(Text::from));
    let secret = own("CLIENT_SECRET").map(Text::secret);
    let given = Given {
        tenant: tenant.as_ref(),
        client: client.as_ref(),
        secret: secret.as_ref(),
        assertion_file: token_file.as_deref().map(Path::new),
        ..Given::default()
    };
    let login = own("AUTHORITY_HOST").map_or_else(|| Cloud::from_environment().map(Cloud::login), Ok)?;
    SignIn::or_as_the_machine(&given, &Setup::without_connection(), &login, STORAGE)
}
