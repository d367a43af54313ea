//! The keys of a `[[zone]]` table.

use alloc::collections::BTreeMap;
use core::net::SocketAddr;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;
use zoneline_model::prelude::*;
use zoneline_model::{Rect, Shape};

use crate::from_std::PathBuf;
use crate::hints::unknown;
use crate::map::{AgentSettings, BakeSettings, Legend, MapObject, Meaning, is_level};
use crate::problem::Problems;
use crate::toml_file::TomlFile;
use crate::within::Within;

const MAX_NAME_BYTES: usize = 64;
/// Beyond this, a 32-bit position is too coarse to walk smoothly.
const MAX_FIELD_SIDE: f32 = 100_000.0;
const MAX_COORDINATE: f32 = 100_000_000.0;

#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct ZoneSettings {
    /// Letters, digits, `_` and `-`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) name: String,
    /// The path of a Tiled map or world, an LDtk project or a glTF level. A zone has either this or `size`.
    pub(crate) map: Option<PathBuf>,
    /// The one level of an LDtk project that the zone is. By default it is all of them.
    pub(crate) level: Option<String>,
    /// On a glTF level: the body that the navmesh is made for.
    pub(crate) agent: AgentSettings,
    /// On a glTF level: the part of it that is baked.
    pub(crate) bake: BakeSettings,
    /// The width and the height, in tiles, of an open field centred on the origin.
    pub(crate) size: Option<[f32; 2]>,
    /// A further game endpoint, as `IP:PORT`. Every endpoint serves every character.
    pub(crate) listen: Option<SocketAddr>,
    /// Steps of the simulation each second.
    #[serde(with = "Within::<u32, 1, 240>")]
    pub(crate) tick_hz: u32,
    /// While its ticks take more than this share of their interval, far entities update less often.
    #[serde(with = "Within::<f64, 0, 1000>")]
    pub(crate) tick_budget: f64,
    /// How many further threads share each layer's sockets and updates. With 0, its own does all.
    #[serde(with = "Within::<u32, 0, 64>")]
    pub(crate) threads: u32,
    /// How far a player sees, in tiles.
    #[serde(with = "Within::<f32, 1, 1_000_000>")]
    pub(crate) view_radius: f32,
    /// How many players one layer holds.
    #[serde(with = "Within::<u32, 0, 100_000>")]
    pub(crate) max_players: u32,
    /// How many layers or instances may run. With 1, a full zone turns players away.
    #[serde(with = "Within::<u32, 1, 1000>")]
    pub(crate) max_layers: u32,
    /// How long a further layer or an instance stays open once it is empty.
    #[serde(with = "Within::<f64, 0, 86_400>")]
    pub(crate) linger_seconds: f64,
    /// Whether each party gets a copy of its own.
    pub(crate) instanced: bool,
    /// How many instances of it an account may enter in an hour. 0 is any number.
    #[serde(with = "Within::<u32, 0, 100>")]
    pub(crate) instances_per_hour: u32,
    /// How long one who leaves a party may stay in its instance. 0 is for good.
    #[serde(with = "Within::<f64, 0, 3600>")]
    pub(crate) expel_seconds: f64,
    /// How much of its full durability each worn item loses when its wearer dies here.
    #[serde(with = "Within::<f64, 0, 100>")]
    pub(crate) death_wear_percent: f64,
    /// Whether players may ride here.
    pub(crate) mounts: bool,
    /// Whether players may attack each other.
    pub(crate) pvp: bool,
    /// In a cluster: the node that runs the zone whenever it is up.
    pub(crate) node: Option<String>,
    /// What the names in this zone's map mean. Each key replaces that of the world's `[legend]`.
    pub(crate) legend: Legend,
    /// Objects for a field, or to add to those of the map.
    #[schemars(with = "Vec<ObjectSettings>")]
    object: Vec<Spanned<ObjectSettings>>,
}

/// An object that is not drawn on a map. Its further keys are its properties.
#[derive(Deserialize, JsonSchema)]
struct ObjectSettings {
    /// What it is.
    #[schemars(extend("examples" = Meaning::PLACEABLE.map(Meaning::name)))]
    class: String,
    /// What players, portals and quests call it.
    #[serde(default)]
    name: String,
    /// Its centre, in tiles.
    at: [f32; 2],
    /// On a level: the height of its floor. By default, it is on the largest walkable part.
    #[serde(default = "no_height", with = "Within::<f32, -30_000, 30_000>")]
    z: f32,
    /// On a level: how far up from `z` it reaches.
    #[serde(default, with = "Within::<f32, 0, 3000>")]
    height: f32,
    /// Its width and its height, in tiles.
    #[serde(default)]
    size: [f32; 2],
    #[serde(flatten)]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    properties: BTreeMap<String, toml::Value>,
}

fn no_height() -> f32 {
    f32::NAN
}

impl Default for ZoneSettings {
    fn default() -> Self {
        Self {
            name: String::new(),
            map: None,
            level: None,
            agent: AgentSettings::default(),
            bake: BakeSettings::default(),
            size: None,
            listen: None,
            tick_hz: 20,
            tick_budget: 1.0,
            threads: 0,
            view_radius: 50.0,
            max_players: 5000,
            max_layers: 16,
            linger_seconds: 30.0,
            instanced: false,
            instances_per_hour: 5,
            expel_seconds: 20.0,
            death_wear_percent: 10.0,
            mounts: true,
            pvp: false,
            node: None,
            legend: Legend::default(),
            object: Vec::new(),
        }
    }
}

