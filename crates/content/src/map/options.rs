//! What a zone says about how its map is read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use zoneline_model::prelude::*;
use zoneline_model::{Block, Rect, Vec2};
use zoneline_space::Agent;

use super::legend::Legend;
use super::object::MapObject;
use crate::from_std::Path;
use crate::within::Within;

#[derive(Default)]
pub struct MapOptions {
    pub(crate) legend: Legend,
    /// The one level of an LDtk project that is meant.
    pub(crate) level: Option<String>,
    pub(crate) agent: AgentSettings,
    pub(crate) bake: BakeSettings,
    /// Those of `world.toml` that the map takes in: walls, and on a level all of them.
    pub(crate) objects: Vec<MapObject>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSettings {
    /// How far a body's centre keeps from walls and ledges, in metres. At least 0.1.
    #[serde(with = "Within::<f32, 0, 5>")]
    radius: f32,
    /// The headroom that it needs. At least 0.5.
    #[serde(with = "Within::<f32, 0, 20>")]
    height: f32,
    /// The highest step that it takes. Less than its height.
    #[serde(with = "Within::<f32, 0, 10>")]
    step: f32,
    /// The steepest slope that it walks, in degrees.
    #[serde(with = "Within::<f32, 0, 75>")]
    slope: f32,
}

/// Each key has the least and the greatest coordinate that is baked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BakeSettings {
    /// Such as `[-128, 128]`. By default, the whole level.
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<[f32; 2]>,
    /// Likewise. It is the glTF's Z.
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<[f32; 2]>,
    /// Likewise, for the height.
    #[serde(skip_serializing_if = "Option::is_none")]
    z: Option<[f32; 2]>,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { radius: 0.4, height: 1.8, step: 0.5, slope: 45.0 }
    }
}

impl AgentSettings {
    pub(crate) fn mistake(&self) -> Option<&'static str> {
        match () {
            () if self.radius < 0.1 => Some("`agent.radius` must be at least 0.1"),
            () if self.height < 0.5 => Some("`agent.height` must be at least 0.5"),
            () if self.step >= self.height => Some("`agent.step` must be less than `agent.height`"),
            () => None,
        }
    }

    pub(super) fn to_agent(self) -> Agent {
        let Self { radius, height, step, slope } = self;
        Agent { radius, height, step, slope }
    }
}

impl BakeSettings {
    pub(crate) fn mistake(&self) -> Option<&'static str> {
        let is_in_order = [self.x, self.y, self.z].iter().flatten().all(|[low, high]| low < high);
        (!is_in_order).then_some("each key of `bake` needs two numbers, the lesser first")
    }

    pub(super) fn limits(self) -> Option<Block> {
        let [x, y, heights] = [self.x, self.y, self.z].map(|it| it.unwrap_or([f32::MIN, f32::MAX]));
        let area = Rect { min: Vec2::new(x[0], y[0]), max: Vec2::new(x[1], y[1]) };
        (self != Self::default()).then_some(Block { area, heights })
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Other 3D formats count, so that they are refused as such.
pub(crate) fn is_level(path: &Path) -> bool {
    ["glb", "gltf", "obj", "fbx", "blend", "dae"].iter().any(|it| has_extension(path, it))
}
