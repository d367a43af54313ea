use super::arena::*;
use super::*;

fn interruptions(sandbox: &mut Sandbox, player: Player) -> Vec<ErrorCode> {
    let code = |push| match push {
        ServerMessage::CastInterrupted(news) => Some(news.code()),
        _ => None,
    };
    sandbox.pushes(player).into_iter().filter_map(code).collect()
}

#[test]
fn a_cast_lands_after_its_time_and_costs_nothing_if_it_is_broken() {
    let spells = [
        ("slow", "cast_seconds = 1; range = 10; damage = 9; mana = 5; cooldown_seconds = 60"),
        ("stun", "range = 10; stun_seconds = 0.1"),
        ("kick", "range = 10; interrupt = true"),
        ("hush", "range = 10; silence_seconds = 0.1"),
        ("shove", "range = 10; knockback = 1"),
    ];
    let (mut sandbox, ann, bob) = duel(&spells);
    for way in ["move", "stun", "kick", "hush", "shove"] {
        sandbox.cast_on(ann, "slow", bob).unwrap();
        sandbox.advance(0.5);
        assert_eq!(sandbox.status(bob, sandbox.me(ann)).casting.unwrap().spell, "slow");
        assert_eq!(sandbox.cast_on(ann, "kick", bob), Err(ErrorCode::Casting));
        match way {
            "move" => sandbox.act(ann, Action::MoveTo([0.0, 1.0])).unwrap(),
            spell => sandbox.cast_on(bob, spell, ann).unwrap(),
        }
        sandbox.advance(1.0);
        assert_eq!(interruptions(&mut sandbox, bob), [ErrorCode::CastBroken], "{way}");
        assert_eq!((sandbox.own_wounds(bob), sandbox.sheet(ann).mana), (0, 20), "{way}");
    }
    sandbox.cast_on(ann, "slow", bob).unwrap();
    sandbox.advance(0.9);
    assert_eq!(sandbox.own_wounds(bob), 0);
    sandbox.advance(0.2);
    assert_eq!((sandbox.own_wounds(bob), sandbox.sheet(ann).mana), (9, 15));
    assert_eq!(sandbox.status(bob, sandbox.me(ann)).casting, None);
    assert_eq!(sandbox.cast_on(ann, "slow", bob), Err(ErrorCode::Cooldown));
}

#[test]
fn an_interrupt_locks_out_the_spell_that_it_breaks_if_that_can_be_broken() {
    let (mut sandbox, ann, bob) = duel(&[
        ("pray", "cast_seconds = 1; heal = 1"),
        ("roar", "cast_seconds = 1; range = 9; damage = 5; interruptible = false"),
        ("kick", "range = 9; interrupt = true; lockout_seconds = 5"),
    ]);
    sandbox.cast_on(bob, "pray", bob).unwrap();
    sandbox.cast_on(ann, "kick", bob).unwrap();
    sandbox.cast_on(bob, "roar", ann).unwrap();
    sandbox.cast_on(ann, "kick", bob).unwrap();
    sandbox.advance(4.0);
    assert_eq!(
        (sandbox.own_wounds(ann), sandbox.cast_on(bob, "pray", bob)),
        (5, Err(ErrorCode::Cooldown))
    );
    sandbox.advance(1.0);
    sandbox.cast_on(bob, "pray", bob).unwrap();
}

#[test]
fn a_channel_beats_until_it_ends_or_its_target_leaves_the_range() {
    let drain = "range = 10; damage = 3; channel = { every_seconds = 1, seconds = 4 }";
    let (mut sandbox, ann, bob) = duel(&[("drain", drain)]);
    sandbox.cast_on(ann, "drain", bob).unwrap();
    sandbox.advance(6.0);
    assert_eq!(sandbox.own_wounds(bob), 12);
    sandbox.cast_on(ann, "drain", bob).unwrap();
    sandbox.advance(1.5);
    sandbox.put(bob, [12.0, 0.0]);
    sandbox.advance(4.0);
    assert_eq!(sandbox.own_wounds(bob), 15);
    assert_eq!(interruptions(&mut sandbox, ann), [ErrorCode::OutOfRange]);
}

