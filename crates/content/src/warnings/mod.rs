//! What a world that loads may still have wrong: values that do nothing, and money from nothing.

mod combat;
mod dialogues;
mod economy;
mod endless;
mod npcs;
mod profits;
mod quests;
mod settings;
mod written;

use crate::problem::Warnings;
use crate::world::Content;
use written::{Review, review};

/// It reads the TOML files again, and so is for `check`, and no part of a load.
pub fn warnings(content: &Content) -> Warnings {
    let world_file = content.world_file.to_string_lossy();
    let reviews: [(&str, Review); 7] = [
        ("recipes.toml", profits::review),
        ("recipes.toml", economy::review_upgrades),
        ("vendors.toml", economy::review_vendors),
        ("loot.toml", economy::review_loot),
        ("combat.toml", combat::review),
        ("npcs.toml", npcs::review),
        (&world_file, settings::review),
    ];
    let mut found = Warnings::default();
    for (name, look) in reviews {
        found.append(review(content, name, look));
    }
    found.append(quests::review(content));
    found.append(crate::translatable::review(content));
    found.append(content.load_warnings.clone());
    found
}
