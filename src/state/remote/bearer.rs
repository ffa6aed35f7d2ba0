//! Hands the program's own tokens to `object_store`.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use object_store::{CredentialProvider, Error};

use crate::clock::Clock;
use crate::http::{RenewingBearer, TokenSource};
use crate::resource::Cause;

pub struct Bearer<S, C> {
    tokens: RenewingBearer<S>,
    credential: fn(String) -> C,
}

impl<S: TokenSource, C> Bearer<S, C> {
    pub fn new(source: S, credential: fn(String) -> C) -> Arc<Self> {
        Arc::new(Self { tokens: RenewingBearer::new(source, Clock::new(1.0)), credential })
    }
}

impl<S, C> fmt::Debug for Bearer<S, C> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Bearer")
    }
}

#[async_trait]
impl<S: TokenSource, C> CredentialProvider for Bearer<S, C> {
    type Credential = C;

    async fn get_credential(&self) -> object_store::Result<Arc<C>> {
        match self.tokens.token().await {
            Ok(token) => Ok(Arc::new((self.credential)(token))),
            Err(error) if error.cause == Cause::Denied => {
                Err(Error::Unauthenticated { path: String::new(), source: error.into() })
            }
            Err(error) => Err(Error::Generic { store: "state", source: error.into() }),
        }
    }
}
