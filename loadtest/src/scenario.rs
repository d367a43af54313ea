//! The workloads, and the world that each needs.

use std::f64::consts::{PI, SQRT_2};

const VIEW_RADIUS: f64 = 50.0;
const NEIGHBOURS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scenario {
    /// Walk in an open field, each seeing 40 to 50 others
    Plain,
    /// As plain, with every input turning a little, as an analogue stick does
    Stick,
    /// As plain, with everyone seeing everyone
    Crowd,
    /// Walk through portals without pause, moving items meanwhile
    Travel,
    /// Move and split items, each bot with one request in flight
    Inventory,
}

impl Scenario {
    /// Its `world.toml`, or `None` for the demo world.
    pub(crate) fn world(self, bots: u32) -> Option<String> {
        let side = match self {
            Self::Plain | Self::Stick => {
                (f64::from(bots) * PI * VIEW_RADIUS.powi(2) / NEIGHBOURS).sqrt()
            }
            Self::Crowd => VIEW_RADIUS / SQRT_2,
            Self::Travel | Self::Inventory => return None,
        };
        Some(format!(
            "[limits]\nconnections = 200000\n\
             [[zone]]\nname = \"field\"\nsize = [{side}, {side}]\nspawn_size = [{side}, {side}]\n\
             tick_hz = 20\nview_radius = {VIEW_RADIUS}\nmax_players = {bots}\n"
        ))
    }

    /// Item bots reuse their characters, so that a second run meets the log that the first left.
    /// Walkers are new each time, since they must start spread over this run's field.
    pub(crate) fn name_prefix(self) -> String {
        match self {
            Self::Travel | Self::Inventory => "bot".into(),
            _ => format!("b{:04x}", rand::random::<u16>()),
        }
    }
}
