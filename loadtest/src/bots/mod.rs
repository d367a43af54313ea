//! A bot, and what all bots share.

mod adventurer;
mod bag;
mod route;
mod traveller;
mod walker;
mod witness;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jsonwebtoken::{EncodingKey, Header};
use tokio::time::{Instant, Interval, interval_at};
use zoneline_client::proto::EntityKind;
use zoneline_client::{Client, Error, Options};

use crate::Scenario;
use crate::tally::Tally;
use witness::Witness;

const INPUT_INTERVAL: Duration = Duration::from_millis(100);
/// The bots' inputs are spread evenly over this many slots of each interval.
const INPUT_SLOTS: u32 = 20;
const PASSWORD: &str = "load test password";

pub(crate) struct Crew {
    pub(crate) address: String,
    pub(crate) tally: Tally,
    scenario: Scenario,
    name_prefix: String,
    jwt_secret: Option<String>,
    witness: Witness,
    stopping: AtomicBool,
}

impl Crew {
    pub(crate) fn new(
        scenario: Scenario,
        bots: u32,
        address: String,
        jwt_secret: Option<String>,
    ) -> Self {
        Self {
            address,
            tally: Tally::default(),
            scenario,
            name_prefix: scenario.name_prefix(),
            jwt_secret,
            witness: Witness::new(bots as usize),
            stopping: AtomicBool::new(false),
        }
    }

    pub(crate) fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }
}

/// Why a bot stops early.
enum Trouble {
    Dropped(Error),
    Violation(String),
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        match error {
            Error::Protocol(_) => Self::Violation(error.to_string()),
            _ => Self::Dropped(error),
        }
    }
}

pub(crate) struct Bot {
    pub(crate) client: Client,
    crew: Arc<Crew>,
    number: usize,
}

impl Bot {
    pub(crate) async fn join(crew: Arc<Crew>, number: usize) -> anyhow::Result<Self> {
        let name = format!("{}{number}", crew.name_prefix);
        // A bot that resumed would hide the drop.
        let client =
            Client::connect_with(&crew.address, Options::default().resume_for(Duration::ZERO))
                .await?;
        match &crew.jwt_secret {
            Some(secret) => {
                let claims = serde_json::json!({ "sub": name, "exp": jsonwebtoken::get_current_timestamp() + 600 });
                let token = jsonwebtoken::encode(
                    &Header::default(),
                    &claims,
                    &EncodingKey::from_secret(secret.as_bytes())?,
                )?;
                client.login_with_token(&token).await?;
            }
            None => client.register(&name, PASSWORD).await?,
        }
        client.enter(&name, true).await?;
        Ok(Self { client, crew, number })
    }

    pub(crate) async fn play(self, start: Instant) {
        let inputs = interval_at(
            start + INPUT_INTERVAL * (self.number as u32 % INPUT_SLOTS) / INPUT_SLOTS,
            INPUT_INTERVAL,
        );
        match self.act(start, inputs).await {
            Ok(()) => {}
            Err(Trouble::Dropped(error)) => {
                self.crew.tally.dropped(format!("bot {} dropped: {error}", self.number))
            }
            Err(Trouble::Violation(what)) => {
                self.crew.tally.violation(format!("bot {}: {what}", self.number))
            }
        }
    }

    async fn act(&self, start: Instant, inputs: Interval) -> Result<(), Trouble> {
        match self.crew.scenario {
            Scenario::Plain | Scenario::Crowd => self.walk(inputs, false).await,
            Scenario::Stick => self.walk(inputs, true).await,
            Scenario::Travel => {
                tokio::try_join!(self.travel(inputs), self.move_items(Some(traveller::ITEM_PAUSE)))
                    .map(drop)
            }
            Scenario::Inventory => self.move_items(None).await,
            Scenario::Play => self.adventure(start).await,
        }
    }

    fn is_running(&self) -> bool {
        !self.crew.stopping.load(Ordering::Relaxed)
    }

    fn count_visible(&self) {
        let players = self.client.mirror(|mirror| {
            mirror.entities().filter(|seen| seen.kind() == EntityKind::Player).count()
        });
        let mut load = self.crew.tally.load();
        load.visible_sum += players.saturating_sub(1) as u64;
        load.visible_samples += 1;
    }
}
