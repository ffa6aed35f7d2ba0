//! Connections to a server: proxies, TLS and timeouts.

use std::error::Error;

use url::{Host, Url};

use crate::resource::{ProviderError, Setup};
use crate::units::seconds;

/// What every HTTP client of this program starts from.
pub fn client_builder(destination: &Url) -> reqwest::ClientBuilder {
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
    if destination.scheme() == "http" {
        // Loading the system's certificates is most of a short run's time.
        builder = builder.tls_certs_only([]);
    }
    builder
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

pub(super) fn build_client(setup: &Setup, destination: &Url) -> Result<reqwest::Client, ProviderError> {
    let timeout = setup.settings.request_timeout();
    let mut builder = client_builder(destination).connect_timeout(timeout).read_timeout(timeout);
    builder = builder.pool_max_idle_per_host(setup.context.sockets.share);
    if let Some(file) = setup.settings.ca_file.as_ref().filter(|_| destination.scheme() != "http") {
        let unusable = |reason: &dyn std::fmt::Display| {
            ProviderError::refused(format!("cannot use the ca_file {}: {reason}", file.0.display()))
        };
        let pem = crate::text_file::read(&file.0).map_err(|error| unusable(&error))?;
        let certificates = reqwest::Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|found| !found.is_empty());
        builder = builder.tls_certs_merge(certificates.ok_or_else(|| unusable(&"it holds no PEM certificate"))?);
    }
    builder
        .build()
        .map_err(|error| ProviderError::refused(format!("cannot set up TLS: {}", error.source().unwrap_or(&error))))
}
