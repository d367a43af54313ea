//! Columns that hold JSON.

use diesel::result::{Error, QueryResult};
use serde::de::DeserializeOwned;

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> QueryResult<T> {
    serde_json::from_str(json).map_err(|error| Error::DeserializationError(error.into()))
}
