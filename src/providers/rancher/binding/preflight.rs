//! Whether Rancher would take a binding, and whether it would then give anyone access.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::future::join_all;

use super::{SUBJECTS, Spec, context, is_principal, without_local};
use crate::providers::rancher::api::{Api, CLUSTERS, GROUPS, PROJECTS, ROLES, SETTINGS, USERS};
use crate::providers::rancher::object::{Object, known};
use crate::resource::{Cause, Fields, Proposal, ProviderError, Verdict};

type Answer = Result<(), ProviderError>;

/// Asks each distinct question once.
async fn ask<K: Ord + Copy, V, F: Future<Output = V>>(
    questions: impl Iterator<Item = K>,
    answer: impl Fn(K) -> F,
) -> BTreeMap<K, V> {
    let questions: BTreeSet<_> = questions.collect();
    let answers = join_all(questions.iter().copied().map(answer).collect::<Vec<_>>()).await;
    questions.into_iter().zip(answers).collect()
}

/// What is known of a binding before the apply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Grant<'a> {
    /// The role, and whether it is for a cluster or a project.
    role: Option<(&'a str, &'static str)>,
    /// `user` or `group`, and who.
    subject: Option<(&'static str, &'a str)>,
    parent: Option<&'a str>,
}

impl<'a> Grant<'a> {
    fn of(fields: &'a Fields) -> Self {
        let context = if fields.contains_key("project") { "project" } else { "cluster" };
        Self {
            role: known(fields, "role").map(|role| (role, context)),
            subject: SUBJECTS.iter().find_map(|(path, ..)| Some((*path, without_local(known(fields, path)?)))),
            parent: known(fields, context),
        }
    }

    /// Whether it makes a user the owner of a cluster or a project that is still to be made.
    fn owns_what_is_new(&self) -> bool {
        let is_owner = self.role.is_some_and(|(role, context)| role.strip_suffix("-owner") == Some(context));
        is_owner && self.parent.is_none() && matches!(self.subject, Some(("user", _)))
    }

    fn is_for(&self, user: &Object) -> bool {
        let principals = user.get("principalIds").as_array().into_iter().flatten().filter_map(|it| it.as_str());
        principals.chain([user.id()]).any(|name| self.subject == Some(("user", name)))
    }

    fn is_given_by(&self, binding: &Object) -> bool {
        let is_subject = |(path, id, principal): &(&str, &str, &str)| {
            [id, principal].iter().any(|field| self.subject == Some((path, without_local(binding.text(field)))))
        };
        self.role.is_some_and(|(role, _)| binding.text("roleTemplateId") == role) && SUBJECTS.iter().any(is_subject)
    }
}

