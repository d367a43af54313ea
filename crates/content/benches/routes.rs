//! How long a level takes to bake, and a route to find.
//!
//! `cargo bench -p zoneline-content --bench routes -- [LEVEL OR WORLD.TOML]...`

#![allow(missing_docs, clippy::disallowed_methods)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec2;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use zoneline_content::{Files, Unreadable, load_terrain, text_of};
use zoneline_model::{Rng, Vec3};
use zoneline_space::{Effort, Terrain, Tiles};

const SIDE: i32 = 1024;
const ROUTES: usize = 1000;

/// With no cache.
struct Disk;

impl Files for Disk {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn list(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn read_text(&self, path: &Path, most_bytes: u32) -> Result<Arc<str>, Unreadable> {
        text_of(&self.read_bytes(path, most_bytes)?)
    }

    fn read_bytes(&self, path: &Path, _: u32) -> Result<Vec<u8>, Unreadable> {
        std::fs::read(path).map_err(|error| Unreadable::Other(error.to_string()))
    }

    fn share_out(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).into_par_iter().for_each(job);
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Each route is two look-ups of a floor, and the search.
fn measure(name: &str, terrain: &Terrain, mut draw: impl FnMut() -> Vec3) {
    let pairs = std::iter::repeat_with(|| terrain.floor(draw()).zip(terrain.floor(draw())));
    let pairs: Vec<_> =
        pairs.flatten().filter(|&(from, to)| terrain.is_connected(from, to)).take(ROUTES).collect();
    let search = |&(from, to): &(Vec3, Vec3)| {
        let route = terrain.find_path(
            terrain.floor(from).unwrap(),
            terrain.floor(to).unwrap(),
            Effort::Full,
        );
        assert!(route.unwrap().is_some(), "{name}: no route from {from} to {to}");
    };
    let summary = |mut times: Vec<Duration>| {
        times.sort();
        let mean = times.iter().sum::<Duration>() / times.len() as u32;
        format!(
            "mean {mean:.1?}, p99 {:.1?}, most {:.1?}",
            times[times.len() * 99 / 100],
            times[times.len() - 1]
        )
    };
    println!(
        "{name}: a search: {}",
        summary(pairs.iter().map(|pair| timed(|| search(pair)).1).collect())
    );
    if terrain.tiles().is_some() {
        let whole = pairs[..200]
            .iter()
            .map(|&(from, to)| timed(|| terrain.trace_route(from, to).unwrap()).1);
        println!("{name}: all legs of a route: {}", summary(whole.collect()));
    }
}

fn level(path: &Path, rng: &mut Rng) {
    let loads = [(); 3].map(|()| timed(|| load_terrain(Arc::new(Disk), path, None).unwrap()));
    let (terrain, time) = loads.into_iter().min_by_key(|(_, time)| *time).unwrap();
    let (level, name) =
        (terrain.level().expect("a level"), path.file_name().unwrap().to_string_lossy());
    println!("{name}: {} polygons, read and baked in {time:.0?}", level.polygon_count());
    // By area.
    let (triangles, mut total) = (level.surface().triangles, 0.0);
    let ends = Vec::from_iter(triangles.iter().map(|&[a, b, c]| {
        total += f64::from((b - a).cross(c - a).z);
        total
    }));
    measure(&name, &terrain, || {
        let share = rng.random_range(0.0..total);
        let [a, b, c] = triangles[ends.partition_point(|&end| end < share)];
        a.lerp(b.lerp(c, rng.random()), rng.random::<f32>().sqrt())
    });
}

fn tiles(name: &str, rng: &mut Rng, mut is_wall: impl FnMut(IVec2, &mut Rng) -> bool) {
    let mut tiles = Tiles::new(IVec2::ZERO, IVec2::splat(SIDE));
    let all = (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE));
    all.filter(|&at| is_wall(at, rng)).for_each(|at| tiles.add_wall(at.as_vec2()));
    let anywhere = || Vec3::new(rng.random(), rng.random(), 0.0) * SIDE as f32;
    measure(name, &Terrain::Tiles(tiles.with_regions()), anywhere);
}

/// Which tiles are open, in a maze with one way between any two of them.
fn maze(rng: &mut Rng) -> Vec<bool> {
    let (mut open, mut trail) = (vec![false; (SIDE * SIDE) as usize], vec![IVec2::ZERO]);
    let index = |at: IVec2| (at.y * SIDE + at.x) as usize;
    open[0] = true;
    while let Some(&at) = trail.last() {
        let mut steps = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];
        steps.shuffle(rng);
        let is_new = |next: IVec2| {
            next.min_element() >= 0 && next.max_element() < SIDE && !open[index(next)]
        };
        match steps.into_iter().find(|&step| is_new(at + step * 2)) {
            Some(step) => {
                (open[index(at + step)], open[index(at + step * 2)]) = (true, true);
                trail.push(at + step * 2);
            }
            None => drop(trail.pop()),
        }
    }
    open
}

fn main() {
    let rng = &mut Rng::seed_from_u64(1);
    std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .for_each(|path| level(path.as_ref(), rng));
    tiles("a river with one ford", rng, |at, _| at.x == SIDE / 2 && at.y != 10);
    tiles("a quarter of it trees", rng, |_, rng| rng.random_bool(0.25));
    tiles("rooms of 20", rng, |at, rng| {
        (at.x % 20 == 0 || at.y % 20 == 0) && rng.random_bool(0.95)
    });
    let open = maze(rng);
    tiles("a maze", rng, |at, _| !open[(at.y * SIDE + at.x) as usize]);
}
