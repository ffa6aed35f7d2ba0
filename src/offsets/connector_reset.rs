//! Works out a connector's reset, and whether it may be made. Nothing here writes.

use std::collections::BTreeMap;

use serde_json::json;

use super::connector::Connector;
use super::reset::{Move, Reset, problem};
use super::target::{Target, misshapen};
use crate::providers::kafka::connect_api::{AWAITS_OFFSETS, ConnectorInfo, RunState};
use crate::providers::kafka::connect_offsets::{Alteration, RequestProgress, UnfinishedReset};
use crate::providers::kafka::groups::Place;
use crate::providers::kafka::position::{Key, Position};
use crate::resource::{Cause, ProviderError};
use crate::secret::{MASK, Text};
use crate::state::Status;
use crate::words::shell_word;
use crate::yaml::Diagnostic;

const STARTS_AT: &str = "consumer.override.auto.offset.reset";

pub struct ConnectorReset<'a> {
    pub reset: Reset,
    pub(super) connector: &'a Connector<'a>,
    /// `None` for the earliest.
    pub(super) wanted: Option<Vec<Position>>,
    pub(super) progress: UnfinishedReset,
    /// It carries on from an earlier run.
    pub(super) resumes: bool,
}

impl<'a> Connector<'a> {
    /// A sink's positions are checked on the cluster of `connection`, as its lag is read.
    pub async fn plan_reset(
        &'a self,
        target: &Target,
        connection: Option<&str>,
    ) -> Result<ConnectorReset<'a>, Vec<Diagnostic>> {
        let refuse = |why: &str| problem("reset", &self.resource.address, why);
        let wanted = match target {
            Target::Place(Place::Earliest) => None,
            Target::Positions(positions) => Some(positions.clone()),
            Target::Place(_) => return Err(refuse("a connector goes to `earliest`, or to the positions in a file")),
        };
        if let Some(objection) = self.objection() {
            return Err(refuse(&objection));
        }
        let mut plan = self.plan(wanted, target.digest()).await.map_err(|error| refuse(&error.message))?;
        if !plan.progress.moved {
            self.check_ends(&mut plan.reset, connection).await?;
        }
        Ok(plan)
    }

    /// A worker takes an offset past a partition's end, and the sink then reads the whole partition again.
    async fn check_ends(&self, reset: &mut Reset, connection: Option<&str>) -> Result<(), Vec<Diagnostic>> {
        let forward = |Move { old, new }: &Move| {
            let (partition, to) = new.as_kafka()?;
            Some((partition, to.filter(|to| Some(*to) > old.as_kafka().and_then(|it| it.1))?))
        };
        let forwards: Vec<_> = reset.moves.iter().filter_map(forward).collect();
        if forwards.is_empty() {
            return Ok(());
        }
        let ends = self.lags(connection).await?.map(|lags| lags.ends).unwrap_or_default();
        let mut is_checked = true;
        for (partition @ (topic, index), to) in &forwards {
            match ends.get(partition) {
                Some(Ok(end)) if to > end => {
                    let why = format!("{topic}:{index} ends at {end}, before the offset {to}");
                    return Err(problem("reset", &reset.address, why));
                }
                end => is_checked &= matches!(end, Some(Ok(_))),
            }
        }
        let unchecked =
            "the partitions' ends are not checked; from an offset past one, a sink starts as a new one does";
        reset.notes.extend((!is_checked).then(|| unchecked.to_owned()));
        Ok(())
    }

    fn objection(&self) -> Option<String> {
        let resource = &self.resource;
        let adopt = format!("run `reconcile adopt {}`", shell_word(&resource.address));
        let is_protected = resource.document.is_some_and(|document| document.protect == Some(true))
            || resource.record.as_ref().is_some_and(|record| record.protect);
        Some(match resource.status() {
            _ if resource.is_external() => "it is external, so it is only read; reset it where it is managed".into(),
            None if resource.former.is_some() => {
                format!("the recorded connector is gone, and another has its name; if that is yours, {adopt}")
            }
            None => format!("the state does not record it; if it is yours to manage, {adopt}"),
            _ if is_protected => "it is protected; apply `protect: false` first".into(),
            Some(Status::Creating | Status::Deleting) => {
                "an earlier create or delete of it is unfinished; run `reconcile apply` first".into()
            }
            Some(_) => return None,
        })
    }

    async fn plan(
        &'a self,
        wanted: Option<Vec<Position>>,
        target: String,
    ) -> Result<ConnectorReset<'a>, ProviderError> {
        let api = self.api()?;
        api.admits_alteration(&Alteration::Clear).await?;
        let (info, now) = (self.read().await?, self.offsets().await?);
        if info.config.contains_key(AWAITS_OFFSETS) {
            return Err(ProviderError::refused("its create is unfinished; run `reconcile apply` first"));
        }
        let (progress, resumes) = self.progress(&info, target).await?;
        let mut wanted = wanted;
        if !progress.moved {
            wanted = wanted.map(|positions| as_the_connector_has_them(positions, &now)).transpose()?;
            check(&info, wanted.as_deref(), &now)?;
            if let Some(alteration) = alteration(wanted.as_deref(), &now) {
                api.admits_alteration(&alteration).await?;
            }
        }
        let moves = moves(progress.previous.as_deref().unwrap_or(&now), &now, wanted.as_deref());
        let is_in_place = progress.was == RunState::Stopped && moves.iter().all(|it| it.old == it.new);
        let (record, document) = (self.resource.record.as_ref(), self.resource.document);
        let recorded = || record.map(|record| (record.labels.clone(), record.file.clone()));
        let (labels, file) = document.map(|it| (it.labels.clone(), it.file.to_string())).or_else(recorded).unzip();
        let mut notes = notes(&progress, resumes, wanted.is_none(), api.alters_only_when_stopped());
        if moves.iter().any(|it| json!(it.old).to_string().contains(MASK)) {
            notes
                .push(format!("its old positions hold a secret, so to go back you may have to replace {MASK} by hand"));
        }
        let reset = Reset {
            address: self.resource.address.clone(),
            scope: self.scope.clone(),
            has_work: resumes || !is_in_place,
            was_made_earlier: progress.moved,
            notes,
            moves,
            key: self.name.clone(),
            labels: labels.unwrap_or_default(),
            file: file.unwrap_or_default(),
        };
        Ok(ConnectorReset { reset, connector: self, wanted, progress, resumes })
    }

    /// Where the reset starts from, and whether that is where an earlier run left off.
    pub(super) async fn progress(
        &self,
        info: &ConnectorInfo,
        target: String,
    ) -> Result<(UnfinishedReset, bool), ProviderError> {
        let (api, state) = (self.api()?, info.status.state.as_str());
        let (earlier, last) = (self.unfinished(), api.last_request(&self.name).await?);
        let is_pending = last.as_ref().is_some_and(|last| matches!(last.progress, RequestProgress::Pending(_)));
        let last = last.map(|last| last.id);
        let has_sent = earlier.as_ref().is_some_and(|earlier| earlier.moved || earlier.earlier_request != last);
        // Once someone has started it again, its earlier state and positions no longer count.
        let is_held = UnfinishedReset::may_hold(state) || (has_sent && !api.alters_only_when_stopped());
        let was = match earlier.as_ref().filter(|_| is_held) {
            Some(_) if state == "STOPPED" && self.declared_state() == Some(RunState::Stopped) => RunState::Stopped,
            Some(earlier) => earlier.was,
            None => self.present_state(state)?,
        };
        match earlier {
            Some(earlier) if earlier.target == target && (is_held || has_sent) => {
                Ok((UnfinishedReset { was, ..earlier }, true))
            }
            _ if is_pending => Err(ProviderError::new(
                Cause::Busy,
                "an earlier request to change its offsets is still in progress; try again when that has ended",
            )),
            earlier => {
                let earlier = earlier.filter(|_| UnfinishedReset::may_hold(state));
                let (resumes, previous) = (earlier.is_some(), earlier.and_then(|earlier| earlier.previous));
                Ok((UnfinishedReset { was, target, previous, earlier_request: last, moved: false }, resumes))
            }
        }
    }

    fn declared_state(&self) -> Option<RunState> {
        let word = self.resource.desired.as_ref()?.fields.get("state").and_then(Text::plain)?;
        Some(RunState::of(&word.to_uppercase()))
    }

    fn present_state(&self, state: &str) -> Result<RunState, ProviderError> {
        match state {
            "RUNNING" | "DEGRADED" | "PAUSED" | "STOPPED" => Ok(RunState::of(state)),
            // It does not tell what it was meant to be.
            "FAILED" => Ok(self.declared_state().unwrap_or(RunState::Running)),
            _ => Err(ProviderError::new(
                Cause::Busy,
                format!("it is {state}, which does not tell how to leave it afterwards; try again when it has settled"),
            )),
        }
    }
}

