//! What `access` prints.

use serde_json::{Value, json};

use super::json::document;
use super::style::{BAD, CAUTION, FAINT, GOOD, STRONG, paint};
use super::tables::{paragraph, table};
use crate::access::{Answer, Line, Question, Source};
use crate::resource::grant::{ALL, ANY, Grant, operations_on};
use crate::words::{counted, inert};

pub fn json(answer: &Answer) -> Value {
    let grant = |Line { grant, source }: &Line| {
        let mut object = json!({
            "principal": grant.principal,
            "operations": grant.operations,
            "resource": grant.resource,
            "name": grant.name,
            "pattern": if grant.prefixed { "prefixed" } else { "literal" },
            "permission": if grant.denies { "deny" } else { "allow" },
            "source": if let Source::Declared(place) = source { Some(place) } else { None },
        });
        let host = Some(&grant.host).filter(|host| *host != ANY);
        let scope = grant.cluster.as_ref().filter(|_| answer.clusters.len() > 1);
        for (key, value) in [("host", host), ("role", grant.role.as_ref()), ("scope", scope)] {
            value.into_iter().for_each(|value| object[key] = value.as_str().into());
        }
        object
    };
    let grants: Vec<_> = answer.lines.iter().map(grant).collect();
    document(json!({ "grants": grants, "not_checked": answer.unread, "notes": answer.notes }))
}

pub fn text(question: &Question, answer: &Answer) -> String {
    let mut blocks = Vec::new();
    for lines in answer.lines.chunk_by(|one, next| one.grant.cluster == next.grant.cluster) {
        let cluster = lines[0].grant.cluster.as_ref();
        let heading = match cluster.map(|id| (id, answer.clusters.get(id).and_then(Option::as_ref))) {
            Some((id, Some(connection))) => format!("Cluster {id} (connection {connection})"),
            Some((id, None)) => format!("Cluster {id}"),
            None => "Outside any one cluster".to_owned(),
        };
        let rows = table(&["ACCESS", "PRINCIPAL", "ON", "SOURCE", "OPERATIONS"], lines.iter().map(cells).collect());
        blocks.push(format!("{}\n{rows}", paint(STRONG, heading)));
    }
    let unread = answer.unread.iter().map(|reason| paragraph(&paint(CAUTION, format!("Not read: {reason}"))));
    let notes = answer.notes.iter().map(|note| paragraph(&paint(FAINT, note)));
    let closing: Vec<_> = [paragraph(&summary(question, answer))].into_iter().chain(unread).chain(notes).collect();
    blocks.push(closing.join("\n"));
    blocks.join("\n\n")
}

fn cells(Line { grant, source }: &Line) -> Vec<String> {
    let Grant { principal, resource, name, operations, .. } = grant;
    let on = match resource.as_str() {
        "cluster" if grant.reaches("kafka-cluster") => "the cluster".to_owned(),
        "organization" => "the organisation".to_owned(),
        _ if grant.prefixed => format!("{resource} prefix {name}"),
        _ if name == ANY => format!("every {resource}"),
        _ => format!("{resource} {name}"),
    };
    let mut what = match operations.len() {
        0 => "not worked out".to_owned(),
        count if count > 1 && count == operations_on(resource).len() => ALL.to_owned(),
        _ => operations.join(", "),
    };
    what.extend((grant.host != ANY).then(|| format!(" from {}", grant.host)));
    what.extend(grant.role.as_ref().map(|role| format!(" (role {role})")));
    vec![
        if grant.denies { paint(BAD, "deny") } else { paint(GOOD, "allow") },
        inert(principal).into_owned(),
        inert(&on).into_owned(),
        match source {
            Source::Declared(place) => inert(place).into_owned(),
            Source::Orphan(address) => paint(CAUTION, format!("orphan {}", address.short())),
            Source::Unmanaged => paint(CAUTION, "unmanaged"),
        },
        inert(&what).into_owned(),
    ]
}

fn summary(Question { resource, principal, operation }: &Question, answer: &Answer) -> String {
    let mut about = String::new();
    about.extend(operation.as_ref().map(|operation| format!(" of {operation}")));
    about.extend(principal.as_ref().map(|principal| format!(" for {principal}")));
    about.extend(resource.as_ref().map(|(resource, name)| format!(" on the {resource} {name}")));
    let denials = answer.lines.iter().filter(|line| line.grant.denies).count();
    let grants = match answer.lines.len() - denials {
        0 => "No grant".to_owned(),
        count => counted(count, "grant"),
    };
    let (denials, rule) = match denials {
        0 => (String::new(), ""),
        count => (format!(" and {}", counted(count, "denial")), " A denial wins wherever it applies."),
    };
    let caveat = if answer.unread.is_empty() { String::new() } else { paint(CAUTION.bold(), "Incomplete: ") };
    format!("{caveat}{}{rule}", paint(STRONG, format!("{grants}{denials}{about}.")))
}
