//! Where bodies can stand and walk.

#![no_std]
#![allow(missing_docs)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod paths;
mod regions;
mod terrain;

pub use paths::{find_path, is_clear};
pub use terrain::Terrain;
