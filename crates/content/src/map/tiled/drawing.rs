//! One `<object>` as it was drawn: its outline, and what it inherits from a template or a tile.

use core::f32::consts::TAU;

use zoneline_model::prelude::*;
use zoneline_model::{Rect, Vec2};

use super::projection::Projection;
use super::tilesets::{GID_MASK, Picture, Tile, Tilesets};
use super::xml::{Element, Number};
use crate::map::legend::Properties;
use crate::problem::Problems;

const ELLIPSE_CORNERS: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Drawing {
    pub(super) name: String,
    class: String,
    properties: Properties,
    size: Vec2,
    degrees: f32,
    form: Form,
    picture: Option<Picture>,
}

#[derive(Clone, Default)]
enum Form {
    #[default]
    Rectangle,
    Point,
    Ellipse,
    Capsule,
    Polygon(Vec<Vec2>),
    Line(Vec<Vec2>),
}

impl Drawing {
    /// Changes what `element` says, and keeps the rest. Start from its template, or the default.
    pub(super) fn with(
        mut self,
        element: Element<'_>,
        tilesets: &Tilesets,
    ) -> Result<Self, Problems> {
        self.name = element.text("name").map_or(self.name, String::from);
        self.class = element.class().map_or(self.class, String::from);
        self.properties.extend(element.properties());
        self.size.x = element.number("width")?.unwrap_or(self.size.x);
        self.size.y = element.number("height")?.unwrap_or(self.size.y);
        self.degrees = element.number("rotation")?.unwrap_or(self.degrees);
        let gid = element.number::<u32>("gid")?.map(|gid| gid & GID_MASK).filter(|&gid| gid > 0);
        self.picture = gid.map(|gid| tilesets.picture(gid)).or(self.picture);
        for child in element.children() {
            self.form = match child.tag() {
                "point" => Form::Point,
                "ellipse" => Form::Ellipse,
                "capsule" => Form::Capsule,
                "polygon" => Form::Polygon(points(child)?),
                "polyline" => Form::Line(points(child)?),
                _ => continue,
            };
        }
        Ok(self)
    }

    pub(super) fn tile(&self) -> Option<&Tile> {
        self.picture.as_ref()?.tile.as_deref()
    }

    pub(super) fn class(&self) -> &str {
        self.tile().filter(|_| self.class.is_empty()).map_or(&self.class, |tile| &tile.class)
    }

    pub(super) fn properties(&self) -> Properties {
        let inherited = self.tile().into_iter().flat_map(Tile::properties);
        inherited.chain(&self.properties).map(|(name, it)| (name.clone(), it.clone())).collect()
    }

    pub(super) fn is_filled(&self) -> bool {
        !matches!(self.form, Form::Line(_))
    }

    /// The corners in tiles, for an object at `origin`.
    pub(super) fn outline(&self, origin: Vec2, projection: Projection) -> Vec<Vec2> {
        let half = self.size / 2.0;
        let corners = match (&self.picture, &self.form) {
            (Some(picture), _) => {
                // Early versions of Tiled give a tile object no size.
                let size = Vec2::select(self.size.cmpeq(Vec2::ZERO), picture.size, self.size);
                if projection.is_isometric() {
                    // It stands upright on the ground that its width covers, with that ground's near corner at its origin.
                    let side = Vec2::splat(size.x / projection.tile_size.x);
                    let max = projection.place(origin, Vec2::ZERO, Vec2::X);
                    return Rect { min: max - side, max }.corners();
                }
                let stretch =
                    Vec2::select(picture.size.cmpgt(Vec2::ZERO), size / picture.size, Vec2::ONE);
                let min = picture.offset * stretch - size * picture.anchor;
                Rect { min, max: min + size }.corners()
            }
            (_, Form::Rectangle) => Rect { min: Vec2::ZERO, max: self.size }.corners(),
            (_, Form::Point) => vec![Vec2::ZERO],
            (_, Form::Ellipse) => rounded_box(half, half),
            (_, Form::Capsule) => rounded_box(half, Vec2::splat(half.min_element())),
            (_, Form::Polygon(points) | Form::Line(points)) => points.clone(),
        };
        let rotation = match self.degrees.rem_euclid(360.0) {
            // Exact, so that a turned edge stays on the border of a tile.
            90.0 => Vec2::Y,
            180.0 => Vec2::NEG_X,
            270.0 => Vec2::NEG_Y,
            degrees => Vec2::from_angle(degrees.to_radians()),
        };
        corners.into_iter().map(|corner| projection.place(origin, corner, rotation)).collect()
    }
}

fn points(element: Element<'_>) -> Result<Vec<Vec2>, Problems> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(Vec2::new(Number::parse(x)?, Number::parse(y)?))
    };
    let pairs = element.text("points").unwrap_or_default().split_whitespace();
    let points: Option<Vec<_>> = pairs.map(point).collect();
    points
        .filter(|points| !points.is_empty())
        .ok_or_else(|| element.problem("`points` needs pairs of numbers, such as `0,0 16,8`"))
}

fn rounded_box(half_size: Vec2, radius: Vec2) -> Vec<Vec2> {
    let corner = |index: usize| {
        let direction = Vec2::from_angle((index as f32 + 0.5) * TAU / ELLIPSE_CORNERS as f32);
        half_size + direction.signum() * (half_size - radius) + direction * radius
    };
    (0..ELLIPSE_CORNERS).map(corner).collect()
}
