#!/usr/bin/env bash
# Reruns the database comparisons of docs/performance.md, as three alternating rounds each.
#
#   loadtest/measure.sh batching sqlite|mariadb|postgres   batches against a commit for each operation
#   loadtest/measure.sh aged sqlite|mariadb|postgres       a new database against a million operations
#
# Build first: cargo build --release --all-features
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${SECONDS_A_RUN:-10}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs the bots, and prints a label and the figures that matter.
bots() {
    local label=$1
    shift
    report=$(target/release/zoneline-loadtest "$@" --json)
    echo "$label" $(grep -oE '"(tick_hz|reply_p(50|99)_ms|cpu_us_per_player_tick|operations_per_second|violations)":[0-9]+(\.[0-9]{1,2})?' <<<"$report")
}

# Sets `url` to a new, empty database.
new_database() {
    local name=$1
    if [ "$backend" = sqlite ]; then
        url=sqlite://$scratch/$name.db
        return
    fi
    if [ -z "${port:-}" ]; then
        port=$((20000 + RANDOM % 10000))
        coproc tests/support/private-database.sh "$backend" "$port"
        read -r _ <&"${COPROC[0]}"
    fi
    echo "$name" >&"${COPROC[1]}"
    read -r _ <&"${COPROC[0]}"
    url=$backend://zoneline@127.0.0.1:$port/$name
}

backend=${2:-sqlite}
case ${1:-} in
batching)
    for round in 1 2 3; do
        new_database "round$round"
        bots "500 bots, batched" inventory --bots 500 --seconds "$seconds" --database "$url"
        bots "500 bots, --db-batch 1" inventory --bots 500 --seconds "$seconds" --database "$url" --db-batch 1
        bots "1 bot, batched" inventory --bots 1 --seconds 2 --database "$url"
        bots "1 bot, --db-batch 1" inventory --bots 1 --seconds 2 --database "$url" --db-batch 1
    done
    ;;
aged)
    new_database aged
    aged=$url logged=0
    while [ "$logged" -lt 1000000 ]; do
        bots "ageing from $logged" inventory --bots 500 --seconds 40 --database "$aged"
        logged=$((logged + 40 * $(grep -oP '"operations_per_second":\K[0-9]+' <<<"$report")))
    done
    for round in 1 2 3; do
        new_database "round$round"
        bots new inventory --bots 500 --seconds "$seconds" --database "$url"
        bots aged inventory --bots 500 --seconds "$seconds" --database "$aged"
    done
    ;;
*)
    sed -n '2,7s/^# \?//p' "$0" >&2
    exit 2
    ;;
esac
