//! Seeded random input for the parsers that a spec goes through. `PROPTEST_CASES` makes a run longer.

use std::time::Duration;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

use crate::address::{Address, Pattern};
use crate::report::excerpt;
use crate::rules::Rules;
use crate::spec::{Expander, Severity, Specs, Variables};
use crate::units::{exact_duration, exact_size, format_duration, parse_duration, parse_size};
use crate::yaml::{Diagnostic, Node, Source, Span, Value, parse};

const YAML: &[&str] = &[
    "a",
    "é",
    "世",
    "🙂",
    "1",
    ": ",
    ":",
    "- ",
    "? ",
    ",",
    "[",
    "]",
    "{",
    "}",
    "\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "\t",
    "'",
    "\"",
    "\\",
    "#",
    " #",
    "&x ",
    "*x",
    "<<: ",
    "!t ",
    "!!str ",
    "|\n",
    ">-\n",
    "---\n",
    "...\n",
    "%",
    "%YAML 1.2\n",
    "~",
    "$(",
    ")",
    "\u{feff}",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{1b}",
];
const EXPRESSION: &[&str] = &[
    "$(",
    "$$(",
    "$",
    "(",
    ")",
    ".",
    "/",
    "@",
    " ",
    "é",
    "var.",
    "secret.",
    "each.",
    "key",
    "value",
    "A",
    "text",
    "map",
    "0",
    "loop",
    "$(var.text)",
    "$(secret.A)",
    "Kind/n.id",
];
const QUANTITY: &[&str] = &[
    "0",
    "1",
    "9",
    "999999999999",
    ".",
    ",",
    "-",
    "+",
    " ",
    "e",
    "é",
    "P",
    "T",
    ":",
    "ms",
    "ns",
    "s",
    "m",
    "h",
    "d",
    "w",
    "ago",
    "B",
    "KiB",
    "TB",
];
const CEL: &[&str] = &[
    "spec",
    ".partitions",
    ".config",
    "name",
    "fields",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "'",
    "'é'",
    "\\",
    "0",
    "1",
    "-",
    "9223372036854775807",
    "1u",
    "1.5",
    "+",
    "/",
    "%",
    "==",
    "<",
    " in ",
    "&&",
    "!",
    "?",
    ":",
    ",",
    ".",
    "has(",
    "size(",
    "int(",
    ".all(x,",
    "x",
    ".matches(",
    ".substring(",
    ".charAt(",
    "null",
    "b'",
    "\n",
];

const CONNECTION: &str = "kind: Connection
name: main
spec: { type: kafka-rest, endpoint: 'http://127.0.0.1:9', cluster_id: lkc-a, api_secret: $(secret.S) }
---
";
const SPECS: &str = "kind: Preset
name: p
spec: { config: &c { retention.ms: 7d, segment.bytes: 1GiB }, partitions: 1 }
---
kind: KafkaTopic
name: $(each.key)
for_each: { a: { n: 1 }, b: { n: 2 } }
preset: p
wait: { timeout: 5m }
spec:
  partitions: $(each.value.n)
---
kind: KafkaAcl
name: app
depends_on: [KafkaTopic/b@main]
spec:
  principal: User:é
  rules:
    - { resource: topic, name: $(KafkaTopic/a.name), operations: [read] }
";

fn soup(tokens: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(tokens), 0..most).prop_map(|tokens| tokens.concat())
}

/// Its strings hold no expression and do not look like numbers, which `to_json` would change.
fn data() -> impl Strategy<Value = Json> {
    let text = || soup(YAML, 4).prop_map(|text| format!("x{text}").replace('$', ""));
    let leaf =
        prop_oneof![text().prop_map(Json::from), any::<i64>().prop_map(Json::from), any::<bool>().prop_map(Json::from)];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Json::from),
            btree_map(text(), inner, 0..4).prop_map(Json::from_iter)
        ]
    })
}

fn assert_showable(problems: &[Diagnostic]) {
    for problem in problems {
        let shown = crate::report::style::plain(&excerpt::render(problem, Severity::Error));
        assert!(shown.starts_with("error: ") && !shown.contains(|it: char| it.is_control() && it != '\n'), "{shown:?}");
    }
}

fn load(text: &str) -> Result<Specs, Vec<Diagnostic>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{CONNECTION}{text}")).unwrap();
    Specs::load(&[file.path().to_owned()], &Variables::default(), &crate::providers::registry())
}

fn expand(text: &str) -> (Node, Vec<Diagnostic>) {
    let mut problems = Vec::new();
    let mut variables = Variables::default();
    let defined =
        parse(&Source::new("vars", "{ text: A, map: { A: [é] }, loop: $(var.loop)$(var.loop) }"), &mut problems);
    variables.define_all(defined.first());
    let mut node = Node::new(&Span::new(&Source::new("spec", text), 0..text.len()), Value::Scalar(text.to_owned()));
    Expander::new(&variables, None, &mut problems).expand(&mut node);
    (node, problems)
}

