use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use serde_json::json;

use crate::harness::*;

on_every_database!(
    accounts_register_once_and_need_their_password,
    characters_are_listed_created_and_deleted,
    t5_the_newest_login_wins_and_outlives_the_older,
    a_login_to_another_process_fences_the_first,
);

async fn connect(server: &Server) -> Client {
    Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE)
}

async fn accounts_register_once_and_need_their_password(backend: Backend) {
    let server = Server::on(backend, "").await;
    let client = connect(&server).await;
    let unknown = client.login("Ann", "password").await.unwrap_err();
    assert_eq!(code(client.register("Ann", "7 chars").await), ErrorCode::WeakPassword);
    for name in ["", "An", "A23456789012345678901", "Ann Lee", "token:Ann", "A\0nn"] {
        assert_eq!(code(client.register(name, "password").await), ErrorCode::InvalidName);
    }
    let old = client.call(CLoginReq { protocol_version: 2, ..Default::default() }).await.unwrap();
    assert_eq!((old.success, old.code()), (false, ErrorCode::ProtocolVersion));
    client.register("Ann", "password").await.unwrap();
    let id = client.enter("Zoë", true).await.unwrap();

    let client = connect(&server).await;
    let wrong = client.register("ann", "another password").await.unwrap_err();
    assert_eq!(
        (wrong.code(), wrong.to_string()),
        (Some(ErrorCode::BadCredentials), unknown.to_string())
    );
    client.login("ANN", "password").await.unwrap();
    assert_eq!(client.enter("ZOË", false).await.unwrap(), id);
    assert!(server.sql().value("password_hash", "accounts").starts_with("$argon2id$"));
}

#[tokio::test]
async fn registration_can_be_closed() {
    let server = Server::start("accounts.registration = false").await;
    assert_eq!(
        code(connect(&server).await.register("Ann", "password").await),
        ErrorCode::RegistrationClosed
    );
    assert_eq!(server.sql().count("accounts"), 0);
}

#[tokio::test]
async fn a_token_needs_the_right_key_algorithm_claims_and_time() {
    let server = Server::start(r#"accounts.jwt = { issuer = "studio", audience = "world" }"#).await;
    let good = json!({ "sub": "u1", "iss": "studio", "aud": "world", "exp": get_current_timestamp() + 600 });
    let sign = |algorithm, secret: &str, claims: &serde_json::Value| {
        jsonwebtoken::encode(
            &Header::new(algorithm),
            claims,
            &EncodingKey::from_secret(secret.as_bytes()).unwrap(),
        )
        .unwrap()
    };
    let valid = sign(Algorithm::HS256, JWT_SECRET, &good);
    let mut bad = vec![
        sign(Algorithm::HS256, "another secret that is long enough", &good),
        sign(Algorithm::HS384, &JWT_SECRET.repeat(2), &good),
        // The header is {"alg":"none"}.
        format!("eyJhbGciOiJub25lIn0.{}.", valid.split('.').nth(1).unwrap()),
    ];
    for (claim, value) in
        [("exp", json!(1000)), ("iss", json!("other")), ("aud", json!("other")), ("sub", json!(""))]
    {
        let mut claims = good.clone();
        claims[claim] = value;
        bad.push(sign(Algorithm::HS256, JWT_SECRET, &claims));
        claims.as_object_mut().unwrap().remove(claim);
        bad.push(sign(Algorithm::HS256, JWT_SECRET, &claims));
    }
    let client = connect(&server).await;
    for token in bad {
        assert_eq!(
            code(client.login_with_token(&token).await),
            ErrorCode::BadCredentials,
            "{token}"
        );
    }
    client.login_with_token(&valid).await.unwrap();
}

#[tokio::test]
async fn a_token_can_be_checked_with_a_public_key() {
    const KEY: &str = "MCowBQYDK2VwAyEAu0GY/ZHKhDdQlbbRlxjwONvU8TK7/iLf5OWaHI7JbwI=";
    // For the subject u1, until the year 3000.
    const TOKEN: &str = "eyJhbGciOiJFZERTQSJ9.eyJzdWIiOiJ1MSIsImV4cCI6MzI1MDM2ODAwMDB9.FCH6vvkH8jeUoKOlA8262HoHeJGvZ9QXKw7FBwt7-miJsaQlB65kHsqIT1C3yX3OQafT4zLXk3Ue8F7dzjARDQ";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("-----BEGIN PUBLIC KEY-----\n{KEY}\n-----END PUBLIC KEY-----\n"))
        .unwrap();
    let server = Server::start(&format!(
        "accounts.jwt = {{ algorithm = 'EdDSA', public_key_file = {:?} }}",
        file.path()
    ))
    .await;
    let client = connect(&server).await;
    assert_eq!(code(client.login_with_token(&token("u1")).await), ErrorCode::BadCredentials);
    client.login_with_token(TOKEN).await.unwrap();
}

