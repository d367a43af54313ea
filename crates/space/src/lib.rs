//! Where bodies can stand and walk: on tiles, or on the navmesh of a level.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod answers;
mod bake;
mod level;
mod terrain;
mod tiles;

pub use answers::{Effort, Step, TooLong, Waypoint};
pub use bake::{Agent, BakeError, Baked, BakedTile, Bakery, Triangle};
pub use level::{Level, Link, Slide, Surface};
pub use terrain::Terrain;
pub use tiles::Tiles;
