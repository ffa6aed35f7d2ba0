//! What `offsets show` finds.

use std::collections::BTreeSet;

use crate::address::Address;
use crate::providers::kafka::groups::Lags;
use crate::providers::kafka::position::Position;

pub struct View {
    pub address: Address,
    pub scope: String,
    /// The server's word.
    pub state: String,
    /// Of a group.
    pub members: Option<usize>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
    /// Why the lag of some partitions is not known.
    pub unread: Vec<String>,
}

pub struct Row {
    pub position: Position,
    /// The offset that the partition's next record will get.
    pub end: Option<i64>,
}

impl Row {
    pub fn lag(&self) -> Option<i64> {
        Some(self.end?.saturating_sub(self.position.as_kafka()?.1?).max(0))
    }
}

impl View {
    pub(super) fn add_ends(&mut self, lags: &Lags) {
        for row in &mut self.rows {
            match row.position.as_kafka().and_then(|(partition, _)| lags.ends.get(&partition)) {
                Some(Ok(end)) => row.end = Some(*end),
                Some(Err(error)) => self.unread.push(error.to_string()),
                None => {}
            }
        }
        self.unread.dedup();
        let shown = BTreeSet::from_iter(self.rows.iter().filter_map(|row| Some(row.position.as_kafka()?.0)));
        let topics = BTreeSet::from_iter(shown.iter().map(|(topic, _)| topic));
        let has_records = lags.ends.iter().filter(|(_, end)| matches!(end, Ok(1..))).map(|(partition, _)| partition);
        let left_out = has_records.filter(|it| topics.contains(&it.0) && !shown.contains(*it));
        let left_out = Vec::from_iter(left_out.map(|(topic, index)| format!("{topic}:{index}")));
        if !left_out.is_empty() {
            self.notes.push(format!("the lag leaves out {}, where there is no offset yet", left_out.join(", ")));
        }
        self.notes.extend(lags.caveat.map(String::from));
    }

    /// `None` unless that of every partition is known.
    pub fn lag(&self) -> Option<i64> {
        let total = self.rows.iter().try_fold(0_i64, |total, row| Some(total.saturating_add(row.lag()?)));
        total.filter(|_| !self.rows.is_empty())
    }
}
