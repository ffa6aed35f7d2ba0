//! What Kafka's error codes let the engine conclude.

use kafka_protocol::ResponseError as Code;
use kafka_protocol::protocol::StrBytes;

use crate::resource::{Cause, ProviderError};

/// The outcome of one item of a read.
pub fn of_read(code: i16, message: Option<&StrBytes>) -> Result<(), ProviderError> {
    of_write(code, message).map_err(|error| match error.cause {
        Cause::OutcomeUnknown | Cause::Busy => error.because(Cause::Unreachable),
        _ => error,
    })
}

/// The outcome of one item of a write.
pub fn of_write(code: i16, message: Option<&StrBytes>) -> Result<(), ProviderError> {
    let Some(code) = Code::try_from_code(code) else { return Ok(()) };
    let said = message.map_or("", |message| message.trim().trim_end_matches('.'));
    let cause = match code {
        Code::TopicAlreadyExists if said.contains("marked for deletion") => Cause::Busy,
        Code::TopicAlreadyExists => Cause::Exists,
        Code::TopicAuthorizationFailed
        | Code::GroupAuthorizationFailed
        | Code::ClusterAuthorizationFailed
        | Code::SaslAuthenticationFailed => Cause::Denied,
        // A write to a topic that was just seen may reach a broker that has yet to hear of it.
        Code::ThrottlingQuotaExceeded | Code::UnknownTopicOrPartition | Code::ReassignmentInProgress => Cause::Busy,
        // Brokers that are restarting do not count yet.
        Code::InvalidReplicationFactor if said.contains("currently fenced") => Cause::Busy,
        // A controller can lose its place, or its patience, after it has logged the change.
        Code::UnknownServerError => Cause::OutcomeUnknown,
        _ if code.is_retriable() => Cause::OutcomeUnknown,
        _ => Cause::Refused,
    };
    let message = match code {
        Code::TopicAuthorizationFailed => {
            "the topic is hidden from the connection's principal, or it lacks this right on it"
        }
        // The broker's own text is a dump of the request.
        Code::ClusterAuthorizationFailed => "the connection's principal lacks this right on the cluster",
        Code::TopicDeletionDisabled => "the cluster deletes no topics; set `delete.topic.enable` on its brokers",
        Code::SecurityDisabled => "the cluster has no ACLs; set `authorizer.class.name` on its brokers",
        _ if said.is_empty() => "the broker answered with an error",
        _ => said,
    };
    Err(ProviderError { code: Some(code.to_string()), ..ProviderError::new(cause, format!("{message} ({code})")) })
}

pub fn lacks(right: &str, noun: &str, name: &str) -> ProviderError {
    ProviderError::new(Cause::Denied, format!("the connection's principal lacks `{right}` on the {noun} {name}"))
}

/// The outcome of a request about a consumer group. `right` is the one that it needs.
pub fn of_group(code: i16, right: &str, group: &str, topic: Option<&str>) -> Result<(), ProviderError> {
    match (Code::try_from_code(code), topic) {
        (Some(Code::GroupAuthorizationFailed), _) => Err(lacks(right, "group", group)),
        (Some(Code::TopicAuthorizationFailed), Some(topic)) => Err(lacks(right, "topic", topic)),
        (_, Some(topic)) if is_unknown_topic(code) || code == Code::InvalidTopicException.code() => {
            Err(ProviderError::refused(format!("the cluster has no topic {topic}")))
        }
        (
            Some(
                Code::UnknownMemberId
                | Code::RebalanceInProgress
                | Code::NonEmptyGroup
                | Code::GroupSubscribedToTopic
                | Code::StaleMemberEpoch,
            ),
            _,
        ) => Err(ProviderError::refused("a member has joined the group; stop its consumers")),
        _ => of_read(code, None),
    }
}

/// Names the right, if it is one that was lacking.
pub fn needing(right: &'static str) -> impl Fn(ProviderError) -> ProviderError {
    move |error| if error.cause == Cause::Denied { error.advising(right) } else { error }
}

pub fn is_unknown_topic(code: i16) -> bool {
    code == Code::UnknownTopicOrPartition.code()
}

/// The reply to a batch says nothing of one item.
pub fn unanswered() -> ProviderError {
    ProviderError::new(Cause::OutcomeUnknown, "the broker's reply leaves it out")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::kafka::NO_AUTHORIZER;

    #[test]
    fn a_missing_authorizer_has_the_code_that_discovery_looks_for() {
        assert!(of_read(Code::SecurityDisabled.code(), None).unwrap_err().has_code(NO_AUTHORIZER));
    }

    #[test]
    fn only_a_clear_answer_says_that_a_write_did_not_happen() {
        for (code, cause) in [
            (Code::RequestTimedOut, Cause::OutcomeUnknown),
            (Code::NotController, Cause::OutcomeUnknown),
            (Code::UnknownServerError, Cause::OutcomeUnknown),
            (Code::ThrottlingQuotaExceeded, Cause::Busy),
            (Code::TopicAlreadyExists, Cause::Exists),
            (Code::TopicAuthorizationFailed, Cause::Denied),
            (Code::PolicyViolation, Cause::Refused),
        ] {
            assert_eq!(of_write(code.code(), None).unwrap_err().cause, cause, "{code}");
        }
    }
}
