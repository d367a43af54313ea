//! Who is asking, and what their role lets them do.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;
use zoneline_model::{ErrorCode, Refusal, require};

use crate::clock::now_ms;
use crate::secret::{fingerprint, random_secret};
use crate::store::Store;
use crate::store::support::orders::StaffToken;

/// In the log of actions: whoever has the admin token, and the server itself.
const OWNER: &str = "admin";
const SERVER: &str = "server";
const MODERATION: [&str; 8] =
    ["kick", "ban", "unban", "mute", "unmute", "teleport", "announce", "close-report"];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// Only reads
    Viewer,
    /// Also kicks, bans, mutes, teleports, announces and closes reports
    Moderator,
    /// Does everything
    Admin,
}

impl Role {
    /// `action` is its name in the API.
    pub(super) fn may(self, action: &str) -> bool {
        self == Self::Admin || (self == Self::Moderator && MODERATION.contains(&action))
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Viewer => "viewer",
            Self::Moderator => "moderator",
            Self::Admin => "admin",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Operator {
    pub(super) name: String,
    pub(super) role: Role,
    /// An address, or what made the server act.
    pub(super) source: String,
}

/// The server itself, for this cause.
impl From<&str> for Operator {
    fn from(cause: &str) -> Self {
        Self { name: SERVER.into(), role: Role::Admin, source: cause.into() }
    }
}

impl Operator {
    /// `owner_hash` is the fingerprint of the admin token.
    pub(super) fn with_token(
        token: &str,
        source: String,
        owner_hash: &str,
        staff: &[StaffToken],
    ) -> Option<Self> {
        let given = fingerprint(token);
        let is_given = |hash: &str| bool::from(given.as_bytes().ct_eq(hash.as_bytes()));
        if is_given(owner_hash) {
            return Some(Self { name: OWNER.into(), role: Role::Admin, source });
        }
        let member = staff.iter().find(|member| is_given(&member.token_hash))?;
        Some(Self {
            name: member.name.clone(),
            role: Role::from_str(&member.role, true).ok()?,
            source,
        })
    }
}

pub(super) async fn create_token(
    store: &Store,
    name: String,
    role: Role,
) -> Result<Value, Refusal> {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "._-@".contains(letter));
    require(
        is_plain && (1..=64).contains(&name.chars().count()),
        ErrorCode::InvalidArgument,
        "a token's name has 1 to 64 letters, digits, and . _ - or @",
    )?;
    require(
        ![OWNER, SERVER].iter().any(|taken| name.eq_ignore_ascii_case(taken)),
        ErrorCode::InvalidArgument,
        "in the log, `admin` stands for the admin token and `server` for the server; take another name",
    )?;
    let (token, role) = (random_secret(), role.name());
    let message = format!("Made a token for {name}, as {role}. It is shown only this once.");
    let (token_hash, created_at) = (fingerprint(&token), now_ms().cast_signed());
    store.add_staff_token(StaffToken { name, role: role.into(), token_hash, created_at }).await?;
    Ok(json!({ "message": message, "token": token }))
}
