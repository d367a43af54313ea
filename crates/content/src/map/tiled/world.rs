//! A Tiled `.world`: which maps it has, and where each lies.

use regex_lite::Regex;
use serde::Deserialize;
use zoneline_model::Vec2;
use zoneline_model::prelude::*;

use super::bounds::MAX_MAPS;
use crate::from_std::{Path, PathBuf};
use crate::map::json_size::{self, Counted};
use crate::problem::Problems;
use crate::reader::Reader;

const MAX_PATTERNS: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    maps: Vec<Member>,
    patterns: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    file_name: String,
    #[serde(default)]
    x: i32,
    #[serde(default)]
    y: i32,
}

/// The two numbers that it finds in a file's name say where that map lies.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<i32>,
    multiplier_y: Option<i32>,
    #[serde(default)]
    offset_x: i32,
    #[serde(default)]
    offset_y: i32,
}

/// Each map's file, and its corner in pixels.
pub(super) fn members(
    reader: &Reader,
    path: &Path,
    text: &str,
) -> Result<Vec<(PathBuf, Vec2)>, Problems> {
    json_size::check(reader, path, text.as_bytes(), Counted::Values)?;
    let World { maps, patterns } =
        serde_json::from_str(text).map_err(|error| Problems::of_json(path, 1, &error))?;
    let refuse = |message: String| Problems::one(path, None, message);
    let place =
        |it: Member| (reader.beside(path, &it.file_name), Vec2::new(it.x as f32, it.y as f32));
    let mut members: Vec<_> = maps.into_iter().take(MAX_MAPS + 1).map(place).collect();
    if patterns.len() > MAX_PATTERNS {
        return Err(refuse(format!("it has over {MAX_PATTERNS} patterns")));
    }
    for pattern in patterns {
        let regex =
            Regex::new(&pattern.regexp).map_err(|error| refuse(format!("`regexp`: {error}")))?;
        let scale = [pattern.multiplier_x, pattern.multiplier_y].map(|it| it.unwrap_or(1) as f32);
        let corner_of = |file: &Path| {
            let found = regex.captures(file.file_name()?.to_str()?)?;
            let [x, y] = [1, 2].map(|group| found.get(group)?.as_str().parse::<i32>().ok());
            let offset = Vec2::new(pattern.offset_x as f32, pattern.offset_y as f32);
            Some(Vec2::new(x? as f32, y? as f32) * Vec2::from(scale) + offset)
        };
        let files = reader.list(&path.with_file_name("")).into_iter();
        members.extend(files.filter_map(|file| corner_of(&file).map(|corner| (file, corner))));
    }
    if !(1..=MAX_MAPS).contains(&members.len()) {
        return Err(refuse(format!(
            "a world needs 1 to {MAX_MAPS} maps, in `maps` or by `patterns`"
        )));
    }
    Ok(members)
}
