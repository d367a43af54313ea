//! The `[cluster]` of `world.toml`.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use zoneline_content::Within;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClusterSettings {
    /// Names the world's subjects and buckets, so that several worlds can share one NATS.
    pub(crate) name: String,
    /// How long a node may be silent before the others take its zones.
    #[serde(with = "Within::<f64, 1, 600>")]
    pub(crate) lease_seconds: f64,
    /// How long a client has to follow a redirect.
    #[serde(with = "Within::<f64, 1, 600>")]
    pub(crate) ticket_seconds: f64,
    /// How many NATS servers hold the leases, of which a majority is enough. 0 is 3 if NATS is a
    /// cluster, and otherwise 1.
    #[serde(with = "Within::<u32, 0, 5>")]
    pub(crate) replicas: u32,
    /// A NATS `.creds` file.
    pub(crate) credentials_file: Option<PathBuf>,
    /// PEM certificates to trust for NATS. With it, NATS must speak TLS.
    pub(crate) tls_roots: Option<PathBuf>,
    /// A PEM certificate that this node shows to NATS.
    pub(crate) tls_certificate: Option<PathBuf>,
    /// The PEM key of `tls_certificate`.
    pub(crate) tls_key: Option<PathBuf>,
}

impl Default for ClusterSettings {
    fn default() -> Self {
        Self {
            name: "zoneline".into(),
            lease_seconds: 5.0,
            ticket_seconds: 10.0,
            replicas: 0,
            credentials_file: None,
            tls_roots: None,
            tls_certificate: None,
            tls_key: None,
        }
    }
}

impl ClusterSettings {
    pub(crate) fn lease(&self) -> Duration {
        Duration::from_secs_f64(self.lease_seconds)
    }

    pub(crate) fn ticket(&self) -> Duration {
        Duration::from_secs_f64(self.ticket_seconds)
    }
}
