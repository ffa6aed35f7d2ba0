//! Runs a connector's reset: stop it, move its offsets, and put it back as it was.
//!
//! The record says how far the reset is before each write, so the same command finishes one that was killed.

use std::sync::Arc;

use super::connector_reset::{ConnectorReset, alteration, has_arrived, moves};
use super::reset::{Approval, Event};
use crate::providers::kafka::connect_api::RunState;
use crate::providers::kafka::connect_offsets::{Alteration, RequestProgress, UnfinishedReset};
use crate::providers::kafka::position::Position;
use crate::resource::{Cause, Health, Level, ProviderError};
use crate::state::{Edit, Record, Writer};

/// How often a change is sent whose reply is lost. The connector is down meanwhile.
const MOST_SENDS: usize = 3;
const FINISH: &str = "run the same command again to finish the reset";

struct Run<'r, 'a> {
    plan: &'r mut ConnectorReset<'a>,
    record: Arc<Record>,
    writer: &'r Writer,
    observer: &'r dyn Fn(Event),
}

impl ConnectorReset<'_> {
    pub async fn run(
        &mut self,
        approval: Approval,
        writer: &Writer,
        observer: &dyn Fn(Event),
    ) -> Result<(), ProviderError> {
        let connector = self.connector;
        let record = connector.resource.record.clone().ok_or_else(|| ProviderError::refused("it has no record"))?;
        // The prompt may have waited for long.
        let fresh = async { connector.progress(&connector.read().await?, self.progress.target.clone()).await };
        let (progress, resumes) = fresh.await.map_err(|error| error.advising("nothing was changed"))?;
        if progress.was != self.progress.was {
            let why = format!("it is {} by now; nothing was changed", progress.was.word());
            return Err(ProviderError::new(Cause::Outdated, why));
        }
        (self.progress, self.resumes) = (progress, resumes);
        approval.open_clients(&connector.engine.context);
        Run { plan: self, record, writer, observer }.all_steps().await
    }
}

impl Run<'_, '_> {
    async fn all_steps(&mut self) -> Result<(), ProviderError> {
        self.save().await.map_err(|error| error.advising("nothing was changed"))?;
        if self.plan.progress.moved {
            (self.observer)(Event::Replacing(&self.plan.reset));
        } else {
            self.stop_and_move().await?;
        }
        let moved =
            |error: ProviderError| ProviderError { message: format!("the offsets were reset, but {error}"), ..error };
        self.put_back().await.map_err(|error| moved(error).advising(FINISH))?;
        self.await_health().await.map_err(moved)
    }

    async fn stop_and_move(&mut self) -> Result<(), ProviderError> {
        let unfinished = |error: ProviderError| error.advising(&format!("it may be left stopped; {FINISH}"));
        if self.plan.connector.api()?.alters_only_when_stopped() {
            match self.switch_to(RunState::Stopped, "stopping it").await {
                Err(error) if is_refusal(&error) => return Err(self.give_up(error).await),
                stopped => stopped.map_err(unfinished)?,
            }
        }
        match self.move_offsets().await {
            Ok(()) => Ok(()),
            Err(error) if is_refusal(&error) && self.is_unmoved().await => Err(self.give_up(error).await),
            Err(error) if is_refusal(&error) => Err(error.advising(
                "some offsets may have changed, so it stays stopped until it is reset again, to corrected or to the old positions",
            )),
            Err(error) => Err(unfinished(error)),
        }
    }

    /// A service that takes the connector down by itself also brings it back, and its positions move on.
    async fn is_unmoved(&self) -> bool {
        let connector = self.plan.connector;
        match &self.plan.progress.previous {
            Some(previous) if connector.api().is_ok_and(|api| api.alters_only_when_stopped()) => {
                connector.offsets().await.is_ok_and(|now| masked(&now) == *previous)
            }
            _ => true,
        }
    }

    /// Ends a reset that moved nothing.
    async fn give_up(&mut self, refusal: ProviderError) -> ProviderError {
        let was = self.plan.progress.was.word();
        match self.put_back().await {
            Ok(()) => refusal.advising(&format!("no offset was changed, and it is {was} as before")),
            Err(error) => refusal.advising(&format!("no offset was changed, and it is not {was} again: {error}")),
        }
    }

    async fn move_offsets(&mut self) -> Result<(), ProviderError> {
        let now = self.plan.connector.offsets().await?;
        if self.plan.progress.previous.is_none() {
            self.plan.progress.previous = Some(masked(&now));
            self.save().await?;
        }
        self.announce(&now);
        if let Some(alteration) = alteration(self.plan.wanted.as_deref(), &now) {
            (self.observer)(Event::Began("changing its offsets"));
            let exact = self.send(&alteration).await?.map(|exact| masked(&exact));
            if let Some(exact) =
                exact.filter(|_| !self.plan.connector.api().is_ok_and(|it| it.alters_only_when_stopped()))
            {
                self.plan.progress.previous = Some(exact.clone());
                self.announce(&exact);
            }
        }
        self.plan.progress.moved = true;
        self.save().await
    }

    fn announce(&mut self, now: &[Position]) {
        let old = self.plan.progress.previous.as_deref().unwrap_or(now);
        self.plan.reset.moves = moves(old, now, self.plan.wanted.as_deref());
        (self.observer)(Event::Replacing(&self.plan.reset));
    }

