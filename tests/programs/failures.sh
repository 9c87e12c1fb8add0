#!/usr/bin/env bash
# A failure says why, and a server's words never pass for ours.
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck disable=SC2119 # The arguments of `begin` and `end` are optional.
# shellcheck source=tests/support/capture.sh
. "$(dirname "$0")/../support/capture.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

FAILING=("$PYTHON" -IS "$DATA/capture/failing.py")

# fails_with TEXT: a run whose call says that. TEXT is the inside of a JSON string.
fails_with() {
    { begin && call 3 work '{}' "{\"isError\":true,\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}" \
        'outcome: "tool_error"' && end; } >log
}

# expect_reason REASON TEXT
expect_reason() {
    fails_with "$2"
    expect_valid 3 log
    expect_equal "$1" "$(jq -r '.calls[0].result.failure' out)"
    mcpsift show log >out
    expect_text "| $1" out
}

expect_no_job_command() {
    ! grep -E '^[[:space:]]*::[a-z]' "$@" || fail 'a line is a command to a CI runner'
}

test_the_reason_is_the_meaningful_part_of_an_error() {
    expect_reason 'The browser is not installed.' '### Error\nThe browser is not installed.\nRun the installer.'
    expect_reason 'Could not save: disk full' 'Could not save:\n\ndisk full\nmore'
    expect_reason 'KeyError: 3' 'Traceback (most recent call last):\n  File \"a.py\", line 1\n    f()\nKeyError: 3'
    expect_reason 'TypeError: x is null' 'TypeError: x is null\n    at f (/a.js:1:2)'
    expect_reason '1 validation error for Args city Field required' '1 validation error for Args\ncity\n  Field required'
    expect_reason 'no such plan' '{\"status\":404,\"error\":{\"message\":\"no such plan\"}}'
    expect_reason 'Error: note.0: Required; Too long' \
        'Error: [\n {\n  \"code\": \"invalid_type\",\n  \"path\": [\"note\", 0],\n  \"message\": \"Required\"\n },\n {\"message\": \"Too long\"}\n]'
    expect_reason 'The API said: no such plan' 'The API said: {\n  \"status\": 404,\n  \"message\": \"no such plan\"\n}'
    expect_reason 'There was a problem with the input. Give a URL.' \
        '**Input Error**\n\nThere was a problem with the input.\n\nGive a URL.\n\nThen try again.'
    expect_reason 'Error' 'Error'
}

test_the_whole_error_is_shown_only_with_all() {
    local format
    fails_with '### Error\nThe browser is not installed.\nRun the installer.'

    for format in text md html json; do
        expect_status 3 mcpsift report --format "$format" log
        expect_no_text 'Run the installer' out
        expect_status 3 mcpsift report --all --format "$format" log
        expect_text 'Run the installer' out
    done
    expect_valid 3 --all log
    mcpsift show --all log >out
    expect_text '| Run the installer.' out
}

test_a_crashed_server_has_its_last_words_in_every_tool() {
    local command
    expect_status 1 mcpsift record -o run --protocol-only --settle 0 --call work '{}' -- "${FAILING[@]}" crashes
    expect_text '| the index is damaged' err
    expect_no_job_command err

    for command in show check 'check --format '{json,sarif} 'report --format '{text,md,html,json,sarif}; do
        # shellcheck disable=SC2086 # several words
        mcpsift $command run >out || true
        expect_text 'the index is damaged' out
        expect_no_job_command out
    done
}

test_the_recorder_s_advice_is_printed() {
    local command
    { begin log 'manifest: {ending: {problem: "it ended", advice: ["Give it the module with --bind lib."]}}' && end; } >log

    for command in show check 'check --format sarif' 'report --format '{text,md,html,sarif}; do
        # shellcheck disable=SC2086 # several words
        mcpsift $command log >out || true
        expect_text 'Give it the module with' out
    done
    expect_valid 3 log
}

test_a_reply_after_the_time_out_is_too_late() {
    echo '{"steps": [{"call": "work", "timeout": 0.01}]}' >task.json
    expect_status 1 mcpsift record -o run --protocol-only --task task.json -- "${FAILING[@]}" is-slow
    expect_text "the step's \"timeout\" allows more" err

    expect_status 3 mcpsift report run
    expect_words 'The reply came too late' out
    expect_no_text 'and got ok' out
}

test_no_wrapping_lets_a_server_begin_a_line_with_a_command() {
    local words command
    words=$(printf '::error::%s ' {1..60})
    {
        begin log
        step server "\"server\":\"server\",\"name\":\"$words\""
        step tool "\"server\":\"server\",\"tool\":\"::error::t\",\"description\":\"$words\""
        call 3 ::error::t "{\"a\":\"$words\"}" '{}' "outcome: \"protocol_error\", error: {message: \"$words\n$words\"}"
        effect write "/etc/$words" 3
        step gap "\"kind\":\"stray-text\",\"message\":\"$words\",\"payload\":\"$words\""
        end
    } >log
    { begin other && call 3 work && end; } >other

    for command in 'show --all' check graph 'diff other' 'report --all --format '{text,md,html}; do
        # shellcheck disable=SC2086 # several words
        mcpsift $command log >out 2>err || [[ $? != 2 ]]
        expect_no_job_command out err
    done

    expect_status 0 mcpsift record -o works --list --protocol-only -- "${FAILING[@]}" works
    expect_text 'Works.\r::error::planted' err
}

run_tests