fn notes(progress: &UnfinishedReset, resumes: bool, to_earliest: bool, needs_stop: bool) -> Vec<String> {
    let was = progress.was.word();
    if progress.moved {
        return vec![format!(
            "an earlier run has moved the offsets as shown, so all that remains is to leave it {was}"
        )];
    }
    let handling = match progress.was {
        RunState::Stopped => "it is stopped, and stays so".to_owned(),
        _ if needs_stop => format!("it is stopped for the reset, and then left {was} as before"),
        _ => format!("the service takes it down for the reset, and it is then left {was} as before"),
    };
    let is_moving = progress.was == RunState::Running && progress.previous.is_none();
    let others = [
        (resumes, "this finishes a reset that an earlier run began"),
        (to_earliest, "with no offsets it starts as a new connector does, and delivers its records again"),
        (is_moving, "it may move on until then, so the old positions are read again"),
    ];
    [handling].into_iter().chain(others.into_iter().filter(|(fits, _)| *fits).map(|(_, note)| note.into())).collect()
}

/// Connect finds a source's partition by its bytes, so the connector's own spelling is sent. That also fills in masks.
fn as_the_connector_has_them(wanted: Vec<Position>, now: &[Position]) -> Result<Vec<Position>, ProviderError> {
    let mut known: BTreeMap<Key, Vec<&Position>> = BTreeMap::new();
    now.iter().for_each(|position| known.entry(position.masked().key()).or_default().push(position));
    let own = |position: Position| {
        let (key, alike) = (position.key(), known.get(&position.masked().key()).map_or(&[][..], Vec::as_slice));
        let is_masked = position.label().contains(MASK);
        let found = alike.iter().find(|it| it.key() == key || (is_masked && alike.len() == 1));
        let position = Position { partition: found.map_or(position.partition, |it| it.partition.clone()), ..position };
        match json!(position).to_string().contains(MASK) {
            true => Err(ProviderError::refused(format!(
                "the position of {} holds the mask {MASK}; put the value in its place",
                position.label()
            ))),
            false => Ok(position),
        }
    };
    wanted.into_iter().map(own).collect()
}