#[test]
fn circles_cones_and_lines_reach_exactly_what_they_cover() {
    let places = [[3.0, 0.0], [8.0, 0.4], [3.0, 2.5], [-3.0, 0.0], [8.0, 2.4]];
    for (keys, expected) in [
        ("ground = true; range = 10; radius = 2.5", [0, 1, 0, 0, 1]),
        ("cone = 90; range = 5", [1, 0, 1, 0, 0]),
        ("line = 1; range = 10", [1, 1, 0, 0, 0]),
    ] {
        let book = spell_book(&[("area", &format!("{keys}; damage = 1"))]);
        let (mut sandbox, ann) = arena("", &[("combat.toml", &book)]);
        let posts = places.map(|at| sandbox.spawn(ann, "Post", at));
        sandbox.cast_at(ann, "area", [8.0, 0.0]).unwrap();
        assert_eq!(posts.map(|post| sandbox.wounds(ann, post)), expected, "{keys}");
        assert_eq!(sandbox.cast_at(ann, "area", [f32::NAN, 0.0]), Err(ErrorCode::InvalidArgument));
        assert_eq!(sandbox.cast_at(ann, "bolt", [1.0, 0.0]), Err(ErrorCode::InvalidArgument));
    }
}

#[test]
fn a_telegraph_stays_where_it_was_aimed_and_can_be_stepped_out_of() {
    let meteor = "ground = true; range = 10; radius = 2; cast_seconds = 1; damage = 5";
    let (mut sandbox, ann, bob) = duel(&[("meteor", meteor)]);
    assert_eq!(sandbox.cast_at(ann, "meteor", [11.0, 0.0]), Err(ErrorCode::OutOfRange));
    sandbox.cast_on(ann, "meteor", bob).unwrap();
    sandbox.act(bob, Action::MoveTo([5.0, 0.0])).unwrap();
    sandbox.advance(0.5);
    let mark = sandbox.status(bob, sandbox.me(ann)).casting.unwrap().footprint.unwrap();
    assert_eq!((mark.x, mark.y, mark.reach), (2.0, 0.0, 2.0));
    sandbox.advance(1.0);
    assert_eq!(sandbox.own_wounds(bob), 0);
}

#[test]
fn a_projectile_lands_when_it_has_flown_and_only_a_homing_one_follows() {
    let flying = "range = 20; projectile_speed = 10; damage = 4";
    for (keys, steps_aside, wounds) in [("", false, 4), ("", true, 0), ("; homing = true", true, 4)]
    {
        let (mut sandbox, ann, bob) = duel(&[("dart", &format!("{flying}{keys}"))]);
        sandbox.put(bob, [10.0, 0.0]);
        sandbox.cast_on(ann, "dart", bob).unwrap();
        if steps_aside {
            sandbox.act(bob, Action::MoveTo([10.0, 3.0])).unwrap();
        }
        sandbox.advance(0.8);
        assert_eq!(sandbox.own_wounds(bob), 0);
        assert!(sandbox.pushes(bob).iter().any(|it| matches!(it, ServerMessage::Projectile(_))));
        sandbox.advance(0.5);
        assert_eq!(sandbox.own_wounds(bob), wounds);
        let is_its_end =
            |it: &_| matches!(it, ServerMessage::SpellLanded(end) if end.missed == (wounds == 0));
        assert!(sandbox.pushes(bob).iter().any(is_its_end));
    }

    let (mut sandbox, ann, bob) = duel(&[("dart", &format!("{flying}; blockable = true"))]);
    let post = sandbox.spawn(ann, "Post", [10.0, 0.0]);
    sandbox.cast(ann, "dart", post).unwrap();
    sandbox.advance(2.0);
    assert_eq!((sandbox.own_wounds(bob), sandbox.wounds(ann, post)), (4, 0));
}

#[test]
fn damage_and_healing_over_time_beat_after_each_interval() {
    let (mut sandbox, ann, bob) = duel(&[
        ("burn", "range = 5; over_time = { damage = 2, every_seconds = 1, seconds = 5 }"),
        ("renew", "over_time = { heal = 3, every_seconds = 1, seconds = 2 }"),
    ]);
    sandbox.cast_on(ann, "burn", bob).unwrap();
    for (seconds, wounds) in [(0.9, 0), (0.2, 2), (3.0, 8), (5.0, 10)] {
        sandbox.advance(seconds);
        assert_eq!(sandbox.own_wounds(bob), wounds);
    }
    sandbox.cast_on(bob, "renew", bob).unwrap();
    sandbox.advance(5.0);
    assert_eq!(sandbox.own_wounds(bob), 4);
}

