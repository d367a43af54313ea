//! What support staff do at a player's request.

use serde_json::{Value, json};
use zoneline_model::{ErrorCode, Refusal, names};

use super::local::Task;
use super::{Admin, moderation};
use crate::process::society;
use crate::process::{Member, PartyChange, node_hooks, social};
use crate::secret::{password_hash, random_secret};
use crate::store::Listed;

/// Hex digits, and so 80 bits.
const PASSWORD_CHARS: usize = 20;

pub(super) async fn reset_password(admin: &Admin, whom: &str) -> Result<Value, Refusal> {
    let (account, _) = admin.account(whom).await?;
    let password = random_secret()[..PASSWORD_CHARS].to_owned();
    let unhashed = password.clone();
    let hash = tokio::task::spawn_blocking(move || password_hash(&unhashed)).await;
    let login =
        admin.store().set_password(account, hash.ok().flatten().ok_or(Refusal::INTERNAL)?).await?;
    let why = Refusal::fixed(ErrorCode::Kicked, "the account has a new password; log in again");
    moderation::disconnect(admin, account, why).await?;
    let message = format!("The account {login} has a new password. It is shown only this once.");
    Ok(json!({ "message": message, "password": password }))
}

pub(super) async fn rename(admin: &Admin, character: &str, name: &str) -> Result<String, Refusal> {
    let name = names::for_character(name)?;
    let Listed { id, account, name: old, .. } = admin.character(character).await?;
    node_hooks::allow_name(&admin.services, name.clone()).await?;
    admin.store().rename(id, name.clone()).await?;
    let renamed = Member { id, account, name: name.clone() };
    let told = admin.everywhere(Task::Rename(renamed.clone())).await;
    let is_known = told.is_ok()
        & social::change_party(&admin.services, PartyChange::Rename(renamed)).await.is_ok();
    let rest = if is_known {
        ""
    } else {
        ". A node is out of reach, so it may show only after the next login."
    };
    Ok(format!("Renamed {old} to {name}{rest}"))
}

pub(super) async fn export(admin: &Admin, whom: &str) -> Result<Value, Refusal> {
    admin.store().export(admin.account(whom).await?.0).await
}

pub(super) async fn erase(admin: &Admin, whom: &str) -> Result<String, Refusal> {
    let (account, _) = admin.account(whom).await?;
    admin.store().read_old_grants().await?;
    let (characters, notices) = admin.store().erase(account).await?;
    society::notify_all(&admin.services, notices).await;
    // On a node that misses this, its players are out with their next save.
    let _ = admin.everywhere(Task::Forget(account)).await;
    let _ = admin.spread_orders().await;
    Ok(format!("Erased account {account} and its characters: {characters}"))
}
