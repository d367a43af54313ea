//! A bot, and what all bots share.

mod adventurer;
mod bag;
mod errands;
mod hands;
pub(crate) mod receipts;
mod route;
mod traveller;
mod walker;
mod witness;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jsonwebtoken::{EncodingKey, Header};
use tokio::time::{Instant, Interval, interval_at};
use zoneline_client::proto::EntityKind;
use zoneline_client::{Client, Error, Options};

use crate::Scenario;
use crate::tally::Tally;
use receipts::Receipt;
use witness::Witness;

const INPUT_INTERVAL: Duration = Duration::from_millis(100);
/// The bots' inputs are spread evenly over this many slots of each interval.
const INPUT_SLOTS: u32 = 20;
/// For a call that has to outlast a server's death.
const RESUME_PATIENCE: Duration = Duration::from_secs(90);
const PASSWORD: &str = "load test password";

pub(crate) struct Crew {
    /// The bots share these out.
    pub(crate) urls: Vec<String>,
    pub(crate) tally: Tally,
    scenario: Scenario,
    name_prefix: String,
    jwt_secret: Option<String>,
    witness: Witness,
    stopping: AtomicBool,
    /// Rises whenever ticks stop being comparable with earlier ones.
    era: AtomicU64,
    killed_at: Mutex<Option<Instant>>,
}

impl Crew {
    pub(crate) fn new(
        scenario: Scenario,
        bots: u32,
        urls: Vec<String>,
        jwt_secret: Option<String>,
    ) -> Self {
        Self {
            urls,
            tally: Tally::default(),
            scenario,
            name_prefix: scenario.name_prefix(),
            jwt_secret,
            witness: Witness::new(bots as usize),
            stopping: AtomicBool::new(false),
            era: AtomicU64::new(0),
            killed_at: Mutex::default(),
        }
    }

    pub(crate) fn begin_era(&self) {
        self.era.fetch_add(1, Ordering::Relaxed);
        self.witness.forget();
    }

    pub(crate) fn note_kill(&self) {
        self.begin_era();
        *self.killed_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    /// A bot has had its first reply since resuming.
    fn note_recovery(&self) {
        let killed_at = *self.killed_at.lock().unwrap_or_else(PoisonError::into_inner);
        let longest = &mut self.tally.findings().longest_recovery;
        *longest = killed_at.map(|at| at.elapsed()).max(*longest);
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
    name: String,
    crew: Arc<Crew>,
    number: usize,
}

impl Bot {
    pub(crate) async fn join(crew: Arc<Crew>, number: usize) -> anyhow::Result<Self> {
        let name = format!("{}{number}", crew.name_prefix);
        let url = &crew.urls[number % crew.urls.len()];
        let client = match crew.scenario.kills_servers() {
            true => Client::connect(url).await?.with_timeout(RESUME_PATIENCE),
            // A bot that resumed would hide the drop.
            false => {
                Client::connect_with(url, Options::default().resume_for(Duration::ZERO)).await?
            }
        };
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
        if crew.scenario.is_walk() && !crew.witness.is_observer(number) {
            client.mirror_only_self();
        }
        client.enter(&name, true).await?;
        Ok(Self { client, name, crew, number })
    }

    /// Returns its name, and the operations that it was told had been applied.
    pub(crate) async fn play(self, start: Instant) -> (String, Vec<Receipt>) {
        let mut receipts = Vec::new();
        let inputs = interval_at(
            start + INPUT_INTERVAL * (self.number as u32 % INPUT_SLOTS) / INPUT_SLOTS,
            INPUT_INTERVAL,
        );
        match self.act(start, inputs, &mut receipts).await {
            Ok(()) => {}
            Err(Trouble::Dropped(error)) => {
                self.crew.tally.dropped(format!("bot {} dropped: {error}", self.number))
            }
            Err(Trouble::Violation(what)) => {
                self.crew.tally.violation(format!("bot {}: {what}", self.number))
            }
        }
        (self.name, receipts)
    }

    async fn act(
        &self,
        start: Instant,
        inputs: Interval,
        receipts: &mut Vec<Receipt>,
    ) -> Result<(), Trouble> {
        match self.crew.scenario {
            Scenario::Plain | Scenario::Crowd => self.walk(inputs, false).await,
            Scenario::Stick => self.walk(inputs, true).await,
            Scenario::Travel => {
                tokio::try_join!(self.travel(inputs), self.move_items(Some(traveller::ITEM_PAUSE)))
                    .map(drop)
            }
            Scenario::Inventory => self.move_items(None).await,
            Scenario::Play | Scenario::Chaos | Scenario::Cluster => {
                self.adventure(start, receipts).await
            }
        }
    }

    fn is_running(&self) -> bool {
        !self.crew.stopping.load(Ordering::Relaxed)
    }

    fn count_visible(&self) {
        let players = self.client.mirror(|mirror| {
            mirror.entities().filter(|seen| seen.kind == EntityKind::Player as i32).count()
        });
        let mut load = self.crew.tally.load();
        load.visible_sum += players.saturating_sub(1) as u64;
        load.visible_samples += 1;
    }
}
