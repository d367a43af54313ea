use super::arena::*;
use super::*;

const OGRE: &str = "[npc.Ogre]
    hostile = true
    stats = { health = 400 }
    weapons = [{ attack = 1 }]
    speed = 8
    spells = [{ spell = 'poke', below_health = 0.01 }]
    leash = 20
    experience = 60
    loot = 'chest'
    ai = 'dog'";

/// Ann and Bob beside an ogre.
fn raid() -> (Sandbox, Player, Player, EntityId) {
    let book = spell_book(&[
        ("poke", "range = 60; damage = 10"),
        ("smite", "range = 60; damage = 100"),
        ("mend", "range = 60; heal = 90"),
        ("sap", "range = 60; buff = { health_regen = -1 }; buff_seconds = 100"),
        ("jeer", "range = 60; taunt_seconds = 2"),
    ]);
    let (mut sandbox, ann) = arena("", &[("combat.toml", &book), ("npcs.toml", OGRE)]);
    let bob = sandbox.join("Bob");
    let ogre = sandbox.spawn(ann, "Ogre", [3.0, 0.0]);
    (sandbox, ann, bob, ogre)
}

fn target(sandbox: &mut Sandbox, player: Player, npc: EntityId) -> Option<String> {
    sandbox.advance(0.5);
    let target = sandbox.view(player).0.inspect(npc).ai_target?;
    Some(sandbox.body(player, target).name().to_owned())
}

#[test]
fn an_npc_fights_the_greatest_threat_with_healing_and_taunts_counted() {
    let (mut sandbox, ann, bob, ogre) = raid();
    let next = |sandbox: &mut Sandbox, player, spell, at| {
        sandbox.cast(player, spell, at).unwrap();
        target(sandbox, ann, ogre).unwrap()
    };
    assert_eq!(next(&mut sandbox, ann, "poke", ogre), "Ann");
    assert_eq!(next(&mut sandbox, bob, "poke", ogre), "Ann");
    sandbox.with_zone(ann, |zone, me| zone.hurt(me, 60, None)).unwrap();
    let patient = sandbox.me(ann);
    assert_eq!(next(&mut sandbox, bob, "mend", patient), "Bob");
    assert_eq!(next(&mut sandbox, ann, "jeer", ogre), "Ann");
    assert_eq!(next(&mut sandbox, bob, "smite", ogre), "Ann");
    sandbox.advance(1.5);
    assert_eq!(target(&mut sandbox, ann, ogre).unwrap(), "Bob");
}

#[test]
fn g5_a_boss_whose_target_dies_or_leaves_turns_on_the_next() {
    for mishap in ["death", "crossing", "flight"] {
        let (mut sandbox, ann, bob, ogre) = raid();
        sandbox.cast(ann, "smite", ogre).unwrap();
        sandbox.cast(bob, "poke", ogre).unwrap();
        assert_eq!(target(&mut sandbox, bob, ogre).unwrap(), "Ann");
        match mishap {
            "death" => sandbox.die(ann),
            "crossing" => sandbox.transfer(ann, ZoneId(0), Entrance::Spawn),
            _ => sandbox.put(ann, [28.0, 0.0]),
        }
        sandbox.advance(5.0);
        assert_eq!(target(&mut sandbox, bob, ogre).as_deref(), Some("Bob"), "{mishap}");
        assert_eq!(sandbox.wounds(bob, ogre), 110, "{mishap}");
    }
}

#[test]
fn g5_an_npc_is_not_beaten_from_where_it_cannot_strike_back() {
    let (mut sandbox, ann, _, ogre) = raid();
    sandbox.put(ann, [28.0, 0.0]);
    for _ in 0..20 {
        sandbox.cast(ann, "smite", ogre).unwrap();
        sandbox.advance(0.5);
    }
    let is_evaded = |push: &_| matches!(push, ServerMessage::Notice(hit) if hit.evaded);
    assert_eq!(sandbox.pushes(ann).iter().filter(|push| is_evaded(push)).count(), 20);
    assert_eq!(sandbox.wounds(ann, ogre), 0);
}

