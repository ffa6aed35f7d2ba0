//! Where a record stands between the intent to create and the end of its delete, and every way that this changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What a provider needs to follow an operation that the server is still running.
pub type Checkpoint = serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Lifecycle {
    /// An intent: a create may have been sent, last at `sent_at`, and its outcome is not known.
    Creating {
        sent_at: Option<Timestamp>,
        operation: Option<Checkpoint>,
    },
    /// It exists, and has not been seen ready. While `sent_at` is set, reads may still lack it.
    Created {
        sent_at: Option<Timestamp>,
        operation: Option<Checkpoint>,
    },
    /// An update may have been sent, and it has not been seen ready since.
    Updating {
        operation: Option<Checkpoint>,
    },
    Ready,
    /// A delete may have been sent.
    Deleting {
        since: Option<Timestamp>,
        operation: Option<Checkpoint>,
    },
}

/// A `Lifecycle` without its details, as files and people name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Creating,
    Created,
    Updating,
    Ready,
    Deleting,
}

/// What happens to a recorded object. A write is recorded before it is sent.
#[derive(Clone, Debug)]
pub enum Transition {
    CreateSent(Timestamp),
    CreateAnswered(Timestamp),
    /// A read found it. After a lost reply or a kill, this is what proves a create.
    Seen,
    /// Reads have caught up with the create, so from now on its absence counts.
    Settled,
    SeenReady,
    UpdateSent,
    DeleteSent(Timestamp),
    /// The write changed nothing, so it stands where it stood before.
    Unchanged(Lifecycle),
    OperationBegan(Checkpoint),
    OperationEnded,
}

impl Lifecycle {
    pub fn after(self, transition: Transition) -> Self {
        use Lifecycle::{Created, Creating, Deleting, Ready, Updating};
        use Transition as T;
        let operation = self.operation().cloned();
        match (self, transition) {
            (Creating { .. }, T::CreateSent(at)) => Creating { sent_at: Some(at), operation },
            (_, T::CreateSent(at) | T::CreateAnswered(at)) => Created { sent_at: Some(at), operation },
            (Creating { sent_at, .. }, T::Seen) => Created { sent_at, operation },
            (Created { .. }, T::Settled) => Created { sent_at: None, operation },
            (_, T::SeenReady) if operation.is_none() => Ready,
            // One that has never been ready keeps waiting as a new one.
            (Creating { sent_at, .. } | Created { sent_at, .. }, T::UpdateSent) => Created { sent_at, operation },
            (_, T::UpdateSent) => Updating { operation },
            (_, T::DeleteSent(at)) => Deleting { since: Some(at), operation },
            (_, T::Unchanged(earlier)) if operation.is_none() => earlier,
            (current, T::OperationBegan(checkpoint)) => current.running(Some(checkpoint)),
            (current, T::OperationEnded) => current.running(None),
            (current, T::Seen | T::Settled | T::SeenReady | T::Unchanged(_)) => current,
        }
    }

    pub(super) fn running(self, operation: Option<Checkpoint>) -> Self {
        match self {
            Self::Creating { sent_at, .. } => Self::Creating { sent_at, operation },
            Self::Created { sent_at, .. } => Self::Created { sent_at, operation },
            Self::Ready if operation.is_none() => Self::Ready,
            Self::Ready | Self::Updating { .. } => Self::Updating { operation },
            Self::Deleting { since, .. } => Self::Deleting { since, operation },
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Creating { .. } => Status::Creating,
            Self::Created { .. } => Status::Created,
            Self::Updating { .. } => Status::Updating,
            Self::Ready => Status::Ready,
            Self::Deleting { .. } => Status::Deleting,
        }
    }

    pub fn operation(&self) -> Option<&Checkpoint> {
        match self {
            Self::Creating { operation, .. }
            | Self::Created { operation, .. }
            | Self::Updating { operation }
            | Self::Deleting { operation, .. } => operation.as_ref(),
            Self::Ready => None,
        }
    }

    /// When the create was last sent, until reads have caught up with it.
    pub fn sent_at(&self) -> Option<Timestamp> {
        match self {
            Self::Creating { sent_at, .. } | Self::Created { sent_at, .. } => *sent_at,
            _ => None,
        }
    }

    pub fn deleting_since(&self) -> Option<Timestamp> {
        match self {
            Self::Deleting { since, .. } => *since,
            _ => None,
        }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Creating => "creating",
            Self::Created => "created",
            Self::Updating => "updating",
            Self::Ready => "ready",
            Self::Deleting => "deleting",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{Created, Creating, Deleting, Ready, Updating};
    use super::*;

    const THEN: Timestamp = Timestamp::UNIX_EPOCH;

    fn each_status() -> [Lifecycle; 5] {
        [
            Lifecycle::Creating { sent_at: Some(THEN), operation: None },
            Lifecycle::Created { sent_at: Some(THEN), operation: None },
            Lifecycle::Updating { operation: None },
            Lifecycle::Ready,
            Lifecycle::Deleting { since: Some(THEN), operation: None },
        ]
    }

    #[test]
    fn every_transition_leads_where_the_diagram_says() {
        let table = [
            (Transition::CreateSent(THEN), [Creating, Created, Created, Created, Created]),
            (Transition::CreateAnswered(THEN), [Created; 5]),
            (Transition::Seen, [Created, Created, Updating, Ready, Deleting]),
            (Transition::Settled, [Creating, Created, Updating, Ready, Deleting]),
            (Transition::SeenReady, [Ready; 5]),
            (Transition::UpdateSent, [Created, Created, Updating, Updating, Updating]),
            (Transition::DeleteSent(THEN), [Deleting; 5]),
            (Transition::Unchanged(Lifecycle::Ready), [Ready; 5]),
            (Transition::OperationBegan("op".into()), [Creating, Created, Updating, Updating, Deleting]),
            (Transition::OperationEnded, [Creating, Created, Updating, Ready, Deleting]),
        ];
        for (transition, expected) in table {
            assert_eq!(each_status().map(|from| from.after(transition.clone()).status()), expected, "{transition:?}");
        }
    }

    #[test]
    fn nothing_but_its_end_loses_a_running_operation() {
        let transitions = [
            Transition::CreateAnswered(THEN),
            Transition::Seen,
            Transition::Settled,
            Transition::SeenReady,
            Transition::UpdateSent,
            Transition::DeleteSent(THEN),
            Transition::Unchanged(Lifecycle::Ready),
        ];
        for from in each_status().map(|from| from.after(Transition::OperationBegan("op".into()))) {
            for transition in &transitions {
                assert!(from.clone().after(transition.clone()).operation().is_some(), "{from:?} {transition:?}");
            }
            assert_eq!(from.after(Transition::OperationEnded).operation(), None);
        }
    }
}
