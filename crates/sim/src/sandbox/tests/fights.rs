use super::*;

#[test]
fn a_strike_checks_range_sight_cooldown_and_ammunition() {
    let (mut sandbox, ann) = sandbox("", "wait 1");
    let mut spawn = |at| sandbox.with_zone(ann, |zone, _| zone.spawn("Anvil", at)).unwrap();
    let (far, walled, near) = (spawn([20.0, 1.0]), spawn([1.5, 6.5]), spawn([6.5, 11.0]));
    assert_eq!(sandbox.act(ann, Action::Strike(near)), Err(ErrorCode::OutOfRange));
    sandbox.wield(ann, BOW);
    assert_eq!(sandbox.act(ann, Action::Strike(far)), Err(ErrorCode::OutOfRange));
    assert_eq!(sandbox.act(ann, Action::Strike(walled)), Err(ErrorCode::NoLineOfSight));
    assert_eq!(
        sandbox.act(ann, Action::Strike(sandbox.all_named(ann, "Vendor")[0])),
        Err(ErrorCode::CannotHarm)
    );
    for _ in 0..5 {
        sandbox.act(ann, Action::Strike(near)).unwrap();
        assert_eq!(sandbox.act(ann, Action::Strike(near)), Err(ErrorCode::Cooldown));
        sandbox.advance(2.1);
    }
    assert_eq!(sandbox.act(ann, Action::Strike(near)), Err(ErrorCode::NoAmmunition));
    // Base 2 and the bow's 10, halved by 20 armour.
    assert_eq!(
        (sandbox.hits(ann), sandbox.inventory(ann).units(zoneline_model::TemplateId(ORE))),
        (vec![6; 5], 0)
    );
}

#[test]
fn each_weapon_keeps_its_own_range_and_cooldown() {
    for (x, expected) in [(1, vec![6, 3, 3, 3, 3, 6, 3]), (6, vec![6, 6])] {
        let (mut sandbox, ann) =
            field(&format!("{{ class = 'npc', npc = 'Anvil', at = [{x}, 0] }}"));
        sandbox.wield(ann, BOW);
        sandbox.wield(ann, KNIFE);
        sandbox.act(ann, Action::Attack(sandbox.all_named(ann, "Anvil")[0])).unwrap();
        sandbox.advance(2.25);
        assert_eq!(sandbox.hits(ann), expected);
    }
}

#[test]
fn kills_give_loot_levels_spells_and_achievements_and_the_spawner_refills() {
    let (mut sandbox, ann) = field(
        "{ class = 'npc', npc = 'Dummy', at = [9, 0] }, { class = 'npc', npc = 'Anvil', at = [8, 1] }",
    );
    let me = sandbox.view(ann).1;
    let cast = |spell: &str, target| Action::Cast { spell: spell.into(), target };
    assert_eq!(sandbox.act(ann, cast("fury", me)), Err(ErrorCode::UnknownSpell));
    let dummy = sandbox.all_named(ann, "Dummy")[0];
    sandbox.act(ann, cast("bolt", dummy)).unwrap();
    assert_eq!(sandbox.act(ann, cast("bolt", dummy)), Err(ErrorCode::Cooldown));
    sandbox.advance(2.1);
    assert_eq!(
        (sandbox.act(ann, cast("bolt", dummy)), sandbox.sheet(ann).mana),
        (Err(ErrorCode::NoMana), 5)
    );

    for _ in 0..2 {
        let living = |sandbox: &Sandbox| {
            sandbox
                .all_named(ann, "Dummy")
                .into_iter()
                .find(|&id| sandbox.body(ann, id).health() > 0)
        };
        sandbox.act(ann, Action::Attack(living(&sandbox).unwrap())).unwrap();
        while living(&sandbox).is_some() {
            sandbox.advance(0.1);
        }
        sandbox.advance(4.5);
        assert_eq!(living(&sandbox), None);
        sandbox.advance(0.6);
    }
    let loot = sandbox
        .all_named(ann, "Dummy")
        .into_iter()
        .find(|&id| sandbox.body(ann, id).kind() == EntityKind::Loot);
    assert_eq!(
        sandbox
            .operate(ann, CTakeAllReq { entity_id: loot.unwrap().number(), ..Default::default() })
            .unwrap()
            .snapshot
            .unwrap()
            .money,
        107
    );

    sandbox.relog(ann);
    let (sheet, me) = (sandbox.sheet(ann), sandbox.view(ann).1);
    assert_eq!(
        (sheet.level, sheet.experience, sheet.stats["health"], sheet.stats["attack"]),
        (2, 120, 110, 3)
    );
    assert_eq!(sheet.achievements, ["slayer"]);
    sandbox.pushes(ann);
    sandbox.act(ann, cast("fury", me)).unwrap();
    sandbox.act(ann, Action::Strike(sandbox.all_named(ann, "Anvil")[0])).unwrap();
    assert_eq!((sandbox.hits(ann), sandbox.sheet(ann).speed), (vec![103], 20.0));
    sandbox.advance(3.5);
    assert_eq!(sandbox.sheet(ann), sheet);
}

