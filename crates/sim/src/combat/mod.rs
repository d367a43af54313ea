//! The rules of a fight: who may hit whom, with what, for how much, and who shares in a kill.

mod blows;
mod enmity;
mod spells;

pub use blows::Hit;
pub(crate) use blows::{drain, has_ammunition, ready_weapons, roll, wound};
pub(crate) use enmity::{heroes, require_enemy};
pub(crate) use spells::{affected, check_cast};
