# shellcheck shell=bash source=tests/support/capture.sh
# record as a client: tasks, protocols and configuration files. None of it needs strace.
source "$(dirname "$0")/../support/capture.sh"

record() {
    rm -rf run
    mcpsift record -o run --protocol-only --settle 0 "$@"
}

methods() {
    jq -r 'select(.direction == "client_to_server").message.method // empty' run/transcript.jsonl | xargs
}

# expect_refusal TEXT OPTION...
expect_refusal() {
    expect_status 2 record "${@:2}"
    expect_text "$1" err
}

# expect_bad_step TEXT STEP
expect_bad_step() {
    printf '{"steps": [\n%s\n]}' "$2" >task.json
    expect_refusal "$1" --task task.json -- mcpsift-fixture
    expect_text 'task.json:2' err
}

test_a_task_uses_results_polls_and_expects_a_refusal() {
    expect_status 0 record --task "$DATA/capture/task.json" -- "${MOCK[@]}"
    results run >out
    # shellcheck disable=SC2016
    expect_text '{"id":7,"text":["job 7x ${x}"]}' out
    expect_text '{"action":"decline"}' out
    expect_no_text never run/transcript.jsonl
    expect_manifest '[1,2,1,1,1]' '[.task.steps[].ids | length]' run
    expect_manifest '["refused",true]' '.task.steps[-1] | [.outcome, .met]' run
    expect_manifest '{"name":"mock","version":"3"}' .versions.server run
}

