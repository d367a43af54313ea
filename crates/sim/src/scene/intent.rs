//! Where a body wants to go, and what a client may ask for.

use serde::Serialize;
use zoneline_model::{ErrorCode, Refusal, Vec2, Vec3, require};
use zoneline_proto::{CMoveToInput, CSteerInput};

const MAX_HEADING: f32 = 1000.0;
const MAX_TURN_RATE: f32 = 20.0;
const MAX_COORDINATE: f32 = 1_000_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Intent {
    Rest,
    Steer {
        heading: f32,
        throttle: f32,
        turn_rate: f32,
    },
    MoveTo(Vec2),
    /// Over a link of a level, to its far end.
    Cross(Vec3),
}

impl TryFrom<CSteerInput> for Intent {
    type Error = Refusal;

    fn try_from(
        CSteerInput { heading, throttle, turn_rate, .. }: CSteerInput,
    ) -> Result<Self, Refusal> {
        let is_valid = heading.abs() <= MAX_HEADING
            && (0.0..=1.0).contains(&throttle)
            && turn_rate.abs() <= MAX_TURN_RATE;
        require(
            is_valid,
            ErrorCode::InvalidArgument,
            "heading, throttle or turn_rate is out of range",
        )?;
        Ok(Self::Steer { heading, throttle, turn_rate })
    }
}

impl TryFrom<CMoveToInput> for Intent {
    type Error = Refusal;

    fn try_from(CMoveToInput { x, y, .. }: CMoveToInput) -> Result<Self, Refusal> {
        let is_valid = x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE;
        require(is_valid, ErrorCode::InvalidArgument, "the point is out of range")?;
        Ok(Self::MoveTo(Vec2::new(x, y)))
    }
}
