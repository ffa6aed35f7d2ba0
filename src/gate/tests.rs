use super::*;
use crate::address::{Address, Pattern};

fn address(name: &str) -> Address {
    format!("KafkaTopic/{name}@k").try_into().unwrap()
}

type Row = (&'static str, Purpose, Reading, fn(&mut Case), &'static str);

fn holding(staying: &[&str], unknown: Option<&str>) -> Contents {
    Contents::Read { staying: staying.iter().map(ToString::to_string).collect(), unknown: unknown.map(address) }
}

fn terms(allow_data_loss: bool, only_if_unused: bool) -> Option<Terms> {
    Some(Terms { allow_data_loss, only_if_unused, ..Terms::default() })
}

/// Decided with `--exclude KafkaTopic/spared --allow-data-loss KafkaTopic/scratch`.
#[rustfmt::skip]
fn table() -> Vec<Row> {
    use Purpose::*;
    use Reading::*;
    vec![
        ("ours, released and empty", Delete, Present, |_| {}, "delete"),
        ("excluded", Delete, Present, |case| case.address = address("spared"), "excluded"),
        ("excluded under an old address", Delete, Present, |case| case.other_addresses = vec![address("spared")], "excluded"),
        ("an excluded predecessor", Finish, Present, |case| case.address = address("spared"), "excluded"),
        ("an excluded release", Release, Unread, |case| case.address = address("spared"), "excluded"),
        ("out of reach", Delete, Unread, |_| {}, "orphan"),
        ("unreadable", Delete, Unreadable("403".into()), |_| {}, "unknown"),
        ("an unreadable grant", Revoke, Unreadable("403".into()), |case| case.is_grant = true, "unknown"),
        ("absent in one read", Delete, AbsentOnce, |_| {}, "unknown"),
        ("absent in two", Delete, AbsentTwice, |case| case.holds_data = true, "forget"),
        ("a grant that reads as absent", Delete, AbsentTwice, |case| case.is_grant = true, "delete"),
        ("just created", Delete, Settling, |_| {}, "delete"),
        ("just created, with data", Delete, Settling, |case| case.holds_data = true, "blocked"),
        ("vanished, and made again", Supersede, AbsentTwice, |case| case.protected = true, "forget"),
        ("back since the plan", Supersede, Present, |_| {}, "unknown"),
        ("a refused create", Withdraw, NeverCreated, |_| {}, "forget"),
        ("a create in doubt", Withdraw, Settling, |_| {}, "unknown"),
        ("released unread", Release, Unread, |case| case.protected = true, "forget"),
        ("not what its intent asked for", Delete, Present, |case| case.unlike_intent = Some("region".into()), "blocked"),
        ("changed since its delete", Delete, Present, |case| case.changed_since_delete = true, "orphan"),
        ("named in a field", Delete, Present, |case| case.named_by = Some(Mention::InField(address("b"))), "blocked"),
        ("named, and gone", Delete, AbsentTwice, |case| case.named_by = Some(Mention::InField(address("b"))), "forget"),
        ("within another document", Delete, Present, |case| case.named_by = Some(Mention::Within(address("b"))), "orphan"),
        ("under a second URL", Delete, Present, |case| case.named_by = Some(Mention::ElsewhereAs(address("b"))), "orphan"),
        ("perhaps renamed", Finish, Present, |case| case.named_by = Some(Mention::Possibly(address("b"))), "unknown"),
        ("protected", Delete, Present, |case| case.protected = true, "blocked"),
        ("protected, and gone", Delete, AbsentTwice, |case| case.protected = true, "blocked"),
        ("protected from a replace", Replace, Present, |case| case.protected = true, "blocked"),
        ("the predecessor of a protected key", Finish, Present, |case| case.protected = true, "delete"),
        ("a key without its secret", Discard, Present, |case| case.contents = Contents::Unasked, "delete"),
        ("data", Replace, Present, |case| case.holds_data = true, "blocked"),
        ("data that may go", Delete, Present, |case| (case.holds_data, case.address) = (true, address("scratch")), "delete"),
        ("the server's own protection", Delete, Present, |case| case.undeletable = Some("locked".into()), "blocked"),
        ("contents not asked for", Delete, Present, |case| case.contents = Contents::Unasked, "ask"),
        ("contents unreadable", Replace, Present, |case| case.contents = Contents::Unreadable("403".into()), "unknown"),
        ("contents that stay", Delete, Present, |case| case.contents = holding(&["theirs"], None), "blocked"),
        ("contents that are unknown", Delete, Present, |case| case.contents = holding(&[], Some("inner")), "unknown"),
        ("removed with its data", Delete, Present, |case| (case.holds_data, case.terms) = (true, terms(true, false)), "delete"),
        ("removed, and holding data", Delete, Present, |case| (case.holds_data, case.terms) = (true, terms(false, false)), "blocked"),
        ("removed if unused, and used", Delete, Present, |case| case.terms = terms(true, true), "blocked"),
        ("removed if unused, and unused", Delete, Present, |case| (case.unused, case.terms) = (true, terms(true, true)), "delete"),
        ("removed if unused, and gone", Delete, AbsentTwice, |case| case.terms = terms(true, true), "forget"),
        ("kept, and protected", Release, Unread, |case| (case.protected, case.terms) = (true, terms(false, false)), "blocked"),
        ("removed on either connection", Delete, Present, |case| {
            case.terms = Some(Terms { connections: ["k", "l"].map(String::from).into(), ..Terms::default() });
        }, "blocked"),
        ("used by what is unknown", Delete, Present, |case| case.unknown_user = Some(address("user")), "unknown"),
    ]
}

