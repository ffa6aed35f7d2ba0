use super::any_kind::Erased;
use super::grant::Granting;
use super::{Adoptable, AnyAdoptable, AnyConnectionType, AnyKind, ConnectionType, Kind};

/// Every kind and connection type that this build knows. They live as long as the process.
#[derive(Default)]
pub struct Registry {
    pub kinds: Vec<&'static dyn AnyKind>,
    adoptables: Vec<&'static dyn AnyAdoptable>,
    pub grantings: Vec<&'static dyn Granting>,
    pub connection_types: Vec<&'static dyn AnyConnectionType>,
    /// Terraform's types that have no kind on purpose, with the reason.
    pub staying: Vec<(&'static [&'static str], &'static str)>,
}

impl Registry {
    pub fn add_kind(&mut self, kind: impl Kind) {
        self.kinds.push(Box::leak(Box::new(Erased(kind))));
    }

    pub fn add_adoptable(&mut self, kind: impl Adoptable) {
        self.adoptables.push(Box::leak(Box::new(Erased(kind))));
    }

    /// For a kind whose spec is described by data, and which therefore has no types to erase.
    pub fn add_untyped(&mut self, kind: impl AnyKind + AnyAdoptable + 'static) {
        let kind = &*Box::leak(Box::new(kind));
        self.kinds.push(kind);
        self.adoptables.push(kind);
    }

    pub fn adoptable(&self, kind: &str) -> Option<&'static dyn AnyAdoptable> {
        self.adoptables.iter().copied().find(|adoptable| adoptable.kind_name() == kind)
    }

    /// A kind comes before the one that names its family: a mirror is listed among the topics too, and should have the object.
    pub fn adoptable_kinds(&self) -> Vec<(&'static dyn AnyAdoptable, &'static dyn AnyKind)> {
        let with_kind = |adoptable: &&'static dyn AnyAdoptable| Some((*adoptable, self.kind(adoptable.kind_name())?));
        let mut kinds: Vec<_> = self.adoptables.iter().filter_map(with_kind).collect();
        kinds.sort_by_key(|(_, kind)| kind.info().name == kind.info().family);
        kinds
    }

    pub fn add_connection_type(&mut self, connection_type: impl ConnectionType) {
        self.connection_types.push(Box::leak(Box::new(Erased(connection_type))));
    }

    pub fn kind(&self, name: &str) -> Option<&'static dyn AnyKind> {
        self.kinds.iter().copied().find(|kind| kind.info().name == name)
    }

    pub fn kind_names(&self) -> impl Iterator<Item = &'static str> {
        self.kinds.iter().map(|kind| kind.info().name)
    }
}
