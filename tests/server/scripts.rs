//! Luau on a real server: what a sandbox has no sockets, database or reloads for.

use serde_json::json;
use tempfile::TempDir;

use crate::harness::*;

pub(crate) async fn ask(client: &Client, kind: &str) -> Result<String, Error> {
    let reply = client.call(CCustomReq { kind: kind.into(), body: Vec::new() }).await?;
    Ok(String::from_utf8(reply.body).unwrap())
}

pub(crate) async fn install(server: &Server, script: &str) {
    server.write("scripts/main.luau", script);
    server.process.order(&["reload"]).await;
}

/// The kind of the next thing that a script sends.
pub(crate) async fn hear(events: &mut zoneline_client::Events) -> String {
    next_push(events, |push| match push {
        ServerMessage::Custom(custom) => Some(custom.kind.clone()),
        _ => None,
    })
    .await
}

fn zone_of(client: &Client) -> (String, u32) {
    client.mirror(|mirror| (mirror.zone().zone.clone(), mirror.zone().layer))
}

pub(crate) const PRIZE: &str = "zone.on_message('claim', function(me)
    local write = { key = 'First é', value = me.name, revision = 0 }
    return me:exchange({ reason = 'prize', give = { [5] = 1 }, records = { write } }).code or 'won'
end)
zone.on_message('winner', function() return { (records.get('First é')), (records.get('first e')) } end)";

async fn a_race_for_a_record_has_one_winner_who_keeps_it_through_a_crash(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    install(&server, PRIZE).await;
    let mut players = Vec::new();
    for number in 0..8 {
        players.push(server.player(&format!("Racer{number}")).await);
    }
    for player in &players[..4] {
        cross(player).await;
    }
    let claims = players.iter().map(async |player| ask(player, "claim").await.unwrap());
    let answers = futures_util::future::join_all(claims).await;
    assert_eq!(
        answers.iter().filter(|answer| *answer == "REVISION_MISMATCH").count(),
        7,
        "{answers:?}"
    );
    let winner = answers.iter().position(|answer| answer == "won").unwrap();

    server.crash_and_restart().await;
    assert_eq!(
        ask(&server.player("Ann").await, "winner").await.unwrap(),
        format!(r#"["Racer{winner}"]"#)
    );
    assert_eq!(server.sql().count("ledger WHERE reason = 'prize'"), 1);
    server.assert_clean_audit().await;
}

pub(crate) const TROPHY: &str = "zone.on_message('score', function(me)
    local function commit(plan)
        local verdict
        repeat verdict = zone.commit(plan) until verdict.ok
        return verdict
    end
    commit({ reason = 'round', once = me.name, scores = { Rounds = { [1] = 1 } } })
    commit({ reason = 'trophy', once = 'trophy', mail = { to = me.name, give = { [5] = 1 } } })
    return zone.leaderboard('Rounds')[1].score
end)";
pub(crate) const TROPHY_TABLES: &str = "mail = {}\nleaderboards.Rounds.keep = 'sum'\n";

async fn commits_without_a_player_lose_no_score_and_give_one_prize(backend: Backend) {
    let mut server = Server::on(backend, TROPHY_TABLES).await;
    install(&server, TROPHY).await;
    let mut players = Vec::new();
    for number in 0..8 {
        players.push(server.player(&format!("Racer{number}")).await);
    }
    for player in &players[..4] {
        cross(player).await;
    }
    futures_util::future::try_join_all(players.iter().map(|it| ask(it, "score"))).await.unwrap();

    server.crash_and_restart().await;
    assert_eq!(ask(&server.player("Racer0").await, "score").await.unwrap(), "8");
    assert_eq!(server.sql().count("ledger WHERE reason = 'trophy'"), 1);
    server.assert_clean_audit().await;
}

