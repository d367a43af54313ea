//! Making tokens, and what is stored in their place.

use sha2::{Digest, Sha256};

pub(crate) fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

pub(crate) fn fingerprint(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