#[test]
fn g5_the_reward_goes_to_those_who_beat_it_and_not_to_one_who_tagged_it() {
    let (mut sandbox, ann, bob, ogre) = raid();
    sandbox.cast(ann, "poke", ogre).unwrap();
    for _ in 0..4 {
        sandbox.cast(bob, "smite", ogre).unwrap();
    }
    sandbox.advance(0.1);
    assert_eq!([ann, bob].map(|player| sandbox.sheet(player).experience), [0, 60]);
    assert_eq!(may_loot(&mut sandbox, [ann, bob]), [false, true]);
}

fn may_loot(sandbox: &mut Sandbox, players: [Player; 2]) -> [bool; 2] {
    let loot = sandbox.all_named(players[0], "Ogre")[0];
    let place = sandbox.body(players[0], loot).position().truncate().into();
    players.map(|player| {
        sandbox.put(player, place);
        sandbox
            .try_to(player, CTakeAllReq { entity_id: loot.number(), ..Default::default() })
            .is_ok()
    })
}

#[test]
fn g5_renewing_a_drain_earns_only_what_it_adds() {
    let (mut sandbox, ann, bob, ogre) = raid();
    for _ in 0..10 {
        sandbox.cast(ann, "sap", ogre).unwrap();
    }
    for _ in 0..4 {
        sandbox.cast(bob, "smite", ogre).unwrap();
    }
    sandbox.advance(0.1);
    assert_eq!(may_loot(&mut sandbox, [ann, bob]), [false, true]);
}

#[test]
fn a_new_login_does_not_shake_an_npc_off() {
    let (mut sandbox, ann, _, ogre) = raid();
    sandbox.cast(ann, "smite", ogre).unwrap();
    sandbox.advance(1.0);
    sandbox.relog(ann);
    assert_eq!(target(&mut sandbox, ann, ogre).unwrap(), "Ann");
    assert!(sandbox.view(ann).0.is_fighting(sandbox.me(ann)));
}

#[test]
fn factions_say_who_fights_whom() {
    let npcs = "[faction.red]\nenemies = ['blue']\n[faction.blue]\n[faction.grey]
        [npc.Red]\nfaction = 'red'\nstats = { health = 500 }\nweapons = [{ attack = 1 }]\nai = 'watch'
        [npc.Blue]\nfaction = 'blue'\nstats = { health = 500 }
        [npc.Grey]\nfaction = 'grey'\nstats = { health = 500 }
        [ai.watch]\nstart = 'look'
        states.look = { do = 'idle', on = { enemy_seen = 'fight' } }
        states.fight = { do = 'attack', on = { target_lost = 'look' } }";
    let (mut sandbox, ann) = arena("characters.faction = 'red'", &[("npcs.toml", npcs)]);
    let all = [("Red", 1.0), ("Grey", 1.2), ("Blue", 1.4)]
        .map(|(npc, x)| sandbox.spawn(ann, npc, [x, 0.0]));
    sandbox.advance(3.0);
    assert_eq!(all.map(|npc| sandbox.wounds(ann, npc) > 0), [false, false, true]);
    let enemies = |sandbox: &mut Sandbox| {
        sandbox.with_zone(ann, |zone, me| all.map(|npc| zone.is_enemy(me, npc)))
    };
    assert_eq!(enemies(&mut sandbox), [false, false, true]);
    sandbox.with_zone(ann, |zone, me| zone.set_faction(me, Some("blue"))).unwrap();
    sandbox.relog(ann);
    assert_eq!(enemies(&mut sandbox), [true, false, false]);
}

