use super::*;

fn version(name: &str) -> String {
    format!(
        "zone.state.loads = (zone.state.loads or 0) + 1
        local function tell(what) for _, player in zone.players() do player:send(what .. ' {name}') end end
        task.spawn(function() while task.wait(10) do tell('loop') end end)
        zone.on('spawned', function() tell('event') end)
        zone.on_message('later', function() task.delay(5, tell, 'timer') end)
        zone.on_message('spawn', function() zone.spawn('Dummy', 1, 1) return zone.state.loads end)"
    )
}

#[test]
fn state_and_a_handlers_timer_last_and_nothing_runs_twice() {
    let mut game = Game::new(&version("old"));
    game.answer("later");
    game.reload(&version("new"));
    assert_eq!(game.answer("spawn"), "2");
    game.world.advance(15.0);
    assert_eq!(game.heard(), ["event new", "timer old", "loop new"]);
}

#[test]
fn a_load_that_fails_half_way_leaves_the_old_scripts_whole() {
    let mut game = Game::new(&version("old"));
    game.reload(&(version("new") + "\nassert(zone.name ~= 'field', 'oops')"));
    assert_eq!(game.errors().len(), 1);
    game.answer("spawn");
    game.world.advance(15.0);
    assert_eq!(game.heard(), ["event old", "loop old"]);
}

#[test]
fn a_reload_of_other_files_leaves_the_scripts_running_and_the_doors_as_they_are() {
    let script = version("old")
        + &handler(
            "local was = zone.door('gate').is_open zone.door('gate'):set_open(true) return was",
        );
    let mut game = Game::new(&script);
    assert_eq!(game.answer("run"), "false");
    game.reload(&script);
    assert_eq!([game.answer("spawn"), game.answer("run")], ["1", "true"]);
}

#[test]
fn scripts_can_come_to_a_running_layer_and_go_again() {
    let mut game = Game::with("", &[]);
    game.world.reload(content("", &[(MAIN, &version("new"))]));
    assert_eq!(game.answer("later"), "");
    game.world.reload(content("", &[]));
    assert_eq!(game.ask("later").unwrap_err().code(), ErrorCode::UnknownOpcode);
    game.world.advance(15.0);
    assert_eq!(game.heard(), ["timer new"]);
}
