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

/// A layer whose journal does not replay counts as a violation.
fn passes(scenario: &str, seconds: &str, evidence: &str) -> Value {
    let journal = tempfile::TempDir::new().unwrap();
    let common =
        ["--bots", "20", "--seconds", seconds, "--journal", journal.path().to_str().unwrap()];
    let arguments: Vec<_> = scenario.split(' ').chain(common).collect();
    let (status, report) = loadtest(&arguments);
    assert_eq!(status, Some(0), "{report}");
    assert!(
        report["bots_connected"] == 20 && report["bots_dropped"] == 0 && report["violations"] == 0,
        "{report}"
    );
    for figure in [evidence, "reply_p99_ms", "bytes_per_player_second"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{figure} in {report}");
    }
    assert!(report["replay"]["ticks"].as_u64() > Some(0), "{report}");
    assert!(report["kills_survived"] != 0 || report["tick_hz"].as_f64().unwrap() > 0.0, "{report}");
    report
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
fn adventurers_finish_quests_and_trade_through_good_and_bad_reloads() {
    let report = passes("play --reloads 20", "40", "trades");
    assert_eq!(report["reloads"], 20);
    assert!(
        ["letters", "sales", "withdrawals"].iter().all(|figure| report[figure] != 0),
        "{report}"
    );
}

#[test]
fn no_operation_is_lost_or_doubled_while_the_server_is_killed() {
    assert_ne!(passes("chaos", "10", "operations_per_second")["kills_survived"], 0);
}

#[cfg(feature = "postgres")]
#[test]
fn a_cluster_on_postgres_recovers_from_the_loss_of_its_fullest_node() {
    use zoneline_test_support::{Backend, Database, Nats};
    let (database, nats) = (Database::new(Backend::Postgres), Nats::start(1, &[]));
    passes(
        &format!("cluster --database {} --cluster {}", database.url, nats.url()),
        "15",
        "recovery_seconds",
    );
}

#[test]
fn a_server_that_cannot_start_is_an_error() {
    let (status, report) = loadtest(&["inventory", "--database", "oracle://x"]);
    assert!(
        status == Some(1) && report["error"].as_str().unwrap().contains("sqlite://"),
        "{report}"
    );
}
