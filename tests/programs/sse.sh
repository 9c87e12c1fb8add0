#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

read_with_requests() {
    expect_status 0 mcpsift steps --merge "$SAMPLES/requests.jsonl" log
}

test_every_line_end_of_the_standard() {
    for ending in '\n' '\r\n' '\r'; do
        printf '%s\n' ': hello' 'id: 1' 'data:' '' 'retry: 5' 'event:message' 'data: {"jsonrpc":"2.0",' \
            'data:"id":1,"result":{"content":[]}}' '' "data: $(reply 2)" |
            awk -v ORS="$ending" 1 >log
        read_with_requests
        expect_calls .outcome '["ok","ok","unanswered"]'
        expect_gaps '[]'
    done
}

test_headers_and_endpoints_never_reach_steps() {
    { printf 'HTTP/1.1 200 OK\r\nSet-Cookie: crumb\r\n\r\n' && cat "$SAMPLES/sse.txt"; } >log
    read_with_requests
    expect_calls .reply_at '["log:8","log:11","log:14"]'
    expect_no_text crumb out
    expect_no_text sessionId out
}

test_a_plain_reply_among_events() {
    printf '%s\n' "data: $(reply 1)" '' "$(reply 2)" "data: $(reply 3)" >log
    read_with_requests
    expect_calls .outcome '["ok","ok","ok"]'
}

test_a_cut_event_is_a_gap() {
    head -c -10 "$SAMPLES/sse.txt" >log
    read_with_requests
    expect_calls .outcome '["ok","tool_error","unanswered"]'
    expect_gaps '["truncated log:11"]'
}

run_tests
