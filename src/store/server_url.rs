//! The URL of a MariaDB or PostgreSQL server.
//!
//! The drivers quote what they cannot read, and take parts of a password with a stray `@` or `/`
//! for a host. So the URL is read here first, and a driver gets it in a form with one reading.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// Says nothing of the URL, in which any part may be a piece of the password.
const UNCLEAR: &str = "the URL is not of the form SCHEME://USER:PASSWORD@HOST:PORT/NAME?OPTION=VALUE; \
     in a password, write % as %25, / as %2F, ? as %3F and & as %26";
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'=').add(b'?').add(b'@');

/// What diesel reads. It passes over any other in silence.
const MARIADB_OPTIONS: &str = "local_infile ssl_ca ssl_cert ssl_key ssl_mode unix_socket";
/// As of libpq 18.
const POSTGRES_OPTIONS: &str = "application_name channel_binding client_encoding connect_timeout \
     dbname fallback_application_name gssdelegation gssencmode gsslib host hostaddr keepalives \
     keepalives_count keepalives_idle keepalives_interval krbsrvname load_balance_hosts \
     max_protocol_version min_protocol_version oauth_client_id oauth_client_secret oauth_issuer \
     oauth_scope options passfile password port replication require_auth requirepeer requiressl \
     scram_client_key scram_server_key service ssl ssl_max_protocol_version \
     ssl_min_protocol_version sslcert sslcertmode sslcompression sslcrl sslcrldir sslkey \
     sslkeylogfile sslmode sslnegotiation sslpassword sslrootcert sslsni target_session_attrs \
     tcp_user_timeout user";
