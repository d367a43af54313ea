use alloc::sync::Arc;

use zoneline_model::prelude::*;

use super::{assert_refused, copies, listed, load_map};
use crate::from_std::{Path, PathBuf};
use crate::{Content, Files, Unreadable, load_terrain};

fn load_gltf(limits: &str, body: &str) -> Result<Content, String> {
    load_map(limits, &[("a.gltf", &format!(r#"{{"asset":{{"version":"2.0"}},{body}}}"#))])
}

/// Each mesh has `corners` of them, and a node with these `extensions`.
fn meshes(count: usize, (corners, mode): (usize, u32), extensions: &str) -> String {
    let mesh = format!(r#"{{"primitives":[{{"attributes":{{"POSITION":0}},"mode":{mode}}}]}}"#);
    format!(
        r#""accessors":[{{"type":"VEC3","count":{corners}}},{{"type":"VEC3","count":11}}],
        "meshes":[{}],"nodes":[{}]"#,
        copies(count, &mesh),
        listed(count, |n| format!(r#"{{"mesh":{n},"extensions":{{{extensions}}}}}"#)),
    )
}

#[test]
fn triangles_count_whether_they_are_placed_never_or_often() {
    let never = r#""EXT_mesh_gpu_instancing":{}"#;
    let often = r#""EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}"#;
    for body in [meshes(11, (30, 4), never), meshes(1, (103, 5), never), meshes(1, (30, 4), often)]
    {
        assert_refused(load_gltf("level_triangles = 100", &body), "`limits.level_triangles`");
        let with_room = load_gltf("level_triangles = 110", &body).err().unwrap_or_default();
        assert!(!with_room.contains("level_triangles"), "{with_room}");
    }
}

#[test]
fn objects_and_values_are_counted_before_they_are_parsed() {
    for (body, words) in [
        (format!(r#""nodes":[{}]"#, copies(99, "{}")), "over 100 JSON objects"),
        (format!(r#""nodes":[{}]"#, copies(99, " []")), "over 100 JSON objects"),
        (format!(r#""nodes":[{{"extras":[{}]}}]"#, copies(401, "0")), "over 400 JSON values"),
    ] {
        let words = format!("{words} (`limits.map_file_bytes`)");
        assert_refused(load_gltf("map_file_bytes = 6400", &body), &words);
    }
    let in_a_text = format!(r#""nodes":[{{"name":"\"{}"}}]"#, copies(500, "{}"));
    let refusal = load_gltf("map_file_bytes = 6400", &in_a_text).err().unwrap_or_default();
    assert!(!refusal.contains("JSON"), "{refusal}");
}

#[test]
fn a_node_is_named_as_a_child_once() {
    assert_refused(load_gltf("", r#""nodes":[{"children":[1,1]},{}]"#), "node 1 has two parents");
}

#[test]
fn misspelt_links_share_the_work_of_their_suggestions() {
    let name = |n: usize| format!("{n}_{}", "🌲".repeat(90));
    let link = |n| format!(r#"{{"name":"{}","extras":{{"class":"jump","to":"x{0}"}}}}"#, name(n));
    let refusal = load_gltf("", &format!(r#""nodes":[{}]"#, listed(50, link))).err().unwrap();
    assert_eq!(refusal.matches("unknown node").count(), 50);
    assert!((1..25).contains(&refusal.matches("did you mean").count()));
}

struct Unread(fn() -> Unreadable);

impl Files for Unread {
    fn exists(&self, _: &Path) -> bool {
        true
    }

    fn list(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn read_text(&self, _: &Path, _: u32) -> Result<Arc<str>, Unreadable> {
        Err(self.0())
    }

    fn read_bytes(&self, _: &Path, _: u32) -> Result<Vec<u8>, Unreadable> {
        Err(self.0())
    }
}

#[test]
fn only_a_level_that_is_too_large_is_told_to_leave_its_images_out() {
    let is_told = |why| {
        let refusal = load_terrain(Arc::new(Unread(why)), Path::new("a.glb"), None).err().unwrap();
        refusal.to_string().contains("without materials and images")
    };
    assert!(is_told(|| Unreadable::TooLarge));
    assert!(!is_told(|| Unreadable::Other("the folder map_file_bytes is locked".into())));
}
