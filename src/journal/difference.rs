//! Says what differs between a recorded outcome and the replay's.

use std::fmt::Write;

use zoneline_model::Vec3;
use zoneline_proto::Motion;
use zoneline_sim::{Scene, View};

use super::describe;
use super::outcomes::{BodyChange, BodyState, Outcome, state_part};
use super::report::Stop;

/// Either may be missing: one side did something that the other did not.
pub(super) fn explain(
    recorded: Option<&Outcome>,
    replayed: Option<&Outcome>,
    view: View<'_>,
) -> Stop {
    let (what, [recorded, replayed]) = match (recorded, replayed) {
        (Some(Outcome::Bodies(recorded)), Some(Outcome::Bodies(replayed))) => {
            bodies(recorded, replayed, view.scene())
        }
        (Some(Outcome::State { .. }), Some(Outcome::State { .. })) => {
            let part = state_part(view.scene()).map_or("the state", |part| view.state(part).0);
            (
                format!("{part}, since some tick of the last second"),
                ["one state".into(), "another".into()],
            )
        }
        _ => {
            let [recorded, mut replayed] =
                [recorded, replayed].map(|outcome| output(outcome, view));
            if recorded == replayed {
                replayed += ", with other details";
            }
            ("what happens next".into(), [recorded, replayed])
        }
    };
    Stop::Diverged { what, recorded, replayed }
}

fn output(outcome: Option<&Outcome>, view: View<'_>) -> String {
    match outcome {
        Some(Outcome::Output(bytes)) => match postcard::from_bytes(bytes) {
            Ok(output) => describe::output(&output, view),
            Err(_) => "something that this build cannot read".into(),
        },
        Some(Outcome::LongOutput { gist, .. }) => gist.clone(),
        Some(Outcome::Bodies(_) | Outcome::State { .. }) | None => "nothing".into(),
    }
}

fn bodies(
    recorded: &[BodyChange],
    replayed: &[BodyChange],
    scene: &Scene,
) -> (String, [String; 2]) {
    let alike = recorded.iter().zip(replayed).take_while(|(one, other)| one == other).count();
    let firsts = [recorded, replayed].map(|changes| changes.get(alike));
    let number = firsts.iter().flatten().map(|change| change.number).min().unwrap_or_default();
    let changes =
        firsts.map(|first| first.filter(|change| change.number == number).map(|change| change.now));
    let mut words = changes.map(|change| match change {
        None => "no change".to_owned(),
        Some(None) => "it is gone".into(),
        Some(Some(BodyState { health, max_health, .. })) => {
            format!("health {health} of {max_health}")
        }
    });
    let mut aspect = "";
    if let Some(body) = scene.get(number.into()) {
        if let [Some(Some(one)), Some(Some(other))] = changes {
            aspect = if one.motion == other.motion { "the health of " } else { "the motion of " };
        }
        let (Motion { speed, heading, .. }, Vec3 { x, y, .. }) = (body.motion(), body.position());
        let _ = write!(
            words[1],
            "; it is at {x:.2}, {y:.2} with speed {speed:.2} and heading {heading:.2}"
        );
    }
    (format!("{aspect}{}", describe::entity(number.into(), scene)), words)
}
