use super::*;

const ALIVE: &str = "zone.on_message('alive', function() task.wait() return 'yes' end)";

#[test]
fn a_script_that_runs_away_is_stopped_and_the_layer_goes_on() {
    let ways = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(error, function() while true do end end) end",
        "local function f() pcall(f) pcall(f) end f()",
        "local function f() return 1 + f() end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "local t = setmetatable({}, { __index = function(t, k) return t[k] end }) return t.x",
        "local function f() string.gsub('a', 'a', f) end f()",
        "local t = {} while true do table.insert(t, string.rep('x', 1e6) .. #t) end",
        "return string.rep('x', 1e9)",
        "local s = 'x' while true do s ..= s end",
        "string.find(string.rep('a', 300), string.rep('a*', 20) .. 'b')",
        "local t = table.create(1e6, 1) while true do table.find(t, 2) end",
        "local t = {} t.t = t return t",
        "while true do zone.spawn('Dummy', 1, 1) end",
        "while true do me:send('x', string.rep('x', 1e5)) end",
        "while true do task.delay(100, print) end",
        "coroutine.yield()",
        "string.find(string.rep('a', 1.2e6), string.rep('a', 6e5) .. 'b', 1, true)",
        "for _ = 1, 200 do pcall(task.schedule, '0 0 31 2 *', print) end",
    ];
    for way in ways {
        let mut game = Game::new(&(handler(way) + ALIVE));
        assert!(game.failure("run").starts_with("scripts/main.luau"), "{way}");
        assert_eq!(game.answer("alive"), "yes", "{way}");
    }
}

#[test]
fn tasks_that_breed_or_hoard_over_time_are_ended_with_the_limits_name() {
    for (way, limit) in [
        (
            "local function f() task.wait() task.spawn(f) task.spawn(f) end task.spawn(f)",
            "script_tasks",
        ),
        (
            "task.spawn(function() local t = {} while task.wait() do table.insert(t, buffer.create(1e6)) end end)",
            "script_memory_bytes",
        ),
    ] {
        let mut game = Game::new(&(handler(way) + ALIVE));
        game.ask("run").unwrap();
        game.world.advance(5.0);
        assert!(game.errors().iter().any(|error| error.contains(limit)), "{way}");
        assert_eq!(game.answer("alive"), "yes", "{way}");
    }
}

#[test]
fn handlers_that_cause_their_own_events_do_not_hold_the_tick() {
    let script =
        "zone.on('door_changed', function(event) zone.door('gate'):set_open(not event.open) end)";
    let mut game = Game::new(&(handler("zone.door('gate'):set_open(true)") + script + ALIVE));
    game.ask("run").unwrap();
    game.world.advance(0.1);
    assert_eq!(game.ask("alive").unwrap(), "yes");
}

#[test]
fn what_a_tick_has_no_steps_for_runs_later_in_order() {
    let answer = run("
        local order, times, count = {}, {}, 0
        for index = 1, 9 do
            task.delay(0, function()
                for _ = 1, 400000 do end
                table.insert(order, index)
                count += if times[zone.time] then 0 else 1
                times[zone.time] = true
            end)
        end
        task.wait(1)
        return table.concat(order) .. ' in ' .. count");
    assert_eq!(answer, "123456789 in 3");
}

#[test]
fn nothing_reaches_outside_and_chance_and_time_come_from_the_layer() {
    let absent = "return { io == nil, os.execute == nil, os.getenv == nil, loadstring == nil, getfenv == nil, (pcall(require, '../world.toml')) }";
    assert_eq!(run(absent), "[true,true,true,true,true,false]");
    let roll = "return { math.random(1e9), os.clock(), os.time() }";
    assert_eq!(run(roll), run(roll));
}

#[test]
fn a_leaving_player_is_heard_of_in_time_however_busy_the_tick_is() {
    let script = "zone.on('leaving', function(event) event.player:set_state('seen', 'yes') end)
        zone.on_message('seen', function(me) return me:get_state('seen') end)";
    let busy =
        handler("for _ = 1, 9 do task.delay(0, function() for _ = 1, 400000 do end end) end");
    let mut game = Game::new(&(busy + script));
    game.answer("run");
    game.world.advance(0.02);
    game.world.relog(game.ann);
    assert_eq!(game.answer("seen"), "yes");
}

#[test]
fn short_calls_that_copy_much_count_against_the_tick() {
    let ticks = run("
        local big, times, count = string.rep('a', 2e6), {}, 0
        for _ = 1, 200 do
            task.delay(0, function()
                local _ = big:upper()
                count += if times[zone.time] then 0 else 1
                times[zone.time] = true
            end)
        end
        task.wait(2)
        return count");
    assert!(ticks.parse::<u32>().unwrap() >= 2, "{ticks}");
}

#[test]
fn exchanges_that_wait_together_cannot_overfill_a_characters_state() {
    let answer = run("
        local stored = 0
        for key = 1, 5 do
            task.spawn(function()
                local isStored = me:exchange({ reason = 'x', state = { ['k' .. key] = string.rep('x', 30000) } }).ok
                stored += if isStored then 1 else 0
            end)
        end
        task.wait(1)
        return stored");
    assert_eq!(answer, "2");
}