#[test]
fn a_new_login_does_not_stack_what_works_over_time() {
    let (mut sandbox, ann, bob) =
        duel(&[("rot", "range = 5; over_time = { damage = 1, every_seconds = 1, seconds = 600 }")]);
    for leaver in [ann, bob, ann, bob] {
        sandbox.cast_on(ann, "rot", bob).unwrap();
        sandbox.relog(leaver);
    }
    sandbox.advance(10.5);
    assert_eq!(sandbox.own_wounds(bob), 10);
}

#[test]
fn stun_root_and_silence_each_stop_their_own_things_for_their_time() {
    for (key, moves, strikes, casts) in [
        ("stun", false, Err(ErrorCode::Stunned), Err(ErrorCode::Stunned)),
        ("root", false, Ok(()), Ok(())),
        ("silence", true, Ok(()), Err(ErrorCode::Silenced)),
    ] {
        let (mut sandbox, ann, bob) = duel(&[("hold", &format!("range = 5; {key}_seconds = 2"))]);
        sandbox.put(bob, [1.0, 0.0]);
        sandbox.cast_on(ann, "hold", bob).unwrap();
        let tries =
            (sandbox.act(bob, Action::Strike(sandbox.me(ann))), sandbox.cast_on(bob, "bolt", ann));
        assert_eq!(tries, (strikes, casts), "{key}");
        let run = CSteerInput { sequence: 1, visit: 1, throttle: 1.0, ..Default::default() };
        sandbox.send(bob, ClientMessage::SteerInput(run));
        sandbox.advance(1.5);
        assert_eq!(sandbox.place(bob).x > 1.0, moves, "{key}");
        sandbox.advance(0.6);
        sandbox.act(bob, Action::MoveTo([0.0, 5.0])).unwrap();
        sandbox.advance(4.0);
        assert!(sandbox.place(bob).distance(Vec2::new(0.0, 5.0)) < 0.1, "{key}");
    }
}

#[test]
fn a_knockback_stops_at_a_wall() {
    let book = spell_book(&[("shove", "range = 5; knockback = 30")]);
    let (mut sandbox, ann) = arena("", &[("combat.toml", &book)]);
    let post = sandbox.spawn(ann, "Post", [0.0, 2.0]);
    sandbox.cast(ann, "shove", post).unwrap();
    sandbox.advance(0.1);
    assert_eq!(sandbox.body(ann, post).position().truncate(), Vec2::new(0.0, 32.0));

    sandbox.transfer(ann, ZoneId(0), Entrance::Spawn);
    let post = sandbox.spawn(ann, "Post", [5.5, 6.5]);
    sandbox.cast(ann, "shove", post).unwrap();
    sandbox.advance(0.1);
    let (place, view) = (sandbox.body(ann, post).position(), sandbox.view(ann).0);
    assert!(
        place.x > 2.0 && place.x < 5.5 && view.scene().zone().terrain.is_open(place),
        "{place}"
    );
}

#[test]
fn shields_absorb_buffs_stack_and_a_dispel_ends_the_right_ones() {
    let (mut sandbox, ann, bob) = duel(&[
        ("ward", "shield = { amount = 10, seconds = 60 }"),
        ("jab", "range = 5; damage = 7"),
        ("sap", "range = 5; buff = { attack = -1 }; buff_seconds = 60; max_stacks = 3"),
        ("doom", "range = 5; buff = { mana = -1 }; buff_seconds = 60; dispellable = false"),
        ("cleanse", "dispel = 9"),
        ("purge", "range = 5; dispel = 9; harmful = true"),
    ]);
    let effects = |sandbox: &mut Sandbox| {
        sandbox.advance(0.02);
        let all = sandbox.status(ann, sandbox.me(bob)).effects.into_iter();
        let mut all: Vec<_> =
            all.map(|it| format!("{} {} {}", it.name, it.stacks, it.amount)).collect();
        all.sort();
        all
    };
    sandbox.cast_on(bob, "ward", bob).unwrap();
    for spell in ["jab", "sap", "sap", "sap", "sap", "doom"] {
        sandbox.cast_on(ann, spell, bob).unwrap();
    }
    assert_eq!(effects(&mut sandbox), ["doom 1 0", "sap 3 0", "ward 1 3"]);
    assert_eq!((sandbox.own_wounds(bob), sandbox.sheet(bob).stats["attack"]), (0, -1));
    sandbox.cast_on(bob, "cleanse", bob).unwrap();
    assert_eq!(effects(&mut sandbox), ["doom 1 0", "ward 1 3"]);
    sandbox.cast_on(ann, "jab", bob).unwrap();
    assert_eq!((sandbox.own_wounds(bob), effects(&mut sandbox)), (4, vec!["doom 1 0".into()]));
    sandbox.cast_on(bob, "ward", bob).unwrap();
    sandbox.cast_on(ann, "purge", bob).unwrap();
    assert_eq!(effects(&mut sandbox), ["doom 1 0"]);
}

