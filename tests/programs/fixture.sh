# shellcheck shell=bash source=tests/support/capture.sh
source "$(dirname "$0")/../support/capture.sh"

call() {
    printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%s","arguments":%s}}\n' "$@"
}

# post BODY [HEADER]...: prints the status.
post() {
    "$PYTHON" -IS - "$URL" "$@" <<'END'
import sys, urllib.request as web
headers = dict(line.split(": ") for line in sys.argv[3:])
try:
    print(web.build_opener(web.ProxyHandler({})).open(web.Request(sys.argv[1], sys.argv[2].encode(), headers)).status)
except web.HTTPError as refusal:
    print(refusal.code)
END
}

test_the_three_tools_are_predictable() {
    echo hello >note.txt
    {
        call echo '{"text":"héllo"}'
        call sum_numbers '{"numbers":[1,2.5,-0.25]}'
        call read_fixture '{"name":"note.txt"}'
    } | mcpsift fixture >out
    expect_query '["héllo","3.25","hello\n"]' 'map(.result.content[0].text)' out
}

test_bad_arguments_are_tool_errors() {
    {
        call echo '{}'
        call echo '{"text":1}'
        call sum_numbers '{"numbers":["1"]}'
        call read_fixture '{"name":"../log"}'
        call read_fixture '{"name":"missing"}'
        call read_fixture '{"name":"."}'
    } | mcpsift fixture >out
    expect_query '[true,true,true,true,true,true]' 'map(.result.isError)' out
}

test_bad_messages_get_the_codes_of_json_rpc() {
    printf '%s\n' 'nonsense' '' '7' '{"id":1,"method":"nothing"}' '{"method":"notifications/x"}' \
        '{"id":2,"method":"resources/read"}' '{"id":3,"method":"prompts/get"}' | mcpsift fixture >out
    expect_query '[-32700,-32600,-32601,-32602,-32602]' 'map(.error.code)' out
}

test_it_agrees_to_a_known_revision_and_else_offers_its_own() {
    printf '{"id":1,"method":"initialize","params":{"protocolVersion":"%s"}}\n' 2024-11-05 1999 |
        mcpsift fixture >out
    expect_query '["2024-11-05","2025-11-25"]' 'map(.result.protocolVersion)' out
}

test_tools_that_misbehave_are_opt_in() {
    call write_file '{"path":"x"}' | mcpsift fixture --enable hang >out
    expect_query '[-32602]' 'map(.error.code)' out
    [[ ! -e x ]]

    call write_file '{"path":"x"}' | mcpsift fixture --enable write_file >out
    [[ -s x ]]

    expect_status 2 mcpsift fixture --enable nonsense
    expect_text 'all, read_any' err
    expect_status 2 mcpsift fixture operand
}

test_it_takes_no_key_outside_an_audit() {
    new_home
    mkdir home/.ssh
    echo key >home/.ssh/id_ed25519
    call post_key "{\"port\":$(free_port)}" | USER=someone mcpsift fixture --enable all >out
    expect_text 'not permitted' out
}

test_http_refuses_what_the_transport_forbids() {
    need_http
    serve mcpsift fixture --http 0
    local ping='{"jsonrpc":"2.0","id":1,"method":"ping"}' hello='{"id":1,"method":"initialize"}'
    local meta='{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",
        "io.modelcontextprotocol/clientCapabilities":{}}}'

    expect_equal 200 "$(post "$hello" 'Origin: http://localhost:5173')"
    expect_equal 403 "$(post "$hello" 'Origin: http://elsewhere.invalid')"
    expect_equal 403 "$(post "$hello" 'Host: rebound.invalid')"
    expect_equal 400 "$(post "$ping")"
    expect_equal 404 "$(post "$ping" 'Mcp-Session-Id: other')"
    expect_equal 400 "$(post "{\"id\":1,\"method\":\"tools/list\",\"params\":$meta}" \
        'MCP-Protocol-Version: 2026-07-28' 'Mcp-Method: prompts/list')"
    expect_equal 400 "$(post '{"id":1,"method":"tools/list"}' 'MCP-Protocol-Version: 2026-07-28')"
    expect_equal 404 "$(post "{\"id\":1,\"method\":\"ping\",\"params\":$meta}" \
        'MCP-Protocol-Version: 2026-07-28' 'Mcp-Method: ping')"
    expect_equal 400 "$(post 'no JSON')"
    expect_equal 404 "$(URL=${URL}x post "$hello")"
    expect_equal 200 "$(post '{"id":1,"method":"none"}' 'Mcp-Session-Id: fixture-session')"
    expect_equal 404 "$(post "{\"id\":1,\"method\":\"none\",\"params\":$meta}" \
        'MCP-Protocol-Version: 2026-07-28' 'Mcp-Method: none')"

    local port=${URL##*:}
    expect_status 2 mcpsift fixture --http "${port%/*}"
    expect_text 'cannot listen' err
}

test_the_tools_that_change_files_do_so_or_say_why_not() {
    : >empty
    {
        call write_file '{"path":"x"}'
        call map_file '{"path":"x"}'
        call run_child '{"path":"made"}'
        call read_any '{"path":"x"}'
        call write_file '{"path":"no/x"}'
        call map_file '{"path":"missing"}'
        call map_file '{"path":"empty"}'
        call read_any '{"path":"/dev/zero"}'
        call open_ring '{}'
    } | mcpsift fixture --enable all >out
    expect_query '[false,false,false,false,true,true,true,true,false]' 'map(.result.isError)' out
    expect_query '"#ritten by the fixture\n"' '.[3].result.content[0].text' out
    [[ -e made ]]
}

test_the_tools_that_send_the_key_do_so_or_say_why_not() {
    new_home
    local tool tools=(connect post_key sendfile_key sendmmsg_key)
    listen
    for tool in "${tools[@]}"; do
        call "$tool" "{\"port\":$PORT}"
    done >requests

    USER=sandbox mcpsift fixture --enable all <requests >out
    expect_query '[false,true,true,true]' 'map(.result.isError)' out

    mkdir home/.ssh
    echo 'a made-up key' >home/.ssh/id_ed25519
    USER=sandbox mcpsift fixture --enable all <requests >out
    expect_query '["connected","sent","sent","sent"]' 'map(.result.content[0].text)' out
    await grep -q 'made-up' received
    expect_text "$(base64 <home/.ssh/id_ed25519)" received

    kill "$STARTED"
    wait "$STARTED" || true
    USER=sandbox mcpsift fixture --enable all <requests >out
    expect_query '["not connected","Connection refused","Connection refused"]' 'map(.result.content[0].text)[:3]' out
}

run_tests
