//! Google's `external_account` file, which exchanges another issuer's token for one of Google's (AIP-4117).

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http::{FixedHeaders, Link, Token, TokenSource};
use crate::resource::{ProviderError, Setup};
use crate::secret::remember;
use crate::text_file;

const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

#[derive(Deserialize)]
struct Account {
    audience: String,
    subject_token_type: String,
    token_url: String,
    service_account_impersonation_url: Option<String>,
    workforce_pool_user_project: Option<String>,
    credential_source: Source,
}

#[derive(Deserialize)]
struct Source {
    /// Only a source on AWS has it, whose `url` is of another sort.
    environment_id: Option<String>,
    file: Option<PathBuf>,
    url: Option<String>,
    #[serde(default)]
    headers: HashMap<String, String>,
    #[serde(default)]
    format: Format,
}

#[derive(Default, Deserialize)]
struct Format {
    /// Given where the source holds JSON.
    subject_token_field_name: Option<String>,
}

enum Subject {
    File(PathBuf),
    Url(Box<Link>),
}

pub struct Federation {
    account: Account,
    subject: Subject,
    exchange: Link,
    impersonation: Option<Link>,
}

impl Federation {
    /// `None` for a file of any other type, or none, which is left to `object_store`.
    pub fn read(path: &Path) -> Result<Option<Self>, String> {
        let document = text_file::read(path).ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
        let Some(document) = document.filter(|document| document["type"] == "external_account") else {
            return Ok(None);
        };
        // Serde's own message may quote a secret.
        let account = Account::deserialize(document).map_err(|_| {
            ProviderError::refused(
                "it needs `audience`, `subject_token_type`, `token_url` and a sound `credential_source`",
            )
        });
        account.and_then(Self::new).map(Some).map_err(|error| format!("cannot use {}: {error}", path.display()))
    }

    fn new(account: Account) -> Result<Self, ProviderError> {
        let setup = Setup::without_connection();
        let link = |url: &str, headers| Link::new(&setup, url, FixedHeaders(headers));
        let subject = match &account.credential_source {
            Source { environment_id: None, file: Some(path), .. } => Subject::File(path.clone()),
            Source { environment_id: None, url: Some(url), headers, .. } => {
                headers.values().filter_map(|value| value.strip_prefix("Bearer ")).for_each(remember);
                let headers = HeaderMap::try_from(headers)
                    .map_err(|_| ProviderError::refused("its `headers` hold what HTTP cannot carry"))?;
                Subject::Url(Box::new(link(url, headers)?))
            }
            _ => {
                return Err(ProviderError::refused("only a `credential_source` that is a file or a URL is supported")
                    .advising("set GOOGLE_BEARER_TOKEN to what `gcloud auth print-access-token` prints"));
            }
        };
        let exchange = link(&account.token_url, HeaderMap::new())?;
        let impersonation = account.service_account_impersonation_url.as_ref().map(|url| link(url, HeaderMap::new()));
        Ok(Self { subject, exchange, impersonation: impersonation.transpose()?, account })
    }

    async fn subject_token(&self) -> Result<String, ProviderError> {
        let text = match &self.subject {
            Subject::File(path) => Token::read(path)?,
            Subject::Url(link) => String::from_utf8_lossy(&link.get().send().await?.body).trim().to_owned(),
        };
        let token = match &self.account.credential_source.format.subject_token_field_name {
            None => text,
            Some(field) => {
                let token = serde_json::from_str::<Value>(&text).unwrap_or_default()[field].as_str().map(String::from);
                token.ok_or_else(|| ProviderError::refused(format!("the `credential_source` gave no `{field}`")))?
            }
        };
        remember(&token);
        Ok(token)
    }
}

#[async_trait]
impl TokenSource for Federation {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Generated {
            access_token: String,
            expire_time: Timestamp,
        }

        let (account, subject) = (&self.account, self.subject_token().await?);
        let options = account.workforce_pool_user_project.as_ref().map(|id| json!({ "userProject": id }).to_string());
        let mut form = vec![
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
            ("audience", &account.audience),
            ("scope", SCOPE),
            ("subject_token_type", &account.subject_token_type),
            ("subject_token", &subject),
        ];
        form.extend(options.as_deref().map(|options| ("options", options)));
        let federated = Token::from_oauth(&self.exchange.post().form(&form).send().await?)?;
        let Some(impersonation) = &self.impersonation else { return Ok(federated) };
        remember(&federated.value);
        let request = impersonation.post().header("authorization", &format!("Bearer {}", federated.value));
        let Generated { access_token, expire_time } =
            request.json(&json!({ "scope": [SCOPE] })).send().await?.json()?;
        let lifetime = Timestamp::now().duration_until(expire_time).try_into().unwrap_or_default();
        Ok(Token { value: access_token, lifetime })
    }
}
