use zoneline::proto::{
    CCustomReq, CEquipReq, CInventorySnapshotReq, CInventoryUseReq, ServerMessage,
};
use zoneline::{Player, Sandbox};

use super::*;

fn launch() -> (Sandbox, Player) {
    let world = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/starfarer/world/world.toml");
    let mut sandbox = Sandbox::new(starfarer(), world, 1).unwrap();
    let pilot = sandbox.join("Vega");
    (sandbox, pilot)
}

fn find(zone: &Zone<'_>, ship: EntityId, name: &str) -> EntityId {
    zone.nearby(ship, 5000.0)
        .into_iter()
        .find(|&id| zone.name_of(id) == Some(name))
        .expect("it is not there")
}

fn order(sandbox: &mut Sandbox, pilot: Player, kind: &str) -> Result<String, Refusal> {
    let reply = sandbox.call(pilot, CCustomReq { kind: kind.into(), body: Vec::new() })?;
    Ok(String::from_utf8(reply.body).unwrap())
}

fn fly(sandbox: &mut Sandbox, pilot: Player, action: Action) {
    sandbox.with_zone(pilot, |zone, ship| zone.act(ship, action)).unwrap();
    while sandbox.with_zone(pilot, |zone, ship| zone.action(ship).is_some()) {
        sandbox.advance(1.0);
    }
}

#[test]
fn the_survey_quest_needs_a_real_orbit_and_then_plays_through() {
    let (mut sandbox, pilot) = launch();
    assert_eq!(sandbox.play_quest(pilot, "survey").unwrap_err().step, "hold_orbit Haven 10");

    let planet = sandbox.with_zone(pilot, |zone, ship| find(zone, ship, "Haven"));
    sandbox
        .with_zone(pilot, |zone, ship| {
            zone.act(ship, Action::Orbit { target: planet, radius: 50.0 })
        })
        .unwrap();
    sandbox.advance(30.0);
    let [x, y] = sandbox.with_zone(pilot, |zone, ship| zone.position(ship)).unwrap();
    assert!(((x - 200.0).hypot(y) - 50.0).abs() < 8.0, "off the orbit at {x}, {y}");
    sandbox.play_quest(pilot, "survey").unwrap();

    // Two systems' fees, once each, and the quest's reward.
    sandbox.relog(pilot);
    assert_eq!(sandbox.call(pilot, CInventorySnapshotReq {}).unwrap().money, 25 + 25 + 100);
}

#[test]
fn mining_needs_a_laser_and_refining_a_station() {
    let (mut sandbox, pilot) = launch();
    fly(&mut sandbox, pilot, Action::UsePortal("Kepler_7".into()));
    assert!(order(&mut sandbox, pilot, "scan").unwrap().contains("Asteroid"));
    let mine = sandbox.with_zone(pilot, |zone, ship| Action::Gather(find(zone, ship, "Asteroid")));
    let unfitted = sandbox.with_zone(pilot, |zone, ship| zone.act(ship, mine.clone()));
    assert_eq!(unfitted.unwrap_err().to_string(), "fit a mining laser first");

    let item_instance_id =
        sandbox.call(pilot, CInventorySnapshotReq {}).unwrap().items[0].item_instance_id;
    sandbox.operate(pilot, CEquipReq { item_instance_id, ..Default::default() }).unwrap();
    fly(&mut sandbox, pilot, mine);
    assert_eq!(order(&mut sandbox, pilot, "refine").unwrap_err().code(), ErrorCode::RefusedByRules);

    fly(&mut sandbox, pilot, Action::UsePortal("Sol".into()));
    fly(&mut sandbox, pilot, Action::MoveTo([0.0, 0.0]));
    order(&mut sandbox, pilot, "refine").unwrap();
    assert!(
        sandbox
            .pushes(pilot)
            .iter()
            .any(|push| matches!(push, ServerMessage::Custom(report) if report.body == b"2 alloy"))
    );
    sandbox.relog(pilot);
    sandbox.with_zone(pilot, |zone, ship| {
        assert_eq!(
            (zone.count(ship, ORE), zone.count(ship, ALLOY), zone.state(ship, "last_batch")),
            (1, 2, Some("2"))
        );
    });
}

#[test]
fn a_flare_draws_a_pirate_whose_shots_the_shield_blunts_and_the_station_stops() {
    let (mut sandbox, pilot) = launch();
    fly(&mut sandbox, pilot, Action::MoveTo([-200.0, 0.0]));
    let item_instance_id =
        sandbox.call(pilot, CInventorySnapshotReq {}).unwrap().items[1].item_instance_id;
    sandbox
        .operate(pilot, CInventoryUseReq { item_instance_id, slot_index: 1, ..Default::default() })
        .unwrap();
    sandbox.advance(6.0);
    let hull =
        |sandbox: &mut Sandbox| sandbox.with_zone(pilot, |zone, ship| zone.health(ship)).unwrap();
    let lost = 100 - hull(&mut sandbox);
    assert!(lost > 0 && lost % (7 - 4) == 0, "lost {lost}");

    fly(&mut sandbox, pilot, Action::MoveTo([0.0, 0.0]));
    let docked = hull(&mut sandbox);
    sandbox.advance(10.0);
    assert_eq!(hull(&mut sandbox), docked);
}
