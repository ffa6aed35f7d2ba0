//! A scope names the place that an object lives in. A record may name it more loosely than its connection does now.

use url::Url;

/// Whether `scope` is the place that `recorded` names, or lies within it.
pub fn is_within(scope: &str, recorded: &str) -> bool {
    scope == recorded || wider(scope) == Some(recorded) || (recorded.contains("://") && canonical(recorded) == scope)
}

/// `confluent-cloud` for `confluent-cloud/ORGANISATION`. Format 1 of the state knew only the former.
pub fn wider(scope: &str) -> Option<&str> {
    scope.split_once('/').map(|(wider, _)| wider).filter(|wider| !wider.ends_with(':'))
}

/// A URL in one spelling, and anything else as it is.
pub fn canonical(scope: &str) -> String {
    let url = Url::parse(scope.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map_or_else(|| scope.to_owned(), |url| url.as_str().trim_end_matches('/').to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_is_within_its_other_spellings_and_its_wider_form_only() {
        for (scope, recorded, within) in [
            ("confluent-cloud/a", "confluent-cloud", true),
            ("confluent-cloud/a", "confluent-cloud/b", false),
            ("confluent-cloud", "confluent-cloud/a", false),
            ("https://registry.invalid", "https://Registry.invalid:443/", true),
            ("https://registry.invalid/team", "https://registry.invalid", false),
            ("https://registry.invalid", "https://registry.invalid:8443", false),
            ("lkc-12", "lkc-1", false),
        ] {
            assert_eq!(is_within(scope, recorded), within, "{scope} in {recorded}");
        }
    }
}
