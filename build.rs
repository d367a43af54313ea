//! Rebuilds the crate when a folder that it embeds changes, and names the simulation's source.

use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

/// All that decides what a journal holds, and what its inputs lead to.
const SIMULATION: [&str; 8] = [
    "crates/content/src",
    "crates/model/src",
    "crates/script/src",
    "crates/sim/src",
    "crates/space/src",
    "proto/src/motion.rs",
    "src/journal/outcomes.rs",
    "src/journal/records.rs",
];

fn main() {
    let worlds = ["config", "examples/empty", "examples/frontier"];
    for folder in
        worlds.into_iter().chain(["migrations", "web/play", "web/console", "clients/js/src"])
    {
        println!("cargo::rerun-if-changed={folder}");
    }
    // A packaged crate lacks the other crates' sources. There, its version names them.
    let mut digest = Xxh3::new();
    for source in SIMULATION.map(Path::new).into_iter().filter(|source| source.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        add(source, &mut digest);
    }
    println!("cargo::rustc-env=ZONELINE_SIMULATION={:016x}", digest.digest());
}

fn add(path: &Path, digest: &mut Xxh3) {
    if let Ok(entries) = fs::read_dir(path) {
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths.iter().for_each(|path| add(path, digest));
    } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "luau") {
        // Line by line, since a checkout on Windows may end them differently.
        let text = fs::read_to_string(path).expect("a source file is text");
        text.lines().for_each(|line| digest.update(line.as_bytes()));
    }
}
