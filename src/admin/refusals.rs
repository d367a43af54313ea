//! How the API says no.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use zoneline_model::{ErrorCode, Refusal};

/// The body of every refusal.
#[derive(Deserialize, Serialize)]
pub(crate) struct ApiError {
    pub(crate) error: String,
}

pub(super) fn refuse(status: StatusCode, error: impl ToString) -> Response {
    (status, Json(ApiError { error: error.to_string() })).into_response()
}

/// A refusal as an HTTP response.
pub(super) struct Refused(Refusal);

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        Self(refusal)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let status = match self.0.code() {
            ErrorCode::NoSuchCharacter => StatusCode::NOT_FOUND,
            ErrorCode::Busy | ErrorCode::OutcomeUnknown => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        refuse(status, self.0)
    }
}

pub(super) fn invalid(why: impl ToString) -> Refusal {
    Refusal::new(ErrorCode::InvalidArgument, why.to_string())
}
