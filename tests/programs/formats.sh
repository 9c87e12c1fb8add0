#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

TRANSCRIPTS=(jsonrpc.jsonl envelope.jsonl prefixed.log claude-desktop.log vscode.log
    claude-code.jsonl codex.jsonl har.har otlp.json python-sdk.log)
JSON_SAMPLES=(envelope.jsonl claude-code.jsonl codex.jsonl har.har otlp.json kavach.json
    auditable.jsonl agentsight.jsonl)

digest() {
    printf %s "$1" | sha256sum | cut -d ' ' -f 1
}

tool_calls() {
    jq -r 'select(.type == "call" and .tool) | "\(.tool) \(.outcome) \(.arguments_digest)"' out
}

the_conversation() {
    echo "find_book ok $(digest '{"limit":2,"title":"Les Misérables"}')"
    echo "renew_loan tool_error $(digest '{"loan":7}')"
    echo "burn_book protocol_error $(digest '{"shelf":"B2"}')"
}

# The steps of `log`, without what depends on how it was saved.
meaning() {
    mcpsift steps --pid 700 log | jq -cS 'del(.at, .reply_at, .sources, .lines, .result_size)'
}

test_every_transcript_gives_the_same_calls() {
    for sample in "${TRANSCRIPTS[@]}"; do
        cp "$SAMPLES/$sample" log
        read_as "${sample%.*}"
        expect_equal "$(the_conversation)" "$(tool_calls)"
        expect_gaps '[]'
    done

    expect_status 0 mcpsift steps --merge "$SAMPLES/requests.jsonl" "$SAMPLES/sse.txt"
    expect_equal "$(the_conversation)" "$(tool_calls)"
}

test_every_timed_format_gives_the_same_durations() {
    for sample in "${TRANSCRIPTS[@]:1}" kavach.json auditable.jsonl cursor.log mcp-remote.log; do
        expect_status 0 mcpsift steps "$SAMPLES/$sample"
        expect_calls 'select(.tool) | .duration' '[0.5,0.5,0.5]'
    done
}

test_no_transcript_of_a_lawful_conversation_raises_a_finding() {
    for sample in "${TRANSCRIPTS[@]}"; do
        expect_status 0 mcpsift check "$SAMPLES/$sample"
    done
}

test_every_timed_transcript_can_be_joined_with_a_system_log() {
    for sample in envelope.jsonl prefixed.log claude-desktop.log claude-code.jsonl codex.jsonl \
        har.har otlp.json kavach.json auditable.jsonl; do
        expect_status 0 mcpsift steps --merge --pid 700 "$SAMPLES/$sample" "$SAMPLES/agentsight.jsonl"
        expect_steps effect 'select(.op != "exec") | "\(.op) \(.tool)"' \
            '["read find_book","write renew_loan"]'
    done
}

test_the_samples_are_what_the_generator_writes() {
    cp "$SAMPLES/generate" .
    ./generate
    for sample in *.*; do
        cmp "$sample" "$SAMPLES/$sample"
    done
}

test_spacing_and_key_order_change_nothing() {
    local reversed='walk(if type == "object" then to_entries | reverse | from_entries else . end)'

    for sample in "${JSON_SAMPLES[@]}"; do
        cp "$SAMPLES/$sample" log
        wanted=$(meaning)
        for options in -S -ac; do
            jq "$options" "$reversed" "$SAMPLES/$sample" >log
            expect_equal "$wanted" "$(meaning)"
        done
    done
}

test_a_mark_a_title_and_crlf_change_nothing() {
    for sample in "${TRANSCRIPTS[@]:1}" kavach.json auditable.jsonl agentsight.jsonl; do
        cp "$SAMPLES/$sample" log
        wanted=$(meaning)
        { printf '\xef\xbb\xbf[Tuesday] the failing run\n\n' && cat "$SAMPLES/$sample"; } |
            sed 's/$/\r/' >log
        expect_equal "$wanted" "$(meaning)"
    done
}

test_numbers_as_strings_or_with_a_point_and_a_markdown_fence_change_nothing() {
    for sample in har.har otlp.json auditable.jsonl agentsight.jsonl; do
        cp "$SAMPLES/$sample" log
        wanted=$(meaning)
        {
            echo '```json'
            sed -E 's/"(time|duration_s|flags)":([0-9.]+)/"\1":"\2"/g; s/"(kind|pid|status)":([0-9]+)/&.0/g' \
                "$SAMPLES/$sample"
            echo '```'
        } >log
        expect_equal "$wanted" "$(meaning)"
    done
}

test_a_server_cannot_choose_the_format_of_its_transcript() {
    for sample in "${TRANSCRIPTS[@]:1}" kavach.json auditable.jsonl agentsight.jsonl auditd.log sse.txt \
        cursor.log mcp-remote.log; do
        { cat "$SAMPLES/jsonrpc.jsonl" && head -n 2 "$SAMPLES/$sample"; } >log
        read_as jsonrpc
    done
}

test_a_document_inside_a_result_does_not_decide_the_format() {
    for sample in har.har otlp.json kavach.json; do
        request 1 >log
        jq -c '{jsonrpc: "2.0", id: 1, result: {structuredContent: .}}' "$SAMPLES/$sample" >>log
        read_as jsonrpc
    done
}

test_a_log_longer_than_every_buffer_keeps_all_its_calls_in_order() {
    for sample in codex.jsonl har.har otlp.json; do
        "$SAMPLES/generate" "$sample" 1400 | mcpsift steps --digests-only >out
        expect_query true 'map(select(.type == "call") | .time - .call) | length == 4200 and min == max' out
    done
}

test_the_manual_has_a_section_for_every_format() {
    expect_status 2 mcpsift steps --from nothing "$SAMPLES/har.har"
    while read -r format _; do
        expect_text ".Ss $format" "$ROOT/man/mcpsift-formats.7"
    done < <(grep '^  [a-z]' err)
}

run_tests