/// What a sink would refuse only once it has been stopped, or would take and then do otherwise.
fn check(info: &ConnectorInfo, wanted: Option<&[Position]>, now: &[Position]) -> Result<(), ProviderError> {
    let setting = |key: &str| info.config.get(key)?.as_deref().map(str::trim);
    let Some(wanted) = wanted else {
        return match setting(STARTS_AT).filter(|place| !place.eq_ignore_ascii_case("earliest")) {
            Some(place) => Err(ProviderError::refused(format!(
                "its `{STARTS_AT}` is {place}, so without offsets it would not start at the earliest record; \
                 give the positions in a file"
            ))),
            None => Ok(()),
        };
    };
    let class = setting("connector.class").and_then(|class| class.rsplit('.').next()).unwrap_or_default();
    if !class.to_lowercase().contains("sink") {
        return Ok(());
    }
    let topics = setting("topics").filter(|topics| !topics.is_empty() && !topics.contains("${"));
    let was_read = |topic: &str| now.iter().any(|it| it.as_kafka().is_some_and(|((read, _), _)| read == topic));
    for position in wanted {
        let Some(((topic, _), _)) = position.as_kafka() else {
            return Err(misshapen("sink", position));
        };
        if topics.is_some_and(|topics| topics.split(',').all(|read| read.trim() != topic)) && !was_read(&topic) {
            return Err(ProviderError::refused(format!("it does not read the topic {topic}")));
        }
    }
    Ok(())
}

fn by_key(positions: &[Position]) -> BTreeMap<Key, Position> {
    positions.iter().map(|position| (position.key(), position.clone())).collect()
}

/// What to send, if anything. A worker fails to remove a position that is not there.
pub(super) fn alteration(wanted: Option<&[Position]>, now: &[Position]) -> Option<Alteration> {
    let Some(wanted) = wanted else { return Some(Alteration::Clear) };
    let now = by_key(now);
    let sent: Vec<_> = wanted.iter().filter(|it| it.offset.is_some() || now.contains_key(&it.key())).cloned().collect();
    match sent.iter().all(|position| position.offset.is_none()) {
        true if sent.is_empty() => None,
        true if sent.len() == now.len() => Some(Alteration::Clear),
        _ => Some(Alteration::Set(sent)),
    }
}

/// Whether a read shows what was asked for.
pub(super) fn has_arrived(wanted: Option<&[Position]>, now: &[Position]) -> bool {
    let Some(wanted) = wanted else { return now.is_empty() };
    let now = by_key(now);
    wanted.iter().all(|it| now.get(&it.key()).and_then(|found| found.offset.as_ref()) == it.offset.as_ref())
}

/// From `old`, for the partitions that are wanted elsewhere. `now` adds those that an earlier run has moved.
pub(super) fn moves(old: &[Position], now: &[Position], wanted: Option<&[Position]>) -> Vec<Move> {
    let masked = |positions: &[Position]| by_key(&positions.iter().map(Position::masked).collect::<Vec<_>>());
    let without_offset = |position: &Position| Position { offset: None, ..position.clone() };
    let (old, now) = (masked(old), masked(now));
    let mut new: BTreeMap<_, _> = old.iter().map(|(key, position)| (key.clone(), without_offset(position))).collect();
    if let Some(wanted) = wanted {
        new.extend(now);
        new.retain(|key, position| old.get(key) != Some(&*position));
        new.extend(masked(wanted));
    }
    let from_old =
        |(key, new): (Key, Position)| Move { old: old.get(&key).cloned().unwrap_or_else(|| without_offset(&new)), new };
    new.into_iter().map(from_old).collect()
}
