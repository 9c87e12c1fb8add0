# shellcheck shell=bash source=tests/support/capture.sh
source "$(dirname "$0")/../support/capture.sh"

record() {
    rm -rf run
    mcpsift record -o run --settle 0 "$@"
}

test_json_and_event_stream_replies_in_both_protocols() {
    need_http
    for style in --enable=hang --sse; do
        serve mcpsift fixture --http 0 "$style"
        for protocol in handshake stateless; do
            record --url "$URL" --protocol $protocol --call sum_numbers '{"numbers":[2,3]}'
            expect_equal 5 "$(results run)"
        done
    done
}

test_a_stateless_server_is_found_over_http() {
    need_http
    serve mcpsift fixture --http 0 --stateless-only
    record --url "$URL" --call echo '{"text":"x"}'
    expect_equal x "$(results run)"
}

test_sessions_requests_and_broken_streams() {
    need_http
    serve "${MOCK[@]}" http
    record --url "$URL" --call ask '{"method":"ping"}' --call break '{"a":1}'
    expect_equal '{} {"a":1}' "$(results run | paste -sd ' ')"
    expect_query '[null,"s1"]' 'map(.["Mcp-Session-Id"]) | unique' requests.jsonl
    expect_query '["DELETE","2025-11-25"]' '.[-1] | [.verb, .["MCP-Protocol-Version"]]' requests.jsonl
}

test_a_stateless_request_is_mirrored_in_headers() {
    need_http
    serve "${MOCK[@]}" http
    record --url "$URL" --protocol stateless --call say '{"where":{"region":"Hello, 世界"}}'
    expect_query '["tools/call","say","=?base64?SGVsbG8sIOS4lueVjA==?="]' \
        'map(select(.["Mcp-Name"]))[0] | [.["Mcp-Method", "Mcp-Name", "Mcp-Param-Region"]]' requests.jsonl
}

test_http_failures_name_their_remedy() {
    need_http
    serve "${MOCK[@]}" http
    for case in '401 --header' '403 --header' '307 /mcp' '404 path' '405 path' '500 HTTP'; do
        expect_status 1 record --url "${URL%mcp}${case% *}" --call say '{}'
        expect_text "HTTP ${case% *}" err
        expect_text "${case#* }" err
    done
    expect_status 1 record --url "http://127.0.0.1:$(free_port)/" --call say '{}'
    expect_text 'connect' err
}

test_a_remote_server_is_inconclusive_and_its_credentials_are_not_stored() {
    need_http
    local token
    token=$(unique)
    serve "${MOCK[@]}" http
    echo "{\"mcpServers\":{\"far\":{\"url\":\"$URL?key=q$token\",\"headers\":{\"X-Pin\":\"4711\"}}}}" >mcp.json

    expect_status 3 mcpsift audit -o runs --settle 0 --config mcp.json -H "Authorization: Bearer $token" \
        --call job '{}'
    expect_query "[\"Bearer $token\",\"4711\"]" '.[0] | [.Authorization, .["X-Pin"]]' requests.jsonl
    expect_no_text "$token" runs
    expect_manifest '[true,["X-Pin","Authorization"]]' '.http | [.remote, .headers]' runs/run3

    expect_status 2 mcpsift audit -o again --url "$URL" --call say '{}'
    expect_text '--runs' err
}

test_a_server_that_is_started_is_traced_without_the_credentials() {
    need_http
    need_strace
    local port token
    port=$(free_port) token=$(unique)
    echo hello >note
    record --url "http://localhost:$port/mcp" -H "Authorization: Bearer $token" -H 'X-Pin: zq4711' \
        --call read_fixture '{"name":"note"}' -- mcpsift-fixture --http "$port"

    mcpsift steps run >found
    expect_query "[\"$PWD/note\"]" 'map(select(.op == "read" and .tool == "read_fixture").target)' found
    expect_text Authorization run/trace.strace
    expect_no_text "$token" run
    expect_no_text zq4711 run
}

test_a_port_that_is_taken_or_never_opened_is_named() {
    need_http
    serve mcpsift fixture --http 0
    expect_status 2 record --protocol-only --url "$URL" --list -- true
    expect_text 'already listens' err

    URL=http://127.0.0.1:$(free_port)/
    expect_status 3 record --protocol-only --url "$URL" --list -- true
    expect_text 'ended before it listened' err
    expect_status 3 record --protocol-only --url "$URL" --timeout 0.05 --list -- sleep 60
    expect_text 'nothing listened' err
}

test_the_proxy_records_another_clients_calls() {
    need_http
    serve "${MOCK[@]}" http
    serve mcpsift record -o proxied --url "$URL" --listen 0 -H 'X-Added: by the proxy'
    record --url "$URL" --call ask '{"method":"ping"}' --call break '{"a":1}'
    kill "$STARTED"
    wait "$STARTED"

    expect_equal '{} {"a":1}' "$(results proxied | paste -sd ' ')"
    expect_query '["by the proxy"]' 'map(.["X-Added"]) | unique' requests.jsonl
    expect_manifest '["proxy",true]' '[.mode, .complete]' proxied
}

test_the_proxy_traces_a_server_and_stores_no_credentials() {
    need_http
    need_strace
    local port token
    port=$(free_port) token=$(unique)
    echo hello >note
    serve mcpsift record -o proxied --url "http://127.0.0.1:$port/mcp" --listen 0 -- \
        mcpsift-fixture --http "$port"
    record --url "$URL" -H "Authorization: Bearer $token" --call read_fixture '{"name":"note"}'
    kill "$STARTED"
    wait "$STARTED"

    mcpsift steps proxied >found
    expect_query 1 'map(select(.op == "read" and .tool == "read_fixture")) | length' found
    expect_no_text "$token" proxied
}

test_the_proxy_says_when_the_server_is_gone() {
    need_http
    serve mcpsift record -o proxied --url "http://127.0.0.1:$(free_port)/mcp" --listen 0
    expect_status 1 record --url "$URL" --call say '{}'
    expect_text 'HTTP 502' err
}

test_the_proxy_records_messages_that_are_spelt_with_escapes() {
    need_http
    serve "${MOCK[@]}" http
    serve mcpsift record -o proxied --url "$URL" --listen 0 -H 'X-Empty:' -H 'User-Agent: the proxy'
    record --url "${URL%mcp}disguised" --call say '{"a":1}'
    kill "$STARTED"
    wait "$STARTED"

    expect_equal '{"a":1}' "$(results proxied)"
    expect_no_text '[1]' proxied/transcript.jsonl
    expect_query '[["","the proxy"]]' 'map([.["X-Empty", "User-Agent"]]) | unique' requests.jsonl
}

test_an_endless_reply_is_cut_off() {
    need_http
    serve "${MOCK[@]}" http
    expect_status 3 record --url "${URL%mcp}endless" --list
    expect_text 'the reply is larger than 128 MiB' err
}

test_the_proxy_says_why_it_cannot_start() {
    need_http
    serve mcpsift fixture --http 0
    expect_status 2 record --url "$URL" --listen 0 --protocol-only -- true
    expect_text 'already listens' err
    expect_status 2 record --url "$URL" --listen 70000
    expect_text 'not a port' err
    expect_status 2 record --url "$URL" --listen 0 --list
    expect_text 'takes no task' err
    expect_status 2 record --url "http://127.0.0.1:$(free_port)/" --listen 0 --protocol-only -- true
    expect_text 'ended before it listened' err
}

run_tests
