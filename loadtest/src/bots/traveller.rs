//! The bots of `travel`: from portal to portal without pause.

use std::time::Duration;

use rand::seq::IndexedRandom;
use tokio::time::{Instant, Interval};
use zoneline_client::proto::CPingReq;

use super::{Bot, Trouble, route};

pub(super) const ITEM_PAUSE: Duration = Duration::from_millis(500);
/// How long a bot may stand in a portal before that counts as a violation.
const PORTAL_PATIENCE: Duration = Duration::from_secs(5);

impl Bot {
    pub(super) async fn travel(&self, mut inputs: Interval) -> Result<(), Trouble> {
        while self.is_running() {
            let (visit, portal, here) = self.client.mirror(|mirror| {
                let here = mirror
                    .me()
                    .map(|me| mirror.position_at(me, mirror.tick() as f64))
                    .unwrap_or_default();
                // A portal that the bot logged in on would not work.
                let is_elsewhere = |portal: &&zoneline_client::proto::Portal| {
                    let area = portal.area.unwrap_or_default();
                    !((area.left..area.left + area.width).contains(&here[0])
                        && (area.top..area.top + area.height).contains(&here[1]))
                };
                let portals: Vec<_> = mirror
                    .zone()
                    .portals
                    .iter()
                    .filter(|portal| !portal.instanced)
                    .filter(is_elsewhere)
                    .collect();
                (mirror.zone().visit, portals.choose(&mut rand::rng()).copied().cloned(), here)
            });
            let portal =
                portal.ok_or(Trouble::Violation("the zone has no portal to walk to".into()))?;
            let area = portal.area.unwrap_or_default();
            let goal = [area.left + area.width / 2.0, area.top + area.height / 2.0];
            let waypoints = self.client.mirror(|mirror| route::find(mirror, here, goal));
            if !self.follow(waypoints, visit, &mut inputs).await? {
                break;
            }
            let (zone, new_visit) =
                self.client.mirror(|mirror| (mirror.zone().zone.clone(), mirror.zone().visit));
            if zone != portal.zone || new_visit != visit + 1 {
                return Err(Trouble::Violation(format!(
                    "the portal to {} led to {zone}, visit {new_visit} after {visit}",
                    portal.zone
                )));
            }
            self.crew.tally.load().transfers += 1;
            self.count_visible();
        }
        Ok(())
    }

    /// Walks until the zone changes, and returns true, or until the run ends.
    async fn follow(
        &self,
        mut waypoints: Vec<[f32; 2]>,
        visit: u32,
        inputs: &mut Interval,
    ) -> Result<bool, Trouble> {
        let (mut last_input, mut last_progress) = (None, Instant::now());
        for round in (0..).take_while(|_| self.is_running()) {
            // The pong brings the mirror up to the zone's tick, news or not.
            let due = inputs.tick().await;
            self.client.call(CPingReq {}).await?;
            self.crew.tally.replied(due);
            self.check_positions(round)?;
            let (has_crossed, is_walking) = self.client.mirror(|mirror| {
                let motion = mirror.me().and_then(|me| me.motion).unwrap_or_default();
                let is_unheard = last_input.is_some_and(|sequence| mirror.input_ack() < sequence);
                (
                    mirror.zone().visit != visit,
                    is_unheard || motion.is_moving_at(mirror.tick() as f64, mirror.zone().tick_hz),
                )
            });
            if has_crossed {
                return Ok(true);
            }
            if !is_walking && let Some([x, y]) = waypoints.pop() {
                last_input = Some(self.client.move_to(x, y)?);
            }
            if is_walking && self.client.mirror(|mirror| Some(mirror.input_ack()) == last_input) {
                last_progress = Instant::now();
            } else if last_progress.elapsed() > PORTAL_PATIENCE {
                return Err(Trouble::Violation(
                    "the walk to a portal ended with no transfer".into(),
                ));
            }
        }
        Ok(false)
    }
}
