//! Whose token a `rancher` connection has, and which global roles that gives it. Only GETs are sent, so no token is minted.

use super::api::{Api, CLUSTERS, Collection, GLOBAL_BINDINGS, USERS};
use crate::resource::{Examination, Grade, ProviderError};
use crate::secret::redact;
use crate::words::some_of;

const TOKENS: Collection = Collection { route: &["tokens"], parent: None };

/// The built-in global role, besides `admin`, that may change each of these kinds.
const GLOBAL: [(&str, &str); 3] =
    [("RancherUser", "users-manage"), ("RancherGlobalRoleBinding", "users-manage"), ("RancherRole", "roles-manage")];

pub async fn examine(api: &Api, token: &str, examination: &mut Examination) -> Result<(), ProviderError> {
    examination.list("cluster", api.list(CLUSTERS, None).await.map(|all| all.len()))?;

    // The part before the colon is the token's name. Not every token is in this collection.
    if let Some((name, _)) = token.split_once(':')
        && let Ok(Some(token)) = api.get(TOKENS, name).await
        && !token.text("expiresAt").is_empty()
    {
        examination.note(Grade::Ok, format!("its token expires at {}", token.text("expiresAt")));
    }
    let user = match api.list(USERS, Some(("me", "true"))).await.map(|users| users.into_iter().next()) {
        Ok(Some(user)) => user,
        unsaid => {
            let reason = unsaid.err().map(|error| format!(": {error}")).unwrap_or_default();
            examination.note(Grade::Warning, format!("Rancher did not say whose token it is{reason}"));
            return Ok(());
        }
    };
    examination.identity = Some(redact(&match [user.text("username"), user.name()].iter().find(|it| !it.is_empty()) {
        Some(name) => format!("the user {name} ({})", user.id()),
        None => format!("the user {}", user.id()),
    }));

    // Most users may not see their own bindings, and a group's are not listed under its members.
    let bindings = api.list(GLOBAL_BINDINGS, Some(("userId", user.id()))).await.unwrap_or_default();
    let roles: Vec<_> = bindings.iter().map(|binding| binding.text("globalRoleId")).collect();
    if !roles.is_empty() {
        examination.note(Grade::Ok, format!("its global roles are {}", some_of(&roles)));
    }
    for (kind, role) in GLOBAL {
        if examination.manages(kind) && !roles.contains(&"admin") && !roles.contains(&role) {
            let message =
                format!("is not seen to hold the global role `{role}` or `admin`; grant one to change a {kind}");
            examination.note(Grade::Warning, message);
        }
    }
    Ok(())
}
