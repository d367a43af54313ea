use super::*;
use crate::{check, run_tests};

#[test]
fn a_check_names_the_file_and_the_line_of_each_kind_of_mistake() {
    for (script, words) in [
        ("\nlocal x = = 1", "main.luau:2"),
        ("\n\nlocal function later() zone.on('enterd', print) end", "main.luau:3"),
        ("zone.on('enterd', print)", "entered"),
        ("zone.allow('protal', print)", "portal"),
        ("\nzone.on('ent' .. 'erd', print)", "main.luau:2"),
        ("if zone.name == 'east' then\nrequire('./nothing') end", "main.luau:2"),
        ("\nwhile true do end", "main.luau:2"),
        ("zone.quest_command('kill COUNT NPC quietly', print)", "stock quest command"),
    ] {
        let problems = check(&content("", &[(MAIN, script)])).unwrap_err().to_string();
        assert!(problems.contains(words), "{script}: {problems}");
    }
}

#[test]
fn a_worlds_test_fails_by_its_own_error_or_a_scripts_and_each_has_a_new_world() {
    let script = "zone.on_message('pay', function(me) me:exchange({ reason = 'x', pay = 1 }) return me.money end)
        zone.on('dropped', function() error('oops') end)";
    let tests = "for _, name in { 'first', 'second' } do
            test(name, function() assert(world.join('Ann'):send('pay') == '101') end)
        end
        test('wrong', function() assert(world.join('Ann'):send('pay') == '5') end)
        test('script', function()
            local ann = world.join('Ann')
            local item = ann:request('C_InventorySnapshotReq').items[1]
            assert(ann:request('C_DropReq', { itemInstanceId = item.itemInstanceId, quantity = 1 }))
        end)
        test('endless', function() while true do end end)";
    let outcomes = run_tests(
        &Luau::alone(),
        &content("", &[(MAIN, script)]),
        ("tests/all.luau", tests),
        &[],
        |_| true,
    );
    let places = outcomes.iter().map(|outcome| {
        outcome.errors.first().map_or("", |error| error.split(": ").next().unwrap())
    });
    assert_eq!(
        Vec::from_iter(places),
        ["", "", "tests/all.luau:4", "scripts/main.luau:2", "tests/all.luau:10"]
    );
}
