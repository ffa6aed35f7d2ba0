//! Each reason to keep an object and its record. The first that applies is the one that the user is told.

use super::case::{Case, Contents, Flags, Hold, Mention, Purpose, Reading};
use crate::address::Pattern;
use crate::words::{shell_word, some_of};

pub type Condition = fn(&Case, Flags) -> Option<Hold>;

pub const CONDITIONS: [(&str, Condition); 18] = [
    ("excluded", excluded),
    ("ambiguous", ambiguous),
    ("unread", unread),
    ("absent_once", absent_once),
    ("not_proven_gone", not_proven_gone),
    ("perhaps_created", perhaps_created),
    ("not_proven_ours", not_proven_ours),
    ("perhaps_a_later_object", perhaps_a_later_object),
    ("named", named),
    ("protected", protected),
    ("loses_data", loses_data),
    ("undeletable", undeletable),
    ("contents_unreadable", contents_unreadable),
    ("contents_stay", contents_stay),
    ("contents_unknown", contents_unknown),
    ("in_use", in_use),
    ("used_by_unknown", used_by_unknown),
    ("contents_unasked", contents_unasked),
];

fn excluded(case: &Case, flags: Flags) -> Option<Hold> {
    let mut addresses = case.other_addresses.iter().chain([&case.address]);
    addresses.any(|address| Pattern::any_matches(flags.excludes, address)).then_some(Hold::Excluded)
}

fn ambiguous(case: &Case, _: Flags) -> Option<Hold> {
    let connections = Vec::from_iter(case.terms.as_ref()?.connections.iter().map(String::as_str));
    (connections.len() > 1).then(|| {
        let (short, connections) = (case.address.short(), connections.join(" and "));
        Hold::Blocked(format!(
            "{short} is recorded on {connections}; add `@` and the connection in the `Removed` document"
        ))
    })
}

fn unread(case: &Case, _: Flags) -> Option<Hold> {
    match &case.reading {
        _ if case.purpose == Purpose::Release => None,
        Reading::Unread if case.awaits_connection => Some(Hold::Orphan(
            "its connection uses something that is still to be made, so it is kept until a later apply".into(),
        )),
        Reading::Unread => Some(Hold::Orphan(format!(
            "no connection in the specs reaches {}, so it is kept; `reconcile state forget` drops the record",
            case.scope
        ))),
        Reading::Unreadable(reason) => Some(Hold::Unknown(reason.clone())),
        _ => None,
    }
}

fn absent_once(case: &Case, _: Flags) -> Option<Hold> {
    let doubted = case.reading == Reading::AbsentOnce && !case.is_grant && case.purpose != Purpose::Release;
    doubted.then(|| Hold::Unknown("one read lacked it, and no second read confirmed that".into()))
}

fn not_proven_gone(case: &Case, _: Flags) -> Option<Hold> {
    (case.purpose == Purpose::Supersede && case.reading != Reading::AbsentTwice)
        .then(|| Hold::Unknown("the object in its record may still exist; plan again".into()))
}

fn perhaps_created(case: &Case, _: Flags) -> Option<Hold> {
    (case.purpose == Purpose::Withdraw && case.reading != Reading::NeverCreated)
        .then(|| Hold::Unknown("the server may have created it".into()))
}

fn not_proven_ours(case: &Case, _: Flags) -> Option<Hold> {
    let path = case.unlike_intent.as_ref().filter(|_| case.sends_delete())?;
    Some(Hold::Blocked(format!(
        "its `{path}` is not what the interrupted create asked for, so it may be someone else's; if it is yours, declare it and \
         run `reconcile adopt`, and otherwise run `reconcile state forget {}`",
        shell_word(&case.address)
    )))
}

fn perhaps_a_later_object(case: &Case, _: Flags) -> Option<Hold> {
    (case.changed_since_delete && case.purpose == Purpose::Delete).then(|| {
        Hold::Orphan(format!(
            "an earlier run sent its delete, and its settings are other now, so it may be a later object and is kept; \
             `reconcile state forget {}` drops the record",
            shell_word(&case.address)
        ))
    })
}

