//! Logging out: the last frames to the client, and the last save.

use std::future::poll_fn;
use std::time::Duration;

use super::{Services, Traveller};
use crate::game::Character;
use crate::net::End;
use crate::store::{Store, now_ms};

const RETRY_PAUSE: Duration = Duration::from_millis(100);

pub(super) async fn log_out(traveller: Traveller, end: End, services: &Services) {
    let Traveller { connection, mut character, claim, waiting, .. } = traveller;
    let is_final = matches!(&end, End::Refused(why) if why.ends_the_session());
    let token_ms = services.content.settings.resume.token_ms();
    character.resume_until_ms =
        character.resume_until_ms.map(|_| if is_final { 0 } else { now_ms() + token_ms });
    match end {
        End::Backlog => tracing::info!(character = character.name, reason = %end, "dropped"),
        _ => tracing::debug!(character = character.name, reason = %end, "left the game"),
    }
    let unanswered = waiting.into_iter().map(|(request_id, _)| request_id).collect();
    let save = async {
        save_for_good(character, &services.store).await;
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
