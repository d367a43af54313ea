//! What a player tries with logouts, parties and lag, on real connections.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep_until};

use crate::harness::*;
use crate::scripts::{ask, hear, install};
use crate::together::{form_party, layer};

const DUNGEON: &str =
    "zone = [{ name = 'east', instanced = true, max_layers = 40, expel_seconds = 0.2 }]";

async fn act(client: &Client, action: c_act_req::Action) -> Result<(), Error> {
    client.call(CActReq { action: Some(action) }).await.map(drop)
}

pub(crate) async fn cast(client: &Client, spell: &str, entity_id: u32) -> Result<(), Error> {
    act(client, c_act_req::Action::Cast(Cast { spell: spell.into(), entity_id, at: None })).await
}

/// Bob is in a fight that lasts until he dies, and sees Ann.
async fn duel(patch: &str) -> (Server, Client, Client) {
    let server = Server::start(&format!("{patch}\nzone = [{{ name = 'west', pvp = true }}]")).await;
    let spells = "[spell.rot]\nlevel = 1\nrange = 9\nover_time = { damage = 1, every_seconds = 900, seconds = 900 }
        [spell.slay]\nlevel = 1\nrange = 9\ndamage = 9999";
    server.write("combat.toml", &format!("{}\n{spells}", server.read("combat.toml")));
    server.process.order(&["reload"]).await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    cast(&ann, "rot", entity_named(&ann, "Bob").await).await.unwrap();
    (server, ann, bob)
}

async fn await_exit(watcher: &Client, id: u32) {
    watcher.wait_until(|mirror| mirror.entity(id).is_none()).await.unwrap();
}

#[tokio::test]
async fn g2_one_who_quits_in_a_fight_stays_in_it_and_can_die() {
    for way in ["logout", "closed socket", "second login"] {
        let (server, ann, bob) = duel("combat.logout_seconds = 600").await;
        let before = entity_named(&ann, "Bob").await;
        match way {
            "logout" => {
                bob.call(CLogoutReq {}).await.unwrap();
                bob.closed().await;
            }
            "closed socket" => drop(bob),
            _ => {
                let mut second = Raw::logged_in(server.address(), "Bob").await;
                second
                    .send(2, &CEnterGameReq { character_name: "Bob".into(), ..Default::default() })
                    .await;
                bob.closed().await;
                drop(second);
                await_exit(&ann, before).await;
            }
        }
        eventually("only Ann is connected", async || {
            server.admin(&["status"]).await.1["connections"] == 1
        })
        .await;
        pass_ticks(&ann, 10).await;
        let body = entity_named(&ann, "Bob").await;
        cast(&ann, "slay", body).await.expect(way);
        await_exit(&ann, body).await;
        eventually("the death is saved", async || {
            server.sql().number("health", "characters WHERE name = 'Bob'") == 0.0
        })
        .await;
    }
}

#[tokio::test]
async fn g2_the_body_goes_after_the_set_time_and_at_once_on_a_kick() {
    let (_server, ann, bob) = duel("combat.logout_seconds = 0.2").await;
    let body = entity_named(&ann, "Bob").await;
    drop(bob);
    await_exit(&ann, body).await;

    let (server, ann, _bob) = duel("combat.logout_seconds = 600").await;
    let body = entity_named(&ann, "Bob").await;
    server.process.order(&["kick", "Bob"]).await;
    await_exit(&ann, body).await;
}

pub(crate) async fn go_through(client: &Client, zone: &str) -> Result<(), ErrorCode> {
    let mut events = client.events();
    act(client, c_act_req::Action::UsePortal(zone.into())).await.unwrap();
    next_push(&mut events, |push| match push {
        ServerMessage::ZoneEntered(_) => Some(Ok(())),
        ServerMessage::TransferRefused(why) => Some(Err(why.code())),
        _ => None,
    })
    .await
}

#[tokio::test]
async fn g3_regrouping_gives_five_instances_an_hour_across_restarts_and_characters() {
    let mut server = Server::start(DUNGEON).await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let mut layers = std::collections::BTreeSet::new();
    for round in 0..5 {
        form_party(&ann, &bob).await;
        // Going back into the same one is free.
        for _ in 0..2 {
            go_through(&ann, "east").await.unwrap();
            layers.insert(layer(&ann));
            go_through(&ann, "west").await.unwrap();
        }
        assert_eq!(layers.len(), round + 1);
        bob.call(CPartyLeaveReq::default()).await.unwrap();
    }
    form_party(&bob, &ann).await;
    go_through(&bob, "east").await.unwrap();
    assert_eq!(go_through(&ann, "east").await, Err(ErrorCode::RateLimited));

    let sister = logged_in(server.address(), "Ann").await;
    sister.enter("Annie", true).await.unwrap();
    assert_eq!(go_through(&sister, "east").await, Err(ErrorCode::RateLimited));
    server.process.order(&["teleport", "Annie", "east"]).await;
    arrive(&sister, "east").await;
    assert_eq!(sister.mirror(|mirror| mirror.zone().cause()), ArrivalCause::Operator);

    assert!(server.process.signal("TERM").await.success());
    server.crash_and_restart().await;
    let ann = server.player("Ann").await;
    walk(&ann, START[0], START[1]).await;
    assert_eq!(go_through(&ann, "east").await, Err(ErrorCode::RateLimited));
}

