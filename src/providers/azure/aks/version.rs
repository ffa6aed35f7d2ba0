//! Versions of Kubernetes. A declared one is a floor, since AKS picks the patch and a channel moves on from it.

use std::cmp::Ordering;

use crate::providers::azure::table::{Review, Spec};
use crate::resource::{Effect, FieldError};

/// How many minor versions a pool may be behind its control plane.
const LONGEST_LAG: u32 = 3;

/// `1.33` or `1.33.5`.
pub struct Version(Vec<u32>);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<u32> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        (2..=3).contains(&numbers.len()).then_some(Self(numbers))
    }

    /// By the numbers that both have, so `1.33` is as new as any of its patches.
    pub fn compare(&self, other: &Self) -> Ordering {
        let shared = self.0.len().min(other.0.len());
        self.0[..shared].cmp(&other.0[..shared])
    }

    pub fn minors_ahead_of(&self, other: &Self) -> u32 {
        if self.0[0] > other.0[0] { u32::MAX } else { self.0[1].saturating_sub(other.0[1]) }
    }
}

/// The version that runs once `declared` is met.
pub fn reached<'v>(declared: &'v str, running: &'v str) -> &'v str {
    let versions = Version::parse(declared).zip(Version::parse(running));
    if versions.is_some_and(|(declared, running)| declared.compare(&running).is_le()) { running } else { declared }
}

pub fn check(spec: &Spec, path: &str) -> Option<FieldError> {
    let text = spec.get(path).as_str().filter(|text| Version::parse(text).is_none())?;
    Some(FieldError::new(path, format!("`{text}` is not a version such as 1.33 or 1.33.5")))
}

/// Why a pool of this version cannot run under that control plane.
pub fn skew(name: &str, pool: &str, control_plane: &str) -> Option<String> {
    let (own, theirs) = Version::parse(pool).zip(Version::parse(control_plane))?;
    if own.compare(&theirs).is_gt() {
        return Some(format!(
            "the pool {name} cannot run {pool} under a control plane of {control_plane}; raise `kubernetes_version` too"
        ));
    }
    (theirs.minors_ahead_of(&own) > LONGEST_LAG).then(|| {
        format!(
            "the pool {name} would be at {pool}, over {LONGEST_LAG} minor versions behind {control_plane}; upgrade it"
        )
    })
}

/// Dismisses a difference that is no upgrade, and refuses a step back. An upgrade is returned, from what and to what.
pub fn review(review: &mut Review<'_>, path: &str, has_channel: bool) -> Option<(String, String)> {
    let (live, declared) = review.change(path)?;
    review.mark_as_no_drift(path);
    let Some((running, wanted)) = Version::parse(&live).zip(Version::parse(&declared)) else {
        return Some((live, declared));
    };
    let is_lowered = review.applied(path).and_then(Version::parse).is_some_and(|last| wanted.compare(&last).is_lt());
    match wanted.compare(&running) {
        Ordering::Greater => return Some((live, declared)),
        Ordering::Less if !has_channel && is_lowered => {
            review
                .mark(path, Effect::Refused(format!("it runs {live}, and AKS never goes back; set `{path}` to that")));
        }
        Ordering::Less if !has_channel => {
            review
                .diff
                .warnings
                .push(format!("it has been upgraded to {live}, which cannot be undone; raise `{path}`"));
            review.dismiss(path);
        }
        Ordering::Less | Ordering::Equal => review.dismiss(path),
    }
    None
}
