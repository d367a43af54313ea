//! A studio's Rust, with no scripts.

use zoneline_model::Refusal;
use zoneline_test_world::{PORTAL, START};

use super::*;
use crate::{Attempt, Event, NewCharacter, Rules, World, Zone};

const NO: Refusal = Refusal::fixed(ErrorCode::RefusedByRules, "no");

fn under(rules: impl Rules) -> (Sandbox, Player) {
    let content = test_worlds::load(write_world("").path());
    let mut sandbox = Sandbox::new(&Extensions::new(rules), content, 1);
    let ann = sandbox.join("Ann");
    (sandbox, ann)
}

#[test]
fn g8_allow_sees_inputs_as_a_move_and_a_step_into_a_portal_as_its_use() {
    struct Refusing(fn(&Action) -> bool);
    impl Rules for Refusing {
        fn allow(&self, _: &Zone<'_>, _: EntityId, action: &Action) -> Result<(), Refusal> {
            if self.0(action) { Err(NO) } else { Ok(()) }
        }
    }
    let [x, y] = PORTAL;
    let ways = [
        ClientMessage::SteerInput(CSteerInput {
            sequence: 1,
            visit: 1,
            throttle: 1.0,
            ..Default::default()
        }),
        ClientMessage::MoveToInput(CMoveToInput { sequence: 1, visit: 1, x, y }),
    ];
    for way in ways {
        let outcome = |is_refused| {
            let (mut sandbox, ann) = under(Refusing(is_refused));
            sandbox.send(ann, way.clone());
            sandbox.advance(2.0);
            sandbox.with_zone(ann, |zone, me| {
                (zone.name() == "west", zone.position(me) == Some(START))
            })
        };
        assert_eq!(outcome(|action| matches!(action, Action::MoveTo(_))), (true, true));
        assert_eq!(outcome(|action| matches!(action, Action::UsePortal(_))), (true, false));
        assert!(!outcome(|_| false).0);
    }
}

#[test]
fn rust_has_layer_state_timers_late_replies_vetoes_and_the_nodes_hooks() {
    #[derive(Default)]
    struct Logins(u8);
    struct Studio;
    impl Rules for Studio {
        fn on_event(&self, zone: &mut Zone<'_>, event: &Event) {
            zone.data_mut::<Logins>().0 += u8::from(matches!(event, Event::LoggedIn { .. }));
        }

        fn on_message(
            &self,
            zone: &mut Zone<'_>,
            player: EntityId,
            _: &str,
            _: &[u8],
        ) -> Result<Vec<u8>, Refusal> {
            let reply = zone.defer_reply()?;
            let prize = Exchange::new("prize").pay(1).record("first", "Ann", 0);
            zone.after(5.0, move |zone| {
                let logins = zone.data_mut::<Logins>().0;
                zone.exchange(player, prize, move |zone, result| {
                    zone.reply(reply, result.map(|()| vec![logins]))
                })
                .unwrap();
            })?;
            Ok(Vec::new())
        }

        fn permit(&self, _: &Zone<'_>, _: EntityId, attempt: &Attempt) -> Result<(), Refusal> {
            if matches!(attempt, Attempt::Craft { .. }) { Err(NO) } else { Ok(()) }
        }

        fn create_character(
            &self,
            _: &mut World<'_>,
            _: &str,
            _: &[u8],
            new: &mut NewCharacter,
        ) -> Result<(), Refusal> {
            new.money = 7;
            Ok(())
        }

        fn on_call(&self, world: &mut World<'_>, name: &str, _: &str) -> Result<String, Refusal> {
            Ok(world.read_record(name)?.value.unwrap_or_default())
        }
    }
    let (mut sandbox, ann) = under(Studio);
    sandbox.relog(ann);
    assert_eq!(sandbox.call(ann, CCustomReq::default()).unwrap().body, [2]);
    assert_eq!(
        sandbox.call(ann, CCustomReq::default()).unwrap_err().code(),
        ErrorCode::RevisionMismatch
    );
    assert_eq!((sandbox.inventory(ann).money, sandbox.seconds() as u32), (8, 10));
    assert_eq!(sandbox.admin_call("first", "").unwrap(), "Ann");
    let craft = CCraftReq { recipe: "sword".into(), ..Default::default() };
    assert_eq!(sandbox.operate(ann, craft).unwrap_err().code(), ErrorCode::RefusedByRules);
}
