//! Flat maps. Tiled's JSON and LDtk's levels are put into Tiled's XML, so that one reader serves all.
//!
//! The `tiled` crate is not used: it inflates layers without a limit, and its errors have no line.

mod bounds;
mod drawing;
mod files;
mod json;
mod layers;
mod ldtk;
mod ldtk_classes;
mod project;
mod projection;
mod scenery;
mod sheet;
mod tile_data;
mod tiled_json;
mod tilesets;
mod walls;
mod world;
mod xml;

use glam::IVec2;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Vec2};
use zoneline_space::{Terrain, Tiles};

use super::meaning::Meaning;
use super::object::{MapObject, MapParts};
use super::options::{MapOptions, has_extension};
use crate::from_std::Path;
use crate::problem::Problems;
use crate::reader::Reader;
use bounds::{Allowance, MAX_SIDE_TILES, check_span};
use files::Pieces;
use layers::Canvas;
use project::Conventions;
use scenery::Scenery;
use sheet::{Sheet, TileLayer};
use walls::WallShape;
use xml::Element;

pub(super) fn read(
    reader: &Reader,
    path: &Path,
    options: &MapOptions,
    problems: &mut Problems,
) -> Result<MapParts, Problems> {
    let text = reader.read_map(path).map_err(|error| Problems::unreadable(path, &error))?;
    let (is_ldtk, mut legend) = (has_extension(path, "ldtk"), options.legend.clone());
    if is_ldtk {
        legend.know_coordinates();
    }
    let conventions = Conventions::find(reader, path, legend, problems);
    let mut canvas = Canvas::new(reader, &conventions);
    let mut add = |map: Element<'_>, corner: Vec2| canvas.read(map, corner, problems);
    let mut warnings = Problems::default();
    if is_ldtk {
        let wanted = (options.level.as_deref(), &options.legend);
        ldtk::read_levels(reader, (path, &text), wanted, &mut warnings, add)?;
    } else if has_extension(path, "world") {
        let mut pieces = Pieces::default();
        for (member, corner) in world::members(reader, path, &text)? {
            let text = pieces.read(reader, &member).map_err(|error| {
                Problems::one(
                    path,
                    None,
                    format!("cannot read the map {}: {error}", member.display()),
                )
            })?;
            files::open(reader, &member, &text, "map", |map| add(map, corner))?;
        }
    } else {
        files::open(reader, path, &text, "map", |map| add(map, Vec2::ZERO))?;
    }
    problems.warn(warnings);
    canvas.wall_shapes.extend(walls_among(&options.objects));
    assemble(reader, canvas).map_err(|refusal| Problems::one(path, Some(1), refusal))
}

pub(super) fn field(
    reader: &Reader,
    size: Vec2,
    objects: &[MapObject],
) -> Result<MapParts, Problems> {
    let mut tiles = Tiles::field(size);
    if let Some(wall) = objects.iter().find(|object| object.is(Meaning::Wall)) {
        let Rect { min, max } = tiles.bounds;
        let (min, max) = (min.floor().as_ivec2(), max.ceil().as_ivec2());
        if (max - min).max_element() > MAX_SIDE_TILES {
            return Err(wall
                .problem(format!("a field with walls has at most {MAX_SIDE_TILES} tiles a side")));
        }
        reader.spend_tiles((max - min).element_product() as u64).map_err(|it| wall.problem(it))?;
        tiles = Tiles::new(min, max);
        let walls: Vec<_> = walls_among(objects).collect();
        walls::add_all(&mut tiles, &walls, Allowance::of_wall_work(reader))
            .map_err(|it| wall.problem(it))?;
    }
    let terrain = Terrain::Tiles(tiles.with_regions());
    Ok(MapParts { terrain, objects: Vec::new(), triangles: 0, tile_size: Vec2::ONE, scenery: None })
}

fn walls_among(objects: &[MapObject]) -> impl Iterator<Item = WallShape> {
    let walls = objects.iter().filter(|object| object.is(Meaning::Wall));
    walls.map(|wall| WallShape { shape: wall.shape.clone(), is_filled: true })
}

/// Lays all sheets on one grid. What none of them covers is a wall.
fn assemble(reader: &Reader, canvas: Canvas<'_>) -> Result<MapParts, String> {
    let Canvas { sheets, wall_shapes, objects, .. } = canvas;
    let first = sheets.first().ok_or("it has no map in it")?;
    let around = |(min, max): (IVec2, IVec2), it: (IVec2, IVec2)| (min.min(it.0), max.max(it.1));
    let (min, max) = sheets.iter().map(Sheet::bounds).fold(first.bounds(), around);
    check_span("map", max - min)?;
    let area = (max - min).element_product() as u64;
    let depth = sheets.iter().map(|sheet| sheet.layers.len()).max().unwrap_or(0);
    Allowance::of_tiles(reader).spend(area * depth.max(1) as u64)?;
    reader.spend_tiles(area.saturating_sub(sheets.iter().map(Sheet::declared_area).sum()))?;

    let mut tiles = Tiles::new(min, max);
    let mut scenery = Scenery::new(min, max - min);
    if sheets.len() > 1 || !first.projection.is_upright() {
        let mut covered = scenery.blank_layer();
        sheets.iter().flat_map(Sheet::ground).for_each(|at| scenery.mark(&mut covered, at, 1));
        let places = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
        places
            .zip(covered)
            .filter(|(_, it)| *it == 0)
            .for_each(|(at, _)| tiles.add_wall(at.as_vec2()));
    }
    for index in 0..depth {
        let own = || sheets.iter().filter_map(|sheet| Some((sheet, sheet.layers.get(index)?)));
        let mut drawn = own().any(|(_, layer)| layer.is_visible).then(|| scenery.blank_layer());
        for (sheet, layer) in own() {
            paint(
                sheet,
                layer,
                &mut tiles,
                &mut scenery,
                drawn.as_deref_mut().filter(|_| layer.is_visible),
            );
        }
        drawn.into_iter().for_each(|drawn| scenery.add_layer(&drawn));
    }
    walls::add_all(&mut tiles, &wall_shapes, Allowance::of_wall_work(reader))?;
    let scenery = scenery.into_json();
    reader.spend_bytes(scenery.len())?;
    let (terrain, tile_size) =
        (Terrain::Tiles(tiles.with_regions()), first.projection.object_unit());
    Ok(MapParts { terrain, objects, triangles: 0, tile_size, scenery: Some(scenery) })
}

fn paint<'a>(
    sheet: &'a Sheet,
    layer: &TileLayer,
    tiles: &mut Tiles,
    scenery: &mut Scenery<'a>,
    mut drawn: Option<&mut [u32]>,
) {
    let plain = if layer.is_wall { "wall" } else { "floor" };
    for (at, gid) in sheet.tiles(layer) {
        let tile = sheet.tilesets.tile(gid);
        if layer.is_wall || tile.is_some_and(|tile| tile.is_wall) {
            tiles.add_wall(at.as_vec2());
        }
        if let Some(drawn) = &mut drawn {
            let class = tile.map(|tile| tile.class.as_str()).filter(|class| !class.is_empty());
            scenery.draw(drawn, at, class.unwrap_or(plain));
        }
    }
}
