//! Resume tokens: a character's id and a secret, which each use replaces.

use sha2::{Digest, Sha256};
use zoneline_model::{CharacterId, ErrorCode, Refusal, require};
use zoneline_proto::CResumeReq;

use crate::secret::fingerprint;

pub(super) struct ResumeToken {
    pub(super) character: CharacterId,
    pub(super) text: String,
}

impl ResumeToken {
    pub(super) fn random(character: CharacterId) -> Self {
        Self::new(character, &rand::random::<[u8; 32]>())
    }

    /// The request's token, and the one that replaces it. The same attempt always gives the same
    /// successor, so a client whose reply was lost can ask again. `salt` keeps it unguessable.
    pub(super) fn rotation(request: &CResumeReq, salt: &str) -> Result<[Self; 2], Refusal> {
        let CResumeReq { token, attempt_id, .. } = request;
        require(attempt_id.len() == 16, ErrorCode::InvalidArgument, "attempt_id must be 16 bytes")?;
        let character = character_of(token)?;
        let secret = Sha256::new().chain_update(salt).chain_update(attempt_id).chain_update(token);
        Ok([Self { character, text: token.clone() }, Self::new(character, &secret.finalize())])
    }

    pub(super) fn hash(&self) -> String {
        fingerprint(&self.text)
    }

    fn new(character: CharacterId, secret: &[u8]) -> Self {
        Self { character, text: format!("{character}.{}", hex::encode(secret)) }
    }
}

/// A token is `ID.SECRET`, and so is a ticket after its `t`.
pub(super) fn character_of(token: &str) -> Result<CharacterId, Refusal> {
    let id = token.split_once('.').and_then(|(id, _)| id.parse().ok());
    id.map(CharacterId).ok_or(Refusal::RESUME_EXPIRED)
}
