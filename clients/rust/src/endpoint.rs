//! Where a server is.

use std::fmt;

use rustls::pki_types::ServerName;

use crate::Error;
use crate::trust::parse_pin;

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
    pub(crate) pin: Option<[u8; 32]>,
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
