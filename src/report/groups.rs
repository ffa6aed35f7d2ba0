//! Shows many similar things as one.

use std::collections::HashMap;
use std::hash::Hash;

use super::style::{FAINT, paint};

/// The size of the smallest group.
pub(super) const GROUP_FROM: usize = 5;
const MOST_NAMED: usize = 8;

/// Groups the items that have the same key, in order of first appearance. Fewer than `GROUP_FROM` become groups of one.
pub fn group_by<T, K: Hash + Eq>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut numbers = HashMap::new();
    for item in items {
        let number = *numbers.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(item);
    }
    let apart = |group: Vec<T>| {
        if group.len() < GROUP_FROM { group.into_iter().map(|item| vec![item]).collect() } else { vec![group] }
    };
    groups.into_iter().flat_map(apart).collect()
}

/// The lines that every member has, and whether no member has any others.
pub(super) fn in_common(mut members: impl Iterator<Item = Vec<String>>) -> (Vec<String>, bool) {
    let (mut common, mut alike) = (members.next().unwrap_or_default(), true);
    for lines in members {
        if lines != common {
            alike = false;
            common.retain(|line| lines.contains(line));
        }
    }
    (common, alike)
}

/// The first few members of a group, and a count of the rest.
pub fn named(names: impl ExactSizeIterator<Item = String>, in_full: bool) -> Vec<String> {
    let (count, most) = (names.len(), if in_full { usize::MAX } else { MOST_NAMED });
    let rest = (count > most).then(|| paint(FAINT, format!("and {} more (-v names them all)", count - most)));
    names.take(most).chain(rest).collect()
}
