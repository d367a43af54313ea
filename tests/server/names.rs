//! Names and text that could deceive, and names from all over the world.

use futures_util::future::join_all;

use crate::harness::*;

on_every_database!(
    n1_no_name_passes_for_another,
    n1_of_lookalikes_that_race_one_is_created,
    n1_stored_names_stay_playable_and_keep_their_looks,
    n2_names_of_any_script_log_in_play_and_are_found,
);

async fn create(client: &Client, name: &str) -> Result<(), Error> {
    client.call(CCharacterCreateReq { character_name: name.into() }).await.map(drop)
}

async fn delete(client: &Client, name: &str) {
    client.call(CCharacterDeleteReq { character_name: name.into() }).await.unwrap();
}

fn own_name(client: &Client) -> String {
    client.mirror(|mirror| mirror.me().unwrap().name.clone())
}

async fn whisper(from: &Client, to: &str, text: &str) -> Result<(), Error> {
    let channel = ChatChannel::Whisper.into();
    from.call(CChatReq { channel, text: text.into(), to: to.into() }).await.map(drop)
}

async fn assert_reaches(from: &Client, name: &str, listener: &Client) {
    let mut heard = listener.events();
    whisper(from, name, "psst").await.unwrap();
    assert_eq!(next_chat(&mut heard).await.from, own_name(from), "{name}");
}

