//! The rules of a fight: who may hit whom, with what, for how much, and who shares in a kill.

mod areas;
mod blows;
mod casts;
mod enmity;
mod lasting;
mod projectiles;
mod spells;
mod status;
mod threat;

pub(crate) use areas::affected;
pub use blows::Hit;
pub(crate) use blows::{NOT_READY, drain, require_clear_shot, roll, wound};
pub(crate) use casts::{Casts, Due};
pub(crate) use enmity::{is_out_of_its_reach, require_enemy};
pub(crate) use lasting::{buffs_of, is_immune};
pub(crate) use projectiles::{Landing, Projectiles};
pub(crate) use spells::{Aim, Cast, check_cast};
pub(crate) use status::status_of;
pub(crate) use threat::Threats;
