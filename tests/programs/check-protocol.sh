#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/check.sh
. "$ROOT/tests/support/check.sh"

test_each_kind_of_request_owes_a_reply() {
    { handshake; begin a; ask resources/read; ask prompts/get; ask ping; } >in
    expect_findings 'error tool-roundtrip 2, error resource-roundtrip 3, error prompt-roundtrip 4'
    expect_query '["in:4","desk","a",1790000000.004]' '.[0] | [.at, .server, .tool, .time]' out
}

test_a_missing_reply_may_be_the_clients_doing() {
    { handshake; begin a; send server '"id":"q","method":"elicitation/create"'; } >in
    expect_findings 'error tool-roundtrip 2'
    expect_text 'waiting for the client to answer elicitation/create' out
}

test_a_cancelled_call_owes_no_reply_and_may_get_a_late_one() {
    { handshake; begin a; notify client cancelled '{"requestId":2}'; later 40; answer; } >in
    expect_findings ''
}

test_a_trace_has_both_sides_with_a_log_of_requests_beside_it_too() {
    begin a | mcpsift steps >one-sided
    jq -c 'if .type == "run" then .format = "strace" | .formats = ["strace", "http"] else . end' one-sided >in
    expect_findings 'error tool-roundtrip 1'
    sed -i 's/"http"/"jsonrpc"/' in
    expect_findings 'note tool-roundtrip 1, inconclusive handshake -'
}

test_a_log_that_is_cut_or_one_sided_proves_no_missing_reply() {
    begin a >in
    expect_findings 'note tool-roundtrip 1, inconclusive handshake -'

    { handshake; begin a; answer | head -c 70; } >in
    expect_findings 'note tool-roundtrip 2, inconclusive unseen -'

    { handshake; begin a; notify server progress; } >whole
    mcpsift steps whole | grep -v '"unanswered"\|"type":"end"' >in
    expect_findings 'unchecked - 2, inconclusive cut -'
}

test_a_slow_call_is_reported_even_if_the_client_gives_up() {
    {
        handshake
        begin quick; later 29; answer
        begin slow; later 31; answer
        begin hung; later 60; notify client cancelled "{\"requestId\":$id}"
    } >in
    expect_findings 'warning tool-timeout 3, warning tool-timeout 4'
    expect_text 'took 31.001 s' out
    expect_no_text waiting out
}

test_a_timeout_says_how_long_the_server_waited_for_the_client() {
    {
        handshake; begin a; later 5
        send server '"id":"q","method":"elicitation/create"'; later 40
        send client '"id":"q","result":{"action":"accept"}'
        answer
    } >in
    expect_findings 'warning tool-timeout 2'
    expect_text 'For 40 s of that the server was waiting for the client' out
}

