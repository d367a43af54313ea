//! What repeats, and what is noticed when it does not.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};

use zoneline_model::Refusal;
use zoneline_proto::{CCustomReq, CLoginReq, CResumeReq, CSteerInput};
use zoneline_sim::{Event, Hit, Rules, Zone};

use super::*;

fn divergence(report: LayerReport) -> (u64, [String; 3]) {
    match report.stop {
        Stop::Diverged { what, recorded, replayed } => (report.ticks, [what, recorded, replayed]),
        other => panic!("it does not diverge: {other:?}"),
    }
}

struct HardHits;

impl Rules for HardHits {
    fn damage(&self, _: &Zone<'_>, _: &Hit) -> u32 {
        99
    }
}

#[test]
fn a_changed_rule_is_noticed_at_the_first_blow() {
    let (stock, hard) = (Extensions::default(), Extensions::new(HardHits));
    let (_folder, file) = record(&hard, Layer::fight);
    let same = replay_under(&hard, &file);
    assert_eq!((same.stop, same.ticks, same.other_build), (Stop::Closed, 200, None));

    let changed = replay_under(&stock, &file);
    assert!(changed.other_build.as_ref().unwrap().contains("HardHits"));
    let (tick, [_, recorded, replayed]) = divergence(changed);
    assert!((50..=51).contains(&tick), "{tick}");
    assert!(recorded.contains("99") && !replayed.contains("99"), "{recorded} / {replayed}");
}

#[test]
fn a_rule_that_changes_only_hidden_state_is_noticed_within_a_second() {
    struct Counts(AtomicU32);
    impl Rules for Counts {
        fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
            if let Event::Hit { attacker, .. } = *event {
                let count = self.0.fetch_add(1, Ordering::Relaxed).to_string();
                zone.set_state(attacker, "blows", &count).unwrap();
            }
        }
    }
    let rules = Extensions::new(Counts(0.into()));
    let (_folder, file) = record(&rules, Layer::fight);
    let (tick, [what, ..]) = divergence(replay_under(&rules, &file));
    assert!((50..=101).contains(&tick) && what.contains("progress"), "{tick}: {what}");
}

#[test]
fn a_reload_is_replayed_from_the_journal() {
    let (_folder, file) = record(&Extensions::default(), |layer| {
        layer.fight();
        layer.apply(Input::Reload(world("characters.speed = 3")));
        let run = CSteerInput { sequence: 1, visit: 1, throttle: 1.0, ..Default::default() };
        layer.send(ClientMessage::SteerInput(run));
        layer.pass(100);
        assert_eq!(layer.simulation.view().scene()[layer.ann].motion().speed, 3.0);
    });
    assert_eq!(replay(&file), (Stop::Closed, 300));
}

#[test]
fn numbers_that_the_wire_would_change_repeat() {
    let (_folder, file) = record(&Extensions::default(), |layer| {
        for (sequence, odd) in (1..).zip([-0.0, f32::NAN, f32::INFINITY, f32::MIN_POSITIVE / 2.0]) {
            let steer =
                CSteerInput { sequence, visit: 1, heading: odd, throttle: 1.0, turn_rate: odd };
            layer.send(ClientMessage::SteerInput(steer));
            layer.pass(60);
        }
    });
    assert_eq!(replay(&file), (Stop::Closed, 240));
}

#[test]
fn a_password_or_a_token_sent_during_the_game_is_not_recorded() {
    let (_folder, file) = record(&Extensions::default(), |layer| {
        let [password, token] = ["hunter2", "hunter3"].map(String::from);
        layer.send(ClientMessage::LoginReq(CLoginReq { password, token, ..Default::default() }));
        layer.send(ClientMessage::ResumeReq(CResumeReq {
            token: "hunter4".into(),
            ..Default::default()
        }));
        layer.send(ClientMessage::CustomReq(CCustomReq {
            kind: "gatherer".into(),
            body: Vec::new(),
        }));
    });
    let text = String::from_utf8_lossy(&blocks_of(&file).concat()).into_owned();
    assert!(text.contains("gatherer") && !text.contains("hunter"));
    assert_eq!(replay(&file), (Stop::Closed, 0));
}

#[test]
fn a_panic_of_the_rules_happens_again_with_its_message() {
    struct Fragile;
    impl Rules for Fragile {
        fn on_message(
            &self,
            _: &mut Zone<'_>,
            _: EntityId,
            kind: &str,
            _: &[u8],
        ) -> Result<Vec<u8>, Refusal> {
            panic!("no {kind} here")
        }
    }
    let (folder, rules) = (TempDir::new().unwrap(), Extensions::new(Fragile));
    let journal = Journal::open(folder.path(), &room(100.0)).unwrap();
    let played = catch_unwind(AssertUnwindSafe(|| {
        let mut layer = Layer::open(&journal.0, 0, world(""), &rules);
        layer.pass(3);
        layer.send(ClientMessage::CustomReq(CCustomReq { kind: "dice".into(), body: Vec::new() }));
    }));
    assert!(played.is_err());
    finish(journal);

    let file = &find_recordings(folder.path()).unwrap()[0];
    let report = replay_under(&rules, file);
    let again = Stop::Panicked { message: Some("no dice here".into()) };
    assert_eq!((report.stop, report.ticks), (again, 3));
    assert_eq!(replay(file), (Stop::Panicked { message: None }, 3), "as under mended rules");
}
