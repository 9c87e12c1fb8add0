#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

# exchange SECOND MILLISECONDS URL POSTED STATUS BODY [FILTER]: one entry, changed by a jq filter.
exchange() {
    jq -cn --arg start "2026-09-21T14:13:$1Z" --argjson time "$2" --arg url "$3" --arg posted "$4" \
        --argjson status "$5" --arg body "$6" \
        '{startedDateTime: $start, $time, request: {$url, postData: {text: $posted}},
          response: {$status, content: {text: $body}}} | '"${7:-.}"
}

archive() {
    jq -s '{log: {pages: [{id: "p"}], entries: .}}' >log
    read_as har
}

events() {
    printf 'data: %s\n\n' "$@"
}

test_overlapping_calls_are_in_flight_together() {
    {
        exchange 11 1000 http://h/mcp "$(request 2 quick)" 200 "$(reply 2)"
        exchange 10 5000 http://h/mcp "$(request 1 slow)" 200 "$(reply 1 | base64 -w 0)" \
            '.response.content.encoding = "base64"'
    } | archive
    expect_calls '[.tool, .duration, .in_flight]' '[["slow",5,1],["quick",1,2]]'
}

test_credentials_never_reach_steps() {
    local url='https://me:hush1@h:8443/s/hush2/mcp?key=hush3#hush4'
    local headers='.request.headers = [{name: "Authorization", value: "hush5"}, {name: "mcp-session-id", value: "hush6"}]'

    {
        exchange 10 1 "$url" "$(request 1)" 200 "$(reply 1)" "$headers"
        exchange 11 1 "$url" "$(request 2)" 401 'bad token hush7' "$headers"
        exchange 12 1 https://h/token 'secret=hush8' 200 '{"access_token":"hush9"}'
        exchange 13 1 "$url" "$(request 3)" 200 "$(reply 3)" "$headers"
    } | archive
    expect_calls .server '["h:8443","h:8443","h:8443"]'
    expect_no_text hush out

    jq -c . log | sed 's/"status":401/"status":?/' >damaged
    expect_status 0 mcpsift steps damaged
    expect_steps gap .kind '["not-understood"]'
    expect_steps call .id '[1,3]'
    expect_no_text hush out
}

test_sessions_and_endpoints_are_kept_apart() {
    {
        exchange 10 9000 http://h/a "$(request 1)" 200 "$(reply 1)" '.response.headers = [{name: "Mcp-Session-Id", value: "x"}]'
        exchange 11 1000 http://h/a "$(request 1)" 200 "$(reply 1)" '.request.headers = [{name: "Mcp-Session-Id", value: "y"}]'
        exchange 12 2000 http://h/b "$(request 1)" 200 "$(reply 1)"
    } | archive
    expect_calls '[.server, .duration]' '[["h",9],["h",1],["h#2",2]]'
    expect_gaps '[]'
}

test_the_older_transport_answers_on_another_stream_at_no_known_time() {
    {
        exchange 10 9000 http://h/sse "" 200 "$(printf 'event: endpoint\n' && events '/post/?s=1' "$(reply 1)" "$(reply 2)")"
        exchange 11 5 'http://h/post/?s=1' "$(request 1)" 202 Accepted
        exchange 12 5 'http://h/post/?s=1' "$(request 2)" 202 Accepted
    } | archive
    expect_calls '[.server, .outcome, .duration, .in_flight]' '[["h","ok",null,1],["h","ok",null,1]]'
    expect_gaps '[]'
}

test_a_long_stream_with_the_servers_own_request_has_no_orphans() {
    {
        jq -c '.log.entries[] | .request.url = "http://h/post" | .response = {status: 202}' <("$SAMPLES/generate" har.har 4)
        exchange 25 5 http://h/post '{"jsonrpc":"2.0","id":1,"result":{"roots":[]}}' 202 ""
        exchange 10 90000 http://h/sse "" 200 "$(
            printf 'event: endpoint\n'
            events /post '{"jsonrpc":"2.0","id":1,"method":"roots/list"}' '{"jsonrpc":"2.0","method":"notifications/message"}'
            for id in {1..12}; do events "$(reply "$id")"; done
        )"
    } | jq -c 'del(.request.headers)' | archive
    expect_query '[13,[["ok",1]]]' 'map(select(.type == "call") | [.outcome, .in_flight // 1]) | [length, unique]' out
    expect_steps notify .from '["server"]'
    expect_gaps '[]'
}