fn named(case: &Case, _: Flags) -> Option<Hold> {
    let forget = || format!("reconcile state forget {}", shell_word(&case.address));
    Some(match case.named_by.as_ref()? {
        Mention::Possibly(other) => {
            Hold::Unknown(format!("it may be {other} under an earlier address, which could not be read"))
        }
        _ if !case.sends_delete() => return None,
        Mention::InField(other) => Hold::Blocked(format!(
            "other resources still name it, such as {other}; change or delete those, or let go of it with `{}`",
            forget()
        )),
        Mention::Within(other) => {
            Hold::Orphan(format!("{other} declares it now, so it is kept; `{}` drops this record", forget()))
        }
        Mention::ElsewhereAs(other) => Hold::Orphan(format!(
            "it seems to be the same object as {other}, so it is kept; `{} --scope {}` drops this record",
            forget(),
            shell_word(&case.scope)
        )),
    })
}

/// The run that retired an object, or sent its delete, had passed this condition and the next.
fn is_new_removal(case: &Case) -> bool {
    matches!(case.purpose, Purpose::Delete | Purpose::Replace)
}

fn protected(case: &Case, _: Flags) -> Option<Hold> {
    (case.protected && (is_new_removal(case) || (case.purpose == Purpose::Release && case.terms.is_some())))
        .then(|| Hold::Blocked("it is protected; to lift that, declare it with `protect: false` and apply".into()))
}

fn loses_data(case: &Case, flags: Flags) -> Option<Hold> {
    let loses = case.holds_data && is_new_removal(case) && case.sends_delete();
    let is_accepted = case.terms.as_ref().is_some_and(|terms| terms.allow_data_loss);
    (loses && !is_accepted && !Pattern::any_matches(flags.allow_data_loss, &case.address)).then(|| {
        let way = match case.terms {
            Some(_) => "give its `Removed` document `allow_data_loss: true`".to_owned(),
            None => format!("pass --allow-data-loss {}", shell_word(&case.address)),
        };
        Hold::Blocked(format!("deleting it loses its data; to accept that, {way}"))
    })
}

fn undeletable(case: &Case, _: Flags) -> Option<Hold> {
    case.undeletable.clone().filter(|_| case.sends_delete()).map(Hold::Blocked)
}

fn contents_unreadable(case: &Case, _: Flags) -> Option<Hold> {
    let Contents::Unreadable(reason) = &case.contents else { return None };
    Some(Hold::Unknown(format!("what it holds could not be read: {reason}")))
}

fn contents_stay(case: &Case, _: Flags) -> Option<Hold> {
    let Contents::Read { staying, .. } = &case.contents else { return None };
    let names = some_of(staying);
    (!staying.is_empty()).then(|| match case.held_by_referrers {
        true => Hold::Blocked(format!("the server keeps it while it is referred to by {names}; delete those first")),
        false => Hold::Blocked(format!("deleting it would take {names} with it; delete or move those first")),
    })
}

fn contents_unknown(case: &Case, _: Flags) -> Option<Hold> {
    let Contents::Read { unknown: Some(inner), .. } = &case.contents else { return None };
    Some(Hold::Unknown(format!("it is kept, as it holds {inner}, which is unknown")))
}

fn in_use(case: &Case, _: Flags) -> Option<Hold> {
    let is_asked = case.terms.as_ref().is_some_and(|terms| terms.only_if_unused) && case.purpose == Purpose::Delete;
    let was_looked_at = matches!(case.contents, Contents::Read { .. }) || case.reading == Reading::Settling;
    (is_asked && was_looked_at && case.sends_delete() && !case.unused)
        .then(|| Hold::Blocked("it is removed `only_if_unused`, and it is in use or that cannot be read".into()))
}

fn used_by_unknown(case: &Case, _: Flags) -> Option<Hold> {
    let user = case.unknown_user.as_ref().filter(|_| matches!(case.purpose, Purpose::Delete | Purpose::Finish))?;
    Some(Hold::Unknown(format!("it is kept, as {user}, which is unknown, may need it")))
}

fn contents_unasked(case: &Case, _: Flags) -> Option<Hold> {
    let may_hold = matches!(case.purpose, Purpose::Delete | Purpose::Replace | Purpose::Finish);
    (may_hold && case.reading == Reading::Present && case.contents == Contents::Unasked).then_some(Hold::NeedsContents)
}
