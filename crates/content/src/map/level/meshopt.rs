//! Decodes a view that `EXT_meshopt_compression` has packed.

use ::meshopt::ffi;
use zoneline_model::prelude::*;

use super::document::View;

/// The crate's safe functions need the stride at compile time. The C++ takes any bytes as input,
/// and only asserts what is checked here.
#[allow(unsafe_code)]
pub(super) fn decode(view: &View, packed: &[u8]) -> Option<Vec<u8>> {
    let (count, stride) = (view.count, view.byte_stride?);
    let (decoder, is_valid): (unsafe extern "C" fn(_, _, _, _, _) -> _, _) = match view
        .mode
        .as_str()
    {
        "ATTRIBUTES" => {
            (ffi::meshopt_decodeVertexBuffer, (4..=256).contains(&stride) && stride % 4 == 0)
        }
        "TRIANGLES" => (ffi::meshopt_decodeIndexBuffer, matches!(stride, 2 | 4) && count % 3 == 0),
        "INDICES" => (ffi::meshopt_decodeIndexSequence, matches!(stride, 2 | 4)),
        _ => return None,
    };
    let length = count.checked_mul(stride).filter(|_| is_valid)?;
    // In words, since the decoders write whole ones.
    let mut words = vec![0u32; length.div_ceil(4)];
    let out = words.as_mut_ptr().cast();
    // SAFETY: `out` has room for `count` elements of `stride` bytes, and `packed` is read within its length.
    (unsafe { decoder(out, count, stride, packed.as_ptr(), packed.len()) } == 0).then_some(())?;
    // SAFETY: each filter works in place on those same elements, and is given only a stride that it takes.
    match (view.filter.as_str(), stride) {
        ("" | "NONE", _) => {}
        ("EXPONENTIAL", _) if stride % 4 == 0 => unsafe {
            ffi::meshopt_decodeFilterExp(out, count, stride)
        },
        ("QUATERNION", 8) => unsafe { ffi::meshopt_decodeFilterQuat(out, count, stride) },
        _ => return None,
    }
    Some(words.into_iter().flat_map(u32::to_ne_bytes).take(length).collect())
}
