//! What the replay of one layer has found.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use zoneline_model::{ContainerKind, EntityId, Vec3};
use zoneline_proto::EntityKind;
use zoneline_sim::View;

use super::describe;

#[derive(Default, Serialize)]
pub(crate) struct LayerReport {
    pub(crate) file: PathBuf,
    /// Empty if the recording does not get as far as saying.
    pub(crate) zone: String,
    pub(crate) layer: u32,
    pub(crate) ticks: u64,
    /// The time of day at the first input, and at the last.
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    #[serde(flatten)]
    pub(crate) stop: Stop,
    /// How the build that recorded it differs from this one, if it does.
    pub(crate) other_build: Option<String>,
    /// The last of those that were asked for.
    pub(crate) events: VecDeque<EventLine>,
    pub(crate) earlier_events: u64,
    pub(crate) entities: Vec<EntityReport>,
}

/// Why the replay of a layer went no further.
#[derive(Default, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "end", rename_all = "snake_case")]
pub(crate) enum Stop {
    Closed,
    /// The server was killed or still runs, or the recording ended early.
    #[default]
    CutOff,
    /// The layer's thread panicked. `message` is set if the replay panics at the same input.
    Panicked {
        message: Option<String>,
    },
    /// It has reached the tick that was asked for.
    Until,
    Diverged {
        what: String,
        recorded: String,
        replayed: String,
    },
    Damaged {
        cause: String,
    },
    /// Another build wrote it, and this one cannot read it or its world.
    OtherBuild {
        cause: String,
    },
}

#[derive(Serialize)]
pub(crate) struct EventLine {
    pub(crate) tick: u64,
    pub(crate) time: String,
    pub(crate) text: String,
}

#[derive(Serialize)]
pub(crate) struct EntityReport {
    pub(crate) id: u32,
    pub(crate) name: String,
    pub(crate) kind: String,
    pub(crate) x: f32,
    pub(crate) y: f32,
    z: f32,
    pub(crate) health: u32,
    pub(crate) max_health: u32,
    /// In words, by topic.
    pub(crate) details: BTreeMap<&'static str, String>,
}

impl EntityReport {
    /// `is_whole` adds its stats, belongings and quests.
    pub(super) fn of(id: EntityId, is_whole: bool, view: View<'_>) -> Self {
        let (scene, seen) = (view.scene(), view.inspect(id));
        let (body, mut details) = (&scene[id], BTreeMap::new());
        let mut note = |topic, parts: &mut dyn Iterator<Item = String>| {
            details.extend(
                Some(parts.collect::<Vec<_>>().join(", "))
                    .filter(|text| !text.is_empty())
                    .map(|text| (topic, text)),
            );
        };
        note("action", &mut seen.action.into_iter().map(|action| describe::action(action, scene)));
        note("ai", &mut seen.ai_state.into_iter().map(String::from));
        note(
            "target",
            &mut seen.ai_target.into_iter().map(|target| describe::entity(target, scene)),
        );
        note(
            "buffs",
            &mut seen.buffs.iter().map(|(name, seconds)| format!("{name} for {seconds:.1} s")),
        );
        if is_whole && body.can_act() {
            note("mana", &mut [seen.mana.to_string()].into_iter());
            note("stats", &mut seen.stats.iter().map(|(name, value)| format!("{name} {value}")));
            note(
                "quests",
                &mut seen.quests.iter().map(|quest| {
                    format!("{} at step {} ({})", quest.quest, quest.step + 1, quest.goal)
                }),
            );
        }
        if is_whole && body.kind() == EntityKind::Player {
            let zoneline_model::Character { inventory, progress, .. } = view.character(id);
            let stacks = |kind| {
                inventory.container(kind).values().map(|item| {
                    format!("{} {}", item.quantity, describe::item(item.template, view))
                })
            };
            note("level", &mut [view.sheet(id).level.to_string()].into_iter());
            note("money", &mut [inventory.money.to_string()].into_iter());
            note("bag", &mut stacks(ContainerKind::Bag));
            note("equipment", &mut stacks(ContainerKind::Equipment));
            note(
                "state",
                &mut progress.state.iter().map(|(key, value)| format!("{key:?} = {value:?}")),
            );
        }
        let (Vec3 { x, y, z }, kind) = (
            body.position(),
            body.kind().as_str_name().trim_start_matches("ENTITY_KIND_").to_lowercase(),
        );
        Self {
            id: id.number(),
            name: body.name().into(),
            kind,
            x,
            y,
            z,
            health: body.health(),
            max_health: body.max_health(),
            details,
        }
    }
}

pub(super) fn time_of_day(unix_ms: u64) -> String {
    /// The last that RFC 3339 can write.
    const LATEST_MS: u64 = 253_402_300_799_999;
    humantime::format_rfc3339_millis(
        SystemTime::UNIX_EPOCH + Duration::from_millis(unix_ms.min(LATEST_MS)),
    )
    .to_string()
}
