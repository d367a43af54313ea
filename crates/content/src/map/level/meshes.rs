//! The triangles of a glTF's meshes, and where a node puts them. All is in glTF's own axes.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use zoneline_model::prelude::*;

use super::accessors;
use super::buffers::Buffers;
use super::document::{Document, Node, Primitive, damaged, entry};
use crate::reader::Reader;

/// A triangle with corners of its own has three of them and three indices.
const ELEMENTS_PER_TRIANGLE: usize = 6;

pub(super) struct Meshes<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    meshes: BTreeMap<usize, Rc<[[Vec3; 3]]>>,
    /// By accessor, which primitives may share.
    positions: BTreeMap<usize, Rc<[Vec3]>>,
    most_triangles: usize,
    /// How many have been read, and how many placed.
    elements: usize,
    triangles: usize,
}

impl<'a> Meshes<'a> {
    pub(super) fn new(document: &'a Document, buffers: Buffers<'a>, reader: &Reader) -> Self {
        let (meshes, positions) = Default::default();
        let most_triangles = reader.limits.level_triangles as usize;
        Self { document, buffers, meshes, positions, most_triangles, elements: 0, triangles: 0 }
    }

    /// Adds those of a node that lies at `place`. A mirror turns them over, which is undone.
    pub(super) fn add(
        &mut self,
        node: &Node,
        place: DAffine3,
        out: &mut Vec<[DVec3; 3]>,
    ) -> Result<(), String> {
        // What has a skin is a character.
        let Some(mesh) = node.mesh.filter(|_| node.skin.is_none()) else { return Ok(()) };
        let own = self.mesh(mesh)?;
        for instance in self.instances(node)? {
            self.triangles += own.len();
            self.require_room()?;
            let place = place * instance;
            let order = if place.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            out.extend(
                own.iter().map(|it| order.map(|at| place.transform_point3(it[at].as_dvec3()))),
            );
        }
        Ok(())
    }

    fn mesh(&mut self, index: usize) -> Result<Rc<[[Vec3; 3]]>, String> {
        if !self.meshes.contains_key(&index) {
            let mut triangles = Vec::new();
            for primitive in &entry(&self.document.meshes, index, "mesh")?.primitives {
                self.primitive(primitive, &mut triangles)?;
            }
            self.meshes.insert(index, triangles.into());
        }
        Ok(self.meshes[&index].clone())
    }

    fn primitive(&mut self, primitive: &Primitive, out: &mut Vec<[Vec3; 3]>) -> Result<(), String> {
        let corners_of: fn(usize) -> [usize; 3] = match primitive.mode.unwrap_or(4) {
            4 => |n| [3 * n, 3 * n + 1, 3 * n + 2],
            5 => |n| [n, n + 1 + n % 2, n + 2 - n % 2],
            6 => |n| [n + 1, n + 2, 0],
            // Points and lines.
            _ => return Ok(()),
        };
        let Some(&accessor) = primitive.attributes.get("POSITION") else { return Ok(()) };
        let is_packed = primitive.extensions.as_ref().is_some_and(|it| it.draco.is_some());
        if is_packed && entry(&self.document.accessors, accessor, "accessor")?.buffer_view.is_none()
        {
            return Err("its meshes are compressed with Draco (KHR_draco_mesh_compression); export it with \
                compression off (in Blender: Data > Compression), or with meshopt"
                .into());
        }
        if !self.positions.contains_key(&accessor) {
            let points = self.read(accessor)?.into_iter().map(|it| DVec3::from(it).as_vec3());
            self.positions.insert(accessor, points.collect());
        }
        let points = self.positions[&accessor].clone();
        let indices = primitive.indices.map(|it| self.read::<1>(it)).transpose()?;
        let count = indices.as_ref().map_or(points.len(), Vec::len);
        let point =
            |at: usize| points.get(indices.as_ref().map_or(at, |all| all[at][0] as usize)).copied();
        for corners in
            (0..).map(corners_of).take_while(|corners| corners.iter().all(|&at| at < count))
        {
            let [Some(a), Some(b), Some(c)] = corners.map(point) else {
                return Err(damaged("an index is too high"));
            };
            out.push([a, b, c]);
        }
        if out.len() > self.most_triangles { Err(self.refusal()) } else { Ok(()) }
    }

    /// Those of `EXT_mesh_gpu_instancing`, or else the node itself.
    fn instances(&mut self, node: &Node) -> Result<Vec<DAffine3>, String> {
        let Some(all) = &node.extensions.instances else { return Ok(vec![DAffine3::IDENTITY]) };
        let [shifts, turns, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|key| all.attributes.get(key));
        let shifts = shifts.map_or(Ok(Vec::new()), |&it| self.read(it))?;
        let turns = turns.map_or(Ok(Vec::new()), |&it| self.read(it))?;
        let scales = scales.map_or(Ok(Vec::new()), |&it| self.read(it))?;
        let instance = |at| {
            composed(
                shifts.get(at).copied().unwrap_or_default(),
                turns.get(at).copied(),
                scales.get(at).copied(),
            )
        };
        Ok((0..shifts.len().max(turns.len()).max(scales.len())).map(instance).collect())
    }

    fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        self.elements = self.elements.saturating_add(accessor.count);
        self.require_room()?;
        accessors::read(accessor, &mut self.buffers)
    }

    fn require_room(&self) -> Result<(), String> {
        let most = self.most_triangles;
        if self.triangles.max(self.elements / ELEMENTS_PER_TRIANGLE) > most {
            Err(self.refusal())
        } else {
            Ok(())
        }
    }

    fn refusal(&self) -> String {
        format!(
            "it has over {} triangles (`limits.level_triangles`); export its collision meshes alone, or mark what \
             nobody bumps into as scenery",
            self.most_triangles
        )
    }
}

/// From the node's own axes to its parent's.
pub(super) fn transform(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
        None => composed(node.translation, node.rotation, node.scale),
    }
}

fn composed(shift: [f64; 3], turn: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DAffine3 {
    let turn = turn
        .and_then(|it| glam::DVec4::from(it).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        turn,
        shift.into(),
    )
}
