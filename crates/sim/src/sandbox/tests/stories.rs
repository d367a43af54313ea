//! Quests that repeat, branch and fail, and the dialogues that start them.

use super::arena::*;
use super::*;

const HOUR_MS: i64 = 3_600_000;
const SAGE: &str = "[npc.Sage]\nstats = { health = 10 }\ngreeting = 'Hm.'\ndialogue = 'sage'
    [dialogue.sage]
    start = [{ line = 'thanks', if = { finished = 'errand' } }, { line = 'hello' }]
    lines.thanks = { text = 'Thank you.' }
    lines.hello = { text = 'Well?', answers = [
        { text = 'A riddle, please.', id = 'riddle', set_state = { clever = 'yes' }, line = 'hello' },
        { text = 'Any work?', id = 'work', line = 'job', if = { state = { clever = 'yes' } } },
        { text = 'Look, a shield.', id = 'boast', if = { has = { template = 5 } } },
    ] }
    lines.job = { text = 'Wait here.', answers = [{ text = 'I will.', id = 'yes', start_quest = 'errand' }] }";
const SAGE_AT_HOME: &str =
    "zone = [{ name = 'field', object = [{ class = 'npc', npc = 'Sage', at = [1, 0] }] }]";

fn story(patch: &str, quest: &str) -> (Sandbox, Player) {
    arena(patch, &[("quests/errand.xmq", quest)])
}

impl Sandbox {
    pub(super) fn start_errand(&mut self, player: Player) -> Option<ErrorCode> {
        self.refusal(player, CQuestStartReq { quest: "errand".into() })
    }

    pub(super) fn abandon_errand(&mut self, player: Player) {
        self.call(player, CQuestAbandonReq { quest: "errand".into() }).unwrap();
    }

    fn choose(&mut self, player: Player, option: &str) -> Option<ErrorCode> {
        self.refusal(player, CQuestChooseReq { quest: "errand".into(), option: option.into() })
    }
}

#[test]
fn a_repeatable_quest_pays_once_for_each_run() {
    let (mut sandbox, ann) =
        story("", "repeatable then wait 1 then reward money 1 then wait 1 then reward money 10");
    for run in 1..=3 {
        assert_eq!(sandbox.start_errand(ann), None);
        sandbox.advance(1.5);
        sandbox.abandon_errand(ann);
        sandbox.crash(ann);
        sandbox.play_quest(ann, "errand").unwrap();
        assert_eq!(sandbox.bag(ann).money, 100 + 11 * run);
    }
}

#[test]
fn a_daily_quest_comes_back_at_the_set_hour_whatever_the_player_does() {
    let (mut sandbox, ann) =
        story("quests.day_turns_at = 6", "repeatable daily then wait 1 then reward money 1");
    sandbox.set_clock_ahead(100 * 24 * HOUR_MS + 7 * HOUR_MS);
    sandbox.advance(0.1);
    sandbox.play_quest(ann, "errand").unwrap();
    sandbox.relog(ann);
    for (hours, refusal) in
        [(0, Some(ErrorCode::QuestUnavailable)), (22, Some(ErrorCode::QuestUnavailable)), (1, None)]
    {
        sandbox.set_clock_ahead(hours * HOUR_MS);
        sandbox.advance(0.1);
        sandbox.crash(ann);
        assert_eq!(sandbox.start_errand(ann), refusal, "{hours}");
    }
    sandbox.advance(2.0);
    assert_eq!(sandbox.bag(ann).money, 102);
}

#[test]
fn a_choice_takes_one_branch_and_one_that_has_paid_stays_made() {
    let quest = "choose Which then option gold Gold then reward money 5 then option goods Goods then reward item 1 Shield
        then end_choice then show reel 1";
    let (mut sandbox, ann) = story("", quest);
    sandbox.start_errand(ann);
    assert_eq!(last_status(&mut sandbox, ann).options.len(), 2);
    assert_eq!(sandbox.choose(ann, "both"), Some(ErrorCode::NoSuchChoice));
    assert_eq!(sandbox.choose(ann, "goods"), None);
    assert!(sandbox.choose(ann, "gold").is_some());
    sandbox.abandon_errand(ann);
    sandbox.start_errand(ann);
    assert!(sandbox.choose(ann, "gold").is_some());
    sandbox.play_quest(ann, "errand").unwrap();
    assert_eq!((sandbox.bag(ann).money, sandbox.count(ann, SHIELD)), (100, 1));
}

