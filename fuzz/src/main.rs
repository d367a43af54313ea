//! Runs the target that `FUZZ_TARGET` names under libFuzzer. Start it with `fuzz/run`.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<zoneline_fuzz::Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let found = zoneline_fuzz::TARGETS.iter().find(|(name, _)| *name == wanted);
    found.expect("FUZZ_TARGET names no target").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
