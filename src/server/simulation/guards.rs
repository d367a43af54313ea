//! Each guard is taken away in turn, and the checker must notice.

use rayon::prelude::*;

use super::errands::PRICE_STEP;
use super::{on_own_threads, simulate, world};
use crate::store::simulated::Removed;

fn assert_is_caught(removed: Removed, words: &str) {
    let config = world::load();
    let is_caught = |seed| simulate(&config, seed, removed).0.iter().any(|it| it.contains(words));
    assert!(on_own_threads(|| (0..60).into_par_iter().any(is_caught)));
}

#[test]
fn a_removed_epoch_check_is_caught() {
    assert_is_caught(Removed::EpochCheck, "after a newer login");
}

#[test]
fn a_removed_duplicate_check_is_caught() {
    assert_is_caught(Removed::DuplicateCheck, "applied twice");
}

#[test]
fn loot_that_goes_back_after_a_doubtful_commit_is_caught() {
    assert_is_caught(Removed::LootDoubt, "was refused and is applied");
}

#[test]
fn a_removed_key_of_a_quests_payment_is_caught() {
    assert_is_caught(Removed::PaymentKey, "a single quest paid");
}

#[test]
fn a_removed_check_of_a_records_revision_is_caught() {
    assert_is_caught(Removed::RecordRevision, "the record counts");
}

#[test]
fn a_removed_key_of_the_games_letters_is_caught() {
    assert_is_caught(Removed::LetterKey, "gifts were mailed");
}

#[test]
fn a_removed_key_of_a_commit_without_a_player_is_caught() {
    assert_is_caught(Removed::WorldKey, "the one trophy was won");
}

#[test]
fn a_removed_lock_of_a_letter_is_caught() {
    assert_is_caught(Removed::LetterLock, "was emptied");
}

#[test]
fn a_removed_lock_of_a_listing_is_caught() {
    assert_is_caught(Removed::ListingLock, "was emptied");
}

#[test]
fn a_removed_lock_of_a_vault_is_caught() {
    assert_is_caught(Removed::VaultLock, "money too much");
}

#[test]
fn a_removed_check_of_the_price_is_caught() {
    assert_is_caught(Removed::PriceCheck { step: PRICE_STEP }, "below its price");
}

#[test]
fn a_ticket_that_is_not_used_up_is_caught() {
    assert_is_caught(Removed::TicketPunch, "let two in");
}
