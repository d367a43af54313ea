//! JWTs from a studio's own login service.

mod keys;
mod provider;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use zoneline_model::{ErrorCode, Refusal, require};

use super::files;
use crate::settings::JwtSettings;
use crate::sync::lock;
use keys::{Key, Keys, MIN_SECRET_BYTES};
use provider::Provider;

pub(crate) const SECRET_VARIABLE: &str = "ZONELINE_JWT_SECRET";
const PEM_SETTING: &str = "accounts.jwt.public_key_file";
const SET_SETTING: &str = "accounts.jwt.jwks_file";
const MAX_SUBJECT_BYTES: usize = 255;
/// For clocks that differ a little.
const LEEWAY_SECONDS: u64 = 5;
/// How long a reload waits for the provider. The fetch goes on after that.
const RELOAD_PATIENCE: Duration = Duration::from_secs(1);
const NO_KEYS_YET: Refusal =
    Refusal::fixed(ErrorCode::Busy, "the server cannot reach the login service; try again");

/// Its clones share their keys.
#[derive(Clone)]
pub(super) struct Tokens {
    validation: Arc<Validation>,
    files: KeyFiles,
    /// The secret, or what `files` held when they were last read.
    own: Arc<Mutex<Arc<OwnKeys>>>,
    provider: Option<Arc<Provider>>,
}

#[derive(Clone, PartialEq)]
struct KeyFiles {
    algorithm: Algorithm,
    pem: Option<PathBuf>,
    set: Option<PathBuf>,
}

/// The keys that the server has without asking anyone.
#[derive(Default)]
pub(super) struct OwnKeys {
    /// The secret, or those of the PEM file.
    plain: Keys,
    set: Keys,
    /// Of the files' text.
    hash: u64,
}

impl KeyFiles {
    fn named_in(settings: &JwtSettings, folder: &Path) -> Self {
        let [pem, set] = [&settings.public_key_file, &settings.jwks_file]
            .map(|file| file.as_ref().map(|file| folder.join(file)));
        Self { algorithm: settings.algorithm, pem, set }
    }

    fn read(&self) -> anyhow::Result<OwnKeys> {
        let (algorithm, mut own, mut texts) = (self.algorithm, OwnKeys::default(), String::new());
        let naming = |path: &Path, setting| format!("cannot use {} ({setting})", path.display());
        if let Some(path) = &self.pem {
            texts = files::read(PEM_SETTING, path)?;
            own.plain =
                Keys::from_pem(&texts, algorithm).with_context(|| naming(path, PEM_SETTING))?;
            ensure!(
                !own.plain.usable.is_empty(),
                "{}: it holds no PEM public key for the `algorithm` {algorithm:?}",
                naming(path, PEM_SETTING)
            );
            if let skipped @ 1.. = own.plain.skipped {
                tracing::warn!(skipped, "not all of {PEM_SETTING} is a key for {algorithm:?}");
            }
        }
        if let Some(path) = &self.set {
            let text = files::read(SET_SETTING, path)?;
            own.set =
                Keys::from_set(&text, algorithm).with_context(|| naming(path, SET_SETTING))?;
            if own.set.usable.is_empty() {
                tracing::warn!("{SET_SETTING} has no key for the `algorithm` {algorithm:?}");
            }
            texts += &text;
        }
        Ok(OwnKeys { hash: xxhash_rust::xxh3::xxh3_64(texts.as_bytes()), ..own })
    }
}

impl Tokens {
    /// `None` if the world takes no tokens. Key files are relative to `folder`.
    pub(super) fn new(
        settings: &JwtSettings,
        secret: Option<&str>,
        folder: &Path,
    ) -> anyhow::Result<Option<Self>> {
        let (algorithm, files) = (settings.algorithm, KeyFiles::named_in(settings, folder));
        let has_set = settings.jwks_file.is_some() || settings.jwks_url.is_some();
        let own = match (algorithm.family() == AlgorithmFamily::Hmac, &files.pem) {
            (true, Some(_)) => {
                bail!("{PEM_SETTING} needs an `algorithm` such as RS256, ES256 or EdDSA")
            }
            (true, None) if !has_set => {
                let Some(secret) = secret else { return Ok(None) };
                ensure!(
                    secret.len() >= MIN_SECRET_BYTES,
                    "{SECRET_VARIABLE} needs at least {MIN_SECRET_BYTES} bytes"
                );
                let key = Key { id: None, key: DecodingKey::from_secret(secret.as_bytes())? };
                OwnKeys { plain: Keys { usable: vec![key], skipped: 0 }, ..OwnKeys::default() }
            }
            (false, None) if !has_set => bail!(
                "accounts.jwt.algorithm {algorithm:?} needs a `public_key_file`, a `jwks_file` \
                 or a `jwks_url`"
            ),
            _ => files.read()?,
        };
        // Only at start: later it is how a set's last key is withdrawn.
        ensure!(
            !own.set.usable.is_empty() || own.set.skipped == 0,
            "none of the keys in {SET_SETTING} is for accounts.jwt.algorithm, which is {algorithm:?}"
        );
        let provider = settings.jwks_url.as_ref().map(|url| Provider::new(url, algorithm));
        Ok(Some(Self {
            validation: Arc::new(validation(settings)),
            files,
            own: Arc::new(Mutex::new(Arc::new(own))),
            provider: provider.transpose()?,
        }))
    }

