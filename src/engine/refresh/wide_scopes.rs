//! Records that do not say which part of their scope they are in, such as which Confluent organisation.
//!
//! One whose object is found is in the part that its connection reaches, and the next apply records that.
//! One whose object is not found may be gone, or the connection may lead elsewhere now.

use std::collections::HashSet;

use crate::engine::resource_state::ResourceState;
use crate::resource::{Cause, Observation, ProviderError};
use crate::scope;
use crate::state::Record;
use crate::words::shell_word;

/// Leaves such an object absent only if something shows that it was looked for in the right place.
pub fn doubt_absences(resources: &mut [ResourceState]) {
    let found = resources.iter().filter(|resource| resource.former.is_none() && resource.live().is_some());
    let witnessed: HashSet<_> =
        found.filter_map(wide).filter(|(record, _)| record.id().is_some()).map(witness).collect();
    for resource in resources.iter_mut().filter(|resource| resource.confirmed_absent) {
        // An intent has no id that another organisation would lack.
        let Some((record, scope)) = wide(resource).filter(|(record, _)| record.id().is_some()) else { continue };
        let part = &scope[record.scope.len() + 1..];
        if witnessed.contains(&witness((record, scope))) || record.outputs.values().any(|output| output.contains(part))
        {
            continue;
        }
        let message = format!(
            "it is not in {scope}, and its record does not say that it ever was; check the connection's credentials, \
             or if it is gone, run `reconcile state forget {}`",
            shell_word(&record.address)
        );
        resource.observation = Some(Observation::Unknown(ProviderError::new(Cause::Unreachable, message)));
        resource.record = resource.record.take().or(resource.former.take());
    }
}

/// The record and the connection's scope, if that is the narrower. An import's provisional record has no past to lose.
fn wide<'r>(resource: &'r ResourceState) -> Option<(&'r Record, &'r str)> {
    let (record, scope) = (resource.record.as_ref().or(resource.former.as_ref())?, resource.scope.as_deref()?);
    (scope::wider(scope) == Some(&record.scope) && !record.adopted).then_some((record, scope))
}

/// What was made through one connection lies in one place.
fn witness((record, scope): (&Record, &str)) -> (String, String) {
    (record.address.connection.clone(), scope.to_owned())
}
