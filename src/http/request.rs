use std::sync::Mutex;

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderValue};
use url::Url;

use super::{Http, Reply, Upload};
use crate::resource::ProviderError;

type Receiver<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

/// A request under construction. Anything but a GET counts as a write, unless it is marked as reading.
#[must_use]
pub struct Request<'a> {
    pub(super) http: &'a Http,
    pub(super) method: Method,
    pub(super) url: Result<Url, ProviderError>,
    pub(super) headers: HeaderMap,
    pub(super) body: Option<(&'static str, Vec<u8>)>,
    pub(super) upload: Option<&'a Upload>,
    pub(super) writes: bool,
    pub(super) retries: bool,
    pub(super) receiver: Option<Mutex<Receiver<'a>>>,
}

impl<'a> Request<'a> {
    pub(super) fn new(http: &'a Http, method: Method, url: Result<Url, ProviderError>) -> Self {
        Self {
            http,
            writes: method != Method::GET,
            method,
            url,
            headers: HeaderMap::new(),
            body: None,
            upload: None,
            retries: true,
            receiver: None,
        }
    }

    /// `name` is in lower case. It replaces a usual header, such as `accept` or `content-type`.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        match HeaderValue::try_from(value) {
            Ok(value) => drop(self.headers.insert(name, value)),
            Err(_) => {
                self.url = Err(ProviderError::refused(format!("the header `{name}` holds what HTTP cannot carry")))
            }
        }
        self
    }

    /// Ends the path with a custom method, as in `configs:alter`. A colon inside a segment would be escaped.
    pub fn verb(mut self, verb: &str) -> Self {
        if let Ok(url) = &mut self.url {
            url.set_path(&format!("{}:{verb}", url.path()));
        }
        self
    }

    pub fn url(&self) -> Result<&str, ProviderError> {
        self.url.as_ref().map(Url::as_str).map_err(ProviderError::clone)
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        if let Ok(url) = &mut self.url {
            url.query_pairs_mut().append_pair(name, value);
        }
        self
    }

    pub fn json(self, body: &serde_json::Value) -> Self {
        Self { body: Some(("application/json", body.to_string().into_bytes())), ..self }
    }

    pub fn form(self, fields: &[(&str, &str)]) -> Self {
        let encoded = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        Self { body: Some(("application/x-www-form-urlencoded", encoded.into_bytes())), ..self }
    }

    /// It changes nothing, whatever its method, so a plan may send it and it may be repeated.
    pub fn reading(self) -> Self {
        Self { writes: false, ..self }
    }

    /// Any failure but a 429 is returned at once.
    pub fn once(self) -> Self {
        Self { retries: false, ..self }
    }

    /// Hands the body of a 2xx reply over as it arrives, and leaves it out of the `Reply`. So that no piece comes twice, it is sent `once`.
    pub fn streaming(self, receiver: Receiver<'a>) -> Self {
        Self { receiver: Some(Mutex::new(receiver)), ..self.once() }
    }

    /// A 2xx reply, or an error that carries the status and the vendor's code.
    pub async fn send(self) -> Result<Reply, ProviderError> {
        Box::pin(self.http.send(&self)).await
    }
}
