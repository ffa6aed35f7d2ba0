//! Holds a plan's projects and namespaces against each other, and against the namespaces that it does not manage.

use std::collections::{BTreeMap, HashMap};

use futures::future::join_all;

use super::Rank;
use super::ledger::{Ledger, Member, Quota, Refusals};
use crate::address::Address;
use crate::providers::rancher::api::{Api, CLUSTERS, PROJECTS};
use crate::providers::rancher::hosting::HOSTINGS;
use crate::providers::rancher::limits::{CONTAINER_LIMITS, Limits, NAMESPACE_QUOTA, QUOTA, request_above_limit};
use crate::providers::rancher::namespace::{RancherNamespace, refuse_move};
use crate::providers::rancher::object::{Object, Strings, known};
use crate::providers::rancher::project::{self, RancherProject};
use crate::providers::rancher::reach;
use crate::resource::{Change, Effect, Fields, Kind, Neighbour, Proposal, ProviderError, Verdict};

/// A project: by its id, or by its address while the plan is still to make it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home<'a> {
    Id(&'a str),
    Planned(&'a Address),
}

impl<'a> Home<'a> {
    fn of_namespace(declared: &'a Fields, uses: &'a [Address]) -> Option<Self> {
        let mut projects = uses.iter().filter(|address| address.kind == RancherProject::INFO.name);
        let only = projects.next().filter(|_| projects.next().is_none());
        known(declared, "project").map(Self::Id).or(only.map(Self::Planned))
    }
}

/// The object that a neighbour is, unless the plan makes it anew.
fn kept<'a>(neighbour: &Neighbour<'a>) -> Option<&'a Object> {
    let is_replaced = neighbour.changes.iter().any(|change| matches!(change.effect, Effect::Replace(_)));
    Object::of(neighbour.live.filter(|_| !is_replaced)?).ok()
}

/// A project as the plan leaves it.
struct Outlook<'a> {
    /// `None` if it is still to be made.
    now: Option<Object>,
    declared: Option<&'a Fields>,
    changes: &'a [Change],
    refusals: Refusals,
}

impl Outlook<'_> {
    fn name(&self) -> &str {
        self.declared.and_then(|it| known(it, "name")).or(self.now.as_ref().map(Object::name)).unwrap_or_default()
    }

    fn before(&self, limits: Limits) -> Strings {
        self.now.as_ref().map(|project| limits.read(project)).unwrap_or_default()
    }

    fn after(&self, limits: Limits) -> Strings {
        match (&self.now, self.declared) {
            (None, Some(declared)) => limits.among(declared),
            _ => limits.edited(self.before(limits), self.changes),
        }
    }

    /// An empty quota counts too.
    fn keeps_a_quota(&self) -> bool {
        let untouched = self.now.as_ref().filter(|_| !project::changes_limits(self.changes));
        !self.after(QUOTA).is_empty() || untouched.is_some_and(|project| !project.get(QUOTA.field).is_null())
    }
}

/// What the plan knows, by project.
struct Survey<'a> {
    neighbours: &'a [Neighbour<'a>],
    projects: HashMap<Home<'a>, &'a Neighbour<'a>>,
    /// The namespaces whose specs name it.
    named: HashMap<Home<'a>, Vec<&'a Neighbour<'a>>>,
    /// The namespaces that are in it now.
    present: HashMap<Home<'a>, Vec<&'a Neighbour<'a>>>,
}

