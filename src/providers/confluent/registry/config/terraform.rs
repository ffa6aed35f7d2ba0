//! Settings and modes in the state of Confluent's Terraform provider.

use std::collections::{BTreeMap, HashSet};

use serde_json::Map;

use super::adopt::draft;
use super::spec::{LEVEL, MODE};
use super::{RegistryConfig, key_of};
use crate::providers::confluent::registry::subject::{self, REGISTRY};
use crate::providers::confluent::registry::terraform::{SUBJECT_CONFIG, import, levels_of_schemas, registry_id};
use crate::providers::kafka::terraform::confluent::Places;
use crate::resource::{Conversion, Convertible, Import, Instance, Instances, Released, TerraformType};

const SUBJECT_MODE: &str = "confluent_subject_mode";
const REGISTRY_CONFIG: &str = "confluent_schema_registry_cluster_config";
const REGISTRY_MODE: &str = "confluent_schema_registry_cluster_mode";

impl Convertible for RegistryConfig {
    const TYPES: &'static [TerraformType] = &[TerraformType {
        names: &[SUBJECT_CONFIG, SUBJECT_MODE, REGISTRY_CONFIG, REGISTRY_MODE],
        carried: &[
            "id",
            "subject_name",
            "compatibility_level",
            "compatibility_group",
            "normalize",
            "alias",
            "mode",
            "force",
            "schema_registry_cluster.id",
            "rest_endpoint",
            "credentials.key",
            "credentials.secret",
        ],
        computed: &[],
        unsupported: &[],
    }];

    /// Terraform has the mode of a place apart from its other settings.
    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        let taken: HashSet<_> = levels_of_schemas(instances.state).map(|instance| &instance.address).collect();
        let mut by_place: BTreeMap<_, Vec<&Instance>> = BTreeMap::new();
        for instance in instances.iter().filter(|instance| !taken.contains(&instance.address)) {
            let place = instance.text("subject_name").map(subject::canonical).filter(|name| !name.is_empty());
            by_place.entry((registry_id(instance), place.unwrap_or(REGISTRY))).or_default().push(instance);
        }
        let convert = |((registry, place), instances): ((_, &str), Vec<&Instance>)| {
            let text = |path: &str| instances.iter().find_map(|instance| instance.text(path));
            let words = [LEVEL, MODE].map(|path| (path, text(path).map(|word| word.to_ascii_lowercase().into())));
            let names = ["compatibility_group", "alias"].map(|path| (path, text(path).map(Into::into)));
            let flags = ["normalize", "force"]
                .map(|path| (path, instances.iter().any(|it| it.is_on(path)).then(|| true.into())));
            let settings = words.into_iter().chain(names).chain(flags);
            let settings: Map<_, _> = settings.filter_map(|(path, value)| Some((path.to_owned(), value?))).collect();
            let mut draft = draft(place, settings);
            instances.iter().for_each(|instance| draft.absorb(instance));
            Ok((places.registry(registry, instances[0]), draft))
        };
        by_place.into_iter().map(convert).collect()
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let name = Some(released.key).filter(|place| *place != REGISTRY);
        let types = if name.is_some() { [SUBJECT_CONFIG, SUBJECT_MODE] } else { [REGISTRY_CONFIG, REGISTRY_MODE] };
        let used = [released.applied.keys().any(|path| key_of(path).is_some()), released.applied.contains_key(MODE)];
        types
            .into_iter()
            .zip(used)
            .filter(|(_, used)| *used)
            .map(|(of_type, _)| import(of_type, released, name))
            .collect()
    }
}
