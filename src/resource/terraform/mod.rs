//! A kind's way out of Terraform, and back.

mod attributes;
mod import;
mod instance;
mod site;

pub use self::attributes::{Omission, TerraformType, Unsupported};
pub use self::import::{Import, Origin, Released};
pub use self::instance::{Instance, ProviderBlock, TerraformState};
pub use self::site::{Credential, Inheritance, Site};
use super::{Draft, Kind};

pub trait Convertible: Kind {
    /// The types that become this kind, with all their attributes. `convert` is given instances of no other type.
    const TYPES: &'static [TerraformType];

    /// Without a request. `Instances::convert_each` does the usual case.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion>;

    /// The blocks with which Terraform takes the object over, or why there are none.
    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String>;
}

/// One document, or the instance that cannot become one and why.
pub type Conversion = Result<(Site, Draft), Refusal>;

pub struct Refusal {
    pub address: String,
    pub reason: String,
}

/// The instances of the types that a kind declares.
pub struct Instances<'a> {
    own: Vec<&'a Instance>,
    /// To look up what they refer to.
    pub state: &'a TerraformState,
}

impl<'a> Instances<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &'a Instance> {
        self.own.iter().copied()
    }

    /// One document for each instance. An error says why that instance is not adopted.
    pub fn convert_each(&self, mut convert: impl FnMut(&Instance) -> Result<(Site, Draft), String>) -> Vec<Conversion> {
        self.iter().map(|instance| instance.converted(&mut convert)).collect()
    }

    /// The conversions of these types, each with the attributes that it leaves behind.
    pub fn convert_all(
        state: &'a TerraformState,
        types: &[TerraformType],
        convert: impl FnOnce(&Self) -> Vec<Conversion>,
    ) -> Vec<Conversion> {
        let own = types.iter().flat_map(|declared| declared.names).flat_map(|name| state.managed(name));
        let mut conversions = convert(&Self { own: own.collect(), state });
        for (_, draft) in conversions.iter_mut().flatten() {
            for instance in draft.sources.iter().filter_map(|address| state.at(address)) {
                let declared = types.iter().find(|declared| declared.names.contains(&instance.resource_type.as_str()));
                draft.omissions.extend(declared.unwrap_or(&TerraformType::UNDECLARED).omissions(instance));
            }
        }
        conversions
    }
}
