//! A bot, and what all bots share.

mod adventurer;
mod bag;
mod battle;
mod errands;
mod hands;
mod hunter;
mod looter;
pub(crate) mod receipts;
mod resident;
mod route;
mod shopper;
mod trader;
mod traveller;
mod walker;
mod witness;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jsonwebtoken::{EncodingKey, Header};
use tokio::time::{Instant, Interval, interval_at};
use zoneline_client::proto::{CEquipReq, EntityKind};
use zoneline_client::{Client, Error, Options};

use crate::Scenario;
use crate::tally::Tally;
use bag::Pace;
use battle::Battle;
use receipts::Receipt;
use witness::Witness;

const INPUT_INTERVAL: Duration = Duration::from_millis(100);
/// The bots' inputs are spread evenly over this many slots of each interval.
const INPUT_SLOTS: u32 = 20;
/// For a call that has to outlast a server's death.
const RESUME_PATIENCE: Duration = Duration::from_secs(90);
const SWORD: u32 = 2001;
const PASSWORD: &str = "load test password";

pub(crate) struct Crew {
    /// The bots share these out.
    pub(crate) urls: Vec<String>,
    pub(crate) tally: Tally,
    scenario: Scenario,
    bots: u32,
    rate: Option<u32>,
    wants_released_forms: bool,
    name_prefix: String,
    jwt_secret: Option<String>,
    witness: Witness,
    battle: Battle,
    stopping: AtomicBool,
    /// Rises whenever ticks stop being comparable with earlier ones.
    era: AtomicU64,
    killed_at: Mutex<Option<Instant>>,
}

impl Crew {
    pub(crate) fn new(
        options: &crate::Options,
        urls: Vec<String>,
        jwt_secret: Option<String>,
    ) -> Self {
        let &crate::Options { scenario, bots, rate, released, .. } = options;
        Self {
            urls,
            tally: Tally::default(),
            scenario,
            bots,
            rate,
            wants_released_forms: released,
            name_prefix: scenario.name_prefix(),
            jwt_secret,
            witness: Witness::new(bots as usize, scenario == Scenario::Battle),
            battle: Battle::new(bots as usize),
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
        let options = match crew.wants_released_forms {
            true => Options::default().released_forms(),
            false => Options::default(),
        };
        let client = match crew.scenario.kills_servers() {
            true => Client::connect_with(url, options).await?.with_timeout(RESUME_PATIENCE),
            // A bot that resumed would hide the drop.
            false => Client::connect_with(url, options.resume_for(Duration::ZERO)).await?,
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
        if matches!(crew.scenario, Scenario::Battle | Scenario::World) {
            let item_instance_id = client.mirror(|mirror| {
                let sword = mirror.inventory().items.iter().find(|item| item.template_id == SWORD);
                sword.map_or(0, |sword| sword.item_instance_id)
            });
            client.operate(CEquipReq { item_instance_id, ..Default::default() }).await?;
        }
        if crew.scenario == Scenario::Battle {
            crew.battle.enlist(number, &client);
        }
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
            Scenario::Plain | Scenario::Stick | Scenario::Crowd | Scenario::Battle => {
                self.walk(inputs).await
            }
            Scenario::World => self.reside(start).await,
            Scenario::Travel => {
                let items = self.move_items(Pace::Pausing(traveller::ITEM_PAUSE));
                tokio::try_join!(self.travel(inputs), items).map(drop)
            }
            Scenario::Inventory => {
                let scheduled =
                    |rate| Pace::scheduled(start, rate, self.number as u32, self.crew.bots);
                self.move_items(self.crew.rate.map_or(Pace::Flat, scheduled)).await
            }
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