pub async fn verdicts(api: &Api, proposals: &[Proposal<'_, Spec>]) -> Vec<Verdict> {
    let grants: Vec<_> = proposals.iter().map(|proposal| Grant::of(proposal.target.declared)).collect();
    let roles: Vec<_> = grants.iter().filter_map(|it| it.role).collect();
    let subjects: Vec<_> = grants.iter().filter_map(|it| it.subject).collect();
    let parents: Vec<_> = grants.iter().filter_map(|it| it.parent).collect();
    let (roles, subjects, siblings) = tokio::join!(
        ask(roles.into_iter(), |(role, context)| require_role(api, role, context)),
        ask(subjects.into_iter(), |(path, subject)| require_subject(api, path, subject)),
        ask(parents.into_iter(), |parent| bindings_in(api, parent)),
    );
    // Rancher makes whoever creates one its owner.
    let creators = match grants.iter().any(Grant::owns_what_is_new) {
        true => api.list(USERS, Some(("me", "true"))).await.unwrap_or_default(),
        false => Vec::new(),
    };
    let mut planned = HashMap::new();
    let mut verdicts = Vec::new();
    for (Proposal { target, uses, .. }, grant) in proposals.iter().zip(&grants) {
        let siblings = grant.parent.map(|parent| &siblings[parent]);
        let mut answers = Vec::new();
        answers.extend(grant.role.map(|role| roles[&role].clone()));
        answers.extend(grant.subject.map(|subject| subjects[&subject].clone()));
        answers.extend(siblings.and_then(|it| it.as_ref().err()).cloned().map(Err));

        let mut existing = siblings.into_iter().flatten().flatten();
        let existing =
            existing.find(|it| Some(it.id()) != target.id && it.name() != target.name && grant.is_given_by(it));
        let is_known = grant.role.is_some() && grant.subject.is_some();
        let first = *planned.entry((*grant, grant.parent.map_or(*uses, |_| &[]))).or_insert(target.name);
        if let Some(twin) = existing.map(Object::name).or((is_known && first != target.name).then_some(first)) {
            answers.push(Err(duplicate(api, twin).await));
        }
        if let Some((role, _)) =
            grant.role.filter(|_| grant.owns_what_is_new() && creators.iter().any(|it| grant.is_for(it)))
        {
            answers.push(Err(duplicate(api, &format!("creator-{role}")).await));
        }
        let errors = answers.into_iter().filter_map(Result::err);
        verdicts.push(errors.min_by_key(|error| error.cause != Cause::Refused).map_or(Ok(()), Err).into());
    }
    verdicts
}

/// Rancher answers an unknown role by a 500, which would leave the outcome in doubt.
async fn require_role(api: &Api, role: &str, wanted: &str) -> Answer {
    let reason = match api.get(ROLES, role).await? {
        None => format!("there is no role `{role}`; give a role template's id, such as {wanted}-member"),
        Some(template) if template.get("locked") == true => {
            format!("the role `{role}` is locked, and cannot be given to anyone new; unlock it in Rancher")
        }
        Some(template) => match template.text("context") {
            "" => format!("`{role}` is a role for neither a cluster nor a project; give it a context in Rancher"),
            other @ ("cluster" | "project") if other != wanted => {
                format!("`{role}` is a role for a {other}, and not for a {wanted}")
            }
            _ => return Ok(()),
        },
    };
    Err(ProviderError::refused(reason))
}

/// Whether Rancher could have picked it as a user's id.
pub fn looks_like_user_id(text: &str) -> bool {
    text.starts_with("u-") || text.starts_with("user-")
}

/// Rancher takes any id, and gives no access for one that is nobody's. Only its identity provider knows a principal.
pub async fn require_subject(api: &Api, path: &str, id: &str) -> Answer {
    if is_principal(id) {
        return Ok(());
    }
    let advice = match (path, api.get(if path == "user" { USERS } else { GROUPS }, id).await) {
        (_, Ok(Some(_))) => return Ok(()),
        ("user", Ok(None)) => match api.list(USERS, Some(("username", id))).await.unwrap_or_default().first() {
            Some(user) => format!("it is the login name of {0}, so write `user: {0}`", user.id()),
            None => "give an id such as u-abc12, or a principal such as azuread_user://ID".to_owned(),
        },
        (_, Ok(None)) => "give a principal such as azuread_group://ID".to_owned(),
        // Only those who manage users may look one up.
        ("user", Err(error)) if error.status == Some(403) && !looks_like_user_id(id) => {
            "a login name is not an id, which looks like u-abc12".to_owned()
        }
        (_, Err(error)) => return Err(error),
    };
    Err(ProviderError::refused(format!("no {path} has the id `{id}`, so the binding gives nobody access; {advice}")))
}

/// Rancher answers a binding in an unknown project by a 500 too.
async fn bindings_in(api: &Api, parent: &str) -> Result<Vec<Object>, ProviderError> {
    let (word, collection) = context(parent);
    let mut bindings = api.list(collection, collection.parent.map(|field| (field, parent))).await?;
    if bindings.is_empty() {
        api.existing(if word == "project" { PROJECTS } else { CLUSTERS }, word, parent).await?;
    }
    bindings.retain(|binding| !binding.is_removing());
    Ok(bindings)
}

/// Rancher 2.15 refuses it, and some earlier releases do not.
async fn duplicate(api: &Api, twin: &str) -> ProviderError {
    let version = api.get(SETTINGS, "server-version").await.ok().flatten();
    let minor = version.and_then(|it| it.text("value").strip_prefix("v2.")?.split('.').next()?.parse::<u32>().ok());
    let cause = if minor.is_some_and(|minor| minor >= 15) { Cause::Refused } else { Cause::Exists };
    let message = format!(
        "another binding grants the same, {twin}, and a recent Rancher takes no second one; leave this one out, or \
         give it that name in `spec.name`"
    );
    ProviderError::new(cause, message)
}
