//! How large a map may be, and how much work it may cause.

use glam::IVec2;
use zoneline_model::prelude::*;

use super::xml::Element;
use crate::problem::Problems;
use crate::reader::Reader;

pub(super) const MAX_SIDE_TILES: i32 = 4096;
/// That one zone is pieced together from.
pub(super) const MAX_MAPS: usize = 4096;

pub(super) fn check_size(element: Element<'_>, size: IVec2) -> Result<(), Problems> {
    check_span(element.tag(), size).map_err(|message| element.problem(message))
}

pub(super) fn check_span(what: &str, size: IVec2) -> Result<(), String> {
    if size.min_element() >= 1 && size.max_element() <= MAX_SIDE_TILES {
        return Ok(());
    }
    Err(format!(
        "the {what} spans {} by {} tiles; a side may have 1 to {MAX_SIDE_TILES}",
        size.x, size.y
    ))
}

/// What a map may still grow by. It is spent before the memory or the time is.
pub(super) struct Allowance {
    left: u64,
    refusal: String,
}

impl Allowance {
    pub(super) fn of_tiles(reader: &Reader) -> Self {
        let limit = reader.limits.map_tiles;
        let refusal = format!("the layers have over {limit} tiles in all (`limits.map_tiles`)");
        Self { left: limit.into(), refusal }
    }

    /// Each use of a template or a tile copies its outline and its properties.
    pub(super) fn of_object_bytes(reader: &Reader) -> Self {
        let limit = reader.limits.map_file_bytes;
        let refusal = format!(
            "with their templates, the objects take over {limit} bytes (`limits.map_file_bytes`)"
        );
        Self { left: limit.into(), refusal }
    }

    pub(super) fn of_wall_work(reader: &Reader) -> Self {
        let limit = reader.limits.map_tiles;
        let refusal = format!("the wall objects cover over {limit} tiles (`limits.map_tiles`)");
        Self { left: limit.into(), refusal }
    }

    pub(super) fn spend(&mut self, amount: u64) -> Result<(), String> {
        self.left = self.left.checked_sub(amount).ok_or_else(|| self.refusal.clone())?;
        Ok(())
    }
}
