//! Walks a glTF's scene, and collects its solid triangles and its objects.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;

use glam::{DAffine3, DVec3, Vec3Swizzles};
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Shape, Vec2, Vec3};
use zoneline_space::Triangle;

use super::document::{Document, damaged, entry};
use super::marks::Mark;
use super::meshes::{Meshes, transform};
use crate::from_std::Path;
use crate::map::legend::Legend;
use crate::map::meaning::Meaning;
use crate::map::object::MapObject;
use crate::problem::Problems;
use crate::reader::Reader;

/// Far outside any level, yet safe to add to.
const FARTHEST: f32 = 1e9;

pub(super) struct Scene {
    pub(super) triangles: Vec<Triangle>,
    pub(super) objects: Vec<MapObject>,
    /// Where the first node of each name lies.
    pub(super) places: BTreeMap<String, Vec3>,
}

/// What the meshes of a node are, and those below it.
#[derive(Clone, Copy)]
enum Role {
    Solid,
    Scenery,
    /// The shape of the object of this index.
    Shape(usize),
}

/// An object whose meshes are still being found.
struct Marked {
    mark: Mark,
    meaning: Option<Meaning>,
    origin: Vec3,
    /// Its own x, as seen from above.
    heading: Vec2,
    /// Of its meshes, from its origin and along its heading.
    extent: Option<[Vec3; 2]>,
}

pub(super) fn walk(
    document: &Document,
    mut meshes: Meshes<'_>,
    (reader, path, legend): (&Reader, &Path, &Legend),
    problems: &mut Problems,
) -> Result<Scene, String> {
    let mut scene = Scene { triangles: Vec::new(), objects: Vec::new(), places: BTreeMap::new() };
    let (mut marked, mut seen, mut own) = (Vec::<Marked>::new(), BTreeSet::new(), Vec::new());
    // Before a node waits, since a list may name one a million times.
    let mut claim = |indices: &[usize]| {
        indices.iter().try_for_each(|&index| {
            entry(&document.nodes, index, "node")?;
            let twice = || damaged(&format!("the node {index} has two parents"));
            seen.insert(index).then_some(()).ok_or_else(twice)
        })
    };
    let roots = roots(document)?;
    claim(&roots)?;
    let mut waiting: Vec<_> =
        roots.into_iter().rev().map(|it| (it, DAffine3::IDENTITY, Role::Solid)).collect();
    while let Some((index, around, mut role)) = waiting.pop() {
        let node = entry(&document.nodes, index, "node")?;
        claim(&node.children)?;
        let (mark, place) = (Mark::of(node, legend), around * transform(node));
        let nowhere = || {
            damaged(&format!(
                "the node `{}` has a coordinate that is no number or too large",
                node.name
            ))
        };
        let origin = in_our_axes(place.translation).ok_or_else(nowhere)?;
        scene.places.entry(node.name.trim().into()).or_insert(origin);
        if legend.is_scenery(&mark.class, &node.name) {
            role = Role::Scenery;
        } else if !mark.class.is_empty() {
            let meaning = legend.level_meaning(&mark.class);
            role = match meaning {
                Some(Meaning::Wall) => Role::Solid,
                Some(_) => Role::Shape(marked.len()),
                None => role,
            };
            let has_no_form = node.mesh.is_none()
                && node.children.is_empty()
                && !["width", "depth"].iter().any(|it| mark.properties.contains_key(*it));
            let doubt = match meaning {
                None if mark.is_meant_for_us => {
                    Some(format!("the legend has no class `{}`", mark.class))
                }
                Some(Meaning::Wall) if has_no_form => {
                    Some("a wall needs a mesh, or a `width` and a `depth`".into())
                }
                _ => None,
            };
            doubt.into_iter().for_each(|it| {
                problems.warn(Problems::one(path, None, format!("the node `{}`: {it}", node.name)))
            });
            let heading = place.matrix3.x_axis.xz().as_vec2().normalize_or(Vec2::X);
            marked.push(Marked { mark, meaning, origin, heading, extent: None });
        }
        waiting.extend(node.children.iter().rev().map(|&child| (child, place, role)));
        if !matches!(role, Role::Scenery) {
            meshes.add(node, place, &mut own)?;
        }
        for [a, b, c] in own.drain(..) {
            // To swap two axes turns a triangle over.
            let [Some(a), Some(b), Some(c)] = [a, c, b].map(in_our_axes) else {
                return Err(nowhere());
            };
            match role {
                Role::Shape(index) => {
                    [a, b, c].into_iter().for_each(|it| marked[index].take_in(it))
                }
                _ => scene.triangles.push([a, b, c]),
            }
        }
    }
    let file = Arc::from(path);
    for marked in marked {
        let object = marked.into_object(legend, &file, problems);
        reader.spend_bytes(object.bytes())?;
        scene.objects.push(object);
    }
    Ok(scene)
}

fn roots(document: &Document) -> Result<Vec<usize>, String> {
    if !document.scenes.is_empty() {
        return Ok(entry(&document.scenes, document.scene, "scene")?.nodes.clone());
    }
    let children: BTreeSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

fn in_our_axes(point: DVec3) -> Option<Vec3> {
    Some(point.xzy().as_vec3()).filter(|it| it.abs().cmplt(Vec3::splat(FARTHEST)).all())
}

impl Marked {
    fn take_in(&mut self, point: Vec3) {
        let offset = point - self.origin;
        let own = Vec3::new(
            offset.truncate().dot(self.heading),
            self.heading.perp_dot(offset.truncate()),
            offset.z,
        );
        self.extent = Some(self.extent.map_or([own; 2], |[min, max]| [min.min(own), max.max(own)]));
    }

    /// The box around its meshes, or else the one that its properties give, or else a point.
    fn shape(&self) -> Result<Shape, String> {
        let [width, depth, height] = ["width", "depth", "height"].map(|key| self.mark.length(key));
        let [min, max] = match self.extent {
            Some(extent) => extent,
            None if matches!(self.meaning, None | Some(Meaning::Object)) => [Vec3::ZERO; 2],
            None => {
                let (width, depth) = (width?, depth?);
                let half =
                    Vec2::new(width.or(depth).unwrap_or(0.0), depth.or(width).unwrap_or(0.0)) / 2.0;
                [(-half).extend(0.0), half.extend(height?.unwrap_or(0.0))]
            }
        };
        let corners = Rect { min: min.truncate(), max: max.truncate() }.corners().into_iter();
        let mut shape = Shape::new(
            corners.map(|it| self.origin.truncate() + self.heading.rotate(it)).collect(),
        );
        shape.heights = [min.z, max.z].map(|z| self.origin.z + z);
        Ok(shape)
    }

    fn into_object(self, legend: &Legend, file: &Arc<Path>, problems: &mut Problems) -> MapObject {
        let (shape, Self { mark, meaning, origin, .. }) = (self.shape(), self);
        let properties =
            meaning.map(|it| legend.translate(it, &mark.properties)).unwrap_or_default();
        let (name, class, file) = (mark.name, mark.class, file.clone());
        let mut object = MapObject {
            name,
            class,
            meaning,
            shape: Shape::point(origin),
            properties,
            file,
            line: None,
        };
        match shape {
            Ok(shape) => object.shape = shape,
            Err(mistake) => problems.add(object.problem(mistake)),
        }
        legend
            .unread(meaning, &mark.properties)
            .into_iter()
            .for_each(|it| problems.warn(object.problem(it)));
        object
    }
}
