//! Commits without a player, keyed instances and taxes, tested as a studio would: in Luau.

use super::*;
use crate::run_tests;

const WORLD: &str = "mail = {}
    guilds = {}
    leaderboards.Duels = { keep = 'sum' }
    [[zone]]
    name = 'home'
    size = [10, 10]
    instanced = true
    death_wear_percent = 0";

const SCRIPT: &str = r#"
    zone.on_message("commit", function(_, body)
        local order = json.decode(body)
        local verdict = zone.commit({
            reason = "duel",
            once = order.once,
            records = { { key = "champion", value = order.once, revision = order.revision } },
            scores = { Duels = { [1] = 3, [2] = -1, [99] = 5 } },
            mail = { to = "Ann", pay = 7 },
        })
        return verdict.code or (if verdict.duplicate then "again" else "done")
    end)
    zone.on_message("ladder", function()
        local lines = {}
        for _, placing in zone.leaderboard("Duels") do
            table.insert(lines, `{placing.name} {placing.score}`)
        end
        return table.concat(lines, ", ")
    end)
    zone.on_message("find", function(me, name)
        local sought = tonumber(name) or name
        local found = zone.character(sought) or zone.guild(sought)
        return found and `{found.name} {found.character_id or found.guild_id}`
    end)
    zone.on_message("long", function(me, what)
        local long = string.rep("x", 100000)
        if what == "to" then return zone.mail({ to = long, once = "k" }).code end
        return tostring(select(2, pcall(me.exchange, me, { reason = "r", once = long })))
    end)
    zone.on("defeated", function(event)
        event.earner:set_state("beat", event.npc.name)
    end)
    local left
    zone.on("leaving", function(event) left = event.player end)
    zone.on_message("who left", function() return `{left.exists} {left.character_id}` end)
"#;

const HELPERS: &str = r#"return {
    money = function(player) return player:look(function(me) return me.money end) end,
    letters = function(player) return #(player:request("C_MailListReq").letters or {}) end,
    home = function(player, key)
        player:look(function(me) zone.join_instance({ me }, "home", key) end)
        return player:look(function() return `{zone.key} {#zone.players()}` end)
    end,
}"#;

fn passes(test: &str) {
    let text = format!(
        "local kit = require('./lib/kit')
        test('it', function() local ann, bob = world.join('Ann'), world.join('Bob') {test}\nend)"
    );
    let (content, modules) =
        (content(WORLD, &[(MAIN, SCRIPT)]), [("tests/lib/kit.luau".into(), HELPERS.into())]);
    let outcomes =
        run_tests(&Luau::alone(), &content, ("tests/it.luau", &text), &modules, |_| true);
    assert_eq!(Vec::from_iter(outcomes.into_iter().map(|it| it.errors)), [[""; 0]]);
}

#[test]
fn a_commit_without_a_player_is_made_whole_and_once() {
    passes(
        "bob:log_out()
        assert(ann:send('commit', { once = 'a', revision = 1 }) == 'REVISION_MISMATCH')
        world.fail_commits(1, 'BUSY')
        assert(ann:send('commit', { once = 'a', revision = 0 }) == 'BUSY')
        assert(ann:send('ladder') == '' and kit.letters(ann) == 0 and not world.record('champion'))
        world.fail_commits(1, 'OUTCOME_UNKNOWN')
        assert(ann:send('commit', { once = 'a', revision = 0 }) == 'OUTCOME_UNKNOWN')
        world.restart()
        ann:log_in()
        assert(ann:send('commit', { once = 'a', revision = 0 }) == 'again')
        assert(ann:send('commit', { once = 'b', revision = 1 }) == 'done')
        assert(ann:send('ladder') == 'Ann 6, Bob -2' and kit.letters(ann) == 2)
        assert(world.record('champion') == 'b')",
    );
}