test_a_task_saved_on_windows_is_the_same_task() {
    { printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' "$DATA/capture/task.json"; } >task.json
    record --task task.json -- "${MOCK[@]}"
    mv run first
    record --task "$DATA/capture/task.json" -- "${MOCK[@]}"
    expect_manifest "$(jq .task.digest first/manifest.json)" .task.digest run
}

test_the_schema_agrees_with_the_reader() {
    local validate=("$BIN/../tests/validate" "$ROOT/docs/task.schema.json")
    "${validate[@]}" "$DATA/capture/task.json"
    record --list -- "${MOCK[@]}" >draft.json
    "${validate[@]}" draft.json

    for step in '{}' '{"call":"a","wait":1}' '{"call":"a","expect":"fine"}' '{"cal":"a"}' \
        '{"wait":-1}' '{"call":"a","until":{"pointer":"x","in":[]}}' '{"call":"a","name":"a/b"}'; do
        echo "{\"steps\":[$step]}" >task.json
        expect_status 1 "${validate[@]}" task.json
        expect_status 2 record --task task.json -- mcpsift-fixture
    done
}

# shellcheck disable=SC2016
test_a_mistake_in_a_task_names_its_line() {
    expect_bad_step '"arguments"' '{"call":"a","argumnets":{}}'
    expect_bad_step 'did you mean "refused"' '{"call":"a","expect":["ok","refuse"]}'
    expect_bad_step 'is empty' '{"call":"a","expect":[]}'
    expect_bad_step '${later}' '{"call":"a","arguments":{"x":"${later/id}"},"name":"later"}'
    expect_bad_step 'is taken' '{"call":"a","name":"home"}'
    expect_refusal 'JSON object' --call echo hello -- mcpsift-fixture
    expect_refusal '$${' --call echo '{"text":"${HOME}"}' -- mcpsift-fixture
}

test_a_mistake_in_the_options_is_named() {
    expect_refusal 'name the server' --list
    expect_refusal 'only one of' --list --call echo '{}' -- true
    expect_refusal 'no such program' --list -- ./missing
    expect_refusal 'the project missing' --project missing --list -- true
    expect_refusal 'not a directory' --project "$DATA/capture/task.json" --list -- true
    expect_refusal 'not set here' --env NOT_SET_ANYWHERE --list -- true
    expect_refusal 'NAME=VALUE' --env =x --list -- true
    expect_refusal 'under 8 bytes' --secret PIN=1234 --list -- true
    expect_refusal 'needs --url' --header 'A: b' --list -- true
    expect_refusal 'Name: value' --header nonsense --list --url http://127.0.0.1:1/
    expect_refusal 'such as http' --url localhost:1 --list
    expect_refusal 'on localhost' --url http://server.invalid/ --list -- true
    expect_refusal 'needs --url' --listen 0 -- true
    expect_refusal 'give a task' --url http://127.0.0.1:1/
    expect_refusal 'entry in a --config' --server a --list -- true
    expect_status 2 mcpsift record --list -- true
    expect_text 'with -o' err
}

test_an_earlier_run_is_never_overwritten() {
    record --list -- mcpsift-fixture
    expect_status 2 mcpsift record -o run --protocol-only --list -- mcpsift-fixture
    expect_text 'already holds' err
}

# shellcheck disable=SC2016
test_each_run_has_a_unique_value() {
    record --call echo '{"text":"${unique}"}' -- mcpsift-fixture
    local first
    first=$(results run)
    expect_manifest "\"$first\"" .unique run
    record --call echo '{"text":"${unique}"}' -- mcpsift-fixture
    [[ $(results run) != "$first" ]]
}

test_resources_and_prompts_are_listed_read_and_got() {
    echo '{"steps":[{"read":"fixture://greeting"},{"prompt":"greet"}]}' >task.json
    expect_status 0 record --task task.json -- mcpsift-fixture
    expect_equal "initialize notifications/initialized tools/list resources/list resources/templates/list prompts/list \
resources/read prompts/get tools/list resources/list resources/templates/list prompts/list" "$(methods)"
}

test_the_project_is_the_root_and_unknown_requests_are_refused() {
    mkdir 'a b'
    record --project 'a b' --call ask '{"method":"roots/list"}' --call ask '{"method":"ping"}' \
        --call ask '{"method":"sampling/createMessage"}' -- "${MOCK[@]}"
    results run >out
    expect_query "[\"file://$PWD/a%20b\",{},-32601]" '[.[0].roots[0].uri, .[1], .[2].code]' out
    expect_query '{"roots":{}}' '.[0].message.params.capabilities' run/transcript.jsonl
}

test_a_stateless_server_is_given_the_input_that_it_asks_for() {
    expect_status 1 record --protocol stateless --project . --call ask '{"method":"roots/list"}' \
        --call ask '{"method":"elicitation/create"}' -- "${MOCK[@]}"
    expect_manifest '[["ok",2],["input_required",1]]' '[.task.steps[] | [.outcome, (.ids | length)]]' run
    expect_text kept <(results run)
}

test_the_client_falls_forward_to_the_stateless_protocol() {
    expect_status 0 record --call echo '{"text":"x"}' -- mcpsift-fixture --stateless-only
    [[ $(methods) == "initialize server/discover tools/list"* ]]
    expect_manifest '"mcpsift-fixture"' .versions.server.name run

    expect_status 1 record --protocol 2025-03-26 --call echo '{}' -- mcpsift-fixture --stateless-only
    expect_equal initialize "$(methods)"
    expect_status 1 record --call echo '{}' -- "${MOCK[@]}" unwilling
    expect_text 'refused server/discover: not today' err
}

test_changed_tools_are_listed_again() {
    record --call change '{}' -- "${MOCK[@]}"
    [[ $(methods) == *"tools/call tools/list tools/list" ]]
}

test_an_endless_list_is_cut_off() {
    expect_status 1 record --call say '{}' -- "${MOCK[@]}" endless
    expect_text 'more than 1000 pages' err
}

test_banners_and_retyped_ids_do_not_stop_the_client() {
    expect_status 0 record --call say '{}' -- "${MOCK[@]}" untidy
    expect_text 'banner ' run/transcript.jsonl
}

test_a_message_larger_than_a_pipe_goes_both_ways() {
    jq -n '{steps: [{call: "echo", arguments: {text: ("x" * 300000)}}]}' >task.json
    record --task task.json -- mcpsift-fixture
    expect_equal 300001 "$(results run | wc -c)"
}

# shellcheck disable=SC2016
test_steps_that_cannot_be_met_say_why() {
    echo '{"steps":[{"call":"job","name":"j","until":{"pointer":"/x","in":[1],"every":0,"attempts":2}},
        {"call":"say","arguments":{"a":"${j/missing}"}}, {"call":"say","expect":"refused"}]}' >task.json
    expect_status 1 record --task task.json -- "${MOCK[@]}"
    expect_text 'after 2 attempts' err
    expect_text 'has no ${j/missing}' err
    expect_text 'say: the outcome was ok' err
}

test_a_crash_is_shown_with_the_end_of_standard_error() {
    expect_status 1 record --call crash '{}' --call echo '{}' -- mcpsift-fixture --enable crash
    expect_text 'killed by SIGABRT' err
    expect_text 'crashing on purpose' err
    expect_manifest '["unanswered",null]' '[.task.steps[].outcome]' run
}

test_a_server_that_never_speaks_is_explained() {
    expect_status 3 record --list -- sh -c 'seq 100 >&2; exit 5'
    expect_text 'exit status was 5' err
    expect_manifest '"61"' '.ending.stderr_tail | split("\n")[0]' run
}

