//! The certificate that TLS and QUIC present. It can be replaced while the server runs.

use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, anyhow, ensure};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{Error, ServerConfig};
use sha2::{Digest, Sha256};

use super::pem::pem_blocks;

#[derive(Debug)]
pub(crate) struct Certificate(RwLock<Arc<CertifiedKey>>);

impl Certificate {
    /// Of several keys, it takes the one that goes with the chain.
    pub(crate) fn from_pem(chain: &str, keys: &str) -> anyhow::Result<Self> {
        let chain = pem_blocks(chain).filter(|(label, _)| *label == "CERTIFICATE");
        let chain: Result<Vec<_>, _> =
            chain.map(|(_, block)| CertificateDer::from_pem_slice(block.as_bytes())).collect();
        let chain = chain.context("the certificate is not valid PEM")?;
        ensure!(!chain.is_empty(), "the certificate file holds no PEM certificate");
        let mut failure = anyhow!("the key file holds no unencrypted PEM private key");
        for (_, block) in pem_blocks(keys) {
            let Ok(key) = PrivateKeyDer::from_pem_slice(block.as_bytes()) else { continue };
            failure = match CertifiedKey::from_der(chain.clone(), key, &crypto_provider()) {
                Ok(certified) => return Ok(Self(RwLock::new(Arc::new(certified)))),
                Err(Error::InconsistentKeys(_)) => {
                    anyhow!(
                        "the key does not go with the certificate, which must be first in its file"
                    )
                }
                Err(cause @ Error::InvalidCertificate(_)) => {
                    anyhow!("the certificate is broken: {cause}")
                }
                Err(cause) => anyhow!("the key is broken, or of a kind that is not taken: {cause}"),
            };
        }
        Err(failure)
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
        ServerConfig::builder_with_provider(Arc::new(crypto_provider()))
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
pub(crate) fn crypto_provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
