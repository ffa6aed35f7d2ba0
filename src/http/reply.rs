use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::resource::{Cause, ProviderError};
use crate::secret::redact;

const LONGEST_MESSAGE: usize = 1000;

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// The request, as messages name it.
    pub(super) request: String,
    pub(super) to_write: bool,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T, ProviderError> {
        serde_json::from_slice(&self.body).map_err(|error| {
            // Serde's own message quotes values, which may be secrets.
            let place = format!("line {}, column {}", error.line(), error.column());
            self.unexpected(&format!("is not what this API returns ({place})"))
        })
    }

    /// For a 2xx reply that is not the expected, complete document. `problem` follows "the reply to GET /path".
    pub fn unexpected(&self, problem: &str) -> ProviderError {
        unusable_reply(self.to_write, format!("the reply to {} {problem}; check the endpoint", self.request))
    }

    /// A proxy's login or maintenance page also comes with a 200, and says nothing about what the server did.
    pub(super) fn into_success(self) -> Result<Self, ProviderError> {
        if self.to_write && !self.body.trim_ascii().is_empty() {
            self.json::<IgnoredAny>()?;
        }
        Ok(self)
    }

    /// Classifies by status alone, since an error's body may be HTML.
    pub(super) fn into_error(self) -> ProviderError {
        let cause = match self.status {
            401 | 403 => Cause::Denied,
            429 => Cause::Unreachable,
            408 | 500 | 502.. if self.to_write => Cause::OutcomeUnknown,
            408 | 500 | 502.. => Cause::Unreachable,
            _ => Cause::Refused,
        };
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let first = |pointers: &[&str]| {
            pointers.iter().find_map(|pointer| match body.pointer(pointer)? {
                Value::String(text) if !text.is_empty() => Some(text.clone()),
                Value::Number(number) => Some(number.to_string()),
                _ => None,
            })
        };
        let said = first(&["/message", "/error/message", "/errors/0/detail", "/error_description", "/error"]);
        let said = said.map(|said| [vec![&*said], causes(&body["error"])].concat().join(" "));
        let said = redact(&said.unwrap_or_else(|| without_markup(&redact(&String::from_utf8_lossy(&self.body)))));
        let said: String =
            said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect();
        let message = match said.trim_end_matches('.') {
            "" => format!("HTTP {} from {}", self.status, self.request),
            said => format!("{said} (HTTP {} from {})", self.status, self.request),
        };
        let code = first(&["/error_code", "/error/code", "/errors/0/code", "/code"]);
        ProviderError { status: Some(self.status), code, ..ProviderError::new(cause, message) }
    }
}

/// The innermost messages of Azure's nested `details`, which say what was wrong.
fn causes(error: &Value) -> Vec<&str> {
    let mut found = Vec::new();
    for detail in error["details"].as_array().into_iter().flatten() {
        let inner = causes(detail);
        found.extend(detail["message"].as_str().filter(|_| inner.is_empty()));
        found.extend(inner);
    }
    found
}

/// It has no status and no code, so that nobody takes it for a refusal or for absence.
pub(super) fn unusable_reply(to_write: bool, message: String) -> ProviderError {
    ProviderError::new(if to_write { Cause::OutcomeUnknown } else { Cause::Unreachable }, message)
}

/// A page's title, or plain text as it is.
fn without_markup(body: &str) -> String {
    match body.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")) {
        Some((title, _)) => title.to_owned(),
        None if body.trim_start().starts_with('<') => String::new(),
        None => body.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(to_write: bool, body: &str) -> Reply {
        Reply { status: 200, headers: HeaderMap::new(), body: body.into(), request: "PUT /a".into(), to_write }
    }

    #[test]
    fn a_write_succeeds_only_with_json_or_nothing() {
        for body in ["", "\r\n", "{}", "[1]", "3", "\"FULL\"", "null"] {
            assert!(reply(true, body).into_success().is_ok(), "{body}");
        }
        for body in ["<html>Sign in</html>", "OK", "{\"name\":", "{}<html>", "\0"] {
            let cause = reply(true, body).into_success().err().map(|error| error.cause);
            assert_eq!(cause, Some(Cause::OutcomeUnknown), "{body}");
        }
    }

    #[test]
    fn another_document_is_neither_a_refusal_nor_absence() {
        for body in ["", "<html>", "{\"error_code\":404}", "[\"a\","] {
            for (to_write, cause) in [(false, Cause::Unreachable), (true, Cause::OutcomeUnknown)] {
                let error = reply(to_write, body).json::<Vec<String>>().unwrap_err();
                assert_eq!((error.cause, error.status, error.code), (cause, None, None), "{body}");
            }
        }
    }
}
