//! Holds the schemas to `released.txt`: lines may be added to it, and none may change or go.

use std::collections::BTreeSet;

use prost_reflect::{FieldDescriptor, Kind as Type};

use crate::Kind;
use crate::json::SCHEMAS;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released.txt");

fn describe(field: &FieldDescriptor) -> String {
    let type_name = match field.kind() {
        Type::Message(message) => message.name().to_owned(),
        Type::Enum(choices) => choices.name().to_owned(),
        scalar => format!("{scalar:?}"),
    };
    let repeated = if field.is_list() || field.is_map() { "repeated " } else { "" };
    let group =
        field.containing_oneof().map(|group| format!(" in {}", group.name())).unwrap_or_default();
    format!("{} = {} {repeated}{type_name}{group}", field.full_name(), field.number())
}

fn promises() -> BTreeSet<String> {
    let (reply, mut lines) =
        (SCHEMAS.get_extension_by_name("zoneline.reply").unwrap(), BTreeSet::new());
    for message in SCHEMAS.all_messages() {
        lines.extend(message.fields().map(|field| describe(&field)));
        if let Some(Kind { opcode, .. }) = Kind::named(message.name()) {
            let reply =
                message.options().get_extension(&reply).as_str().unwrap_or_default().to_owned();
            lines.insert(format!("{} opcode {opcode:#06x} {reply}", message.full_name()));
        }
    }
    for choices in SCHEMAS.all_enums() {
        lines.extend(
            choices.values().map(|value| format!("{} = {}", value.full_name(), value.number())),
        );
    }
    lines
        .iter()
        .filter_map(|line| Some(line.strip_prefix("zoneline.")?.trim().to_owned()))
        .collect()
}

#[test]
fn no_field_number_name_type_or_opcode_changes() {
    let released: BTreeSet<_> =
        std::fs::read_to_string(FILE).unwrap().lines().map(String::from).collect();
    let now = promises();
    let broken: Vec<_> = released.difference(&now).collect();
    assert!(broken.is_empty(), "clients rely on {broken:#?}");
    if std::env::var_os("UPDATE_RELEASED").is_some() {
        return std::fs::write(FILE, now.into_iter().map(|line| line + "\n").collect::<String>())
            .unwrap();
    }
    let added: Vec<_> = now.difference(&released).collect();
    assert!(added.is_empty(), "run this test with UPDATE_RELEASED=1 to promise {added:#?}");
}
