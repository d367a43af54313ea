use zoneline_proto::c_act_req::Action;
use zoneline_proto::*;
use zoneline_test_world::{PORTAL, START};

use super::*;

pub(super) fn bag(game: &mut Game) -> Vec<u64> {
    let items = game.world.call(game.ann, CInventorySnapshotReq {}).unwrap().items;
    items.iter().map(|item| item.item_instance_id).collect()
}

/// In `west`.
fn refusing(what: &str) -> Game {
    Game::with(
        "",
        &[(MAIN, &format!("zone.allow('{what}', function() return false, 'no {what}' end)"))],
    )
}

fn place(game: &mut Game) -> (String, [f32; 2]) {
    game.world.with_zone(game.ann, |zone, me| (zone.name().into(), zone.position(me).unwrap()))
}

fn ways_to_walk_east() -> [ClientMessage; 4] {
    let act = |action| ClientMessage::ActReq(CActReq { action: Some(action) });
    let [x, y] = PORTAL;
    [
        ClientMessage::SteerInput(CSteerInput {
            sequence: 1,
            visit: 1,
            throttle: 1.0,
            ..Default::default()
        }),
        ClientMessage::MoveToInput(CMoveToInput { sequence: 1, visit: 1, x, y }),
        act(Action::MoveTo(Point { x, y, z: None })),
        act(Action::UsePortal("east".into())),
    ]
}

#[test]
fn g8_a_veto_on_moving_or_on_a_portal_holds_by_every_way() {
    for what in ["move", "portal", "craft"] {
        for way in ways_to_walk_east() {
            let (mut game, named) = (refusing(what), format!("{what} {way:?}"));
            game.world.send(game.ann, way);
            game.world.advance(2.0);
            let (zone, position) = place(&mut game);
            assert_eq!(zone == "west", what != "craft", "{named}");
            assert!(what != "move" || position == START, "{named}");
        }
    }
}

#[test]
fn each_veto_on_items_refuses_its_own_request_and_no_other() {
    let all = ["use", "equip", "buy", "sell", "craft", "drop", "destroy", "loot", "trade"];
    for (vetoed, tried) in all.into_iter().flat_map(|one| [(one, one), ("respawn", one)]) {
        let mut game = refusing(vetoed);
        game.world.join("Bob");
        game.world.advance(0.1);
        let ([potion, _, sword], ann) = (bag(&mut game).try_into().unwrap(), game.ann);
        let [vendor, chest, bob] = game.world.with_zone(ann, |zone, me| {
            zone.hurt(me, 1, None).unwrap();
            ["Vendor", "Chest", "Bob"].map(|name| zone.named(name)[0].into())
        });
        macro_rules! operate {
            ($request:ident { $($field:ident: $value:expr),* }) => {
                game.world.operate(ann, $request { $($field: $value,)* ..Default::default() }).map(drop)
            };
        }
        let result = match tried {
            "use" => operate!(CInventoryUseReq { item_instance_id: potion }),
            "equip" => operate!(CEquipReq { item_instance_id: sword }),
            "buy" => operate!(CBuyReq { entity_id: vendor, template_id: 1, quantity: 1 }),
            "sell" => {
                operate!(CSellReq { entity_id: vendor, item_instance_id: potion, quantity: 1 })
            }
            "craft" => operate!(CCraftReq { recipe: "sword".into() }),
            "drop" => operate!(CDropReq { item_instance_id: potion, quantity: 1 }),
            "destroy" => operate!(CDestroyReq { item_instance_id: potion, quantity: 1 }),
            "loot" => operate!(CTakeAllReq { entity_id: chest }),
            _ => game.world.call(ann, CTradeOpenReq { entity_id: bob }).map(drop),
        };
        let expected =
            (vetoed == tried).then(|| (ErrorCode::RefusedByRules, format!("no {tried}")));
        assert_eq!(
            result.err().map(|refusal| (refusal.code(), refusal.to_string())),
            expected,
            "{tried}"
        );
    }
}

