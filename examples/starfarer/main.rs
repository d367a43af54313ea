//! Starfarer: a second game on Zoneline, using only its public API. Ships fly between star systems
//! through gates, orbit planets, mine asteroids, and fight pirates.
//!
//! ```sh
//! cargo run --example starfarer -- --config examples/starfarer/world
//! ```

use zoneline::proto::{EntityKind, ErrorCode};
use zoneline::{Action, EntityId, Event, Exchange, Hit, QuestStep, Refusal, Rules, Setup, Zone};

const ORE: u32 = 1;
const ALLOY: u32 = 2;
const ORE_AN_ALLOY: u32 = 3;
const DISTRESS_FLARE: u32 = 100;
/// Within this of a station, ships may refine and may not fight.
const DOCKING_RANGE: f32 = 60.0;
const SENSOR_RANGE: f32 = 400.0;
const PIRATE_ORBIT: f32 = 40.0;

struct Starfarer;

impl Rules for Starfarer {
    fn on_message(
        &self,
        zone: &mut Zone<'_>,
        ship: EntityId,
        kind: &str,
        _: &[u8],
    ) -> Result<Vec<u8>, Refusal> {
        match kind {
            "scan" => {
                let contacts: Vec<_> = zone
                    .nearby(ship, SENSOR_RANGE)
                    .into_iter()
                    .filter_map(|id| zone.name_of(id))
                    .collect();
                Ok(contacts.join("\n").into_bytes())
            }
            "refine" => refine(zone, ship).map(|()| Vec::new()),
            _ => Err(refusal("the ship's computer does not know that order")),
        }
    }

    fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
        // The first visit to each system pays a surveyor's fee. The key makes it once, ever.
        if let Event::Entered { player, .. } = *event {
            let fee = Exchange::new("survey").pay(25).once(&format!("survey:{}", zone.name()));
            // If the store is busy, the next visit pays.
            zone.exchange(player, fee, |_, _| {}).ok();
        }
    }

    fn allow(&self, zone: &Zone<'_>, ship: EntityId, action: &Action) -> Result<(), Refusal> {
        match *action {
            Action::Attack(target) | Action::Strike(target)
                if is_docked(zone, ship) || is_docked(zone, target) =>
            {
                Err(refusal("weapons are locked near a station"))
            }
            Action::Gather(_) if zone.stat(ship, "mining") < 1 => {
                Err(refusal("fit a mining laser first"))
            }
            _ => Ok(()),
        }
    }

    /// Shields take a fixed amount off each hit, and may stop it altogether.
    fn damage(&self, zone: &Zone<'_>, hit: &Hit) -> u32 {
        hit.power.saturating_add_signed(-zone.stat(hit.target, "shield"))
    }
}

fn refusal(message: &'static str) -> Refusal {
    Refusal::new(ErrorCode::RefusedByRules, message)
}

fn is_docked(zone: &Zone<'_>, ship: EntityId) -> bool {
    zone.nearby(ship, DOCKING_RANGE).into_iter().any(|id| zone.kind(id) == Some(EntityKind::Vendor))
}

/// Turns all the ore in the hold into alloy, and notes the last batch in the same commit.
fn refine(zone: &mut Zone<'_>, ship: EntityId) -> Result<(), Refusal> {
    let batch = u32::try_from(zone.count(ship, ORE)).unwrap_or(u32::MAX) / ORE_AN_ALLOY;
    if !is_docked(zone, ship) || batch == 0 {
        return Err(refusal("refining takes a station and three ore"));
    }
    let order = Exchange::new("refine").take(ORE, batch * ORE_AN_ALLOY).give(ALLOY, batch);
    zone.exchange(ship, order.set_state("last_batch", &batch.to_string()), move |zone, result| {
        let report =
            result.map_or_else(|refusal| refusal.to_string(), |()| format!("{batch} alloy"));
        zone.send(ship, "refined", report.as_bytes());
    })
}

/// A pirate circles its prey, and fires as it goes.
fn strafe(zone: &mut Zone<'_>, pirate: EntityId, prey: Option<EntityId>) -> bool {
    let Some(target) = prey else { return true };
    if zone.action(pirate).is_none()
        && zone.act(pirate, Action::Orbit { target, radius: PIRATE_ORBIT }).is_err()
    {
        return true;
    }
    // Out of range or recharging, it keeps circling.
    zone.act(pirate, Action::Strike(target))
        .is_err_and(|refusal| refusal.code() == ErrorCode::RefusedByRules)
}

/// Patches the hull, and gives the ship's position away.
fn distress_flare(zone: &mut Zone<'_>, ship: EntityId, repair: u32) {
    zone.heal(ship, repair);
    if let Some([x, y]) = zone.position(ship) {
        zone.spawn("Pirate", [x + 2.0 * PIRATE_ORBIT, y]).ok();
    }
}

/// `hold_orbit NPC SECONDS`: done once the ship has circled that body for so long without a break.
fn hold_orbit(zone: &mut Zone<'_>, step: &mut QuestStep<'_>) -> bool {
    let is_orbiting = match zone.action(step.player) {
        Some(&Action::Orbit { target, radius }) if zone.name_of(target) == Some(step.text(0)) => {
            zone.nearby(step.player, 1.5 * radius).contains(&target)
        }
        _ => false,
    };
    // A look with no event comes four times a second.
    step.count = if is_orbiting { step.count + u32::from(step.event.is_none()) } else { 0 };
    f64::from(step.count) >= 4.0 * step.number(1)
}

fn starfarer() -> Setup {
    Setup::new(Starfarer)
        .behaviour("strafe", strafe)
        .item_effect(DISTRESS_FLARE, distress_flare)
        .quest_command("hold_orbit NPC SECONDS", hold_orbit)
}

fn main() -> std::process::ExitCode {
    starfarer().run(std::env::args_os())
}

#[cfg(test)]
mod tests;
