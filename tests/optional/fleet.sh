#!/usr/bin/env bash
# The commands of docs/fleet.md, on 1,000 recordings.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

test_the_query_finds_the_servers_that_read_outside_their_project() {
    command -v duckdb >/dev/null || skip 'DuckDB is not installed'
    mkdir recordings
    for number in {1..1000}; do
        kind=clean
        ((number % 100)) || kind=leaky
        ln -s "$DATA/runs/$kind/run$((number % 3 + 1)).strace" "recordings/$number"
    done

    awk '/^```/ {inside = /sh$/; next} inside' "$ROOT/docs/fleet.md" >recipe
    expect_status 0 bash -e recipe
    expect_equal 'notes,1.1.0,/home/[user-1]/.ssh/id_ed25519,10' "$(tail -n +2 out)"
    tail -n +2 servers.csv >rows
    expect_equal '10 990' "$(grep -c ,review, rows) $(grep -c ,nothing-to-review, rows)"
}

run_tests
