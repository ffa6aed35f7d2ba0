//! Specs for a table's resources that exist already, in Azure or in Terraform's state, and the way back.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::try_join_all;
use serde_json::{Value, json};

use super::wire::{entry_of, is_azures_own};
use super::{Found, Id, Row, Table, TableKind, Type};
use crate::providers::azure::arm::{Arm, name_of, text};
use crate::providers::azure::pointer::put_at_path;
use crate::providers::azure::terraform::{import_by_id, site};
use crate::resource::{
    AnyAdoptable, Change, Clients, Conversion, Desired, Draft, Import, Instance, Instances, Live, LiveValue,
    ProviderError, Released, Rewrite, TerraformState, TerraformType,
};

/// A live value as a spec writes it, if one can. A negative number is Azure's way to say "no limit".
fn spelt(row: &Row, text: &str) -> Option<Value> {
    match row.of {
        Type::OpenMap => Some(text.into()),
        Type::Word(words) => words.iter().find(|word| word.eq_ignore_ascii_case(text)).map(|word| json!(word)),
        _ if text.parse::<f64>().is_ok_and(|number| number < 0.0) => None,
        _ => row.spelt(text),
    }
}

fn discovered(row: &Row, live: &Live) -> Option<Value> {
    if row.of == Type::OpenMap {
        let entries = live.fields.keys().filter_map(|path| Some((entry_of(row, path)?, live.value(path)?)));
        return Some(entries.filter(|(name, _)| !is_azures_own(name)).collect());
    }
    if let LiveValue::Set(text) = live.fields.get(row.key)? { spelt(row, text) } else { None }
}

fn converted(row: &Row, instance: &Instance) -> Option<Value> {
    let value = instance.get(&row.attribute());
    if row.of == Type::OpenMap {
        return Some(instance.map(&row.attribute()).filter(|(name, _)| !is_azures_own(name)).collect());
    }
    let text = row.shown(value);
    // Terraform writes these for what is not set.
    let is_unset = row.default.map_or(*value == false || *value == 0, |default| default == text);
    if value.is_null() || text.is_empty() || is_unset { None } else { spelt(row, &text) }
}

impl Table {
    fn draft(&self, id: &Id, instance: Option<&Instance>, value_of: impl Fn(&Row) -> Option<Value>) -> Draft {
        let mut spec = json!({});
        spec[self.holder().key] = id.holder().into();
        for row in &self.rows[1..] {
            if let Some(value) = value_of(row) {
                put_at_path(&mut spec, row.key, value);
            }
        }
        self.hooks.tidy(&mut spec, instance);
        let draft = Draft::new(&id.name, spec).with_id(id.to_string());
        match id.parent() {
            Some(parent) => draft.labelled(format!("{}-{}", parent.name, id.name)),
            None => draft,
        }
    }

    fn converted(&'static self, instance: &Instance) -> Result<Draft, String> {
        let id =
            Id::parse(self, instance.require("id")?).ok_or_else(|| format!("its id is not that of {}", self.noun))?;
        match self.rows[1..].iter().find(|row| row.required && converted(row, instance).is_none()) {
            Some(row) => Err(format!("Terraform's state has no `{}` for it", row.attribute())),
            None => Ok(self.draft(&id, Some(instance), |row| converted(row, instance))),
        }
    }

    fn terraform_type(&'static self) -> TerraformType {
        let carried = self.rows.iter().map(|row| &*row.attribute().leak()).chain(["id", "name"]);
        let computed = self.outputs.iter().map(|(name, _)| *name).chain(self.terraform.computed.iter().copied());
        TerraformType {
            names: std::slice::from_ref(&self.terraform.name),
            carried: Vec::from_iter(carried).leak(),
            computed: Vec::from_iter(computed).leak(),
            unsupported: self.terraform.unsupported,
        }
    }

    /// All in the subscription.
    async fn everywhere(&'static self, arm: &Arm) -> Result<Vec<Found>, ProviderError> {
        let (top, service) = (self.parent().unwrap_or(self), self.service);
        let listed = arm.list(&arm.root().service(service.name, service.api_version).join(&[top.collection])).await?;
        let found = |body: Value| {
            let id = Id::parse(top, text(&body, "/id")?)?;
            Some(Found { id, body, parent: Arc::default() })
        };
        let tops: Vec<_> = listed.into_iter().filter_map(found).collect();
        if self.parent().is_none() {
            return Ok(tops);
        }
        let lists: Vec<_> = tops.into_iter().map(|parent| self.children_of(arm, parent)).collect();
        Ok(try_join_all(lists).await?.into_iter().flatten().collect())
    }

    async fn children_of(&'static self, arm: &Arm, holder: Found) -> Result<Vec<Found>, ProviderError> {
        let listed = arm.list(&holder.id.route().join(&[self.collection])).await?;
        let (id, parent) = (holder.id, Arc::new(holder.body));
        let found = |body: Value| Found { id: id.child(self, name_of(&body)), body, parent: Arc::clone(&parent) };
        Ok(listed.into_iter().map(found).collect())
    }
}

#[async_trait]
impl AnyAdoptable for TableKind {
    fn kind_name(&self) -> &'static str {
        self.table.kind
    }

    fn mentions(&self, _: &str) -> bool {
        false
    }

    fn needs_further_right(&self) -> bool {
        true
    }

    async fn discover(&self, clients: &Clients, managed: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let (table, arm): (_, &Arm) = (self.table, clients.client()?);
        let found = table.everywhere(arm).await?.into_iter();
        let drafts = found.filter(|found| !table.hooks.is_part_of_parent(found, managed)).filter_map(|found| {
            let (id, live) = (found.id.clone(), found.into_live(None));
            (!live.going).then(|| table.draft(&id, None, |row| discovered(row, &live)))
        });
        Ok(drafts.collect())
    }

    #[cfg(test)]
    fn terraform_types(&self) -> Vec<&'static str> {
        self.table.terraform_type().names.to_vec()
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        let table = self.table;
        Instances::convert_all(state, &[table.terraform_type()], |instances| {
            instances.convert_each(|instance| Ok((site(instance)?, table.converted(instance)?)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(self.table.terraform.name, released)
    }

    fn rewrite(&self, _: &Desired, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        Rewrite::each(live, changes, |path, value| spelt(self.table.row(path)?, value))
    }
}