#[test]
fn players_fight_only_where_pvp_is_on_and_the_dead_must_respawn() {
    let (mut peaceful, ann) = field("");
    let bob = peaceful.join("Bob");
    assert_eq!(peaceful.act(ann, Action::Strike(peaceful.view(bob).1)), Err(ErrorCode::CannotHarm));

    let (mut sandbox, ann) = sandbox("zone = [{ name = 'west', pvp = true }]", "wait 1");
    let bob = sandbox.join("Bob");
    let victim = sandbox.view(bob).1;
    sandbox.wield(ann, GREATSWORD);
    sandbox.wield(bob, SHIELD);
    sandbox.act(bob, Action::MoveTo([8.0, 11.5])).unwrap();
    assert_eq!(sandbox.call(bob, CRespawnReq {}).unwrap_err().code(), ErrorCode::WrongState);
    sandbox.act(ann, Action::Attack(victim)).unwrap();
    sandbox.advance(15.0);
    assert_eq!(sandbox.act(bob, Action::MoveTo([5.0, 5.0])), Err(ErrorCode::Dead));
    let bag = sandbox.bag(bob);
    let drink =
        CInventoryUseReq { item_instance_id: bag.items[0].item_instance_id, ..Default::default() };
    assert_eq!(
        (sandbox.operate(bob, drink).unwrap_err().code(), bag.equipment[0].durability),
        (ErrorCode::Dead, 54)
    );

    sandbox.call(bob, CRespawnReq {}).unwrap();
    sandbox.advance(0.1);
    assert_eq!(
        (sandbox.body(bob, victim).position().truncate(), sandbox.body(bob, victim).health()),
        (Vec2::new(6.5, 6.5), 100)
    );
}

#[test]
fn a_node_gives_its_units_and_grows_back() {
    let (mut sandbox, ann) = field("{ class = 'node', node = 'Vein', at = [20, 0] }");
    sandbox.act(ann, Action::Gather(sandbox.all_named(ann, "Vein")[0])).unwrap();
    sandbox.advance(5.0);
    assert_eq!((sandbox.bag(ann).items[1].quantity, sandbox.all_named(ann, "Vein").len()), (8, 0));
    sandbox.advance(10.0);
    assert_eq!(sandbox.all_named(ann, "Vein").len(), 1);
}

