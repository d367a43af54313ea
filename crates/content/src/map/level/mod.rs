//! 3D levels: a glTF file's triangles are baked into a navmesh, and its marked nodes are objects.

mod accessors;
mod baking;
mod buffers;
mod document;
mod marks;
mod meshes;
mod meshopt;
mod nodes;
mod settling;

use alloc::collections::BTreeMap;
use core::fmt::Write;

use bytes::Bytes;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Spot, Vec2, Vec3};
use zoneline_space::{Level, Link, Surface, Terrain};

use super::legend::is_true;
use super::meaning::Meaning;
use super::object::{MapObject, MapParts};
use super::options::MapOptions;
use crate::from_std::Path;
use crate::hints::Hints;
use crate::problem::Problems;
use crate::reader::Reader;
use nodes::Scene;

/// Of links, and of doors.
const MAX_EACH: usize = 1000;
pub(crate) const NOTHING_WALKABLE: &str =
    "nothing in the level is walkable: export it in metres with +Y up, and its floors' normals up";

pub(super) fn read(
    reader: &Reader,
    path: &Path,
    options: &MapOptions,
    problems: &mut Problems,
) -> Result<MapParts, Problems> {
    let refuse = |message: String| Problems::one(path, None, message);
    let (document, chunk) = document::read(reader, path)?;
    let legend = options.legend.clone().for_levels();
    let meshes = meshes::Meshes::new(
        &document,
        buffers::Buffers::new(reader, path, &document, chunk),
        reader,
    );
    let Scene { mut triangles, mut objects, places } =
        nodes::walk(&document, meshes, (reader, path, &legend), problems).map_err(refuse)?;
    let own_triangles = triangles.len();
    objects.extend(options.objects.iter().cloned());
    settling::add_walls(&objects, &mut triangles);
    let doors = settling::fit_doors(&mut objects);
    let (links, owners) = links(&objects, &places, problems);
    if doors.len().max(links.len()) > MAX_EACH {
        return Err(refuse(format!("a level has at most {MAX_EACH} doors and {MAX_EACH} links")));
    }

    let baked = baking::bake(reader, path, &triangles, &doors, options).map_err(refuse)?;
    let (level, lost) = Level::new(baked, triangles, doors, &links);
    for index in lost {
        problems.add(objects[owners[index]].problem("one of its ends is off the navmesh"));
    }
    if level.polygon_count() == 0 {
        problems.warn(refuse(NOTHING_WALKABLE.into()));
    }
    settling::settle(&mut objects, &level, problems);
    let scenery = scenery(level.bounds(), &level.surface());
    reader.spend_bytes(level.bytes() + scenery.len()).map_err(refuse)?;
    let (terrain, scenery) = (Terrain::Level(level), Some(scenery));
    Ok(MapParts { terrain, objects, triangles: own_triangles, tile_size: Vec2::ONE, scenery })
}

/// Also the index of each one's object. A link ends at the object, or else the node, that it names.
fn links(
    objects: &[MapObject],
    nodes: &BTreeMap<String, Vec3>,
    problems: &mut Problems,
) -> (Vec<Link>, Vec<usize>) {
    let named: BTreeMap<_, _> = objects.iter().rev().map(|it| (it.name.as_str(), it)).collect();
    let hints = Hints::default();
    let link = |object: &MapObject| {
        let name = object
            .properties
            .get("to")
            .ok_or("it needs a property `to`, the name of its other end")?;
        let to = named
            .get(name.as_str())
            .map(|it| it.foot())
            .or_else(|| nodes.get(name).copied().map(Spot::from));
        let to = to.ok_or_else(|| {
            hints.unknown(
                "node",
                name,
                named.keys().copied().chain(nodes.keys().map(String::as_str)),
            )
        })?;
        let one_way = object.properties.get("one_way");
        let is_one_way =
            one_way.map_or(object.class.eq_ignore_ascii_case("drop"), |it| is_true(it));
        Ok::<_, String>(Link { from: object.foot(), to, is_one_way })
    };
    let all = objects.iter().enumerate().filter(|(_, it)| it.is(Meaning::Link)).take(MAX_EACH + 1);
    all.filter_map(|(index, it)| {
        Some((problems.keep(link(it).map_err(|why| it.problem(why)))?, index))
    })
    .unzip()
}

/// In the form of a flat map's, with no layers.
fn scenery(bounds: Rect, Surface { triangles, edges, links }: &Surface) -> Bytes {
    let list = |points: &[Vec3]| {
        let mut text = String::new();
        for number in points.iter().flat_map(|point| (point * 100.0).round().to_array()) {
            // Writing to a string cannot fail.
            let _ = write!(text, "{},", f64::from(number) / 100.0);
        }
        text.pop();
        text
    };
    let ([left, top], [width, height]) = (bounds.min.to_array(), bounds.size().to_array());
    let [triangles, edges, links] =
        [triangles.as_flattened(), edges.as_flattened(), links.as_flattened()].map(list);
    format!(
        r#"{{"left":{left},"top":{top},"width":{width},"height":{height},"classes":[""],"layers":[],"triangles":[{triangles}],"edges":[{edges}],"links":[{links}]}}"#
    )
    .into()
}
