//! The paging that Confluent's control plane, Flink and Tableflow have in common.

use std::collections::HashSet;

use url::Url;

use crate::http::{PageCount, Request};
use crate::resource::{Cause, ProviderError};

pub const LARGEST_PAGE: &str = "100";

/// How far one listing has come.
#[derive(Default)]
pub struct Pages {
    path: String,
    count: PageCount,
    token: Option<String>,
    tokens: HashSet<String>,
    names: HashSet<String>,
}

impl Pages {
    pub fn of(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    /// Makes a request for the list one for its next page.
    pub fn next<'r>(&mut self, request: Request<'r>) -> Result<Request<'r>, ProviderError> {
        self.count.turn(&self.path)?;
        Ok(self.token.iter().fold(request, |request, token| request.query("page_token", token)))
    }

    pub fn on_failure(&self, error: ProviderError) -> ProviderError {
        self.count.on_failure(error)
    }

    /// An object may be on two pages, if the list has changed meanwhile.
    pub fn is_new(&mut self, name: &str) -> bool {
        self.names.insert(name.to_owned())
    }

    /// Takes a page's link to the next. Only its token is kept, so that credentials never follow a URL from a reply.
    pub fn go_on(&mut self, link: Option<&str>) -> Result<bool, ProviderError> {
        let Some(link) = link else { return Ok(false) };
        self.token = token_in(link).filter(|token| self.tokens.insert(token.clone()));
        let stuck =
            || ProviderError::new(Cause::Unreachable, format!("the list of /{} leads to no new page", self.path));
        self.token.as_ref().map(|_| true).ok_or_else(stuck)
    }
}

fn token_in(link: &str) -> Option<String> {
    let link = Url::parse(link).ok()?;
    link.query_pairs().find(|(name, _)| name == "page_token").map(|(_, token)| token.into_owned())
}
