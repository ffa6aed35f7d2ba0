//! Connections to a server: proxies, TLS and timeouts.

use std::error::Error;

use url::{Host, Url};

use crate::resource::{ProviderError, Setup};
use crate::tls::Tls;
use crate::units::seconds;

/// What every HTTP client of this program starts from. `tls` is asked only for an https destination.
pub fn client_builder(
    destination: &Url,
    tls: impl FnOnce() -> Result<Tls, ProviderError>,
) -> Result<reqwest::ClientBuilder, ProviderError> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("reconcile/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        // Under most servers' idle limits: a write on a connection that is being closed has an unknown outcome.
        .pool_idle_timeout(seconds(15));
    // A machine's metadata service is link-local, and a proxy would answer for its own machine.
    let link_local = matches!(destination.host(), Some(Host::Ipv4(address)) if address.is_link_local());
    if is_loopback(destination) || link_local {
        builder = builder.no_proxy();
    }
    Ok(match destination.scheme() {
        // Loading the system's certificates is most of a short run's time.
        "http" => builder.tls_certs_only([]),
        _ => builder.tls_backend_preconfigured(tls()?.config()?),
    })
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

pub(super) fn build_client(
    setup: &Setup,
    destination: &Url,
    tls: impl FnOnce() -> Result<Tls, ProviderError>,
) -> Result<reqwest::Client, ProviderError> {
    let timeout = setup.settings.request_timeout();
    let builder = client_builder(destination, tls)?.connect_timeout(timeout).read_timeout(timeout);
    builder
        .pool_max_idle_per_host(setup.context.sockets.share)
        .build()
        .map_err(|error| ProviderError::refused(format!("cannot set up TLS: {}", error.source().unwrap_or(&error))))
}
