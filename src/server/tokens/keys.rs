//! The keys that check tokens, out of PEM files and JSON Web Key Sets.

use anyhow::{Context, ensure};
use jsonwebtoken::jwk::{Jwk, KeyOperations, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use serde::Deserialize;
use serde_json::Value;

use crate::net::pem_blocks;

pub(super) const MIN_SECRET_BYTES: usize = 32;
const ED25519_KEY_BYTES: usize = 32;
const MAX_KEYS: usize = 1000;

pub(super) struct Key {
    pub(super) id: Option<String>,
    pub(super) key: DecodingKey,
}

/// Those of one file or set that go with the world's algorithm.
#[derive(Default)]
pub(super) struct Keys {
    pub(super) usable: Vec<Key>,
    /// How many are of another kind, or broken.
    pub(super) skipped: usize,
}

impl Keys {
    pub(super) fn from_pem(file: &str, algorithm: Algorithm) -> anyhow::Result<Self> {
        let key = |(label, block): (&str, String)| {
            let key = match algorithm.family() {
                _ if label.ends_with("PRIVATE KEY") => return None,
                AlgorithmFamily::Ec => DecodingKey::from_ec_pem(block.as_bytes()),
                AlgorithmFamily::Ed => DecodingKey::from_ed_pem(block.as_bytes()),
                _ => DecodingKey::from_rsa_pem(block.as_bytes()),
            };
            Some(Key { id: None, key: key.ok()? })
        };
        Self::sift(pem_blocks(file).map(key).collect(), algorithm)
    }

    pub(super) fn from_set(json: &str, algorithm: Algorithm) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Set {
            keys: Vec<Value>,
        }
        let key = |entry| {
            let jwk: Jwk = serde_json::from_value(entry).ok()?;
            let (key, about) = (DecodingKey::from_jwk(&jwk).ok()?, jwk.common);
            let is_meant = about.key_algorithm.is_none_or(|own| own == algorithm.into())
                && about.public_key_use.is_none_or(|own| own == PublicKeyUse::Signature)
                && about.key_operations.is_none_or(|all| all.contains(&KeyOperations::Verify));
            is_meant.then_some(Key { id: about.key_id, key })
        };
        // In two steps, since an error of the second would quote the text, which may be a secret.
        let json: Value = serde_json::from_str(json).context("it is not JSON")?;
        let set = Set::deserialize(json).ok().context("it has no list of `keys`")?;
        Self::sift(set.keys.into_iter().map(key).collect(), algorithm)
    }

    fn sift(found: Vec<Option<Key>>, algorithm: Algorithm) -> anyhow::Result<Self> {
        let count = found.len();
        ensure!(count <= MAX_KEYS, "it has more than {MAX_KEYS} keys");
        let usable: Vec<_> =
            found.into_iter().flatten().filter(|key| fits(&key.key, algorithm)).collect();
        Ok(Self { skipped: count - usable.len(), usable })
    }

    /// The keys of this id. A token that names none means the only key, if there is just one.
    pub(super) fn named(&self, id: Option<&str>) -> impl Iterator<Item = &DecodingKey> {
        let is_meant = move |key: &&Key| match id {
            Some(id) => key.id.as_deref() == Some(id),
            None => key.id.is_some() && self.usable.len() == 1,
        };
        self.usable.iter().filter(is_meant).map(|key| &key.key)
    }

    /// The keys without an id, which any token may mean.
    pub(super) fn unnamed(&self) -> impl Iterator<Item = &DecodingKey> {
        self.usable.iter().filter(|key| key.id.is_none()).map(|key| &key.key)
    }

    pub(super) fn has_the_same(&self, other: &Self) -> bool {
        let ids = |keys: &Self| keys.usable.iter().map(|key| key.id.clone()).collect::<Vec<_>>();
        ids(self) == ids(other)
    }
}

fn fits(key: &DecodingKey, algorithm: Algorithm) -> bool {
    let bytes = key.try_get_as_bytes().map_or(0, <[u8]>::len);
    let has_its_length = match key.family() {
        AlgorithmFamily::Hmac => bytes >= MIN_SECRET_BYTES,
        // jsonwebtoken panics on a shorter one.
        AlgorithmFamily::Ed => bytes == ED25519_KEY_BYTES,
        _ => true,
    };
    // A wrong signature is no error here, but a key of another family or curve is.
    has_its_length && jsonwebtoken::crypto::verify("", b"", key, algorithm).is_ok()
}
