//! Moving and splitting items, with an account of the bag that the bot keeps by itself.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::seq::IteratorRandom;
use tokio::time::{Instant, sleep_until};
use zoneline_client::Error;
use zoneline_client::proto::{
    CCatalogReq, CInventoryMoveReq, CInventorySnapshotReq, ErrorCode, SInventoryOperationResult,
    SInventorySnapshot,
};

use super::{Bot, Trouble};

const RETRY_PAUSE: Duration = Duration::from_millis(50);
const MAX_RETRIES: u32 = 200;
/// A bot that waits for its turn looks this often whether the run is over.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// When a bot's operations are due. It never has more than one in flight.
pub(super) enum Pace {
    /// The moment that the last is answered.
    Flat,
    /// About this long after that.
    Pausing(Duration),
    /// At fixed times, however late the replies are.
    Scheduled { next: Instant, period: Duration },
}

impl Pace {
    /// The bots take turns, so that together they offer `rate` a second, evenly.
    pub(super) fn scheduled(start: Instant, rate: u32, bot: u32, bots: u32) -> Self {
        let turns = |count: u32| Duration::from_secs(count.into()) / rate;
        Self::Scheduled { next: start + turns(bot), period: turns(bots) }
    }

    fn next_due(&mut self) -> Instant {
        match self {
            Self::Flat => Instant::now(),
            Self::Pausing(pause) => Instant::now() + pause.mul_f32(rand::random_range(0.5..1.5)),
            Self::Scheduled { next, period } => std::mem::replace(next, *next + *period),
        }
    }
}