test_a_server_that_outlives_its_input_is_reported_and_killed() {
    local mark
    mark=$(unique)
    expect_status 0 record --call say '{}' -- "${MOCK[@]}" linger "$mark"
    expect_text 'outlived its input' err
    expect_manifest '[true,"SIGKILL"]' '.ending | [.outlived_input, .signal]' run
    none_runs "$mark"
}

test_list_prints_a_task_that_calls_nothing() {
    expect_status 0 record --list -- "${MOCK[@]}"
    expect_text 'Says it back.' err
    expect_text '(says read-only)' err
    expect_query '{"text":"sift","count":5,"mode":"fast","list":[false],"where":{"region":"sift"}}' \
        '.[0].steps[0].arguments | (.text, .where.region) |= .[:4]' out

    mv out task.json
    record --task task.json -- "${MOCK[@]}"
    expect_no_text tools/call run/transcript.jsonl
}

# shellcheck disable=SC2016
test_a_server_comes_from_an_editors_configuration() {
    mkdir .vscode
    cat >.vscode/mcp.json <<'END'
{ // a comment
  "servers": { /* and "another" */
    "one": {"command": "mcpsift", "cwd": "${workspaceFolder}",
            "args": ["record", "-o", "x", "--", "mcpsift-fixture", "--enable", "${TOOL:-hang}",],
            "env": {"WHERE": "a//b${/}${env:GIVEN}", "COUNT": 3, "API_KEY": "${input:key}"}},
    "two": {},
  },
}
END
    local key options=(--config .vscode/mcp.json --list)
    key=$(unique)
    expect_refusal 'from one, two' "${options[@]}"
    expect_refusal 'neither' "${options[@]}" --server two
    expect_refusal 'either --config' "${options[@]}" -- true
    GIVEN=c expect_refusal 'mcp.json:5: ${input:key} has no value' "${options[@]}" --server one

    GIVEN=c key=$key record "${options[@]}" --server one
    expect_manifest '["mcpsift-fixture","--enable","hang"]' .command run
    expect_manifest '[{"WHERE":"a//b/c","COUNT":"3"},["API_KEY"]]' '[.environment, .secrets.names]' run
    expect_no_text "$key" run

    echo '{}' >empty.json
    expect_refusal 'no "mcpServers"' --config empty.json --list
}

# shellcheck disable=SC2016
test_other_clients_configurations_are_read() {
    new_home
    cat >mcp.json <<'END'
{"context_servers": {"only": {
  "command": "/usr/bin/mcpsift-record", "headers": null,
  "args": ["--", "mcpsift-fixture"], /* two
  lines */ "env": {"A": "${userHome}${pathSeparator}${GIVEN} \" ${", "B": true, "C": null, "D": 1.5,
                   "E": "${workspaceFolder}", "GIVEN": "overridden"}}}}
END
    record --config mcp.json --env GIVEN=x --list >out 2>err
    expect_manifest "{\"GIVEN\":\"x\",\"A\":\"$HOME/x \\\" \${\",\"B\":\"true\",\"D\":\"1.5\",\"E\":\"$PWD\"}" \
        .environment run

    echo '{"mcp":{"servers":{"a":{"command":"mcpsift","args":["fixture"]}}}}' >mcp.json
    record --config mcp.json --list >out
    expect_manifest '["mcpsift","fixture"]' .command run
}

