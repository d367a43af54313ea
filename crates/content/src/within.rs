//! A key's range, written once for both the parser and the JSON Schema.

use alloc::borrow::Cow;
use core::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use zoneline_model::prelude::*;

/// For `#[serde(with = "Within::<u32, 1, 64>")]`: a number from `MIN` to `MAX`.
pub struct Within<T, const MIN: i64, const MAX: i64>(PhantomData<T>);

impl<T: Copy + Into<f64>, const MIN: i64, const MAX: i64> Within<T, MIN, MAX> {
    pub fn deserialize<'de, D>(input: D) -> Result<T, D::Error>
    where
        D: Deserializer<'de>,
        T: Deserialize<'de>,
    {
        let value = T::deserialize(input)?;
        if (MIN as f64..=MAX as f64).contains(&value.into()) {
            Ok(value)
        } else {
            Err(de::Error::custom(format!("must be from {MIN} to {MAX}, not {}", value.into())))
        }
    }

    /// Gives the schema the key's default.
    pub fn serialize<S: Serializer>(value: &T, output: S) -> Result<S::Ok, S::Error>
    where
        T: Serialize,
    {
        value.serialize(output)
    }
}

impl<T: JsonSchema, const MIN: i64, const MAX: i64> JsonSchema for Within<T, MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}_from_{MIN}_to_{MAX}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        schema.insert("minimum".into(), MIN.into());
        schema.insert("maximum".into(), MAX.into());
        schema
    }
}
