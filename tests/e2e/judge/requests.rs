//! Compares what two clients sent to make the same objects.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// For each object, each field's values. The order of a list is not compared.
type Sent = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

const NAMES: [&str; 12] = [
    "/key/kind",
    "/display_name",
    "/spec/display_name",
    "/group_name",
    "/filter_name",
    "/role_name",
    "/topic_name",
    "/source_topic_name",
    "/name",
    "/version",
    "/spec/version",
    "/operation",
];

/// Each as `METHOD path name: field: theirs | ours`, with `-` for what is not sent.
pub fn differences(theirs: &[Value], ours: &[Value]) -> Vec<String> {
    let (theirs, ours) = (sent(theirs), sent(ours));
    let mut found = Vec::new();
    for object in theirs.keys().chain(ours.keys()).collect::<BTreeSet<_>>() {
        let (Some(theirs), Some(ours)) = (theirs.get(object), ours.get(object)) else {
            found.push(format!("{object}: only {}", if ours.contains_key(object) { "ours" } else { "theirs" }));
            continue;
        };
        for field in theirs.keys().chain(ours.keys()).collect::<BTreeSet<_>>() {
            let shown = |values: &BTreeSet<String>| Vec::from_iter(values.clone()).join(", ");
            let [theirs, ours] = [theirs, ours].map(|side| side.get(field).map_or("-".into(), shown));
            found.extend((theirs != ours).then(|| format!("{object}: {field}: {theirs} | {ours}")));
        }
    }
    found
}

fn name_in(body: &Value) -> &str {
    NAMES.iter().find_map(|pointer| body.pointer(pointer)?.as_str()).unwrap_or_default()
}

fn sent(traffic: &[Value]) -> Sent {
    let writes = || traffic.iter().filter(|line| line["acted"] == true);
    // Objects are made in any order, so an id is replaced by its object's name.
    let mut names = BTreeMap::new();
    for line in writes() {
        let (name, reply) = (name_in(&line["request"]), &line["reply"]);
        let gateway = reply.pointer("/spec/gateway/id").filter(|_| reply["kind"] == "Network");
        for id in [reply.get("id"), reply.get("upload_id"), gateway].into_iter().flatten().filter_map(Value::as_str) {
            names.insert(id, format!("<{} {name}>", id.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-')));
        }
    }
    let hosts = names.iter().filter_map(|(id, name)| Some((format!("pkc-{}", id.strip_prefix("lkc-")?), name)));
    let longest_first: Vec<_> = names.iter().rev().map(|(id, name)| (id.to_string(), name)).chain(hosts).collect();
    let named = |text: &str| longest_first.iter().fold(text.to_owned(), |text, (id, name)| text.replace(id, name));

    let mut all = Sent::new();
    for line in writes() {
        let text = |key: &str| line[key].as_str().unwrap();
        let object = format!("{} {} {}", text("method"), named(text("path")), name_in(&line["request"]));
        let query = url::form_urlencoded::parse(text("query").as_bytes());
        let mut found: Vec<_> = query.map(|(key, value)| (format!("?{key}"), value.into_owned())).collect();
        leaves(&line["request"], "", &mut found);
        let fields = all.entry(object.trim().to_owned()).or_default();
        for (field, value) in found {
            fields.entry(field).or_default().insert(named(&value));
        }
    }
    all
}

/// An empty value counts as none, and so do the links that Go's types force into a reference.
pub fn leaves(value: &Value, path: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::Object(pair) if pair.contains_key("value") && value["name"].is_string() => {
            leaves(&value["value"], &format!("{path}/{}", name_in(value)), found);
        }
        Value::Object(fields) => {
            let is_link = |key: &str| fields.contains_key("id") && ["related", "resource_name"].contains(&key);
            for (key, field) in fields.iter().filter(|(key, _)| !is_link(key)) {
                leaves(field, &format!("{path}/{key}"), found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| leaves(item, path, found)),
        Value::Null => {}
        _ if value == "" => {}
        // We mark a key's description, to find the key again after a lost reply.
        Value::String(text) if text.contains("[reconcile:") => {
            leaves(&text.split("[reconcile:").next().unwrap().trim().into(), path, found);
        }
        _ => found.push((path.to_owned(), value.to_string().replace('"', "'"))),
    }
}
