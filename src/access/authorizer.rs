//! Works out what grants come to, by the rules of Kafka's `StandardAuthorizer`. Confluent's roles count as allows.

use crate::resource::grant::{ALL, ANY, Grant, operations_on};

/// It stands for every principal, of whatever type.
const EVERYONE: &str = "User:*";

#[derive(Default)]
pub struct Question {
    /// A type of resource, and a name.
    pub resource: Option<(&'static str, String)>,
    pub principal: Option<String>,
    pub operation: Option<String>,
}

impl Question {
    /// The grants that bear on it, each with the operations that are left to it.
    pub fn decide(&self, grants: &[Grant]) -> Vec<Grant> {
        let bearing = grants.iter().filter(|grant| self.concerns(grant));
        let bearing: Vec<_> = bearing.map(|grant| (grant, spelt_out(grant))).collect();
        let denials: Vec<_> = bearing.iter().filter(|(grant, _)| grant.denies).collect();
        let left = |(grant, operations): &(&Grant, Vec<&str>)| {
            let mut operations = operations.clone();
            for (_, denied) in denials.iter().filter(|(denial, _)| !grant.denies && self.cancels(denial, grant)) {
                operations.retain(|operation| !denied.contains(operation));
            }
            operations.retain(|operation| self.asks_about(grant, operation));
            let is_an_unknown_role = grant.operations.is_empty();
            let operations: Vec<_> = operations.into_iter().map(String::from).collect();
            (is_an_unknown_role || !operations.is_empty()).then(|| Grant { operations, ..(*grant).clone() })
        };
        bearing.iter().filter_map(left).collect()
    }

    pub fn is_for(&self, grant: &Grant) -> bool {
        self.principal.as_ref().is_none_or(|asked| grant.principal == *asked || grant.principal == EVERYONE)
    }

    fn concerns(&self, grant: &Grant) -> bool {
        let on_it = |(resource, name): &(&str, String)| grant.resource == *resource && grant.reaches(name);
        self.is_for(grant) && (self.resource.as_ref().is_none_or(on_it) || self.is_by_way_of_the_cluster(grant))
    }

    /// Whoever may `create` on the cluster may create any topic, whatever is denied on the topic.
    fn is_by_way_of_the_cluster(&self, grant: &Grant) -> bool {
        let of_a_topic = matches!(self.resource, Some(("topic", _)));
        of_a_topic && grant.resource == "cluster" && grant.reaches("kafka-cluster") && !grant.operations.is_empty()
    }

    fn asks_about(&self, grant: &Grant, operation: &str) -> bool {
        self.operation.as_ref().is_none_or(|asked| asked == operation)
            && (operation == "create" || !self.is_by_way_of_the_cluster(grant))
    }

    /// Whether the denial meets every request that the grant does, among those that are asked about.
    fn cancels(&self, denial: &Grant, grant: &Grant) -> bool {
        let whoever = self.principal.is_some() || [EVERYONE, &grant.principal].contains(&denial.principal.as_str());
        let wherever = denial.host == ANY || denial.host == grant.host;
        let whatever = match grant.prefix() {
            _ if self.resource.is_some() => true,
            Some(prefix) => denial.prefix().is_some_and(|denied| prefix.starts_with(denied)),
            None => denial.reaches(&grant.name),
        };
        denial.cluster == grant.cluster && denial.resource == grant.resource && whoever && wherever && whatever
    }
}

/// Its operations and those that they imply, as far as Kafka checks them there. A denial implies nothing.
fn spelt_out(grant: &Grant) -> Vec<&str> {
    let checked = operations_on(&grant.resource);
    if checked.is_empty() {
        return grant.operations.iter().map(String::as_str).collect();
    }
    let gives = |given: &str, operation: &str| match (given, operation) {
        ("read" | "write" | "delete" | "alter", "describe") | ("alter_configs", "describe_configs") => !grant.denies,
        _ => given == ALL || given == operation,
    };
    checked.iter().copied().filter(|operation| grant.operations.iter().any(|given| gives(given, operation))).collect()
}