#[test]
fn a_typed_hit_meets_resistance_in_place_of_armour() {
    let book = spell_book(&[
        ("flame", "range = 5; damage = 100; damage_type = 'fire'"),
        ("chill", "range = 5; damage = 100; damage_type = 'frost'"),
        ("rock", "range = 5; damage = 100"),
    ]);
    let imp = "[npc.Imp]\nhostile = true\nstats = { health = 999, armour = 20, resist_fire = 75, resist_frost = -50 }";
    let files = [
        ("combat.toml", "damage_types = ['fire', 'frost']"),
        ("combat.toml", &book),
        ("npcs.toml", imp),
    ];
    let (mut sandbox, ann) = arena("", &files);
    let imp = sandbox.spawn(ann, "Imp", [1.0, 0.0]);
    for spell in ["flame", "chill", "rock"] {
        sandbox.cast(ann, spell, imp).unwrap();
    }
    sandbox.advance(0.1);
    assert_eq!(sandbox.hits(ann), [25, 150, 50]);
}

const BOMB: u32 = 9;

#[test]
fn an_item_casts_as_a_player_does_and_is_spent_only_if_that_works() {
    let items = "template_id,name,max_stack,usable,effect_type,effect_value,spell
        1,Potion,12,1,1,30,\n2,Ore,50,0,0,0,\n3,Sword,1,0,0,0,\n4,A,1,0,0,0,\n5,B,1,0,0,0,\n6,C,1,0,0,0,
        9,Bomb,9,1,0,0,blast";
    let book = spell_book(&[("spark", "range = 5; damage = 1; shared_cooldowns = { fire = 3 }")])
        + "[spell.blast]\ncast_seconds = 1\nrange = 5\ndamage = 20\nshared_cooldowns = { fire = 5 }";
    let (mut sandbox, ann) =
        arena("items.columns = ['spell']", &[("items.csv", items), ("combat.toml", &book)]);
    let (near, far) =
        (sandbox.spawn(ann, "Post", [2.0, 0.0]), sandbox.spawn(ann, "Post", [9.0, 0.0]));
    sandbox.give(ann, Exchange::new("test").give(BOMB, 2));
    let throw = |sandbox: &mut Sandbox, at: EntityId| {
        let InventoryItem { item_instance_id, slot_index, .. } = sandbox.stack_of(ann, BOMB);
        sandbox.try_to(
            ann,
            CInventoryUseReq {
                item_instance_id,
                slot_index,
                entity_id: at.number(),
                ..Default::default()
            },
        )
    };
    assert_eq!(sandbox.cast(ann, "blast", near), Err(ErrorCode::UnknownSpell));
    assert_eq!(throw(&mut sandbox, far), Err(ErrorCode::OutOfRange));
    throw(&mut sandbox, near).unwrap();
    sandbox.act(ann, Action::MoveTo([0.0, 1.0])).unwrap();
    sandbox.advance(2.0);
    assert_eq!((sandbox.count(ann, BOMB), sandbox.wounds(ann, near)), (2, 0));

    throw(&mut sandbox, near).unwrap();
    sandbox.advance(1.1);
    assert_eq!((sandbox.count(ann, BOMB), sandbox.wounds(ann, near)), (1, 20));
    assert_eq!(sandbox.cast(ann, "spark", near), Err(ErrorCode::Cooldown));
    sandbox.advance(5.0);
    sandbox.cast(ann, "spark", near).unwrap();
    assert_eq!(throw(&mut sandbox, near), Err(ErrorCode::Cooldown));

    // Getting rid of the item in mid-cast gets no spell for nothing.
    sandbox.advance(3.0);
    throw(&mut sandbox, near).unwrap();
    sandbox.give(ann, Exchange::new("test").take(BOMB, 1));
    sandbox.advance(2.0);
    assert_eq!(sandbox.wounds(ann, near), 21);
}

