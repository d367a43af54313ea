//! The certificate that TLS and QUIC present. It can be replaced while the server runs.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, ensure};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use sha2::{Digest, Sha256};

#[derive(Debug)]
pub(crate) struct Certificate(RwLock<Arc<CertifiedKey>>);

impl Certificate {
    pub(crate) fn from_pem(chain: &[u8], key: &[u8]) -> anyhow::Result<Self> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(chain).collect();
        let chain = chain.context("the certificate is not valid PEM")?;
        ensure!(!chain.is_empty(), "the certificate file holds no PEM certificate");
        let key = PrivateKeyDer::from_pem_slice(key)
            .context("the key file holds no unencrypted PEM private key")?;
        let certified = CertifiedKey::from_der(chain, key, &provider())
            .context("the key does not go with the certificate")?;
        Ok(Self(RwLock::new(Arc::new(certified))))
    }

    /// A self-signed certificate for this machine, followed by its key, as PEM.
    pub(crate) fn generate() -> anyhow::Result<String> {
        let names = ["localhost", "127.0.0.1", "::1"].map(String::from);
        let made = rcgen::generate_simple_self_signed(names)?;
        Ok(made.cert.pem() + &made.signing_key.serialize_pem())
    }

    /// The SHA-256 by which a client can pin it.
    pub(crate) fn pin(&self) -> String {
        hex::encode(Sha256::digest(&self.current().cert[0]))
    }

    /// New connections get `other`.
    pub(crate) fn replace(&self, other: &Self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = other.current();
    }

    pub(crate) fn server_config(self: &Arc<Self>) -> ServerConfig {
        ServerConfig::builder_with_provider(Arc::new(provider()))
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions")
            .with_no_client_auth()
            .with_cert_resolver(self.clone())
    }

    fn current(&self) -> Arc<CertifiedKey> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current())
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs only a C compiler")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