test_chromium_times_the_events_of_a_stream() {
    {
        exchange 10 9000 http://h/sse "" 200 "" "._eventSourceMessages = [
            {time: 1789999990.1, eventName: \"endpoint\", data: \"http://h/post?s=1\"},
            {time: 1789999991.5, eventName: \"message\", data: ($(reply 1) | tojson)}]"
        exchange 11 5 'http://h/post?s=1' "$(request 1)" 202 ""
    } | archive
    expect_calls '[.outcome, .duration]' '[["ok",0.5]]'
}

test_the_servers_own_request_inside_a_response() {
    {
        exchange 10 5000 http://h/mcp "$(request 1)" 200 \
            "$(events '{"jsonrpc":"2.0","id":1,"method":"roots/list"}' "$(reply 1)")"
        exchange 11 5 http://h/mcp '{"jsonrpc":"2.0","id":1,"result":{"roots":[]}}' 202 ""
    } | archive
    expect_calls '[.from, .outcome]' '[["client","ok"],["server","ok"]]'
}

test_failures_of_http_and_redirects() {
    {
        exchange 10 1 http://h/mcp "$(request 1)" 401 ""
        exchange 11 1 http://h/mcp "$(request 1)" 400 '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no session"}}'
        exchange 12 1 http://h/mcp "$(request 1)" 0 ""
        exchange 13 1 http://h/mcp "$(request 1)" 307 ""
        exchange 14 1 http://h/mcp/ "$(request 1)" 200 "$(reply 1)"
    } | archive
    expect_calls '[.outcome, .error_type]' \
        '[["unanswered","HTTP 401"],["protocol_error","-32000"],["unanswered","no HTTP response"],["ok",null]]'
    expect_gaps '[]'
}

test_a_missing_or_cut_body_lowers_the_coverage() {
    {
        exchange 10 1 http://h/mcp "$(request 1)" 200 ""
        exchange 11 1 http://h/mcp "$(request 2)" 200 "$(reply 2 | head -c -3)"
    } | archive
    expect_calls .outcome '["answered","unanswered"]'
    expect_steps gap .kind '["unseen","truncated"]'
    expect_coverage protocol partial
}

test_an_archive_without_bodies_or_with_an_unknown_date_says_so() {
    jq 'del(.log.entries[] | .request.postData, .response.content)' "$SAMPLES/har.har" >log
    expect_status 3 mcpsift steps log
    expect_text "with content" out

    sed '2s|2026-09-21T|21/09/2026 |' "$SAMPLES/har.har" >log
    read_as har
    expect_gaps '["not-understood log:2"]'
}

test_a_cut_archive_keeps_its_whole_entries() {
    head -n 3 "$SAMPLES/har.har" >log
    read_as har
    expect_calls .tool '["find_book","renew_loan"]'
    expect_steps gap .kind '["truncated"]'
}

STREAM='.response.content.mimeType = "text/event-stream"'

test_a_stream_that_chromium_read_with_fetch_has_no_times() {
    {
        exchange 10 9000 http://h/sse "" 200 "" "._eventSourceMessages = ([
            {eventName: \"endpoint\", data: \"/post?s=1\"}, {data: ($(reply 1), $(reply 2) | tojson)}] |
            map(.time = 1789999990.00008))"
        exchange 11 5 'http://h/post?s=1' "$(request 1)" 202 ""
        exchange 12 5 'http://h/post?s=1' "$(request 2)" 202 ""
    } | archive
    expect_calls '[.outcome, .duration, .in_flight]' '[["ok",null,1],["ok",null,1]]'
    expect_gaps '[]'
}

test_an_archive_that_lacks_the_answering_stream_says_so() {
    {
        exchange 10 9000 http://h/sse "" 200 "" "$STREAM"' | ._eventSourceMessages = [{eventName: "endpoint"}]'
        exchange 11 5 'http://h/post?s=1' "$(request 1)" 202 ""
    } | archive
    expect_steps gap .kind '["unseen"]'
    expect_coverage protocol partial
}

test_a_sessions_own_stream_is_missed_unless_it_was_empty() {
    local session='.request.headers = [{name: "Mcp-Session-Id", value: "x"}]'

    for case in '0 full' '90 partial' '-1 partial'; do
        {
            exchange 10 9000 http://h/mcp "" 200 "" "$STREAM | $session | .response.content.size = ${case% *}"
            exchange 11 5 http://h/mcp "$(request 1)" 200 "$(reply 1)" "$session"
        } | archive
        expect_coverage protocol "${case#* }"
    done
}

test_the_headers_of_a_stream_are_no_answer() {
    {
        exchange 10 2000 http://h/mcp "$(request 1)" 200 "" "$STREAM"
        exchange 11 5 http://h/mcp '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}' 202 ""
        exchange 13 5 http://h/mcp "$(request 2)" 200 "" "$STREAM | .response.content.size = -1"
        exchange 14 5 http://h/mcp "$(request 3)" 200 "" "$STREAM | .response.content.size = 90"
    } | archive
    expect_calls .outcome '["cancelled","unanswered","answered"]'
}

test_a_response_that_is_not_json_rpc_is_a_gap_and_a_page_that_quotes_it_is_nothing() {
    {
        exchange 10 5 http://h/docs "" 200 "$(events "$(reply 7)")" '.response.content.mimeType = "text/html"'
        exchange 11 5 http://h/mcp "$(request 1)" 200 '<p>Sign in, hush'
    } | archive
    expect_steps gap .kind '["not-understood"]'
    expect_no_text hush out
}

test_an_entry_past_the_limit_on_size_costs_no_other_even_on_one_line() {
    {
        printf '{"log":{"entries":[{"response":{"content":{"text":"\\"}]'
        head -c 129M /dev/zero | tr '\0' x
        printf '"}}},%s]}}' "$(exchange 10 5 http://h/mcp "$(request 1)" 200 "$(reply 1)")"
    } | mcpsift steps >out
    expect_gaps '["limit -:1"]'
    expect_text "128 MiB" out
    expect_calls .outcome '["ok"]'
    expect_coverage protocol partial
}

test_a_line_with_many_losses_is_counted_once() {
    { exchange 10 1 http://h/mcp "$(request 1)" 200 "" && exchange 11 1 http://h/mcp "$(request 2)" 200 ""; } |
        jq -cs '{log: {entries: .}}' >log
    read_as har
    expect_query '{"total":1,"not_understood":1}' last.lines out
}

test_a_reply_on_a_stream_whose_request_was_not_saved_is_an_orphan() {
    exchange 10 5 http://h/sse "" 200 "$(events "$(reply 1)" "$(reply 1)")" | archive
    expect_steps gap .kind '["orphan-reply","orphan-reply"]'
}

test_a_request_that_the_client_aborted_may_be_cancelled() {
    {
        exchange 10 2000 http://h/mcp "$(request 1)" 0 "" '.response._error = "net::ERR_ABORTED"'
        exchange 11 5 http://h/mcp '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}' 202 ""
    } | archive
    expect_calls .outcome '["cancelled"]'
}

test_batches_other_methods_and_a_failure_with_the_requests_id() {
    {
        exchange 10 5 /mcp "[$(request 1),$(request 2)]" 200 "[$(reply 1),$(reply 2)]"
        exchange 11 5 /mcp '{"jsonrpc":"2.0","id":3,"method":"resources/read","params":{"uri":"x:y"}}' 503 ""
        exchange 12 5 /mcp "$(request 4)" 400 '{"jsonrpc":"2.0","id":4,"error":{"code":-32602,"message":""}}' 'del(.time)'
        exchange 13 5 /mcp "$(request 5)" 200 "{not base64" '.response.content.encoding = "base64"'
    } | archive
    expect_calls '[.outcome, .params.uri]' \
        '[["ok",null],["ok",null],["unanswered","x:y"],["protocol_error",null],["unanswered",null]]'
}

test_past_the_limits_on_endpoints_and_waiting_replies_no_call_is_lost() {
    jq -cn '{startedDateTime: "2026-09-21T14:13:10Z", time: 1, request: {url: "http://h/sse"}, response: {status: 200,
        content: {text: ([range(16400) | "event: endpoint\ndata: /\(.)\n\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n\n"] | join(""))}}},
        {startedDateTime: "2026-09-21T14:13:09Z", request: {url: "http://h/16399",
         postData: {text: "{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"ping\"}"}},
         response: {status: 200, content: {text: "{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{}}"}}}' | archive
    expect_calls '[.server, .outcome]' '[["h","ok"]]'
}

test_other_text_in_a_requests_stream_is_a_gap_but_what_keeps_it_open_is_not() {
    exchange 10 5 http://h/mcp "$(request 1)" 200 $': alive\n\nid: 1\ndata:\n\nevent: ping\ndata: now\n\n' "$STREAM" | archive
    expect_gaps '[]'

    for body in 'Bad gateway' "$(events starting up "$(reply 1)")"; do
        exchange 10 5 http://h/mcp "$(request 1)" 200 "$body" "$STREAM" | archive
        expect_steps gap .kind '["not-understood"]'
    done
}

run_tests
