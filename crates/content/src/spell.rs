//! A spell: how it is cast, how it gets to its targets, and what it does to them.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Stats, Vec2, Vec3};
use zoneline_proto::Footprint;

use crate::custom::CustomSettings;
use crate::within::Within;

type Seconds = Within<f64, 0, 86_400>;
type Tiles = Within<f32, 0, 100_000>;

/// Of an effect over time, and of a channel.
const MIN_BEAT_SECONDS: f64 = 0.05;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spell {
    /// Characters learn it on reaching this level.
    pub level: Option<u32>,
    pub mana: u32,
    #[serde(with = "Seconds")]
    pub cooldown_seconds: f64,
    /// By name, for how long it holds up every spell that has that name here.
    pub shared_cooldowns: BTreeMap<String, f64>,
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub cast_seconds: f64,
    pub channel: Option<Channel>,
    /// By a spell with `interrupt`.
    pub interruptible: Option<bool>,
    /// An item that casts it is not used up.
    pub keeps_item: bool,

    #[serde(with = "Tiles")]
    pub range: f32,
    /// It also affects those this near to its target.
    #[serde(with = "Tiles")]
    pub radius: f32,
    pub ground: bool,
    /// In degrees, from edge to edge.
    #[serde(with = "Within::<f32, 0, 360>")]
    pub cone: f32,
    /// Its width.
    #[serde(with = "Tiles")]
    pub line: f32,
    #[serde(with = "Tiles")]
    pub projectile_speed: f32,
    pub homing: bool,
    /// The first in its way takes it.
    pub blockable: bool,

    /// For a spell whose effect is a script's.
    harmful: bool,
    pub damage: u32,
    pub damage_type: Option<String>,
    pub heal: u32,
    pub over_time: Option<OverTime>,
    pub buff: Stats,
    #[serde(with = "Seconds")]
    pub buff_seconds: f64,
    #[serde(with = "Within::<u32, 0, 1000>")]
    pub max_stacks: u32,
    pub dispellable: Option<bool>,
    /// How many effects it ends: an enemy's good ones, or a friend's bad ones.
    pub dispel: u32,
    pub shield: Option<Shield>,
    #[serde(with = "Seconds")]
    pub stun_seconds: f64,
    #[serde(with = "Seconds")]
    pub root_seconds: f64,
    #[serde(with = "Seconds")]
    pub silence_seconds: f64,
    pub interrupt: bool,
    /// For how long the spell that it interrupts cannot be cast.
    #[serde(with = "Seconds")]
    pub lockout_seconds: f64,
    /// In tiles. A negative one pulls.
    #[serde(with = "Within::<f32, -1000, 1000>")]
    pub knockback: f32,
    #[serde(with = "Seconds")]
    pub taunt_seconds: f64,
    /// Besides that of its damage.
    pub threat: u32,

    pub summon: Option<Summon>,
    pub pet: Option<Spanned<String>>,
    pub mount: Option<Mount>,
    #[serde(deserialize_with = "crate::custom::as_texts")]
    pub custom: zoneline_model::Custom,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    #[serde(with = "Seconds")]
    pub every_seconds: f64,
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OverTime {
    #[serde(default)]
    pub damage: u32,
    #[serde(default)]
    pub heal: u32,
    #[serde(with = "Seconds")]
    pub every_seconds: f64,
    #[serde(with = "Seconds")]
    pub seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shield {
    #[serde(with = "Within::<u32, 1, 1_000_000_000>")]
    pub amount: u32,
    #[serde(with = "Seconds")]
    pub seconds: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Summon {
    pub npc: Spanned<String>,
    #[serde(with = "Within::<u32, 1, 100>")]
    pub count: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    pub name: String,
    /// In percent, as the stat.
    #[serde(with = "Within::<i32, 0, 900>")]
    pub speed: i32,
}

impl Spell {
    /// Whether it is for enemies.
    pub fn is_harmful(&self) -> bool {
        let control = [self.stun_seconds, self.root_seconds, self.silence_seconds];
        self.harmful
            || self.deals_damage()
            || (!self.buff.is_empty() && self.buff.values().all(|&change| change < 0))
            || control.into_iter().chain([self.taunt_seconds]).any(|seconds| seconds > 0.0)
            || self.interrupt
            || self.knockback != 0.0
            || self.threat > 0
    }

    /// Whether it is cast at a place or in a direction, so that it needs no entity.
    pub fn is_aimed(&self) -> bool {
        self.ground || self.cone > 0.0 || self.line > 0.0
    }

    pub fn takes_time(&self) -> bool {
        self.cast_seconds > 0.0 || self.channel.is_some()
    }

    /// Whether it does anything to those whom it reaches.
    pub fn has_an_effect(&self) -> bool {
        self.is_harmful() || self.heal > 0 || self.dispel > 0 || self.lasts()
    }

    /// The ground that it covers, if it is cast from `from` at `to`.
    pub fn footprint(&self, from: Vec3, to: Vec3) -> Option<Footprint> {
        if self.cone > 0.0 || self.line > 0.0 {
            return Some(Footprint {
                x: from.x,
                y: from.y,
                z: from.z,
                reach: self.range,
                heading: (to - from).truncate().normalize_or(Vec2::X).to_angle(),
                angle: self.cone.to_radians(),
                width: self.line,
                around: 0,
            });
        }
        let circle =
            Footprint { x: to.x, y: to.y, z: to.z, reach: self.radius, ..Footprint::default() };
        (self.radius > 0.0).then_some(circle)
    }

    pub fn to_wire(&self, name: &str, custom: &CustomSettings) -> zoneline_proto::Spell {
        zoneline_proto::Spell {
            name: name.to_owned(),
            mana: self.mana,
            range: self.range,
            cooldown_seconds: self.cooldown_seconds as f32,
            harmful: self.is_harmful(),
            custom: custom.public_part(&self.custom),
            cast_seconds: self.cast_seconds as f32,
            aimed: self.is_aimed(),
            footprint: self.footprint(Vec3::ZERO, Vec3::ZERO),
            ready_tick: 0,
        }
    }

    fn deals_damage(&self) -> bool {
        self.damage > 0 || self.over_time.as_ref().is_some_and(|it| it.damage > 0)
    }

    fn lasts(&self) -> bool {
        let control = [self.stun_seconds, self.root_seconds, self.silence_seconds];
        !self.buff.is_empty()
            || self.over_time.is_some()
            || self.shield.is_some()
            || control.into_iter().any(|seconds| seconds > 0.0)
    }

    /// Each key that cannot work with the others, and why.
    pub(crate) fn misuses(&self) -> Vec<(&'static str, &'static str)> {
        let (is_harmful, flies) = (self.is_harmful(), self.projectile_speed > 0.0);
        let (has_range, has_radius) = (self.range > 0.0, self.radius > 0.0);
        let mut all = Vec::new();
        let mut refuse = |key, holds: bool, why| all.extend(holds.then_some((key, why)));
        for (key, is_set) in [("cone", self.cone > 0.0), ("line", self.line > 0.0)] {
            refuse(key, is_set && !has_range, "needs a `range`, which is its length");
            let has_another = has_radius || self.ground || flies;
            refuse(
                key,
                is_set && has_another,
                "goes with no `radius`, `ground` or `projectile_speed`",
            );
            refuse(key, is_set && !self.has_an_effect(), "needs an effect, or `harmful = true`");
        }
        refuse("line", self.cone > 0.0 && self.line > 0.0, "and `cone` rule each other out");
        refuse("ground", self.ground && !has_range, "needs a `range`");
        let reaches_nobody = !has_radius && !self.blockable && self.summon.is_none();
        refuse("ground", self.ground && reaches_nobody, "needs a `radius`, or it reaches nobody");
        refuse("projectile_speed", flies && !has_range, "needs a `range`");
        refuse("homing", self.homing && !flies, "needs a `projectile_speed`");
        refuse(
            "homing",
            self.homing && self.ground,
            "needs an entity to aim at, and so no `ground`",
        );
        refuse("blockable", self.blockable && !flies, "needs a `projectile_speed`");

        let over_time = self.over_time.as_ref().map(|it| (it.every_seconds, it.seconds));
        let channel = self.channel.as_ref().map(|it| (it.every_seconds, it.seconds));
        for (key, beat) in [("over_time", over_time), ("channel", channel)] {
            let is_off =
                beat.is_some_and(|(every, all)| !(MIN_BEAT_SECONDS..=all).contains(&every));
            refuse(key, is_off, "needs `every_seconds` from 0.05 up to its `seconds`");
        }
        if let Some(OverTime { damage, heal, .. }) = self.over_time {
            refuse("over_time", (damage > 0) == (heal > 0), "needs either `damage` or `heal`");
            let helps_enemies = damage == 0 && heal > 0 && is_harmful;
            refuse("over_time", helps_enemies, "would heal the enemies that the spell is for");
        }
        if let Some(shield) = &self.shield {
            refuse("shield", shield.seconds == 0.0, "needs `seconds` above 0");
            refuse("shield", is_harmful, "would protect the enemies that the spell is for");
        }
        let is_idle = self.lockout_seconds > 0.0 && !self.interrupt;
        refuse("lockout_seconds", is_idle, "needs `interrupt = true`");
        let is_idle = self.interruptible.is_some() && !self.takes_time();
        refuse("interruptible", is_idle, "needs `cast_seconds` or a `channel`");
        let can_stack = !self.buff.is_empty() || self.over_time.is_some();
        refuse("max_stacks", self.max_stacks > 0 && !can_stack, "needs a `buff` or `over_time`");
        let is_idle = self.dispellable.is_some() && !self.lasts();
        refuse("dispellable", is_idle, "needs an effect that lasts");
        let is_idle = self.damage_type.is_some() && !self.deals_damage();
        refuse("damage_type", is_idle, "needs `damage`, at once or in `over_time`");
        let is_off = self.shared_cooldowns.values().any(|it| !(0.0..=86_400.0).contains(it));
        refuse("shared_cooldowns", is_off, "takes seconds, from 0 to 86400");
        for (key, is_set) in [("pet", self.pet.is_some()), ("mount", self.mount.is_some())] {
            let is_for_others = has_range || is_harmful;
            refuse(
                key,
                is_set && is_for_others,
                "is the caster's own, and goes with no `range` or harm",
            );
            refuse(key, is_set && self.channel.is_some(), "goes with no `channel`");
        }
        let is_nameless = self.mount.as_ref().is_some_and(|it| !(1..=64).contains(&it.name.len()));
        refuse("mount", is_nameless, "needs a `name` of 1 to 64 bytes");
        all
    }
}
