//! The URLs of the NATS servers, and the secret in them.

use async_nats::ServerAddr;
use percent_encoding::percent_decode_str;

/// Says nothing of the URLs, in which any part may be a piece of the password.
const UNCLEAR: &str = "--cluster takes URLs such as nats://USER:PASSWORD@127.0.0.1:4222, parted by \
     commas, with the same credentials in each or only in the first; in a password, write % as \
     %25, / as %2F, ? as %3F, # as %23 and a comma as %2C";

#[derive(PartialEq)]
pub(super) enum Credentials {
    None,
    Token(String),
    Password { user: String, password: String },
}

/// Returns the URLs without their credentials, and those.
pub(super) fn parse(urls: &str) -> Result<(Vec<String>, Credentials), &'static str> {
    let (mut plain, mut first) = (Vec::new(), None);
    for url in urls.split(',') {
        let server: ServerAddr = url.trim().parse().map_err(|_| UNCLEAR)?;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let credentials = match (server.username().map(decode), server.password().map(decode)) {
            (user, Some(password)) => {
                Credentials::Password { user: user.unwrap_or_default(), password }
            }
            (Some(token), None) => Credentials::Token(token),
            (None, None) => Credentials::None,
        };
        let (scheme, port) = (server.scheme().to_owned(), server.port());
        let url = server.into_inner();
        let ends_at_port =
            matches!(url.path(), "" | "/") && url.query().is_none() && url.fragment().is_none();
        let agrees =
            |first: &Credentials| *first == credentials || credentials == Credentials::None;
        if !ends_at_port || !first.as_ref().is_none_or(agrees) {
            return Err(UNCLEAR);
        }
        plain.push(format!("{scheme}://{}:{port}", url.host_str().ok_or(UNCLEAR)?));
        first.get_or_insert(credentials);
    }
    Ok((plain, first.unwrap_or(Credentials::None)))
}