#[test]
fn the_specs_that_are_mutated_below_are_valid() {
    assert_eq!(load(SPECS).unwrap().resources.len(), 3);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_parses_to_nodes_or_problems_with_sound_positions(text in soup(YAML, 24)) {
        let mut problems = Vec::new();
        for document in parse(&Source::new("f", text), &mut problems) {
            prop_assert!(!document.any(&mut |node| node.span.source.text.get(node.span.range()).is_none()));
            prop_assert!(!problems.is_empty() || !matches!(document.value, Value::Broken));
        }
        Diagnostic::tidy(&mut problems);
        assert_showable(&problems);
    }

    #[test]
    fn data_written_as_json_or_by_another_yaml_library_is_read_back(data in data()) {
        // That library follows YAML 1.1, where these two characters end a line.
        let yaml = serde_yaml::to_string(&data).unwrap();
        for text in [data.to_string(), yaml].into_iter().filter(|text| !text.contains(['\u{85}', '\u{2028}'])) {
            let mut problems = Vec::new();
            let read: Vec<_> = parse(&Source::new("f", &text), &mut problems).iter().map(Node::to_json).collect();
            prop_assert!(problems.is_empty(), "{problems:?} in {text}");
            prop_assert_eq!(read, [data.clone()], "{}", text);
        }
    }

    #[test]
    fn damaged_specs_load_or_say_why_not(edits in vec((any::<Index>(), 0..8usize, soup(YAML, 3)), 1..4)) {
        let mut text = SPECS.to_owned();
        for (place, length, replacement) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &replacement);
        }
        if let Err(problems) = load(&text) {
            prop_assert!(problems.iter().all(|problem| problem.span.is_some()) && !problems.is_empty(), "{problems:?}");
            assert_showable(&problems);
        }
    }

    #[test]
    fn an_expression_is_broken_exactly_when_a_problem_is_reported(text in soup(EXPRESSION, 12)) {
        let (node, problems) = expand(&text);
        prop_assert_eq!(node.any(&mut |node| matches!(node.value, Value::Broken)), !problems.is_empty());
    }

    #[test]
    fn escaped_text_expands_to_itself(text in soup(EXPRESSION, 12)) {
        let (node, _) = expand(&text.replace("$(", "$$("));
        prop_assert_eq!(node.as_str(), Some(text.as_str()));
    }

    #[test]
    fn any_rule_is_refused_or_judged(check in soup(CEL, 8)) {
        let rule = serde_json::json!({ "kind": "Rule", "name": "r", "spec": { "check": check, "message": "m" } });
        let problems = match load(&format!("{SPECS}---\n{rule}")) {
            Ok(specs) => Rules::new(&specs, None).specs().iter().map(crate::rules::Violation::to_problem).collect(),
            Err(problems) => problems,
        };
        assert_showable(&problems);
    }

    #[test]
    fn an_address_is_read_back_and_matches_itself(name in soup(EXPRESSION, 6), connection in "[a-z-]{1,4}") {
        let address = Address { kind: "Kind".into(), name: format!("n{name}"), connection };
        prop_assert_eq!(&Address::try_from(address.to_string()).unwrap(), &address);
        for text in [address.to_string(), address.short()] {
            prop_assert!(text.parse::<Pattern>().unwrap().matches(&address));
        }
    }

    #[test]
    fn text_that_is_read_as_an_address_is_printed_the_same(text in soup(EXPRESSION, 8)) {
        prop_assert!(Address::try_from(text.clone()).ok().is_none_or(|address| address.to_string() == text));
    }

    #[test]
    fn a_quantity_that_is_accepted_has_a_unit_and_is_never_rounded_to_nothing(text in soup(QUANTITY, 6)) {
        let is_zero = !text.contains(['1', '9']);
        if let Ok(duration) = parse_duration(&text) {
            prop_assert!(text.trim() == "0" || text.contains(char::is_alphabetic), "{text}");
            prop_assert_eq!(duration.as_millis() == 0, is_zero, "{}", text);
        }
        if let Ok(size) = parse_size(&text) {
            prop_assert_eq!(size == 0, is_zero, "{}", text);
        }
    }

    #[test]
    fn printed_quantities_are_read_back(count in 1..30_000u64, scale in select(&[1, 1000, 1024, 60_000, 1 << 20, 86_400_000][..])) {
        let count = count * scale;
        let duration = Duration::from_millis(count);
        prop_assert_eq!(parse_size(&exact_size(count)), Ok(count));
        prop_assert_eq!(parse_duration(&exact_duration(count)), Ok(duration));
        prop_assert!((duration / 2..=duration).contains(&parse_duration(&format_duration(duration)).unwrap()));
    }
}
