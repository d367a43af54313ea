//! The client's copy of what the server has told it.

use std::collections::BTreeMap;

use zoneline_proto::{
    Area, Entity, ErrorCode, Motion, NoticeKind, QuestState, SCharacterSheet, SInventorySnapshot,
    SLoginQueue, SMotionUpdate, SNotice, SParty, SQuest, STrade, SWorldUpdate, SZoneEntered,
    ServerMessage, Status,
};

use crate::entities::Entities;
use crate::{Error, blows};

const MAX_UNCLAIMED_MOTIONS: usize = 65_536;

/// The visible world and the inventory. All is empty until the game is entered.
#[derive(Debug, Default)]
pub struct Mirror {
    zone: SZoneEntered,
    /// The tile index at which each of the zone's runs ends.
    run_ends: Vec<u64>,
    tick: u64,
    input_ack: u32,
    entities: Entities,
    /// The newest motions from datagrams, which can overtake their entities' appearance.
    datagram_motions: BTreeMap<u32, Motion>,
    /// How many zones it has mirrored.
    pub(crate) entries: u64,
    inventory: SInventorySnapshot,
    trade: Option<STrade>,
    sheet: SCharacterSheet,
    quests: BTreeMap<String, SQuest>,
    party: SParty,
    login_queue: Option<SLoginQueue>,
    /// For load tests: other entities are not kept.
    pub(crate) is_solitary: bool,
    /// For load tests: the count and the damage of the blows given, and of those taken.
    pub(crate) own_blows: [(u64, u64); 2],
}

impl Mirror {
    /// The zone, as it was described on entering it.
    pub fn zone(&self) -> &SZoneEntered {
        &self.zone
    }

    /// The latest tick that the server has mentioned. The mirror is exact for it, but over QUIC
    /// a motion may be newer, or still on its way.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The sequence number of the last input that the server has acknowledged in this zone.
    pub fn input_ack(&self) -> u32 {
        self.input_ack
    }

    /// The player's own entity.
    pub fn me(&self) -> Option<&Entity> {
        self.entity(self.zone.you.as_ref()?.entity_id)
    }

    /// An entity in view.
    pub fn entity(&self, id: u32) -> Option<&Entity> {
        self.entities.get(id)
    }