async fn an_exchange_between_two_commits_once_and_reaches_both(backend: Backend) {
    let server = Server::on(backend, "").await;
    let deal = "zone.on_message('deal', function(me)
        local plan = { reason = 'deal', partner = zone.named('Bob')[1], send = { [3] = 1 }, receive_money = 30, pay = 1, once = 'k' }
        return me:exchange(plan)
    end)";
    install(&server, deal).await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    assert_eq!(ask(&ann, "deal").await.unwrap(), r#"{"duplicate":false,"ok":true}"#);
    assert_eq!(ask(&ann, "deal").await.unwrap(), r#"{"duplicate":true,"ok":true}"#);
    bob.wait_until(|mirror| mirror.inventory().money == 70).await.unwrap();
    assert_eq!((inventory(&ann).money, bag(&ann).len(), bag(&bob).len()), (131, 2, 4));
    server.assert_clean_audit().await;
}

on_every_database!(
    a_race_for_a_record_has_one_winner_who_keeps_it_through_a_crash,
    commits_without_a_player_lose_no_score_and_give_one_prize,
    an_exchange_between_two_commits_once_and_reaches_both
);

#[tokio::test]
async fn a_waiting_request_holds_up_no_other_and_is_answered_across_a_reload() {
    let server = Server::start("").await;
    let waits = "zone.on_message('wait', function(me)
        me:send('waiting')
        repeat task.wait() until zone.state.go
        return 'old'
    end)";
    install(&server, waits).await;
    let ann = server.player("Ann").await;
    let mut events = ann.events();
    let meanwhile = async {
        assert_eq!(hear(&mut events).await, "waiting");
        ann.operate(moving(&ann, 0, 5, 4)).await.unwrap();
        server.write("scripts/main.luau", "zone.state.go = true\nlocal = 1");
        let refusal = server.admin(&["reload"]).await.1.to_string();
        assert!(refusal.contains("main.luau"), "{refusal}");
        install(
            &server,
            "zone.state.go = true zone.on_message('wait', function() return 'new' end)",
        )
        .await;
    };
    assert_eq!(tokio::join!(ask(&ann, "wait"), meanwhile).0.unwrap(), "old");
    assert_eq!(ask(&ann, "wait").await.unwrap(), "new");
}

#[tokio::test]
async fn a_request_that_waits_when_its_player_crosses_is_still_answered() {
    let server = Server::start("").await;
    install(&server, "zone.on_message('go', function(me) me:transfer('east') task.wait(1000) end)")
        .await;
    let ann = server.player("Ann").await;
    assert_eq!(code(ask(&ann, "go").await), ErrorCode::OutcomeUnknown);
    ann.wait_until(|mirror| mirror.zone().zone == "east").await.unwrap();
}

#[tokio::test]
async fn errors_are_counted_shown_with_their_place_and_logged_once() {
    let server = Server::start("").await;
    let script = "local function deep() return 1 + deep() end
        zone.on_message('recurse', deep)
        zone.on_message('loop', function() while true do pcall(function() while true do end end) end end)
        local function nest() string.gsub('a', 'a', function() task.spawn(nest) nest() end) end
        zone.on_message('nest', nest)";
    install(&server, script).await;
    let ann = server.player("Ann").await;
    for kind in ["recurse", "recurse", "recurse", "loop"] {
        assert_eq!(code(ask(&ann, kind).await), ErrorCode::Internal);
    }
    let shown = server.process.order(&["scripts"]).await;
    assert_eq!(
        (&shown["scripts"][0]["script"], &shown["scripts"][0]["errors"]),
        (&json!("scripts/main.luau"), &json!(4))
    );
    let mut errors = shown["errors"].as_array().unwrap().iter();
    assert_eq!(errors.find(|error| error["line"] == 1).unwrap()["count"], 3, "{shown}");
    eventually("both are logged", async || server.process.logged("a script failed").len() == 2)
        .await;
    assert_eq!(
        server.metric(r#"zoneline_script_errors_total{script="scripts/main.luau"}"#).await,
        4.0
    );

    assert_eq!(code(ask(&ann, "nest").await), ErrorCode::Internal);
    pass_ticks(&ann, 3).await;
}

#[tokio::test]
async fn g8_a_veto_on_chat_holds_on_every_channel() {
    let server = Server::start("").await;
    install(
        &server,
        "zone.allow('chat', function(_, line) return not line.text:find('gold'), line.channel end)",
    )
    .await;
    let (ann, _bob) = (server.player("Ann").await, server.player("Bob").await);
    for channel in [
        ChatChannel::Nearby,
        ChatChannel::Zone,
        ChatChannel::World,
        ChatChannel::Whisper,
        ChatChannel::Party,
    ] {
        let line =
            |text: &str| CChatReq { channel: channel.into(), text: text.into(), to: "Bob".into() };
        assert_eq!(code(ann.call(line("cheap gold")).await), ErrorCode::RefusedByRules);
        assert_eq!(ann.call(line("hello")).await.is_ok(), channel != ChatChannel::Party);
    }
}

#[tokio::test]
async fn the_nodes_hooks_hold_for_each_way_to_a_name_and_an_operator_reaches_an_empty_layer() {
    let server = Server::start("").await;
    let hooks = "server.allow_name(function(name) return name ~= 'Rude', 'mind your manners' end)
        server.on_create_character(function(new, payload) if payload == 'rich' then new.money = 999 end end)
        server.on_call('storm', function(text) server.publish('weather', text) return 'brewing' end)";
    server.write("scripts/server/hooks.luau", hooks);
    let relay = "zone.subscribe('weather', function(text)
        if zone.name == 'east' then task.wait(0.2) zone.publish('echo', text) end
    end)
    zone.subscribe('echo', function(text) for _, player in zone.players() do player:send(text) end end)";
    install(&server, relay).await;

    let ann = logged_in(server.address(), "Ann").await;
    let design =
        |name: &str| CCharacterDesignReq { character_name: name.into(), payload: b"rich".into() };
    assert_eq!(code(ann.call(design("Rude")).await), ErrorCode::RefusedByRules);
    assert_eq!(
        code(ann.call(CCharacterCreateReq { character_name: "Rude".into() }).await),
        ErrorCode::RefusedByRules
    );
    assert_eq!(code(ann.enter("Rude", true).await), ErrorCode::RefusedByRules);
    ann.call(design("Ann")).await.unwrap();
    assert!(server.process.refused(&["rename", "Ann", "Rude"]).await.contains("manners"));
    ann.enter("Ann", false).await.unwrap();
    assert_eq!(inventory(&ann).money, 999);

    let mut events = ann.events();
    assert_eq!(server.process.order(&["call", "storm", "hail"]).await["answer"], "brewing");
    assert_eq!(hear(&mut events).await, "hail");
    assert!(server.process.refused(&["call", "calm"]).await.contains("no command"));
    server.assert_clean_audit().await;
}

