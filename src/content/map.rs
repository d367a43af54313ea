//! Tiled maps, reduced to what a server needs: walls and objects, in tiles.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use glam::IVec2;
use tiled::{ChunkData, LayerType, ObjectAlignment, ObjectShape, PropertyValue, TileLayer};

use super::problem::line_at;
use super::scenery::Scenery;
use super::tmx::{MAX_SIDE_TILES, Resources, bad_size, check_outline, object_lines};
use super::{Problems, Reader};
use crate::base::{Rect, Shape, Terrain, Vec2};

/// A layer, tile or object with one of these as its name or class is solid.
const WALL_WORDS: [&str; 4] = ["wall", "walls", "collision", "collisions"];
const ELLIPSE_CORNERS: usize = 32;

pub(crate) struct Map {
    pub(super) path: PathBuf,
    pub(crate) terrain: Terrain,
    pub(crate) objects: Vec<MapObject>,
    pub(super) scenery: Option<Bytes>,
}

pub(crate) struct MapObject {
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) shape: Shape,
    /// Those of the custom properties that are text or whole numbers.
    pub(super) properties: BTreeMap<String, String>,
    pub(super) line: Option<usize>,
    /// It comes from `world.toml`, where an unknown class or key is a mistake and not the artist's own.
    pub(super) is_typed: bool,
}

impl MapObject {
    pub(super) fn is(&self, class: &str) -> bool {
        self.class.eq_ignore_ascii_case(class)
    }
}

impl Map {
    pub(crate) fn load(reader: &Reader, path: &Path) -> Result<Self, Problems> {
        let text = reader.read(path)?;
        let at_map = |message: String| {
            Problems::one(path, text.find("<map").map(|offset| line_at(&text, offset)), message)
        };
        check_outline(path, &text)?;
        // The loader asserts some of what it reads.
        let map = std::panic::catch_unwind(|| {
            tiled::Loader::with_reader(Resources(reader))
                .load_tmx_map(path)
                .map_err(|error| error.to_string())
        });
        let map = map.unwrap_or_else(|_| Err("the map is malformed".into())).map_err(at_map)?;
        if map.tile_width == 0 || map.tile_height == 0 {
            return Err(at_map("tiles need a width and a height".into()));
        }

        let tile_size = Vec2::new(map.tile_width as f32, map.tile_height as f32);
        let mut reader = LayerReader {
            lines: object_lines(&text),
            tile_size,
            min: IVec2::ZERO,
            max: IVec2::new(map.width as i32, map.height as i32),
            wall_points: Vec::new(),
            wall_shapes: Vec::new(),
            objects: Vec::new(),
            visible_layers: Vec::new(),
        };
        map.layers().for_each(|layer| reader.read(layer, Vec2::ZERO, false, true));
        let size = reader.max.saturating_sub(reader.min);
        if size.min_element() < 1 || size.max_element() > MAX_SIDE_TILES {
            return Err(at_map(bad_size(size.x, size.y)));
        }

        let mut terrain = Terrain::tiles(reader.min, reader.max);
        reader.wall_points.iter().for_each(|&point| terrain.add_wall(point));
        reader
            .wall_shapes
            .iter()
            .for_each(|(shape, closed)| add_walls(&mut terrain, shape, *closed));
        let mut scenery = Scenery::new(reader.min, size);
        for layer in &reader.visible_layers {
            scenery.add_layer(layer.iter().map(|(at, class)| (*at, class.as_str())));
        }
        let scenery = Some(scenery.to_json());
        Ok(Self { path: path.to_owned(), terrain, objects: reader.objects, scenery })
    }

    pub(super) fn problem(&self, object: &MapObject, message: impl Display) -> Problems {
        let MapObject { class, name, line, .. } = object;
        Problems::one(&self.path, *line, format!("{class} `{name}`: {message}"))
    }
}

