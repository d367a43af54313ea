//! No action leaves a quest that cannot be finished.

use super::arena::*;
use super::*;

const LETTER: u32 = 7;
const SEAL: u32 = 8;
const ITEMS: &str = "7,Letter,5,1,1,1,,,,3,,\n8,Seal,1,0,0,0,,,,3,,";
const PRESS: &str = "[recipe.seal]\ninputs = [{ template = 7 }]\noutputs = [{ template = 8 }]";

/// Ann beside the vendor.
fn post_office(quest: &str) -> (Sandbox, Player) {
    let files = [("items.csv", ITEMS), ("recipes.toml", PRESS), ("quests/errand.xmq", quest)];
    let (mut sandbox, ann) = arena("", &files);
    sandbox.transfer(ann, ZoneId(0), Entrance::Spawn);
    (sandbox, ann)
}

fn press() -> CCraftReq {
    CCraftReq { recipe: "seal".into(), ..Default::default() }
}

#[test]
fn g6_a_letter_to_deliver_cannot_be_lost_by_any_way() {
    let (mut sandbox, ann) = post_office(
        "reward item 1 Letter then show reel 1 then hand_in 1 Letter then reward money 5",
    );
    sandbox.start_errand(ann);
    let InventoryItem { item_instance_id, slot_index, .. } = sandbox.stack_of(ann, LETTER);
    let (entity_id, quantity) = (sandbox.all_named(ann, "Vendor")[0].number(), 1);
    let tries = [
        sandbox.try_to(ann, CDestroyReq { item_instance_id, quantity, ..Default::default() }),
        sandbox.try_to(ann, CDropReq { item_instance_id, quantity, ..Default::default() }),
        sandbox
            .try_to(ann, CSellReq { entity_id, item_instance_id, quantity, ..Default::default() }),
        sandbox
            .try_to(ann, CInventoryUseReq { item_instance_id, slot_index, ..Default::default() }),
        sandbox.try_to(ann, press()),
    ];
    assert_eq!(tries, [Err(ErrorCode::QuestItem); 5]);

    // Once the quest is given up it can be thrown away, but not turned into money.
    sandbox.abandon_errand(ann);
    let sale = CSellReq { entity_id, item_instance_id, quantity, ..Default::default() };
    assert_eq!(sandbox.try_to(ann, sale), Err(ErrorCode::QuestItem));
    sandbox.try_to(ann, CDestroyReq { item_instance_id, quantity, ..Default::default() }).unwrap();
    sandbox.start_errand(ann);
    sandbox.advance(1.5);
    sandbox.play_quest(ann, "errand").unwrap();
    assert_eq!((sandbox.bag(ann).money, sandbox.count(ann, LETTER)), (105, 0));
}

#[test]
fn g6_only_as_many_are_guarded_as_the_quest_needs() {
    let (mut sandbox, ann) =
        post_office("reward item 3 Letter then show reel 1 then hand_in 2 Letter");
    sandbox.start_errand(ann);
    let item_instance_id = sandbox.stack_of(ann, LETTER).item_instance_id;
    let mut destroy =
        || sandbox.try_to(ann, CDestroyReq { item_instance_id, quantity: 1, ..Default::default() });
    assert_eq!([destroy(), destroy()], [Ok(()), Err(ErrorCode::QuestItem)]);
}

#[test]
fn g7_a_quest_with_no_giver_is_offered_again_once_it_is_given_up() {
    let (mut sandbox, ann) = demo(1);
    sandbox.call(ann, CQuestAbandonReq { quest: "tutorial".into() }).unwrap();
    sandbox.relog(ann);
    let offers = sandbox.call(ann, CQuestOffersReq {}).unwrap().offers;
    assert!(offers.iter().any(|offer| offer.quest == "tutorial"));
    sandbox.play_quest(ann, "bandits").unwrap();
    sandbox.call(ann, CQuestAbandonReq { quest: "queen".into() }).unwrap();
    assert_eq!(sandbox.refusal(ann, CQuestStartReq { quest: "queen".into() }), None);
}

#[test]
fn g7_what_was_crafted_before_its_step_counts() {
    let (mut sandbox, ann) = demo(1);
    sandbox.operate(ann, CCraftReq { recipe: "iron_ingot".into(), ..Default::default() }).unwrap();
    sandbox.play_quest(ann, "tutorial").unwrap();
    assert_eq!(sandbox.count(ann, 3002), 1);
}

