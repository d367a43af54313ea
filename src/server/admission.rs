//! Who may enter the world now.

use std::sync::Arc;
use std::time::Duration;

use zoneline_model::{AccountId, ErrorCode, Refusal};

use crate::process::{Census, Services};

const QUEUE_ROUND: Duration = Duration::from_secs(1);

/// An account that has proved who it is, and wants in.
#[derive(Clone, Copy)]
pub(super) struct Applicant {
    pub(super) account: AccountId,
    pub(super) client_build: u32,
}

/// Asked at login, on entering, and on resuming a character that is no longer in the game. Never
/// of a ticket, whose player is in the game and must not be stranded between two nodes.
pub(super) async fn admit(services: &Services, applicant: Applicant) -> Result<(), Refusal> {
    check_build(services, applicant.client_build)?;
    let Some(maintenance) = services.orders.maintenance() else { return Ok(()) };
    let login = services.store.login_of(applicant.account).await?;
    if maintenance.accounts.contains(&login) { Ok(()) } else { Err(maintenance.refusal()) }
}

/// Needs no account, so it can come before any work.
pub(super) fn check_build(services: &Services, client_build: u32) -> Result<(), Refusal> {
    let accounts = &services.settings().accounts;
    if client_build >= accounts.min_client_build {
        return Ok(());
    }
    Err(Refusal::new(ErrorCode::ClientTooOld, accounts.old_client_message.clone()))
}

pub(super) fn census(services: &Services) -> Census<'_> {
    let elsewhere = services.peers().map(|peers| peers.players_elsewhere()).unwrap_or_default();
    Census { settings: services.settings(), roster: &services.roster, elsewhere }
}

pub(super) async fn keep_the_queue_moving(services: Arc<Services>) {
    loop {
        tokio::time::sleep(QUEUE_ROUND).await;
        services.login_queue.advance(&census(&services));
    }
}
