use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::resource::FieldError;

/// All but a URL's unreserved characters. Servers give the others meanings of their own: Jetty ends a name at `;`.
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A base URL from a spec.
pub fn parse_endpoint(text: &str) -> Result<Url, String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
    match url {
        None => Err("an endpoint is a URL that starts with https:// or http://".into()),
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("an endpoint cannot hold a user or a password; the connection has fields for them".into())
        }
        Some(url) if url.query().is_some() || url.fragment().is_some() => {
            Err("an endpoint cannot hold `?` or `#`".into())
        }
        Some(url) => Ok(url),
    }
}

/// An endpoint in the one spelling that a state records.
pub fn canonical_endpoint(text: &str) -> Option<String> {
    parse_endpoint(text).ok().map(|url| crate::scope::canonical(url.as_str()))
}

pub fn check_endpoint(field: &str, text: &str) -> Option<FieldError> {
    parse_endpoint(text).err().map(|message| FieldError::new(field, message))
}

/// The endpoint's path, followed by these names.
pub(super) fn with_segments(endpoint: &Url, segments: &[&str]) -> Result<Url, String> {
    let mut path = endpoint.path().to_owned();
    for segment in segments {
        // No escape protects these.
        if matches!(*segment, "" | "." | "..") {
            return Err(format!("`{segment}` cannot be part of a URL's path"));
        }
        path.extend((!path.ends_with('/')).then_some('/'));
        path.extend(utf8_percent_encode(segment, ESCAPED));
    }
    let mut url = endpoint.clone();
    url.set_path(&path);
    Ok(url)
}

/// A link from a reply, whole or relative, provided that it stays on the endpoint's origin.
pub(super) fn resolve_link(endpoint: &Url, link: &str) -> Result<Url, String> {
    let url = endpoint.join(link).map_err(|_| "the server's reply links to something that is no URL".to_owned())?;
    if url.origin() == endpoint.origin() && url.username().is_empty() && url.password().is_none() {
        return Ok(url);
    }
    Err(format!(
        "the reply from {} links to {}, where no credentials are sent; set the endpoint to the server's own address",
        endpoint.origin().ascii_serialization(),
        url.origin().ascii_serialization()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_keeps_only_unreserved_characters() {
        let path = |base, name| with_segments(&parse_endpoint(base).unwrap(), &["a", name]).map(String::from);
        for (name, escaped) in [
            ("x-1._~", "x-1._~"),
            ("x;old=1,2", "x%3Bold%3D1%2C2"),
            ("x:y@z+*", "x%3Ay%40z%2B%2A"),
            ("../x\\?#", "..%2Fx%5C%3F%23"),
            ("%2e%2e", "%252e%252e"),
            ("x\t\né", "x%09%0A%C3%A9"),
        ] {
            for base in ["https://api.invalid/v3", "https://api.invalid/v3/"] {
                assert_eq!(path(base, name), Ok(format!("https://api.invalid/v3/a/{escaped}")));
            }
        }
        assert!(["", ".", ".."].iter().all(|name| path("https://api.invalid", name).is_err()));
    }

    #[test]
    fn links_stay_on_the_origin() {
        let endpoint = parse_endpoint("https://api.invalid/v3").unwrap();
        for link in ["https://API.invalid:443/v3/things?marker=a", "/v3/things?marker=a"] {
            assert_eq!(resolve_link(&endpoint, link).unwrap().as_str(), "https://api.invalid/v3/things?marker=a");
        }
        for link in ["http://api.invalid/", "https://api.invalid:8443/", "//other.invalid/", "https://me@api.invalid/"]
        {
            assert!(resolve_link(&endpoint, link).is_err(), "{link}");
        }
    }
}