struct LayerReader {
    lines: BTreeMap<u32, usize>,
    tile_size: Vec2,
    /// The map's declared size, grown to hold the tiles of an infinite map.
    min: IVec2,
    max: IVec2,
    wall_points: Vec<Vec2>,
    visible_layers: Vec<Vec<(IVec2, String)>>,
    /// Each with whether it is filled, or only a line.
    wall_shapes: Vec<(Shape, bool)>,
    objects: Vec<MapObject>,
}

impl LayerReader {
    fn read(
        &mut self,
        layer: tiled::Layer<'_>,
        parent_offset: Vec2,
        parent_is_wall: bool,
        parent_is_visible: bool,
    ) {
        let is_visible = parent_is_visible && layer.visible;
        let offset = parent_offset + Vec2::new(layer.offset_x, layer.offset_y);
        let is_wall = parent_is_wall || means_wall(&layer.name) || means_wall(&layer.user_type);
        match layer.layer_type() {
            LayerType::Group(group) => {
                group.layers().for_each(|l| self.read(l, offset, is_wall, is_visible))
            }
            LayerType::Objects(objects) => {
                objects.objects().for_each(|object| self.read_object(&object, offset, is_wall));
            }
            LayerType::Tiles(tiles) => {
                let drawn = self.read_tiles(&tiles, offset, is_wall);
                self.visible_layers.extend(is_visible.then_some(drawn));
            }
            LayerType::Image(_) => {}
        }
    }

    fn read_tiles(
        &mut self,
        tiles: &TileLayer<'_>,
        offset: Vec2,
        layer_is_wall: bool,
    ) -> Vec<(IVec2, String)> {
        let mut drawn = Vec::new();
        let chunk_size = IVec2::new(ChunkData::WIDTH as i32, ChunkData::HEIGHT as i32);
        let blocks = match tiles {
            TileLayer::Finite(all) => {
                vec![(IVec2::ZERO, IVec2::new(all.width() as i32, all.height() as i32))]
            }
            TileLayer::Infinite(all) => {
                all.chunks().map(|(at, _)| (IVec2::from(at) * chunk_size, chunk_size)).collect()
            }
        };
        for (corner, size) in blocks {
            for index in 0..size.x * size.y {
                let at = corner + IVec2::new(index % size.x, index / size.x);
                let Some(tile) = tiles.get_tile(at.x, at.y) else { continue };
                self.min = self.min.min(at);
                self.max = self.max.max(at.saturating_add(IVec2::ONE));
                let class = tile
                    .get_tile()
                    .map(|tile| tile.user_type.clone())
                    .filter(|class| !class.is_empty());
                let plain = if layer_is_wall { "wall" } else { "floor" };
                drawn.push((
                    (at.as_vec2() + 0.5 + offset / self.tile_size).floor().as_ivec2(),
                    class.unwrap_or(plain.into()),
                ));
                if layer_is_wall || tile.get_tile().is_some_and(|tile| means_wall(&tile.user_type))
                {
                    self.wall_points.push(at.as_vec2() + 0.5 + offset / self.tile_size);
                }
            }
        }
        drawn
    }

    fn read_object(&mut self, object: &tiled::Object<'_>, offset: Vec2, layer_is_wall: bool) {
        let origin = offset + Vec2::new(object.x, object.y);
        let rotation = Vec2::from_angle(object.rotation.to_radians());
        let place = |corner| (origin + rotation.rotate(corner)) / self.tile_size;
        let shape = Shape::new(outline(object).into_iter().map(place).collect());

        // A tile object inherits the class of its tile.
        let tile = object.get_tile().and_then(|tile| tile.get_tile());
        let class = match tile {
            Some(tile) if object.user_type.is_empty() => tile.user_type.clone(),
            _ => object.user_type.clone(),
        };
        if means_wall(&class) || (layer_is_wall && class.is_empty()) {
            let is_line = matches!(object.shape, ObjectShape::Polyline { .. });
            self.wall_shapes.push((shape.clone(), !is_line));
        }
        let properties = object.properties.iter().filter_map(|(name, value)| match value {
            PropertyValue::StringValue(text) => Some((name.clone(), text.clone())),
            PropertyValue::IntValue(number) => Some((name.clone(), number.to_string())),
            _ => None,
        });
        self.objects.push(MapObject {
            name: object.name.clone(),
            class,
            shape,
            properties: properties.collect(),
            line: self.lines.get(&object.id()).copied(),
            is_typed: false,
        });
    }
}

