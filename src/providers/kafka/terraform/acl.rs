use std::collections::BTreeMap;

use super::confluent::{Places, kafka_variables};
use super::{brokers, is_confluent};
use crate::providers::kafka::acl::KafkaAcl;
use crate::providers::kafka::acl_entry::AclEntry;
use crate::providers::kafka::adopt::acl::draft;
use crate::resource::{
    Conversion, Convertible, Import, Instance, Instances, Released, Site, TerraformType, Unsupported,
};

const CONFLUENT_FIELDS: [&str; 7] =
    ["resource_type", "resource_name", "pattern_type", "principal", "host", "operation", "permission"];
const MONGEY_FIELDS: [&str; 7] = [
    "resource_type",
    "resource_name",
    "resource_pattern_type_filter",
    "acl_principal",
    "acl_host",
    "acl_operation",
    "acl_permission_type",
];

impl Convertible for KafkaAcl {
    const TYPES: &'static [TerraformType] = &[
        TerraformType {
            names: &["confluent_kafka_acl", "confluentcloud_kafka_acl"],
            carried: &[
                "id",
                "resource_type",
                "resource_name",
                "pattern_type",
                "principal",
                "host",
                "operation",
                "permission",
                "kafka_cluster.id",
                "rest_endpoint",
                "http_endpoint",
                "credentials.key",
                "credentials.secret",
            ],
            computed: &[],
            unsupported: &[],
        },
        TerraformType {
            names: &["kafka_acl"],
            carried: &MONGEY_FIELDS,
            computed: &["id"],
            unsupported: &[Unsupported::TIMEOUTS],
        },
    ];

    fn convert(&self, instances: &Instances<'_>) -> Vec<Conversion> {
        let places = Places::of(instances.state);
        let mut conversions = Vec::new();
        let mut groups: BTreeMap<_, (Site, Vec<AclEntry>, Vec<&Instance>)> = BTreeMap::new();
        for instance in instances.iter() {
            match read(instance, &places) {
                Ok((site, entry)) => {
                    let provider = site.scope.is_none().then_some(&instance.provider);
                    let group = (site.scope.clone(), provider, entry.principal.clone());
                    let (_, entries, instances) = groups.entry(group).or_insert((site, Vec::new(), Vec::new()));
                    entries.push(entry);
                    instances.push(instance);
                }
                Err(reason) => conversions.push(Err(instance.refused(reason))),
            }
        }
        for ((_, _, principal), (site, entries, instances)) in groups {
            let mut draft = draft(&principal, &entries);
            instances.into_iter().for_each(|instance| draft.absorb(instance));
            conversions.push(Ok((site, draft)));
        }
        conversions
    }

    fn imports(&self, released: &Released<'_>) -> Result<Vec<Import>, String> {
        let import = |entry: AclEntry| {
            let AclEntry { resource_type, resource_name, pattern_type, principal, host, operation, permission } = entry;
            if is_confluent(released) {
                let parts = [resource_type, resource_name, pattern_type, principal, host, operation, permission];
                let id = format!("{}/{}", released.scope, parts.join("#"));
                return Import::new("confluent_kafka_acl", id).through(kafka_variables("IMPORT_KAFKA"));
            }
            let [operation, permission, resource_type, pattern_type] =
                [operation, permission, resource_type, pattern_type].map(|word| mongey_word(&word));
            let parts = [principal, host, operation, permission, resource_type, resource_name, pattern_type];
            Import::new("kafka_acl", parts.join("|"))
        };
        Ok(released.applied.keys().filter_map(|sentence| AclEntry::parse(sentence)).map(import).collect())
    }
}

fn read(instance: &Instance, places: &Places) -> Result<(Site, AclEntry), String> {
    let (site, fields) = match instance.resource_type.as_str() {
        "kafka_acl" => (brokers(instance), MONGEY_FIELDS),
        _ => (places.cluster_of(instance)?, CONFLUENT_FIELDS),
    };
    let [resource_type, resource_name, pattern_type, principal, host, operation, permission] = fields;
    let entry = AclEntry {
        resource_type: kafka_word(instance.require(resource_type)?),
        resource_name: instance.require(resource_name)?.to_owned(),
        pattern_type: kafka_word(instance.text(pattern_type).unwrap_or("LITERAL")),
        principal: instance.require(principal)?.to_owned(),
        host: instance.text(host).unwrap_or("*").to_owned(),
        operation: kafka_word(instance.require(operation)?),
        permission: kafka_word(instance.require(permission)?),
    };
    Ok((site, entry))
}

/// `TRANSACTIONAL_ID` for `TransactionalID`.
fn kafka_word(word: &str) -> String {
    let mut spelled = String::new();
    let mut after_lower_case = false;
    for letter in word.chars() {
        spelled.extend((after_lower_case && letter.is_ascii_uppercase()).then_some('_'));
        spelled.push(letter.to_ascii_uppercase());
        after_lower_case = letter.is_ascii_lowercase();
    }
    spelled
}

/// `TransactionalID` for `TRANSACTIONAL_ID`.
fn mongey_word(word: &str) -> String {
    let capitalised = |part: &str| match part.split_at_checked(1) {
        Some((first, rest)) if part != "ID" => format!("{first}{}", rest.to_lowercase()),
        _ => part.to_owned(),
    };
    word.split('_').map(capitalised).collect()
}