    /// The task that fetches the set at `jwks_url`, if there is one.
    pub(super) fn keep_fresh(
        &self,
        interval: Duration,
    ) -> Option<impl Future<Output = ()> + use<>> {
        Some(self.provider.clone()?.keep_fresh(interval))
    }

    /// What the key files hold now, if that has changed. Other files than those of the start
    /// need a restart.
    pub(super) async fn reread(
        &self,
        settings: &JwtSettings,
        folder: &Path,
    ) -> anyhow::Result<Option<OwnKeys>> {
        let files = KeyFiles::named_in(settings, folder);
        if files != self.files || (files.pem.is_none() && files.set.is_none()) {
            return Ok(None);
        }
        let keys = tokio::task::spawn_blocking(move || files.read()).await??;
        Ok((keys.hash != lock(&self.own).hash).then_some(keys))
    }

    /// Takes what [`Self::reread`] found, and asks the provider again.
    pub(super) async fn renew(&self, keys: Option<OwnKeys>) {
        if let Some(keys) = keys {
            *lock(&self.own) = Arc::new(keys);
        }
        if let Some(provider) = &self.provider {
            let _ = tokio::time::timeout(RELOAD_PATIENCE, provider.refresh()).await;
        }
    }

    /// The subject of a valid token.
    pub(super) async fn subject(&self, token: &str) -> Result<String, Refusal> {
        let header = jsonwebtoken::decode_header(token).map_err(invalid)?;
        if header.alg != self.files.algorithm {
            return Err(invalid(ErrorKind::InvalidAlgorithm.into()));
        }
        let id = header.kid.as_deref();
        let mut checked = self.check(token, id);
        if let Some(provider) = self.provider.as_ref().filter(|_| checked.is_none()) {
            provider.look_for(id).await;
            provider.keys().ok_or(NO_KEYS_YET)?;
            checked = self.check(token, id);
        }
        let unknown = "the token is not valid: it was signed with no key that this server has";
        let subject = checked.ok_or(Refusal::fixed(ErrorCode::BadCredentials, unknown))??;
        let is_usable = (1..=MAX_SUBJECT_BYTES).contains(&subject.len()) && !subject.contains('\0');
        require(is_usable, ErrorCode::BadCredentials, "the token's subject is empty or too long")?;
        Ok(subject)
    }

    /// `None` if the token neither names a known key, nor was signed with one that has no name.
    fn check(&self, token: &str, id: Option<&str>) -> Option<Result<String, Refusal>> {
        #[derive(Deserialize)]
        struct Claims {
            sub: String,
        }
        let own = lock(&self.own).clone();
        let fetched = self.provider.as_ref().and_then(|provider| provider.keys());
        let all = || [&own.plain, &own.set].into_iter().chain(fetched.as_deref());
        let named: Vec<_> = all().flat_map(|keys| keys.named(id)).collect();
        for key in named.iter().copied().chain(all().flat_map(Keys::unnamed)) {
            match jsonwebtoken::decode::<Claims>(token, key, &self.validation) {
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                decoded => return Some(decoded.map(|token| token.claims.sub).map_err(invalid)),
            }
        }
        (id.is_some() && !named.is_empty())
            .then(|| Err(invalid(ErrorKind::InvalidSignature.into())))
    }
}

fn validation(settings: &JwtSettings) -> Validation {
    let mut validation = Validation::new(settings.algorithm);
    (validation.leeway, validation.validate_nbf) = (LEEWAY_SECONDS, true);
    if let Some(issuer) = &settings.issuer {
        validation.set_issuer(&[issuer]);
        validation.required_spec_claims.insert("iss".into());
    }
    if let Some(audience) = &settings.audience {
        validation.set_audience(&[audience]);
        validation.required_spec_claims.insert("aud".into());
    }
    validation
}

fn invalid(error: jsonwebtoken::errors::Error) -> Refusal {
    Refusal::new(ErrorCode::BadCredentials, format!("the token is not valid: {error}"))
}