#[tokio::test]
async fn chosen_players_share_a_new_instance_and_mirror_its_doors_and_properties() {
    let arena = "zone = [{ name = 'arena', size = [20, 20], instanced = true }]";
    let server = Server::start(arena).await;
    server.patch(&arena.replace("true", "true, object = [{ class = 'spawn', at = [0, 0] }, { class = 'door', name = 'bars', at = [4, 4], size = [2, 2] }]"));
    let script = "zone.on_message('duel', function(me) zone.send_to_instance({ me, zone.named('Bob')[1] }, 'arena') end)
        zone.on_message('alone', function(me) me:transfer('arena') end)
        zone.on_message('open', function(me) zone.door('bars'):set_open(true) me:set_property('a', 1) me:set_property('b', 2) end)
        zone.on_message('clear', function(me) me:set_property('a', nil) end)";
    install(&server, script).await;
    let [ann, bob, cat] =
        [server.player("Ann").await, server.player("Bob").await, server.player("Cat").await];
    ask(&ann, "duel").await.unwrap();
    ask(&cat, "alone").await.unwrap();
    for player in [&ann, &bob, &cat] {
        player.wait_until(|mirror| mirror.zone().zone == "arena").await.unwrap();
    }
    assert!(zone_of(&ann) == zone_of(&bob) && zone_of(&ann) != zone_of(&cat));

    let seen = entity_named(&bob, "Ann").await;
    for (kind, keys) in [("open", "ab"), ("clear", "b")] {
        ask(&ann, kind).await.unwrap();
        let has_keys =
            |entity: &Entity| entity.properties.keys().cloned().collect::<String>() == keys;
        bob.wait_until(|mirror| mirror.entity(seen).is_some_and(has_keys)).await.unwrap();
    }
    assert_eq!(
        [&bob, &cat].map(|player| player.mirror(|mirror| mirror.is_open([4.0, 4.0]))),
        [true, false]
    );
}