#[test]
fn a_veto_on_attacks_stops_blows_spells_and_npcs() {
    let mut game = Game::new(&format!(
        "zone.allow('attack', function(_, details) return details.target == nil end) {}",
        handler(
            "local dog = zone.spawn('Dog', 1, 0)
            task.wait(0.1) me:strike(dog) task.wait(2) me:attack(dog) task.wait(2) me:cast('bolt', dog)
            dog:set_target(me) dog:set_ai_state('fight') task.wait(5)
            return { dog.health, me.max_health - me.health }"
        )
    ));
    assert_eq!(game.answer("run"), "[1000,0]");
}

#[test]
fn no_veto_is_asked_about_an_entity_that_is_not_there() {
    let script = "for what, field in { attack = 'target', cast = 'target', gather = 'node' } do
        zone.allow(what, function(_, details) return details[field].position.x ~= nil end)
    end";
    let spells = "spell.nova = { level = 1, radius = 3, damage = 5 }
        spell.bolt = { level = 1, range = 9, damage = 5 }";
    let mut game = Game::with(YARD, &[(MAIN, script), ("combat.toml", spells)]);
    let cast = |spell: &str| Action::Cast(Cast { spell: spell.into(), entity_id: 9999, at: None });
    let mut act = |action| {
        let reply = game.world.call(game.ann, CActReq { action: Some(action) });
        reply.map(drop).map_err(|refusal| refusal.code())
    };
    for action in [Action::Attack(9999), Action::Strike(9999), Action::Gather(9999), cast("bolt")] {
        assert_eq!(act(action.clone()), Err(ErrorCode::NoSuchEntity), "{action:?}");
    }
    assert_eq!(act(cast("nova")), Ok(()));
    assert_eq!(game.errors().len(), 0);
}

#[test]
fn a_veto_that_fails_waits_or_acts_refuses() {
    for body in ["error('oops')", "task.wait(1)", "me:hurt(1)", "while true do end"] {
        let mut game = Game::new(&format!("zone.allow('craft', function(me) {body} end)"));
        let refusal = game
            .world
            .operate(game.ann, CCraftReq { recipe: "sword".into(), ..Default::default() });
        assert_eq!(refusal.unwrap_err().code(), ErrorCode::RefusedByRules, "{body}");
        assert_eq!(game.errors().len(), 1, "{body}");
    }
}

#[test]
fn a_veto_on_the_bank_holds_for_both_items_of_a_swap() {
    let mut game = Game::with(
        "",
        &[(
            MAIN,
            "zone.allow('bank', function(_, it) return it.template ~= 3 or nil, 'no swords' end)",
        )],
    );
    let ore = bag(&mut game)[1];
    let mut shift = |(from, source_slot), (to, destination_slot): (Container, _)| {
        let (source_container, destination_container) = (i32::from(from), to.into());
        let request = CInventoryMoveReq {
            item_instance_id: ore,
            quantity: 5,
            source_slot,
            destination_slot,
            source_container,
            destination_container,
            ..Default::default()
        };
        game.world.operate(game.ann, request).map(drop).map_err(|refusal| refusal.to_string())
    };
    assert_eq!(shift((Container::Bag, 1), (Container::Bank, 0)), Ok(()));
    assert_eq!(shift((Container::Bank, 0), (Container::Bag, 2)), Err("no swords".into()));
    assert_eq!(shift((Container::Bank, 0), (Container::Bag, 1)), Ok(()));
}

#[test]
fn an_area_spell_spares_only_those_whom_a_veto_shields() {
    let script = "zone.allow('attack', function(_, it) return it.target.name ~= 'Anvil' end)"
        .to_owned()
        + &handler(
            "local a, b = zone.spawn('Anvil', 1, 0), zone.spawn('Dummy', 0, 1) task.wait(0.1) assert(me:cast('nova')) return { a.health, b.health }",
        );
    let mut game = Game::with(
        YARD,
        &[(MAIN, &script), ("combat.toml", "spell.nova = { level = 1, radius = 3, damage = 5 }")],
    );
    assert_eq!(game.answer("run"), "[100000,15]");
}

#[test]
fn a_script_that_fails_as_a_layer_opens_leaves_the_others_vetoes() {
    let files = [
        ("scripts/a.luau", "error('oops')"),
        (MAIN, "zone.allow('craft', function() return false end)"),
    ];
    let mut game = Game::with("", &files);
    let craft = CCraftReq { recipe: "sword".into(), ..Default::default() };
    assert_eq!(game.world.operate(game.ann, craft).unwrap_err().code(), ErrorCode::RefusedByRules);
}
