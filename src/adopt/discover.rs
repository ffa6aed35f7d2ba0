//! `adopt --discover`: asks every connection what it holds.

use std::collections::HashSet;

use futures::future::join_all;
use wildmatch::WildMatch;

use super::intake::{Intake, Outcome, Standing};
use crate::address::Pattern;
use crate::engine::{Engine, Selection};
use crate::resource::Cause;
use crate::spec::ConnectionSpec;
use crate::yaml::Diagnostic;

pub async fn discover<'e>(engine: &'e Engine<'e>, selection: &'e Selection) -> Result<Intake<'e>, Vec<Diagnostic>> {
    let kinds_on = |connection: &ConnectionSpec| {
        let mut kinds = engine.registry.adoptable_kinds();
        kinds.retain(|(_, kind)| {
            let info = kind.info();
            info.connections.contains(&connection.connection_type.name())
                && is_wanted(selection, info.name, &connection.name)
        });
        kinds
    };
    let resources = engine.observe_unrecorded().await?;
    let mut intake = Intake::new(engine, selection, &resources);
    let scopes = engine.scopes(&resources);
    let wanted = engine.specs.connections.values().filter(|connection| !kinds_on(connection).is_empty());
    let opened = join_all(wanted.map(async |connection| (connection, scopes.open(connection).await))).await;

    for (connection, opened) in opened.iter().filter(|(connection, _)| scopes.scope(connection).is_none()) {
        if let Ok(Ok((_, scope))) = opened {
            intake.taken.add_declared(engine, &connection.name, scope);
        }
    }

    let mut searches = Vec::new();
    let mut searched = HashSet::new();
    for (connection, opened) in opened {
        let name = &connection.name;
        match opened? {
            Ok((clients, scope)) => {
                for (adoptable, kind) in kinds_on(connection) {
                    if searched.insert((scope.clone(), kind.info().name)) {
                        let managed = intake.taken.all(&scope, kind.info());
                        searches.push((name, scope.clone(), clients.clone(), adoptable, kind, managed));
                    }
                }
            }
            Err(error) if error.cause == Cause::Refused => {
                return Err(vec![Diagnostic::at(
                    &connection.name_node.span,
                    format!("the connection `{name}`: {error}"),
                )]);
            }
            Err(error) => intake.outcomes.push(Outcome::of(format!("*@{name}"), Standing::Unknown(error.message))),
        }
    }
    let listings = searches.iter().map(|(_, _, clients, adoptable, _, managed)| adoptable.discover(clients, managed));
    for ((connection, scope, _, adoptable, kind, _), listing) in searches.iter().zip(join_all(listings).await) {
        match listing {
            Ok(mut drafts) => {
                drafts.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
                for mut draft in drafts {
                    let obstacle = draft.unread.take().map(Standing::Unknown);
                    intake.offer(*kind, connection, Some(scope.clone()), draft, obstacle);
                }
            }
            Err(error) => {
                let kind = kind.info().name;
                let is_named = selection.targets.iter().any(|pattern| pattern.to_string().starts_with(kind));
                let is_beyond_rights = error.cause == Cause::Denied && adoptable.needs_further_right() && !is_named;
                let standing = if is_beyond_rights { Standing::Skipped } else { Standing::Unknown };
                intake.outcomes.push(Outcome::of(format!("{kind}/*@{connection}"), standing(error.message)));
            }
        }
    }
    Ok(intake)
}

/// Whether any address of this kind on this connection can be selected, so that no other is asked for.
fn is_wanted(selection: &Selection, kind: &str, connection: &str) -> bool {
    // Whether the pattern fits kind and connection, and then whether it takes every name.
    let fit = |pattern: &Pattern| {
        let text = pattern.to_string();
        let (short, on) = text.rsplit_once('@').unwrap_or((&text, "*"));
        let (kinds, names) = match (short.split_once('/'), short.split_once('*')) {
            (Some((kinds, names)), _) => (kinds.to_owned(), names),
            (None, start) => (format!("{}*", start.unwrap_or_default().0), start.map_or("", |(_, rest)| rest)),
        };
        let fits = WildMatch::new(&kinds).matches(kind) && WildMatch::new(on).matches(connection);
        fits.then_some(matches!(names, "" | "*"))
    };
    (selection.targets.is_empty() || selection.targets.iter().any(|pattern| fit(pattern).is_some()))
        && !selection.excludes.iter().any(|pattern| fit(pattern) == Some(true))
}
