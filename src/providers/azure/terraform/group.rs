use super::{import_by_id, site};
use crate::providers::azure::adopt::group::draft;
use crate::providers::azure::group::ResourceGroup;
use crate::resource::{Conversion, Convertible, Import, Released, TerraformState};

const TYPE: &str = "azurerm_resource_group";

impl Convertible for ResourceGroup {
    fn convert(&self, state: &TerraformState) -> Vec<Conversion> {
        state.convert_each(&[TYPE], |instance| {
            instance.require("name")?;
            Ok((site(instance)?, draft(&instance.attributes)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(TYPE, released)
    }
}
