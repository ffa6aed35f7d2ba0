//! The second read of a recorded topic that one broker lacks.

use futures::future::join_all;
use kafka_protocol::ResponseError as Code;

use super::batch::{Answers, Item};
use super::cluster::{Cluster, Route};
use super::topics::{alteration, describe};
use crate::providers::kafka::admin::{Mode, Topic, TopicQuery, held_but_unseen};
use crate::resource::{Cause, ProviderError};

type Read = Result<Option<Topic>, ProviderError>;

/// Brokers answer reads from their own copy. A validation of no change at all is answered by the controller.
pub async fn confirm(cluster: &Cluster, queries: &[TopicQuery<'_>]) -> Result<Answers<Option<Topic>>, ProviderError> {
    let no_changes = queries.iter().map(|query| alteration(query.name, &[])).collect();
    let verdicts = Item::send(cluster, no_changes, Mode::ValidateOnly).await?;
    if verdicts.iter().all(is_gone) {
        return Ok(queries.iter().map(|_| Ok(None)).collect());
    }
    let routes = std::iter::once(Route::Controller).chain(cluster.witnesses());
    let replies = join_all(routes.map(|route| describe(cluster, route, queries)).collect::<Vec<_>>()).await;
    let mut replies: Vec<_> = replies.into_iter().map(|reply| reply.map(Vec::into_iter)).collect();
    let judged = queries.iter().zip(&verdicts).map(|(query, verdict)| {
        let reads = replies.iter_mut().filter_map(|reply| match reply {
            Ok(reads) => reads.next(),
            Err(error) => Some(Err(error.clone())),
        });
        judge(query, verdict, reads.collect())
    });
    Ok(judged.collect())
}

fn is_gone(verdict: &Result<(), ProviderError>) -> bool {
    verdict.as_ref().is_err_and(|error| error.has_code(&Code::UnknownTopicOrPartition.to_string()))
}

/// The controller's word decides. For a principal that may not ask it, two brokers must agree, if there are two.
fn judge(query: &TopicQuery, verdict: &Result<(), ProviderError>, reads: Vec<Read>) -> Read {
    if is_gone(verdict) {
        return Ok(None);
    }
    let needed = reads.len().min(2);
    let (mut answers, mut other, mut failure) = (0, None, None);
    for read in reads {
        match read {
            Ok(Some(topic)) if query.means(&topic) => return Ok(Some(topic)),
            Ok(found) => (answers, other) = (answers + 1, other.or(found)),
            Err(error) => failure = Some(error),
        }
    }
    match (failure.filter(|_| answers < needed), verdict) {
        (Some(error), _) => Err(error),
        (None, Ok(())) if other.is_none() => Err(held_but_unseen()),
        (None, Err(error)) if !matches!(error.cause, Cause::Denied | Cause::Refused) => {
            Err(error.clone().because(Cause::Unreachable))
        }
        _ => Ok(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::providers::apache::errors::of_write;

    #[test]
    fn absence_needs_the_controller_or_two_brokers() {
        let (exists, gone) = (0, Code::UnknownTopicOrPartition.code());
        let (denied, late) = (Code::TopicAuthorizationFailed.code(), Code::RequestTimedOut.code());
        for (verdict, brokers, expected) in [
            (gone, "ours ours", "absent"),
            (exists, "absent absent", "unknown"),
            (exists, "absent ours", "ours"),
            (exists, "theirs ours", "ours"),
            (exists, "theirs theirs", "theirs"),
            (denied, "absent", "absent"),
            (denied, "absent absent unknown", "absent"),
            (denied, "absent unknown", "unknown"),
            (denied, "absent absent ours", "ours"),
            (late, "absent absent", "unknown"),
        ] {
            let read = |word: &str| match word {
                "absent" => Ok(None),
                "unknown" => Err(ProviderError::new(Cause::Unreachable, "down")),
                id => Ok(Some(Topic { id: Some(id.into()), ..Topic::default() })),
            };
            let query = TopicQuery { id: Some("ours"), ..TopicQuery::default() };
            let judged = judge(&query, &of_write(verdict, None), brokers.split(' ').map(read).collect());
            let word = judged.map_or("unknown".into(), |topic| topic.and_then(|it| it.id).unwrap_or("absent".into()));
            assert_eq!(word, expected, "{verdict}, {brokers}");
        }
    }
}
