//! The ground and the objects of each zone. A map that several zones share is read and held once.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;

use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Shape, Vec2, Vec3};
use zoneline_space::{Terrain, Tiles};

use crate::files::Files;
use crate::from_std::{Path, PathBuf};
use crate::hints::unknown;
use crate::map::{Map, MapObject, MapOptions, Meaning};
use crate::problem::Problems;
use crate::reader::Reader;
use crate::toml_file::TomlFile;
use crate::world_file::WorldSettings;
use crate::zone::Ground;
use crate::zone_settings::ZoneSettings;

/// Roughly what a run of walls or of open tiles takes, with its share of the regions.
const RUN_BYTES: usize = 12;
/// What a fence takes to send.
const FENCE_BYTES: usize = 17;

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) ground: Arc<Ground>,
    /// What the walls take to send.
    pub(crate) wall_bytes: usize,
    /// The pixels of one tile.
    pub(crate) tile_size: Vec2,
    /// Whether the `x` and `y` of the portals on its map are pixels.
    pub(crate) has_portals_in_pixels: bool,
    /// The open point nearest to its centre.
    pub(crate) middle: Option<Vec3>,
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
        let (middle, Map { terrain, objects, scenery, tile_size, is_whole, .. }) =
            (map.middle(), map);
        let wall_runs = terrain.tiles().map(Tiles::wall_runs).unwrap_or_default();
        let fences = terrain.tiles().map(Tiles::fences).unwrap_or_default();
        reader.spend_bytes((wall_runs.len() + 2 * fences.len()) * RUN_BYTES)?;
        let run_bytes = wall_runs.iter().map(|&run| prost::length_delimiter_len(run as usize));
        let wall_bytes = run_bytes.sum::<usize>() + fences.len() * FENCE_BYTES;
        let fences = fences.into_iter().map(Rect::to_wire).collect();
        let ground = Arc::new(Ground { terrain, wall_runs: wall_runs.into(), fences, scenery });
        let objects = vec![Objects::new(objects)];
        Ok(Self {
            ground,
            wall_bytes,
            tile_size,
            has_portals_in_pixels: false,
            middle,
            objects,
            is_whole,
        })
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.objects.iter().flat_map(|objects| &objects.list)
    }

    pub(crate) fn first_spawn(&self) -> Option<&MapObject> {
        self.objects.iter().find_map(|objects| objects.list.get(objects.first_spawn?))
    }

    /// Its first spawn, or else its middle.
    pub(crate) fn default_spawn(&self) -> Shape {
        let middle = || Shape::point(self.middle.unwrap_or_default());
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
    // Under another legend, or with other walls, the same file is another map.
    let (mut maps, mut indices, mut plans) = (Vec::new(), BTreeMap::new(), Vec::new());
    for table in &settings.zone {
        let (zone, mut found) = (table.get_ref(), Problems::default());
        let (options, typed) = options_of(zone, file, settings, &mut found);
        let is_whole = found.is_empty();
        problems.add(found);
        let in_pixels = options.legend.measures_portals_in_pixels();
        let path = problems
            .keep(map_path(reader, file, table))
            .flatten()
            .filter(|_| zone.bake_mistake().is_none());
        let index = path.map(|path| {
            let objects = Vec::from_iter(
                options.objects.iter().map(|it| (&it.class, &it.name, &it.shape, &it.properties)),
            );
            let rest = format!("{:?}", (&options.level, options.agent, options.bake, objects));
            *indices.entry((path_clean::clean(&path), &zone.legend, rest)).or_insert_with(|| {
                maps.push((path, options));
                maps.len() - 1
            })
        });
        plans.push((index, typed, is_whole, in_pixels));
    }
    let loaded = reader.load_each(&maps, |(path, options)| {
        let mut found = Problems::default();
        (load_map(reader, path, options, &mut found), found)
    });
    let (shared, found): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
    found.into_iter().for_each(|found| problems.add(found));

    let is_doubtful = problems.may_hide("legend") || problems.may_hide("object");
    let mut sites = Vec::new();
    for (table, (index, typed, is_whole, in_pixels)) in settings.zone.iter().zip(plans) {
        let site = match table.get_ref().map {
            Some(_) => index.and_then(|index| shared[index].clone()),
            None => field(reader, file, table, &typed, problems),
        };
        sites.push(site.map(|mut site| {
            site.is_whole &= is_whole && !is_doubtful;
            site.has_portals_in_pixels = in_pixels;
            site.objects.push(Objects::new(typed));
            site
        }));
    }
    sites
}

/// The ground of a map, or of one zone of a world. Mistakes that leave it whole are passed over.
pub fn load_terrain(
    files: Arc<dyn Files>,
    path: &Path,
    zone: Option<&str>,
) -> Result<Terrain, Problems> {
    let (mut reader, mut problems) = (Reader::new(files, path), Problems::default());
    if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
        if zone.is_some() {
            return Err(Problems::one(path, None, "only a world has zones; give its folder"));
        }
        let map = Map::load(&reader, path, &MapOptions::default(), &mut problems);
        return map.map(|map| map.terrain).ok_or(problems);
    }
    let (file, mut settings) =
        Problems::gather(|found| TomlFile::load::<WorldSettings>(&reader, path, found))?;
    let names = Vec::from_iter(settings.zone.iter().map(|table| table.get_ref().name.as_str()));
    let index = match zone {
        Some(name) => names
            .iter()
            .position(|&own| own == name)
            .ok_or_else(|| unknown("zone", name, names.clone())),
        None if names.len() == 1 => Ok(0),
        None => Err(format!("say which zone with --zone: {}", names.join(", "))),
    };
    let table =
        settings.zone.swap_remove(index.map_err(|message| Problems::one(path, None, message))?);
    for message in table.get_ref().mistakes(&[], &Problems::default()) {
        problems.add(file.problem(table.span(), message));
    }
    (reader.limits, settings.zone) = (settings.limits, vec![table]);
    let site = load_all(&reader, &file, &settings, &mut problems).pop().flatten();
    site.map(|site| site.ground.terrain.clone()).ok_or(problems)
}

/// Also the objects of `world.toml` that the map does not take in.
fn options_of(
    zone: &ZoneSettings,
    file: &TomlFile,
    settings: &WorldSettings,
    problems: &mut Problems,
) -> (MapOptions, Vec<MapObject>) {
    let mut typed = zone.objects(file, &settings.legend, problems);
    let objects = match zone.is_level() {
        true => core::mem::take(&mut typed),
        false => typed.iter().filter(|object| object.is(Meaning::Wall)).cloned().collect(),
    };
    let (legend, level) = (zone.legend.clone().or(settings.legend.clone()), zone.level.clone());
    (MapOptions { legend, level, agent: zone.agent, bake: zone.bake, objects }, typed)
}

fn load_map(
    reader: &Reader,
    path: &Path,
    options: &MapOptions,
    problems: &mut Problems,
) -> Option<Site> {
    let site = Site::new(Map::load(reader, path, options, problems)?, reader);
    problems.keep(site.map_err(|refusal| Problems::one(path, None, refusal)))
}

fn field(
    reader: &Reader,
    file: &TomlFile,
    table: &Spanned<ZoneSettings>,
    objects: &[MapObject],
    problems: &mut Problems,
) -> Option<Site> {
    let map = problems.keep(Map::field(reader, table.get_ref().field_size()?.into(), objects))?;
    problems.keep(Site::new(map, reader).map_err(|refusal| file.problem(table.span(), refusal)))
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