fn means_wall(word: &str) -> bool {
    WALL_WORDS.iter().any(|wall| wall.eq_ignore_ascii_case(word))
}

/// The object's corners in pixels, relative to its origin and before rotation.
fn outline(object: &tiled::Object<'_>) -> Vec<Vec2> {
    match &object.shape {
        ObjectShape::Point(..) => vec![Vec2::ZERO],
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
            points.iter().map(|&point| point.into()).collect()
        }
        &(ObjectShape::Rect { width, height } | ObjectShape::Text { width, height, .. }) => {
            let mut size = Vec2::new(width, height);
            let mut min = Vec2::ZERO;
            if let Some(tile) = object.get_tile() {
                let tileset = tile.get_tileset();
                if size == Vec2::ZERO {
                    size = Vec2::new(tileset.tile_width as f32, tileset.tile_height as f32);
                }
                min = -size * anchor(tileset.object_alignment);
            }
            Rect { min, max: min + size }.corners()
        }
        &ObjectShape::Ellipse { width, height } => {
            let half = Vec2::new(width, height) / 2.0;
            rounded_box(half, half)
        }
        &ObjectShape::Capsule { width, height } => {
            let half = Vec2::new(width, height) / 2.0;
            rounded_box(half, Vec2::splat(half.min_element()))
        }
    }
}

fn rounded_box(half_size: Vec2, radius: Vec2) -> Vec<Vec2> {
    let corner = |index: usize| {
        let direction = Vec2::from_angle((index as f32 + 0.5) * TAU / ELLIPSE_CORNERS as f32);
        half_size + direction.signum() * (half_size - radius) + direction * radius
    };
    (0..ELLIPSE_CORNERS).map(corner).collect()
}

/// Where in its picture a tile object's origin lies, as shares of its size.
fn anchor(alignment: ObjectAlignment) -> Vec2 {
    use ObjectAlignment as At;
    let x = match alignment {
        At::Top | At::Center | At::Bottom => 0.5,
        At::TopRight | At::Right | At::BottomRight => 1.0,
        _ => 0.0,
    };
    let y = match alignment {
        At::TopLeft | At::Top | At::TopRight => 0.0,
        At::Left | At::Center | At::Right => 0.5,
        _ => 1.0,
    };
    Vec2::new(x, y)
}

/// Walls every tile whose centre a shape covers. A shape too thin for that walls those it touches.
fn add_walls(terrain: &mut Terrain, shape: &Shape, closed: bool) {
    let bounds = terrain.bounds;
    if closed && shape.bounds.size().min_element() >= 1.0 {
        let min = shape.bounds.min.max(bounds.min).floor().as_ivec2();
        let max = shape.bounds.max.min(bounds.max).ceil().as_ivec2();
        let tiles = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
        let centres = tiles.map(|tile| tile.as_vec2() + 0.5);
        centres
            .filter(|&centre| shape.contains(centre))
            .for_each(|centre| terrain.add_wall(centre));
        return;
    }
    // Pulled in a little, so that an edge on a tile border does not wall the neighbour too.
    let inward = |corner: Vec2| corner + (shape.bounds.centre() - corner).clamp_length_max(0.01);
    let corners: Vec<_> = shape.corners().iter().map(|&corner| inward(corner)).collect();
    let ends = corners.iter().skip(1).chain(corners.first().filter(|_| closed));
    for (&from, &to) in corners.iter().zip(ends) {
        let steps = (from.distance(to).min(2.0 * MAX_SIDE_TILES as f32) * 4.0) as usize + 1;
        (0..=steps).for_each(|step| terrain.add_wall(from.lerp(to, step as f32 / steps as f32)));
    }
}
