//! Kinds and a connection with no server behind them.

use std::collections::BTreeMap;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::gate::DeletePermit;
use crate::resource::{
    Clients, ConnectionType, Created, Examination, Fields, Form, Identity, Job, Kind, KindInfo, Live, Observation,
    Parent, ProviderError, Registry, Setup, Target,
};
use crate::units::seconds;

const CONNECTIONS: &[&str] = &["toy"];
const KINDS: [KindInfo; 3] = [
    KindInfo {
        identity: Identity::Id,
        holds_data: true,
        immutable: &["shape"],
        outputs: &["id"],
        ..KindInfo::new("Box", CONNECTIONS, &[("", Form::Text)])
    },
    KindInfo {
        remade_if_gone: true,
        resettable: &["size"],
        parents: &[Parent { path: "box", kind: "Box", output: "id" }],
        ..KindInfo::new("Item", CONNECTIONS, &[("", Form::Text)])
    },
    KindInfo {
        identity: Identity::Entries,
        grants_access: true,
        remade_if_gone: true,
        access_lag: seconds(30),
        ..KindInfo::new("Grant", CONNECTIONS, &[("", Form::Text)])
    },
];

pub fn registry() -> Registry {
    let mut registry = Registry::default();
    registry.add_connection_type(ToyConnection);
    registry.add_kind(Toy::<0>);
    registry.add_kind(Toy::<1>);
    registry.add_kind(Toy::<2>);
    registry
}

struct Toy<const N: usize>;

type Spec = BTreeMap<String, String>;

#[async_trait]
impl<const N: usize> Kind for Toy<N> {
    type Spec = Spec;
    type Client = ();

    const INFO: KindInfo = KindInfo { ..KINDS[N] };

    fn fields(&self, _: &str, spec: &Spec) -> Fields {
        spec.iter().map(|(path, value)| (path.clone(), value.as_str().into())).collect()
    }

    async fn observe(&self, (): &(), _: &[Target<'_, Spec>]) -> Result<Vec<Observation>, ProviderError> {
        unreachable!("the planner reads nothing")
    }

    async fn create(&self, (): &(), _: &Spec, _: &Job<'_, Spec>) -> Result<Created, ProviderError> {
        unreachable!("the planner writes nothing")
    }

    async fn update(&self, (): &(), _: &Spec, _: &Live, _: &Job<'_, Spec>) -> Result<(), ProviderError> {
        unreachable!("the planner writes nothing")
    }

    async fn delete(&self, (): &(), _: &Live, _: &Job<'_, Spec>, _: &DeletePermit) -> Result<(), ProviderError> {
        unreachable!("the planner writes nothing")
    }
}

struct ToyConnection;

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[async_trait]
impl ConnectionType for ToyConnection {
    type Spec = Nothing;

    const NAME: &'static str = "toy";

    fn scope(&self, _: &Nothing) -> Option<String> {
        Some("here".into())
    }

    async fn connect(&self, _: &Nothing, _: &Setup) -> Result<Clients, ProviderError> {
        unreachable!("the planner opens nothing")
    }

    async fn examine(&self, _: &Nothing, _: &Setup, _: &mut Examination) -> Result<(), ProviderError> {
        unreachable!("the planner opens nothing")
    }
}