async fn found(server: &Server, prefix: &str) -> Vec<String> {
    let answer = server.process.order(&["find", prefix]).await;
    let characters = answer["characters"].as_array().unwrap();
    characters.iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

async fn n1_no_name_passes_for_another(backend: Backend) {
    let server = Server::on(backend, "accounts.max_characters = 20").await;
    let (ann, bob) =
        (logged_in(server.address(), "Ann").await, logged_in(server.address(), "Bob").await);
    for name in ["Marco", "Ian", "Coco", "José", "カナ"] {
        create(&ann, name).await.unwrap();
    }
    for name in ["M\u{430}rco", "Ｍarco", "Marco\u{3164}", "Marco\u{200b}", "\u{202e}ocraM"] {
        assert_eq!(code(create(&bob, name).await), ErrorCode::InvalidName, "{name}");
        assert_eq!(code(bob.enter(name, true).await), ErrorCode::InvalidName, "{name}");
    }
    for name in ["MARCO", "Marc0", "rnarco", "lan", "1an", "Сосо", "Jose\u{301}", "力ナ"] {
        assert_eq!(code(create(&bob, name).await), ErrorCode::NameTaken, "{name}");
    }
    assert_eq!(code(bob.enter("lan", true).await), ErrorCode::NameTaken);
    assert_eq!(server.sql().count("characters"), 5);

    // The usual collations of MariaDB take each of these for another.
    for name in ["Jose", "Josè", "かな", "ガナ", "Straße", "Strasse", "Strase"] {
        create(&bob, name).await.unwrap();
        assert_eq!(found(&server, name).await, [name]);
    }
    delete(&ann, "Ian").await;
    create(&bob, "lan").await.unwrap();
    server.assert_clean_audit().await;
}

async fn n1_of_lookalikes_that_race_one_is_created(backend: Backend) {
    let server = Server::on(backend, "").await;
    let names = ["Bill", "BiIl", "BilI", "BiII", "Bi1l", "Bi11"];
    let accounts = ["Ann", "Bob", "Cid", "Dee", "Eve", "Fay"];
    let clients = join_all(accounts.map(|account| logged_in(server.address(), account))).await;
    for round in 1..=4 {
        let names = names.map(|name| format!("{name}{round}"));
        let results = join_all(clients.iter().zip(&names).map(|(it, name)| create(it, name))).await;
        let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(code).collect();
        assert_eq!(refusals, [ErrorCode::NameTaken; 5]);
        assert_eq!(server.sql().count("characters"), round);
    }
    server.assert_clean_audit().await;
}

async fn n1_stored_names_stay_playable_and_keep_their_looks(backend: Backend) {
    let mut server = Server::on(backend, "").await;
    // Twins, letters that are no longer allowed, and one name both outside NFC and in it.
    let stored = ["Marco", "M\u{430}rco", "Ｂｏｂ", "\u{212b}ke\u{1f71}", "Åke\u{3ac}"];
    for (number, name) in stored.iter().enumerate() {
        let old = format!("Old{number}");
        create(&logged_in(server.address(), &old).await, &old).await.unwrap();
        let key = name.to_lowercase();
        server.sql().run(&format!(
            "UPDATE characters SET name = '{name}', name_key = '{key}' WHERE name = '{old}'"
        ));
    }
    // More than one statement reserves.
    let crowd = (0..2500).map(|n| format!("(1, 'Crowd{n}', 'crowd{n}', 'west', 1)"));
    let crowd = crowd.collect::<Vec<_>>().join(",");
    server.sql().run(&format!(
        "DELETE FROM name_looks;
         INSERT INTO characters (account_id, name, name_key, zone, health) VALUES {crowd}"
    ));
    server.crash_and_restart().await;

    let ann = server.player("Ann").await;
    let mut players = Vec::new();
    for (number, name) in stored.iter().enumerate() {
        players.push(logged_in(server.address(), &format!("Old{number}")).await);
        players[number].enter(name, false).await.unwrap();
    }
    for (name, player) in stored.iter().zip(&players) {
        assert_eq!(own_name(player), *name);
        assert_reaches(&ann, name, player).await;
    }

    let newcomer = logged_in(server.address(), "New").await;
    assert_eq!(code(create(&newcomer, "Cr0wd2499").await), ErrorCode::NameTaken);
    for (account, twin) in [("Old0", stored[0]), ("Old1", stored[1])] {
        assert_eq!(code(create(&newcomer, "Marc0").await), ErrorCode::NameTaken);
        delete(&logged_in(server.address(), account).await, twin).await;
    }
    create(&newcomer, "Marc0").await.unwrap();

    // As if an older Unicode had given other looks.
    server.sql().run(
        "UPDATE name_looks SET look = character_id;
         UPDATE counters SET value = 1 WHERE name = 'look_edition'",
    );
    server.crash_and_restart().await;
    let newcomer = logged_in(server.address(), "New").await;
    assert_eq!(code(create(&newcomer, "Marco").await), ErrorCode::NameTaken);
}

async fn n2_names_of_any_script_log_in_play_and_are_found(backend: Backend) {
    let server = Server::on(backend, "").await;
    let ann = server.player("Ann").await;
    let connect = async || {
        Client::connect(server.route(Transport::Tcp).url()).await.unwrap().with_timeout(PATIENCE)
    };
    // As it is typed, as it is shown, and how it starts.
    for (typed, shown, prefix) in [
        ("李明", "李明", "李"),
        ("김민", "김민", "김"),
        ("लक्ष्मी", "लक्ष्मी", "लक्"),
        ("น้ำฝน", "น้ำฝน", "น้"),
        ("Zoe\u{308}", "Zoë", "ZOE\u{308}"),
        ("\u{95b}ोया", "ज\u{93c}ोया", "\u{95b}"),
        ("Κώστας", "Κώστας", "ΚΏΣ"),
    ] {
        let first = connect().await;
        first.register(typed, "password").await.unwrap();
        let id = first.enter(typed, true).await.unwrap();
        let again = connect().await;
        again.login(typed, "password").await.unwrap();
        assert_eq!((again.enter(typed, true).await.unwrap(), &*own_name(&again)), (id, shown));
        assert_reaches(&ann, typed, &again).await;
        assert_reaches(&ann, shown, &again).await;
        assert_eq!(found(&server, prefix).await, [shown]);
    }
    connect().await.login("ZOË", "password").await.unwrap();
    assert_eq!(found(&server, "%").await, [""; 0]);
}

#[tokio::test]
async fn n1_text_cannot_change_the_text_around_it() {
    let server = Server::start("").await;
    let (ann, bob) = (server.player("Ann").await, server.player("Bob").await);
    let mut heard = bob.events();
    let piles = ["\u{301}", "\u{e49}", "\u{489}", "\u{301}\u{200d}", "\u{301}\u{34f}"];
    let piles = piles.map(|mark| format!("a{}", mark.repeat(6)));
    let controls = "\n\u{85}\u{2028}\u{2029}\u{202a}\u{202c}\u{202e}\u{2067}\u{2069}\u{206e}";
    let controls = controls.chars().map(|control| format!("a{control}b"));
    for text in controls.chain(piles).chain(["\u{200b}\u{338}hi".into()]) {
        assert_eq!(code(whisper(&ann, "Bob", &text).await), ErrorCode::InvalidArgument, "{text:?}");
        let report = CReportReq { character_name: "Bob".into(), text };
        assert_eq!(code(ann.call(report).await), ErrorCode::InvalidArgument);
    }
    for order in [&["announce", "a\u{202e}b"][..], &["kick", "Bob", "--reason", "a\u{2028}b"]] {
        assert!(server.process.refused(order).await.contains("control characters"));
    }
    for text in [
        "مَرْحَبًا بِالْعَالَمِ\u{61c}",
        "בְּרֵאשִׁ֖ית\u{200f} ok\u{200e}",
        "می\u{200c}خواهم",
        "लक्ष्मी क्\u{200d}ष हूँ",
        "น้ำที่นี่ လျှို့ Tie\u{302}\u{301}ng",
        "👩🏽\u{200d}❤\u{fe0f}\u{200d}👨🏿 1\u{fe0f}\u{20e3} 🇺🇦 ( ͡° ͜ʖ ͡°)",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    ] {
        whisper(&ann, "Bob", text).await.unwrap();
        assert_eq!(next_chat(&mut heard).await.text, text);
    }
}
