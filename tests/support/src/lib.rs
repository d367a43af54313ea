//! Private databases, a faulty proxy, and a raw client, for Zoneline's tests.

mod daemon;
mod database;
mod lossy;
mod nats;
mod proxy;
mod raw;
mod transport;

use std::time::{Duration, Instant};

pub use daemon::{Daemon, free_address};
pub use database::{Backend, Database};
pub use lossy::{LossyProxy, Weather};
pub use nats::Nats;
pub use proxy::{Fault, Proxy};
pub use raw::Raw;
pub use transport::{Route, Transport};
use zoneline_client::proto::ServerMessage;
use zoneline_client::{Client, Event, Events, Options};
pub use zoneline_test_world::*;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// Test servers take tokens signed with this.
pub const JWT_SECRET: &str = "a secret that only the tests know";

/// Makes a test for each database that the build supports, from an `async fn(Backend)`.
#[macro_export]
macro_rules! on_every_database {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test($crate::Backend::Sqlite).await;
            }
            $crate::on_database_servers!(@cases $test);
        }
    )+};
}

/// As [`on_every_database`], for faults that need a network between server and database.
#[macro_export]
macro_rules! on_database_servers {
    (@cases $test:ident) => {
        #[cfg(feature = "mariadb")]
        #[tokio::test]
        async fn mariadb() {
            super::$test($crate::Backend::Mariadb).await;
        }
        #[cfg(feature = "postgres")]
        #[tokio::test]
        async fn postgres() {
            super::$test($crate::Backend::Postgres).await;
        }
    };
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            $crate::on_database_servers!(@cases $test);
        }
    )+};
}

/// Polls until `condition` holds.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition().await {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// A valid token for `subject`.
pub fn token(subject: &str) -> String {
    let claims =
        serde_json::json!({ "sub": subject, "exp": jsonwebtoken::get_current_timestamp() + 600 });
    let key = jsonwebtoken::EncodingKey::from_secret(JWT_SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Default::default(), &claims, &key).unwrap()
}

/// A client that is logged in to `account`. Its session ends with its connection.
pub async fn logged_in(route: impl Into<Route>, account: &str) -> Client {
    log_in(route.into(), account, Duration::ZERO).await
}

async fn log_in(route: Route, account: &str, resume_for: Duration) -> Client {
    let options = Options::default().resume_for(resume_for).trust(route.certificate.as_bytes());
    let client = Client::connect_with(route.url(), options).await.unwrap().with_timeout(PATIENCE);
    client.login_with_token(&token(account)).await.unwrap();
    client
}

/// A client in the game, as the character `name` of the account `name`.
pub async fn player(route: impl Into<Route>, name: &str) -> Client {
    let client = logged_in(route, name).await;
    client.enter(name, true).await.unwrap();
    client
}

/// As [`player`], and it resumes after a dropped connection.
pub async fn resuming_player(route: impl Into<Route>, name: &str) -> Client {
    let client = log_in(route.into(), name, PATIENCE).await;
    client.enter(name, true).await.unwrap();
    client
}

/// The first push that `pick` takes.
pub async fn next_push<T>(
    events: &mut Events,
    mut pick: impl FnMut(&ServerMessage) -> Option<T>,
) -> T {
    loop {
        let event = tokio::time::timeout(PATIENCE, events.next()).await.expect("no such push came");
        let message = match event {
            Some(Event::Push(message)) => message,
            Some(Event::Disconnected(_) | Event::Resumed) => continue,
            _ => panic!("the events ended with {event:?}"),
        };
        if let Some(picked) = pick(&message) {
            return picked;
        }
    }
}

/// Where the player is at the zone's latest tick.
pub async fn position(client: &Client) -> [f32; 2] {
    client.call(zoneline_client::proto::CPingReq {}).await.unwrap();
    client.mirror(|mirror| mirror.position_at(mirror.me().unwrap(), mirror.tick() as f64))
}

/// Walks towards a point, and returns where the player came to rest.
pub async fn walk(client: &Client, x: f32, y: f32) -> [f32; 2] {
    let sequence = client.move_to(x, y).unwrap();
    client.wait_until(|mirror| mirror.input_ack() == sequence).await.unwrap();
    come_to_rest(client).await
}

/// Waits until the player stands, and returns where.
pub async fn come_to_rest(client: &Client) -> [f32; 2] {
    let is_moving = |mirror: &zoneline_client::Mirror| {
        mirror
            .me()
            .unwrap()
            .motion
            .unwrap()
            .is_moving_at(mirror.tick() as f64, mirror.zone().tick_hz)
    };
    eventually("the player stands", async || {
        position(client).await;
        !client.mirror(is_moving)
    })
    .await;
    position(client).await
}

/// Lets `count` of the zone's ticks pass.
pub async fn pass_ticks(client: &Client, count: u64) {
    let tick = async || client.call(zoneline_client::proto::CPingReq {}).await.unwrap().tick;
    let until = tick().await + count;
    eventually("the ticks pass", async || tick().await >= until).await;
}

/// The id of the entity called `name`, once it is in view.
pub async fn entity_named(client: &Client, name: &str) -> u32 {
    let mut found = None;
    let look = client.wait_until(|mirror| {
        found = mirror.entities().find(|entity| entity.name == name).map(|entity| entity.entity_id);
        found.is_some()
    });
    look.await.unwrap_or_else(|error| panic!("{name} is not in view: {error}"));
    found.unwrap()
}
