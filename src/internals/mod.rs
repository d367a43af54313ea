//! What the benchmarks and the fuzz targets need from inside. None of it is part of the API.

mod bazaar;
mod field;
mod raw;
mod wire;

pub use bazaar::Bazaar;
pub use field::Field;
pub use raw::{demo_sandbox, place, read_journal, send_raw};
pub use wire::read_frames;