#[tokio::test]
async fn g3_logging_in_again_is_no_short_cut_into_a_fresh_instance() {
    let server = Server::start(&DUNGEON.replace("expel", "linger_seconds = 600, expel")).await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    form_party(&ann, &bob).await;
    let come_back = async |ann: Client| {
        let (deep, before) = (walk(&ann, 20.0, 10.0).await, layer(&ann));
        ann.call(CLogoutReq {}).await.unwrap();
        eventually("Ann has gone", async || {
            server.admin(&["character", "Ann"]).await.1["online"] == false
        })
        .await;
        let ann = server.player("Ann").await;
        let is_where_it_was = position(&ann).await == deep;
        ((layer(&ann) == before, is_where_it_was), ann)
    };
    go_through(&ann, "east").await.unwrap();
    let (kept, ann) = come_back(ann).await;
    assert_eq!(kept, (false, false));
    assert_eq!(come_back(ann).await.0, (true, true));
}

#[tokio::test]
async fn g4_one_who_is_out_of_the_party_is_warned_and_shown_out_of_its_instance() {
    let server = Server::start(DUNGEON).await;
    let [ann, bob, cid] =
        [server.player("Ann").await, server.player("Bob").await, server.player("Cid").await];
    form_party(&ann, &bob).await;
    form_party(&ann, &cid).await;
    for client in [&ann, &bob, &cid] {
        go_through(client, "east").await.unwrap();
    }
    // The second to go ends the party, and the last of it keeps the instance.
    for (leaver, name) in [(&bob, "Bob"), (&ann, "")] {
        let mut events = leaver.events();
        ann.call(CPartyLeaveReq { character_name: name.into() }).await.unwrap();
        assert!(next_chat(&mut events).await.text.contains("will leave east"));
        arrive(leaver, "west").await;
        assert_eq!(leaver.mirror(|mirror| mirror.zone().cause()), ArrivalCause::LeftTheParty);
    }
    pass_ticks(&cid, 25).await;
    assert_eq!(zone(&cid), "east");
}

/// Passes one connection on, and holds all that the client sends for `delay`.
async fn slow_line(target: SocketAddr, delay: Duration) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let (mut near, mut far) = (listener.accept().await?.0, TcpStream::connect(target).await?);
        near.set_nodelay(true).and(far.set_nodelay(true))?;
        let ((mut from_near, mut to_near), (mut from_far, mut to_far)) =
            (near.split(), far.split());
        let (sender, mut held) = tokio::sync::mpsc::channel(1000);
        let take = async move {
            let mut bytes = [0; 4096];
            while let count @ 1.. = from_near.read(&mut bytes).await? {
                sender.send((Instant::now() + delay, bytes[..count].to_vec())).await.ok();
            }
            std::io::Result::Ok(())
        };
        let give = async {
            while let Some((due, bytes)) = held.recv().await {
                sleep_until(due).await;
                to_far.write_all(&bytes).await?;
            }
            Ok(())
        };
        tokio::try_join!(take, give, tokio::io::copy(&mut from_far, &mut to_near))
    });
    address
}

/// Ann, behind a slow line, with a spell that reaches 6 tiles.
async fn hare_hunt(patch: &str, delay_ms: u64) -> (Server, Client) {
    let field = "characters.start_zone = 'field'\nzone = [{ name = 'field', view_radius = 900 }]";
    let server = Server::start(&format!("{patch}\n{field}")).await;
    server.write("npcs.toml", "[npc.Dummy]\nhostile = true\nspeed = 100\nstats = { health = 99 }");
    server.write("combat.toml", "[spell.zap]\nlevel = 1\nrange = 6\ndamage = 1");
    let script = "if zone.name == 'field' then zone.spawn('Dummy', 0, 800) end
        zone.on_message('start', function()
            if zone.state.hare then zone.state.hare:despawn() end
            zone.state.hare = zone.spawn('Dummy', 0, 0)
            task.delay(0.2, function(hare) hare:move_to(800, 0) end, zone.state.hare)
            return tostring(zone.state.hare.id)
        end)
        zone.on('hit', function(hit) hit.attacker:send(tostring(hit.target.position.x)) end)";
    install(&server, script).await;
    let ann =
        player(slow_line(server.address(), Duration::from_millis(delay_ms)).await, "Ann").await;
    (server, ann)
}

/// Casts at a hare as soon as it is seen to run. If that lands, returns how far off it was by then.
async fn shoot(ann: &Client) -> Option<f32> {
    let (mut events, hare) = (ann.events(), ask(ann, "start").await.unwrap().parse().unwrap());
    let has_run = |mirror: &zoneline_client::Mirror| {
        mirror
            .entity(hare)
            .is_some_and(|it| mirror.position_at(it, mirror.tick() as f64 + 1.0)[0] > 0.0)
    };
    ann.wait_until(has_run).await.unwrap();
    cast(ann, "zap", hare).await.ok()?;
    Some(hear(&mut events).await.parse().unwrap())
}

#[tokio::test]
async fn behind_150_ms_of_delay_a_blow_lands_on_one_who_has_since_left_its_range() {
    let (_server, ann) = hare_hunt("", 150).await;
    // A busy machine adds delay of its own to some of them.
    eventually("one lands", async || shoot(&ann).await.is_some_and(|tiles| tiles > 10.0)).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_client_that_holds_its_echoes_back_gains_nothing() {
    // To the server, the slow line is a client that is slower than its connection.
    for (patch, is_believed) in [("", true), ("server.trusted_addresses = []", false)] {
        let (_server, ann) = hare_hunt(&format!("combat.max_lag_ms = 1000\n{patch}"), 600).await;
        let lands_far_off = async || shoot(&ann).await.is_some_and(|tiles| tiles > 45.0);
        match is_believed {
            true => eventually("one lands", lands_far_off).await,
            false => assert!(!lands_far_off().await && !lands_far_off().await),
        }
    }
}