#[test]
fn one_key_is_one_instance_and_a_login_gets_none() {
    passes(
        "assert(kit.home(ann, 'house 1') == 'house 1 1')
        assert(kit.home(bob, 'house 2') == 'house 2 1')
        assert(kit.home(bob, 'house 1') == 'house 1 2')
        bob:relog()
        assert(bob:look(function() return zone.name == 'home' and zone.key == nil end))
        assert(ann:send('who left') == 'false 2')
        assert(not pcall(kit.home, ann, ''))",
    );
}

#[test]
fn a_tax_is_shown_and_paid_with_the_purchase_and_outlasts_no_guild() {
    passes(
        "assert(bob:request('C_GuildCreateReq', { name = 'Owls' }))
        local owls = bob:look(function(me) return me.guild_id end)
        assert(ann:send('find', 'OWLS') == `Owls {owls}` and ann:send('find', `{owls}`) == `Owls {owls}`)
        local vendor = ann:look(function()
            zone.set_tax(owls, 10)
            return zone.named('Vendor')[1].id
        end)
        assert(ann:request('C_VendorOpenReq', { entityId = vendor }).wares[1].price == 6)
        local function buy(maxPrice)
            local order = { entityId = vendor, templateId = 1, quantity = 2, maxPrice = maxPrice }
            return select(3, ann:request('C_BuyReq', order))
        end
        assert(buy(5) == 'PRICE_CHANGED' and buy(6) == nil and kit.money(ann) == 88)
        assert(tonumber(bob:request('C_GuildVaultReq').money) == 2)

        assert(bob:request('C_GuildLeaveReq') and bob:request('C_GuildCreateReq', { name = 'Owls' }))
        assert(buy(6) == nil and kit.money(ann) == 76)
        assert(tonumber(bob:request('C_GuildVaultReq').money or 0) == 0)
        assert(ann:send('find', `{owls}`) == '' and ann:send('find', 'bob') == 'Bob 2')
        ann:look(function() zone.set_tax(nil) end)
        assert(buy(5) == nil and not pcall(ann.look, ann, function() zone.set_tax(owls, 101) end))",
    );
}

#[test]
fn a_restart_keeps_only_what_is_stored() {
    passes(
        "local before = world.utc
        assert(ann:grant({ pay = 5, give = { [2] = 1 } }))
        assert(select(3, ann:grant({ give = { [3] = 100 } })) == 'NO_ROOM')
        ann:look(function(me) me:set_state('unsaved', 'yes') end)
        bob:go_to_layer('west', 3)
        assert(bob:look(function() return zone.layer == 3 and #zone.players() == 1 end))
        world.restart(60)
        assert(world.utc == before + 60 and not pcall(kit.money, ann))
        ann:log_in()
        assert(kit.money(ann) == 105 and ann:look(function(me) return not me:get_state('unsaved') end))
        assert(ann:request('C_LogoutReq') and not pcall(kit.money, ann))",
    );
}

#[test]
fn a_defeat_names_its_earner_and_a_zone_can_spare_the_gear_of_its_dead() {
    passes(
        "ann:look(function(me)
            local dummy = zone.spawn('Dummy', me.position)
            assert(me:can_reach(dummy))
            dummy:hurt(1000, me)
        end)
        assert(ann:look(function(me) return me:get_state('beat') end) == 'Dummy')
        local function wear(player)
            local sword = player:look(function(me) return me:items()[3].id end)
            assert(player:request('C_EquipReq', { itemInstanceId = sword }))
            player:look(function(me) me:hurt(1000) end)
            return player:look(function(me) return select(2, next(me:equipment())).durability end)
        end
        kit.home(bob, 'ring')
        assert(wear(ann) == 36 and wear(bob) == 40)",
    );
}

#[test]
fn a_huge_name_or_key_is_refused_before_it_waits() {
    passes(
        "assert(ann:send('long', 'to') == 'NO_SUCH_CHARACTER')
        assert(string.find(ann:send('long', 'once'), 'at most 200 bytes'))",
    );
}
