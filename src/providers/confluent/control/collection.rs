//! The collections of the control plane, and the lists that are asked of them.

use crate::resource::ProviderError;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Collection {
    /// A segment `{}` is the id of the object that it lies under.
    pub path: &'static str,
    /// A predefined role that lets a principal change it.
    pub role: &'static str,
    /// A read or a delete by id has to name the environment.
    pub needs_environment: bool,
    /// The filters of its list that a request by id has to repeat, and those that a create has to.
    pub repeated_by_id: &'static [&'static str],
    pub repeated_by_create: &'static [&'static str],
    pub takes_page_size: bool,
}

pub const ADMIN: &str = "OrganizationAdmin";
const ENVIRONMENT_ADMIN: &str = "EnvironmentAdmin on the environment";

pub const ORGANIZATIONS: Collection = Collection::new("org/v2/organizations", "any role in the organisation");
pub const ENVIRONMENTS: Collection = Collection::new("org/v2/environments", ADMIN);
pub const CLUSTERS: Collection = Collection::in_environment("cmk/v2/clusters");
pub const REGISTRIES: Collection = Collection::in_environment("srcm/v3/clusters");
pub const BINDINGS: Collection = Collection::new("iam/v2/role-bindings", "an admin role on what is bound");
pub const KEYS: Collection =
    Collection::new("iam/v2/api-keys", "OrganizationAdmin, or ResourceOwner on the key's service account");

impl Collection {
    pub const fn new(path: &'static str, role: &'static str) -> Self {
        Self {
            path,
            role,
            needs_environment: false,
            repeated_by_id: &[],
            repeated_by_create: &[],
            takes_page_size: true,
        }
    }

    pub const fn in_environment(path: &'static str) -> Self {
        Self { needs_environment: true, ..Self::new(path, ENVIRONMENT_ADMIN) }
    }

    /// Its route holds a parent's id, and its requests name the environment besides.
    pub const fn of_parent_in_environment(path: &'static str) -> Self {
        Self::new(path, ENVIRONMENT_ADMIN).repeating(&["environment"], &[])
    }

    pub const fn without_page_size(self) -> Self {
        Self { takes_page_size: false, ..self }
    }

    pub const fn repeating(self, by_id: &'static [&'static str], by_create: &'static [&'static str]) -> Self {
        Self { repeated_by_id: by_id, repeated_by_create: by_create, ..self }
    }

    pub fn all(self) -> Listing {
        Listing { collection: self, filters: Vec::new(), holder: None, optional: false }
    }

    pub fn of_environment(self, environment: &str) -> Listing {
        self.all().with("environment", environment).inside(environment)
    }

    pub fn explain(self, error: ProviderError) -> ProviderError {
        match error.status {
            Some(402) => error.advising("delete one that is not needed, or ask Confluent for a higher quota"),
            Some(403) => error.advising(&format!("managing these takes {}", self.role)),
            _ => error,
        }
    }
}

/// A collection under filters.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Listing {
    pub collection: Collection,
    pub filters: Vec<(&'static str, String)>,
    holder: Option<String>,
    pub optional: bool,
}

impl Listing {
    pub fn with(mut self, filter: &'static str, value: &str) -> Self {
        self.filters.push((filter, value.to_owned()));
        self
    }

    /// All that it lists goes when this environment does, or the object that its route names.
    pub fn inside(self, holder: &str) -> Self {
        Self { holder: Some(holder.to_owned()), ..self }
    }

    pub fn holder(&self) -> Option<&str> {
        self.holder.as_deref()
    }

    /// The segments of its path.
    pub fn route(&self) -> impl Iterator<Item = &str> {
        self.collection.path.split('/').map(|segment| self.holder().filter(|_| segment == "{}").unwrap_or(segment))
    }

    /// A deleted environment and a revoked role look the same, so only a person can conclude that it is gone.
    pub fn explain(&self, error: ProviderError) -> ProviderError {
        let error = self.collection.explain(error);
        match self.holder().filter(|_| matches!(error.status, Some(403 | 404))) {
            Some(id) => error.advising(&format!("if {id} has been deleted, `reconcile state forget` what was in it")),
            None => error,
        }
    }

    /// The caller can do without it, so a failure is not waited out.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }
}
