//! Where a server is, and why to believe it.

use std::fmt;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use sha2::{Digest, Sha256};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    Tcp,
    Tls,
    Ws,
    Wss,
    Quic,
}

const SCHEMES: [(&str, Scheme); 5] = [
    ("tcp", Scheme::Tcp),
    ("tls", Scheme::Tls),
    ("ws", Scheme::Ws),
    ("wss", Scheme::Wss),
    ("quic", Scheme::Quic),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Endpoint {
    pub(crate) scheme: Scheme,
    pub(crate) host: String,
    pub(crate) port: u16,
    path: String,
    /// The SHA-256 of the one certificate to accept.
    pin: Option<[u8; 32]>,
}

impl Endpoint {
    pub(crate) fn parse(url: &str) -> Result<Self, Error> {
        let invalid = |why: &str| Error::Invalid(format!("{url}: {why}"));
        let (rest, fragment) = url.split_once('#').map_or((url, None), |(a, b)| (a, Some(b)));
        let (scheme, rest) = rest.split_once("://").unwrap_or(("tcp", rest));
        let scheme = SCHEMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(scheme));
        let scheme = scheme.ok_or_else(|| invalid("the scheme is tcp, tls, ws, wss or quic"))?.1;
        let (authority, path) = rest.find('/').map_or((rest, "/ws"), |at| rest.split_at(at));
        let (host, port) = match (authority.rsplit_once(':'), scheme) {
            (Some((host, port)), _) if !port.ends_with(']') => (host, port.parse().ok()),
            (_, Scheme::Ws) => (authority, Some(80)),
            (_, Scheme::Wss) => (authority, Some(443)),
            _ => (authority, None),
        };
        let port = port.filter(|_| !host.is_empty());
        let port =
            port.ok_or_else(|| invalid("write a host and a port, such as 127.0.0.1:7777"))?;
        let pin = fragment.map(|fragment| {
            let pin = fragment.strip_prefix("pin=").and_then(parse_pin);
            pin.ok_or_else(|| invalid("a pin is `#pin=` and the 64 hex digits of a SHA-256"))
        });
        let (host, path) = (host.trim_matches(['[', ']']).into(), path.into());
        let endpoint = Self { scheme, host, port, path, pin: pin.transpose()? };
        if endpoint.pin.is_some() && !endpoint.is_encrypted() {
            return Err(invalid("a pin needs tls, wss or quic"));
        }
        Ok(endpoint)
    }

    /// Another endpoint of the same world. It keeps the pin, and may not drop the encryption.
    pub(crate) fn sibling(&self, url: &str) -> Option<Self> {
        let other = Self::parse(url).ok()?;
        let pin = other.pin.or(self.pin);
        (other.is_encrypted() || !self.is_encrypted()).then_some(Self { pin, ..other })
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        !matches!(self.scheme, Scheme::Tcp | Scheme::Ws)
    }

    pub(crate) fn server_name(&self) -> Result<ServerName<'static>, Error> {
        self.host.clone().try_into().map_err(|_| Error::Invalid(format!("{self}: not a host name")))
    }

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

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scheme, host, port, path, .. } = self;
        let name = SCHEMES.iter().find(|(_, known)| known == scheme).map_or("", |(name, _)| name);
        let path = if matches!(scheme, Scheme::Ws | Scheme::Wss) { path } else { "" };
        let [open, close] = if host.contains(':') { ["[", "]"] } else { ["", ""] };
        write!(f, "{name}://{open}{host}{close}:{port}{path}")
    }
}

fn root_store(roots: impl IntoIterator<Item = CertificateDer<'static>>) -> Arc<RootCertStore> {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(roots);
    Arc::new(store)
}

/// Colons are allowed, as `openssl x509 -fingerprint` prints them.
fn parse_pin(text: &str) -> Option<[u8; 32]> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_get_their_defaults_and_mistakes_are_refused() {
        for (url, whole) in [
            ("localhost:7777", "tcp://localhost:7777"),
            ("ws://[::1]", "ws://[::1]:80/ws"),
            ("WSS://example.com/game/ws", "wss://example.com:443/game/ws"),
            ("quic://[::1]:7777", "quic://[::1]:7777"),
        ] {
            assert_eq!(Endpoint::parse(url).unwrap().to_string(), whole);
        }
        let pinned_in_clear = format!("tcp://a:1#pin={}", "0".repeat(64));
        for url in
            ["localhost", "http://a:1", "tls://:1", "a:99999", "tls://a:1#pin=12", &pinned_in_clear]
        {
            assert!(matches!(Endpoint::parse(url), Err(Error::Invalid(_))), "{url}");
        }
    }

    #[test]
    fn a_server_cannot_send_its_client_from_tls_to_a_clear_endpoint() {
        let first = Endpoint::parse(&format!("tls://a:1#pin={}", "ab".repeat(32))).unwrap();
        assert_eq!(first.sibling("tls://b:2").unwrap().pin, Some([0xab; 32]));
        assert_eq!(first.sibling("tcp://b:2"), None);
    }
}