fn stable() -> (Sandbox, Player) {
    let book = spell_book(&[
        ("whistle", "pet = 'Pup'"),
        ("ride", "mount = { name = 'Pony', speed = 50 }"),
    ]);
    arena("zone = [{ name = 'east', mounts = false }]", &[("combat.toml", &book)])
}

#[test]
fn a_pet_joins_fights_takes_orders_and_keeps_its_wounds_across_zones_and_logins() {
    use c_pet_req::Order;
    let (mut sandbox, ann) = stable();
    let pet = |sandbox: &mut Sandbox| sandbox.with_zone(ann, |zone, me| zone.pet(me));
    let order = |sandbox: &mut Sandbox, order| sandbox.refusal(ann, CPetReq { order: Some(order) });
    assert_eq!(order(&mut sandbox, Order::Heel(true)), Some(ErrorCode::NoSuchEntity));
    sandbox.cast_on(ann, "whistle", ann).unwrap();
    sandbox.cast_on(ann, "whistle", ann).unwrap();
    assert_eq!(sandbox.all_named(ann, "Pup").len(), 1);

    let (post, dummy) =
        (sandbox.spawn(ann, "Post", [5.0, 0.0]), sandbox.spawn(ann, "Dummy", [0.0, 5.0]));
    sandbox.cast(ann, "bolt", post).unwrap();
    sandbox.advance(3.0);
    assert_eq!(order(&mut sandbox, Order::Heel(true)), None);
    let wounds = sandbox.wounds(ann, post);
    sandbox.advance(3.0);
    assert!(wounds > 7 && sandbox.wounds(ann, post) == wounds);
    assert_eq!(order(&mut sandbox, Order::Attack(dummy.number())), None);
    sandbox.advance(10.0);
    assert_eq!(sandbox.sheet(ann).experience, 60);

    let pup = pet(&mut sandbox).unwrap();
    sandbox.with_zone(ann, |zone, _| zone.hurt(pup, 20, None)).unwrap();
    sandbox.transfer(ann, ZoneId(0), Entrance::Spawn);
    sandbox.relog(ann);
    let pup = pet(&mut sandbox).unwrap();
    assert_eq!((sandbox.wounds(ann, pup), sandbox.all_named(ann, "Pup").len()), (20, 1));
    assert!(sandbox.zone(ZoneId(2)).scene().bodies().iter().all(|(_, it)| it.name() != "Pup"));
    sandbox.with_zone(ann, |zone, _| zone.hurt(pup, 99, None)).unwrap();
    sandbox.relog(ann);
    assert_eq!(pet(&mut sandbox), None);
}

#[test]
fn a_mount_lasts_across_zones_until_a_fight_or_a_zone_that_has_none() {
    let (mut sandbox, ann) = stable();
    let speed = |sandbox: &mut Sandbox| {
        sandbox.advance(0.1);
        (sandbox.sheet(ann).speed, sandbox.status(ann, sandbox.me(ann)).mount)
    };
    let (riding, walking) = ((60.0, "Pony".to_owned()), (40.0, String::new()));
    sandbox.cast_on(ann, "ride", ann).unwrap();
    sandbox.transfer(ann, ZoneId(0), Entrance::Spawn);
    assert_eq!(speed(&mut sandbox), riding);
    let post = sandbox.spawn(ann, "Post", [7.0, 6.5]);
    sandbox.act(ann, Action::Strike(post)).unwrap();
    assert_eq!(speed(&mut sandbox), walking);
    sandbox.with_zone(ann, |zone, me| zone.hurt(me, 1, Some(post))).unwrap();
    assert_eq!(sandbox.cast_on(ann, "ride", ann), Err(ErrorCode::InAFight));
    sandbox.advance(6.0);
    sandbox.cast_on(ann, "ride", ann).unwrap();
    sandbox.transfer(ann, ZoneId(1), Entrance::Spawn);
    assert_eq!(speed(&mut sandbox), walking);
    assert_eq!(sandbox.cast_on(ann, "ride", ann), Err(ErrorCode::WrongState));
}