#[test]
fn g7_a_crash_or_a_new_attempt_after_a_step_has_spent_its_ingredients_leaves_it_done() {
    for mishap in ["crash", "abandon"] {
        let quest = "reward item 1 Letter then craft 1 seal then show reel 1 then hand_in 1 Seal then reward money 5";
        let (mut sandbox, ann) = post_office(quest);
        sandbox.start_errand(ann);
        sandbox.try_to(ann, press()).unwrap();
        match mishap {
            "crash" => sandbox.crash(ann),
            _ => sandbox.abandon_errand(ann),
        }
        sandbox.play_quest(ann, "errand").unwrap();
        let left = (sandbox.bag(ann).money, sandbox.count(ann, LETTER), sandbox.count(ann, SEAL));
        assert_eq!(left, (105, 0, 0), "{mishap}");
    }
}

#[test]
fn a_keepsake_that_was_sold_once_it_was_free_is_neither_given_nor_needed_again() {
    let keep = CQuestChooseReq { quest: "errand".into(), option: "keep".into() };
    for middle in [
        "collect 1 Seal",
        "choose Q then option give G then hand_in 1 Seal then option keep K then end_choice",
    ] {
        let (mut sandbox, ann) =
            post_office(&format!("reward item 1 Seal then {middle} then show reel 1"));
        sandbox.start_errand(ann);
        sandbox.refusal(ann, keep.clone());
        let (entity_id, item_instance_id) = (
            sandbox.all_named(ann, "Vendor")[0].number(),
            sandbox.stack_of(ann, SEAL).item_instance_id,
        );
        sandbox
            .try_to(
                ann,
                CSellReq { entity_id, item_instance_id, quantity: 1, ..Default::default() },
            )
            .unwrap();
        sandbox.abandon_errand(ann);
        sandbox.start_errand(ann);
        sandbox.advance(3.0);
        assert_eq!(sandbox.count(ann, SEAL), 0, "{middle}");
        sandbox.play_quest(ann, "errand").unwrap();
    }
}

#[test]
fn a_surplus_that_was_sold_is_not_made_again_for_a_repeatable_hand_in() {
    let files = [
        ("items.csv", ITEMS),
        ("quests/gift.xmq", "automatic then reward item 5 Letter"),
        ("quests/errand.xmq", "repeatable then hand_in 1 Letter then reward money 50"),
    ];
    let (mut sandbox, ann) = arena("", &files);
    sandbox.give(ann, Exchange::new("test").take(LETTER, 4));
    for _ in 0..3 {
        sandbox.start_errand(ann);
        sandbox.advance(3.0);
    }
    assert_eq!(sandbox.bag(ann).money, 150);
}

#[test]
fn abandoning_counts_what_was_done_of_a_step_and_no_more() {
    let (mut sandbox, ann) = post_office("craft 2 sword then reward money 500");
    let forge = || CCraftReq { recipe: "sword".into(), ..Default::default() };
    sandbox.start_errand(ann);
    sandbox.try_to(ann, forge()).unwrap();
    for _ in 0..2 {
        sandbox.abandon_errand(ann);
        sandbox.start_errand(ann);
        sandbox.advance(1.0);
        assert_eq!((last_status(&mut sandbox, ann).count, sandbox.bag(ann).money), (1, 97));
    }
}

#[test]
fn abandoning_does_not_start_the_next_quest_again() {
    let files = [
        ("quests/errand.xmq", "hand_in 1 Ore then start_quest prize then show reel 1"),
        ("quests/prize.xmq", "repeatable then reward money 50"),
    ];
    let (mut sandbox, ann) = arena("", &files);
    for _ in 0..3 {
        sandbox.start_errand(ann);
        sandbox.advance(1.0);
        sandbox.abandon_errand(ann);
    }
    assert_eq!(sandbox.bag(ann).money, 150);
}

#[test]
fn g6_a_currency_that_only_a_quest_gives_is_kept_for_what_it_must_buy() {
    let vendors = "[[vendor.club.sells]]\ntemplate = 8\nprice = 1\ncurrency = 9\n[[vendor.club.sells]]\ntemplate = 7\nprice = 1\ncurrency = 9";
    let items = format!("{ITEMS}\n9,Token,99,0,0,0,,,,,,");
    let quest = "reward item 1 Token then show reel 1 then buy 1 Seal then reward money 5";
    let patch = "items.currencies = [9]\nzone = [{ name = 'field', object = [{ class = 'vendor', vendor = 'club', at = [1, 0] }] }]";
    let (mut sandbox, ann) = arena(
        patch,
        &[("items.csv", &items), ("vendors.toml", vendors), ("quests/errand.xmq", quest)],
    );
    sandbox.start_errand(ann);
    let entity_id = sandbox.all_named(ann, "club")[0].number();
    let mut buy = |template_id| {
        sandbox.try_to(ann, CBuyReq { entity_id, template_id, quantity: 1, ..Default::default() })
    };
    assert_eq!([buy(LETTER), buy(SEAL)], [Err(ErrorCode::QuestItem), Ok(())]);
    sandbox.play_quest(ann, "errand").unwrap();
}
