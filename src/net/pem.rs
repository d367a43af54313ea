//! The blocks of a PEM file, one by one, so that one that is of no use hides no other.

const BEGIN: &str = "-----BEGIN ";

/// The label of each, such as `PUBLIC KEY`, and its text up to the next.
pub(crate) fn pem_blocks(file: &str) -> impl Iterator<Item = (&str, String)> {
    file.split(BEGIN).skip(1).map(|rest| {
        let label = rest.split(['-', '\r', '\n']).next().unwrap_or_default();
        (label, format!("{BEGIN}{rest}"))
    })
}