/// The server may turn a request away before it has a result to give.
fn as_result(
    reply: Result<SInventoryOperationResult, Error>,
) -> Result<SInventoryOperationResult, Error> {
    reply.or_else(|error| match error.code() {
        Some(code @ (ErrorCode::Busy | ErrorCode::RateLimited)) => {
            Ok(SInventoryOperationResult { code: code.into(), ..Default::default() })
        }
        _ => Err(error),
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stack {
    id: u64,
    template: u32,
    quantity: u32,
}

#[derive(Debug, PartialEq, Eq)]
struct Account {
    revision: u64,
    capacity: u32,
    slots: BTreeMap<u32, Stack>,
}

impl Account {
    fn of(snapshot: &SInventorySnapshot) -> Self {
        let slots = snapshot.items.iter().map(|item| {
            (
                item.slot_index,
                Stack {
                    id: item.item_instance_id,
                    template: item.template_id,
                    quantity: item.quantity,
                },
            )
        });
        Self { revision: snapshot.revision, capacity: snapshot.capacity, slots: slots.collect() }
    }

    /// A random move that the rules allow.
    fn plan(&self, max_stacks: &BTreeMap<u32, u32>) -> Option<CInventoryMoveReq> {
        (0..100).find_map(|_| {
            let (&source_slot, stack) = self.slots.iter().choose(&mut rand::rng())?;
            let destination_slot =
                Some(rand::random_range(0..self.capacity)).filter(|&slot| slot != source_slot)?;
            let part = rand::random_range(1..=stack.quantity);
            let quantity = match self.slots.get(&destination_slot) {
                Some(other) if other.template != stack.template => stack.quantity,
                Some(other) if other.quantity + part > *max_stacks.get(&stack.template)? => {
                    return None;
                }
                _ => part,
            };
            Some(CInventoryMoveReq {
                item_instance_id: stack.id,
                source_slot,
                destination_slot,
                quantity,
                ..Default::default()
            })
        })
    }

    /// `new_id` is for the stack that a split makes.
    fn apply(&mut self, request: &CInventoryMoveReq, new_id: u64) {
        let &CInventoryMoveReq { source_slot, destination_slot, quantity, .. } = request;
        let Some(source) = self.slots.remove(&source_slot) else { return };
        let rest = Some(Stack { quantity: source.quantity - quantity, ..source })
            .filter(|rest| rest.quantity > 0);
        let (left, moved) = match self.slots.get(&destination_slot) {
            Some(&other) if other.template != source.template => (Some(other), source),
            Some(&other) => (rest, Stack { quantity: other.quantity + quantity, ..other }),
            None => (
                rest,
                Stack { id: if rest.is_some() { new_id } else { source.id }, quantity, ..source },
            ),
        };
        self.slots.extend(left.map(|stack| (source_slot, stack)));
        self.slots.insert(destination_slot, moved);
        self.revision += 1;
    }

    fn check(&self, snapshot: &SInventorySnapshot) -> Result<(), Trouble> {
        let told = Self::of(snapshot);
        let mut ids: Vec<_> = snapshot.items.iter().map(|item| item.item_instance_id).collect();
        ids.sort_unstable();
        ids.dedup();
        if told == *self && ids.len() == self.slots.len() {
            Ok(())
        } else {
            Err(Trouble::Violation(format!("the bag should be {self:?}, but is {told:?}")))
        }
    }
}

impl Bot {
    pub(super) async fn move_items(&self, mut pace: Pace) -> Result<(), Trouble> {
        let templates = self.client.call(CCatalogReq {}).await?.templates;
        let max_stacks =
            templates.iter().map(|template| (template.template_id, template.max_stack)).collect();
        let mut account = self.client.mirror(|mirror| Account::of(mirror.inventory()));
        while self.is_running() {
            let due = pace.next_due();
            while due > Instant::now() && self.is_running() {
                sleep_until(due.min(Instant::now() + LONGEST_SLEEP)).await;
            }
            let request = account
                .plan(&max_stacks)
                .ok_or(Trouble::Violation("the bag has nothing to move".into()))?;
            let request = self.client.stamp(request);
            let Some(result) = self.operate_until_settled(&request, due).await? else { continue };
            self.crew.tally.load().operations += 1;
            account.apply(&request, result.item_instance_id);
            account.check(&result.snapshot.unwrap_or_default())?;
            if account.revision.is_multiple_of(64) {
                self.count_visible();
            }
        }
        account.check(&self.client.call(CInventorySnapshotReq {}).await?)
    }

    /// `None` if it was turned away, and the schedule leaves no time to try again.
    async fn operate_until_settled(
        &self,
        request: &CInventoryMoveReq,
        mut due: Instant,
    ) -> Result<Option<SInventoryOperationResult>, Trouble> {
        let (tally, mut is_in_doubt) = (&self.crew.tally, false);
        for _ in 0..MAX_RETRIES {
            let result = as_result(self.client.call(request.clone()).await)?;
            match result.code() {
                _ if result.success && (is_in_doubt || !result.duplicate) => {
                    tally.replied(due);
                    return Ok(Some(result));
                }
                ErrorCode::Busy if !is_in_doubt => {
                    tally.load().turned_away.record(due);
                    if self.crew.rate.is_some() {
                        return Ok(None);
                    }
                    due = Instant::now() + RETRY_PAUSE;
                }
                ErrorCode::OutcomeUnknown => is_in_doubt = true,
                // A lone bot on a fast disk can outrun the request rate.
                ErrorCode::Busy | ErrorCode::RateLimited => {}
                _ => return Err(Trouble::Violation(format!("a valid move got {result:?}"))),
            }
            tally.load().retries += 1;
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        Err(Trouble::Violation("the server stayed busy".into()))
    }
}

#[cfg(test)]
mod tests {
    use zoneline_client::proto::InventoryItem;

    use super::*;

    #[test]
    fn scheduled_bots_take_even_turns() {
        let start = Instant::now();
        let mut paces = [0, 1, 2].map(|bot| Pace::scheduled(start, 100, bot, 3));
        let dues = [0, 1, 2, 0, 1, 2, 0].map(|bot| (paces[bot].next_due() - start).as_millis());
        assert_eq!(dues, [0, 10, 20, 30, 40, 50, 60]);
    }

    #[test]
    fn a_split_that_gains_a_unit_or_reuses_an_id_is_a_violation() {
        let snapshot = |revision, stacks: &[(u64, u32, u32)]| {
            let item = |&(item_instance_id, slot_index, quantity): &(u64, u32, u32)| {
                InventoryItem { item_instance_id, slot_index, quantity, ..Default::default() }
            };
            SInventorySnapshot {
                revision,
                items: stacks.iter().map(item).collect(),
                ..Default::default()
            }
        };
        let after_split = |new_id| {
            let mut account = Account::of(&snapshot(1, &[(7, 0, 10)]));
            account.apply(
                &CInventoryMoveReq { destination_slot: 5, quantity: 4, ..Default::default() },
                new_id,
            );
            account
        };
        assert!(after_split(8).check(&snapshot(2, &[(7, 0, 6), (8, 5, 4)])).is_ok());
        assert!(after_split(8).check(&snapshot(2, &[(7, 0, 7), (8, 5, 4)])).is_err());
        assert!(after_split(7).check(&snapshot(2, &[(7, 0, 6), (7, 5, 4)])).is_err());
    }
}
