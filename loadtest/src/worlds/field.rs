//! The open field of `plain`, `stick` and `crowd`.

use std::f64::consts::{PI, SQRT_2};

use crate::{Options, Scenario};

/// What `--npcs` adds to a field: wolves that wander, and keep an eye out for anyone who comes too near.
pub(super) const NPCS: &str = r#"
[npc.Wolf]
hostile = true
stats = { health = 30 }
sight = 1
leash = 8
ai = "wary"

[ai.wary]
start = "roam"
states.roam = { do = "wander", on = { enemy_seen = "hunt" } }
states.hunt = { do = "chase", seconds = 1, on = { done = "home", far_from_home = "home" } }
states.home = { do = "go_home", on = { done = "roam" } }
"#;

const VIEW_RADIUS: f64 = 50.0;
const NEIGHBOURS: f64 = 50.0;

pub(super) fn side(scenario: Scenario, bots: u32) -> f64 {
    match scenario {
        Scenario::Crowd => VIEW_RADIUS / SQRT_2,
        _ => (f64::from(bots) * PI * VIEW_RADIUS.powi(2) / NEIGHBOURS).sqrt(),
    }
}

/// Its `world.toml`.
pub(super) fn settings(side: f64, options: &Options) -> String {
    let (bots, npcs) = (options.bots, options.npcs.unwrap_or(0));
    let (ground, heights) = match options.level {
        true => ("map = \"level.gltf\"".into(), "z = -1\nheight = 2\n"),
        false => (format!("size = [{side}, {side}]"), ""),
    };
    format!(
        "[limits]\nconnections = 200000\n\
         [[zone]]\nname = \"field\"\n{ground}\n\
         tick_hz = 20\nview_radius = {VIEW_RADIUS}\nmax_players = {bots}\n\
         [[zone.object]]\nclass = \"spawn\"\nat = [0, 0]\nsize = [{side}, {side}]\n{heights}\
         [[zone.object]]\nclass = \"npc\"\nnpc = \"Wolf\"\ncount = {npcs}\nat = [0, 0]\nsize = [{side}, {side}]\n{heights}"
    )
}
