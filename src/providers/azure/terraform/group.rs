use super::{import_by_id, site};
use crate::providers::azure::adopt::group::draft;
use crate::providers::azure::group::ResourceGroup;
use crate::resource::{Conversion, Convertible, Import, Instances, Released, TerraformType, Unsupported};

const TYPE: &str = "azurerm_resource_group";

impl Convertible for ResourceGroup {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[TYPE],
        carried: &["id", "name", "location", "tags"],
        computed: &[],
        unsupported: &[Unsupported::TIMEOUTS, Unsupported::minor(&["managed_by"])],
    }];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        instances.convert_each(|instance| {
            instance.require("name")?;
            Ok((site(instance)?, draft(&instance.attributes)))
        })
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        import_by_id(TYPE, released)
    }
}
