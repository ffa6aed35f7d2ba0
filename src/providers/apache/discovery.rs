//! Chooses the broker that a connection talks to.
//!
//! A broker that has lost the controller still answers, from an old picture in which it is alive itself. Under KRaft,
//! the "controller" that it names is any broker of that picture. So a broker is chosen on another broker's word.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{StreamExt, TryFutureExt};
use kafka_protocol::messages::{BrokerId, MetadataResponse};

use super::socket::Address;
use crate::resource::{Cause, ProviderError};
use crate::units::seconds;

/// How long one server has to answer before the next is tried as well.
const HEAD_START: Duration = Duration::from_millis(250);
/// How long a second opinion is waited for.
const PATIENCE: Duration = seconds(3);

/// What one server says about its cluster.
#[derive(Clone)]
pub struct View {
    pub from: Address,
    /// Those that it takes to be alive.
    pub brokers: BTreeMap<BrokerId, Address>,
    controller: BrokerId,
    /// Every broker passes writes on to the controller, as under KRaft.
    pub forwards: bool,
}

impl View {
    pub fn new(from: Address, metadata: &MetadataResponse, forwards: bool) -> Self {
        let listed = metadata.brokers.iter().filter_map(|broker| {
            Some((broker.node_id, Address { host: broker.host.to_string(), port: broker.port.try_into().ok()? }))
        });
        Self { from, brokers: listed.collect(), controller: metadata.controller_id, forwards }
    }

    fn lists(&self, address: &Address) -> bool {
        self.brokers.values().any(|listed| listed == address)
    }

    /// During an election there is none, and any broker can still be read from.
    fn controller(&self) -> Address {
        self.brokers.get(&self.controller).unwrap_or(&self.from).clone()
    }

    /// The other brokers, beginning after this one.
    fn others(&self) -> Vec<Address> {
        let mut others: Vec<_> = self.brokers.values().cloned().collect();
        if let Some(own) = others.iter().position(|address| *address == self.from) {
            others.remove(own);
            others.rotate_left(own);
        }
        others
    }
}

/// The broker to talk to, and the view to go by. Servers that have `failed` are tried last.
pub async fn choose<F: Future<Output = Result<View, ProviderError>>>(
    mut servers: Vec<Address>,
    failed: &HashSet<Address>,
    ask: impl Fn(Address) -> F,
) -> Result<(Address, View), ProviderError> {
    servers.sort_by_key(|address| failed.contains(address));
    let mut views = Vec::new();
    let errors = gather(servers, 1, &ask, &mut views).await?;
    let first = views.pop().ok_or_else(|| ProviderError::new(Cause::Unreachable, errors.join("; ")))?;
    if !first.forwards || first.brokers.len() < 2 {
        return Ok((first.controller(), first));
    }
    let is_listed = first.lists(&first.from);
    let mut others = first.others();
    others.sort_by_key(|address| failed.contains(address));
    // A broker that turns us away, as for a certificate of its own, only gives no opinion.
    let ask = |address| ask(address).map_err(|error| error.because(Cause::Unreachable));
    // Behind a load balancer or an alias, the first server may be any of them.
    let asking = gather(others, if is_listed { 1 } else { 2 }, &ask, &mut views);
    tokio::time::timeout(PATIENCE, asking).await.ok();
    views.extend(is_listed.then(|| first.clone()));
    let doubts = |view: &&View| (views.iter().any(|other| !other.lists(&view.from)), failed.contains(&view.from));
    Ok(match views.iter().min_by_key(doubts) {
        Some(view) => (view.from.clone(), view.clone()),
        None => (first.controller(), first),
    })
}

/// Asks the servers in turn until `wanted` have answered, and returns why others did not.
async fn gather<F: Future<Output = Result<View, ProviderError>>>(
    servers: Vec<Address>,
    wanted: usize,
    ask: &impl Fn(Address) -> F,
    views: &mut Vec<View>,
) -> Result<Vec<String>, ProviderError> {
    let mut waiting = servers.into_iter();
    let mut asking: FuturesUnordered<_> = waiting.by_ref().take(wanted).map(ask).collect();
    let mut errors = Vec::new();
    while views.len() < wanted {
        match tokio::time::timeout(HEAD_START, asking.next()).await {
            Ok(Some(Ok(view))) => {
                views.push(view);
                continue;
            }
            Ok(Some(Err(error))) if error.cause == Cause::Unreachable => errors.push(error.message),
            Ok(Some(Err(error))) => return Err(error),
            Ok(None) => break,
            Err(_still_asking) => {}
        }
        asking.extend(waiting.next().map(ask));
    }
    Ok(errors)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const BALANCER: u16 = 9;
    const SILENT: &[u16] = &[];

    fn at(port: u16) -> Address {
        Address { host: "broker".into(), port }
    }

    /// Each server comes with the brokers that it lists, and names the last as the controller. Others refuse.
    /// Returns the chosen broker, and how many were asked.
    async fn chosen(servers: &[(u16, &[u16])], failed: &[u16], forwards: bool) -> (u16, usize) {
        let asked = Cell::new(0);
        let ask = async |from: Address| {
            asked.set(asked.get() + 1);
            let listed = servers.iter().find(|(port, _)| *port == from.port);
            let listed = listed.ok_or_else(|| ProviderError::refused("a wrong certificate"))?.1;
            let Some(last) = listed.last() else { return std::future::pending().await };
            let brokers = listed.iter().map(|port| (BrokerId((*port).into()), at(*port))).collect();
            Ok(View { from, brokers, controller: BrokerId((*last).into()), forwards })
        };
        let failed = failed.iter().copied().map(at).collect();
        (choose(vec![at(servers[0].0)], &failed, ask).await.unwrap().0.port, asked.get())
    }

    #[tokio::test(start_paused = true)]
    async fn a_fenced_broker_is_not_chosen_on_its_own_word() {
        let (stale, current): (&[u16], &[u16]) = (&[2, 3, 1], &[2, 3]);
        assert_eq!(chosen(&[(1, stale), (2, current), (3, current)], &[], true).await, (2, 2));
        assert_eq!(chosen(&[(BALANCER, stale), (1, stale), (2, current), (3, current)], &[], true).await, (2, 3));
        assert_eq!(chosen(&[(1, stale), (3, current)], &[], true).await, (3, 3));
        assert_eq!(chosen(&[(1, stale), (2, SILENT), (3, current)], &[], true).await, (3, 3));
        assert_eq!(chosen(&[(1, stale), (2, stale), (3, &[3])], &[2], true).await, (3, 2));
    }

    #[tokio::test(start_paused = true)]
    async fn one_broker_serves_if_no_other_answers() {
        assert_eq!(chosen(&[(1, &[1, 2, 3]), (2, SILENT)], &[], true).await.0, 1);
    }

    #[tokio::test(start_paused = true)]
    async fn a_lone_broker_or_a_true_controller_needs_no_second_opinion() {
        assert_eq!(chosen(&[(1, &[1])], &[], true).await, (1, 1));
        assert_eq!(chosen(&[(1, &[1, 2, 3])], &[], false).await, (3, 1));
    }
}
