//! A bot of `world` that asks for a route, fights and loots where it ends, and sets out again.

use std::f32::consts::TAU;
use std::ops::Range;

use zoneline_client::Mirror;
use zoneline_client::proto::c_act_req::Action;
use zoneline_client::proto::*;

use super::Trouble;
use super::hands::{Hands, is_moving, nearest};
use super::looter::Looter;

/// It keeps them all going.
const QUESTS: [&str; 3] = ["bounty", "cull", "pelts"];
const FIGHTS_A_STOP: u32 = 3;
/// Then it leaves its prey be.
const TURNS_A_FIGHT: u32 = 40;
/// In tiles, as the crow flies.
const SHORT_WAY: Range<f32> = 20.0..80.0;
const LONG_WAY: Range<f32> = 80.0..400.0;
const SHARE_OF_LONG_WAYS: f64 = 0.1;

enum Doing {
    Nothing,
    /// A long route pauses between its legs, so standing once is no arrival.
    Walking {
        has_stood: bool,
    },
    Fighting {
        prey: u32,
        turns_left: u32,
    },
}

pub(super) struct Hunter {
    reach: f32,
    doing: Doing,
    fights_left: u32,
    looter: Looter,
    kills: u64,
    was_active: [bool; QUESTS.len()],
}

impl Hunter {
    pub(super) fn new(reach: f32) -> Self {
        Self {
            reach,
            doing: Doing::Nothing,
            fights_left: rand::random_range(0..=FIGHTS_A_STOP),
            looter: Looter::default(),
            kills: 0,
            was_active: [false; QUESTS.len()],
        }
    }

    pub(super) async fn take_a_turn(&mut self, hands: &mut Hands<'_>) -> Result<(), Trouble> {
        self.count_progress(hands);
        if hands.look(|mirror| mirror.me().is_some_and(|me| me.health == 0)) {
            self.doing = Doing::Nothing;
        }
        if hands.recover().await? {
            return Ok(());
        }
        for (quest, _) in QUESTS.into_iter().zip(self.was_active).filter(|&(_, is_on)| !is_on) {
            hands.ask(CQuestStartReq { quest: quest.into() }).await?;
        }
        if self.goes_on(hands) || self.looter.loot(hands, self.reach).await? {
            return Ok(());
        }
        let prey = hands.look(|mirror| nearest(mirror, |entity| entity.hostile));
        if let Some((prey, _)) = prey.filter(|_| self.fights_left > 0) {
            self.fights_left -= 1;
            if hands.ask(CActReq { action: Some(Action::Attack(prey)) }).await?.is_some() {
                self.doing = Doing::Fighting { prey, turns_left: TURNS_A_FIGHT };
            }
        } else if let Some(goal) = hands.look(choose_goal)
            && hands.ask(CActReq { action: Some(Action::MoveTo(goal)) }).await?.is_some()
        {
            hands.bot.crew.tally.load().routes += 1;
            (self.doing, self.fights_left) = (Doing::Walking { has_stood: false }, FIGHTS_A_STOP);
        }
        Ok(())
    }

    /// Whether its walk or its fight still lasts.
    fn goes_on(&mut self, hands: &Hands<'_>) -> bool {
        self.doing = hands.look(|mirror| match self.doing {
            Doing::Walking { .. } if is_moving(mirror) => Doing::Walking { has_stood: false },
            Doing::Walking { has_stood: false } => Doing::Walking { has_stood: true },
            Doing::Fighting { prey, turns_left: left @ 1.. } if mirror.entity(prey).is_some() => {
                Doing::Fighting { prey, turns_left: left - 1 }
            }
            _ => Doing::Nothing,
        });
        !matches!(self.doing, Doing::Nothing)
    }

    /// The world's script counts the kills. Its quests cannot fail, so one that is gone is finished.
    fn count_progress(&mut self, hands: &Hands<'_>) {
        let (kills, is_active) = hands.look(|mirror| {
            let kills = mirror.me().and_then(|me| me.properties.get("kills")?.parse().ok());
            let is_active = QUESTS.map(|name| mirror.quests().any(|quest| quest.quest == name));
            (kills.unwrap_or(0), is_active)
        });
        let ended = self.was_active.into_iter().zip(is_active).filter(|&(was, is)| was && !is);
        let mut load = hands.bot.crew.tally.load();
        load.quests_finished += ended.count() as u64;
        load.kills += u64::saturating_sub(kills, self.kills);
        (self.kills, self.was_active) = (kills, is_active);
    }
}

fn choose_goal(mirror: &Mirror) -> Option<Point> {
    let [x, y] = mirror.position_at(mirror.me()?, mirror.tick() as f64);
    let way = if rand::random_bool(SHARE_OF_LONG_WAYS) { LONG_WAY } else { SHORT_WAY };
    let (distance, heading) = (rand::random_range(way), rand::random_range(0.0..TAU));
    let goal = Point { x: x + distance * heading.cos(), y: y + distance * heading.sin(), z: None };
    mirror.is_open([goal.x, goal.y]).then_some(goal)
}
