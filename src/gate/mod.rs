//! The one place that decides whether an object is deleted, an entry revoked or a record dropped.
//!
//! An object goes only if it is provably ours and released. A record goes only on proof that its object
//! is gone, or at the user's word.

mod case;
mod conditions;
mod permit;
#[cfg(test)]
mod tests;

pub use case::{Case, Contents, Decision, Entry, Flags, Hold, Mention, Purpose, Reading, Terms};
pub use permit::{DeletePermit, ForgetPermit};

use self::conditions::{CONDITIONS, Condition};

pub fn decide(case: &Case, flags: Flags) -> Decision {
    decide_by(&CONDITIONS, case, flags)
}

fn decide_by(conditions: &[(&str, Condition)], case: &Case, flags: Flags) -> Decision {
    if let Some(hold) = conditions.iter().find_map(|(_, condition)| condition(case, flags)) {
        return Decision::Keep(hold);
    }
    let record = ForgetPermit::new(case.kind.clone(), case.key.clone());
    if !case.sends_delete() {
        return Decision::Forget(record);
    }
    let own = case.entries.iter().filter(|entry| !entry.shared);
    Decision::Delete(DeletePermit::new(record, own.map(|entry| entry.path.clone()).collect()))
}