test_a_mistake_in_a_configuration_is_named() {
    local text entry
    while IFS='|' read -r text entry; do
        printf '{"mcpServers":{"a":%s}}' "$entry" >mcp.json
        expect_refusal "$text" --config mcp.json --list </dev/null
    done <<'END'
"args" must be an array|{"command":"true","args":"a b"}
"env" must be an object|{"command":"true","env":["A=1"]}
"args" must hold text|{"command":"true","args":[{}]}
such as http|{"httpUrl":"nowhere"}
mcp.json:1|{"command":"true" /* never closed
mcp.json:1|{"command": / "true
END
    expect_refusal 'No such file' --config missing.json --list
}

# shellcheck disable=SC2016
test_a_mistake_outside_the_steps_is_named() {
    local text task
    while IFS='|' read -r text task; do
        echo "$task" >task.json
        expect_refusal "$text" --task task.json -- true </dev/null
    done <<'END'
"steps"|{}
cannot be negative|{"steps":[],"settle":-0.5}
${x} is not|{"steps":[],"roots":["${x}"]}
${x} is not|{"steps":[],"replies":{"ping":"${x}"}}
${x} is not|{"steps":[{"read":"${x}","skip":false}]}
handshake|{"steps":[],"protocol":"handshak"}
"in"|{"steps":[{"call":"a","until":{"pointer":""}}]}
is empty|{"steps":[{"call":"a","name":"","until":{"pointer":"","in":[]}}]}
task.json:|{"steps":
END
    expect_refusal 'JSON object' --call echo '[]' -- true
}

test_replies_are_found_in_batches_and_among_other_text() {
    expect_status 1 record --call say '{}' --call shrug '{}' -- "${MOCK[@]}" batches
    expect_manifest '["ok","protocol_error"]' '[.task.steps[].outcome]' run
}

test_only_what_a_server_offers_is_listed() {
    record --protocol handshake --list -- "${MOCK[@]}" prompts >out
    expect_equal 'initialize notifications/initialized prompts/list' "$(methods)"
    record --protocol 2026-07-28 --list -- "${MOCK[@]}" resources >out
    expect_equal 'server/discover resources/list resources/templates/list' "$(methods)"
}

test_a_server_that_dies_while_it_lists_is_explained() {
    for kind in tools resources prompts; do
        expect_status 3 record --list -- "${MOCK[@]}" $kind $kind/list
        expect_text "$kind/list got no reply" err
    done
}

test_a_server_that_keeps_asking_for_input_is_given_up() {
    expect_status 1 record --protocol stateless --call insist '{}' -- "${MOCK[@]}"
    expect_manifest '["input_required",10]' '.task.steps[0] | [.outcome, (.ids | length)]' run
}

test_polling_ends_at_a_failure_and_a_task_at_an_expected_silence() {
    local until='"until":{"pointer":"/x","in":[1]}'
    echo "{\"steps\":[{\"read\":\"a://b\",$until},
        {\"call\":\"crash\",\"expect\":\"unanswered\",$until},{\"call\":\"echo\"}]}" >task.json
    expect_status 1 record --task task.json -- mcpsift-fixture --enable crash
    expect_text 'resources/read: the outcome was protocol_error' err
    expect_manifest '[[1,false],[1,true],[0,false]]' '[.task.steps[] | [(.ids | length), .met]]' run
}

test_an_interrupt_ends_polling_and_waiting() {
    for step in '{"call":"job","until":{"pointer":"/x","in":[1],"every":600}}' '{"call":"job"},{"wait":600}'; do
        rm -rf run
        echo "{\"steps\":[$step,{\"call\":\"say\"}]}" >task.json
        background mcpsift record -o run --protocol-only --task task.json -- "${MOCK[@]}"
        await grep -qs running run/transcript.jsonl
        kill "$STARTED"
        expect_status 1 wait "$STARTED"
        expect_manifest '["the recording was interrupted",[]]' '[.ending.problem, .task.steps[1].ids]' run
    done
}

test_long_lines_and_unfinished_ones_are_kept() {
    expect_status 3 record --list -- sh -c 'printf unfinished; head -c 3000000 /dev/zero | tr "\0" x >&2'
    expect_equal 3000000 "$(wc -c <run/stderr.txt)"
    expect_text '"message":"unfinished"' run/transcript.jsonl
    expect_manifest 4000 '.ending.stderr_tail | length' run
}

test_a_path_under_a_secret_name_is_no_secret_and_o_is_not_reproduced() {
    : >key.pem
    env -u HOME mcpsift record --output=run --protocol-only --list --env "PRIVATE_KEY=$PWD/key.pem" \
        -- mcpsift-fixture >out
    expect_manifest "[\"$PWD/key.pem\",null,\"--protocol-only\"]" \
        '[.environment.PRIVATE_KEY, .context.home, .reproduce[2]]' run
}

test_a_run_goes_in_an_empty_directory_but_not_under_a_file() {
    mkdir empty
    mcpsift record -o empty --protocol-only --list -- mcpsift-fixture >out
    expect_equal 700 "$(stat -c %a empty)"
    for mode in --list --settle=0; do
        expect_status 2 mcpsift record -o out/run --protocol-only $mode -- true
        expect_text 'Not a directory' err
    done
}

test_numbers_reach_the_server_digit_for_digit() {
    local numbers='{"text":"x","id":18446744073709551557,"ratio":0.10000000000000000001,"huge":1e400}'

    record --call echo "$numbers" -- mcpsift-fixture
    expect_text "$numbers" run/transcript.jsonl

    echo "{\"settle\":0.0,\"steps\":[{\"call\":\"echo\",\"arguments\":$numbers,\"timeout\":30.5}]}" >task.json
    record --task task.json -- mcpsift-fixture
    expect_text "$numbers" run/transcript.jsonl
}

run_tests
