//! How a bot of `play` or `world` sends a request, and checks what comes of it.

use tokio::time::Instant;
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;
use zoneline_client::{Error, Mirror};

use super::receipts::{Holdings, Receipt};
use super::{Bot, Trouble};

pub(super) const POTION: u32 = 1001;
/// Stands for money among the templates.
pub(super) const MONEY: u32 = 0;
const LOW_HEALTH: u32 = 40;

pub(super) fn holdings<'a>(
    items: impl IntoIterator<Item = &'a InventoryItem>,
    money: u64,
) -> Holdings {
    let mut totals = Holdings::from([(MONEY, money.cast_signed())]);
    items
        .into_iter()
        .for_each(|item| *totals.entry(item.template_id).or_default() += i64::from(item.quantity));
    totals
}

/// Checks that one operation, and nothing else, lies between two snapshots.
pub(super) fn check_change(
    before: &SInventorySnapshot,
    after: &SInventorySnapshot,
    change: &Holdings,
) -> Result<(), Trouble> {
    let [mut expected, found] =
        [before, after].map(|all| holdings(all.items.iter().chain(&all.equipment), all.money));
    change.iter().for_each(|(&template, units)| *expected.entry(template).or_default() += units);
    expected.retain(|&template, units| *units != 0 || template == MONEY);
    if expected == found && after.revision == before.revision + 1 {
        return Ok(());
    }
    Err(Trouble::Violation(format!(
        "revision {} should hold {expected:?}, but {} holds {found:?}",
        before.revision + 1,
        after.revision
    )))
}

pub(super) fn nearest(mirror: &Mirror, is_it: impl Fn(&Entity) -> bool) -> Option<(u32, f32)> {
    let place = |entity| mirror.position_at(entity, mirror.tick() as f64);
    let [x, y] = place(mirror.me()?);
    let distances = mirror
        .entities()
        .filter(|entity| is_it(entity))
        .map(|entity| (entity.entity_id, (place(entity)[0] - x).hypot(place(entity)[1] - y)));
    distances.min_by(|a, b| a.1.total_cmp(&b.1))
}

pub(super) fn is_moving(mirror: &Mirror) -> bool {
    let motion = mirror.me().and_then(|me| me.motion);
    motion.is_some_and(|motion| motion.is_moving_at(mirror.tick() as f64, mirror.zone().tick_hz))
}

pub(super) struct Hands<'a> {
    pub(super) bot: &'a Bot,
    /// When the present request was due.
    pub(super) due: Instant,
    /// The one that it last started.
    pub(super) action: Option<Action>,
    resumes: u64,
    /// The highest that any reply has shown.
    revision: u64,
    receipts: &'a mut Vec<Receipt>,
}

impl<'a> Hands<'a> {
    pub(super) fn new(bot: &'a Bot, due: Instant, receipts: &'a mut Vec<Receipt>) -> Self {
        Self { bot, due, action: None, resumes: 0, revision: 0, receipts }
    }

    /// Starts an action, unless it is the one last started and the body is on its way.
    pub(super) async fn act(&mut self, action: Action) -> Result<(), Trouble> {
        if self.action.as_ref() != Some(&action) || !self.look(is_moving) {
            self.action = self.ask(CActReq { action: Some(action.clone()) }).await?.map(|_| action);
        }
        Ok(())
    }

    /// Respawns, or drinks a potion, and returns whether it had to.
    pub(super) async fn recover(&mut self) -> Result<bool, Trouble> {
        let health = self.look(|mirror| mirror.me().map_or(0, |me| me.health));
        if health == 0 {
            self.ask(CRespawnReq {}).await?;
        } else if health < LOW_HEALTH
            && let Some(InventoryItem { item_instance_id, slot_index, .. }) = self.in_bag(POTION)
        {
            let drink = CInventoryUseReq { item_instance_id, slot_index, ..Default::default() };
            self.operate(drink, [(POTION, -1)].into()).await?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) async fn say(&mut self, channel: ChatChannel, text: &str) -> Result<(), Trouble> {
        let line = CChatReq { channel: channel.into(), text: text.into(), to: String::new() };
        self.ask(line).await.map(drop)
    }

    /// Returns whether it was applied, and checks that it then made exactly `change`.
    pub(super) async fn operate<R: Operation<Reply = SInventoryOperationResult>>(
        &mut self,
        operation: R,
        change: Holdings,
    ) -> Result<bool, Trouble> {
        let before = self.look(|mirror| mirror.inventory().clone());
        let Some(result) =
            self.ask(self.bot.client.stamp(operation)).await?.filter(|result| result.success)
        else {
            return Ok(false);
        };
        self.bot.crew.tally.load().operations += 1;
        let after = result.snapshot.unwrap_or_default();
        // A reward may have come between a reply that was lost and its repeat. The ledger tells.
        if !result.duplicate || after.revision <= before.revision + 1 {
            check_change(&before, &after, &change)?;
        }
        if self.bot.crew.scenario.kills_servers() {
            self.receipts.push(Receipt { client_request_id: result.client_request_id, change });
        }
        Ok(true)
    }

    /// `None` for a refusal that a living world explains, such as prey that someone else has killed.
    pub(super) async fn ask<R: Request>(
        &mut self,
        request: R,
    ) -> Result<Option<R::Reply>, Trouble> {
        let reply = self.bot.client.call(request).await;
        self.bot.crew.tally.replied(std::mem::replace(&mut self.due, Instant::now()));
        self.follow_session()?;
        match reply {
            Ok(reply) => Ok(Some(reply)),
            Err(
                error @ Error::Refused {
                    code:
                        ErrorCode::Internal
                        | ErrorCode::Malformed
                        | ErrorCode::UnknownOpcode
                        | ErrorCode::InvalidArgument,
                    ..
                },
            ) => Err(Trouble::Violation(format!("a valid request got `{error}`"))),
            Err(Error::Refused { .. } | Error::Interrupted) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Notices a resume, and an inventory that has gone back in time.
    fn follow_session(&mut self) -> Result<(), Trouble> {
        let (resumes, revision) =
            (self.bot.client.resumes(), self.look(|mirror| mirror.inventory().revision));
        if std::mem::replace(&mut self.resumes, resumes) != resumes {
            self.bot.crew.note_recovery();
            self.action = None;
        }
        match std::mem::replace(&mut self.revision, revision) {
            told if told > revision => {
                Err(Trouble::Violation(format!("revision {told} went back to {revision}")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn in_bag(&self, template: u32) -> Option<InventoryItem> {
        self.look(|mirror| {
            mirror.inventory().items.iter().find(|item| item.template_id == template).cloned()
        })
    }

    pub(super) fn look<T>(&self, read: impl FnOnce(&Mirror) -> T) -> T {
        self.bot.client.mirror(read)
    }
}
