//! Requests to a URL that the operator has set.

use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::{Host, Url};

use crate::net::crypto_provider;

pub(super) fn agent_for(url: &Url, timeout: Duration, max_redirects: u32) -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        .max_redirects(max_redirects)
        .https_only(url.scheme() == "https")
        .tls_config(system_tls());
    if is_on_this_machine(url) { config.proxy(None) } else { config }.build().new_agent()
}

/// The URL may hold a password.
pub(super) fn without_url(error: ureq::Error) -> anyhow::Error {
    match error {
        ureq::Error::BadUri(_) | ureq::Error::RequireHttpsOnly(_) => {
            anyhow::anyhow!("it leads to a URL that is malformed, or not https://")
        }
        error => error.into(),
    }
}

fn system_tls() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(Arc::new(crypto_provider()))
        .build()
}

pub(super) fn is_on_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
