//! What scripts do with holders, against real databases and a real backend.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::*;
use crate::scripts::{ask, install};

on_every_database!(
    a_shared_chest_and_a_leaderboard_hold_across_zones_and_replay,
    the_webhook_gets_each_commits_event_through_an_outage_and_a_crash
);

const KEY: &[u8] = b"twenty-four bytes and a few more";

async fn a_shared_chest_and_a_leaderboard_hold_across_zones_and_replay(backend: Backend) {
    let journal = tempfile::TempDir::new().unwrap();
    let path = journal.path().to_str().unwrap();
    let mut server = Server::with(
        backend,
        &format!("{SOCIETY}leaderboards.laps.lowest_first = true"),
        &["--journal", path],
    )
    .await;
    let script = "zone.on_message('store', function(me)
            return me:exchange({ reason = 'house', chest = 'House é', store = { [me:items()[3].id] = 1 }, store_money = 5 }).code
        end)
        zone.on_message('grab', function(me)
            local item = zone.chest('House é').items[1]
            return if item and me:exchange({ reason = 'house', chest = 'House é', fetch = { [item.id] = 1 } }).ok then 'won' else 'lost'
        end)
        zone.on_message('lap', function(me)
            me:exchange({ reason = 'lap', scores = { laps = tonumber(me.name:sub(6)) // 2 + 0.5 } })
            return me.guild
        end)
        zone.on_message('prize', function() return zone.mail({ to = zone.leaderboard('laps')[1].name, once = 'lap', pay = 9 }) end)";
    install(&server, script).await;
    let mut racers = Vec::new();
    for number in (0..14).rev() {
        racers.push(server.player(&format!("Racer{number}")).await);
    }
    found_guild("Pit Crew", &[&racers[0]]).await;
    cross(&racers[0]).await;
    assert_eq!(ask(&racers[0], "store").await.unwrap(), "");
    let grabs = join_all(racers.iter().map(|racer| ask(racer, "grab"))).await;
    assert_eq!(grabs.into_iter().filter(|grab| grab.as_ref().unwrap() == "won").count(), 1);
    assert_eq!(
        server.process.order(&["holders", "chest", "--name", "House é"]).await["holders"][0]["money"],
        5
    );

    let revision = inventory(&racers[0]).revision;
    for (index, racer) in racers.iter().enumerate().rev() {
        assert_eq!(ask(racer, "lap").await.unwrap(), if index == 0 { "Pit Crew" } else { "" });
    }
    assert_eq!(racers[0].call(CInventorySnapshotReq {}).await.unwrap().revision, revision);
    let look = async |around_me| {
        racers[1]
            .call(CLeaderboardReq { board: "laps".into(), around_me, periods_ago: 0 })
            .await
            .unwrap()
            .placings
    };
    let (top, around) = (look(false).await, look(true).await);
    assert!(top.len() == 14 && top[0].score == 0.5 && top.is_sorted_by_key(|it| it.score));
    let own = top.iter().position(|it| it.name == "Racer12").unwrap();
    assert_eq!(around, top[own - 5..]);
    assert_eq!(
        server.process.order(&["leaderboard", "laps"]).await["placings"][0]["name"],
        top[0].name
    );
    for duplicate in [false, true] {
        assert_eq!(
            serde_json::from_str::<Value>(&ask(&racers[0], "prize").await.unwrap()).unwrap(),
            json!({ "ok": true, "duplicate": duplicate })
        );
    }
    racers[2].operate(sale(&racers[2], ORE, 1, 5)).await.unwrap();
    racers[3].call(CMarketSearchReq::default()).await.unwrap();
    server.assert_clean_audit().await;
    assert!(server.process.signal("TERM").await.success());
    assert_eq!(run_json(&["replay", path]).await.1["diverged"], false);
}

async fn the_webhook_gets_each_commits_event_through_an_outage_and_a_crash(backend: Backend) {
    let (status, posts) =
        (Arc::new(Mutex::new(StatusCode::FOUND)), Arc::new(Mutex::new(Vec::new())));
    let (answer, log) = (status.clone(), posts.clone());
    let hear = async move |headers: HeaderMap, body: String| {
        let [id, time, signature] = ["id", "timestamp", "signature"]
            .map(|name| headers[format!("webhook-{name}")].to_str().unwrap().to_owned());
        let key = jsonwebtoken::EncodingKey::from_secret(KEY).unwrap();
        let signed = jsonwebtoken::crypto::sign(
            format!("{id}.{time}.{body}").as_bytes(),
            &key,
            jsonwebtoken::Algorithm::HS256,
        );
        let expected = BASE64_STANDARD
            .encode(base64::prelude::BASE64_URL_SAFE_NO_PAD.decode(signed.unwrap()).unwrap());
        let status = *answer.lock().unwrap();
        log.lock().unwrap().push((
            id,
            signature == format!("v1,{expected}"),
            serde_json::from_str::<Value>(&body).unwrap(),
            status,
        ));
        status
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let patch = format!(
        "limits.backend_events = 2\nwebhook.url = 'http://{}/events'",
        listener.local_addr().unwrap()
    );
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/events", axum::routing::post(hear)))
            .into_future(),
    );

    let mut server = Server::on(backend, "limits.backend_events = 2").await;
    install(&server, "zone.on_message('buy', function(me) return me:exchange({ reason = 'shop', charge = 40, events = { ['shop.sale'] = { left = me.money - 40 } } }).code end)
        zone.on_message('free', function(me) return me:exchange({ reason = 'shop', pay = 1, events = { free = true } }).code end)").await;
    let ann = server.player("Ann").await;
    for (kind, expected) in
        [("buy", ""), ("buy", ""), ("buy", "NOT_ENOUGH_MONEY"), ("free", "TOO_MANY")]
    {
        assert_eq!(ask(&ann, kind).await.unwrap(), expected);
    }
    assert_eq!(money(&ann), 20);

    server.process.child.kill().await.unwrap();
    server.patch(&patch);
    let (code, output) = run(&server.arguments()).await;
    assert!(code == 1 && output.contains("ZONELINE_WEBHOOK_SECRET"), "{output}");
    let mut command = zoneline(&server.arguments());
    command.env("ZONELINE_WEBHOOK_SECRET", format!("whsec_{}", BASE64_STANDARD.encode(KEY)));
    server.process = Process::start(command).await;
    server.process.await_log("the webhook has not taken an event").await;
    *status.lock().unwrap() = StatusCode::NO_CONTENT;
    eventually("the backlog is gone", async || server.sql().count("backend_events") == 0).await;

    let posts = posts.lock().unwrap();
    assert!(
        posts.len() > 2
            && posts
                .iter()
                .all(|(_, is_signed, body, _)| *is_signed && body["type"] == "shop.sale")
    );
    let taken = posts
        .iter()
        .filter(|(.., status)| status.is_success())
        .map(|(id, _, body, _)| (body["data"]["left"].as_u64().unwrap(), id));
    let taken = std::collections::BTreeMap::from_iter(taken);
    assert!(
        taken.keys().eq(&[20, 60])
            && posts.iter().all(|(id, ..)| taken.values().any(|it| *it == id))
    );
}
