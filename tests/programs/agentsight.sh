#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# The sample's events as audit rows, newest first, as `agentsight report audit --json` lists them.
audit_rows() {
    jq -s 'reverse | map({timestamp_ms: .timestamp, audit_type: "file", pid, action: "write",
        target: .data.filepath, details: .data})' "$SAMPLES/agentsight.jsonl"
}

read_sample() {
    expect_status 0 mcpsift steps --merge "$SAMPLES/envelope.jsonl" log --exe /opt/library/server
    expect_effects '["read /home/reader/project/café list.txt","write /home/reader/project/loans.txt"]'
    expect_steps effect 'select(.op != "exec") | .tool' '["find_book","renew_loan"]'
    expect_gaps '[]'
}

# read_probes OBJECTS: what the probes print for process 700, as a jq expression.
read_probes() {
    jq -cn "({event: \"EXEC\", ppid: 1, filename: \"/opt/s\", full_command: \"s --fast\"}, $1) |
        {timestamp: 1000, comm: \"s\", pid: 700} + ." >log
    read_as agentsight --pid 700
}

test_the_event_log() {
    cp "$SAMPLES/agentsight.jsonl" log
    read_sample
    expect_coverage network none

    echo '{"timestamp":1,"source":"ssl","pid":700,"comm":"s","data":{"data":"hush"}}' >>log
    read_as agentsight --pid 700
    expect_steps gap '.message | contains("\"ssl\"")' '[true]'
    expect_no_text hush out
}

test_audit_rows_are_sorted_and_their_flags_outrank_their_action() {
    audit_rows >log
    read_sample
}

test_a_snapshot() {
    audit_rows | jq '{token_summary: [], audit_events: ., sessions: [{id: 1}]}' >log
    read_sample
}

test_the_database() {
    audit_rows | jq -r --arg q "'" '"CREATE TABLE audit_events (timestamp_ms, audit_type, pid, details_json);",
        (.[] | "INSERT INTO audit_events VALUES (\(.timestamp_ms), \($q)file\($q), \(.pid), \($q)\(.details | tojson)\($q));")' |
        make_database log
    needs_package libsqlite3-dev log
    read_sample
}

test_a_row_without_details_is_taken_at_its_word() {
    jq -cn '{timestamp_ms: 1790000000000, audit_type: "x", pid: 700} +
        ({action: "exec", target: "/opt/s"}, {action: "write", target: "/w"}, {action: "read", target: "/r"},
         {action: "connect", target: "example.org:443"}, {action: "request", target: "llm.example"})' >log
    read_as agentsight --pid 700
    expect_effects '["connect example.org:443","read /r","write /w"]'
    expect_query '["unknown"]' 'map(.phase // empty) | unique' out
}

test_time_since_boot_is_not_taken_for_a_date() {
    jq -c '.timestamp = .data.timestamp' "$SAMPLES/agentsight.jsonl" >log
    read_as agentsight --pid 700
    expect_steps effect .time '[null,null,null]'

    expect_status 2 mcpsift steps --merge "$SAMPLES/envelope.jsonl" log --pid 700
    expect_text --clock-offset err
    expect_status 0 mcpsift steps --merge "$SAMPLES/envelope.jsonl" log --pid 700 --clock-offset -1789999940
    expect_steps effect 'select(.op != "exec") | .tool' '["find_book","renew_loan"]'
}

test_times_in_seconds_or_in_nanoseconds_since_the_epoch() {
    for change in '.timestamp /= 1000 | .timestamp += 0.001' '.timestamp = "\(.timestamp)000000" | .data.timestamp = .timestamp'; do
        jq -c "$change" "$SAMPLES/agentsight.jsonl" >log
        read_sample
    done
}

test_summaries_of_changes_and_connections() {
    read_probes '({event: "SUMMARY", count: 1} +
        ({type: "FILE_DELETE", detail: "/d", extra: "/d/gone"}, {type: "DIR_CREATE", extra: "/made"},
         {type: "NET_CONNECT", detail: "192.0.2.7:443"}, {type: "NET_LISTEN", detail: "[::1]:80"},
         {type: "NET_CONNECT", detail: "family=16"}, {type: "WRITE", detail: "fd=1"})), {event: "EXIT", exit_code: 3}'
    expect_effects '["connect 192.0.2.7:443","delete /d/gone","listen [::1]:80","mkdir /made"]'
    expect_steps process '.status // .argv' '[["s","--fast"],3]'
    expect_gaps '[]'
}

