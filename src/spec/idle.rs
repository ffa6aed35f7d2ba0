//! Keys that are valid and can have no effect. Whoever wrote one believes that it guards something.

use super::resource::{Resource, listed};
use super::rule::Rule;
use crate::resource::Identity;
use crate::yaml::{Diagnostic, Entry, Node};

pub fn keys(resources: &[Resource], rules: &[Rule]) -> Vec<Diagnostic> {
    let mut warnings: Vec<_> = resources.iter().flat_map(previously).collect();
    warnings.extend(rules.iter().flat_map(|rule| applies_to(rule, resources)));
    warnings.extend(resources.iter().flat_map(|resource| waive(resource, rules)));
    warnings
}

fn previously(resource: &Resource) -> Vec<Diagnostic> {
    let info = resource.kind.info();
    let written = listed(resource.envelope.get("previously"), &mut Vec::new());
    let warnings =
        written.iter().zip(&resource.previously).filter_map(|((text, span), earlier)| {
            let warning = |why: String| Diagnostic::at(span, format!("`previously` has no effect: {why}"));
            if earlier.kind != info.name && earlier.kind != info.family {
                let warning = warning(format!("`{text}` is not the address of {}", info.with_article()));
                Some(warning.help(format!("write `{}`, or `{}/{}`", earlier.name, info.name, earlier.name)))
            } else if info.identity == Identity::Name {
                let warning =
                    warning(format!("{} is known by its name on the server, which cannot change", info.with_article()));
                Some(warning.help(format!(
                    "remove it; to rename only the document, keep `name: {}` under `spec`",
                    earlier.name
                )))
            } else {
                (*earlier == resource.address)
                    .then(|| warning("it is this document's own address".into()).help("remove it"))
            }
        });
    warnings.collect()
}

/// One of several kinds may well have no resource yet.
fn applies_to(rule: &Rule, resources: &[Resource]) -> Vec<Diagnostic> {
    let patterns = rule.applies_to.iter().flatten();
    let fits = |pattern: &crate::address::Pattern| {
        let is_named = |it: &Resource| it.remote_address().is_some_and(|remote| pattern.matches(&remote));
        resources.iter().any(|resource| pattern.matches(&resource.address) || is_named(resource))
    };
    let covers_nothing = !patterns.clone().any(|(pattern, _)| fits(pattern));
    let idle =
        patterns.filter(|(pattern, _)| !fits(pattern) && (covers_nothing || !pattern.to_string().ends_with("/*")));
    let warning = |(pattern, span): &(_, _)| {
        Diagnostic::at(
            span,
            format!("`{pattern}` fits no resource in the specs, so the rule `{}` checks none by it", rule.name),
        )
        .help("an address is Kind/name or Kind/name@connection, and may hold `*`")
    };
    idle.map(warning).collect()
}

/// No error, since a rule may be among another environment's specs.
fn waive(resource: &Resource, rules: &[Rule]) -> Vec<Diagnostic> {
    let entries = resource.envelope.get("waive").map(Node::entries).unwrap_or_default();
    let warnings = entries.iter().filter_map(|Entry { key, key_span, .. }| {
        let warning = |why: String| Diagnostic::at(key_span, format!("this waiver has no effect: {why}"));
        match rules.iter().find(|rule| rule.name == *key) {
            Some(rule) if rule.waivable => None,
            Some(rule) => {
                Some(warning(format!("the rule `{key}` cannot be waived")).help(format!("it is at {}", rule.span)))
            }
            None => Some(
                warning(format!("there is no rule `{key}`")).suggesting(key, rules.iter().map(|it| it.name.as_str())),
            ),
        }
    });
    warnings.collect()
}
