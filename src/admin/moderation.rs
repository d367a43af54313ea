//! What moderators do to players. Each function returns what to tell the operator.

use zoneline_model::names::require_plain_text;
use zoneline_model::{AccountId, ErrorCode, Refusal, Spot, require};
use zoneline_proto::{ChatChannel, SChat, frame};

use super::Admin;
use super::local::Task;
use super::refusals::invalid;
use crate::clock::now_ms;
use crate::process::LayerHandle;
use crate::process::telling;
use crate::store::{Ban, FOREVER_MS, Listed};

type Told = Result<String, Refusal>;

pub(super) async fn teleport(
    admin: &Admin,
    character: &str,
    zone: String,
    at: Option<Vec<f32>>,
) -> Told {
    let template = admin.zone(&zone)?;
    let spot = match at.as_deref() {
        None => None,
        Some(&[x, y]) => Some(Spot::from([x, y])),
        Some(&[x, y, z]) => Some(Spot::from([x, y, z])),
        Some(_) => return Err(invalid("`at` is [x, y], or on a level [x, y, z]")),
    };
    let floor = spot.and_then(|spot| template.terrain.floor(spot));
    require(
        floor.is_some() == spot.is_some(),
        ErrorCode::InvalidArgument,
        "nobody can stand at that point",
    )?;
    let (at, z) = floor.map(|floor| ([floor.x, floor.y], floor.z)).unzip();
    let Listed { id, name, node, .. } = admin.character(character).await?;
    if !admin.services.is_wanted(&zone) {
        return Err(LayerHandle::unavailable(&zone));
    }
    match admin
        .on(node.as_deref(), Task::Teleport { character: id, zone: zone.clone(), at, z })
        .await
    {
        Err(refusal) if refusal.code() == ErrorCode::NotOnline => {
            if template.max_players == 0 {
                return Err(LayerHandle::full(&zone));
            }
            admin.store().relocate(id, zone.clone(), floor).await?;
            Ok(format!("{name} is offline, and will enter in {zone}"))
        }
        moved => moved.map(|_| format!("Moved {name} to {zone}")),
    }
}

pub(super) async fn kick(admin: &Admin, character: &str, reason: Option<String>) -> Told {
    reason.as_deref().map(require_plain_text).transpose()?;
    let Listed { id, name, node, .. } = admin.character(character).await?;
    let message =
        reason.map_or("kicked by an operator".into(), |reason| format!("kicked: {reason}"));
    admin.on(node.as_deref(), Task::Kick(id, Refusal::new(ErrorCode::Kicked, message))).await?;
    Ok(format!("Kicked {name}"))
}

pub(super) async fn ban(
    admin: &Admin,
    whom: &str,
    hours: Option<f64>,
    reason: Option<String>,
) -> Told {
    reason.as_deref().map(require_plain_text).transpose()?;
    let ban = Ban { until_ms: until_ms(hours, now_ms())?, reason: reason.unwrap_or_default() };
    let (account, name) = admin.account(whom).await?;
    admin.store().ban(account, Some(&ban)).await?;
    disconnect(admin, account, ban.refusal()).await?;
    Ok(format!("Banned the account of {name}"))
}

pub(super) async fn unban(admin: &Admin, whom: &str) -> Told {
    let (account, name) = admin.account(whom).await?;
    admin.store().ban(account, None).await?;
    Ok(format!("The account of {name} is not banned"))
}

pub(super) async fn mute(
    admin: &Admin,
    whom: &str,
    hours: Option<f64>,
    reason: Option<String>,
) -> Told {
    reason.as_deref().map(require_plain_text).transpose()?;
    Ok(format!("Muted {}", set_mute(admin, whom, until_ms(hours, now_ms())?).await?))
}

pub(super) async fn unmute(admin: &Admin, whom: &str) -> Told {
    Ok(format!("{} is not muted", set_mute(admin, whom, 0).await?))
}

pub(super) async fn announce(admin: &Admin, text: String) -> Told {
    require_plain_text(&text)?;
    let chat = SChat { channel: ChatChannel::Announcement.into(), from: String::new(), text };
    telling::tell(&admin.services, None, frame::to_bytes(0, &chat)).await?;
    Ok("Announced".into())
}

pub(super) async fn close_report(admin: &Admin, id: i64, by: String, note: Option<String>) -> Told {
    let note = note.filter(|note| !note.is_empty());
    note.as_deref().map(require_plain_text).transpose()?;
    admin.store().close_report(id, by, note.unwrap_or_default()).await?;
    let _ = admin.spread_orders().await;
    Ok(format!("Closed report {id}"))
}

/// Takes all of an account's characters out of the game.
pub(super) async fn disconnect(
    admin: &Admin,
    account: AccountId,
    why: Refusal,
) -> Result<(), Refusal> {
    for Listed { id, node, .. } in admin.store().list_characters(account).await? {
        // A node that is out of reach may still have it.
        if admin.on(node.as_deref(), Task::Kick(id, why.clone())).await.is_err() {
            admin.store().fence(id).await?;
        }
    }
    Ok(())
}

/// Returns the name to call them by.
async fn set_mute(admin: &Admin, whom: &str, until_ms: u64) -> Told {
    let (account, name) = admin.account(whom).await?;
    let only = match admin.services.settings().accounts.mute_whole_account {
        true => None,
        false => admin.store().find_character(whom.into()).await?.map(|found| found.id),
    };
    admin.store().mute(account, only, until_ms).await?;
    // Listed only now, since they may have changed node before the mute was stored.
    let mut muted = admin.store().list_characters(account).await?;
    muted.retain(|listed| only.is_none_or(|only| only == listed.id));
    for Listed { id, node, .. } in muted {
        match admin.on(node.as_deref(), Task::Mute { character: id, until_ms }).await {
            Err(refusal) if refusal.code() != ErrorCode::NotOnline => return Err(refusal),
            _ => {}
        }
    }
    Ok(name)
}

pub(super) fn until_ms(hours: Option<f64>, from_ms: u64) -> Result<u64, Refusal> {
    let is_positive = hours.is_none_or(|hours| hours > 0.0);
    require(is_positive, ErrorCode::InvalidArgument, "`hours` must be more than 0")?;
    let length_ms = hours.map_or(u64::MAX, |hours| (hours * 3_600_000.0) as u64);
    Ok(FOREVER_MS.min(from_ms.saturating_add(length_ms)))
}
