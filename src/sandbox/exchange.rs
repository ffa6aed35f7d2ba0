//! A request and a reply, as the simulated vendors see them.

use hyper::HeaderMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

pub struct Request {
    pub method: String,
    /// Where the client believes that it is sending, such as `https://api.confluent.cloud`.
    pub origin: String,
    /// Percent-encoded.
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    /// A form becomes an object of strings. Anything else that is not JSON is null.
    pub body: Value,
    segments: Vec<String>,
}

impl Request {
    pub fn new(method: &str, origin: &str, target: &str, headers: HeaderMap, body: Value) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        Self {
            method: method.to_ascii_uppercase(),
            origin: origin.to_owned(),
            path: path.to_owned(),
            query: query.to_owned(),
            headers,
            body,
            segments: segments.map(|segment| percent_decode_str(segment).decode_utf8_lossy().into_owned()).collect(),
        }
    }

    /// The path's segments, decoded.
    pub fn route(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub fn host(&self) -> &str {
        self.origin.split_once("://").map_or(&self.origin, |(_, host)| host)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        url::form_urlencoded::parse(self.query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: String::new() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::typed(status, "application/json", body.to_string())
    }

    pub fn html(status: u16, title: &str) -> Self {
        Self::typed(
            status,
            "text/html",
            format!("<html><head><title>Error {status} {title}</title></head><body><h2>{title}</h2></body></html>"),
        )
    }

    pub fn typed(status: u16, content_type: &str, body: String) -> Self {
        Self { body, ..Self::empty(status) }.with_header("content-type", content_type)
    }

    pub fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}
