//! A navmesh as glTF, for a designer to lay over the level.

use std::path::Path;

use anyhow::{Context, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use zoneline_model::Vec3;
use zoneline_space::{Surface, Terrain};

/// In metres. It keeps the mesh from flickering in the floor.
const LIFT: f32 = 0.03;
const GENERATOR: &str = "Zoneline navmesh";
const LINES: u32 = 1;
const TRIANGLES: u32 = 4;

pub(super) fn write(terrain: &Terrain, path: &Path) -> anyhow::Result<()> {
    let Some(level) = terrain.level() else { bail!("--navmesh: only a glTF level has one") };
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["glb", "gltf"].contains(&extension.as_str()) {
        bail!("--navmesh: name a .glb or a .gltf file");
    }
    // A slip of the hand must not cost the level itself.
    if std::fs::read(path).is_ok_and(|old| !String::from_utf8_lossy(&old).contains(GENERATOR)) {
        bail!("--navmesh: {} exists, and is no navmesh", path.display());
    }
    let bytes = encode(&level.surface(), extension == "glb")?;
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn encode(
    Surface { triangles, edges, links }: &Surface,
    is_binary: bool,
) -> anyhow::Result<Vec<u8>> {
    // To swap two axes turns a triangle over.
    let floors: Vec<_> = triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).collect();
    let parts = [
        ("Navmesh", &floors[..], TRIANGLES, [0.1, 0.6, 1.0, 0.6]),
        ("Edges", edges.as_flattened(), LINES, [0.0, 0.1, 0.4, 1.0]),
        ("Links", links.as_flattened(), LINES, [1.0, 0.6, 0.0, 1.0]),
    ];
    let (mut buffer, [mut nodes, mut meshes, mut materials, mut accessors]) =
        (Vec::new(), [const { Vec::new() }; 4]);
    for (index, (name, points, mode, colour)) in
        parts.into_iter().filter(|it| !it.1.is_empty()).enumerate()
    {
        let points = points.iter().map(|it| Vec3::new(it.x, it.z + LIFT, it.y));
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| points.clone().reduce(pick));
        accessors.push(json!({
            "bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126, "type": "VEC3",
            "count": points.len(), "min": min, "max": max,
        }));
        buffer.extend(points.flat_map(|it| it.to_array()).flat_map(f32::to_le_bytes));
        materials.push(json!({
            "name": name, "alphaMode": "BLEND", "doubleSided": true,
            "pbrMetallicRoughness": { "baseColorFactor": colour, "metallicFactor": 0 },
        }));
        meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": index }, "mode": mode, "material": index }] }));
        nodes.push(json!({ "name": name, "mesh": index }));
    }
    if nodes.is_empty() {
        bail!("--navmesh: nothing in the level is walkable");
    }
    let mut document = json!({
        "asset": { "version": "2.0", "generator": GENERATOR },
        "scene": 0, "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
        "nodes": nodes, "meshes": meshes, "materials": materials, "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len(), "byteStride": 12 }],
        "buffers": [{ "byteLength": buffer.len() }],
    });
    if !is_binary {
        document["buffers"][0]["uri"] =
            format!("data:application/octet-stream;base64,{}", STANDARD.encode(buffer)).into();
        return Ok(document.to_string().into());
    }
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [version, whole, of_text, of_buffer] =
        [2, 28 + text.len() + buffer.len(), text.len(), buffer.len()]
            .map(|it| (it as u32).to_le_bytes());
    Ok([b"glTF", &version[..], &whole, &of_text, b"JSON", &text, &of_buffer, b"BIN\0", &buffer]
        .concat())
}
