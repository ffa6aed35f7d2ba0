//! Where the tokens for OAUTHBEARER come from.

use std::path::PathBuf;

use async_trait::async_trait;

use super::msk::Signer;
use crate::http::{Link, Token, TokenSource};
use crate::resource::ProviderError;
use crate::secret::Text;
use crate::units::minutes;

pub const CLIENT_CREDENTIALS: &str = "client_credentials";

pub enum Tokens {
    Given(Field),
    Granted(Box<Grant>),
    Signed(Signer),
}

pub enum Field {
    Text(Text),
    /// A secret that someone else renews, so it is read each time.
    File(PathBuf),
}

/// A form that is posted to a token endpoint.
pub struct Grant {
    endpoint: Link,
    form: Vec<(&'static str, Field)>,
}

impl Grant {
    pub fn new(endpoint: Link, grant_type: &str) -> Self {
        Self { endpoint, form: vec![("grant_type", Field::Text(grant_type.into()))] }
    }

    pub fn with(mut self, name: &'static str, value: Option<impl Into<Field>>) -> Self {
        self.form.extend(value.map(|value| (name, value.into())));
        self
    }
}

impl From<String> for Field {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl Field {
    fn value(&self) -> Result<String, ProviderError> {
        Ok(match self {
            Self::Text(text) => text.reveal()?.to_owned(),
            Self::File(path) => Token::read(path)?,
        })
    }
}

#[async_trait]
impl TokenSource for Tokens {
    async fn fetch(&self) -> Result<Token, ProviderError> {
        match self {
            Self::Given(token) => Ok(Token { value: token.value()?, lifetime: minutes(1) }),
            // A signature is worth nothing once the credentials behind it have run out, and costs nothing to renew.
            Self::Signed(signer) => Ok(Token { value: signer.token().await?, lifetime: minutes(1) }),
            Self::Granted(grant) => {
                let values = grant.form.iter().map(|(_, field)| field.value()).collect::<Result<Vec<_>, _>>()?;
                let form = Vec::from_iter(grant.form.iter().zip(&values).map(|((name, _), value)| (*name, &**value)));
                Token::from_oauth(&grant.endpoint.post().form(&form).send().await?)
            }
        }
    }
}
