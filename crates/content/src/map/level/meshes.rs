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
    elements_read: usize,
    /// A mesh that is never placed takes memory too.
    triangles_built: usize,
    triangles_placed: usize,
}

impl<'a> Meshes<'a> {
    pub(super) fn new(document: &'a Document, buffers: Buffers<'a>, reader: &Reader) -> Self {
        let (meshes, positions) = Default::default();
        let most_triangles = reader.limits.level_triangles as usize;
        Self {
            document,
            buffers,
            meshes,
            positions,
            most_triangles,
            elements_read: 0,
            triangles_built: 0,
            triangles_placed: 0,
        }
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
        if own.is_empty() {
            return Ok(());
        }
        for instance in self.instances(node, own.len())? {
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
        let (is_list, corners_of): (_, fn(usize) -> [usize; 3]) = match primitive.mode.unwrap_or(4)
        {
            4 => (true, |n| [3 * n, 3 * n + 1, 3 * n + 2]),
            5 => (false, |n| [n, n + 1 + n % 2, n + 2 - n % 2]),
            6 => (false, |n| [n + 1, n + 2, 0]),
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
        let count = self.count_of(primitive.indices.unwrap_or(accessor))?;
        let triangles = if is_list { count / 3 } else { count.saturating_sub(2) };
        self.triangles_built = self.triangles_built.saturating_add(triangles);
        self.require_room()?;
        if !self.positions.contains_key(&accessor) {
            let points = self.read(accessor)?.into_iter().map(|it| DVec3::from(it).as_vec3());
            self.positions.insert(accessor, points.collect());
        }
        let points = self.positions[&accessor].clone();
        let indices = primitive.indices.map(|it| self.read::<1>(it)).transpose()?;
        let point =
            |at: usize| points.get(indices.as_ref().map_or(at, |all| all[at][0] as usize)).copied();
        for corners in (0..triangles).map(corners_of) {
            let [Some(a), Some(b), Some(c)] = corners.map(point) else {
                return Err(damaged("an index is too high"));
            };
            out.push([a, b, c]);
        }
        Ok(())
    }

    /// Those of `EXT_mesh_gpu_instancing`, or else the node itself. Each places `triangles`.
    fn instances(
        &mut self,
        node: &Node,
        triangles: usize,
    ) -> Result<impl Iterator<Item = DAffine3> + use<>, String> {
        let all = node.extensions.instances.as_ref();
        let [shifts, turns, scales] =
            ["TRANSLATION", "ROTATION", "SCALE"].map(|key| all?.attributes.get(key).copied());
        let mut count = usize::from(all.is_none());
        for accessor in [shifts, turns, scales].into_iter().flatten() {
            count = count.max(self.count_of(accessor)?);
        }
        self.triangles_placed =
            self.triangles_placed.saturating_add(count.saturating_mul(triangles));
        self.require_room()?;
        let shifts = shifts.map_or(Ok(Vec::new()), |it| self.read(it))?;
        let turns = turns.map_or(Ok(Vec::new()), |it| self.read(it))?;
        let scales = scales.map_or(Ok(Vec::new()), |it| self.read(it))?;
        Ok((0..count).map(move |at| {
            composed(
                shifts.get(at).copied().unwrap_or_default(),
                turns.get(at).copied(),
                scales.get(at).copied(),
            )
        }))
    }

    fn count_of(&self, accessor: usize) -> Result<usize, String> {
        Ok(entry(&self.document.accessors, accessor, "accessor")?.count)
    }

    fn read<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = entry(&self.document.accessors, index, "accessor")?;
        self.elements_read = self.elements_read.saturating_add(accessor.count);
        self.require_room()?;
        if accessor.count / 3 > self.most_triangles {
            return Err(self.refusal());
        }
        accessors::read(accessor, &mut self.buffers)
    }

    fn require_room(&self) -> Result<(), String> {
        let read = self.elements_read / ELEMENTS_PER_TRIANGLE;
        let triangles = self.triangles_built.max(self.triangles_placed).max(read);
        if triangles > self.most_triangles { Err(self.refusal()) } else { Ok(()) }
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
    match &node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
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
