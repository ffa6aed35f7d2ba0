//! Topics that programs make and tune for themselves, which discovery lists and does not adopt.

use std::collections::HashSet;

use wildmatch::WildMatch;

const CONNECT: &str = "Kafka Connect";
const STREAMS: &str = "Kafka Streams";

const BY_NAME: [(&str, &[&str]); 7] = [
    ("Kafka", &["__*"]),
    ("Confluent", &["_confluent*", "confluent-audit-log-events", "dlq-lcc-*", "error-lcc-*", "success-lcc-*"]),
    ("Schema Registry", &["_schemas", "_schema_encoders", "_dek_registry_keys"]),
    ("ksqlDB", &["pksqlc-*-processing-log", "*ksql_processing_log"]),
    ("MirrorMaker", &["mm2-*.internal", "*.checkpoints.internal"]),
    (CONNECT, &["*connect-configs", "*connect-offsets", "*connect-status", "*connect-statuses"]),
    (
        STREAMS,
        &[
            "*-KSTREAM-*",
            "*-KTABLE-*",
            "*-*-changelog",
            "*-*-repartition",
            "*-subscription-registration-topic",
            "*-subscription-response-topic",
        ],
    ),
];

/// The endings of a Connect cluster's three topics. Their common beginning is the operator's choice.
const OF_A_CONNECT_CLUSTER: [[&str; 2]; 3] = [["configs", "config"], ["offsets", "offset"], ["statuses", "status"]];

pub struct InternalTopics<'a> {
    globs: Vec<(&'static str, WildMatch)>,
    all: HashSet<&'a str>,
}

impl<'a> InternalTopics<'a> {
    pub fn among(names: &'a [String]) -> Self {
        let globs = BY_NAME.iter().flat_map(|(keeper, globs)| globs.iter().map(|glob| (*keeper, WildMatch::new(glob))));
        Self { globs: globs.collect(), all: names.iter().map(String::as_str).collect() }
    }

    /// The program whose topic this is.
    pub fn keeper(&self, name: &str) -> Option<&'static str> {
        let by_name = self.globs.iter().find(|(_, glob)| glob.matches(name)).map(|(keeper, _)| *keeper);
        by_name.or_else(|| self.is_one_of_three(name).then_some(CONNECT))
    }

    fn is_one_of_three(&self, name: &str) -> bool {
        let (name, tail) = ["-topic", ".topic", "_topic", ""]
            .into_iter()
            .find_map(|tail| Some((name.strip_suffix(tail)?, tail)))
            .unwrap_or((name, ""));
        let exists = |stem: &str, ending: &str| self.all.contains(format!("{stem}{ending}{tail}").as_str());
        let mut stems = OF_A_CONNECT_CLUSTER.iter().flatten().filter_map(|ending| name.strip_suffix(ending));
        stems.any(|stem| OF_A_CONNECT_CLUSTER.iter().all(|endings| endings.iter().any(|ending| exists(stem, ending))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_programs_own_topics_are_told_from_those_that_only_look_alike() {
        let cases = [
            ("docker-connect-configs", Some(CONNECT)),
            ("connect-cluster-configs", Some(CONNECT)),
            ("connect-cluster-offsets", Some(CONNECT)),
            ("connect-cluster-status", Some(CONNECT)),
            ("cdc_config_topic", Some(CONNECT)),
            ("cdc_offset_topic", Some(CONNECT)),
            ("cdc_status_topic", Some(CONNECT)),
            ("billing-totals-changelog", Some(STREAMS)),
            ("billing-by-customer-repartition", Some(STREAMS)),
            ("order-status", None),
            ("order-configs", None),
            ("product-changelog", None),
        ];
        let names = cases.map(|(name, _)| name.to_owned());
        let internal = InternalTopics::among(&names);
        assert_eq!(cases.map(|(name, _)| (name, internal.keeper(name))), cases);
    }
}
