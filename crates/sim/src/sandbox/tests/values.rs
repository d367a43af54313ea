//! Values of the world's files that are easy to pass over.

use alloc::sync::Arc;

use super::*;

/// Ann in a field with `objects`, in the test world with each of `edits` made to one of its files.
fn edited(objects: &str, edits: &[(&str, &str, &str)]) -> (Sandbox, Player) {
    let folder = write_world(&format!(
        "characters.start_zone = 'field'\nzone = [{{ name = 'field', object = [{objects}] }}]"
    ));
    for (file, old, new) in edits {
        let path = folder.path().join(file);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{old}");
        std::fs::write(path, text.replacen(old, new, 1)).unwrap();
    }
    let mut sandbox = Sandbox::new(&Extensions::default(), test_worlds::load(folder.path()), 1);
    let player = sandbox.join("Ann");
    (sandbox, player)
}

fn deaths(sandbox: &mut Sandbox, player: Player) -> usize {
    let is_death =
        |push: &_| matches!(push, ServerMessage::Notice(it) if it.kind() == NoticeKind::Died);
    sandbox.pushes(player).into_iter().filter(is_death).count()
}

#[test]
fn w8_negative_regeneration_drains_from_full_and_kills_once() {
    let drain = "[base]\nhealth_regen = -10\nmana_regen = -3";
    let (mut sandbox, ann) = edited("", &[("combat.toml", "[base]", drain)]);
    let me = sandbox.view(ann).1;
    let state = |sandbox: &mut Sandbox| (sandbox.body(ann, me).health(), sandbox.sheet(ann).mana);
    sandbox.advance(3.0);
    assert_eq!(state(&mut sandbox), (70, 11));
    sandbox.advance(12.0);
    assert_eq!((state(&mut sandbox), deaths(&mut sandbox, ann)), ((0, 0), 1));
    sandbox.call(ann, CRespawnReq {}).unwrap();
    assert_eq!(state(&mut sandbox), (100, 20));
}

#[test]
fn w8_drained_mana_leaves_no_debt() {
    let curse = "[spell.curse]\nlevel = 1\nbuff = { mana_regen = -1000, attack = 1 }\nbuff_seconds = 3\n[base]\nmana_regen = 5";
    let (mut sandbox, ann) = edited("", &[("combat.toml", "[base]", curse)]);
    let target = sandbox.view(ann).1;
    sandbox.act(ann, Action::Cast { spell: "curse".into(), target }).unwrap();
    sandbox.advance(2.0);
    assert_eq!(sandbox.sheet(ann).mana, 0);
    sandbox.advance(6.0);
    assert_eq!(sandbox.sheet(ann).mana, 20);
}

#[test]
fn w8_poison_kills_an_npc_and_its_caster_is_rewarded() {
    let poison = "buff = { health_regen = -6 }\nbuff_seconds = 9";
    let dummy = "{ class = 'npc', npc = 'Dummy', at = [5, 0] }";
    let (mut sandbox, ann) = edited(dummy, &[("combat.toml", "damage = 7", poison)]);
    let target = sandbox.all_named(ann, "Dummy")[0];
    sandbox.act(ann, Action::Cast { spell: "bolt".into(), target }).unwrap();
    sandbox.advance(2.0);
    assert_eq!(sandbox.body(ann, target).health(), 8);
    sandbox.advance(3.0);
    assert_eq!((sandbox.sheet(ann).experience, deaths(&mut sandbox, ann)), (60, 1));
}

#[test]
fn w8_a_vendor_a_bank_or_a_chest_with_no_name_takes_its_own() {
    let (sandbox, ann) = field(
        "{ class = 'vendor', vendor = 'shop', at = [1, 0] }, { class = 'bank', at = [2, 0] },
         { class = 'chest', loot = 'chest', name = ' ', at = [3, 0] },
         { class = 'vendor', vendor = 'shop', name = 'Bo', at = [4, 0] }",
    );
    let counts = ["shop", "Bank", "Chest", "Bo", ""].map(|name| sandbox.all_named(ann, name).len());
    assert_eq!(counts, [1, 1, 1, 1, 0]);
}

#[test]
fn w8_an_upgrade_raises_the_stats_that_its_step_lists_or_else_all() {
    for (step, expected) in [("bonus = 2", [11, 9]), ("bonus = 2\nstats = ['attack']", [11, 7])] {
        let edits = [
            ("items.csv", "stat_attack_max", "stat_attack_max,stat_weight"),
            ("items.csv", "20,9,", "20,9,,7"),
            ("recipes.toml", "bonus = 2", step),
        ];
        let (mut sandbox, ann) = edited("", &edits);
        sandbox.give(ann, Exchange::new("test").give(GREATSWORD, 1));
        let sword = |sandbox: &mut Sandbox| {
            sandbox.bag(ann).items.into_iter().find(|it| it.template_id == GREATSWORD).unwrap()
        };
        let item_instance_id = sword(&mut sandbox).item_instance_id;
        sandbox.operate(ann, CUpgradeReq { item_instance_id, ..Default::default() }).unwrap();
        let stats = sword(&mut sandbox).stats;
        assert_eq!([stats["attack"], stats["weight"]], expected);
    }
}

#[test]
fn w6_zones_share_a_map_but_not_their_own_objects_or_legends() {
    let folder = write_world(
        "zone = [{ name = 'twin', map = './WEST.tmx', object = [{ class = 'bank', at = [9, 9] }] },
                 { name = 'open', map = 'west.tmx', legend = { wall = [] } }]",
    );
    let content = test_worlds::load(folder.path());
    let [west, twin, open] =
        ["west", "twin", "open"].map(|it| content.zone(content.zone_named(it).unwrap()));
    assert!(Arc::ptr_eq(&west.ground, &twin.ground));
    assert_eq!(twin.fixtures.len(), west.fixtures.len() + 1);
    assert_eq!([west, open].map(|zone| zone.terrain.tiles().unwrap().wall_count()), [12, 0]);
}
