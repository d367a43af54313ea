//! The level of `--level`: rolling ground with a pillar every 40 metres.

use std::path::Path;

use serde_json::json;

const CELL: f32 = 4.0;
const CELLS_BETWEEN_PILLARS: usize = 10;
const PILLAR_HEIGHT: f32 = 4.0;

/// Writes `level.gltf` and its buffer. Hills rise by 2 metres, and lie 60 to 90 apart.
pub(super) fn write(folder: &Path, side: f32) -> std::io::Result<()> {
    let count = (side / CELL).ceil() as usize;
    let corner = |column: usize, row: usize| {
        let [x, z] = [column, row].map(|at| (at as f32 / count as f32 - 0.5) * side);
        [x, (x / 10.0).sin() * (z / 14.0).cos(), z]
    };
    let mut quads = Vec::new();
    for (column, row) in (0..count * count).map(|index| (index % count, index / count)) {
        let ground = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(x, z)| corner(column + x, row + z));
        if [column, row].map(|at| at % CELLS_BETWEEN_PILLARS) != [2, 2] {
            quads.push(ground);
            continue;
        }
        let top = ground.map(|[x, y, z]| [x, y + PILLAR_HEIGHT, z]);
        quads.extend(
            (0..4).map(|at| [ground[at], ground[(at + 1) % 4], top[(at + 1) % 4], top[at]]),
        );
    }
    let corners: Vec<_> = quads.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect();
    let bytes: Vec<_> = corners.iter().flatten().flat_map(|number| number.to_le_bytes()).collect();
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": corners.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "level.bin", "byteLength": bytes.len() }],
    });
    std::fs::write(folder.join("level.bin"), bytes)?;
    std::fs::write(folder.join("level.gltf"), document.to_string())
}