test_a_late_count_of_repeats_is_not_another_open() {
    read_probes '{event: "FILE_OPEN", filepath: "/f", flags: 0} + ({}, {window_expired: true}, {reason: "process_exit"})'
    expect_steps effect 'select(.op == "read") | .count' '[1]'
}

test_what_the_probes_missed_is_a_gap() {
    read_probes '{event: "WARNING"}, {event: "SUMMARY", type: "NET_CONNECT", detail: "family=10"},
        {event: "SUMMARY", type: "FILE_DELETE", extra: "/d/last", count: 9},
        {event: "FILE_OPEN", filepath: ("/" + "x" * 125), flags: 0}, {event: "FILE_OPEN"},
        {event: "FILE_OPEN", filepath: "/f", flags: 0, rate_limit_warning: "x"}, {other: 1}'
    expect_gaps '["unseen log:2","unseen log:3","unseen log:4","unseen log:5","unseen log:6","unseen log:7","not-understood log:8"]'
}

test_captured_standard_input_and_output_are_the_protocol() {
    read_probes "{timestamp: 2000, timestamp_ns: 2000, fd: 0, direction: \"READ\", data: ($(request 1) | tojson + \"\\n\")},
        {timestamp: 3000, event: \"FILE_OPEN\", filepath: \"/f\", flags: 0},
        {timestamp: 4000, timestamp_ns: 4000, fd: 1, direction: \"WRITE\", data: ($(reply 1) | tojson + \"\\n\")}"
    expect_calls '[.tool, .outcome]' '[["a","ok"]]'
    expect_steps effect 'select(.op == "read") | .tool' '["a"]'
}

test_more_disorder_than_can_be_sorted_is_a_gap() {
    "$SAMPLES/generate" agentsight.jsonl 3400 | tac >log
    read_as agentsight --pid 700
    expect_steps gap .kind '["limit"]'
}

test_an_early_log_names_the_process_only_in_the_probes_object() {
    jq -c '.data += {pid, comm} | del(.pid, .comm)' "$SAMPLES/agentsight.jsonl" >log
    read_sample
}

test_a_log_of_decrypted_http_alone_says_so() {
    echo '{"timestamp":1,"source":"ssl","data":{"pid":700,"comm":"s","data":"hush"}}' >log
    expect_status 3 mcpsift steps log
    expect_text "decrypted HTTP is not read" out
}

test_an_event_without_a_process_id_is_a_gap() {
    read_probes '{event: "FILE_OPEN", filepath: "/f", flags: 0, pid: "n/a"}'
    expect_gaps '["not-understood log:2"]'
}

test_odd_addresses_commands_and_captures() {
    read_probes '({event: "SUMMARY", type: "NET_CONNECT"} + ({detail: "family=0"}, {detail: "h:http"}, {detail: "h:70000"})),
        ({direction: "WRITE", timestamp_ns: 1000} + ({fd: 1, data: null}, {fd: -1, data: "x"}, {fd: 1, data: "x", bytes_lost: -1})),
        {event: "BASH_READLINE"}, {event: "EXEC", filename: "/bin/true"}'
    expect_effects '[]'
    expect_steps process .exe '["/opt/s","/bin/true"]'
    expect_gaps '["unseen log:3","unseen log:4","unseen log:6","unseen log:7","unseen log:8"]'
}

test_a_list_of_rows_under_a_key() {
    audit_rows | jq '{rows: .}' >log
    read_sample
}

test_summed_up_writes_count_if_they_reach_a_file() {
    read_probes '({detail: "/etc/profile", fd: 1}, {detail: "pipe:[7]", fd: 1}, {detail: "/dev/pts/0", fd: 2},
        {detail: "fd=1", fd: 1}, {detail: "fd=9", fd: 9} | {event: "SUMMARY", type: "WRITE"} + .)'
    expect_effects '["write /etc/profile"]'
    expect_gaps '["unseen log:6"]'
}

test_changes_that_are_logged_one_by_one() {
    read_probes '{event: "SUMMARY", type: "CHDIR", detail: "/srv"}, {event: "FILE_DELETE", filepath: "a"},
        {event: "FILE_RENAME", filepath: "/b", filepath2: "/c"}'
    expect_effects '["delete /srv/a","rename /c"]'
}

test_each_kind_that_is_not_read_is_named_once() {
    read_probes '{event: "SUMMARY", type: "SIGNAL_SEND"}, {event: "NEW_KIND"}, {event: "NEW_KIND"}'
    expect_steps gap '.message | split("\"")[1]' '["SIGNAL_SEND","NEW_KIND"]'
}

run_tests
