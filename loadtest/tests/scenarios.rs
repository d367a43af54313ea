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
fn fighters_hear_of_their_blows_and_see_each_others_health() {
    for scenario in ["battle", "battle --threads 2", "battle --released --transport ws"] {
        let report = passes(scenario, "2", "blows");
        assert!(report["healths_compared"].as_u64() > Some(0), "{report}");
        if cfg!(target_os = "linux") {
            let [zone, busiest, bots] =
                ["zone_thread_share", "busiest_thread_share", "bots_cpu_share"]
                    .map(|share| report[share].as_f64().unwrap());
            assert!(0.0 < zone && zone <= busiest && busiest <= 1.0 && bots > 0.0, "{report}");
        }
    }
}

#[test]
fn the_world_is_hunted_in_and_traded_in_through_reloads() {
    let report = passes("world --reloads 4", "15", "positions_compared");
    assert_eq!(report["reloads"], 4);
    for deed in ["kills", "loot", "routes", "quests_finished", "sales"] {
        assert!(report[deed].as_u64() > Some(0), "{deed} in {report}");
    }
}

#[test]
fn travellers_cross_zones_on_every_transport() {
    for transport in ["tcp", "ws", "quic"] {
        passes(&format!("travel --transport {transport}"), "4", "transfers");
    }
    passes("travel --threads 2", "4", "transfers");
}

#[test]
fn item_bots_agree_with_the_server() {
    passes("inventory", "1", "operations_per_second");
}

#[test]
fn item_bots_offer_no_more_than_their_rate() {
    let report = passes("inventory --rate 20", "2", "operations_per_second");
    // Even if a stall puts off all that was due in the warm-up.
    assert!(report["operations_per_second"].as_f64().unwrap() < 60.0, "{report}");
}

#[test]
fn a_flag_that_the_scenario_cannot_use_is_an_error() {
    for (arguments, cause) in [
        (["plain", "--rate=5"], "--rate"),
        (["world", "--level"], "--level"),
        (["battle", "--bots=1"], "two bots"),
    ] {
        let (status, report) = loadtest(&arguments);
        assert!(status == Some(1) && report["error"].as_str().unwrap().contains(cause), "{report}");
    }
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

#[test]
fn nor_is_one_where_further_threads_serve_the_sockets() {
    assert_ne!(passes("chaos --threads 2", "10", "operations_per_second")["kills_survived"], 0);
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
