//! Words a failed call into Rust for the designer who wrote it.

use mlua::{Error, MultiValue, Table, Value};

use crate::values::number_of;

const MAX_SHOWN_CHARS: usize = 40;
const MAX_SHOWN_ARGUMENTS: usize = 6;

/// Such as `spawn("Ratt", 1, 2): npcs.toml has no such NPC`.
pub(crate) fn explained(error: Error, name: &str, arguments: &MultiValue) -> Error {
    let Some(cause) = cause_of(&error) else { return error };
    let hint = match arguments.front() {
        Some(Value::LightUserData(_)) => "",
        Some(Value::Table(first)) if holds(first, name) && name != "set_open" => {
            "; call it with `.`, not `:`"
        }
        _ if cause.starts_with("expected an entity") => "; a method is called with `:`",
        _ => "",
    };
    let shown: Vec<_> = arguments.iter().take(MAX_SHOWN_ARGUMENTS).map(shown).collect();
    Error::runtime(format!("{name}({}): {cause}{hint}", shown.join(", ")))
}

/// `None` for an error that must keep its kind.
pub(crate) fn cause_of(error: &Error) -> Option<String> {
    match error {
        Error::RuntimeError(text) => Some(text.clone()),
        Error::FromLuaConversionError { from, to, .. } => {
            let wanted = match to.to_lowercase().as_str() {
                "string" => "a string",
                "function" => "a function",
                "f32" | "f64" => "a number",
                "i32" | "u32" | "u64" => "a whole number",
                _ => "a table",
            };
            Some(format!("expected {wanted}, got {}", from.replace("lightuserdata", "an entity")))
        }
        _ => None,
    }
}

fn holds(table: &Table, name: &str) -> bool {
    table.raw_get::<Value>(name).is_ok_and(|value| value.is_function())
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let bytes = text.as_bytes();
            format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_SHOWN_CHARS)]))
        }
        Value::Boolean(flag) => flag.to_string(),
        Value::LightUserData(_) => "entity".into(),
        other => {
            number_of(other).map_or(other.type_name().into(), |number| (number as f32).to_string())
        }
    }
}