impl<'a> Survey<'a> {
    fn new(neighbours: &'a [Neighbour<'a>]) -> Self {
        let mut survey = Self { neighbours, projects: HashMap::new(), named: HashMap::new(), present: HashMap::new() };
        for neighbour in neighbours {
            if neighbour.address.kind == RancherProject::INFO.name {
                let planned = neighbour.written.map(|_| Home::Planned(neighbour.address));
                let home = kept(neighbour).map(|project| Home::Id(project.id())).or(planned);
                survey.projects.extend(home.map(|home| (home, neighbour)));
            } else if neighbour.address.kind == RancherNamespace::INFO.name {
                if let Some(home) = neighbour.declared.and_then(|it| Home::of_namespace(it, neighbour.uses)) {
                    survey.named.entry(home).or_default().push(neighbour);
                }
                if let Some(id) = neighbour.live.and_then(|live| live.value("project")) {
                    survey.present.entry(Home::Id(id)).or_default().push(neighbour);
                }
            }
        }
        survey
    }

    async fn outlook(&self, api: &Api, home: Home<'a>) -> Result<Outlook<'a>, ProviderError> {
        let planned = self.projects.get(&home);
        let now = match (planned, home) {
            (Some(planned), _) => kept(planned).cloned(),
            (None, Home::Id(id)) => Some(api.existing(PROJECTS, "project", id).await?),
            (None, Home::Planned(address)) => return Err(ProviderError::outdated(&format!("{address} was not read"))),
        };
        let (declared, changes) = planned.map_or((None, &[][..]), |it| (it.written, it.changes));
        let mut outlook = Outlook { now, declared, changes, refusals: Refusals::default() };
        let [before, after] = [Outlook::before, Outlook::after]
            .map(|side| Quota { limits: side(&outlook, QUOTA), defaults: side(&outlook, NAMESPACE_QUOTA) });
        let namespaces = match &outlook.now {
            Some(project) if !after.limits.is_empty() => project::namespaces_in(api, project).await?,
            _ => Vec::new(),
        };
        let rank =
            outlook.now.as_ref().filter(|_| QUOTA.is_changed_by(changes)).map(|it| Rank::of_project(it, changes));
        let (name, members) = (outlook.name().to_owned(), self.members(home, &namespaces));
        outlook.refusals = Ledger { name, before, after, rank, members }.refusals();
        Ok(outlook)
    }

    /// A write waits for the room that a delete makes, so what goes does not count.
    fn members(&self, home: Home<'a>, namespaces: &[Object]) -> BTreeMap<String, Member<'a>> {
        let member = |it: &Object| (it.name().to_owned(), Member { now: Some(QUOTA.read(it)), ..Member::default() });
        let mut members: BTreeMap<_, _> = namespaces.iter().map(member).collect();
        for leaving in self.present.get(&home).into_iter().flatten().filter(|it| it.goes || it.written.is_some()) {
            leaving.live.and_then(|live| members.remove(live.value("name")?));
        }
        for neighbour in self.named.get(&home).into_iter().flatten().filter(|it| !it.goes) {
            let Some(fields) = neighbour.declared else { continue };
            let name = fields.get("name").map_or("", |name| name.shown());
            let is_here = |it: &&Object| Home::Id(it.text("projectId")) == home;
            let now = kept(neighbour).map(|it| Some(it).filter(is_here).map(|it| QUOTA.read(it)).unwrap_or_default());
            let declared = QUOTA.among(fields);
            if neighbour.written.is_some() {
                let live = neighbour.live.filter(|_| now.is_some());
                let rank = live.map_or(Rank::NamespaceGrows, |live| Rank::of_namespace(live, neighbour.changes));
                members.insert(name.to_owned(), Member { now, declared, write: Some((rank, neighbour.changes)) });
            } else if kept(neighbour).filter(is_here).is_some() {
                members.insert(name.to_owned(), Member { now, declared, write: None });
            }
        }
        members
    }

    /// A project can be made before its cluster has connected, and its namespaces cannot.
    async fn require_registered(&self, api: &Api, home: Home<'a>) -> Result<(), String> {
        let Some(project) = self.projects.get(&home).filter(|_| matches!(home, Home::Planned(_))) else {
            return Ok(());
        };
        let is_generic_import = |it: &Neighbour| {
            let is_hosted =
                |fields: &Fields| HOSTINGS.iter().any(|cloud| fields.contains_key(&cloud.credential_path()));
            it.address.kind == "RancherCluster"
                && project.uses.contains(it.address)
                && !it.written.is_none_or(is_hosted)
        };
        let unregistered = match project.written.and_then(|fields| known(fields, "cluster")) {
            Some(id) => api.get(CLUSTERS, id).await.ok().flatten().is_some_and(|it| reach::is_unregistered(&it)),
            None => self.neighbours.iter().any(is_generic_import),
        };
        let warning =
            || format!("its cluster is not connected, so this apply stops short of it; then {}", reach::UNREGISTERED);
        if unregistered { Err(warning()) } else { Ok(()) }
    }
}

fn refuse(reason: Option<&String>) -> Result<(), ProviderError> {
    reason.map_or(Ok(()), |reason| Err(ProviderError::refused(reason)))
}

/// For each write of a project, in order.
pub async fn projects<S: Sync>(api: &Api, proposals: &[Proposal<'_, S>]) -> Vec<Result<(), ProviderError>> {
    let survey = Survey::new(proposals.first().map_or(&[], |proposal| proposal.neighbours));
    let check = async |Proposal { live, changes, .. }: &Proposal<'_, S>| {
        let Some(project) = live.and_then(|live| Object::of(live).ok()) else { return Ok(()) };
        let containers = CONTAINER_LIMITS.edited(CONTAINER_LIMITS.read(project), changes);
        refuse(request_above_limit(&containers).map(|(_, reason)| reason).as_ref())?;
        match survey.projects.get_key_value(&Home::Id(project.id())).filter(|_| QUOTA.is_changed_by(changes)) {
            Some((home, _)) => refuse(survey.outlook(api, *home).await?.refusals.project.as_ref()),
            None => Ok(()),
        }
    };
    join_all(proposals.iter().map(check).collect::<Vec<_>>()).await
}

/// For each write of a namespace, in order.
pub async fn namespaces<S: Sync>(api: &Api, proposals: &[Proposal<'_, S>]) -> Vec<Verdict> {
    let survey = Survey::new(proposals.first().map_or(&[], |proposal| proposal.neighbours));
    let homes: Vec<_> = proposals.iter().map(|it| Home::of_namespace(it.target.declared, it.uses)).collect();
    let distinct: std::collections::HashSet<_> = homes.iter().flatten().copied().collect();
    let reads = distinct
        .into_iter()
        .map(async |home| (home, tokio::join!(survey.outlook(api, home), survey.require_registered(api, home))));
    let outlooks: HashMap<_, _> = join_all(reads.collect::<Vec<_>>()).await.into_iter().collect();
    let verdict = |(proposal, home): (&Proposal<'_, S>, &Option<Home>)| {
        let Some((outlook, registered)) = home.map(|home| &outlooks[&home]) else {
            return Verdict::NotChecked("its project is not known yet".into());
        };
        match (outlook.as_ref().map_err(Clone::clone).and_then(|it| check_namespace(proposal, it)), registered) {
            (Ok(()), Err(warning)) => Verdict::NotChecked(warning.clone()),
            (answer, _) => answer.into(),
        }
    };
    proposals.iter().zip(&homes).map(verdict).collect()
}

fn check_namespace<S>(proposal: &Proposal<'_, S>, project: &Outlook) -> Result<(), ProviderError> {
    let Proposal { target, live, changes, .. } = proposal;
    if live.is_some() && changes.iter().any(|change| change.path == "project") && project.keeps_a_quota() {
        return Err(refuse_move(project.name()));
    }
    refuse(project.refusals.namespaces.get(target.name))?;
    let mut containers = project.after(CONTAINER_LIMITS);
    containers.extend(match live.and_then(|live| Object::of(live).ok()) {
        Some(_) if !CONTAINER_LIMITS.is_changed_by(changes) => return Ok(()),
        Some(namespace) => CONTAINER_LIMITS.edited(CONTAINER_LIMITS.read(namespace), changes),
        None => CONTAINER_LIMITS.among(target.declared),
    });
    let reason = request_above_limit(&containers).map(|(_, reason)| format!("{reason}; declare both of them here"));
    refuse(reason.as_ref())
}
