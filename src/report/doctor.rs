//! What `doctor` found.

use anstyle::Style;
use serde_json::{Value, json};

use super::json::document;
use super::style::{BAD, CAUTION, GOOD, NOTICE, STRONG, paint};
use crate::resource::{Examination, Grade};
use crate::spec::ConnectionSpec;
use crate::words::{counted, inert};

pub struct Report<'a> {
    /// Where the state is.
    pub place: String,
    pub store: Examination,
    pub connections: Vec<(&'a ConnectionSpec, Examination)>,
    /// The secrets that resources use. A connection's own secrets are among its checks.
    pub secrets: Examination,
}

impl Report<'_> {
    pub fn grade(&self) -> Grade {
        let connections = self.connections.iter().map(|(_, examination)| examination.grade());
        connections.fold(self.store.grade().max(self.secrets.grade()), Grade::max)
    }

    pub fn text(&self) -> String {
        let mut sections = vec![section(&format!("State {}", self.place), &self.store)];
        for (connection, examination) in &self.connections {
            let scope = examination.scope.as_ref().map(|scope| format!(", {scope}")).unwrap_or_default();
            let title = format!("Connection {} ({}{scope})", connection.name, connection.connection_type.name());
            sections.push(section(&title, examination));
        }
        sections.extend((!self.secrets.checks.is_empty()).then(|| section("Secrets of resources", &self.secrets)));
        let counts = [Grade::Failed, Grade::Unknown, Grade::Warning, Grade::Waiting, Grade::Ok].map(|grade| {
            let count = self.connections.iter().filter(|(_, examination)| examination.grade() == grade).count();
            let word = if grade == Grade::Warning { "with a warning" } else { grade.word() };
            (count > 0).then(|| paint(style(grade), format!("{count} {word}")))
        });
        let counts: Vec<_> = counts.into_iter().flatten().collect();
        let tally = if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) };
        let state = if self.store.grade() == Grade::Failed { "cannot" } else { "can" };
        sections.push(format!("The state {state} be read. {}{tally}.", counted(self.connections.len(), "connection")));
        sections.join("\n\n")
    }

    pub fn json(&self) -> Value {
        let connections = self.connections.iter().map(|(connection, examination)| {
            let (name, sort) = (&connection.name, connection.connection_type.name());
            with_findings(json!({ "name": name, "type": sort, "scope": examination.scope }), examination)
        });
        document(json!({
            "result": self.grade().word(),
            "state": with_findings(json!({ "location": self.place }), &self.store),
            "connections": connections.collect::<Value>(),
            "secrets": checks(&self.secrets),
        }))
    }
}

fn style(grade: Grade) -> Style {
    match grade {
        Grade::Ok => GOOD,
        Grade::Waiting => NOTICE,
        Grade::Warning | Grade::Unknown => CAUTION,
        Grade::Failed => BAD,
    }
}

fn section(title: &str, examination: &Examination) -> String {
    let mut lines = vec![paint(STRONG, title)];
    lines.extend(examination.identity.iter().map(|identity| format!("    signs in as {}", inert(identity))));
    for (grade, message) in &examination.checks {
        lines.push(format!("    {}  {}", paint(style(*grade), format!("{:7}", grade.word())), inert(message)));
    }
    lines.join("\n")
}

fn with_findings(mut subject: Value, examination: &Examination) -> Value {
    subject["identity"] = json!(examination.identity);
    subject["result"] = examination.grade().word().into();
    subject["checks"] = checks(examination);
    subject
}

fn checks(examination: &Examination) -> Value {
    examination.checks.iter().map(|(grade, message)| json!({ "result": grade.word(), "message": message })).collect()
}
