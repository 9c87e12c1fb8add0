# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# The client's longer conversations: tasks, lists, revisions, sessions and streams.
source "$(dirname "$0")/../support/capture.sh"

PATIENT=("$PYTHON" -IS "$DATA/capture/patient.py")

# play STATUS TASK OPTION...
play() {
    rm -rf run heard.jsonl
    echo "$2" >task.json
    expect_status "$1" mcpsift record -o run --settle 0 --task task.json "${@:3}"
}

heard() {
    jq -r .method heard.jsonl | xargs
}

expect_calls() {
    expect_query "$1" 'map(select(.type == "call" and .tool) | [.tool, .outcome, .error_type // empty])' \
        <(mcpsift steps run)
}

expect_write_breaks_the_hint() {
    expect_calls '[["survey","ok"]]'
    expect_status 1 mcpsift check --format json run
    expect_query '["read-only-wrote"]' 'map(select(.message | contains("survey.txt")).rule)' out
}

test_a_tool_that_requires_a_task_is_called_as_one_and_held_to_its_hints() {
    need_strace
    play 0 '{"steps":[{"call":"survey"}]}' --project . -- "${PATIENT[@]}"
    expect_equal surveyed "$(results run)"
    expect_write_breaks_the_hint
}

test_a_stateless_task_is_polled_and_given_its_input() {
    need_strace
    play 0 '{"replies":{"elicitation/create":{"action":"accept"}},"steps":[{"call":"survey"}]}' \
        --project . --protocol stateless -- "${PATIENT[@]}"
    expect_equal '{"name": "Ada", "age": 36}' "$(results run)"
    expect_write_breaks_the_hint
}

test_what_times_out_is_cancelled_and_does_not_pass() {
    play 1 '{"steps":[{"call":"hang","timeout":0.1}]}' --protocol-only -- "${PATIENT[@]}"
    expect_query true '(.[-2] | select(.params.name == "hang").id) == .[-1].params.requestId' heard.jsonl
    expect_calls '[["hang","cancelled"]]'

    play 1 '{"steps":[{"call":"survey","timeout":2}]}' --protocol-only --protocol stateless -- \
        "${PATIENT[@]}" stuck
    expect_text tasks/cancel heard.jsonl
    expect_calls '[["survey","cancelled"]]'
}

test_a_call_that_times_out_fails_the_recording_and_leaves_the_check_inconclusive() {
    play 1 '{"steps":[{"call":"echo"},{"call":"survey","timeout":1}]}' --protocol-only --protocol stateless -- \
        "${PATIENT[@]}" stuck
    expect_status 3 mcpsift check run
    expect_text 'did not end within 1 s' out
}

test_an_empty_cursor_is_followed_once() {
    for case in 'empty-cursor:early survey echo' 'one-page:early'; do
        rm -rf run
        mcpsift record -o run --protocol-only --list -- "${PATIENT[@]}" "${case%:*}" >draft 2>err
        expect_equal "${case#*:}" "$(jq -r '.steps[].call // empty' draft | xargs)"
        expect_status 0 mcpsift check run
    done
}

test_a_revision_that_the_server_offers_is_tried() {
    play 0 '{"steps":[{"call":"echo"}]}' --protocol-only -- "${PATIENT[@]}" old
    expect_query '["2025-11-25","2025-03-26"]' 'map(.params.protocolVersion // empty)' heard.jsonl
    play 1 '{"steps":[{"call":"echo"}]}' --protocol-only --protocol 2025-06-18 -- "${PATIENT[@]}" old
    expect_equal initialize "$(heard)"
}

test_a_changed_list_is_fetched_again_in_both_protocols() {
    for protocol in handshake stateless; do
        play 0 '{"steps":[{"call":"change"},{"call":"echo"}]}' --protocol-only --protocol $protocol -- \
            "${PATIENT[@]}"
        expect_text 'tools/call prompts/list tools/call' <(heard)
    done
    expect_equal notifications/cancelled "$(heard | awk '{print $NF}')"
}

test_a_form_keeps_the_defaults_that_the_task_does_not_change() {
    play 0 '{"replies":{"elicitation/create":{"action":"accept","content":{"age":7}}},"steps":[{"call":"form"}]}' \
        --protocol-only -- "${PATIENT[@]}"
    expect_equal '{"name": "Ada", "age": 7}' "$(results run)"
}

test_an_ended_session_is_begun_again() {
    need_http
    serve "${PATIENT[@]}" http sessions
    play 0 '{"steps":[{"call":"echo"},{"call":"echo"}]}' --url "$URL"
    expect_calls '[["echo","ok"],["echo","unanswered","HTTP 404"],["echo","ok"]]'
    expect_status 0 mcpsift check run
}

test_streams_are_resumed_from_their_last_event() {
    need_http
    serve "${PATIENT[@]}" http
    play 0 '{"steps":[{"call":"polled"},{"wait":1}]}' --url "$URL"
    expect_equal polled "$(results run)"
    [[ -e reopened ]] || fail "the listening stream was not opened again"
}

run_tests
