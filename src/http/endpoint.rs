use url::Url;

use crate::resource::FieldError;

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
    parse_endpoint(text).ok().map(|url| url.as_str().trim_end_matches('/').to_owned())
}

pub fn check_endpoint(field: &str, text: &str) -> Option<FieldError> {
    parse_endpoint(text).err().map(|message| FieldError::new(field, message))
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
