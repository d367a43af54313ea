//! The binding, the type definitions and the reference name the same things.

use std::collections::BTreeSet;

use mlua::{LightUserData, Lua, Table, Value};
use zoneline_sim::{Attempt, Event};

use crate::DEFINITIONS;
use crate::commits::COMMIT_KEYS;
use crate::layer::Layer;
use crate::node::Node;
use crate::plans::PLAN_KEYS;
use crate::society::MAIL_KEYS;

const REFERENCE: &str = include_str!("../../../../docs/script-reference.md");

type Names = BTreeSet<String>;

fn keys(table: &Table) -> Names {
    let own = table.pairs::<String, Value>().map(|pair| pair.unwrap().0);
    let computed = table.metatable().map(|meta| keys(&meta.get("fields").unwrap()));
    own.chain(computed.unwrap_or_default()).filter(|key| !key.starts_with("__")).collect()
}

fn global(lua: &Lua, name: &str) -> Names {
    keys(&lua.globals().get(name).unwrap())
}

/// The members of the block that starts with `heading`.
fn defined(heading: &str) -> Names {
    let block = DEFINITIONS.split_once(heading).unwrap().1.split_once("\n}").unwrap().0;
    block
        .lines()
        .filter_map(|line| Some(line.strip_prefix('\t')?.split_once(':')?.0.to_owned()))
        .collect()
}

/// The cells of the first column of the tables under a heading.
fn documented(heading: &str) -> impl Iterator<Item = Vec<&'static str>> {
    let part = REFERENCE.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
    part.lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').skip(1).collect())
}

/// The words in code type, up to any bracket.
fn words(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2).map(|code| code.split('(').next().unwrap())
}

fn listed(headings: &[&str], prefixes: &[&str]) -> Names {
    let all =
        headings.iter().flat_map(|heading| documented(heading)).flat_map(|cells| words(cells[0]));
    all.filter_map(|word| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)))
        .map(String::from)
        .collect()
}

#[test]
fn each_function_and_field_is_bound_defined_and_documented() {
    let (layer, node) = (
        Layer::new(Default::default()).unwrap(),
        Node::new(Default::default()).new_machine().unwrap(),
    );
    let (lua, tests) = (layer.lua(), crate::testing::new_machine().unwrap());
    let parts = ["## Handlers", "## The layer", "## Time", "## Hooks", "## Tests"];
    for (lua, name) in [
        (lua, "zone"),
        (lua, "task"),
        (lua, "records"),
        (lua, "json"),
        (&node.lua, "server"),
        (&tests.lua, "world"),
    ] {
        assert_eq!(global(lua, name), defined(&format!("declare {name}: {{")));
        assert_eq!(global(lua, name), listed(&parts, &[&format!("{name}.")]));
    }

    let entity = lua.type_metatable::<LightUserData>().unwrap();
    let entity: Names = ["fields", "methods"]
        .into_iter()
        .flat_map(|part| keys(&entity.get(part).unwrap()))
        .collect();
    assert_eq!(entity, defined("type Entity = {"));
    assert_eq!(entity, listed(&["## Entities"], &[".", ":"]));

    let plan = Names::from(PLAN_KEYS.map(String::from));
    assert_eq!(plan, defined("type Plan = {"));
    assert_eq!(plan, listed(&["A plan happens"], &[""]));

    let commit = Names::from(COMMIT_KEYS.map(String::from));
    assert_eq!(commit, defined("type Commit = {"));
    assert_eq!(commit, listed(&["## Commits"], &[""]));

    let mail = Names::from(MAIL_KEYS.map(String::from));
    assert_eq!(mail, defined("type Mail = {"));
    assert_eq!(mail, listed(&["## Letters"], &[""]));

    let mut player = keys(&tests.lua.named_registry_value("player").unwrap());
    assert_eq!(player, listed(&["## Tests"], &[":"]));
    player.insert("name".into());
    assert_eq!(player, defined("type TestPlayer = {"));
}

#[test]
fn so_is_each_event_and_veto_with_its_fields() {
    for (kinds, heading, (union, suffix)) in [
        (Event::KINDS, "## Events", ("type EventName =\n", "Event = {")),
        (Attempt::KINDS, "## Vetoes", ("type VetoName =\n", "Details = {")),
    ] {
        let bound: Vec<Vec<_>> =
            kinds.iter().map(|(name, fields)| [&[*name], *fields].concat()).collect();
        let rows = documented(heading)
            .map(|cells| words(cells[0]).chain(words(cells[1])).collect::<Vec<_>>());
        assert_eq!(rows.collect::<Vec<_>>(), bound);
        let members = DEFINITIONS
            .split_once(union)
            .unwrap()
            .1
            .lines()
            .map_while(|line| line.split('"').nth(1));
        let types = DEFINITIONS.lines().filter(|line| line.contains(suffix));
        let names = members.zip(types).map(|(name, line)| {
            assert!(
                line.to_lowercase().starts_with(&format!("export type {}", name.replace('_', "")))
            );
            let fields = line.split(' ').filter_map(|word| word.strip_suffix(':'));
            [name].into_iter().chain(fields).collect::<Vec<_>>()
        });
        assert_eq!(names.collect::<Vec<_>>(), bound);
    }
}

#[test]
fn the_references_rust_column_has_every_method_of_a_zone() {
    let sources = [
        include_str!("../../../sim/src/api/acting.rs"),
        include_str!("../../../sim/src/api/fighting.rs"),
        include_str!("../../../sim/src/api/later.rs"),
        include_str!("../../../sim/src/api/looking.rs"),
        include_str!("../../../sim/src/api/society.rs"),
        include_str!("../../../sim/src/api/zone.rs").split("#[doc(hidden)]").next().unwrap(),
    ];
    let methods = sources.iter().flat_map(|source| source.split("pub fn ").skip(1));
    let methods: BTreeSet<_> = methods.map(|rest| rest.split(['(', '<']).next().unwrap()).collect();
    let rows =
        ["## Handlers", "## The layer", "## Time", "## Entities"].into_iter().flat_map(documented);
    let named = rows.filter(|cells| cells.len() == 4).flat_map(|cells| words(cells[1]));
    assert_eq!(
        named.filter(|word| word.starts_with(char::is_lowercase)).collect::<BTreeSet<_>>(),
        methods
    );
}
