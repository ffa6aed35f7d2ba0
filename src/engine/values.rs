//! The secrets and outputs that complete a spec.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::address::Address;
use crate::resource::Live;
use crate::secret::{Gap, Text};
use crate::spec::Specs;
use crate::state::{Record, Vault};
use crate::yaml::{Lookup, Node, Part, Reference, Value};

/// Begins each secret in the sandbox, which reads no real one.
pub const STAND_IN: &str = "stand-in-for-";

/// By name, every secret that the specs use. They are read once, before any planning.
pub struct Secrets(HashMap<String, Text>);

impl Secrets {
    pub fn gather(specs: &Specs, lent: &HashMap<String, Text>, sandboxed: bool) -> Self {
        let value = |name: &str| match lent.get(name) {
            _ if sandboxed => Text::secret(format!("{STAND_IN}{name}")),
            Some(lent) => lent.clone(),
            None => Text::from_environment(name),
        };
        Self(specs.secret_names().into_iter().map(|name| (name.clone(), value(&name))).collect())
    }
}

pub struct Values {
    outputs: HashMap<String, Outputs>,
    /// Only their outputs are worth keeping.
    referenced: Arc<HashSet<Address>>,
    vault: Arc<Vault>,
    secrets: Arc<Secrets>,
}

#[derive(Default)]
struct Outputs {
    plain: BTreeMap<String, String>,
    sealed: BTreeMap<String, String>,
    /// The plan gives it new secrets.
    renewed: bool,
}

impl Values {
    pub fn new(specs: &Specs, secrets: Arc<Secrets>, vault: Arc<Vault>) -> Self {
        Self { outputs: HashMap::new(), referenced: Arc::clone(&specs.referenced), vault, secrets }
    }

    /// Makes a resource's outputs known. What is live wins over what was recorded.
    pub fn learn(&mut self, address: &Address, name: &str, record: Option<&Record>, live: Option<&Live>) {
        if !self.referenced.contains(address) {
            return;
        }
        let mut outputs = Outputs::default();
        if let Some(record) = record {
            outputs.plain.extend(
                record.outputs.clone().into_iter().chain(record.id().map(|id| ("id".to_owned(), id.to_owned()))),
            );
            outputs.sealed.clone_from(&record.sealed);
        }
        if let Some(live) = live {
            outputs
                .plain
                .extend(live.outputs.clone().into_iter().chain(live.id.clone().map(|id| ("id".to_owned(), id))));
        }
        outputs.plain.insert("name".into(), name.to_owned());
        self.outputs.insert(address.to_string(), outputs);
    }

    /// Its secret outputs are known only after the apply. The others stay as they are.
    pub fn await_secrets(&mut self, address: &Address) {
        self.outputs.entry(address.to_string()).and_modify(|outputs| outputs.renewed = true);
    }

    /// Why a spec cannot be completed now: an output to come, or a sealed secret that will not open.
    pub fn gap_in(&self, spec: &Node) -> Option<Gap> {
        let mut gap = None;
        spec.any(&mut |node| {
            let Value::Template(parts) = &node.value else { return false };
            for part in parts {
                match part {
                    Part::Output(reference) => match self.output(reference) {
                        Some(Text::Withheld(locked)) => gap = Some(locked),
                        None => gap = gap.take().or(Some(Gap::Later)),
                        Some(_) => {}
                    },
                    Part::Literal(_) | Part::Secret(_) => {}
                }
            }
            false
        });
        gap
    }
}

impl Lookup for Values {
    fn secret(&self, name: &str) -> Text {
        self.secrets.0.get(name).cloned().unwrap_or(Text::Withheld(Gap::Later))
    }

    fn output(&self, reference: &Reference) -> Option<Text> {
        let outputs = self.outputs.get(&reference.resource)?;
        if reference.secret && outputs.renewed {
            None
        } else if reference.secret {
            let absent = || {
                Gap::Missing(format!(
                    "the state holds no `{}` of {}; rotate it with --replace, or use a `$(secret.NAME)` if it is external or its spec gives one",
                    reference.output, reference.resource
                ))
            };
            let locked = outputs.sealed.get(&reference.output).map(|sealed| self.vault.open(sealed));
            Some(locked.unwrap_or_else(|| Text::Withheld(absent())))
        } else {
            outputs.plain.get(&reference.output).map(|value| value.as_str().into())
        }
    }
}