async fn characters_are_listed_created_and_deleted(backend: Backend) {
    let server = Server::on(backend, "accounts.max_characters = 2").await;
    let (ann, bob) =
        (logged_in(server.address(), "ann").await, logged_in(server.address(), "bob").await);
    let create = async |client: &Client, name: &str| {
        client.call(CCharacterCreateReq { character_name: name.into() }).await
    };
    let delete = async |client: &Client, name: &str| {
        client.call(CCharacterDeleteReq { character_name: name.into() }).await
    };
    let first = create(&ann, "First").await.unwrap().character.unwrap();
    let second = create(&ann, "Second").await.unwrap().character.unwrap();
    assert_eq!(code(create(&ann, "Third").await), ErrorCode::TooManyCharacters);
    assert_eq!(
        ann.call(CCharacterListReq {}).await.unwrap().characters,
        [first.clone(), second.clone()]
    );

    assert_eq!(code(create(&bob, "fIRST").await), ErrorCode::NameTaken);
    assert_eq!(code(bob.enter("First", true).await), ErrorCode::NameTaken);
    assert_eq!(code(bob.enter("First", false).await), ErrorCode::NoSuchCharacter);
    assert_eq!(code(delete(&bob, "First").await), ErrorCode::NoSuchCharacter);

    let playing = logged_in(server.address(), "ann").await;
    playing.enter("Second", false).await.unwrap();
    delete(&ann, "Second").await.unwrap();
    assert_eq!(playing.closed().await.code(), Some(ErrorCode::LoggedInElsewhere));
    assert_eq!(ann.call(CCharacterListReq {}).await.unwrap().characters, [first]);
    assert!(bob.enter("Second", true).await.unwrap() > second.character_id);
    assert_eq!(server.sql().count("item_instances"), 6);
    server.assert_clean_audit().await;
}

async fn t5_the_newest_login_wins_and_outlives_the_older(backend: Backend) {
    let server = Server::on(backend, "zone = [{ name = 'west', max_players = 1 }]").await;
    let mut older = Raw::player(server.address(), "Ann").await;
    let newer = server.player("Ann").await;
    let mut last = None;
    while let Some((_, message)) = older.next().await {
        last = Some(message);
    }
    assert!(
        matches!(last, Some(ServerMessage::Error(why)) if why.closing && why.code() == ErrorCode::LoggedInElsewhere)
    );
    drop(older);
    pass_ticks(&newer, 3).await;
    newer.operate(using(&newer, 0)).await.unwrap();
}

#[tokio::test]
async fn of_many_logins_at_once_exactly_one_stays() {
    let server = Server::start("").await;
    let mut logins = tokio::task::JoinSet::new();
    for _ in 0..12 {
        let client = logged_in(server.address(), "Ann").await;
        logins.spawn(async move { client.enter("Ann", true).await.map(|_| client) });
    }
    let mut playing = 0;
    for client in logins.join_all().await {
        let drunk = async {
            client.as_ref().map_err(Clone::clone)?.operate(using(client.as_ref().unwrap(), 0)).await
        };
        match drunk.await {
            Ok(_) => playing += 1,
            Err(error) => assert_eq!(error.code(), Some(ErrorCode::LoggedInElsewhere)),
        }
    }
    assert_eq!(playing, 1);
}

async fn a_login_to_another_process_fences_the_first(backend: Backend) {
    let server = Server::on(backend, "").await;
    let older = server.player("Ann").await;
    let applied = using(&older, 0);
    older.operate(applied.clone()).await.unwrap();
    walk(&older, 6.5, 9.5).await;

    let twin = server.twin().await;
    let newer = player(twin.endpoints["game"], "Ann").await;
    assert_eq!(item_at(&newer, 0).quantity, 9);
    // Ownership is checked before the id, so even a repeat is refused.
    assert_eq!(code(older.operate(applied).await), ErrorCode::LoggedInElsewhere);
    assert_eq!(older.closed().await.code(), Some(ErrorCode::LoggedInElsewhere));

    let mut server = server;
    assert!(server.process.signal("TERM").await.success());
    assert_eq!(
        server.sql().count("characters WHERE y > 9"),
        0,
        "the older login's last save landed"
    );
    newer.operate(using(&newer, 0)).await.unwrap();
}
