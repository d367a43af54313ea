//! The JSON Schema of `world.toml`, derived from the structs that parse it.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::Settings;

/// What the `#:schema` line of the demo's `world.toml` names.
pub(super) const SCHEMA_FILE: &str = "world.schema.json";

pub(crate) fn world_schema() -> Value {
    // Editors' TOML support knows no later draft.
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(fit_to_toml));
    settings.inline_subschemas = true;
    settings.into_generator().into_root_schema_for::<Settings>().to_value()
}

fn fit_to_toml(schema: &mut Schema) {
    // Formats such as `uint32` are Rust's, and strict validators refuse them.
    schema.remove("format");
    // TOML has no null: an optional key is left out.
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    if let Some(kinds) = schema.get_mut("type")
        && let Some([kind, null]) = kinds.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *kinds = kind.clone();
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Puts a table in its place in a whole `world.toml`.
    type Wrap<'a> = &'a dyn Fn(Value) -> Value;

    fn parse(world: &Value) -> Result<(), String> {
        let text = toml::to_string(world).unwrap();
        toml::from_str::<Settings>(&text).map(drop).map_err(|error| error.message().to_owned())
    }

    fn example(schema: &Value) -> Value {
        if let Some(given) = schema["examples"].get(0) {
            return given.clone();
        }
        match (&schema["enum"][0], schema["type"].as_str().unwrap()) {
            (word @ Value::String(_), _) => word.clone(),
            (_, "string") => "127.0.0.1:1".into(),
            (_, "boolean") => true.into(),
            (_, "array") => {
                vec![example(&schema["items"]); schema["minItems"].as_u64().unwrap_or(1) as usize]
                    .into()
            }
            (_, "object") => {
                let required = schema["required"].as_array().into_iter().flatten();
                let keys = required.map(|key| key.as_str().unwrap());
                keys.map(|key| (key, example(&schema["properties"][key]))).collect()
            }
            _ => schema.get("minimum").cloned().unwrap_or(json!(1)),
        }
    }

    /// Returns how many keys it compared.
    fn compare_table(table: &Value, wrap: Wrap<'_>) -> usize {
        let with = |key: &str, value: Value| {
            let mut written = example(table);
            written[key] = value;
            wrap(written)
        };
        let keys = table["properties"].as_object().unwrap();
        if table["additionalProperties"] == false {
            let refusal = parse(&with("stranger", json!(1))).unwrap_err();
            let mut known: Vec<_> = refusal.split('`').skip(3).step_by(2).collect();
            known.sort_unstable();
            assert_eq!(known, keys.keys().collect::<Vec<_>>());
        }
        let compare = |(key, schema): (&String, &Value)| {
            assert!(schema["description"].is_string(), "`{key}` needs a doc comment");
            compare_value(key, schema, &|value| with(key, value))
        };
        keys.iter().map(compare).sum()
    }

    fn compare_value(key: &str, schema: &Value, wrap: Wrap<'_>) -> usize {
        let words = schema["enum"].as_array().into_iter().flatten();
        for valid in words.chain(schema.get("default")).cloned().chain([example(schema)]) {
            assert_eq!(parse(&wrap(valid)), Ok(()), "{key}");
        }
        match schema["type"].as_str().unwrap() {
            "object" if schema.get("properties").is_some() => {
                return 1 + compare_table(schema, wrap);
            }
            "array" if schema["items"]["type"] == "object" => {
                return 1 + compare_table(&schema["items"], &|table| wrap(json!([table])));
            }
            "integer" | "number" => {
                for (bound, step) in [("minimum", -1), ("maximum", 1)] {
                    let bound =
                        schema[bound].as_i64().unwrap_or_else(|| panic!("`{key}` needs `Within`"));
                    assert_eq!(parse(&wrap(json!(bound))), Ok(()), "{key}");
                    assert!(parse(&wrap(json!(bound + step))).is_err(), "{key}");
                }
            }
            _ => assert!(parse(&wrap(json!(1))).is_err(), "{key}"),
        }
        1
    }

    #[test]
    fn the_schema_and_the_parser_agree_on_every_key() {
        let schema = world_schema();
        assert!(compare_table(&schema, &|world| world) > 80);
        let tick_hz = &schema["properties"]["zone"]["items"]["properties"]["tick_hz"];
        assert_eq!([&tick_hz["minimum"], &tick_hz["default"], &tick_hz["maximum"]], [1, 20, 240]);
        assert!(!schema.to_string().contains("null"));
    }
}
