//! Whether a spell can be cast, and at what.

use alloc::sync::Arc;

use serde::Serialize;
use zoneline_content::Spell;
use zoneline_model::prelude::*;
use zoneline_model::{Effect, EntityId, ErrorCode, Refusal, Spot, TemplateId, Vec2, Vec3, require};
use zoneline_proto::Footprint;

use super::blows::{NOT_READY, require_clear_shot};
use super::enmity::{require_enemy, require_friend};
use crate::facts::Facts;
use crate::lag::Viewpoint;
use crate::scene::Scene;
use crate::stats;

const UNKNOWN: Refusal =
    Refusal::fixed(ErrorCode::UnknownSpell, "the spell is not in the spell book");

#[derive(Clone, Copy, Serialize)]
pub(crate) enum Aim {
    Entity(EntityId),
    Place(Vec3),
}

impl Aim {
    /// The floor that `spot` means to `caster`. Where there is none, it is a point in the air.
    pub(crate) fn at(spot: Spot, caster: EntityId, scene: &Scene) -> Self {
        let Some(level) = scene.zone().terrain.level() else {
            return Self::Place(spot.flat().extend(0.0));
        };
        let own = scene.get(caster).map_or(0.0, |body| body.position().z);
        let floor = level.floor(spot, Some(own));
        Self::Place(spot.flat().extend(floor.map(|it| it.z).or(spot.z).unwrap_or(own)))
    }
}

/// One use of a spell, by a player, an NPC or an item.
#[derive(Clone, Serialize)]
pub(crate) struct Cast {
    pub(crate) caster: EntityId,
    pub(crate) name: String,
    /// As it was when the cast began.
    #[serde(skip)]
    pub(crate) spell: Arc<Spell>,
    /// An area that is aimed stays where it was aimed, so that it can be stepped out of.
    pub(crate) aim: Aim,
    /// Whom it was cast at, or else the caster.
    pub(crate) target: EntityId,
    /// It takes one of these, and need not be in the spell book.
    pub(crate) item: Option<TemplateId>,
}

pub(crate) fn check_cast(
    facts: &Facts,
    caster: EntityId,
    (name, item): (&str, Option<TemplateId>),
    aim: Aim,
    seen: Viewpoint,
) -> Result<Cast, Refusal> {
    let is_known =
        |spell: &&Arc<Spell>| item.is_some() || stats::knows_spell(facts, caster, name, spell);
    let spell = facts.content.combat.spell.get(name).filter(is_known).ok_or(UNKNOWN)?.clone();
    let aim = match aim {
        // A spell of no range is centred on its caster, whatever it is aimed at.
        _ if spell.range == 0.0 => Aim::Entity(caster),
        Aim::Entity(target) => Aim::Entity(facts.scene.resolve(target)),
        Aim::Place(place) => {
            let is_fit = spell.is_aimed() && place.is_finite();
            require(is_fit, ErrorCode::InvalidArgument, "the spell is not cast at such a place")?;
            aim
        }
    };
    let target = if let Aim::Entity(target) = aim { target } else { caster };
    let mut cast = Cast { caster, name: name.to_owned(), spell, aim, target, item };
    cast.require_aim(facts, seen)?;
    if cast.spell.is_aimed() {
        let (here, heading) =
            (facts.scene[caster].position(), facts.scene[caster].motion().heading);
        let place = cast.place(facts, seen);
        let has_no_direction = !cast.spell.ground && place == here;
        cast.aim = Aim::Place(if has_no_direction {
            here + Vec2::from_angle(heading).extend(0.0)
        } else {
            place
        });
    }
    cast.require_means(facts).map(|()| cast)
}

impl Cast {
    /// Where it is aimed. Its target must be here.
    pub(crate) fn place(&self, facts: &Facts, seen: Viewpoint) -> Vec3 {
        match self.aim {
            Aim::Entity(target) => seen.position(target, &facts.scene),
            Aim::Place(place) => place,
        }
    }

    /// `None` too if its target has gone.
    pub(crate) fn footprint(&self, facts: &Facts) -> Option<Footprint> {
        let around = match self.aim {
            Aim::Entity(target) => facts.scene.get(target).map(|_| target.number())?,
            Aim::Place(_) => 0,
        };
        let from = facts.scene[self.caster].next_position();
        let footprint = self.spell.footprint(from, self.place(facts, Viewpoint::PRESENT))?;
        Some(Footprint { around, ..footprint })
    }

    /// Range and sight.
    pub(crate) fn require_aim(&self, facts: &Facts, seen: Viewpoint) -> Result<(), Refusal> {
        let Self { caster, spell, .. } = self;
        let needs_an_enemy = spell.is_harmful() && spell.radius == 0.0 && !spell.is_aimed();
        match self.aim {
            Aim::Entity(target) if target == *caster && !needs_an_enemy => return Ok(()),
            Aim::Entity(target) => self.require_affected(facts, target)?,
            // Only the direction counts.
            Aim::Place(_) if !spell.ground => return Ok(()),
            Aim::Place(_) => {}
        }
        require_clear_shot(&facts.scene, *caster, self.place(facts, seen), spell.range)
    }

    /// All that the caster must have, or be free of.
    pub(crate) fn require_means(&self, facts: &Facts) -> Result<(), Refusal> {
        let Self { caster, name, spell, .. } = self;
        let condition = facts.conditions.of(*caster);
        facts.require_unstunned(*caster)?;
        let may_speak = self.item.is_some() || !condition.has(&Effect::Silence);
        require(may_speak, ErrorCode::Silenced, "silenced")?;
        if spell.mount.is_some() {
            require(facts.scene.zone().mounts, ErrorCode::WrongState, "nobody rides here")?;
            let is_at_peace = !condition.is_fighting(facts.clock.game_ms());
            require(is_at_peace, ErrorCode::InAFight, "nobody mounts in a fight")?;
        }
        if facts.conditions.spell_ready_ms(*caster, name, spell, &facts.clock).is_some() {
            return Err(NOT_READY);
        }
        require(stats::mana(facts, *caster) >= spell.mana, ErrorCode::NoMana, "not enough mana")
    }

    /// Whether it is for such as `target`.
    pub(crate) fn require_affected(&self, facts: &Facts, target: EntityId) -> Result<(), Refusal> {
        match self.spell.is_harmful() {
            true => require_enemy(facts, self.caster, target),
            false => require_friend(facts, self.caster, target),
        }
    }
}
