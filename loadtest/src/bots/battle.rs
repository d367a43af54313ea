//! The blows of `battle`, and the check that each reached those who had to hear of it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use zoneline_client::Client;
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::{CActReq, CPingReq, ErrorCode};

use super::{Bot, Crew, Trouble};

/// How long the last news may take. Under overload, that of far bots comes once a second.
const SETTLING_PATIENCE: Duration = Duration::from_secs(10);
const SETTLING_PAUSE: Duration = Duration::from_millis(200);

/// The fighters, by their bots' numbers.
pub(super) struct Battle(Mutex<Vec<Option<Fighter>>>);

#[derive(Clone)]
struct Fighter {
    client: Client,
    entity_id: u32,
    first_health: u32,
    /// The strikes that the server accepted: its own, and those at it.
    strikes: [u64; 2],
}

/// How a fighter's battle ended.
#[derive(Clone)]
struct Outcome {
    number: usize,
    strikes: [u64; 2],
    /// The count and the damage of the blows that it was told it gave, and took.
    blows: [(u64, u64); 2],
    first_health: u32,
    health: u32,
    /// Its health as each observer sees it.
    seen: Vec<Option<u32>>,
}

impl Battle {
    pub(super) fn new(bots: usize) -> Self {
        Self(Mutex::new(vec![None; bots]))
    }

    pub(super) fn enlist(&self, number: usize, client: &Client) {
        self.fighters()[number] = client.mirror(|mirror| {
            mirror.me().map(|me| Fighter {
                client: client.clone(),
                entity_id: me.entity_id,
                first_health: me.health,
                strikes: [0; 2],
            })
        });
    }

    /// The number and the entity of any other bot, since the sword reaches them all.
    fn foe_of(&self, number: usize) -> Option<(usize, u32)> {
        let fighters = self.fighters();
        let foe = (number + rand::random_range(1..fighters.len())) % fighters.len();
        Some((foe, fighters[foe].as_ref()?.entity_id))
    }

    fn note_strike(&self, by_and_at: [usize; 2]) {
        let mut fighters = self.fighters();
        for (side, number) in by_and_at.into_iter().enumerate() {
            fighters[number].iter_mut().for_each(|fighter| fighter.strikes[side] += 1);
        }
    }

    fn fighters(&self) -> MutexGuard<'_, Vec<Option<Fighter>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Bot {
    /// Sends it at once. The future ends with the reply.
    pub(super) fn strike(
        &self,
        due: Instant,
    ) -> Option<impl Future<Output = Result<(), Trouble>> + use<>> {
        let (number, crew) = (self.number, self.crew.clone());
        let (foe, entity_id) = crew.battle.foe_of(number)?;
        let reply = self.client.call(CActReq { action: Some(Action::Strike(entity_id)) });
        Some(async move {
            match reply.await {
                Ok(_) => {
                    crew.battle.note_strike([number, foe]);
                    crew.tally.load().blows += 1;
                }
                Err(error) => match error.code() {
                    // After a stall, two strikes can meet the same tick.
                    Some(ErrorCode::Cooldown) => {}
                    Some(_) => return Err(Trouble::Violation(format!("a strike got `{error}`"))),
                    None => return Err(error.into()),
                },
            }
            crew.tally.replied(due);
            Ok(())
        })
    }
}

impl Crew {
    /// For when every strike has had its reply. Returns what is still wrong once news has had time.
    pub(crate) async fn settle_battle(&self) -> Vec<String> {
        let fighters = self.battle.fighters().clone();
        let deadline = Instant::now() + SETTLING_PATIENCE;
        loop {
            // A bot reads only while it has a call open.
            let pings = fighters.iter().flatten().map(|fighter| fighter.client.call(CPingReq {}));
            pings.collect::<JoinSet<_>>().join_all().await;
            let mistakes = mistakes(&self.outcomes(&fighters));
            if mistakes.is_empty() || Instant::now() > deadline {
                return mistakes;
            }
            sleep(SETTLING_PAUSE).await;
        }
    }

    fn outcomes(&self, fighters: &[Option<Fighter>]) -> Vec<Outcome> {
        let present = fighters.iter().enumerate();
        let present = present.filter_map(|(number, fighter)| Some((number, fighter.as_ref()?)));
        let observers: Vec<_> =
            present.clone().filter(|&(number, _)| self.witness.is_observer(number)).collect();
        let outcome = |(number, fighter): (usize, &Fighter)| {
            let seen_by = |observer: &Fighter| {
                observer.client.mirror(|mirror| Some(mirror.entity(fighter.entity_id)?.health))
            };
            Outcome {
                number,
                strikes: fighter.strikes,
                blows: fighter.client.own_blows(),
                first_health: fighter.first_health,
                health: seen_by(fighter).unwrap_or_default(),
                seen: observers.iter().map(|(_, observer)| seen_by(observer)).collect(),
            }
        };
        present.map(outcome).collect()
    }
}

fn mistakes(outcomes: &[Outcome]) -> Vec<String> {
    let [given, taken] =
        [0, 1].map(|side| outcomes.iter().map(|outcome| outcome.blows[side].1).sum::<u64>());
    let imbalance =
        (given != taken).then(|| format!("the bots gave {given} damage, and took {taken}"));
    outcomes.iter().filter_map(Outcome::mistake).chain(imbalance).collect()
}

impl Outcome {
    fn mistake(&self) -> Option<String> {
        let &Self { number, strikes, blows, first_health, health, .. } = self;
        let (heard, damage) = (blows.map(|(count, _)| count), blows[1].1);
        let what = if heard != strikes {
            format!("gave and took {strikes:?} blows, but heard of {heard:?}")
        } else if u64::from(health) + damage != u64::from(first_health) {
            format!("took {damage} damage, but went from {first_health} health to {health}")
        } else {
            let seen = self.seen.iter().find(|&&seen| seen != Some(health))?;
            format!("ended with {health} health, but was seen with {seen:?}")
        };
        Some(format!("bot {number} {what}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_notice_or_a_wrong_health_is_a_violation() {
        let after = |fault: fn(&mut Outcome)| {
            let outcome = |number, strikes, blows, health| {
                let seen = vec![Some(health); 2];
                Outcome { number, strikes, blows, first_health: 100, health, seen }
            };
            let mut outcomes = [
                outcome(0, [2, 1], [(2, 20), (1, 7)], 93),
                outcome(1, [1, 2], [(1, 7), (2, 20)], 80),
            ];
            fault(&mut outcomes[0]);
            mistakes(&outcomes).join("; ")
        };
        assert_eq!(after(|_| {}), "");
        assert!(after(|bot| bot.blows[0].0 = 1).contains("heard of [1, 1]"));
        assert!(after(|bot| bot.blows[1].0 = 2).contains("heard of [2, 2]"));
        assert!(after(|bot| bot.blows[0].1 = 19).contains("gave 26 damage, and took 27"));
        assert!(after(|bot| bot.health = 94).contains("from 100 health to 94"));
        assert!(after(|bot| bot.seen[1] = Some(100)).contains("seen with Some(100)"));
        assert!(after(|bot| bot.seen[1] = None).contains("seen with None"));
    }
}
