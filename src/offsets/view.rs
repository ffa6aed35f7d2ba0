//! What `offsets show` finds.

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
        self.notes.extend(lags.caveat.map(String::from));
    }

    /// `None` unless that of every partition is known.
    pub fn lag(&self) -> Option<i64> {
        let total = self.rows.iter().try_fold(0_i64, |total, row| Some(total.saturating_add(row.lag()?)));
        total.filter(|_| !self.rows.is_empty())
    }
}
