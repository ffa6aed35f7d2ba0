use super::any_kind::Erased;
use super::{AnyConnectionType, AnyKind, ConnectionType, Kind};

/// Every kind and connection type that this build knows. They live as long as the process.
#[derive(Default)]
pub struct Registry {
    pub kinds: Vec<&'static dyn AnyKind>,
    pub connection_types: Vec<&'static dyn AnyConnectionType>,
}

impl Registry {
    pub fn add_kind(&mut self, kind: impl Kind) {
        self.kinds.push(Box::leak(Box::new(Erased(kind))));
    }

    pub fn add_connection_type(&mut self, connection_type: impl ConnectionType) {
        self.connection_types.push(Box::leak(Box::new(Erased(connection_type))));
    }

    pub fn kind(&self, name: &str) -> Option<&'static dyn AnyKind> {
        self.kinds.iter().copied().find(|kind| kind.traits().name == name)
    }

    pub fn kind_names(&self) -> impl Iterator<Item = &'static str> {
        self.kinds.iter().map(|kind| kind.traits().name)
    }
}
