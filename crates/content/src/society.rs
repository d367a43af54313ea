//! The tables of `world.toml` for mail, the market, guilds and leaderboards.
//!
//! Editors show the doc comment of each field, through the JSON Schema.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use chrono::{DateTime, Datelike, Days, Months, NaiveTime};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Board, ErrorCode, MAX_LETTER_STACKS, Refusal, Tally};
use zoneline_proto as wire;

use crate::hints::unknown;
use crate::problem::{Problems, shortened};
use crate::toml_file::TomlFile;
use crate::within::Within;
use crate::zone::{Fixture, ZoneTemplate};

const MAX_BOARD_NAME_BYTES: usize = 64;
/// For a suggestion. Any client may ask for an unknown board, so this must stay cheap.
const MAX_BOARDS_COMPARED: usize = 32;
const MAX_PERIODS_AGO: u32 = 100;

/// Each part is off until the world has its table.
pub struct SocietySettings {
    pub mail: Option<MailSettings>,
    pub market: Option<Spanned<MarketSettings>>,
    pub guilds: Option<GuildSettings>,
    pub leaderboards: BTreeMap<Spanned<String>, BoardSettings>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MailSettings {
    /// The class of the map objects at which mail is sent and read. By default, anywhere.
    #[schemars(with = "Option<String>")]
    pub at: Option<Spanned<String>>,
    /// What sending a letter costs.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub fee: u32,
    /// What each stack in it costs on top.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub stack_fee: u32,
    /// How long a player's letter is on its way.
    #[serde(with = "Within::<f64, 0, 2_592_000>")]
    pub delay_seconds: f64,
    /// How long a player's letter waits before it goes back.
    #[serde(with = "Within::<f64, 0, 3650>")]
    pub days: f64,
    /// A mailbox that has this many takes no more from players.
    #[serde(with = "Within::<u32, 1, 10_000>")]
    pub max_letters: u32,
    /// Whether a quest's reward that meets a full bag comes by mail. Otherwise the quest waits.
    pub rewards: bool,
}

impl Default for MailSettings {
    fn default() -> Self {
        Self {
            at: None,
            fee: 0,
            stack_fee: 0,
            delay_seconds: 0.0,
            days: 30.0,
            max_letters: 100,
            rewards: false,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MarketSettings {
    /// The class of the map objects at which the market is used. By default, anywhere.
    #[schemars(with = "Option<String>")]
    pub at: Option<Spanned<String>>,
    /// The share of the price that a seller puts down, and gets back if the goods sell.
    #[serde(with = "Within::<f64, 0, 100>")]
    pub deposit_percent: f64,
    /// The share of each sale that the seller loses.
    #[serde(with = "Within::<f64, 0, 100>")]
    pub tax_percent: f64,
    /// The longest that a listing or an order lasts.
    #[serde(with = "Within::<f64, 0, 87_600>")]
    pub hours: f64,
    /// How many listings a character may have, and how many orders.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub max_listings: u32,
}

impl Default for MarketSettings {
    fn default() -> Self {
        Self { at: None, deposit_percent: 0.0, tax_percent: 0.0, hours: 48.0, max_listings: 100 }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GuildSettings {
    /// The class of the map objects at which guilds are founded and vaults opened. By default, anywhere.
    #[schemars(with = "Option<String>")]
    pub at: Option<Spanned<String>>,
    /// What founding one costs.
    #[serde(with = "Within::<u32, 0, 4_294_967_295>")]
    pub fee: u32,
    /// How many members one may have.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub max_members: u32,
    /// How many stacks its vault holds.
    #[serde(with = "Within::<u32, 0, 500>")]
    pub vault_slots: u32,
}

impl Default for GuildSettings {
    fn default() -> Self {
        Self { at: None, fee: 0, max_members: 100, vault_slots: 100 }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BoardSettings {
    /// When it starts anew: at `[quests] day_turns_at`, a week on Monday. By default, never.
    resets: Option<Period>,
    /// Which of a character's scores counts.
    keep: Kept,
    /// Whether the lowest score leads, as in a race.
    lowest_first: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Period {
    Daily,
    Weekly,
    Monthly,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kept {
    #[default]
    Best,
    Sum,
    Latest,
}

impl SocietySettings {
    pub fn mail(&self) -> Result<&MailSettings, Refusal> {
        self.mail.as_ref().ok_or(Refusal::fixed(ErrorCode::SwitchedOff, "this world has no mail"))
    }

    pub fn market(&self) -> Result<&MarketSettings, Refusal> {
        let market = self.market.as_ref().map(Spanned::get_ref);
        market.ok_or(Refusal::fixed(ErrorCode::SwitchedOff, "this world has no market"))
    }

    pub fn guilds(&self) -> Result<&GuildSettings, Refusal> {
        self.guilds
            .as_ref()
            .ok_or(Refusal::fixed(ErrorCode::SwitchedOff, "this world has no guilds"))
    }

    /// The period of a board that lies `ago` before the one of the day that ends at `day_end_ms`.
    pub fn board(&self, name: &str, day_end_ms: u64, ago: u32) -> Result<(Board, Tally), Refusal> {
        let invalid = |why| Refusal::new(ErrorCode::InvalidArgument, why);
        let Some(settings) = self.leaderboards.get(name) else {
            let shown = shortened(name, MAX_BOARD_NAME_BYTES);
            let known = self.leaderboards.keys().map(|name| name.get_ref().as_str());
            return Err(invalid(match known.len() {
                ..=MAX_BOARDS_COMPARED => unknown("leaderboard", &shown, known),
                _ => format!("unknown leaderboard `{shown}`"),
            }));
        };
        let ends_ms = match settings.resets {
            None => (ago == 0).then_some(0),
            Some(period) => period.end_ms(day_end_ms, ago).filter(|_| ago <= MAX_PERIODS_AGO),
        };
        let ends_ms =
            ends_ms.ok_or_else(|| invalid("the leaderboard has no such period".into()))?;
        let tally = match settings.keep {
            Kept::Best => Tally::Best,
            Kept::Sum => Tally::Sum,
            Kept::Latest => Tally::Latest,
        };
        Ok((
            Board { name: name.to_owned(), ends_ms, is_lowest_first: settings.lowest_first },
            tally,
        ))
    }

    pub(crate) fn check(
        &self,
        file: &TomlFile,
        zones: Option<&[Arc<ZoneTemplate>]>,
        problems: &mut Problems,
    ) {
        if let Some(market) = self.market.as_ref().filter(|_| self.mail.is_none()) {
            let message = "the market pays by mail, so it needs a `[mail]` table too";
            problems.add(file.problem(market.span(), message));
        }
        for name in self.leaderboards.keys() {
            let text = name.get_ref();
            if !(1..=MAX_BOARD_NAME_BYTES).contains(&text.len()) || text.contains(char::is_control)
            {
                problems.add(
                    file.problem(
                        name.span(),
                        "a leaderboard's name has 1 to 64 bytes, on one line",
                    ),
                );
            }
        }
        let Some(zones) = zones else { return };
        for class in self.places().into_iter().flatten() {
            let (word, mut fixtures) =
                (class.get_ref(), zones.iter().flat_map(|zone| &zone.fixtures));
            let is_it = |fixture: &Fixture| matches!(fixture, Fixture::Object(it) if it.class == word.to_lowercase());
            if !fixtures.any(|placed| is_it(&placed.fixture)) && !problems.may_hide(word) {
                let message = format!(
                    "no zone has an object of the class `{word}`; place one, and list the class under `object` in the legend"
                );
                problems.add(file.problem(class.span(), message));
            }
        }
    }

    pub(crate) fn describe(&self, catalog: &mut wire::SCatalog) {
        let [mailbox, stall, hall] = self
            .places()
            .map(|at| at.map(|class| class.get_ref().to_lowercase()).unwrap_or_default());
        catalog.mail = self.mail.as_ref().map(|mail| wire::MailTerms {
            at: mailbox,
            fee: mail.fee,
            stack_fee: mail.stack_fee,
            delay_seconds: mail.delay_seconds,
            max_stacks: MAX_LETTER_STACKS as u32,
        });
        catalog.market = self.market().ok().map(|market| wire::MarketTerms {
            at: stall,
            deposit_percent: market.deposit_percent,
            tax_percent: market.tax_percent,
            hours: market.hours,
        });
        catalog.guilds = self.guilds.as_ref().map(|guilds| wire::GuildTerms {
            at: hall,
            fee: guilds.fee,
            max_members: guilds.max_members,
        });
        catalog.leaderboards =
            self.leaderboards.keys().map(|name| name.get_ref().clone()).collect();
    }

    fn places(&self) -> [Option<&Spanned<String>>; 3] {
        [
            self.mail.as_ref().and_then(|mail| mail.at.as_ref()),
            self.market().ok().and_then(|market| market.at.as_ref()),
            self.guilds.as_ref().and_then(|guilds| guilds.at.as_ref()),
        ]
    }
}

impl Period {
    fn end_ms(self, day_end_ms: u64, ago: u32) -> Option<u64> {
        let day_end = DateTime::from_timestamp_millis(day_end_ms.cast_signed())?;
        let (today, hour): (_, NaiveTime) = (day_end.date_naive().pred_opt()?, day_end.time());
        let (first_day, ago) = match self {
            Self::Daily => (today.succ_opt()?, Days::new(ago.into())),
            Self::Weekly => {
                let left = 7 - today.weekday().num_days_from_monday();
                (today.checked_add_days(Days::new(left.into()))?, Days::new(7 * u64::from(ago)))
            }
            Self::Monthly => {
                let next = today.with_day(1)?.checked_add_months(Months::new(1))?;
                (next.checked_sub_months(Months::new(ago))?, Days::new(0))
            }
        };
        let end = first_day.checked_sub_days(ago)?.and_time(hour).and_utc().timestamp_millis();
        end.try_into().ok().filter(|&end| end > 0)
    }
}
