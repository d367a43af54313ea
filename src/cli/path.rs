//! `zoneline path`: the route that a body would walk.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use clap::Args;
use serde_json::json;
use zoneline_content::load_terrain;
use zoneline_model::{Spot, Vec3};
use zoneline_space::Terrain;

use super::report::{Report, rounded};
use super::world::world_file;
use crate::settings::Disk;

#[derive(Args)]
pub(super) struct Arguments {
    /// A map or a level, or a world.toml or its folder
    map: PathBuf,
    /// Where it starts. Z is the height, and picks the nearest floor
    #[arg(long, value_name = "X,Y[,Z]", allow_hyphen_values = true, value_parser = spot)]
    from: Spot,
    /// Where it ends
    #[arg(long, value_name = "X,Y[,Z]", allow_hyphen_values = true, value_parser = spot)]
    to: Spot,
    /// In a world: the zone, whose legend, agent and objects then count
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

fn spot(text: &str) -> Result<Spot, &'static str> {
    let number = |part: &str| part.trim().parse().ok().filter(|it: &f32| it.is_finite());
    match text.split(',').map(number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[x, y]) => Ok([x, y].into()),
        Some(&[x, y, z]) => Ok([x, y, z].into()),
        _ => Err("write two or three numbers, such as 12.5,-3 or 12.5,-3,4"),
    }
}

/// With all its doors open.
pub(super) fn terrain(map: &Path, zone: Option<&str>) -> anyhow::Result<Terrain> {
    let path = world_file(map);
    if !path.exists() {
        bail!("{} does not exist", path.display());
    }
    Ok(load_terrain(Arc::new(Disk), &path, zone)?)
}

pub(super) fn run(Arguments { map, from, to, zone, .. }: &Arguments) -> anyhow::Result<Report> {
    let terrain = terrain(map, zone.as_deref())?;
    let Some(start) = terrain.floor(*from) else {
        bail!("there is no route: nobody can stand at --from")
    };
    let Some(goal) = terrain.floor_for(*to, Some(start.z)) else {
        bail!("there is no route: nobody can stand at --to")
    };
    let Some(points) = terrain.trace_route(start, goal) else {
        bail!("there is no route: no walk leads from the one point to the other")
    };
    let length = rounded(points.windows(2).map(|leg| leg[0].distance(leg[1])).sum());
    let points: Vec<_> = points.iter().map(Vec3::to_array).map(|it| it.map(rounded)).collect();
    let mut text = format!("{length} long, through {} points\n", points.len());
    points.iter().try_for_each(|[x, y, z]| writeln!(text, "  {x}, {y}, {z}"))?;
    Ok(Report { ok: true, text, json: json!({ "length": length, "points": points }) })
}
