//! The numbers of a glTF accessor, whatever they are stored as.

use zoneline_model::prelude::*;

use super::buffers::Buffers;
use super::document::{Accessor, damaged};

type Decoder = fn(&[u8]) -> f64;

/// `N` for each element. The caller has bounded their count.
pub(super) fn read<const N: usize>(
    accessor: &Accessor,
    buffers: &mut Buffers<'_>,
) -> Result<Vec<[f64; N]>, String> {
    if accessor.kind != ["", "SCALAR", "VEC2", "VEC3", "VEC4"][N] {
        return Err(damaged("an accessor is of the wrong type"));
    }
    let mut elements = dense(accessor, accessor, accessor.count, buffers)?;
    if let Some(sparse) = &accessor.sparse {
        let count = sparse.count.min(accessor.count);
        let indices = dense(&sparse.indices, &sparse.indices, count, buffers)?;
        for ([index], value) in
            indices.into_iter().zip(dense(&sparse.values, accessor, count, buffers)?)
        {
            *elements
                .get_mut(index as usize)
                .ok_or_else(|| damaged("a sparse index is too high"))? = value;
        }
    }
    Ok(elements)
}

/// `place` says where they lie, and `form` what they are stored as. With no view, they are zeros.
fn dense<const N: usize>(
    place: &Accessor,
    form: &Accessor,
    count: usize,
    buffers: &mut Buffers<'_>,
) -> Result<Vec<[f64; N]>, String> {
    let Some(view) = place.buffer_view else { return Ok(vec![[0.0; N]; count]) };
    // The size, the value that stands for 1 if it is normalised, and the value.
    let (size, one, number): (usize, f64, Decoder) = match form.component_type {
        5120 => (1, 127.0, |it| it[0].cast_signed().into()),
        5121 => (1, 255.0, |it| it[0].into()),
        5122 => (2, 32767.0, |it| i16::from_le_bytes([it[0], it[1]]).into()),
        5123 => (2, 65535.0, |it| u16::from_le_bytes([it[0], it[1]]).into()),
        5125 => (4, 1.0, |it| u32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
        5126 => (4, 1.0, |it| f32::from_le_bytes([it[0], it[1], it[2], it[3]]).into()),
        other => return Err(damaged(&format!("{other} is no component type"))),
    };
    let (bytes, stride) = buffers.view(view)?;
    let stride = stride.filter(|&it| it > 0).unwrap_or(N * size);
    let element = |index: usize| {
        let own =
            bytes.get(place.byte_offset..)?.get(index.checked_mul(stride)?..)?.get(..N * size)?;
        let numbers = core::array::from_fn(|at| number(&own[at * size..]));
        Some(if form.normalized { numbers.map(|it: f64| (it / one).max(-1.0)) } else { numbers })
    };
    (0..count)
        .map(element)
        .collect::<Option<_>>()
        .ok_or_else(|| damaged("an accessor is longer than its view"))
}
