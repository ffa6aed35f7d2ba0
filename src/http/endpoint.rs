use url::Url;

use crate::resource::Flaw;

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

pub fn check_endpoint(field: &str, text: &str) -> Option<Flaw> {
    parse_endpoint(text).err().map(|message| Flaw::new(field, message))
}
