//! What a script costs: an event's way to an empty handler, beside a bare call with the same table.

#![allow(missing_docs)]

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use mlua::{Function, LightUserData, Lua};
use zoneline_content::{Content, MemoryFiles};
use zoneline_script::Luau;
use zoneline_sim::{Event, Extensions, Sandbox, ScriptEngine};

fn world(extensions: &Extensions, script: Option<&str>) -> Sandbox {
    let world =
        "[limits]\nscript_tick_steps = 1000000000\n[[zone]]\nname = 'field'\nsize = [100, 100]";
    let files = [("world.toml", world)].into_iter();
    let files = files.chain(script.map(|text| ("scripts/main.luau", text)));
    let files = MemoryFiles(files.map(|(name, text)| (name.into(), text.into())).collect());
    let content = Content::load(Arc::new(files), Path::new("world.toml"), &Default::default());
    Sandbox::new(extensions, Arc::new(content.unwrap()), 1)
}

fn events(criterion: &mut Criterion) {
    let lua = Lua::new();
    let handler: Function = lua.load("return function(event) end").eval().unwrap();
    criterion.bench_function("bare mlua call", |bench| {
        bench.iter(|| {
            let (event, entity) =
                (lua.create_table_with_capacity(0, 4)?, LightUserData(std::ptr::null_mut()));
            event.raw_set("attacker", entity)?;
            event.raw_set("target", entity)?;
            event.raw_set("damage", 5)?;
            event.raw_set("critical", false)?;
            handler.call::<()>(event)
        })
    });

    let mut world = world(&Extensions::default(), Some("zone.on('hit', function(event) end)"));
    let (ann, scripts) = (world.join("Ann"), Luau::default().for_layer());
    world.with_zone(ann, |zone, _| scripts.load(zone));
    criterion.bench_function("event to an empty handler", |bench| {
        // A new tick has new steps.
        world.advance(0.1);
        world.with_zone(ann, |zone, me| {
            let hit = serde_json::json!({ "Hit": { "attacker": me, "target": me, "damage": 5, "critical": false } });
            let hit: Event = serde_json::from_value(hit).unwrap();
            bench.iter(|| scripts.on_event(zone, black_box(&hit)));
        });
    });
    assert!(world.diagnostics().is_empty());
}

fn states(criterion: &mut Criterion) {
    println!("a layer's state starts at {:?} bytes", Luau::bytes_of_a_new_state().unwrap());
    criterion.bench_function("new state", |bench| bench.iter(Luau::bytes_of_a_new_state));
}

fn no_scripts(criterion: &mut Criterion) {
    for (name, extensions) in [
        ("tick without the engine", Extensions::default()),
        ("tick without scripts", Luau::alone()),
    ] {
        let mut world = world(&extensions, None);
        let players: Vec<_> = (0..200).map(|number| world.join(&format!("Bot{number}"))).collect();
        criterion.bench_function(name, |bench| {
            bench.iter(|| {
                world.with_zone(players[0], |zone, me| zone.hurt(me, 0, None)).unwrap();
                world.advance(0.05);
            })
        });
    }
}

criterion_group!(benches, events, states, no_scripts);
criterion_main!(benches);
