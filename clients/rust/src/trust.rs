//! Why to believe a server: a pin, given roots, or the system's.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::endpoint::Endpoint;

impl Endpoint {
    /// Trusts the pin, or else `roots_pem`, or else what the operating system trusts.
    pub(crate) fn tls_config(&self, roots_pem: Option<&[u8]>) -> Result<ClientConfig, Error> {
        static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> =
            LazyLock::new(|| root_store(rustls_native_certs::load_native_certs().certs));
        #[allow(
            deprecated,
            reason = "no post-quantum key exchange, but it needs only a C compiler"
        )]
        let provider = Arc::new(ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring supports the default versions");
        let builder = match (self.pin, roots_pem) {
            (Some(pin), _) => builder
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(Pinned { pin, algorithms })),
            (None, Some(pem)) => {
                let roots = root_store(CertificateDer::pem_slice_iter(pem).flatten());
                if roots.is_empty() {
                    return Err(Error::Invalid(
                        "the roots to trust hold no PEM certificate".into(),
                    ));
                }
                builder.with_root_certificates(roots)
            }
            (None, None) => builder.with_root_certificates(SYSTEM_ROOTS.clone()),
        };
        Ok(builder.with_no_client_auth())
    }
}

fn root_store(roots: impl IntoIterator<Item = CertificateDer<'static>>) -> Arc<RootCertStore> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots);
    Arc::new(store)
}

/// Colons are allowed, as `openssl x509 -fingerprint` prints them.
pub(crate) fn parse_pin(text: &str) -> Option<[u8; 32]> {
    let digits: Option<Vec<_>> =
        text.chars().filter(|&c| c != ':').map(|c| c.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 64)?;
    Some(std::array::from_fn(|index| (digits[2 * index] << 4 | digits[2 * index + 1]) as u8))
}

#[derive(Debug)]
struct Pinned {
    pin: [u8; 32],
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if Sha256::digest(certificate)[..] == self.pin {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(rustls::Error::General("the server's certificate is not the pinned one".into()))
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
