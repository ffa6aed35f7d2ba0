//! Resource Manager's own check of a write, which includes the policies in force.

use serde_json::{Value, json};

use super::read::Place;
use super::spec::Spec;
use super::write;
use crate::providers::azure::arm::{Arm, Route};
use crate::resource::{Proposal, ProviderError, Verdict};
use crate::secret::Text;

/// An expression of Azure's templates, which it takes for a value that is not known yet.
const NOT_KNOWN: &str = "[length('foo')]";

/// A plan sends no secret.
fn known_or_not(text: &Text) -> Result<&str, ProviderError> {
    Ok(text.plain().unwrap_or(NOT_KNOWN))
}

pub async fn check(arm: &Arm, proposal: &Proposal<'_, Spec>) -> Verdict {
    let Proposal { target, spec, .. } = proposal;
    // Azure can do without a value only inside `properties`.
    let is_unknown = |(path, value): (&String, &Text)| value.plain().is_none() && !path.starts_with("body.properties.");
    if target.declared.iter().any(is_unknown) {
        return Verdict::Accepted;
    }
    let question = match Place::of(arm, target).and_then(|place| question(proposal, spec, &place)) {
        Ok(Some(question)) => question,
        other => return other.map(drop).into(),
    };
    match arm.ask(&Route::any("/providers/Microsoft.Resources/validateResources", "2020-10-01"), &question).await {
        Ok(_) => Verdict::Accepted,
        Err(error) if error.has_code("ResourceValidationFailed") => Verdict::Refused(error.message),
        Err(error) => Verdict::NotChecked(error.message),
    }
}

/// `None` for an extension of a resource, since the question has room only for a group as its scope.
fn question(proposal: &Proposal<'_, Spec>, spec: &Spec, place: &Place) -> Result<Option<Value>, ProviderError> {
    let types = spec.resource_type.split_once('/').filter(|_| !place.parts.extends_a_resource());
    let Some((provider, own_type)) = types else { return Ok(None) };
    let live = proposal.live.and_then(|live| live.detail::<Value>()).unwrap_or(&Value::Null);
    let mut resource = write::request(spec, live, proposal.changes, known_or_not)?;
    resource["name"] = place.parts.names.join("/").into();
    resource["apiVersion"] = json!(spec.api_version);
    Ok(Some(json!({
        "provider": provider,
        "type": own_type,
        "location": resource["location"].as_str().unwrap_or_default(),
        "scope": place.parts.scope,
        "resources": [resource],
        "performPreflightWithoutRbacWriteCheck": true,
    })))
}
