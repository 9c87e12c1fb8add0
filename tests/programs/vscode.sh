#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

entry() {
    echo "2026-09-21 14:13:20.000 $1"
}

test_the_server_has_its_label_and_local_times_are_not_guessed() {
    cp "$SAMPLES/vscode.log" log
    read_as vscode
    expect_query '[["library",null]]' 'map(select(.type == "call") | [.server, .time]) | unique' out
}

test_standard_error_cannot_forge_a_reply() {
    {
        entry "[debug] [editor -> server] $(request 1)"
        entry "[warning] [server stderr] [server -> editor] $(reply 1)"
    } >log
    read_as vscode
    expect_calls .outcome '["unanswered"]'
}

test_a_line_that_the_editor_could_not_parse_is_stray_text() {
    {
        entry "[debug] [editor -> server] $(request 1)"
        entry '[warning] Failed to parse message: "Building...\r\n"'
        entry '[warning] Failed to parse message: ""'
    } >log
    read_as vscode
    expect_steps gap '[.kind, .from, .payload]' '[["stray-text","server","Building..."]]'
}

test_an_excerpt_without_times_whose_last_line_is_cut() {
    printf '%s\n' "[editor -> server] $(request 1)" "[server -> editor] $(reply 1 | head -c -2)" >log
    read_as vscode
    expect_gaps '["truncated log:2"]'
}

test_a_log_at_the_info_level_says_how_to_get_messages() {
    entry "[info] Connection state: Running" >log
    expect_status 3 mcpsift steps log
    expect_text "Set Log Level" out
}

test_an_excerpt_without_messages_is_read() {
    entry '[warning] Failed to parse message: "ready\n"' >log
    mcpsift check log >out || true
    expect_text stdout-pollution out

    entry "[info] Waiting for server to respond to \`initialize\` request..." >log
    expect_status 3 mcpsift check log
}

test_a_long_label_is_cut() {
    { entry "[info] Starting server $(printf 'é%.0s' {1..300})" && entry "[debug] [editor -> server] $(request 1)"; } >log
    read_as vscode
    expect_calls '.server | length' '[128]'
}

run_tests
