//! A table's objects as the API has them: the bodies of writes, and the reading of replies.

use serde_json::{Value, json};

use super::row::Count;
use super::{Place, Row, Spec, Table, Type, Update};
use crate::providers::confluent::control::client::Listing;
use crate::providers::confluent::control::object::Object;
use crate::providers::table::{Layout, place};
use crate::resource::{Change, Live, LiveValue, ProviderError};

/// Holds the name of an object that goes by its id, so that an update does not rename it.
pub const OWN_NAME: &str = "own name";

impl Table {
    pub(super) fn creation(&self, spec: &Spec) -> Result<Value, ProviderError> {
        self.body(spec, &|row| Ok(declared(spec, row)?.or_else(|| row.spelt(row.default?))))
    }

    pub(super) fn alteration(&self, spec: &Spec, live: &Live, changes: &[Change]) -> Result<Value, ProviderError> {
        self.body(spec, &|row| {
            let changes = changes.iter().any(|change| change.path == row.key);
            let is_sent = changes || row.repeated || (self.update != Update::Changed && !row.fixed);
            if row.key == "name" && !changes && spec.get("name").as_str() == live.id.as_deref() && self.may_go_by_id {
                return Ok(live.value(OWN_NAME).filter(|_| is_sent).map(Value::from));
            }
            // What a whole object leaves out would be lost, so someone else's value is sent back.
            let kept = || row.spelt(if changes { row.default.unwrap_or_default() } else { live.value(row.key)? });
            Ok(if is_sent { declared(spec, row)?.or_else(kept) } else { None })
        })
    }

    fn body(
        &self,
        spec: &Spec,
        value_of: &dyn Fn(&Row) -> Result<Option<Value>, ProviderError>,
    ) -> Result<Value, ProviderError> {
        let (mut body, chosen) = (json!({}), spec.variants(self));
        for row in self.every_row().into_iter().filter(|row| !self.is_in_route(row) && row.of != Type::Archive) {
            let variant = self.variant_of(row);
            if variant.is_some_and(|variant| !chosen.contains(&variant)) {
                continue;
            }
            let Some(value) = value_of(row)? else { continue };
            if let Some((_, kind)) = variant {
                *place(&mut body, &self.kind_pointer()) = kind.into();
            }
            *place(&mut body, &self.pointer(row)) = row.written(&value);
        }
        self.hooks.finish(&mut body);
        Ok(body)
    }

    fn is_in_route(&self, row: &Row) -> bool {
        matches!(self.place, Place::Under(_) | Place::UnderInEnvironment(_))
            && self.holder().is_some_and(|holder| holder.key == row.key)
    }

    fn kind_pointer(&self) -> String {
        format!("{}/{}/kind", self.root, self.variants.at)
    }

    /// Replies may have the API's group before the kind, as in `networking.v1.AwsPeering`.
    pub(super) fn variant_in<'o>(&self, object: &'o Object) -> Option<&'o str> {
        object.text(&self.kind_pointer())?.rsplit('.').next()
    }

    pub(super) fn read(&self, object: &Object, listing: &Listing) -> Live {
        let mut live = Live { undeletable: self.hooks.undeletable(object), ..object.live(listing, &[]) };
        let variant = self.variant_in(object);
        for row in self
            .every_row()
            .into_iter()
            .filter(|row| self.variant_of(row).is_none_or(|(_, kind)| Some(kind) == variant))
        {
            let seen = match self.is_in_route(row) {
                true => listing.holder().map(String::from),
                false => object.body.pointer(&self.pointer(row)).and_then(|it| row.read(it)).map(|it| row.shown(&it)),
            };
            let unset = row.default.or((row.count == Count::Set).then_some(""));
            let value = match (seen, unset) {
                _ if row.of == Type::Secret => LiveValue::Hidden,
                (Some(seen), _) if Some(seen.as_str()) != unset => LiveValue::Set(seen),
                (_, Some(unset)) => LiveValue::Inherited(unset.to_owned()),
                _ => continue,
            };
            live.fields.insert(row.key.to_owned(), value);
        }
        for (name, pointer) in self.outputs {
            let value = object.body.pointer(pointer).and_then(|value| Row::text(name, "").read(value));
            let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
            live.outputs.extend(text.map(|text| ((*name).to_owned(), text)));
        }
        live.outputs.extend(self.is_principal.then(|| ("principal".to_owned(), format!("User:{}", object.id))));
        if let Some(states) = &self.states {
            states.judge(object, &mut live);
        }
        live
    }
}

fn declared(spec: &Spec, row: &Row) -> Result<Option<Value>, ProviderError> {
    match spec.secrets.get(row.key) {
        Some(secret) => Ok(Some(secret.reveal()?.into())),
        None => Ok(spec.values.get(row.key).cloned()),
    }
}
