//! JWTs from a studio's own login service.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use zoneline_model::{ErrorCode, Refusal, require};

use crate::settings::JwtSettings;

pub(crate) const SECRET_VARIABLE: &str = "ZONELINE_JWT_SECRET";
const MIN_SECRET_BYTES: usize = 32;
const MAX_SUBJECT_BYTES: usize = 255;
/// For clocks that differ a little.
const LEEWAY_SECONDS: u64 = 5;

pub(super) struct Tokens {
    key: DecodingKey,
    validation: Validation,
}

impl Tokens {
    /// `None` if the world takes no tokens. A key file is relative to `folder`.
    pub(super) fn new(
        settings: &JwtSettings,
        secret: Option<&str>,
        folder: &Path,
    ) -> anyhow::Result<Option<Self>> {
        use Algorithm as A;
        let key = match (settings.algorithm, &settings.public_key_file) {
            (A::HS256 | A::HS384 | A::HS512, None) => {
                let Some(secret) = secret else { return Ok(None) };
                ensure!(
                    secret.len() >= MIN_SECRET_BYTES,
                    "{SECRET_VARIABLE} needs at least {MIN_SECRET_BYTES} bytes"
                );
                DecodingKey::from_secret(secret.as_bytes())?
            }
            (A::HS256 | A::HS384 | A::HS512, Some(_)) => {
                bail!("`public_key_file` needs an `algorithm` such as RS256, ES256 or EdDSA")
            }
            (algorithm, None) => bail!("the JWT algorithm {algorithm:?} needs a `public_key_file`"),
            (algorithm, Some(file)) => {
                let path = folder.join(file);
                let pem = std::fs::read(&path)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                let key = match algorithm {
                    A::ES256 | A::ES384 => DecodingKey::from_ec_pem(&pem),
                    A::EdDSA => DecodingKey::from_ed_pem(&pem),
                    _ => DecodingKey::from_rsa_pem(&pem),
                };
                key.with_context(|| {
                    format!("{} is not a public key for {algorithm:?}", path.display())
                })?
            }
        };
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
        Ok(Some(Self { key, validation }))
    }

    /// The subject of a valid token.
    pub(super) fn subject(&self, token: &str) -> Result<String, Refusal> {
        #[derive(Deserialize)]
        struct Claims {
            sub: String,
        }
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.key, &self.validation);
        let refuse = |error| {
            Refusal::new(ErrorCode::BadCredentials, format!("the token is not valid: {error}"))
        };
        let subject = decoded.map_err(refuse)?.claims.sub;
        let is_usable = (1..=MAX_SUBJECT_BYTES).contains(&subject.len()) && !subject.contains('\0');
        require(is_usable, ErrorCode::BadCredentials, "the token's subject is empty or too long")?;
        Ok(subject)
    }
}
