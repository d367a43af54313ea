use super::*;

const DEMO_QUESTS: [&str; 10] = [
    "tutorial",
    "wolves",
    "remedy",
    "iron",
    "bandits",
    "queen",
    "lessons",
    "patrol",
    "caravan",
    "judgement",
];

#[test]
fn each_demo_quest_plays_through() {
    for (seed, quest) in DEMO_QUESTS.into_iter().enumerate() {
        let (mut sandbox, ann) = demo(seed as u64);
        assert_eq!(sandbox.content().quests.len(), DEMO_QUESTS.len());
        sandbox.play_quest(ann, quest).unwrap();
        assert!(sandbox.sheet(ann).finished_quests.iter().any(|name| name == quest));
    }
}

#[test]
fn q1_a_logout_a_crash_or_a_zone_change_at_each_step_leaves_it_finishable_and_pays_once() {
    let text = "show reel 1 then reward money 10 then spawn_oku ship 2 Dummy near_user 1 2 insys west then wait 1
                then kill 1 Dummy then kill_spawned then flyto 20 10 insys east then hand_in 1 Sword then reward item 1 Shield";
    for step in 0..7 {
        for mishap in ["logout", "crash", "zone change", "abandon"] {
            let (mut sandbox, ann) = sandbox("", text);
            let quest = Playthrough::new(&mut sandbox, ann).take_up("errand").unwrap();
            while let Some(present) =
                step_of(&sandbox, ann, &quest).filter(|&present| present < step)
            {
                Playthrough::new(&mut sandbox, ann).play_step(&quest, present).unwrap();
            }
            let living = |sandbox: &Sandbox| {
                sandbox
                    .zone(ZoneId(0))
                    .scene()
                    .bodies()
                    .iter()
                    .filter(|(_, body)| body.kind() == EntityKind::Npc)
                    .count()
            };
            let before = living(&sandbox);
            match mishap {
                "logout" => sandbox.relog(ann),
                "crash" => sandbox.crash(ann),
                "zone change" => {
                    Pilot::new(&mut sandbox, ann, 100.0).travel("east").unwrap();
                    assert_eq!(living(&sandbox), 0);
                    Pilot::new(&mut sandbox, ann, 100.0).travel("west").unwrap();
                }
                _ => drop(sandbox.call(ann, CQuestAbandonReq { quest: "errand".into() }).unwrap()),
            }
            if ["logout", "zone change"].contains(&mishap) {
                assert_eq!(living(&sandbox), before, "{mishap} at step {step}");
            }
            sandbox.play_quest(ann, "errand").unwrap();
            // Each dummy's loot is 7 money and a worn shield.
            let bag = sandbox.bag(ann);
            let new_shields = bag
                .items
                .iter()
                .chain(&bag.equipment)
                .filter(|item| item.template_id == SHIELD && item.durability == 60);
            assert_eq!(
                ((bag.money - 100) % 7, new_shields.count()),
                (10 % 7, 1),
                "{mishap} at step {step}"
            );
            assert_eq!(
                sandbox.call(ann, CQuestStartReq { quest: "errand".into() }).unwrap_err().code(),
                ErrorCode::QuestUnavailable
            );
        }
    }
}

#[test]
fn i6_three_rewards_wait_for_room_and_the_hand_in_frees_a_slot() {
    let rewards = "reward item 1 Shield then reward item 2 Greatsword then reward money 5 then reward experience 9 then reward skill might";
    let (mut sandbox, ann) =
        sandbox("characters.bag_slots = 5", &format!("automatic then {rewards}"));
    let before = sandbox.bag(ann);
    sandbox.advance(5.0);
    assert_eq!(last_status(&mut sandbox, ann).blocked(), ErrorCode::NoRoom);
    assert_eq!(
        (before.items.len(), sandbox.bag(ann), sandbox.sheet(ann).experience),
        (3, before.clone(), 0)
    );

    sandbox
        .operate(
            ann,
            CDestroyReq {
                item_instance_id: before.items[2].item_instance_id,
                quantity: 1,
                ..Default::default()
            },
        )
        .unwrap();
    sandbox.advance(0.5);
    assert_eq!(last_status(&mut sandbox, ann).state(), QuestState::Finished);
    assert_eq!(
        (sandbox.bag(ann).items.len(), sandbox.bag(ann).money, sandbox.sheet(ann).stats["attack"]),
        (5, 105, 7)
    );

    let (mut sandbox, ann) = super::sandbox(
        "characters.bag_slots = 5",
        &format!("automatic then hand_in 5 Ore then {rewards}"),
    );
    assert_eq!(
        (last_status(&mut sandbox, ann).state(), sandbox.bag(ann).items.len()),
        (QuestState::Finished, 5)
    );
}

#[test]
fn spawned_npcs_stand_at_their_offset_and_are_one_players_alone() {
    let (mut sandbox, ann) =
        sandbox("", "spawn_oku ship 3 Dummy near_user 1 -1.5 insys west then kill_spawned");
    let bob = sandbox.join("Bob");
    sandbox.call(ann, CQuestStartReq { quest: "errand".into() }).unwrap();
    sandbox.advance(0.1);
    let dummies = sandbox.all_named(ann, "Dummy");
    assert_eq!(
        dummies
            .iter()
            .map(|&id| sandbox.body(ann, id).position().truncate().into())
            .collect::<Vec<[f32; 2]>>(),
        [[7.5, 5.0]; 3]
    );
    assert_eq!(sandbox.act(bob, Action::Strike(dummies[0])), Err(ErrorCode::NoSuchEntity));
    sandbox.act(ann, Action::Strike(dummies[0])).unwrap();
    assert_eq!((sandbox.hits(ann), sandbox.hits(bob)), (vec![2], vec![]));
}

#[test]
fn a_playthrough_names_the_step_where_it_sticks() {
    let (mut sandbox, ann) =
        sandbox("", "use 2 Potion\nthen buy 3 Ore then craft 1 sword\nthen cast 1 fury");
    let stuck = sandbox.play_quest(ann, "errand").unwrap_err();
    assert_eq!(
        (stuck.line, stuck.step.as_str(), stuck.why.as_str()),
        (3, "cast 1 fury", "the player has not learnt `fury`")
    );
}

#[test]
fn each_kill_of_a_quests_own_npcs_counts_once_whenever_it_is_asked_for() {
    let text = "spawn_oku ship 3 Dummy near_user 1 0 insys west then kill 1 Dummy then show reel 1 then kill 1 Dummy then kill 2 Dummy";
    let (mut sandbox, ann) = sandbox("", text);
    sandbox.call(ann, CQuestStartReq { quest: "errand".into() }).unwrap();
    for dummy in sandbox.all_named(ann, "Dummy") {
        sandbox.act(ann, Action::Attack(dummy)).unwrap();
        sandbox.advance(12.0);
    }
    sandbox.call(ann, CReelPlayedReq { reel: 1 }).unwrap();
    let status = last_status(&mut sandbox, ann);
    assert_eq!((status.step, status.count), (4, 1));
}
