//! The ground and the objects of each zone. A map that several zones share is read and held once.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use toml::Spanned;
use zoneline_model::Shape;
use zoneline_model::prelude::*;
use zoneline_space::Terrain;

use crate::from_std::{Path, PathBuf};
use crate::map::{Legend, Map, MapObject, Meaning};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::toml_file::TomlFile;
use crate::world_file::WorldSettings;
use crate::zone::Ground;
use crate::zone_settings::ZoneSettings;

/// Roughly what a run of walls or of open tiles takes, with its share of the regions.
const RUN_BYTES: usize = 12;

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) ground: Arc<Ground>,
    /// What the walls take to send.
    pub(crate) wall_bytes: usize,
    /// Those of the map, and then those of `world.toml`.
    objects: Vec<Arc<Objects>>,
    /// False if a mistake left a part of it out.
    pub(crate) is_whole: bool,
}

struct Objects {
    list: Vec<MapObject>,
    first_spawn: Option<usize>,
    /// The first spawn or portal of each name.
    entrances: BTreeMap<String, usize>,
}

impl Objects {
    fn new(list: Vec<MapObject>) -> Arc<Self> {
        let is_entrance = |it: &MapObject| it.is(Meaning::Spawn) || it.is(Meaning::Portal);
        let mut entrances = BTreeMap::new();
        for (index, object) in list.iter().enumerate().filter(|(_, it)| is_entrance(it)) {
            entrances.entry(object.name.clone()).or_insert(index);
        }
        let first_spawn = list.iter().position(|object| object.is(Meaning::Spawn));
        Arc::new(Self { list, first_spawn, entrances })
    }
}

impl Site {
    fn new(map: Map, reader: &Reader) -> Result<Self, String> {
        let Map { terrain, objects, scenery, is_whole } = map;
        let wall_runs = terrain.wall_runs();
        reader.spend_bytes(wall_runs.len() * RUN_BYTES)?;
        let wall_bytes =
            wall_runs.iter().map(|&run| prost::length_delimiter_len(run as usize)).sum();
        let ground = Arc::new(Ground {
            terrain: terrain.with_regions(),
            wall_runs: wall_runs.into(),
            scenery,
        });
        Ok(Self { ground, wall_bytes, objects: vec![Objects::new(objects)], is_whole })
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.objects.iter().flat_map(|objects| &objects.list)
    }

    pub(crate) fn first_spawn(&self) -> Option<&MapObject> {
        self.objects.iter().find_map(|objects| objects.list.get(objects.first_spawn?))
    }

    /// Its first spawn, or else its middle.
    pub(crate) fn default_spawn(&self) -> Shape {
        let middle = || Shape::new(vec![self.ground.terrain.bounds.centre()]);
        self.first_spawn().map_or_else(middle, |object| object.shape.clone())
    }

    /// The spawn or the portal that a portal means by `name`.
    pub(crate) fn entrance(&self, name: &str) -> Option<&MapObject> {
        self.objects.iter().find_map(|objects| objects.list.get(*objects.entrances.get(name)?))
    }

    pub(crate) fn entrance_names(&self) -> impl Iterator<Item = &str> {
        self.objects.iter().flat_map(|objects| objects.entrances.keys()).map(String::as_str)
    }
}

/// One for each zone, and `None` for one that failed to load.
pub(crate) fn load_all(
    reader: &Reader,
    file: &TomlFile,
    settings: &WorldSettings,
    problems: &mut Problems,
) -> Vec<Option<Site>> {
    // Under another legend, the same file is another map.
    let (mut maps, mut indices) = (Vec::new(), BTreeMap::new());
    let mut index_of_map = Vec::new();
    for table in &settings.zone {
        let legend = &table.get_ref().legend;
        index_of_map.push(problems.keep(map_path(reader, file, table)).flatten().map(|path| {
            *indices.entry((path_clean::clean(&path), legend)).or_insert_with(|| {
                maps.push((path, legend));
                maps.len() - 1
            })
        }));
    }
    let loaded = reader.load_each(&maps, |(path, legend)| {
        let (legend, mut found) =
            (Legend::clone(legend).or(settings.legend.clone()), Problems::default());
        (load_map(reader, path, &legend, &mut found), found)
    });
    let (shared, found): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
    found.into_iter().for_each(|found| problems.add(found));

    let is_doubtful = problems.may_hide("legend") || problems.may_hide("object");
    let site = |(table, index): (&Spanned<ZoneSettings>, Option<usize>)| {
        let (zone, mut found) = (table.get_ref(), Problems::default());
        let typed = zone.objects(file, &settings.legend, &mut found);
        let is_whole = found.is_empty() && !is_doubtful;
        problems.add(found);
        let mut site = if zone.map.is_some() { shared[index?].clone()? } else { field(zone)? };
        site.is_whole &= is_whole;
        site.objects.push(Objects::new(typed));
        Some(site)
    };
    settings.zone.iter().zip(index_of_map).map(site).collect()
}

fn load_map(
    reader: &Reader,
    path: &Path,
    legend: &Legend,
    problems: &mut Problems,
) -> Option<Site> {
    let site = Site::new(Map::load(reader, path, legend, problems)?, reader);
    problems.keep(site.map_err(|refusal| Problems::one(path, None, refusal)))
}

fn field(zone: &ZoneSettings) -> Option<Site> {
    let terrain = Terrain::field(zone.field_size()?.into());
    let ground = Arc::new(Ground { terrain, wall_runs: Arc::default(), scenery: None });
    Some(Site { ground, wall_bytes: 0, objects: Vec::new(), is_whole: true })
}

/// `None` for a field.
fn map_path(
    reader: &Reader,
    file: &TomlFile,
    table: &Spanned<ZoneSettings>,
) -> Result<Option<PathBuf>, Problems> {
    let Some(name) = &table.get_ref().map else { return Ok(None) };
    let path = reader.beside(&file.path, &name.to_string_lossy());
    if reader.exists(&path) {
        return Ok(Some(path));
    }
    let path = path.to_string_lossy();
    let message = if path.contains(char::is_control) {
        // Such as the `\t` in "maps\town.tmx".
        "`map`: in double quotes a `\\` starts an escape; write `/` in a path".into()
    } else {
        format!("the map {path} does not exist")
    };
    Err(file.problem(table.span(), message))
}