#[test]
fn q2_an_npc_hit_on_any_tick_of_turning_home_gets_there_and_can_be_fought_again() {
    for delay in 0..16 {
        let (mut sandbox, ann) = field(
            "{ class = 'npc', npc = 'Dog', at = [1, 0] }, { class = 'npc', npc = 'Dog', at = [1, 1] }",
        );
        let (dogs, me) = (sandbox.all_named(ann, "Dog"), sandbox.view(ann).1);
        sandbox.act(ann, Action::Strike(dogs[0])).unwrap();
        sandbox.act(ann, Action::MoveTo([19.0, 0.0])).unwrap();
        while sandbox.body(ann, dogs[0]).position().x < 11.0 {
            sandbox.advance(0.02);
        }
        assert!(sandbox.body(ann, dogs[1]).position().x > 5.0, "its ally did not hear");
        // It notices within a quarter of a second, so one of these delays is that very tick.
        sandbox.advance(0.02 * f64::from(delay));
        sandbox.act(ann, Action::Cast { spell: "bolt".into(), target: dogs[0] }).unwrap();
        sandbox.advance(10.0);
        let dog = sandbox.body(ann, dogs[0]);
        assert!(
            dog.position().truncate().distance(Vec2::X) < 0.2 && dog.health() == 1000,
            "delay {delay}: {} with {}",
            dog.position(),
            dog.health()
        );

        let before = sandbox.body(ann, me).health();
        sandbox.act(ann, Action::Attack(dogs[0])).unwrap();
        sandbox.advance(1.2);
        assert!(
            sandbox.body(ann, dogs[0]).health() < 1000 && sandbox.body(ann, me).health() < before
        );
    }
}

#[test]
fn the_demo_npcs_keep_their_habits_near_a_player_and_sleep_far_from_one() {
    let (mut sandbox, ann) = demo(1);
    let guard = sandbox.all_named(ann, "Guard")[0];
    let mut corners = alloc::collections::BTreeSet::new();
    for _ in 0..100 {
        sandbox.advance(0.3);
        let at = sandbox.body(ann, guard).position();
        corners.insert((at.x > 20.0, at.y > 15.0));
    }
    assert_eq!((corners.len(), sandbox.all_named(ann, "Pedlar").len()), (4, 0));

    Pilot::new(&mut sandbox, ann, 100.0).travel("forest").unwrap();
    assert_eq!(sandbox.all_named(ann, "Pedlar").len(), 1);
    let places = |sandbox: &Sandbox, name| {
        sandbox
            .all_named(ann, name)
            .iter()
            .map(|&id| sandbox.body(ann, id).position())
            .collect::<Vec<_>>()
    };
    let (wolves, bandits) = (places(&sandbox, "Wolf"), places(&sandbox, "Bandit"));
    sandbox.act(ann, Action::MoveTo([9.0, 14.0])).unwrap();
    sandbox.pushes(ann);
    sandbox.advance(50.0);
    assert!(places(&sandbox, "Wolf") != wolves && places(&sandbox, "Bandit") == bandits);
    let has_gathered = |push: &ServerMessage| matches!(push, ServerMessage::Notice(notice) if notice.kind() == NoticeKind::Gathered);
    assert!(sandbox.pushes(ann).iter().any(has_gathered), "the herbalist picked nothing");
}

#[test]
fn the_three_bosses_use_their_own_spells_and_a_hurt_bat_flees() {
    let (mut sandbox, ann) = demo(2);
    sandbox.play_quest(ann, "queen").unwrap();
    Pilot::new(&mut sandbox, ann, 1000.0).hunt("Stone_Golem").unwrap();
    let cast = |push| match push {
        ServerMessage::Notice(notice) if notice.kind() == NoticeKind::Cast => Some(notice.name),
        _ => None,
    };
    let spells: Vec<_> = sandbox.pushes(ann).into_iter().filter_map(cast).collect();
    for spell in ["crippling_shot", "second_wind", "ground_slam", "stone_skin", "summon_swarm"] {
        assert!(spells.iter().any(|name| name == spell), "nobody cast {spell}");
    }

    let bob = sandbox.join("Bob");
    Pilot::new(&mut sandbox, bob, 100.0).travel("caves").unwrap();
    let [x, y] = [22.0, 10.0];
    Pilot::new(&mut sandbox, bob, 100.0).walk(Vec2::new(x, y)).unwrap();
    let bat = sandbox.with_zone(bob, |zone, _| zone.spawn("Bat", [x + 1.0, y])).unwrap();
    while sandbox.body(bob, bat).health() > 4 {
        sandbox.act(bob, Action::Strike(bat)).ok();
        sandbox.advance(0.1);
    }
    sandbox.advance(1.5);
    assert!(sandbox.body(bob, bat).position().truncate().distance(Vec2::new(x, y)) > 3.0);
}
