#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

the_table() {
    cat <<'END'
CREATE TABLE mcp_execution_audit (audit_id TEXT PRIMARY KEY, tool_name TEXT, status TEXT,
    dry_run INTEGER, request_summary_json TEXT, started_at TEXT, completed_at TEXT, duration_ms REAL);
INSERT INTO mcp_execution_audit VALUES
    ('a2', 'late', 'STARTED', 0, 'not JSON', '2026-09-21T14:13:22+00:00', NULL, NULL),
    ('a1', 'early', 'SUCCEEDED', 1, '{"n": 1}', '2026-09-21T14:13:21+00:00', NULL, 40.0);
END
}

test_a_record_is_a_call_whose_arguments_are_only_a_summary() {
    cp "$SAMPLES/kavach.json" log
    read_as kavach
    expect_calls 'select(.call == 2) | [.tool, .outcome, .error_type, .arguments, .arguments_digest, .audit.idempotency_key]' \
        '[["renew_loan","tool_error","CONFLICT",{"loan":7},null,"k2"]]'
}

test_every_way_of_saving_the_records() {
    for shape in .records '.records[]' '.records |= reverse' '{status: "ok", data: .}' \
        '{content: [{type: "text", text: tojson}]}' \
        '{jsonrpc: "2.0", id: 1, result: {content: [{type: "text", text: tojson}], structuredContent: {data: .}}}'; do
        jq "$shape" "$SAMPLES/kavach.json" >log
        read_as kavach
        expect_calls .audit.audit_id '["a1","a2","a3"]'
        expect_gaps '[]'
    done
}

test_an_unknown_status_is_not_called_a_success() {
    jq -c '.records[0] | (.status = ("DRY_RUN", "QUEUED")), {status: "FAILED"}' "$SAMPLES/kavach.json" >log
    read_as kavach
    expect_calls .outcome '["ok","answered"]'
    expect_gaps '["not-understood log:3"]'
}

test_the_database_in_order_of_time_with_rowids_for_lines() {
    the_table | make_database log
    needs_package libsqlite3-dev log
    read_as kavach
    expect_calls '[.tool, .outcome, .at, .audit.dry_run, .arguments, .duration]' \
        '[["early","ok","log:2",true,{"n":1},0.04],["late","unanswered","log:1",false,"not JSON",null]]'
}

test_a_database_from_a_pipe_leaves_no_copy() {
    the_table | make_database log
    needs_package libsqlite3-dev log
    mkdir scratch
    TMPDIR=$PWD/scratch expect_status 0 mcpsift steps <log
    expect_calls .tool '["early","late"]'
    expect_equal "" "$(ls scratch)"
}

test_reading_a_database_makes_no_file_beside_it() {
    mkdir kept
    { echo 'PRAGMA journal_mode=WAL;' && the_table; } | make_database 'kept/a?b #1.db'
    needs_package libsqlite3-dev 'kept/a?b #1.db'
    expect_status 0 mcpsift steps 'kept/a?b #1.db'
    expect_equal 'a?b #1.db' "$(ls kept)"
}

test_rows_that_are_still_in_the_write_ahead_log_are_read() {
    the_table | python3 -c 'import os, sqlite3, sys
database = sqlite3.connect("log")
database.executescript("PRAGMA journal_mode=WAL;" + sys.stdin.read())
os._exit(0)'
    needs_package libsqlite3-dev log
    read_as kavach
    expect_calls .tool '["early","late"]'
}

test_an_endless_view_in_place_of_the_table_is_an_error() {
    make_database log <<<'CREATE VIEW mcp_execution_audit AS
        WITH RECURSIVE n(started_at) AS (SELECT 1 UNION ALL SELECT started_at + 1 FROM n) SELECT * FROM n;'
    needs_package libsqlite3-dev log
    expect_status 2 mcpsift steps log
    expect_text "log: cannot read the database" err
}

test_a_damaged_database_is_an_error() {
    the_table | make_database whole
    needs_package libsqlite3-dev whole
    { head -c 4096 whole && head -c 8192 /dev/zero; } >log
    expect_status 2 mcpsift steps log
    expect_text "malformed" err
}

test_a_record_that_two_lookups_found_is_one_call() {
    cat "$SAMPLES/kavach.json" "$SAMPLES/kavach.json" >log
    read_as kavach
    expect_calls .audit.audit_id '["a1","a2","a3"]'
}

test_a_compressed_database_and_one_that_cannot_be_copied() {
    the_table | make_database plain
    gzip <plain >log
    needs_package libsqlite3-dev plain
    needs_package zlib1g-dev log
    read_as kavach
    expect_calls .tool '["early","late"]'

    TMPDIR=$PWD/missing expect_status 2 mcpsift steps log
    expect_text "$PWD/missing" err
}

test_a_database_of_another_kind_names_the_two_that_are_read() {
    make_database log <<<'CREATE TABLE other (n);'
    needs_package libsqlite3-dev log
    expect_status 2 mcpsift steps log
    expect_text "agentsight or kavach" err
}

test_an_empty_page_an_error_code_and_wrappers_without_end() {
    echo '{"records": []}' >log
    expect_status 3 mcpsift steps log
    expect_text '"format":"kavach"' out

    jq -c '.records[0] | . + {status: "REJECTED", error_code: "QUOTA"}, reduce range(12) as $n (.; {data: .})' \
        "$SAMPLES/kavach.json" >log
    read_as kavach
    expect_calls '[.outcome, .error_type]' '[["tool_error","QUOTA"]]'
    expect_gaps '["not-understood log:2"]'
}

run_tests
