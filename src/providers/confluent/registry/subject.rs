//! The names of subjects. `:.staging:orders` is `orders` in the context `.staging`.

/// The default context, whose settings are the registry's own.
pub const REGISTRY: &str = ":.:";

/// As the registry reports it, which is without `:.:` for the default context.
pub fn canonical(name: &str) -> &str {
    name.strip_prefix(":.:").filter(|rest| !is_qualified(rest)).unwrap_or(name)
}

pub fn is_qualified(name: &str) -> bool {
    name.starts_with(":.")
}

/// The context with its colons, which is empty for the default one, and the name within it.
pub fn split(name: &str) -> (&str, &str) {
    let name = canonical(name);
    match name.strip_prefix(":.") {
        Some(rest) => name.split_at(rest.find(':').map_or(name.len(), |colon| colon + 3)),
        None => ("", name),
    }
}

/// `staging` of `:.staging:`, if the name is that of a whole context.
pub fn context_name(name: &str) -> Option<&str> {
    name.strip_prefix(":.")?.strip_suffix(':').filter(|context| !context.contains(':'))
}

pub fn is_internal(name: &str) -> bool {
    split(name).1.starts_with("_confluent")
}

/// The subject that a reference in `referrer` means. Without a context of its own, it is in the referrer's.
pub fn resolve(reference: &str, referrer: &str) -> String {
    match split(reference) {
        ("", name) => format!("{}{name}", split(referrer).0),
        _ => reference.to_owned(),
    }
}

/// The others are reserved, or would reach the settings of a whole context.
pub fn is_valid(name: &str) -> bool {
    let (context, within) = split(name);
    !matches!(within, "" | "." | ".." | "*" | "__GLOBAL" | "__EMPTY")
        && !matches!(context, ":.__GLOBAL:" | ":.:")
        && !within.starts_with(":*:")
        && !name.contains(char::is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_in_its_referrers_context_unless_it_names_another() {
        for (reference, referrer, meant) in [
            ("a", "b", "a"),
            (":.:a", "b", "a"),
            ("a:1", ":.team:b", ":.team:a:1"),
            (":.other:a", ":.team:b", ":.other:a"),
        ] {
            assert_eq!(resolve(reference, referrer), meant);
        }
    }

    #[test]
    fn a_context_alone_is_no_subject() {
        for name in [":.team:", ":.team", ":.:", ":.", ":*:a", ":.__GLOBAL:a", ":.team:__GLOBAL", ":.::.team:a"] {
            assert!(!is_valid(name), "{name}");
        }
        assert!([":.team:a", ":.:a", ":a", "a:.b:", "é"].into_iter().all(is_valid));
    }
}
