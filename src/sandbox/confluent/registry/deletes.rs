//! Soft deletes, which keep a version's number and the subject's config, and permanent ones.

use super::settings::is_writable;
use super::store::{Answer, Registry, Subject, no_subject, no_version};
use crate::sandbox::cloud::View;
use crate::sandbox::confluent::kafka_rest::error;

const HINT: &str = "was soft deleted.Set permanent=true to delete permanently";
const TOO_SOON: &str = "was not deleted first before being permanently deleted";

impl Registry<'_> {
    pub fn delete_subject(&mut self, name: &str) -> Answer {
        let (subject, permanent) = (self.subject(name, View::Current), self.flag("permanent"));
        match (subject.versions.is_empty(), permanent) {
            (true, _) if subject.deleted.is_empty() => Err(no_subject(name)),
            (true, false) => Err(error(40404, &format!("Subject '{name}' {HINT}"))),
            (false, true) => Err(error(40405, &format!("Subject '{name}' {TOO_SOON}"))),
            _ => {
                let numbers: Vec<_> = subject.versions(permanent).iter().map(|version| version.number).collect();
                self.delete(name, subject, &numbers)
            }
        }
    }

    pub fn delete_version(&mut self, name: &str, number: &str) -> Answer {
        let subject = self.subject(name, View::Current);
        let Some(found) = subject.version(number, true).map(|version| version.number) else {
            return Err(if subject.versions(true).is_empty() { no_subject(name) } else { no_version(number) });
        };
        match (subject.version(number, false).is_none(), self.flag("permanent")) {
            (true, false) => Err(error(40406, &format!("Subject '{name}' Version {number} {HINT}"))),
            (false, true) => Err(error(40407, &format!("Subject '{name}' Version {number} {TOO_SOON}"))),
            _ => self.delete(name, subject, &[found]).map(|_| found.into()),
        }
    }

    fn delete(&mut self, name: &str, mut subject: Subject, numbers: &[u32]) -> Answer {
        self.require_mode(name, is_writable)?;
        if let Some(number) = numbers.iter().find(|it| !self.referring_ids(name, **it, View::Current).is_empty()) {
            let key = format!("{{magic=1,keytype=SCHEMA,subject={name},version={number}}}");
            return Err(error(42206, &format!("One or more references exist to the schema {key}.")));
        }
        if self.flag("permanent") {
            subject.deleted.retain(|version| !numbers.contains(&version.number));
            match subject.versions(true).last().map(|version| version.number) {
                Some(last) => subject.last_number = last,
                None => subject = Subject::default(),
            }
        } else {
            subject.deleted.extend(subject.versions.extract_if(.., |version| numbers.contains(&version.number)));
        }
        self.save(name, &subject);
        Ok(numbers.into())
    }
}
