//! Each scenario, briefly. These check that the bots work and find nothing, not how fast.

use std::process::Command;

use serde_json::Value;

fn loadtest(arguments: &[&str]) -> (Option<i32>, Value) {
    let output = Command::new(env!("CARGO_BIN_EXE_zoneline-loadtest"))
        .args(arguments)
        .arg("--json")
        .output()
        .unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

fn passes(scenario: &str, seconds: &str, evidence: &str) {
    let arguments: Vec<_> =
        scenario.split(' ').chain(["--bots", "20", "--seconds", seconds]).collect();
    let (status, report) = loadtest(&arguments);
    assert_eq!(status, Some(0), "{report}");
    assert!(
        report["bots_connected"] == 20 && report["bots_dropped"] == 0 && report["violations"] == 0,
        "{report}"
    );
    for figure in [evidence, "tick_hz", "reply_p99_ms", "bytes_per_player_second"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{figure} in {report}");
    }
}

#[test]
fn walkers_see_each_other_where_they_are() {
    for scenario in ["plain", "stick --transport quic", "crowd --transport ws"] {
        passes(scenario, "1", "positions_compared");
    }
}

#[test]
fn travellers_cross_zones_on_every_transport() {
    for transport in ["tcp", "ws", "quic"] {
        passes(&format!("travel --transport {transport}"), "4", "transfers");
    }
}

#[test]
fn item_bots_agree_with_the_server() {
    passes("inventory", "1", "operations_per_second");
}

#[test]
fn adventurers_finish_quests_and_trade() {
    passes("play", "25", "trades");
}

#[test]
fn a_server_that_cannot_start_is_an_error() {
    let (status, report) = loadtest(&["inventory", "--database", "oracle://x"]);
    assert!(
        status == Some(1) && report["error"].as_str().unwrap().contains("sqlite://"),
        "{report}"
    );
}