    /// Every entity in view, the player's own included, in no order.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.entities.all().iter()
    }

    /// Where `entity` is at `tick`, if its motion holds until then.
    pub fn position_at(&self, entity: &Entity, tick: f64) -> [f32; 2] {
        entity.motion.unwrap_or_default().position_at(tick, self.zone.tick_hz)
    }

    /// How high `entity` is at `tick`. That is 0 unless the zone is a level.
    pub fn height_at(&self, entity: &Entity, tick: f64) -> f32 {
        entity.motion.unwrap_or_default().height_at(tick, self.zone.tick_hz)
    }

    /// Whether a fence lies across the line between two points.
    pub fn is_fenced(&self, from: [f32; 2], to: [f32; 2]) -> bool {
        self.zone.fences.iter().any(|&Area { left, top, width, height }| {
            let (corner, (across, along)) =
                ([left, top], if width == 0.0 { (0, 1) } else { (1, 0) });
            let share = (corner[across] - from[across]) / (to[across] - from[across]);
            let meets = from[along] + (to[along] - from[along]) * share - corner[along];
            (from[across] < corner[across]) != (to[across] < corner[across])
                && (0.0..=width + height).contains(&meets)
        })
    }

    /// Whether a body can stand at this point. Of a level, it knows only the bounds.
    pub fn is_open(&self, [x, y]: [f32; 2]) -> bool {
        let bounds = self.zone.bounds.unwrap_or_default();
        let (column, row) = (x - bounds.left, y - bounds.top);
        let is_inside =
            (0.0..bounds.width).contains(&column) && (0.0..bounds.height).contains(&row);
        let tile = (row as u64).saturating_mul(bounds.width as u64).saturating_add(column as u64);
        let run = self.run_ends.partition_point(|&end| end <= tile);
        let covers = |area: Area| {
            (0.0..area.width).contains(&(x - area.left))
                && (0.0..area.height).contains(&(y - area.top))
        };
        let is_shut = self
            .zone
            .doors
            .iter()
            .any(|door| !self.zone.is_level && !door.open && door.area.is_some_and(covers));
        is_inside && (run % 2 == 0 || run == self.run_ends.len()) && !is_shut
    }

    /// The bag, the equipment, the money and the purse.
    pub fn inventory(&self) -> &SInventorySnapshot {
        &self.inventory
    }

    /// The trade or invitation that the server mentioned last.
    pub fn trade(&self) -> Option<&STrade> {
        self.trade.as_ref()
    }

    /// Level, stats, spell book and achievements.
    pub fn sheet(&self) -> &SCharacterSheet {
        &self.sheet
    }

    /// The quests in progress, by name.
    pub fn quests(&self) -> impl Iterator<Item = &SQuest> {
        self.quests.values()
    }

    /// The party. Outside one, it has no members.
    pub fn party(&self) -> &SParty {
        &self.party
    }

    /// The place in the login queue, while [`Client::enter`](crate::Client::enter) waits there.
    pub fn login_queue(&self) -> Option<&SLoginQueue> {
        self.login_queue.as_ref()
    }

    pub(crate) fn apply(&mut self, message: &ServerMessage) -> Result<(), Error> {
        match message {
            ServerMessage::ZoneEntered(zone) => self.enter(zone)?,
            ServerMessage::WorldUpdate(update) => self.update(update)?,
            ServerMessage::DoorChanged(change) => {
                let doors = self.zone.doors.iter_mut().filter(|door| door.name == change.name);
                doors.for_each(|door| door.open = change.open);
            }
            ServerMessage::MotionUpdate(update) => self.update_motions(update),
            ServerMessage::Notice(notice) if notice.kind() == NoticeKind::Hit => self.count(notice),
            ServerMessage::PingRes(pong) => self.tick = self.tick.max(pong.tick),
            ServerMessage::InventorySnapshot(snapshot) => self.inventory.clone_from(snapshot),
            ServerMessage::InventoryOperationResult(result) => self.keep(result.snapshot.as_ref()),
            ServerMessage::TradeConfirmRes(result) => self.keep(result.snapshot.as_ref()),
            ServerMessage::Trade(trade) => self.trade = Some(trade.clone()),
            ServerMessage::CharacterSheet(sheet) => self.sheet.clone_from(sheet),
            ServerMessage::LoginQueue(queue) => self.login_queue = Some(*queue),
            ServerMessage::EnterGameRes(reply) if reply.code() != ErrorCode::Queued => {
                self.login_queue = None;
            }
            ServerMessage::Party(party) => self.party.clone_from(party),
            ServerMessage::Quest(quest) if quest.state() == QuestState::Active => {
                self.quests.insert(quest.quest.clone(), quest.clone());
            }
            ServerMessage::Quest(quest) => drop(self.quests.remove(&quest.quest)),
            _ => {}
        }
        Ok(())
    }

    /// The player's id, if no other entity is kept.
    pub(crate) fn solitary_id(&self) -> Option<u32> {
        self.zone.you.as_ref().filter(|_| self.is_solitary).map(|you| you.entity_id)
    }

    /// Forgets what a server sends again on resuming only if it still holds.
    pub(crate) fn forget_session(&mut self) {
        self.trade = None;
        self.quests.clear();
        self.party = SParty::default();
    }

    fn count(&mut self, hit: &SNotice) {
        let own_id = self.zone.you.as_ref().map(|you| you.entity_id);
        for (id, (count, damage)) in [hit.source, hit.target].into_iter().zip(&mut self.own_blows) {
            if own_id == Some(id) {
                (*count, *damage) = (*count + 1, damage.wrapping_add(hit.amount.into()));
            }
        }
    }

    fn keep(&mut self, snapshot: Option<&SInventorySnapshot>) {
        snapshot.into_iter().for_each(|snapshot| self.inventory.clone_from(snapshot));
    }

    fn enter(&mut self, zone: &SZoneEntered) -> Result<(), Error> {
        let run_ends = zone.wall_runs.iter().scan(0, |end, &run| {
            *end += u64::from(run);
            Some(*end)
        });
        self.run_ends = run_ends.collect();
        self.entities = Entities::default();
        self.datagram_motions.clear();
        self.entries += 1;
        (self.zone, self.tick, self.input_ack) = (zone.clone(), zone.tick, 0);
        zone.you.iter().try_for_each(|you| self.entities.insert(you.clone()))
    }

    fn update(&mut self, update: &SWorldUpdate) -> Result<(), Error> {
        self.tick = update.tick;
        if update.input_ack != 0 {
            self.input_ack = update.input_ack;
        }
        let own_id = self.solitary_id();
        let is_kept = |id: u32| own_id.is_none_or(|own| own == id);
        for &id in update.removed.iter().filter(|&&id| is_kept(id)) {
            self.entities.remove(id)?;
        }
        for entity in update.appeared.iter().filter(|entity| is_kept(entity.entity_id)) {
            let mut entity = entity.clone();
            let id = entity.entity_id;
            self.datagram_motions
                .get(&id)
                .into_iter()
                .for_each(|motion| adopt(&mut entity, motion));
            self.entities.insert(entity)?;
        }
        for motion in update.motions.iter().filter(|motion| is_kept(motion.entity_id)) {
            self.entities.get_mut(motion.entity_id)?.motion = Some(*motion);
        }
        let tick_hz = self.zone.tick_hz;
        let turns = update.turned_ids.iter().zip(&update.turned_headings);
        for (&id, &heading) in turns.filter(|&(&id, _)| is_kept(id)) {
            let motion = self.entities.get_mut(id)?.motion.get_or_insert_default();
            *motion = motion.turned(update.tick, tick_hz, heading);
        }
        for (target, amount) in update.blows.iter().flat_map(blows::damages) {
            if is_kept(target) {
                let health = &mut self.entities.get_mut(target)?.health;
                *health = health.saturating_sub(amount);
            }
        }
        for health in update.healths.iter().filter(|health| is_kept(health.entity_id)) {
            let entity = self.entities.get_mut(health.entity_id)?;
            (entity.health, entity.max_health) = (health.health, health.max_health);
        }
        for status in update.statuses.iter().filter(|status| is_kept(status.entity_id)) {
            let whole = Status { entity_id: 0, ..status.clone() };
            let entity = self.entities.get_mut(status.entity_id)?;
            entity.status = (whole != Status::default()).then_some(whole);
        }
        for change in update.properties.iter().filter(|change| is_kept(change.entity_id)) {
            let properties = &mut self.entities.get_mut(change.entity_id)?.properties;
            if change.whole {
                properties.clear();
            }
            properties.extend(change.values.clone());
            properties.retain(|_, value| !value.is_empty());
        }
        Ok(())
    }

    fn update_motions(&mut self, update: &SMotionUpdate) {
        if update.input_ack.wrapping_sub(self.input_ack).cast_signed() > 0 || self.input_ack == 0 {
            self.input_ack = update.input_ack;
        }
        if self.datagram_motions.len() > MAX_UNCLAIMED_MOTIONS {
            self.datagram_motions.clear();
        }
        for motion in &update.motions {
            let newest = self.datagram_motions.entry(motion.entity_id).or_insert(*motion);
            if motion.start_tick > newest.start_tick {
                *newest = *motion;
            }
            self.entities
                .get_mut(motion.entity_id)
                .into_iter()
                .for_each(|entity| adopt(entity, motion));
        }
    }
}

fn adopt(entity: &mut Entity, motion: &Motion) {
    if entity.motion.is_none_or(|known| known.start_tick < motion.start_tick) {
        entity.motion = Some(*motion);
    }
}