    /// Returns once the change is in place, with the positions that the service says it replaced.
    async fn send(&self, alteration: &Alteration) -> Result<Option<Vec<Position>>, ProviderError> {
        let ConnectorReset { connector, wanted, progress, .. } = &*self.plan;
        let (api, name) = (connector.api()?, connector.name.as_str());
        let (mut accepted, mut lost, mut replaced, mut has_failed) = (None, 0, None, false);
        let poll = async || {
            // A request that a killed run sent, or whose reply was lost, is waited for and not repeated.
            let ours = api.last_request(name).await?.filter(|last| {
                let is_new = progress.earlier_request.as_ref() != Some(&last.id);
                accepted.as_ref() == Some(&last.id) || (is_new && last.alteration == *alteration)
            });
            match ours.map(|request| request.progress) {
                Some(RequestProgress::Pending(phase)) => return Ok(Health::new(Level::Pending, phase)),
                Some(RequestProgress::Failed(why)) => {
                    has_failed = true;
                    return Err(ProviderError::refused(why));
                }
                Some(RequestProgress::Applied(previous)) => {
                    replaced = previous;
                    return Ok(Health::default());
                }
                None if accepted.is_some() => return Ok(Health::new(Level::Pending, "REQUESTED")),
                None => {}
            }
            match api.alter(name, alteration).await {
                Ok(None) if has_arrived(wanted.as_deref(), &connector.offsets().await?) => Ok(Health::default()),
                Ok(None) => Err(ProviderError::new(Cause::Outdated, "the worker took the offsets, and shows others")),
                Ok(id) => {
                    accepted = id;
                    Ok(Health::new(Level::Pending, "REQUESTED"))
                }
                Err(error) => {
                    lost += usize::from(error.cause == Cause::OutcomeUnknown);
                    Err(if lost < MOST_SENDS { error } else { error.because(Cause::TimedOut) })
                }
            }
        };
        match connector.engine.wait_for_step(&connector.resource, poll, &|health| self.waiting(health)).await {
            // What was refused is a later request, and the change may still come.
            Err(error) if is_refusal(&error) && !has_failed && (accepted.is_some() || lost > 0) => {
                Err(error.because(Cause::OutcomeUnknown))
            }
            outcome => outcome.map(|()| replaced),
        }
    }

    async fn put_back(&mut self) -> Result<(), ProviderError> {
        let was = self.plan.progress.was;
        self.switch_to(was, &format!("leaving it {} as before", was.word())).await?;
        self.amend(|record| drop(record.outputs.remove(UnfinishedReset::OUTPUT))).await
    }

    /// Sends the request unless the connector is there already, and waits until it is.
    async fn switch_to(&self, goal: RunState, doing: &str) -> Result<(), ProviderError> {
        let connector = self.plan.connector;
        // A service that pauses the connector by itself may be about to resume it.
        let insists = goal == RunState::Paused && !connector.api()?.alters_only_when_stopped();
        let mut sent = false;
        let poll = async || {
            let info = connector.read().await?;
            let (state, health) = (info.status.state.as_str(), info.health(Some(goal)));
            let is_there = match goal {
                RunState::Stopped => health.level == Level::Ready,
                // Its health is judged afterwards.
                _ => state == goal.word().to_uppercase() || (sent && matches!(state, "FAILED" | "DEGRADED")),
            };
            if is_there && (sent || !insists) {
                return Ok(Health::default());
            }
            if !sent {
                (self.observer)(Event::Began(doing));
                connector.api()?.set_state(&connector.name, goal).await?;
                sent = true;
            }
            Ok(Health { level: Level::Pending, ..health })
        };
        // Only trouble is worth a line.
        let changed = |health: &Health| health.message.iter().for_each(|_| self.waiting(health));
        connector.engine.wait_for_step(&connector.resource, poll, &changed).await
    }

    async fn await_health(&self) -> Result<(), ProviderError> {
        let (connector, was) = (self.plan.connector, self.plan.progress.was);
        if was == RunState::Stopped {
            return Ok(());
        }
        let lasting = !connector.api()?.heals();
        let poll = async || Ok(Health { lasting, ..connector.read().await?.health(Some(was)) });
        connector.engine.wait_until_healthy(&connector.resource, poll, &|health| self.waiting(health)).await
    }

    fn waiting(&self, health: &Health) {
        (self.observer)(Event::Waiting(health));
    }

    async fn save(&mut self) -> Result<(), ProviderError> {
        let output = self.plan.progress.as_output();
        self.amend(|record| record.outputs.extend([output])).await
    }

    async fn amend(&mut self, change: impl FnOnce(&mut Record)) -> Result<(), ProviderError> {
        let Some((revised, edit)) = Edit::revise(&self.record, change) else { return Ok(()) };
        let saved = self.writer.commit(vec![edit]).await;
        saved.map_err(|error| ProviderError::new(Cause::StateFailed, error.to_string()))?;
        self.record = revised;
        Ok(())
    }
}

fn is_refusal(error: &ProviderError) -> bool {
    matches!(error.cause, Cause::Refused | Cause::Denied)
}

fn masked(positions: &[Position]) -> Vec<Position> {
    positions.iter().map(Position::masked).collect()
}
