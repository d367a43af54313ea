//! The part of glTF that a server needs.
//!
//! The `gltf` crate is not used: it refuses a file over any required extension, even one about
//! textures, and cannot read quantised or compressed positions.

use alloc::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use zoneline_model::prelude::*;

use crate::from_std::Path;
use crate::map::json_size::{self, Counted};
use crate::map::options::has_extension;
use crate::problem::Problems;
use crate::reader::{ReadError, Reader};

/// An extension with one of these in its name is read, or has no bearing on geometry.
const HARMLESS: [&str; 14] = [
    "mesh_quantization",
    "meshopt_compression",
    "mesh_gpu_instancing",
    "draco_mesh_compression",
    "texture",
    "material",
    "light",
    "animation",
    "audio",
    "physics",
    "xmp",
    "KHR_node_",
    "OMI_",
    "GODOT_",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Asset,
    extensions_required: Vec<String>,
    pub(super) scene: usize,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asset {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub(super) nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) children: Vec<usize>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) matrix: Option<Box<[f64; 16]>>,
    pub(super) translation: [f64; 3],
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    pub(super) extras: Value,
    pub(super) extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instances: Option<Box<Primitive>>,
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Box<View>>,
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Mesh {
    pub(super) primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub(super) attributes: BTreeMap<String, usize>,
    pub(super) indices: Option<usize>,
    pub(super) mode: Option<u32>,
    pub(super) extensions: Option<Box<Extensions>>,
}

/// Also the `indices` and the `values` of a sparse one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    pub(super) byte_offset: usize,
    pub(super) component_type: u32,
    pub(super) normalized: bool,
    pub(super) count: usize,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: usize,
    pub(super) indices: Accessor,
    pub(super) values: Accessor,
}

/// Also the compressed bytes of one, which have the last three.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct View {
    pub(super) buffer: usize,
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    pub(super) byte_stride: Option<usize>,
    pub(super) extensions: Extensions,
    pub(super) count: usize,
    pub(super) mode: String,
    pub(super) filter: String,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
}

pub(super) fn entry<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| damaged(&format!("it has no {kind} {index}")))
}

pub(super) fn damaged(cause: &str) -> String {
    format!("the file is damaged: {cause}; export it again")
}

/// Also returns the binary chunk of a `.glb`.
pub(super) fn read(reader: &Reader, path: &Path) -> Result<(Document, Vec<u8>), Problems> {
    let refuse = |message: String| Problems::one(path, None, message);
    let unreadable = |error: ReadError| match error {
        ReadError::TooLarge { .. } => {
            Problems::unreadable(path, &format!("{error}; export it without materials and images"))
        }
        ReadError::Other(_) => Problems::unreadable(path, &error),
    };
    let parse = |json: &[u8]| {
        json_size::check(reader, path, json, Counted::Values)?;
        serde_json::from_slice(json).map_err(|error| Problems::of_json(path, 1, &error))
    };
    let (document, chunk): (Document, _) = if has_extension(path, "gltf") {
        (parse(reader.read_map(path).map_err(unreadable)?.as_bytes())?, Vec::new())
    } else if has_extension(path, "glb") {
        let bytes = reader.read_binary(path).map_err(unreadable)?;
        let [json, binary] = chunks(&bytes).map_err(refuse)?;
        (parse(json)?, binary.into())
    } else {
        return Err(refuse("a level must be glTF 2.0; export it as .glb or .gltf".into()));
    };
    if !document.asset.version.starts_with("2.") {
        return Err(refuse("it is not glTF 2.0; export it as that".into()));
    }
    let is_unknown = |name: &&String| !HARMLESS.iter().any(|part| name.contains(part));
    if let Some(name) = document.extensions_required.iter().find(is_unknown) {
        return Err(refuse(format!(
            "it requires the extension {name}, which is not supported; export it without"
        )));
    }
    Ok((document, chunk))
}

/// The JSON, and the binary one if there is any.
fn chunks(bytes: &[u8]) -> Result<[&[u8]; 2], String> {
    let mut rest = match bytes {
        [b'g', b'l', b'T', b'F', 2, 0, 0, 0, _, _, _, _, rest @ ..] => rest,
        [b'g', b'l', b'T', b'F', 1, ..] => {
            return Err("it is glTF 1.0; export it as glTF 2.0".into());
        }
        _ if bytes.starts_with(b"version https://git-lfs") => {
            return Err("it is only a Git LFS pointer; run `git lfs pull`".into());
        }
        _ => return Err("it is no binary glTF; export it as one, or name a text glTF .gltf".into()),
    };
    let mut found: [&[u8]; 2] = [&[]; 2];
    while let [a, b, c, d, e, f, g, h, body @ ..] = rest {
        let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
        let (chunk, after) =
            body.split_at_checked(length).ok_or_else(|| damaged("it is cut short"))?;
        match &[*e, *f, *g, *h] {
            // Some exporters pad it with zeros.
            b"JSON" => found[0] = chunk.split(|&byte| byte == 0).next().unwrap_or_default(),
            b"BIN\0" => found[1] = chunk,
            _ => {}
        }
        rest = after;
    }
    Ok(found)
}
