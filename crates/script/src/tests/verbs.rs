use zoneline_proto::{CCatalogReq, CUseObjectReq};

use super::*;

#[test]
fn a_handler_waits_for_commits_and_time_and_tells_a_repeat_from_the_first() {
    let mut game = Game::new(&handler(
        "local result = me:exchange({ reason = 'shrine', take = { [1] = 1 }, pay = 50, once = 'shrine' })
        local waited = task.wait(2)
        return { repeated = result.duplicate, money = me.money, potions = me:count(1), waited = math.round(waited) }",
    ));
    assert_eq!(game.answer("run"), r#"{"money":150,"potions":9,"repeated":false,"waited":2}"#);
    game.world.relog(game.ann);
    assert_eq!(game.answer("run"), r#"{"money":150,"potions":9,"repeated":true,"waited":2}"#);
}

#[test]
fn a_refusal_an_error_and_an_unknown_kind_each_have_their_code() {
    let mut game = Game::new(
        "zone.on_message('no', function() task.wait(1) refuse('not today') end)\nzone.on_message('bug', function(me)\nreturn me.helth end)",
    );
    let refusal = game.ask("no").unwrap_err();
    assert_eq!((refusal.code(), &*refusal.to_string()), (ErrorCode::RefusedByRules, "not today"));
    assert_eq!(game.errors(), [""; 0]);
    assert!(game.failure("bug").starts_with("scripts/main.luau:3: an entity has no field helth"));
    assert_eq!(game.ask("other").unwrap_err().code(), ErrorCode::UnknownOpcode);
}

#[test]
fn a_stale_record_stops_the_items_and_missing_items_stop_the_record() {
    let answer = run("
        local function claim(revision, take)
            return me:exchange({ reason = 'prize', give = { [5] = 1 }, take = take, records = { { key = 'k', value = 'Ann', revision = revision } } }).code or 'ok'
        end
        local lacking = claim(0, { [4] = 1 })
        assert(records.get('k') == nil)
        return { lacking ~= 'ok', claim(0), claim(0), me:count(5), records.get('k') }");
    assert_eq!(answer, r#"[true,"ok","REVISION_MISMATCH",1,"Ann",1]"#);
}

#[test]
fn an_exchange_between_two_players_is_whole_or_nothing() {
    let mut game = Game::new(&handler(
        "local bob = zone.named('Bob')[1]
        local function deal(price) return me:exchange({ reason = 'deal', partner = bob, send = { [2] = 2 }, receive_money = price }).ok end
        return { deal(101), deal(30), me:count(2), bob:count(2), me.money, bob.money }",
    ));
    game.world.join("Bob");
    assert_eq!(game.answer("run"), "[false,true,3,7,130,70]");
}

#[test]
fn a_misspelt_or_senseless_plan_is_an_error_and_moves_nothing() {
    for (plan, cause) in [
        ("reason = 'x', pay = 5, tkae = { [1] = 1 }", "take"),
        ("pay = 5", "reason"),
        ("reason = 'x', pay = -5", "whole number"),
        ("reason = 'x', pay = 0/0", "whole number"),
        ("reason = 'x', pay = 5, take = { [1] = 0.5 }", "whole number"),
    ] {
        let mut game = Game::new(&handler(&format!("me:exchange({{ {plan} }})")));
        let error = game.failure("run");
        assert!(error.contains(cause) && error.starts_with("scripts/main.luau:1"), "{error}");
        assert_eq!(game.world.inventory(game.ann).money, 100);
    }
}

#[test]
fn verbs_change_what_questions_say() {
    run("
        local dummy = zone.spawn('Dummy', 1, 0, 0)
        dummy:hurt(5) dummy:heal(2)
        assert(dummy.health == 17 and dummy.kind == 'npc' and me:is_enemy(dummy))
        me:set_team('red') dummy:set_team('red')
        assert(not me:is_enemy(dummy) and dummy.team == 'red')
        me:buff('zeal', { attack = 7 }, 1)
        assert(me:stat('attack') == 9 and me:has_buff('zeal'))
        task.wait(1.5)
        assert(me:stat('attack') == 2)
        me:give_experience(100) me:teach('fury') me:set_state('title', 5)
        assert(me.level == 2 and me:get_state('title') == '5')
        me:hurt(1e6) task.wait()
        assert(me.health == 0)
        me:revive() me:teleport(2, 3) task.wait()
        assert(me.health == me.max_health and me.position.y == 3)
        assert(#zone.within(0.5, 2, 3) == 1 and me:party()[1] == me and zone.entity(me.id) == me)

        local dog = zone.named('Dog')[1]
        dog:set_ai_state('home')
        assert(dog.ai_state == 'home')
        zone.set_spawner('kennel', false) task.wait(60)
        assert(#zone.named('Dog') == 0)
        zone.set_spawner('kennel', true)
        assert(#zone.named('Dog') == 1)
        assert(zone.drop_loot('chest', me, 1, 1).kind == 'loot' and zone.place_chest('chest', 'Box', 1, 2).name == 'Box')
        assert(zone.item(1).name == 'Potion' and zone.item(99) == nil)
        me:transfer('east')");
}

#[test]
fn one_that_has_left_is_still_named_and_is_never_its_successor() {
    let answer = run("
        local first = zone.spawn('Dummy', 1, 2)
        first:despawn()
        local second
        for _ = 1, 500 do
            task.wait(1)
            second = zone.spawn('Anvil', 3, 3)
            if second.id == first.id then break end
            second:despawn()
        end
        local _, why = pcall(first.hurt, first, 5)
        return { second.id == first.id, second == first, second.health, why ~= nil, first.exists, first.name, first.position.y }");
    assert_eq!(answer, r#"[true,false,100000,true,false,"Dummy",2]"#);
}

#[test]
fn a_lever_opens_a_door_that_was_a_wall_and_clients_hear_of_it() {
    let mut game = Game::new(&format!(
        "zone.on('object_used', function(event)
            zone.door(event.object.custom.opens):set_open(true)
            event.object:set_property('pulled', true)
        end)
        zone.on_message('lever', function() return zone.objects('Lever')[1].id end) {}",
        handler("me:move_to(9, 0) task.wait(2) return me.position.x > 6")
    ));
    assert_eq!(game.answer("run"), "false");
    game.world.with_zone(game.ann, |zone, me| zone.teleport(me, [0.0, 0.0])).unwrap();
    game.world.advance(0.1);
    let entity_id = game.answer("lever").parse().unwrap();
    game.world.call(game.ann, CUseObjectReq { entity_id }).unwrap();
    assert_eq!(game.answer("run"), "true");
    let pushes = game.world.pushes(game.ann);
    assert!(pushes.iter().any(
        |push| matches!(push, ServerMessage::DoorChanged(door) if door.open && door.name == "gate")
    ));
    let pulled = game
        .world
        .with_zone(game.ann, |zone, _| zone.property(entity_id.into(), "pulled").map(String::from));
    assert_eq!(pulled.unwrap(), "true");
}

#[test]
fn events_come_in_order_for_logins_regions_and_deaths() {
    let mut game = Game::new(&format!(
        "local log = {{}}
        for _, name in {{ 'opened', 'logged_in', 'entered', 'region_entered', 'region_left', 'died', 'killed', 'leaving', 'logged_out' }} do
            zone.on(name, function() table.insert(log, name) end)
        end
        zone.on_message('log', function() return table.concat(log, ' ') end) {}",
        handler("me:move_to(-9, 0) task.wait(1) zone.spawn('Dummy', -9, 1):hurt(99, me)")
    ));
    game.answer("run");
    game.world.relog(game.ann);
    assert_eq!(
        game.answer("log"),
        "opened logged_in entered region_entered region_left died killed leaving logged_out logged_in entered"
    );
}

#[test]
fn timers_and_schedules_ring_in_a_layer_that_nobody_is_in() {
    let mut game = Game::new(
        "if zone.name == 'east' then
            task.delay(30, zone.publish, 'news', 'delayed')
            task.cancel(task.delay(31, zone.publish, 'news', 'cancelled'))
            task.schedule('*/2 * * * *', function() zone.publish('news', os.date('%H:%M')) end)
        end
        zone.subscribe('news', function(body) for _, player in zone.players() do player:send(body) end end)",
    );
    game.world.advance(250.0);
    assert_eq!(game.heard(), ["delayed", "00:02", "00:04"]);
}

#[test]
fn scripts_add_behaviours_item_effects_quest_commands_and_a_damage_formula() {
    let script = "
        zone.behaviour('bow', function(npc) npc:set_property('bowed', 1) return true end)
        zone.item_effect(100, function(player, value) player:set_state('tasted', value) end)
        zone.quest_command('taste COUNT', function(player, step) return player:get_state('tasted') == tostring(step.numbers[1]) end)
        zone.damage(function(hit) return if hit.target.custom.colour == 'red' then 11 else nil end)
        zone.on_message('begin', function(me) assert(me:start_quest('sip')) task.wait(1) return (me:quest('sip')) end)
        zone.on_message('end', function(me)
            local imp = zone.spawn('Imp', 1, 0)
            task.wait(1) assert(me:strike(imp)) task.wait(1)
            return { imp.health, imp:get_property('bowed'), imp.ai_state, imp.custom.secret, zone.item(1).custom.secret, (me:quest('sip')) }
        end)";
    let npcs = "npc.Dog = {}
        npc.Imp = { hostile = true, ai = 'imp', stats = { health = 50 }, custom = { colour = 'red', secret = 7 } }
        ai.imp = { start = 'a', states = { a = { do = 'bow', on = { done = 'b' } }, b = { do = 'idle' } } }
        npc.Dummy = {}";
    let items = include_str!("../../../../tests/world/files/items.csv").replace('\n', ",,\n");
    let items = items
        .replacen(",,\n", ",Custom Colour,custom_secret\n", 1)
        .replace("1,1,30,,,,2,,,,", "1,100,30,,,,2,,,blue,hush");
    let files = [
        (MAIN, script),
        ("npcs.toml", npcs),
        ("items.csv", &items),
        ("quests/sip.xmq", "taste 30"),
    ];
    let mut game = Game::with(YARD, &files);
    assert_eq!(game.answer("begin"), "active");
    let item_instance_id = super::vetoes::bag(&mut game)[0];
    game.world
        .operate(
            game.ann,
            zoneline_proto::CInventoryUseReq { item_instance_id, ..Default::default() },
        )
        .unwrap();
    assert_eq!(game.answer("end"), r#"[39,"1","b","7","hush","finished"]"#);
    let public = game.world.call(game.ann, CCatalogReq {}).unwrap().templates.remove(0).custom;
    assert_eq!(Vec::from_iter(public), [("colour".into(), "blue".into())]);
}

#[test]
fn a_nodes_scripts_refuse_names_choose_a_class_and_answer_calls() {
    let hooks = "
        server.allow_name(function(name) return not string.find(name:lower(), 'admin'), 'that name is taken' end)
        server.on_create_character(function(new, payload)
            if payload == 'mage' then
                new.stats.mana, new.items, new.zone, new.state.class = 80, { [5] = 1 }, 'east', payload
            elseif payload ~= '' then refuse('no such class') end
        end)
        server.on_call('double', function(text) return { tonumber(text) * 2 } end)";
    let script = handler(
        "return { zone.name, me:stat('mana'), me:count(1), me:count(5), me:get_state('class') }",
    );
    let mut game = Game::with(YARD, &[("scripts/server/hooks.luau", hooks), (MAIN, &script)]);
    assert_eq!(
        game.world.join_with("BigAdmin", b"").unwrap_err().to_string(),
        "that name is taken"
    );
    assert_eq!(game.world.join_with("Bob", b"king").unwrap_err().code(), ErrorCode::RefusedByRules);
    game.ann = game.world.join_with("Bob", b"mage").unwrap();
    game.world.relog(game.ann);
    assert_eq!(game.answer("run"), r#"["east",100,0,1,"mage"]"#);
    assert_eq!(game.world.admin_call("double", "21").unwrap(), "[42]");
}

#[test]
fn a_module_runs_once_and_a_ring_of_them_is_named() {
    let script = format!(
        "{} zone.on_message('ring', function() require('lib/ring') end)",
        handler("return require('./lib/count')() + require('lib/count')()")
    );
    let count = "local n = 0 return function() n += 1 return n end";
    let mut game = Game::with(
        YARD,
        &[
            (MAIN, &script),
            ("scripts/lib/count.luau", count),
            ("scripts/lib/ring.luau", "return require('./ring')"),
        ],
    );
    assert_eq!(game.answer("run"), "3");
    assert!(game.failure("ring").contains("still loading"));
}

#[test]
fn a_common_slip_is_named_with_its_call_and_is_caught_as_a_string() {
    for (slip, words) in [
        ("zone.spawn('Ratt', 1, 2)", r#"spawn("Ratt", 1, 2): npcs.toml has no such NPC"#),
        ("me.tell('hi')", "a method is called with `:`"),
        ("zone:announce('hi')", "call it with `.`"),
        ("task:wait(1)", "call it with `.`"),
        ("zone.anounce('hi')", "no field or function anounce"),
        ("zone.name = 'x'", "cannot be assigned"),
        ("me.health = 5", "use its verbs"),
        ("me:move_to({ 1, 2 })", "`x` and `y`"),
        ("me:buff('b', { attack = 1.5 }, 1)", "a whole number"),
        ("zone.spawn('Dummy', 1, 1):exchange({ reason = 'x' })", "it is no player"),
    ] {
        let caught = run(&format!("local _, why = pcall(function() {slip} end) return '' .. why"));
        assert!(caught.starts_with("scripts/main.luau:1: ") && caught.contains(words), "{caught}");
    }
}

#[test]
fn a_quest_that_another_advances_skips_no_further_step() {
    let script =
        "zone.quest_command('nudge', function(player) player:advance_quest('a') return true end)"
            .to_owned()
            + &handler("me:start_quest('a') task.wait(1) return { me:quest('a') }");
    let files = [
        (MAIN, &*script),
        ("quests/a.xmq", "start_quest b then hand_in 2 Shield then kill 1 Dog"),
        ("quests/b.xmq", "nudge"),
    ];
    assert_eq!(Game::with(YARD, &files).answer("run"), r#"["active",1,0]"#);
}
