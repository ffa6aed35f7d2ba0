//! One URL that is asked as it was given, with its last slash and its query, such as a token endpoint.

use reqwest::Method;
use url::{Position, Url};

use super::{Authenticator, Http, Request, Upload, parse_endpoint};
use crate::resource::{FieldError, ProviderError, Setup};
use crate::tls::Tls;

pub struct Link {
    http: Http,
    url: Url,
}

impl Link {
    pub fn new(setup: &Setup, url: &str, credential: impl Authenticator + 'static) -> Result<Self, ProviderError> {
        Self::with_tls(setup, url, credential, || Tls::of(&setup.settings))
    }

    pub fn with_tls(
        setup: &Setup,
        url: &str,
        credential: impl Authenticator + 'static,
        tls: impl FnOnce() -> Result<Tls, ProviderError>,
    ) -> Result<Self, ProviderError> {
        let url = parse(url).map_err(ProviderError::refused)?;
        Ok(Self { http: Http::with_tls(setup, &url[..Position::BeforePath], credential, tls)?, url })
    }

    pub fn get(&self) -> Request<'_> {
        self.http.follow(Method::GET, self.url.as_str())
    }

    /// Puts a file in a place that is its own, so that sending it again does no harm.
    pub fn upload<'a>(&'a self, method: Method, upload: &'a Upload) -> Request<'a> {
        Request { upload: Some(upload), ..self.http.follow(method, self.url.as_str()).reading() }
    }

    /// One that changes nothing, as a request for a token does not.
    pub fn post(&self) -> Request<'_> {
        self.http.follow(Method::POST, self.url.as_str()).reading()
    }
}

fn parse(text: &str) -> Result<Url, String> {
    let (endpoint, query) = text.trim().split_once('?').map_or((text, None), |(before, query)| (before, Some(query)));
    let mut url = parse_endpoint(endpoint)?;
    url.set_query(query);
    Ok(url)
}

pub fn check_link(field: &str, text: &str) -> Option<FieldError> {
    parse(text).err().map(|message| FieldError::new(field, message))
}