impl ZoneSettings {
    /// What is wrong with it, less what follows from the `known` problems.
    pub(crate) fn mistakes(&self, earlier: &[Spanned<Self>], known: &Problems) -> Vec<String> {
        let earlier = || earlier.iter().map(Spanned::get_ref);
        let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let name = match &self.name {
            name if name.is_empty() && known.may_hide("name") => None,
            name if !(1..=MAX_NAME_BYTES).contains(&name.len())
                || !name.chars().all(is_name_char) =>
            {
                Some(format!(
                    "a zone needs a `name` of 1 to {MAX_NAME_BYTES} letters, digits, `_` and `-`"
                ))
            }
            name => earlier()
                .any(|other| other.name == *name)
                .then(|| format!("there are two zones named `{name}`")),
        };
        let listen = self
            .listen
            .filter(|address| address.port() != 0 && earlier().any(|it| it.listen == self.listen))
            .map(|address| format!("two zones listen on {address}"));
        let ground = match (&self.map, self.size) {
            (None, None) if known.may_hide("map") || known.may_hide("size") => None,
            (Some(_), Some(_)) | (None, None) => Some("a zone needs either `map` or `size`".into()),
            (None, Some(_)) if self.field_size().is_none() => {
                Some(format!("each side of `size` must be from 1 to {MAX_FIELD_SIDE}"))
            }
            _ => None,
        };
        let is_ldtk = self
            .map
            .as_ref()
            .and_then(|it| it.extension())
            .is_some_and(|it| it.eq_ignore_ascii_case("ldtk"));
        let is_for_levels =
            self.agent != AgentSettings::default() || self.bake != BakeSettings::default();
        let map = match () {
            () if known.may_hide("map") => None,
            () if self.level.is_some() && !is_ldtk => {
                Some("`level` needs a `map` that is an LDtk project")
            }
            () if is_for_levels && !self.is_level() => {
                Some("`agent` and `bake` need a `map` that is a glTF level")
            }
            () => self.bake_mistake(),
        };
        [name, listen, ground, map.map(String::from)].into_iter().flatten().collect()
    }

    pub(crate) fn is_level(&self) -> bool {
        self.map.as_deref().is_some_and(is_level)
    }

    pub(crate) fn bake_mistake(&self) -> Option<&'static str> {
        self.agent.mistake().or(self.bake.mistake())
    }

    pub(crate) fn field_size(&self) -> Option<[f32; 2]> {
        self.size.filter(|size| size.iter().all(|side| (1.0..=MAX_FIELD_SIDE).contains(side)))
    }

    pub(crate) fn objects(
        &self,
        file: &TomlFile,
        world: &Legend,
        problems: &mut Problems,
    ) -> Vec<MapObject> {
        let legend = self.legend.clone().or(world.clone());
        let object = |table: &Spanned<ObjectSettings>| {
            let object = table.get_ref().to_map_object(
                (&legend, self.is_level()),
                file,
                file.line_of(table.span()),
            );
            problems.keep(object.map_err(|message| file.problem(table.span(), message)))
        };
        self.object.iter().filter_map(object).collect()
    }
}

impl ObjectSettings {
    /// Here an unknown class or key is a mistake, where on a map it is the artist's own.
    fn to_map_object(
        &self,
        (legend, is_on_a_level): (&Legend, bool),
        file: &TomlFile,
        line: usize,
    ) -> Result<MapObject, String> {
        let meaning = Meaning::PLACEABLE
            .into_iter()
            .find(|meaning| meaning.name().eq_ignore_ascii_case(&self.class))
            .filter(|&meaning| meaning != Meaning::Link || is_on_a_level)
            .or(legend.scripted_meaning(&self.class))
            .or(legend
                .level_meaning(&self.class)
                .filter(|&it| it == Meaning::Link && is_on_a_level))
            .ok_or_else(|| unknown("class", &self.class, Meaning::PLACEABLE.map(Meaning::name)))?;
        let keys = meaning.properties();
        let is_known = |key: &str| meaning == Meaning::Object || keys.contains(&key);
        if let Some(stranger) = self.properties.keys().find(|key| !is_known(key)) {
            return Err(unknown("key", stranger, keys.iter().copied().chain(["name", "size"])));
        }
        let text =
            |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        if !self.at.iter().chain(&self.size).all(|number| number.abs() <= MAX_COORDINATE) {
            return Err(format!("`at` and `size` need numbers within {MAX_COORDINATE} of 0"));
        }
        let mut shape = Shape::new(Rect::centred(self.at.into(), self.size.into()).corners());
        if is_on_a_level {
            shape.heights = [self.z, self.z + self.height];
        } else if self.z.abs() > 0.0 {
            return Err("`z` needs a `map` that is a glTF level".into());
        }
        Ok(MapObject {
            name: self.name.clone(),
            class: self.class.clone(),
            meaning: Some(meaning),
            shape,
            properties: self
                .properties
                .iter()
                .map(|(key, value)| (key.to_lowercase(), text(value)))
                .collect(),
            file: file.path.as_path().into(),
            line: Some(line),
        })
    }
}
