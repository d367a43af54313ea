//! Carrying an action out, and recording who asked for it.

use std::sync::Arc;

use serde_json::{Value, json};
use zoneline_model::Refusal;

use super::{Action, Admin, Operator, goods, mail, moderation, staff, support, world};
use crate::clock::now_ms;
use crate::process::node_hooks;
use crate::store::support::ERASED;
use crate::store::support::action_log::ActionRow;

/// Of an action's arguments, and of its result.
const MAX_RECORDED_CHARS: usize = 4000;

impl Admin {
    /// Carries an action out, and records it, however it ends.
    pub(crate) async fn perform(
        self: Arc<Self>,
        action: Action,
        operator: Operator,
    ) -> Result<Value, Refusal> {
        let result = carry_out(&self, action.clone(), &operator).await;
        record(&self, &action, operator, &result).await;
        result
    }
}

async fn carry_out(admin: &Admin, action: Action, operator: &Operator) -> Result<Value, Refusal> {
    let message = match action {
        Action::Reload { dry_run } => return world::reload(admin, dry_run).await,
        Action::Grant(goods) => return goods::grant(admin, goods).await,
        Action::Revoke(goods) => return goods::revoke(admin, goods).await,
        Action::Mail(letter) => return mail::send(admin, letter).await,
        Action::ReverseTrade { entry } => return goods::reverse_trade(admin, entry).await,
        Action::Teleport { character, zone, at } => {
            moderation::teleport(admin, &character, zone, at).await
        }
        Action::Kick { character, reason } => moderation::kick(admin, &character, reason).await,
        Action::Ban { character, hours, reason } => {
            moderation::ban(admin, &character, hours, reason).await
        }
        Action::Unban { character } => moderation::unban(admin, &character).await,
        Action::Mute { character, hours, reason } => {
            moderation::mute(admin, &character, hours, reason).await
        }
        Action::Unmute { character } => moderation::unmute(admin, &character).await,
        Action::Announce { text } => moderation::announce(admin, text).await,
        Action::Call { name, argument } => {
            let answer = node_hooks::call(&admin.services, name, argument).await?;
            return Ok(
                json!({ "message": if answer.is_empty() { "Done" } else { &answer }, "answer": answer }),
            );
        }
        Action::CloseReport { report, note } => {
            moderation::close_report(admin, report, operator.name.clone(), note).await
        }
        Action::ResetPassword { character } => {
            return support::reset_password(admin, &character).await;
        }
        Action::Rename { character, name } => support::rename(admin, &character, &name).await,
        Action::Export { character } => return support::export(admin, &character).await,
        Action::Erase { character } => support::erase(admin, &character).await,
        Action::Maintenance { on: true, message, accounts, kick } => {
            world::begin_maintenance(admin, message, accounts, kick).await
        }
        Action::Maintenance { on: false, .. } => world::end_maintenance(admin).await,
        Action::Drain { zone, to } => world::drain(admin, &zone, to).await,
        Action::Undrain { zone } => world::undrain(admin, &zone).await,
        Action::Move { zone, node } => world::move_zone(admin, &zone, &node).await,
        Action::DrainNode { node } => world::drain_node(admin, &node, true).await,
        Action::UndrainNode { node } => world::drain_node(admin, &node, false).await,
        Action::TokenCreate { name, role } => {
            let created = staff::create_token(admin.store(), name, role).await?;
            // The token is stored, and this is the one chance to show it.
            let _ = admin.spread_orders().await;
            return Ok(created);
        }
        Action::TokenRevoke { name } => {
            admin.store().remove_staff_token(name.clone()).await?;
            admin.spread_orders().await.map(|()| format!("Revoked the token of {name}"))
        }
    };
    Ok(json!({ "message": message? }))
}

/// Only an answer's `message` is recorded, so no secret is.
pub(super) async fn record(
    admin: &Admin,
    action: &Action,
    operator: Operator,
    result: &Result<Value, Refusal>,
) {
    let ((name, mut arguments), Operator { name: staff, source, .. }) =
        (action.to_request(), operator);
    let subject = match action {
        Action::Rename { name, .. } if result.is_ok() => Some(name.clone()),
        _ => arguments["character"].as_str().map(String::from),
    };
    // Asking for an account that has been erased must not bring its name back.
    if matches!((action, result), (Action::Erase { .. }, _) | (Action::Export { .. }, Err(_))) {
        arguments["character"] = ERASED.into();
    }
    let message = match result {
        Ok(answer) => answer["message"].as_str().unwrap_or("Done").to_owned(),
        Err(refusal) => refusal.to_string(),
    };
    let [arguments, message]: [String; 2] = [arguments.to_string(), message]
        .map(|text| text.chars().filter(|&c| c != '\0').take(MAX_RECORDED_CHARS).collect());
    // Quoted and escaped, so that nobody's text can pass for a line of the log.
    match result.is_ok() {
        true => {
            tracing::info!(action = name, %arguments, staff, source, result = ?message, "an operator acted")
        }
        false => {
            tracing::warn!(action = name, %arguments, staff, source, result = ?message, "an operator's action failed")
        }
    }
    let row = ActionRow {
        created_at: now_ms().cast_signed(),
        source,
        staff,
        action: name,
        arguments,
        succeeded: result.is_ok().into(),
        message,
    };
    if let Err(cause) = admin.store().record_action(row, subject).await {
        tracing::warn!(%cause, "that action is recorded in this log alone");
    }
}