#[test]
fn a_wand_casts_from_the_hand_again_and_again() {
    const WAND: u32 = 9;
    let items = "template_id,name,max_stack,usable,effect_type,effect_value,slot,spell
        1,Potion,12,1,1,30,,\n2,Ore,50,0,0,0,,\n3,Sword,1,0,0,0,,\n4,A,1,0,0,0,,\n5,B,1,0,0,0,,\n6,C,1,0,0,0,,
        9,Wand,1,1,0,0,hand,ray";
    for seconds in [0, 1] {
        let ray = format!(
            "[spell.ray]\nrange = 5\ndamage = 3\nkeeps_item = true\ncooldown_seconds = 2\ncast_seconds = {seconds}"
        );
        let (mut sandbox, ann) =
            arena("items.columns = ['spell']", &[("items.csv", items), ("combat.toml", &ray)]);
        let post = sandbox.spawn(ann, "Post", [2.0, 0.0]);
        sandbox.wield(ann, WAND);
        let item_instance_id = sandbox.bag(ann).equipment[0].item_instance_id;
        let wave =
            CInventoryUseReq { item_instance_id, entity_id: post.number(), ..Default::default() };
        for expected in [Ok(()), Err(ErrorCode::Cooldown), Ok(())] {
            assert_eq!(sandbox.try_to(ann, wave.clone()), expected);
            sandbox.advance(1.6);
        }
        assert_eq!((sandbox.wounds(ann, post), sandbox.bag(ann).equipment.len()), (6, 1));
    }
}

#[test]
fn g1_no_logout_crossing_or_death_sheds_a_cooldown_or_a_curse() {
    for mishap in ["logout", "crossing", "death"] {
        let (mut sandbox, ann, bob) = duel(&[
            ("rare", "heal = 1; mana = 15; cooldown_seconds = 600"),
            ("curse", "range = 5; buff = { attack = -2 }; buff_seconds = 300"),
        ]);
        sandbox.cast_on(ann, "rare", ann).unwrap();
        sandbox.cast_on(bob, "curse", ann).unwrap();
        sandbox.advance(100.0);
        match mishap {
            "logout" => sandbox.relog(ann),
            "crossing" => sandbox.transfer(ann, ZoneId(0), Entrance::Spawn),
            _ => {
                sandbox.die(ann);
                sandbox.call(ann, CRespawnReq {}).unwrap();
            }
        }
        for (seconds, attack) in [(195.0, 0), (10.0, 2), (290.0, 2)] {
            sandbox.advance(seconds);
            assert_eq!(sandbox.cast_on(ann, "rare", ann), Err(ErrorCode::Cooldown), "{mishap}");
            assert_eq!(
                sandbox.sheet(ann).stats.get("attack").copied().unwrap_or(0),
                attack,
                "{mishap}"
            );
        }
        sandbox.advance(6.0);
        // A respawn gives mana back, as it does health.
        let expected = if mishap == "death" { Ok(()) } else { Err(ErrorCode::NoMana) };
        assert_eq!(sandbox.cast_on(ann, "rare", ann), expected, "{mishap}");
    }
}

#[test]
fn g1_swapping_a_weapon_or_logging_out_does_not_hurry_the_next_blow() {
    let (mut sandbox, ann) = field("{ class = 'npc', npc = 'Anvil', at = [1, 0] }");
    sandbox.wield(ann, BOW);
    let strike = |sandbox: &mut Sandbox| {
        sandbox.act(ann, Action::Strike(sandbox.all_named(ann, "Anvil")[0]))
    };
    strike(&mut sandbox).unwrap();
    sandbox.wield(ann, GREATSWORD);
    assert_eq!(strike(&mut sandbox), Err(ErrorCode::Cooldown));
    sandbox.relog(ann);
    assert_eq!(strike(&mut sandbox), Err(ErrorCode::Cooldown));
    sandbox.advance(2.1);
    strike(&mut sandbox).unwrap();
}
