//! Words that belong to one item, such as its maker or an engraving.

use zoneline_proto::ErrorCode;

use super::draft::Draft;
use super::inventory::{ContainerKind, Item, ItemText};
use super::templates::ItemTemplate;
use crate::ItemId;
use crate::names::require_plain_text;
use crate::prelude::*;
use crate::refusal::{Refusal, require};

/// So that a full bank fits a client's backlog.
const MAX_BYTES: usize = 256;
const MAX_KEYS: usize = 8;

pub(super) const STACKS: Refusal =
    Refusal::fixed(ErrorCode::UnsuitableItem, "only an item that does not stack can have text");

/// An empty value removes its key.
pub(super) fn write(item: &mut Item, text: &ItemText) -> Result<(), Refusal> {
    item.text.extend(text.clone());
    item.text.retain(|_, value| !value.is_empty());
    let mut words = item.text.iter().flat_map(|(key, value)| [key, value]);
    let fits = words.clone().map(String::len).sum::<usize>() <= MAX_BYTES;
    require(
        fits && item.text.len() <= MAX_KEYS,
        ErrorCode::InvalidArgument,
        "an item's text has at most 8 keys, and 256 bytes in all",
    )?;
    words.try_for_each(|words| require_plain_text(words))
}

pub(super) fn fits_on(template: &ItemTemplate) -> bool {
    template.max_stack == 1 && !template.is_currency
}

/// On an item that the first participant carries.
pub(super) fn inscribe(draft: &mut Draft<'_>, id: ItemId, text: &ItemText) -> Result<(), Refusal> {
    let (place, mut item) = draft.find(0, &ContainerKind::CARRIED, id)?;
    if !fits_on(draft.template(item.template)?) || item.quantity > 1 {
        return Err(STACKS);
    }
    write(&mut item, text)?;
    draft.edit(place, |stored| stored.text = item.text);
    Ok(())
}