/// Each mode as MariaDB's driver spells it, and as PostgreSQL's does.
const TLS_MODES: [[&str; 2]; 6] = [
    ["disabled", "disable"],
    ["preferred", "prefer"],
    ["preferred", "allow"],
    ["required", "require"],
    ["verify_ca", "verify-ca"],
    ["verify_identity", "verify-full"],
];
const WORDS_OF_TLS: [&str; 6] = ["ssl", "tls", "crypt", "secur", "cert", "verif"];
const WORDS_OF_SECRETS: [&str; 4] = ["pass", "pwd", "secret", "token"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Vendor {
    Mariadb,
    Postgres,
}

#[derive(Clone)]
pub(crate) struct ServerUrl {
    pub(super) vendor: Vendor,
    /// `USER:PASSWORD@`, or nothing.
    #[cfg_attr(not(any(feature = "mariadb", feature = "postgres")), allow(dead_code))]
    user: String,
    /// `HOST:PORT/NAME`.
    place: String,
    /// Each with its port. Either may be left to the driver.
    pub(super) hosts: Vec<(String, Option<u16>)>,
    /// Their values are still escaped.
    options: Vec<(&'static str, String)>,
    /// The names of the options that have no effect.
    pub(crate) ignored: Vec<String>,
}

impl ServerUrl {
    /// `rest` is what follows the scheme.
    pub(super) fn parse(vendor: Vendor, rest: &str) -> Result<Self, String> {
        let (head, query) = split_off_query(rest);
        let (user, place) = head.rsplit_once('@').unwrap_or(("", head));
        if user.contains('/') || (vendor == Vendor::Postgres && !has_sound_escapes(rest)) {
            return Err(UNCLEAR.into());
        }
        let hosts = place.split('/').next().unwrap_or_default().split(',');
        let mut url = Self {
            vendor,
            user: if user.is_empty() { String::new() } else { escape(user) + "@" },
            place: place.into(),
            hosts: hosts.map(host_and_port).collect::<Option<_>>().ok_or(UNCLEAR)?,
            options: Vec::new(),
            ignored: Vec::new(),
        };
        // Before an `@`, or after a password, what looks like an option may be a part of one.
        let mut may_be_secret = query.contains('@');
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or(UNCLEAR)?;
            let name = decode(name);
            url.add_option(&name, value, may_be_secret)?;
            may_be_secret |= has_any(&name, &WORDS_OF_SECRETS);
        }
        Ok(url)
    }

    fn add_option(&mut self, name: &str, value: &str, may_be_secret: bool) -> Result<(), String> {
        let (known, spelling) = match self.vendor {
            Vendor::Mariadb => (MARIADB_OPTIONS, 0),
            Vendor::Postgres => (POSTGRES_OPTIONS, 1),
        };
        match known.split(' ').find(|known| is_alike(known, name)) {
            Some(known @ ("ssl_mode" | "sslmode")) => {
                let is_meant = |mode: &&[&str; 2]| mode.iter().any(|word| is_alike(word, value));
                let mode = TLS_MODES.iter().find(is_meant).ok_or_else(|| {
                    format!("`{known}` takes disable, prefer, require, verify-ca or verify-full")
                })?;
                self.options.push((known, mode[spelling].into()));
            }
            Some(known) => self.options.push((known, escape(value))),
            None if may_be_secret => return Err(format!("an option is unknown, or {UNCLEAR}")),
            None if self.vendor == Vendor::Postgres => {
                return Err(format!("PostgreSQL has no option `{name}`"));
            }
            None if has_any(name, &WORDS_OF_TLS) => {
                return Err(format!(
                    "the option `{name}` is unknown; ask for TLS with ssl_mode=required, and \
                     with ssl_ca, ssl_cert and ssl_key"
                ));
            }
            None => self.ignored.push(name.into()),
        }
        Ok(())
    }

    pub(super) fn option(&self, name: &str) -> Option<String> {
        self.options.iter().rfind(|(known, _)| *known == name).map(|(_, value)| decode(value))
    }

    /// The option by which a MariaDB URL insists on TLS.
    #[cfg(feature = "mariadb")]
    pub(super) fn demand_for_tls(&self) -> Option<&'static str> {
        match self.option("ssl_mode").as_deref() {
            Some("disabled" | "preferred") => None,
            Some(_) => Some("ssl_mode"),
            None => ["ssl_ca", "ssl_cert"].into_iter().find(|name| self.option(name).is_some()),
        }
    }

    /// With the password. The URL's own options override those of `defaults`.
    #[cfg(any(feature = "mariadb", feature = "postgres"))]
    pub(super) fn for_driver(&self, defaults: &str) -> String {
        let own = self.options.iter().map(|(name, value)| format!("{name}={value}"));
        let options: Vec<_> = defaults.split_whitespace().map(String::from).chain(own).collect();
        format!("{}://{}{}?{}", self.scheme(), self.user, self.place, options.join("&"))
    }

    fn scheme(&self) -> &'static str {
        match self.vendor {
            Vendor::Mariadb => "mariadb",
            Vendor::Postgres => "postgres",
        }
    }
}

/// Leaves out the user and the options, where a password may be.
impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme(), self.place)
    }
}

/// A `?` is part of the password if an `@` follows it before any `=`.
fn split_off_query(rest: &str) -> (&str, &str) {
    let starts_query = |&at: &usize| {
        rest[..at].contains('/') || rest[at..].matches(['=', '@']).next() != Some("@")
    };
    match rest.match_indices('?').map(|(at, _)| at).find(starts_query) {
        Some(at) => (&rest[..at], &rest[at + 1..]),
        None => (rest, ""),
    }
}

fn host_and_port(text: &str) -> Option<(String, Option<u16>)> {
    let (host, port) = match text.strip_prefix('[') {
        Some(bracketed) => {
            let (host, after) = bracketed.split_once(']')?;
            (host, if after.is_empty() { after } else { after.strip_prefix(':')? })
        }
        None => text.split_once(':').unwrap_or((text, "")),
    };
    Some((decode(host), if port.is_empty() { None } else { Some(port.parse().ok()?) }))
}

fn has_sound_escapes(text: &str) -> bool {
    let is_a_byte =
        |digits: &str| digits != "00" && digits.bytes().all(|it| it.is_ascii_hexdigit());
    text.split('%').skip(1).all(|after| after.get(..2).is_some_and(is_a_byte))
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The same but for letter case, hyphens and underscores.
fn is_alike(a: &str, b: &str) -> bool {
    a.replace(['-', '_'], "").eq_ignore_ascii_case(&b.replace(['-', '_'], ""))
}

fn has_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_ascii_lowercase().contains(word))
}
