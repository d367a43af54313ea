//! Logging out: the last frames to the client, and the last save.

use std::future::poll_fn;
use std::time::Duration;

use super::Traveller;
use crate::game::Character;
use crate::net::End;
use crate::store::Store;

const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub(super) async fn log_out(traveller: Traveller, end: End, store: Store) {
    let Traveller { connection, character, claim, waiting, .. } = traveller;
    match end {
        End::Backlog => tracing::info!(character = character.name, reason = %end, "dropped"),
        _ => tracing::debug!(character = character.name, reason = %end, "left the game"),
    }
    let unanswered = waiting.into_iter().map(|(request_id, _)| request_id).collect();
    let save = async {
        save_for_good(character, &store).await;
        // Only now may a new login load the character.
        drop(claim);
    };
    tokio::join!(connection.close(end, unanswered), save);
}

/// Keeps trying through an outage. Nobody can log in during one, which bounds how many wait here.
async fn save_for_good(mut character: Character, store: &Store) {
    while let Some(save) = character.save() {
        let result = match store.save(save) {
            Ok(mut pending) => poll_fn(|context| pending.poll(context)).await,
            Err(busy) => Err(busy),
        };
        match result {
            Err(refusal) if refusal.code != crate::base::ErrorCode::Internal => {
                tokio::time::sleep(RETRY_PAUSE).await
            }
            _ => return,
        }
    }
}