#[test]
fn a_time_limit_runs_on_through_a_logout_and_a_failed_quest_can_be_taken_again() {
    let (mut sandbox, ann) = story("", "time_limit 10 then show reel 1 then reward money 5");
    sandbox.start_errand(ann);
    sandbox.advance(6.0);
    sandbox.relog(ann);
    sandbox.advance(5.0);
    let status = last_status(&mut sandbox, ann);
    assert_eq!((status.state(), &*status.failure), (QuestState::Abandoned, "The time is up"));
    sandbox.play_quest(ann, "errand").unwrap();
    assert_eq!(sandbox.bag(ann).money, 105);

    let (mut sandbox, ann) = story("", "time_limit 1 then\nwait 2");
    let stuck = sandbox.play_quest(ann, "errand").unwrap_err();
    assert_eq!((stuck.line, &*stuck.why), (2, "the quest failed: The time is up"));
}

#[test]
fn an_escort_must_arrive_too_and_its_death_fails_the_quest() {
    let (mut sandbox, ann) =
        story("", "escort Pup then flyto 100 0 insys field then reward money 5");
    sandbox.start_errand(ann);
    sandbox.advance(0.1);
    sandbox.put(ann, [100.0, 0.0]);
    sandbox.relog(ann);
    sandbox.advance(0.5);
    assert_eq!(sandbox.bag(ann).money, 100);
    let pup = sandbox.all_named(ann, "Pup")[0];
    sandbox.with_zone(ann, |zone, _| zone.hurt(pup, 99, None)).unwrap();
    sandbox.relog(ann);
    sandbox.advance(1.0);
    assert_eq!(last_status(&mut sandbox, ann).failure, "Pup has died");

    sandbox.put(ann, [0.0, 0.0]);
    sandbox.play_quest(ann, "errand").unwrap();
    sandbox.advance(0.5);
    assert_eq!((sandbox.bag(ann).money, sandbox.all_named(ann, "Pup").len()), (105, 0));
}

#[test]
fn a_dialogue_offers_what_its_conditions_allow_and_takes_no_answer_out_of_turn() {
    let files = [("npcs.toml", SAGE), ("quests/errand.xmq", "wait 1")];
    let (mut sandbox, ann) = arena(SAGE_AT_HOME, &files);
    let entity_id = sandbox.all_named(ann, "Sage")[0].number();
    let ids = |talk: STalk| talk.answers.into_iter().map(|it| it.id).collect::<Vec<_>>();
    let answer = |id: &str| CAnswerReq { entity_id, answer: id.into() };
    assert_eq!(sandbox.start_errand(ann), Some(ErrorCode::QuestUnavailable));
    assert_eq!(sandbox.refusal(ann, answer("riddle")), Some(ErrorCode::NoSuchChoice));
    assert_eq!(ids(sandbox.call(ann, CTalkReq { entity_id }).unwrap()), ["riddle"]);
    for id in ["work", "boast", "yes"] {
        assert_eq!(sandbox.refusal(ann, answer(id)), Some(ErrorCode::NoSuchChoice));
    }
    assert_eq!(ids(sandbox.call(ann, answer("riddle")).unwrap()), ["riddle", "work"]);
    sandbox.call(ann, answer("work")).unwrap();
    sandbox.put(ann, [20.0, 0.0]);
    assert_eq!(sandbox.refusal(ann, answer("yes")), Some(ErrorCode::OutOfRange));

    let bob = sandbox.join("Bob");
    sandbox.play_quest(bob, "errand").unwrap();
    assert_eq!(sandbox.call(bob, CTalkReq { entity_id }).unwrap().greeting, "Thank you.");
}

