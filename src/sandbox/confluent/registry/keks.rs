//! Key encryption keys, and as much of their data keys as holds a delete back. No KMS is asked.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sandbox::cloud::{Cloud, View};
use crate::sandbox::confluent::kafka_rest::{error, parse};
use crate::sandbox::exchange::{Reply, Request};

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Kek {
    name: String,
    kms_type: String,
    kms_key_id: String,
    kms_props: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    doc: Option<String>,
    shared: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    kek: Kek,
    deleted: bool,
    /// By subject, whether its data key is soft-deleted.
    deks: BTreeMap<String, bool>,
}

struct Keks<'a> {
    cloud: &'a mut Cloud,
    request: &'a Request,
    collection: String,
}

pub fn handle(cloud: &mut Cloud, request: &Request, route: &[&str]) -> Option<Result<Reply, Reply>> {
    let mut keks = Keks { cloud, request, collection: format!("registry/{}/keks", request.host()) };
    let with_deleted = keks.flag("deleted");
    Some(match (request.method.as_str(), route) {
        ("GET", []) => {
            let all = keks.cloud.list::<Stored>(&keks.collection, View::Lagging).into_iter();
            Ok(Reply::json(200, &all.filter(|(_, it)| with_deleted || !it.deleted).map(|(name, _)| name).collect()))
        }
        ("GET", [name]) => keks.find(name, View::Lagging, with_deleted).map(|stored| keks.reply(&stored)),
        ("GET", [name, "deks"]) => keks.find(name, View::Lagging, with_deleted).map(|stored| {
            let deks = stored.deks.into_iter().filter(|(_, deleted)| with_deleted || !deleted);
            Reply::json(200, &deks.map(|(subject, _)| subject).collect())
        }),
        ("POST", []) => keks.create(),
        ("PUT", [name]) => keks.update(name),
        ("POST", [name, "undelete"]) => keks.find(name, View::Current, true).map(|stored| {
            keks.save(&Stored { deleted: false, ..stored });
            Reply::empty(204)
        }),
        ("DELETE", [name]) => keks.delete(name),
        ("POST", [name, "deks"]) => keks.create_dek(name),
        ("DELETE", [name, "deks", subject]) => keks.delete_dek(name, subject),
        _ => return None,
    })
}

fn not_found(name: &str) -> Reply {
    error(40470, &format!("Key '{name}' not found"))
}

impl Keks<'_> {
    fn flag(&self, name: &str) -> bool {
        self.request.parameter(name).as_deref() == Some("true")
    }

    fn find(&self, name: &str, view: View, with_deleted: bool) -> Result<Stored, Reply> {
        let stored = self.cloud.get::<Stored>(&self.collection, name, view);
        stored.filter(|stored| with_deleted || !stored.deleted).ok_or_else(|| not_found(name))
    }

    fn reply(&self, stored: &Stored) -> Reply {
        let mut body = json!(stored.kek);
        (body["ts"], body["deleted"]) = ((self.cloud.now / 1000).into(), stored.deleted.into());
        Reply::json(200, &body)
    }

    fn save(&mut self, stored: &Stored) -> Reply {
        self.cloud.put(&self.collection, &stored.kek.name, stored);
        self.reply(stored)
    }

    /// A soft-deleted key gives way only to its equal.
    fn create(&mut self) -> Result<Reply, Reply> {
        let mut kek: Kek = parse(&self.request.body)?;
        if [&kek.name, &kek.kms_type, &kek.kms_key_id].iter().any(|text| text.is_empty()) {
            return Err(error(42271, "Invalid or missing key info"));
        }
        if let Some(cloud) = ["aws", "azure", "gcp"].iter().find(|it| kek.kms_type.to_lowercase().starts_with(**it)) {
            kek.kms_type = format!("{cloud}-kms");
        }
        match self.find(&kek.name, View::Current, true).ok() {
            Some(old) if !old.deleted || old.kek != kek => {
                Err(error(40971, &format!("Key '{}' already exists", kek.name)))
            }
            old => Ok(self.save(&Stored { kek, deleted: false, deks: old.map(|old| old.deks).unwrap_or_default() })),
        }
    }

    fn update(&mut self, name: &str) -> Result<Reply, Reply> {
        let mut stored = self.find(name, View::Current, false)?;
        let mut merged = json!(stored.kek);
        for key in ["kmsProps", "doc", "shared"] {
            self.request.body.get(key).into_iter().for_each(|value| merged[key] = value.clone());
        }
        stored.kek = parse(&merged)?;
        Ok(self.save(&stored))
    }

    fn delete(&mut self, name: &str) -> Result<Reply, Reply> {
        let (stored, permanent) = (self.find(name, View::Current, true)?, self.flag("permanent"));
        if stored.deks.values().any(|deleted| permanent || !deleted) {
            return Err(error(42272, &format!("One or more references exist to the key '{name}'")));
        }
        match (permanent, stored.deleted) {
            (true, false) => return Err(error(40471, &format!("Key '{name}' was not deleted first"))),
            (true, true) => self.cloud.remove(&self.collection, name),
            (false, false) => drop(self.save(&Stored { deleted: true, ..stored })),
            (false, true) => {}
        }
        Ok(Reply::empty(204))
    }

    fn create_dek(&mut self, name: &str) -> Result<Reply, Reply> {
        let mut stored = self.find(name, View::Current, false)?;
        let subject = self.request.body.get("subject").and_then(Value::as_str);
        let subject = subject.ok_or_else(|| error(42271, "Invalid or missing key info"))?;
        stored.deks.insert(subject.to_owned(), false);
        self.save(&stored);
        Ok(Reply::json(200, &json!({ "kekName": name, "subject": subject, "version": 1 })))
    }

    fn delete_dek(&mut self, name: &str, subject: &str) -> Result<Reply, Reply> {
        let mut stored = self.find(name, View::Current, true)?;
        stored.deks.remove(subject).ok_or_else(|| not_found(subject))?;
        stored.deks.extend((!self.flag("permanent")).then(|| (subject.to_owned(), true)));
        self.save(&stored);
        Ok(Reply::empty(204))
    }
}
