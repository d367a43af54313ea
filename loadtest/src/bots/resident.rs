//! The bots of `world`: one in five stays in town, and the others hunt.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use zoneline_client::Mirror;
use zoneline_client::proto::{CCatalogReq, CPingReq};

use super::hands::Hands;
use super::hunter::Hunter;
use super::shopper::Shopper;
use super::{Bot, Trouble};

const BOTS_A_SHOPPER: usize = 5;
/// How often a bot reads its news, and decides.
const PACE: Duration = Duration::from_millis(500);

enum Role {
    Shopper(Shopper),
    Hunter(Hunter),
}

impl Bot {
    pub(super) async fn reside(&self, start: Instant) -> Result<(), Trouble> {
        let (mut due, mut receipts) = (start + PACE.mul_f32(rand::random()), Vec::new());
        sleep_until(due).await;
        let hands = &mut Hands::new(self, due, &mut receipts);
        let catalog = self.client.call(CCatalogReq {}).await?;
        let mut role = match self.number % BOTS_A_SHOPPER {
            0 => Role::Shopper(Shopper::arrive(hands, &catalog).await?),
            _ => Role::Hunter(Hunter::new(catalog.reach)),
        };
        for round in (self.number..).take_while(|_| self.is_running()) {
            due = (due + PACE).max(hands.due);
            sleep_until(due).await;
            hands.due = due;
            let (last_tick, era) =
                (hands.look(Mirror::tick), self.crew.era.load(Ordering::Relaxed));
            self.client.catch_up();
            // With no news, only a pong moves the mirror on.
            if hands.look(Mirror::tick) == last_tick {
                hands.ask(CPingReq {}).await?;
            }
            if self.crew.era.load(Ordering::Relaxed) == era {
                self.check_positions(round)?;
            }
            if round.is_multiple_of(16) {
                self.count_visible();
            }
            match &mut role {
                Role::Shopper(shopper) => shopper.take_a_turn(hands).await?,
                Role::Hunter(hunter) => hunter.take_a_turn(hands).await?,
            }
        }
        Ok(())
    }
}