#[test]
fn a_player_gets_names_and_lines_in_its_own_language_for_good() {
    let po = "msgid \"Well?\"\nmsgstr \"Nun?\"\nmsgid \"Sage\"\nmsgstr \"Weiser\"
        msgid \"Talk to {name}\"\nmsgstr \"Sprich mit {name}\"\n#, fuzzy\nmsgid \"Ore\"\nmsgstr \"Ohr\"";
    let files = [
        ("npcs.toml", SAGE),
        ("languages/de.po", po),
        ("quests/errand.xmq", "wait 1"),
        ("quests/visit.xmq", "automatic then talk_to Sage"),
    ];
    let (mut sandbox, ann) = arena(&format!("text.translations = ['de']\n{SAGE_AT_HOME}"), &files);
    let (bob, entity_id) = (sandbox.join("Bob"), sandbox.all_named(ann, "Sage")[0].number());
    let wishes = CLanguageReq { languages: vec!["fr".into(), "DE_at".into()] };
    assert_eq!(sandbox.call(ann, wishes).unwrap().language, "de");
    sandbox.relog(ann);
    let seen = [ann, bob].map(|player| {
        sandbox.advance(0.1);
        let goal = last_status(&mut sandbox, player).goal;
        let names = sandbox.call(player, CCatalogReq::default()).unwrap().names;
        format!(
            "{goal}, {names:?}, {}",
            sandbox.call(player, CTalkReq { entity_id }).unwrap().greeting
        )
    });
    assert_eq!(seen, [r#"Sprich mit Weiser, {"Sage": "Weiser"}, Nun?"#, "Talk to Sage, {}, Well?"]);
}

#[test]
fn an_edit_renames_or_ends_an_escort_and_lifts_a_limit_that_is_gone() {
    let (mut sandbox, ann) = story("", "time_limit 5 then escort Pup then show reel 1");
    sandbox.start_errand(ann);
    for (quest, escorts) in [
        (Some("escort Rover then show reel 1"), [0, 1]),
        (None, [0, 0]),
        (Some("show reel 1"), [0, 0]),
    ] {
        sandbox.reload(world("", &Vec::from_iter(quest.map(|text| ("quests/errand.xmq", text)))));
        sandbox.advance(10.0);
        assert_eq!(["Pup", "Rover"].map(|npc| sandbox.all_named(ann, npc).len()), escorts);
    }
    assert_eq!(last_status(&mut sandbox, ann).state(), QuestState::Active);
}

#[test]
fn an_answer_whose_words_an_edit_has_changed_is_not_taken() {
    let files = |npcs| [("npcs.toml", npcs), ("quests/errand.xmq", "wait 1")];
    let (mut sandbox, ann) = arena(SAGE_AT_HOME, &files(SAGE));
    let entity_id = sandbox.all_named(ann, "Sage")[0].number();
    sandbox.call(ann, CTalkReq { entity_id }).unwrap();
    let edited = SAGE.replace("A riddle, please.", "Take all I have.");
    sandbox.reload(world(SAGE_AT_HOME, &files(&edited)));
    let answer = CAnswerReq { entity_id, answer: "riddle".into() };
    assert_eq!(sandbox.refusal(ann, answer), Some(ErrorCode::NoSuchChoice));
}

#[test]
fn a_playthrough_earns_what_it_lacks_and_draws_a_summoners_brood_out() {
    let queen = "[npc.Queen]\nhostile = true\nstats = { health = 9999 }\nspells = [{ spell = 'brood' }]\nai = 'dog'";
    let files = [
        ("items.csv", "7,Mark,9,0,0,0,,,,,,"),
        ("npcs.toml", queen),
        (
            "combat.toml",
            "[spell.brood]\ncooldown_seconds = 99\nsummon = { npc = 'Dummy', count = 1 }",
        ),
        ("quests/chore.xmq", "repeatable daily then wait 1 then reward item 1 Mark"),
        ("quests/errand.xmq", "kill 1 Dummy then hand_in 3 Mark"),
    ];
    let (mut sandbox, ann) = arena(
        &format!(
            "characters.max_health = 999\ncharacters.items = []\n{}",
            SAGE_AT_HOME.replace("Sage", "Queen")
        ),
        &files,
    );
    sandbox.play_quest(ann, "errand").unwrap();
    assert_eq!(sandbox.with_zone(ann, |zone, me| zone.quest_runs(me, "chore")), 3);
}
