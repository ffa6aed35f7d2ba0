//! The config and the mode of a subject, of a context, and of the registry.

use serde_json::{Value, json};

use super::store::{Answer, Registry, Subject, beside, canonical, context_of, no_subject};
use crate::sandbox::cloud::View;
use crate::sandbox::confluent::kafka_rest::error;
use crate::sandbox::exchange::Reply;

const DEFAULT_LEVEL: &str = "BACKWARD";
const DEFAULT_MODE: &str = "READWRITE";
const OTHER_SETTINGS: [&str; 10] = [
    "alias",
    "normalize",
    "validateFields",
    "validateRules",
    "compatibilityPolicy",
    "compatibilityGroup",
    "defaultMetadata",
    "overrideMetadata",
    "defaultRuleSet",
    "overrideRuleSet",
];

pub fn is_writable(mode: &str) -> bool {
    !mode.starts_with("READONLY")
}

/// A config without a level has the server's default, whatever the registry's own config says.
fn config(subject: Subject) -> Option<Value> {
    let mut config = subject.settings.or_else(|| subject.level.as_ref().map(|_| serde_json::Map::new()))?;
    config.insert("compatibilityLevel".into(), subject.level.as_deref().unwrap_or(DEFAULT_LEVEL).into());
    Some(config.into())
}

impl Registry<'_> {
    /// The subject that a route under `/subjects` acts on.
    pub fn behind_alias(&self, name: &str) -> String {
        let name = canonical(name);
        let config = config(self.subject(name, View::Current)).unwrap_or_default();
        config["alias"].as_str().filter(|it| !it.is_empty()).map_or_else(|| name.to_owned(), |it| beside(name, it))
    }

    pub fn config_in_force(&self, name: &str, view: View) -> Value {
        let nearest = [name, context_of(name)].into_iter().find_map(|name| config(self.subject(name, view)));
        nearest.unwrap_or_else(|| json!({ "compatibilityLevel": DEFAULT_LEVEL }))
    }

    pub fn read_config(&self, name: &str) -> Answer {
        if name.is_empty() || self.flag("defaultToGlobal") {
            return Ok(self.config_in_force(name, View::Lagging));
        }
        config(self.subject(name, View::Lagging)).ok_or_else(|| {
            error(40408, &format!("Subject '{name}' does not have subject-level compatibility configured"))
        })
    }

    /// A field that is left out stays, and one that is null goes.
    pub fn update_config(&mut self, name: &str) -> Answer {
        self.require_mode(name, is_writable)?;
        let (body, mut subject) = (&self.request.body, self.subject(name, View::Current));
        if let Some(level) = body.get("compatibility") {
            subject.level = level.as_str().map(str::to_ascii_uppercase);
        }
        let is_level = |level: &str| {
            level == "NONE" || matches!(level.trim_end_matches("_TRANSITIVE"), "BACKWARD" | "FORWARD" | "FULL")
        };
        if !subject.level.as_deref().is_none_or(is_level) {
            return Err(error(42203, "Invalid compatibility level"));
        }
        let settings = subject.settings.get_or_insert_default();
        settings.extend(OTHER_SETTINGS.into_iter().filter_map(|key| Some((key.to_owned(), body.get(key)?.clone()))));
        settings.retain(|_, value| !value.is_null());
        let mut reply = settings.clone();
        reply.extend(subject.level.clone().map(|level| ("compatibility".to_owned(), level.into())));
        self.save(name, &subject);
        Ok(reply.into())
    }

    /// Every setting goes. Confluent Cloud answers with the level alone.
    pub fn delete_config(&mut self, name: &str) -> Answer {
        self.require_mode(name, is_writable)?;
        let built_in = name.is_empty().then(|| json!({ "compatibilityLevel": DEFAULT_LEVEL }));
        let before = config(self.subject(name, View::Current)).or(built_in).ok_or_else(|| no_subject(name))?;
        self.save(name, &Subject { level: None, settings: None, ..self.subject(name, View::Current) });
        Ok(before["compatibilityLevel"].clone())
    }

    fn mode_in_force(&self, name: &str) -> String {
        let nearest = [name, context_of(name)].into_iter().find_map(|name| self.subject(name, View::Current).mode);
        let overriding = self.subject("", View::Current).mode.filter(|mode| mode == "READONLY_OVERRIDE");
        overriding.or(nearest).unwrap_or_else(|| DEFAULT_MODE.into())
    }

    pub fn require_mode(&self, name: &str, allows: fn(&str) -> bool) -> Result<(), Reply> {
        match self.mode_in_force(name) {
            mode if allows(&mode) => Ok(()),
            mode if is_writable(&mode) => Err(error(42205, &format!("Subject {name} is not in read-write mode"))),
            _ => Err(error(42205, &format!("Subject {name} is in read-only mode"))),
        }
    }

    pub fn read_mode(&self, name: &str) -> Answer {
        let inherits = name.is_empty() || self.flag("defaultToGlobal");
        let mode = if inherits { Some(self.mode_in_force(name)) } else { self.subject(name, View::Current).mode };
        mode.map(|mode| json!({ "mode": mode }))
            .ok_or_else(|| error(40409, &format!("Subject '{name}' does not have subject-level mode configured")))
    }

    pub fn set_mode(&mut self, name: &str) -> Answer {
        let mode = self.request.body["mode"].as_str();
        let mode = mode.filter(|mode| matches!(*mode, "READWRITE" | "READONLY" | "READONLY_OVERRIDE" | "IMPORT"));
        let mode = mode.ok_or_else(|| error(42204, "Invalid mode"))?;
        if mode == "IMPORT" && self.mode_in_force(name) != mode && !self.flag("force") {
            self.make_room_for_import(name)?;
        }
        self.save(name, &Subject { mode: Some(mode.to_owned()), ..self.subject(name, View::Current) });
        Ok(json!({ "mode": mode }))
    }

    /// Live versions stand in the way, and soft-deleted ones are erased.
    fn make_room_for_import(&mut self, name: &str) -> Result<(), Reply> {
        let mut within = self.all(View::Current);
        within.retain(|(other, _)| other == name || (context_of(name) == name && other.starts_with(name)));
        if within.iter().any(|(_, subject)| !subject.versions.is_empty()) {
            return Err(error(42205, "Cannot import since found existing subjects"));
        }
        for (other, subject) in within.into_iter().filter(|(_, subject)| !subject.deleted.is_empty()) {
            self.save(&other, &Subject { deleted: Vec::new(), last_number: 0, ..subject });
        }
        Ok(())
    }

    pub fn delete_mode(&mut self, name: &str) -> Answer {
        let mut subject = self.subject(name, View::Current);
        let mode = subject.mode.take().ok_or_else(|| no_subject(name))?;
        self.save(name, &subject);
        Ok(json!({ "mode": mode }))
    }
}
