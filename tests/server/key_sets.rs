//! Tokens from an identity provider that rotates its keys.

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use rcgen::PublicKeyData;
use serde_json::{Value, json};

use crate::harness::*;

struct Signer {
    id: &'static str,
    pair: rcgen::KeyPair,
}

impl Signer {
    fn new(id: &'static str) -> Self {
        Self { id, pair: rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap() }
    }

    fn token_naming(&self, id: &str) -> String {
        let header = Header { kid: Some(id.into()), ..Header::new(Algorithm::EdDSA) };
        let claims = json!({ "sub": "ann", "exp": jsonwebtoken::get_current_timestamp() + 600 });
        let key = EncodingKey::from_ed_pem(self.pair.serialize_pem().as_bytes()).unwrap();
        jsonwebtoken::encode(&header, &claims, &key).unwrap()
    }

    async fn log_in(&self, server: &Server) -> Result<(), ErrorCode> {
        log_in(server, &self.token_naming(self.id)).await
    }
}

/// With entries of other kinds, as providers' sets have.
fn set_of(signers: &[&Signer]) -> String {
    let keys = signers.iter().map(|Signer { id, pair }| {
        json!({ "kty": "OKP", "crv": "Ed25519", "kid": id, "x": URL_SAFE_NO_PAD.encode(pair.der_bytes()) })
    });
    let others = [
        json!({ "kty": "future" }),
        json!({ "kty": "oct", "kid": "shared", "k": URL_SAFE_NO_PAD.encode(JWT_SECRET) }),
    ];
    json!({ "keys": others.into_iter().chain(keys).collect::<Value>() }).to_string()
}

async fn log_in(server: &Server, token: &str) -> Result<(), ErrorCode> {
    let client = Client::connect(server.address()).await.unwrap().with_timeout(PATIENCE);
    client.login_with_token(token).await.map(drop).map_err(|error| error.code().unwrap())
}

/// What it answers, and how often it has been asked.
#[derive(Clone)]
struct Provider(Arc<Mutex<((StatusCode, String), u32)>>);

impl Provider {
    async fn with_server(status: StatusCode, body: String, more: &str) -> (Self, Server) {
        let provider = Self(Arc::new(Mutex::new(((status, body), 0))));
        let answer = async |State(Self(state))| {
            let (answer, fetches) = &mut *state.lock().unwrap();
            *fetches += 1;
            answer.clone()
        };
        let router = axum::Router::new().route("/keys", axum::routing::get(answer));
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://user:hunter2@{}/keys", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router.with_state(provider.clone())).into_future());
        let patch = format!("[accounts.jwt]\nalgorithm = 'EdDSA'\njwks_url = '{url}'\n{more}");
        (provider, Server::start(&patch).await)
    }

    fn answer(&self, status: StatusCode, body: String) {
        self.0.lock().unwrap().0 = (status, body);
    }

    fn fetches(&self) -> u32 {
        self.0.lock().unwrap().1
    }
}

async fn on_file(setting: &str, text: &str) -> Server {
    let mut server = Server::start("").await;
    server.write("keys", text);
    server.patch(&format!("accounts.jwt = {{ algorithm = 'EdDSA', {setting} = 'keys' }}"));
    server.crash_and_restart().await;
    server
}

#[tokio::test]
async fn a_tokens_kid_picks_its_key_from_a_file_that_a_reload_rereads() {
    let [old, new] = ["old", "new"].map(Signer::new);
    let server = on_file("jwks_file", &set_of(&[&old])).await;
    assert_eq!(
        [old.log_in(&server).await, new.log_in(&server).await],
        [Ok(()), Err(ErrorCode::BadCredentials)]
    );

    server.write("keys", &set_of(&[&old, &new]));
    server.process.order(&["reload"]).await;
    assert_eq!([old.log_in(&server).await, new.log_in(&server).await], [Ok(()); 2]);
    let of_another_algorithm = token("ann");
    for forged in [new.token_naming("old"), new.token_naming("shared"), of_another_algorithm] {
        assert_eq!(log_in(&server, &forged).await, Err(ErrorCode::BadCredentials));
    }

    server.write("keys", "{\"keys\": [");
    assert!(server.process.refused(&["reload"]).await.contains("jwks_file"));
    assert_eq!(old.log_in(&server).await, Ok(()));

    server.write("keys", &format!("\u{feff}{}", set_of(&[&new])));
    server.process.order(&["reload"]).await;
    assert_eq!(
        [old.log_in(&server).await, new.log_in(&server).await],
        [Err(ErrorCode::BadCredentials), Ok(())]
    );
}

#[tokio::test]
async fn p6_every_key_of_a_pem_file_checks_tokens() {
    let [first, second, stranger] = ["first", "second", "stranger"].map(Signer::new);
    let server =
        on_file("public_key_file", &(first.pair.public_key_pem() + &second.pair.public_key_pem()))
            .await;
    assert_eq!([first.log_in(&server).await, second.log_in(&server).await], [Ok(()); 2]);
    assert_eq!(stranger.log_in(&server).await, Err(ErrorCode::BadCredentials));
}

#[tokio::test]
async fn a_set_is_cached_and_an_unknown_kid_fetches_it_again_at_a_bounded_rate() {
    let [old, new] = ["old", "new"].map(Signer::new);
    let (provider, server) = Provider::with_server(StatusCode::OK, set_of(&[&old]), "").await;
    for _ in 0..5 {
        assert_eq!(old.log_in(&server).await, Ok(()));
    }
    assert_eq!(provider.fetches(), 1);

    provider.answer(StatusCode::OK, set_of(&[&new]));
    assert_eq!(
        [new.log_in(&server).await, old.log_in(&server).await],
        [Ok(()), Err(ErrorCode::BadCredentials)]
    );
    for number in 0..100 {
        assert_eq!(
            log_in(&server, &new.token_naming(&number.to_string())).await,
            Err(ErrorCode::BadCredentials)
        );
    }
    assert!(provider.fetches() < 15, "{}", provider.fetches());
}

#[tokio::test]
async fn the_last_good_set_outlasts_an_outage_and_a_withdrawn_key_ends_by_itself() {
    let [old, new] = ["old", "new"].map(Signer::new);
    let down = StatusCode::BAD_GATEWAY;
    let (provider, server) =
        Provider::with_server(down, String::new(), "jwks_refresh_seconds = 1").await;
    assert_eq!(old.log_in(&server).await, Err(ErrorCode::Busy));
    provider.answer(StatusCode::OK, set_of(&[&old]));
    eventually("it has the keys", async || old.log_in(&server).await.is_ok()).await;

    for (status, body) in
        [(down, set_of(&[])), (StatusCode::OK, "<html>".into()), (StatusCode::OK, "{}".into())]
    {
        provider.answer(status, body);
        let before = provider.fetches();
        eventually("it has fetched that", async || provider.fetches() >= before + 2).await;
        assert_eq!(old.log_in(&server).await, Ok(()));
    }
    provider.answer(StatusCode::OK, set_of(&[&new]));
    eventually("the old key has ended", async || old.log_in(&server).await.is_err()).await;
    assert!(
        !server.process.logged("cannot fetch").is_empty()
            && !server.process.whole_log().contains("hunter2")
    );
}
