//! What the API shows, without changing anything.

pub(super) mod people;
pub(super) mod society;
pub(super) mod world;

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use serde_json::Value;

use super::Admin;
use super::refusals::Refused;

type Shared = State<Arc<Admin>>;
type Asked<T> = Result<Query<T>, QueryRejection>;
type View = Result<Json<Value>, Refused>;
