#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

meaning() {
    mcpsift steps --pid 700 log | jq -cS 'del(.at, .reply_at, .sources, .lines, .result_size)'
}

fenced() {
    printf '%s\n' 'It hangs, see the log:' '' '```text'
    cat
    printf '%s\n' '```' '' 'Any ideas?'
}

indented() {
    sed 's/^/    /'
}

quoted() {
    sed 's/^/> /; s/^> $/>/'
}

fenced_in_a_quoted_list() {
    fenced | indented | quoted
}

test_every_text_format_can_be_pasted() {
    for sample in "$SAMPLES"/*.{log,jsonl,json,har,txt} "$DATA/runs/leaky/run1.strace"; do
        cp "$sample" log
        wanted=$(meaning) || continue
        for paste in fenced indented quoted fenced_in_a_quoted_list; do
            "$paste" <"$sample" >log
            expect_equal "$sample $paste $wanted" "$sample $paste $(meaning)"
        done
    done
}

test_colours_and_no_break_spaces_in_a_clients_log_change_nothing() {
    for sample in cursor mcp-remote python-sdk vscode claude-desktop; do
        cp "$SAMPLES/$sample.log" log
        wanted=$(meaning)
        sed -i '3s/ /\xc2\xa0/; 4s/ /\xc2\xa0 /; 5s/.*/\x1b[1;32m&\x1b[0m/' log
        expect_equal "$wanted" "$(meaning)"
    done
}

test_lines_keep_their_numbers_and_stray_text_in_a_fence_stays_stray() {
    printf '%s\n' "$(request 1)" ready "$(reply 1)" | fenced >log
    read_as jsonrpc
    expect_gaps '["stray-text log:5"]'
}

test_a_fence_that_the_server_prints_hides_no_message() {
    printf '%s\n' '```' '```' "$(request 1)" ready "$(reply 1)" >log
    read_as jsonrpc
    expect_calls .outcome '["ok"]'
    expect_gaps '["stray-text log:4"]'
}

test_an_indented_block_still_ends_at_its_closing_brace() {
    printf '%s\n' "> $(request 1 | jq .)" "< $(reply 1 | jq .)" | indented >log
    read_as prefixed
    expect_calls .outcome '["ok"]'
    expect_gaps '[]'
}

test_a_line_longer_than_every_buffer() {
    { request 1 "$(printf '%0400000d' 0)" && echo && reply 1 && echo; } | fenced >log
    read_as jsonrpc
    expect_calls .outcome '["ok"]'
    expect_gaps '[]'
}

test_a_start_inside_a_message_blames_nobody() {
    for start in "$(request 1 | tail -c +30)" "$(request 1 | jq . | tail -n +4)"; do
        printf '%s\n' "$start" "$(request 2)" "$(reply 2)" >log
        read_as jsonrpc
        expect_calls .outcome '["ok"]'
        expect_gaps '["truncated log:1"]'
    done
}

test_a_log_that_only_quotes_messages_is_not_the_wire() {
    printf '%s\n' 'starting up' "the handler got $(request 1)" '{"level":30,"msg":"done"}' >log
    mcpsift check log >out || true
    expect_no_text stdout-pollution out
}

test_a_record_with_a_level_is_a_remark_unless_it_was_on_standard_output() {
    printf '%s\n' "{\"source\":\"client\",\"message\":$(request 1)}" \
        '{"source":"server","level":"info","message":"started"}' \
        '{"source":"stdout","level":"info","message":"ready"}' \
        "{\"source\":\"server\",\"message\":$(reply 1)}" >log
    read_as envelope
    expect_gaps '["stray-text log:3"]'
}

run_tests
