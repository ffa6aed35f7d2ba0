//! Specs for a table's objects that exist already, in Confluent or in Terraform's state, and the way back.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Place, Row, Table, TableKind, Type};
use crate::providers::confluent::control::client::ControlPlane;
use crate::providers::kafka::terraform::confluent::Places;
use crate::providers::table::{Layout, at_path};
use crate::resource::{
    AnyAdoptable, Change, Clients, Conversion, Desired, Draft, Import, Instance, Instances, Live, LiveValue,
    Placeholder, ProviderError, Released, Rewrite, TerraformState, TerraformType, Unsupported,
};

/// Every type has these, or may gain them.
const COMPUTED: [&str; 3] = ["api_version", "kind", "resource_name"];

impl Table {
    fn draft(&self, id: &str, value_of: &dyn Fn(&Row) -> Option<Value>, outputs: BTreeMap<String, String>) -> Draft {
        let mut spec = json!({});
        for row in self.rows {
            let Some(value) = value_of(row) else { continue };
            *at_path(&mut spec, row.key) = value;
        }
        for key in self.hooks.filled_in(&spec) {
            spec.as_object_mut().and_then(|fields| fields.shift_remove(key));
        }
        let name = value_of(&self.name);
        Draft { outputs, ..Draft::new(name.as_ref().and_then(Value::as_str).unwrap_or(id), spec).with_id(id) }
    }

    fn converted(&self, instance: &Instance) -> Result<Draft, String> {
        let value_of = |row: &Row| {
            let value = row.read(instance.get(&row.attribute()))?;
            let text = row.shown(&value);
            // Terraform writes these for what is not set.
            let is_unset = row.default.map_or(value == false || value == 0, |default| default == text);
            match row.of {
                Type::Secret => Some(Placeholder::secret(Some(&text))),
                Type::Archive => {
                    let path = std::path::absolute(&text).ok().filter(|path| path.is_file())?;
                    Some(Placeholder::File(path.to_str()?).into())
                }
                _ => row.spelt(&text).filter(|_| !is_unset),
            }
        };
        for row in self.rows.iter().filter(|row| row.required && self.variant_of(row).is_none()) {
            value_of(row).ok_or_else(|| format!("Terraform's state has no `{}` for it", row.attribute()))?;
        }
        let output = |name: &str| instance.text(name).or_else(|| instance.text(&format!("{name}.id")));
        let outputs = self.outputs.iter().filter_map(|(name, _)| Some(((*name).to_owned(), output(name)?.to_owned())));
        let mut draft = self.draft(instance.require("id")?, &value_of, outputs.collect());
        // Terraform's path begins at its own folder, which need not be this one.
        let is_lost = |row: &&Row| instance.text(row.key).is_some() && value_of(row).is_none();
        self.archive().filter(is_lost).into_iter().for_each(|row| draft.omit(instance, row.key));
        Ok(draft)
    }

    fn terraform_type(&self) -> TerraformType {
        let leaked = |path: String| &*path.leak();
        let carried = self.every_row().into_iter().map(|row| leaked(row.attribute())).chain(["id"]);
        let outputs = self.outputs.iter().flat_map(|(name, _)| [*name, leaked(format!("*.{name}"))]);
        TerraformType {
            names: self.terraform,
            carried: Vec::from_iter(carried).leak(),
            computed: Vec::from_iter(outputs.chain(self.computed.iter().copied()).chain(COMPUTED)).leak(),
            unsupported: const { &[Unsupported::TIMEOUTS] },
        }
    }

    /// One that its name does not tell from another in the same place goes by its id.
    fn name_apart<'d>(&self, drafts: impl Iterator<Item = &'d mut Draft>) {
        let mut taken = HashSet::new();
        for draft in drafts.filter(|_| self.may_go_by_id) {
            if !taken.insert((draft.name.clone(), self.holder().map(|holder| draft.spec[holder.key].to_string()))) {
                draft.name = draft.id.clone().unwrap_or_default();
            }
        }
    }
}

#[async_trait]
impl AnyAdoptable for TableKind {
    fn kind_name(&self) -> &'static str {
        self.table.kind
    }

    fn mentions(&self, path: &str) -> bool {
        self.table.row(path).is_some_and(|row| row.of == Type::Crn)
    }

    fn needs_further_right(&self) -> bool {
        self.table.is_optional
    }

    async fn discover(&self, clients: &Clients, _: &HashSet<String>) -> Result<Vec<Draft>, ProviderError> {
        let (table, cloud): (_, &ControlPlane) = (self.table, clients.client()?);
        let environments = match table.place {
            Place::Organization | Place::Under(_) => &[],
            _ => cloud.environments_to_search().await?,
        };
        let found = table.everywhere(cloud, environments).await?;
        let brought = if found.is_empty() { HashSet::new() } else { table.brought(cloud, environments).await? };
        let mut drafts = Vec::new();
        for (listing, object) in
            found.iter().filter(|(_, it)| !brought.contains(&it.id) && !table.hooks.is_built_in(it))
        {
            let live = table.read(object, listing);
            let value_of = |row: &Row| match live.fields.get(row.key)? {
                LiveValue::Set(text) => row.spelt(text),
                LiveValue::Hidden if row.required => Some(Placeholder::secret(None)),
                _ => None,
            };
            let draft = table.draft(&object.id, &value_of, live.outputs.clone());
            let is_known = |(_, kind): &(&str, &str)| table.variant_in(object) == Some(kind);
            let can_be_declared = table.variants.kinds.is_empty() || table.variants.kinds.iter().any(is_known);
            drafts.extend(
                (!live.going).then(|| if can_be_declared { draft } else { Draft::left_out(draft.name, "Confluent") }),
            );
        }
        table.name_apart(drafts.iter_mut());
        Ok(drafts)
    }

    #[cfg(test)]
    fn terraform_types(&self) -> Vec<&'static str> {
        self.table.terraform.to_vec()
    }

    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        let table = self.table;
        let mut conversions = Instances::convert_all(state, &[table.terraform_type()], |instances| {
            let places = Places::of(state);
            instances.convert_each(|instance| Ok((places.cloud(instance), table.converted(instance)?)))
        });
        table.name_apart(conversions.iter_mut().flatten().map(|(_, draft)| draft));
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let table = self.table;
        let outermost = table.rows.first().filter(|_| matches!(table.place, Place::Environment | Place::Under(_)));
        let outermost = outermost.and_then(|row| released.applied.get(row.key)?.as_deref());
        let id = Vec::from_iter(outermost.into_iter().chain([released.known_id()?])).join("/");
        let mut imports = Vec::from_iter(table.terraform.first().map(|name| Import::new(name, id)));
        imports.iter_mut().for_each(|import| table.hooks.import(import, released));
        Ok(imports)
    }

    fn rewrite(&self, _: &Desired, live: &Live, changes: &[Change]) -> Vec<Rewrite> {
        Rewrite::each(live, changes, |path, value| self.table.row(path)?.spelt(value))
    }
}