#[tokio::test]
async fn clients_see_teams_and_the_public_part_of_their_characters_state() {
    let server = Server::start("custom.public_state = ['class']").await;
    let hook = "server.on_create_character(function(new, class) new.state = { class = class, pin = 1 } end)";
    server.write("scripts/server/hooks.luau", hook);
    install(&server, "zone.on_message('side', function(me) me:set_team('red') end)").await;
    let ann = logged_in(server.address(), "Ann").await;
    let design = CCharacterDesignReq { character_name: "Ann".into(), payload: b"bard".into() };
    let created = ann.call(design).await.unwrap().character.unwrap();
    assert_eq!(created.custom, [("class".into(), "bard".into())].into());
    assert_eq!(ann.call(CCharacterListReq {}).await.unwrap().characters, [created]);

    ann.enter("Ann", false).await.unwrap();
    let bob = server.player("Bob").await;
    let seen = entity_named(&bob, "Ann").await;
    ask(&ann, "side").await.unwrap();
    let is_red = |entity: &Entity| entity.status.as_ref().is_some_and(|it| it.team == "red");
    bob.wait_until(|mirror| mirror.entity(seen).is_some_and(is_red)).await.unwrap();
}

#[tokio::test]
async fn each_template_loads_with_no_warning_and_the_frontier_passes_its_own_tests() {
    let folder = TempDir::new().unwrap();
    let world = |template: &str| folder.path().join(template).display().to_string();
    for template in ["demo", "empty", "frontier"] {
        assert_eq!(run(&["init", &world(template), "--template", template]).await.0, 0);
        let (status, report) = run_json(&["check", &world(template)]).await;
        assert_eq!((status, &report["warnings"]), (0, &json!([])), "{template}: {report}");
    }
    let frontier = world("frontier");
    for command in [&["test"][..], &["playtest"], &["playtest", "--payload", "warden"]] {
        let (status, output) = run(&[command, &["--config", &frontier]].concat()).await;
        assert_eq!(status, 0, "{output}");
    }
    let (status, output) = run(&["playtest", "--config", &frontier, "--payload", "cook"]).await;
    assert!(status == 1 && output.contains("refuses the character"), "{output}");
}

#[tokio::test]
async fn a_scripted_run_replays_also_where_a_table_is_keyed_by_entities() {
    let journal = TempDir::new().unwrap();
    let folder = journal.path().to_str().unwrap();
    let mut server = Server::with(Backend::Sqlite, "", &["--journal", folder]).await;
    let script = "zone.on_message('run', function(me)
        local all, order = { [me] = true }, {}
        for _ = 1, 30 do all[zone.spawn('Anvil', 5 + math.random(), 8)] = true end
        for entity in all do
            entity:hurt(#order + math.random(3))
            table.insert(order, entity.id)
            task.wait()
        end
        records.set('order', json.encode(order), select(2, records.get('order')))
        me:exchange({ reason = 'wage', pay = order[1] })
        zone.publish('done', zone.utc)
        return order
    end)
    zone.subscribe('done', function(text) zone.announce(text) end)";
    install(&server, script).await;
    let ann = server.player("Ann").await;
    ask(&ann, "run").await.unwrap();
    install(&server, &script.replace("30", "20")).await;
    ask(&ann, "run").await.unwrap();
    pass_ticks(&ann, 5).await;
    assert!(server.process.signal("TERM").await.success());

    let (status, report) = run_json(&["replay", folder]).await;
    assert_eq!((status, &report["diverged"]), (0, &json!(false)), "{report}");
    server.write("scripts/main.luau", &script.replace("#order +", "1 +"));
    let (_, report) = run_json(&["replay", folder, "--config", server.arguments()[1]]).await;
    assert_eq!(report["diverged"], true, "{report}");
}

#[tokio::test]
async fn a_new_world_has_definitions_and_passes_its_own_tests_until_a_script_is_broken() {
    let folder = TempDir::new().unwrap();
    let world = folder.path().to_str().unwrap();
    assert_eq!(run(&["init", world]).await.0, 0);
    assert!(folder.path().join("zoneline.d.luau").is_file());
    let (status, report) = run_json(&["test", world]).await;
    assert_eq!((status, &report["passed"]), (0, &json!(4)), "{report}");

    let path = folder.path().join("scripts/crypt.luau");
    std::fs::write(
        &path,
        std::fs::read_to_string(&path).unwrap().replace("set_open(true)", "set_open(false)"),
    )
    .unwrap();
    let (status, output) = run(&["test", world, "--only", "GATE"]).await;
    assert!(
        status == 1
            && output.contains("tests/crypt.luau:")
            && output.contains("0 passed, 1 failed"),
        "{output}"
    );
}
