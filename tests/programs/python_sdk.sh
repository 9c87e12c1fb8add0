#!/usr/bin/env bash
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

entries() {
    printf 'DEBUG:mcp:%s\n' "$@" >log
    read_as python-sdk
}

sent() {
    echo "Sending client message: root=JSONRPCRequest(method='${2:-ping}', params=None, jsonrpc='2.0', id=$1)"
}

received() {
    echo "SSE message: root=JSONRPCResponse(jsonrpc='2.0', id=$1, result={})"
}

test_whatever_python_prints_is_read_back() {
    python3 - <<'END'
import json
value = {"text": "it's \"é\" \\ \n\x01\u200b\U000e0041😀 id=None)", "list": [1.5e-07, None, -3, True, {}, []]}
json.dump(value, open("wanted", "w"))
with open("log", "w", encoding="utf-8") as log:
    fields = ["jsonrpc='2.0'", "id=1", "method='tools/call'", f"params={dict(name='a', arguments=value)!r}"]
    print(f"Sending client message: SessionMessage(message=JSONRPCRequest({', '.join(fields)}), metadata=<x>)", file=log)
    print("Received server message: jsonrpc='2.0' id=1 result={'content': []}", file=log)
END
    read_as python-sdk
    expect_calls '[.arguments, .outcome]' "$(jq -c '[[., "ok"]]' wanted)"
}

test_a_server_logs_each_message_several_times() {
    entries "Received JSON: b'$(request 1 'caf\xc3\xa9')'" \
        "Validated client message: root=JSONRPCRequest(method='tools/call', params={'a': 'Received JSON: b'}, id=1)" \
        'Dispatching request of type CallToolRequest' 'Response sent' \
        "Sending message via SSE: SessionMessage(message=JSONRPCMessage(root=JSONRPCResponse(jsonrpc='2.0', id=1, result={'content': []})))" \
        "chunk: b'event: message\\r\\ndata: $(reply 1)\\r\\n\\r\\n'" "$(sent 1)"
    expect_calls '[.tool, .outcome]' '[["café","ok"]]'
    expect_gaps '[]'
}

test_a_server_that_logs_no_requests() {
    local failure='{"jsonrpc":"2.0","id":1,"result":{"content":[],"isError":true}}'
    local call='Dispatching request of type CallToolRequest'

    entries "$call" 'Response sent' "chunk: b'event: message\\r\\ndata: $failure\\r\\n\\r\\n'" \
        "$call" "$call" 'Response sent' "chunk: b'event: message\\r\\ndata: $failure\\r\\n\\r\\n'"
    expect_calls .outcome '["tool_error","answered","unanswered"]'
    expect_coverage protocol partial
}

test_sessions_that_share_the_log_do_not_clash() {
    entries "$(sent 1)" "$(sent 1)" "$(received 1)" "$(received 1)"
    expect_calls .outcome '["ok","ok"]'
    expect_gaps '["unseen log:2"]'
}

test_replies_in_plain_json_are_a_gap() {
    entries "$(sent 0 initialize)" 'Negotiated protocol version: 2025-11-25'
    expect_gaps '["unseen log:2"]'
}

test_a_cut_line_keeps_its_start() {
    entries "Sending client message: root=JSONRPCRequest(id=1, method='tools/call', params={'name': 'a', 'b': 'lo"
    expect_calls .tool '["a"]'
    expect_gaps '["truncated log:1"]'
}

test_a_stdio_clients_complaint_is_stray_text() {
    entries "$(sent 1)" 'Failed to parse JSONRPC message from server'
    expect_gaps '["stray-text log:2"]'
}

test_lines_that_rich_has_wrapped() {
    cat >log <<'END'
[09/21/26 14:13:20] DEBUG    Received JSON:                   sse.py:256
                             b'{"method":"tools/call","params
                             ":{"name":"a","arguments":{"b":"
                             two
                             words"}},"jsonrpc":"2.0","id":1}
                             '
                    DEBUG    Sending message via SSE:         sse.py:180
                             SessionMessage(message=JSONRPCMe
                             ssage(root=JSONRPCResponse(jsonr
                             pc='2.0', id=1,
                             result={'content': []})))
END
    read_as python-sdk
    expect_calls '[.arguments.b, .outcome]' '[["two words","ok"]]'
}

run_tests
