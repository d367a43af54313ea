//! Bakes a level's tiles side by side, unless the same triangles have been baked before.

use core::sync::atomic::{AtomicUsize, Ordering};

use xxhash_rust::xxh3::Xxh3Default;
use zoneline_model::Block;
use zoneline_model::prelude::*;
use zoneline_space::{BakeError, Baked, Bakery, Triangle};

use crate::from_std::Path;
use crate::map::options::MapOptions;
use crate::reader::Reader;

pub(super) fn bake(
    reader: &Reader,
    path: &Path,
    triangles: &[Triangle],
    doors: &[Block],
    options: &MapOptions,
) -> Result<Baked, String> {
    let (agent, limits, most) =
        (options.agent.to_agent(), options.bake.limits(), reader.limits.level_cells);
    let explain = |error: BakeError| {
        let advice = "export it in metres, mark far ground and sky as scenery, or bound it with the zone's `bake`";
        match error {
            BakeError::TooManyCells => format!(
                "the level is too large: it has over {most} cells to bake (`limits.level_cells`); {advice}"
            ),
            BakeError::TooLarge { .. } | BakeError::TooFar => {
                format!("the level is too large: {error}; {advice}")
            }
            BakeError::TooManyFloors(_) => error.to_string(),
        }
    };
    let bakery = Bakery::new(triangles, doors, (agent, limits), most.into()).map_err(explain)?;

    let mut hash = Xxh3Default::new();
    hash.update(format!("{agent:?} {limits:?} {doors:?}").as_bytes());
    let numbers = triangles.iter().flatten().flat_map(|corner| corner.to_array());
    numbers.for_each(|number| hash.update(&number.to_le_bytes()));
    let (key, files) = (hash.digest128(), reader.files());
    if let Some(baked) = files.cached(key).and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
        return Ok(baked);
    }

    let (tiles, done): (Vec<_>, _) = ((0..bakery.tile_count()).collect(), AtomicUsize::new(0));
    let tiles = reader.load_each(&tiles, |&tile| {
        let baked = bakery.bake_tile(tile);
        files.show_progress(path, done.fetch_add(1, Ordering::Relaxed) + 1, bakery.tile_count());
        baked
    });
    let baked = bakery.finish(tiles.into_iter().collect::<Result<_, _>>().map_err(explain)?);
    files.cache(key, &|| postcard::to_allocvec(&baked).expect("every list knows its length"));
    Ok(baked)
}
