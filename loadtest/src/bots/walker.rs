//! The bots of `plain`, `stick`, `crowd` and `battle`: always walking, with ten inputs and a ping
//! each second, and in a battle a strike.

use std::f32::consts::{PI, TAU};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, Interval};
use zoneline_client::Mirror;
use zoneline_client::proto::CPingReq;

use super::{Bot, INPUT_SLOTS, Trouble};
use crate::Scenario;

const INPUTS_A_PING: usize = 10;
const STICK_TURN: f32 = 0.3;
/// Enough to turn before the wall, though the mirror lags and the input takes a tick.
const WALL_MARGIN: f32 = 1.5;

impl Bot {
    pub(super) async fn walk(&self, mut inputs: Interval) -> Result<(), Trouble> {
        let (mut heading, mut turn_at) = (0.0, Instant::now());
        let mut replies = JoinSet::new();
        for round in (self.number / INPUT_SLOTS as usize..).take_while(|_| self.is_running()) {
            let due = inputs.tick().await;
            self.client.catch_up();
            if turn_at <= Instant::now() {
                heading = rand::random_range(0.0..TAU);
                turn_at = due + Duration::from_millis(rand::random_range(1500..=2500));
            } else if self.crew.scenario == Scenario::Stick {
                heading += rand::random_range(-STICK_TURN..=STICK_TURN);
            }
            heading = self.client.mirror(|mirror| away_from_walls(mirror, heading)).rem_euclid(TAU);
            self.client.steer(heading, 1.0, 0.0)?;
            self.check_positions(round)?;

            if round % INPUTS_A_PING == 0 {
                let (pong, crew) = (self.client.call(CPingReq {}), self.crew.clone());
                replies.spawn(async move { Ok(pong.await.map(|_| crew.tally.replied(due))?) });
                if self.crew.scenario == Scenario::Battle
                    && let Some(strike) = self.strike(due)
                {
                    replies.spawn(strike);
                }
                if self.crew.witness.is_observer(self.number) {
                    self.count_visible();
                }
            }
            while let Some(Ok(reply)) = replies.try_join_next() {
                reply?;
            }
        }
        replies.join_all().await.into_iter().collect()
    }
}

fn away_from_walls(mirror: &Mirror, mut heading: f32) -> f32 {
    let Some(me) = mirror.me() else { return heading };
    let [x, y] = mirror.position_at(me, mirror.tick() as f64);
    if !mirror.is_open([x + WALL_MARGIN.copysign(heading.cos()), y]) {
        heading = PI - heading;
    }
    if !mirror.is_open([x, y + WALL_MARGIN.copysign(heading.sin())]) {
        heading = -heading;
    }
    heading
}