fn wrong_rows(conditions: &[(&str, Condition)]) -> Vec<String> {
    let patterns = |text: &str| [text.parse::<Pattern>().unwrap()];
    let flags = Flags { excludes: &patterns("KafkaTopic/spared"), allow_data_loss: &patterns("KafkaTopic/scratch") };
    let wrong = table().into_iter().filter_map(|(name, purpose, reading, vary, expected)| {
        let mut case =
            Case { contents: holding(&[], None), ..Case::new(purpose, &address("a"), "lkc-1", "a", reading) };
        vary(&mut case);
        let decided = match decide_by(conditions, &case, flags) {
            Decision::Delete(_) => "delete",
            Decision::Forget(_) => "forget",
            Decision::Keep(Hold::Excluded) => "excluded",
            Decision::Keep(Hold::Orphan(_)) => "orphan",
            Decision::Keep(Hold::Unknown(_)) => "unknown",
            Decision::Keep(Hold::Blocked(_)) => "blocked",
            Decision::Keep(Hold::NeedsContents) => "ask",
        };
        (decided != expected).then(|| format!("{name}: {decided}, not {expected}"))
    });
    wrong.collect()
}

#[test]
fn each_case_is_decided_as_the_table_says() {
    assert_eq!(wrong_rows(&CONDITIONS), Vec::<String>::new());
}

#[test]
fn the_table_fails_without_any_one_condition() {
    for (dropped, _) in CONDITIONS {
        let rest: Vec<_> = CONDITIONS.into_iter().filter(|(name, _)| *name != dropped).collect();
        assert!(!wrong_rows(&rest).is_empty(), "no row needs `{dropped}`");
    }
}

#[test]
fn a_permit_covers_its_own_record_and_no_shared_entry() {
    let mut case = Case::new(Purpose::Revoke, &address("a"), "lkc-1", "a", Reading::Present);
    case.entries = [("own", false), ("shared", true)].map(|(path, shared)| Entry { path: path.into(), shared }).into();
    let Decision::Delete(permit) = decide(&case, Flags::default()) else { panic!("it was held") };
    assert_eq!(permit.entries(), ["own"]);
    assert!(permit.answered().covers("KafkaTopic", "a") && !permit.answered().covers("KafkaTopic", "b"));
}
