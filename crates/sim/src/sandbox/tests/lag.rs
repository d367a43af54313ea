use super::arena::*;
use super::*;

/// Ann, who answers each probe after `lag_ms`, strikes when Bob has run for `run_ms` at 40 tiles a
/// second. He starts at 2 tiles, and her range is 5, so he is in it for 75 ms.
fn lands(lag_ms: Option<u32>, run_ms: u32) -> bool {
    let (mut sandbox, ann, bob) = duel(&[("zap", "range = 5; damage = 1")]);
    let echo = |sandbox: &mut Sandbox, token| {
        sandbox.send(ann, ClientMessage::LagEchoInput(CLagEchoInput { token }));
    };
    if let Some(lag_ms) = lag_ms {
        echo(&mut sandbox, 0);
        let probe = sandbox.pushes(ann).into_iter().find_map(|push| match push {
            ServerMessage::LagProbe(probe) => Some(probe.token),
            _ => None,
        });
        sandbox.advance(f64::from(lag_ms) / 1000.0);
        echo(&mut sandbox, probe.unwrap());
    }
    sandbox.advance(1.0);
    sandbox.act(bob, Action::MoveTo([25.0, 0.0])).unwrap();
    sandbox.advance(f64::from(run_ms) / 1000.0);
    match sandbox.cast_on(ann, "zap", bob) {
        Ok(()) => true,
        Err(code) => {
            assert_eq!(code, ErrorCode::OutOfRange);
            false
        }
    }
}

#[test]
fn with_150_ms_of_lag_exactly_the_blows_land_that_the_attacker_saw_land() {
    for seen_ms in [0, 20, 40, 60, 120, 140, 200] {
        let saw_it_land = seen_ms < 75;
        assert_eq!(lands(None, seen_ms), saw_it_land, "{seen_ms}");
        assert_eq!(lands(Some(150), seen_ms + 150), saw_it_land, "{seen_ms}");
        assert!(!lands(None, seen_ms + 150));
    }
}

#[test]
fn an_echo_that_is_held_back_buys_no_more_than_the_bound() {
    assert!(lands(Some(5000), 260));
    assert!(!lands(Some(5000), 320));
}

#[test]
fn a_lagging_player_has_the_past_in_place_of_the_present_and_not_both() {
    let (mut sandbox, ann, bob) = duel(&[("zap", "range = 5; damage = 1")]);
    sandbox.put(bob, [20.0, 0.0]);
    for token in [0, 1] {
        sandbox.send(ann, ClientMessage::LagEchoInput(CLagEchoInput { token }));
        sandbox.advance(1.0);
    }
    sandbox.act(bob, Action::MoveTo([3.0, 0.0])).unwrap();
    sandbox.advance(0.46);
    assert!(sandbox.place(bob).x < 3.1);
    assert_eq!(sandbox.cast_on(ann, "zap", bob), Err(ErrorCode::OutOfRange));
    sandbox.advance(0.2);
    sandbox.cast_on(ann, "zap", bob).unwrap();
}
