use async_trait::async_trait;

use super::client::{ADMIN, Collection, ControlPlane};
use super::object::Object;
use super::rows::DESCRIPTION;
use super::table::{Hooks, NAME, Table};
use crate::resource::{AnySpec, Cascade, Proposal, ProviderError, Verdict};

pub static TABLE: Table = Table {
    name: NAME.limited(0, 64),
    rows: &[DESCRIPTION.limited(0, 128)],
    is_principal: true,
    terraform: &["confluent_service_account", "confluentcloud_service_account"],
    is_optional: false,
    may_go_by_id: false,
    hooks: &Account,
    ..Table::new("ServiceAccount", "a service account", Collection::new("iam/v2/service-accounts", ADMIN))
};

struct Account;

#[async_trait]
impl Hooks for Account {
    /// A name is unique in the organisation. A create finds its namesake by the read, and a rename has to look.
    async fn preflight(
        &self,
        cloud: &ControlPlane,
        proposal: &Proposal<'_, AnySpec>,
    ) -> Result<Verdict, ProviderError> {
        if proposal.live.is_none() || proposal.changes.iter().all(|change| change.path != "name") {
            return Ok(Verdict::Accepted);
        }
        let name = proposal.target.name;
        let namesakes = cloud.list(&TABLE.collection.all().with("display_name", name)).await?;
        let is_renamed = |id: &str| {
            let mut written = proposal.neighbours.iter().filter(|it| it.id == Some(id)).filter_map(|it| it.written);
            written.any(|fields| fields.get("name").is_some_and(|new| new.plain() != Some(name)))
        };
        Ok(match namesakes.iter().find(|other| other.name() == name && Some(other.id.as_str()) != proposal.target.id) {
            Some(Object { id, .. }) if is_renamed(id) => Verdict::Refused(format!(
                "{id} still has the name `{name}`; rename that account in an apply of its own"
            )),
            Some(Object { id, .. }) => {
                Verdict::Refused(format!("{id} has the name `{name}`, which is unique in the organisation"))
            }
            None => Verdict::Accepted,
        })
    }

    async fn cascade(&self, cloud: &ControlPlane, id: &str, cascade: &mut Cascade) -> Result<(), ProviderError> {
        cascade.objects.extend(cloud.keys_of("spec.owner", id).await?);
        Ok(())
    }
}
