use super::*;
use crate::Entrance;

#[test]
fn an_id_that_was_kept_too_long_finds_nothing_once_its_number_is_given_out_again() {
    let (mut sandbox, ann) = field("");
    let bob = sandbox.join("Bob");
    let stale = sandbox.view(bob).1;
    sandbox.relog(bob);
    assert_ne!(sandbox.view(bob).1.number(), stale.number(), "a request may still name it");

    sandbox.advance(10.1);
    let stranger = sandbox.with_zone(ann, |zone, _| zone.spawn("Dummy", [1.0, 0.0])).unwrap();
    assert_eq!(stranger.number(), stale.number());
    assert_eq!(sandbox.with_zone(ann, |zone, _| zone.health(stale)), None);
    assert!(sandbox.act(ann, Action::Strike(stale)).is_err());
    assert_eq!(sandbox.body(ann, stranger).health(), 20);

    // A client knows only the number.
    let strike = c_act_req::Action::Strike(stranger.number());
    sandbox.call(ann, CActReq { action: Some(strike) }).unwrap();
    assert_eq!(sandbox.body(ann, stranger).health(), 18);
}

#[test]
fn a_zone_that_never_ticks_leaks_no_ids() {
    let (mut sandbox, ann) = field("{ class = 'npc', npc = 'Dummy', at = [9, 0] }");
    let [west, field] = [ZoneId(0), ZoneId(2)];
    for _ in 0..100 {
        sandbox.transfer(ann, west, Entrance::Spawn);
        sandbox.advance(1.0);
        sandbox.transfer(ann, field, Entrance::Spawn);
    }
    let scene = sandbox.view(ann).0.scene();
    assert_eq!((scene.tick(), scene.bodies().id_limit()), (0, 12), "ten rest at a time");
}