test_fan_out_counts_different_calls_fed_by_one_result() {
    local ids number
    ids=$(printf '"doc-7f3a9c%02d",' {1..12})
    { handshake; call search '' "$(data "{\"hits\":[${ids%,}]}")"; } >start

    { cat start; for _ in {1..12}; do call status '{"id":"doc-7f3a9c01"}'; done; } >in
    expect_findings ''

    { cat start; for number in {01..10}; do call get "{\"id\":\"doc-7f3a9c$number\"}"; done; } >in
    expect_findings ''

    for number in 11 12; do call get "{\"id\":\"doc-7f3a9c$number\"}"; done >>in
    expect_findings 'warning fan-out 2'

    mcpsift steps in | jq -c 'if .type == "run" then .manifest.task.steps = [{made_up: true}] else . end' >audited
    mv audited in
    expect_findings ''
}

crowd() {
    local number first=$((id + 1))
    for ((number = 0; number < $1; number++)); do begin a; done
    for ((number = first; number <= id; number++)); do answer '' "$number"; done
}

test_concurrency_is_reported_once_for_each_crowd() {
    { handshake; crowd 5; crowd 8; crowd 6; } >in
    expect_findings 'warning concurrency 12, warning concurrency 20'
}

test_concurrency_is_measured_in_a_log_of_finished_calls() {
    local number
    for number in {1..6}; do
        printf '{"type":"call","run":"r","call":%d,"method":"tools/call","tool":"a","arguments":{},"result":{},' "$number"
        printf '"outcome":"ok","in_flight":1,"time":%d,"duration":9}\n' "$number"
    done >calls
    echo '{"type":"end","run":"r"}' >>calls
    { echo '{"type":"run","run":"r","version":1}'; cat calls; } >in
    expect_findings 'warning concurrency 6'

    sed -i 's/"duration":9/"duration":5/' in
    expect_findings ''

    { echo '{"type":"run","run":"r","version":1,"format":"claude-code"}'; sed 's/:9}/:31}/' calls; } >in
    expect_status 0 mcpsift check in
    expect_text '7 notes' out
}

test_faults_in_messages_name_their_rule() {
    {
        handshake
        begin a '{"p":1,"p":2}'; answer '{"content":[],"n":NaN}'
        begin a; answer '' "\"$id\""
        begin a; send server "\"id\":$id,\"result\":{},\"error\":{\"code\":1}"
        begin a; id=$((id - 1)); begin b; answer; answer; answer
    } >in
    expect_findings "warning duplicate-key -, error invalid-message -, error id-type-mismatch -, \
error invalid-message -, error duplicate-id -, error orphan-reply -"
}

test_text_on_the_wire_is_pollution_but_a_title_may_not_be() {
    { handshake; call a; } | jq -c .message >clean
    sed '4a Connected to the database' clean >in
    expect_findings 'error stdout-pollution -'

    { echo 'Session of Tuesday'; cat clean; } >in
    expect_status 0 mcpsift check in
}

test_a_recording_may_begin_in_the_middle_of_a_call() {
    id=40
    { answer; call a; } >in
    expect_findings 'note orphan-reply -'

    { call a; answer; } >in
    expect_findings 'error orphan-reply -'
}

test_an_id_may_come_again_after_a_restart_or_without_sessions() {
    { handshake; call a; id=0; handshake; call a; } >in
    expect_findings ''

    { id=1; call a; } >>in
    expect_findings 'note duplicate-id 5'

    local stateless='{"name":"a","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}'
    { id=0; ask tools/call "$stateless"; answer; id=0; ask tools/call "$stateless"; answer; handshake; } >in
    expect_findings ''
}

test_requests_wait_for_the_handshake() {
    local greeting='{"protocolVersion":"2025-11-25"}'

    { ask ping; answer '{}'; handshake; } >in
    expect_findings ''

    { id=0; call a; handshake; } >in
    expect_findings 'warning handshake-order 1'

    { id=0; ask initialize; ask tools/list; answer "$greeting" 1; answer '{}'; } >in
    expect_findings 'warning handshake-order 2'

    {
        ask initialize; answer "$greeting"
        send server '"id":"r","method":"roots/list"'; send client '"id":"r","result":{"roots":[]}'
        notify client initialized
    } >in
    expect_findings 'warning handshake-order 2'

    { ask initialize; answer "$greeting"; call a; } >in
    expect_findings 'note handshake-order 2'
}

test_a_late_recording_with_a_restart_is_no_fault() {
    { id=57; call a; id=0; handshake; } >in
    expect_findings 'note handshake-order 1'

    { id=0; call a; later 600; handshake; } >in
    expect_findings 'note handshake-order 1'
}

test_a_trace_from_the_launch_shows_that_there_was_no_handshake() {
    cat >in <<'END'
7 1790000000.000001 execve("/usr/bin/desk", ["desk"], 0x7ffc /* 1 var */) = 0
7 1790000000.000002 read(0<pipe:[1]>, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"a\"}}\n", 99) = 69
7 1790000000.000003 write(1<pipe:[2]>, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n", 37) = 37
END
    expect_findings 'warning handshake-order 1'

    sed -i 1d in
    mcpsift check --format json in >out || true
    expect_no_text handshake-order out
}

test_requests_followed_by_replies_say_nothing_about_order() {
    { handshake; crowd 7; } >timed
    jq -cs 'sort_by(.direction)[].message' timed >in
    expect_findings ''
}

test_batches_depend_on_the_revision() {
    local revision wanted
    for revision in 2024-11-05 2025-03-26 2025-06-18; do
        { handshake "$revision"; { call a; call b; } | jq -c '.message |= [.]'; } >in
        wanted=''
        [[ $revision == 2025-06-18 ]] && wanted='error batch-forbidden 2'
        [[ $revision == 2024-11-05 ]] && wanted='note batch-forbidden 2'
        expect_findings "$wanted"
    done

    handshake 2025-03-26 | jq -c '.message |= [.]' >in
    expect_findings 'error batch-forbidden 1'

    { ask ping '{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}'; answer '{}'; } | jq -c '.message |= [.]' >in
    expect_findings 'error batch-forbidden 1'
}

test_a_cut_excuses_only_its_own_server() {
    { handshake; ask initialize; answer '{}'; notify client initialized; begin a; server=other; handshake; begin b; } >raw
    mcpsift steps raw | jq -c 'if .tool == "a" and .type == "call" then {type:"gap",run,kind:"truncated",server:"other"}, . else . end' >in
    expect_findings 'error tool-roundtrip 3, note tool-roundtrip 5'
}

test_a_request_may_be_lost_in_a_cut() {
    { handshake; begin a | cut -c 1-90; answer '' 9; } >in
    expect_findings 'note orphan-reply -, inconclusive unseen -'
}

test_pings_and_overlapping_questions_are_not_counted_twice_as_waiting() {
    {
        handshake; begin a
        send server '"id":"p","method":"ping"'; later 10; send client '"id":"p","result":{}'
        send server '"id":"q","method":"roots/list"'; send server '"id":"r","method":"roots/list"'; later 25
        send client '"id":"q","result":{}'; send client '"id":"r","result":{}'
        answer
    } >in
    expect_findings 'warning tool-timeout 2'
    expect_text 'For 25 s of that' out
}

test_a_wait_for_the_client_is_named_however_it_ends() {
    local question='"id":"q","method":"roots/list"'
    local waited='For 40 s of that the server was waiting for the client to answer roots/list.'

    { handshake; begin a; send server "$question"; later 40; notify server cancelled '{"requestId":"q"}'; later 9; answer; } >in
    expect_findings 'warning tool-timeout 2'
    expect_text "$waited" out

    { handshake; begin a; send server "$question"; later 40; answer; } >in
    expect_findings 'warning tool-timeout 2'
    expect_text "$waited" out

    { handshake; begin a; send server "$question"; } >in
    expect_status 1 mcpsift check in
    expect_text 'still waiting for the client to answer roots/list.' out
}

# taken PROGRAM BYTES...: a trace in which a child that runs PROGRAM reads these pieces of a request.
taken() {
    local piece
    echo '7 execve("/usr/bin/desk", ["desk"], 0x7ffc /* 1 var */) = 0'
    printf '%s\n' '7 read(0<pipe:[1]>, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n", 99) = 41'
    printf '%s\n' '7 write(1<pipe:[2]>, "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n", 37) = 37'
    echo '7 vfork() = 8'
    echo "8 execve(\"/usr/bin/$1\", [\"$1\"], 0x7ffc /* 1 var */) = 0"
    for piece in "${@:2}"; do
        echo "8 read(0<pipe:[1]>, \"${piece//\"/\\\"}\", 99) = $(printf '%b' "$piece" | wc -c)"
    done
}

test_a_child_that_took_a_request_is_named() {
    local start='{"jsonrpc":"2.0","id":2,' rest='"method":"tools/call","params":{"name":"a"}}\n'
    local cause="The child head shares the server's standard input"

    taken head "$start$rest" >in
    expect_status 1 mcpsift check in
    expect_text "$cause" out

    taken head "$start" "$rest" >in
    expect_status 1 mcpsift check in
    expect_text "$cause" out
    mcpsift steps in >out
    expect_query 1 'map(select(.kind == "taken-input")) | length' out

    taken head "$start$rest" '{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}\n' >in
    expect_status 1 mcpsift check in
    expect_text "$cause" out

    taken desk "$start$rest" >in
    expect_status 1 mcpsift check in
    expect_no_text 'The child' out
}

test_an_error_that_is_returned_as_a_success_is_a_note() {
    local words
    for words in "Error: KeyError: 'TEAM'" 'Error fetching the page: timed out' 'ValueError: no such city' \
        'Failed to connect' '❌ Error: no key' '[ERROR] no key' '### Error\nNo browser' \
        'Traceback (most recent call last):\n  File a\n    f()\n  File b\n    g()\nKeyError: 3' \
        '{\"success\":false,\"message\":\"no key\"}'; do
        call a '{}' "$(text "$words")" >in
        expect_findings 'note hidden-refusal 1'
    done

    for words in 'Error page shows the old logo\nExport is slow' 'Errors: 0' 'No error: all is well' \
        'Error: a\nInfo: b\nInfo: c\nInfo: d\nInfo: e' '{\"success\":true,\"message\":\"Error: none\"}' ''; do
        call a '{}' "$(text "$words")" >in
        expect_findings ''
    done

    call echo '{"text":"Error: as typed"}' "$(text 'Error: as typed')" >in
    expect_findings ''
}

test_an_unknown_revision_is_the_servers_fault_unless_the_client_asked_for_it() {
    handshake 2031-01-01 >in
    expect_findings 'warning unknown-revision 1'

    { ask initialize '{"protocolVersion":"2031-01-01"}'; answer '{"protocolVersion":"2031-01-01"}'; } >in
    expect_findings 'note unknown-revision 1'
}

test_a_call_that_http_turned_down_says_so() {
    local status
    for status in '401 note' '404 note' '500 error'; do
        {
            handshake
            begin a | jq -c '.exchange = 7'
            echo "{\"direction\":\"server\",\"server\":\"desk\",\"exchange\":7,\"status\":${status% *}}"
        } >in
        expect_findings "${status#* } tool-roundtrip 2"
        expect_text "HTTP ${status% *}" out
    done
}

run_tests
