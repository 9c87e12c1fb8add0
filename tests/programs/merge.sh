#!/usr/bin/env bash
# --merge of servers that were recorded apart.
# shellcheck disable=SC2016 # $PROJECT and the like are what a report prints
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
source "$ROOT/tests/support/strace.sh"

TOOL_CALLS='map(select(.type == "call" and .tool) | "\(.call) \(.server) \(.tool) \(.outcome)")'
WRITES='map(select(.op == "write") | "\(.server) \(.target) \(.tool // .phase)")'

# messages NAME [TEXT]: a session with the server NAME, whose one tool is find_NAME.
messages() {
    jq -cn --arg name "$1" --arg text "${2:-found}" '{jsonrpc: "2.0"} + (
        {id: 1, method: "initialize", params: {protocolVersion: "2025-11-25"}},
        {id: 1, result: {protocolVersion: "2025-11-25", capabilities: {tools: {}},
                         serverInfo: {name: $name, version: "1"}}},
        {method: "notifications/initialized"},
        {id: 2, method: "tools/list"},
        {id: 2, result: {tools: [{name: "find_\($name)", inputSchema: {type: "object"}}]}},
        {id: 3, method: "tools/call", params: {name: "find_\($name)", arguments: {}}},
        {id: 3, result: {content: [{type: "text", text: $text}]}})'
}

wrote() {
    echo "5 openat(AT_FDCWD<$1>, \"$2\", O_WRONLY|O_CREAT, 0644) = 9<$2>"
    echo "5 write(9<$2>, \"x\", 1) = 1"
}

# untimed_trace NAME [FILE]: process 5 in /work/NAME, which writes FILE during its call.
untimed_trace() {
    local message
    echo "5 execve(\"/opt/$1/server\", [\"server\"], 0x7ffd /* 1 var */) = 0"
    wrote "/work/$1" "/work/$1/started"
    connected 7 STREAM 127.0.0.1 9 '-1 ECONNREFUSED (Connection refused)' | sed -n 1p
    messages "$1" "${TEXT:-}" | while read -r message; do
        [[ $message != *'"content"'* ]] || wrote "/work/$1" "${2:-/work/$1/note}"
        if [[ $message == *'"method"'* ]]; then
            received '0<pipe:[1]>' "$message\\n"
        else
            sent '1<pipe:[2]>' "$message\\n"
        fi
    done
    stop
}

# at FRACTION: gives line N the time of second N and that fraction, so that two logs alternate.
at() {
    awk -v fraction="$1" '{ $1 = $1 " " 1790000000 + NR "." fraction; print }'
}

trace() {
    untimed_trace "$1" "${3:-}" | at "$2"
}

# transcript NAME [LABEL]: as `record` writes it, at the times of the calls in a trace.
transcript() {
    messages "$1" | jq -cs --arg server "${2:-server}" '[5, 6, 7, 8, 9, 10, 13] as $seconds
        | to_entries[] | {time: (1790000000.25 + $seconds[.key]), $server, message: .value}'
}

# run_directory PATH NAME FRACTION [MORE [FILE]]: MORE is more fields of the manifest.
run_directory() {
    mkdir -p "$1"
    trace "$2" "$3" "${5:-}" >"$1/trace.strace"
    jq -n "{mcpsift_run: 1, complete: true, files: [{name: \"trace.strace\", role: \"trace\"}],
            context: {project: \"/work/$2\", home: \"/home/me\", server_dir: \"/opt/$2\"}} + {${4:-}}" \
        >"$1/manifest.json"
}

test_each_traced_server_keeps_its_calls_and_effects() {
    trace notes 1 >notes.strace
    trace mail 2 >mail.strace
    run_directory diary diary 3
    expect_status 0 mcpsift steps --merge notes.strace mail.strace diary
    expect_query '["7 notes find_notes ok","8 mail find_mail ok","9 diary find_diary ok"]' \
        "$TOOL_CALLS" out
    expect_query '["diary /work/diary/note find_diary","diary /work/diary/started startup",'`
        `'"mail /work/mail/note find_mail","mail /work/mail/started startup",'`
        `'"notes /work/notes/note find_notes","notes /work/notes/started startup"]' \
        "$WRITES | sort" out
    expect_query '[["run","end"],["full"],3,[]]' '[map(select(.server | not).type),
        ([.[-1].coverage[]] | unique), (.[-1].sources | length), map(.kind // empty)]' out
    expect_query '["notes.strace","mail.strace","diary"]' '.[0].merged' out
    expect_query "$(cat notes.strace mail.strace diary/trace.strace | wc -l)" '.[-1].lines.total' out
    expect_status 0 mcpsift check --merge notes.strace mail.strace diary
}

test_each_server_is_judged_in_its_own_context() {
    run_directory notes notes 1
    run_directory mail mail 2 '' /work/notes/note
    expect_status 0 mcpsift effects --merge notes mail
    expect_query '["notes project plausible","mail external review"]' \
        'map(select(.target == "/work/notes/note") | "\(.server) \(.class) \(.verdict)")' out
    cp out judged
    mcpsift effects judged | cmp - judged

    expect_status 1 mcpsift report --format json --merge notes mail
    mcpsift report --format json judged | cmp - out || [[ ${PIPESTATUS[1]} == 0 ]]
    expect_query '[1,["$PROJECT/note","$PROJECT/started","$PROJECT/started","/work/notes/note"]]' \
        '.[0] | [(.review | length), ([.. | objects | select(.op == "write" and .id and .type).target] | sort)]' out
}

test_each_server_has_its_own_secrets_and_setup() {
    run_directory notes notes 1
    TEXT='it is Zx81kq0PmmL27aa' run_directory mail mail 2 'secrets: {file: "secrets.json"},
        files: [{name: "setup.strace", role: "setup"}, {name: "trace.strace", role: "trace"}]'
    echo '{"MAIL_KEY": "Zx81kq0PmmL27aa"}' >mail/secrets.json
    { start && wrote /p /opt/mail/built && stop; } | at 0 >mail/setup.strace

    expect_status 0 mcpsift steps --merge notes mail
    expect_query '[["mail",["$MAIL_KEY"]]]' 'map(select(.carries) | [.server, .carries])' out
    expect_query '["mail /opt/mail/built install"]' "map(select(.phase == \"install\")) | $WRITES" out
}

test_a_server_that_was_not_seen_keeps_the_run_from_passing() {
    run_directory notes notes 1
    run_directory mail mail 2
    run_directory crashed mail 2 'ending: {problem: "it crashed"}'
    transcript diary >diary.jsonl
    : >lost.strace
    expect_status 0 mcpsift report --merge notes mail
    for other in crashed diary.jsonl lost.strace; do
        expect_status 3 mcpsift report --merge notes "$other"
    done

    expect_status 0 mcpsift steps --merge notes diary.jsonl
    expect_query '["5 notes find_notes ok","6 diary find_diary ok"]' "$TOOL_CALLS" out
    expect_query '["partial","full","none"]' '.[-1] | [(., .servers[]).coverage.file]' out
}

test_labels_are_distinct_whatever_the_files_are_called() {
    mkdir notes mail
    for name in notes mail; do
        transcript $name >$name/log.jsonl
        transcript $name mcp >$name/mcp.jsonl
        run_directory $name/run1 $name 1
    done

    for file in log.jsonl mcp.jsonl run1; do
        expect_status 0 mcpsift check --merge notes/$file mail/$file
        expect_status 0 mcpsift steps --merge notes/$file mail/$file
        expect_query '["5 notes find_notes ok","6 mail find_mail ok"]' "$TOOL_CALLS" out
    done

    rm notes/*.jsonl
    expect_status 0 mcpsift steps --merge notes mail/run1
    expect_query '["notes","run1"]' '[.[0].servers[].server]' out

    expect_status 0 mcpsift steps --merge notes/run1 notes/run1
    expect_query '["notes/run1","notes/run1#2"]' '[.[0].servers[].server]' out
}

test_a_rotated_log_stays_one_server() {
    transcript notes desk | sed -n 1,6p >desk.log.1
    transcript notes desk | sed -n 7p >desk.log
    expect_status 0 mcpsift steps --merge desk.log.1 desk.log
    expect_query '["3 desk find_notes ok"]' "$TOOL_CALLS" out
}

test_halves_from_tee_find_each_other() {
    for name in notes mail; do
        messages $name | grep '"method"' >$name-in.jsonl
        messages $name | grep -v '"method"' >$name-out.jsonl
    done
    expect_status 0 mcpsift steps --merge notes-in.jsonl mail-in.jsonl mail-out.jsonl notes-out.jsonl
    expect_query '["mail-in mail","notes-in notes"]' \
        'map(select(.type == "server") | "\(.server) \(.name)") | sort' out

    mv notes-out.jsonl a.jsonl
    mv mail-out.jsonl b.jsonl
    expect_status 2 mcpsift steps --merge notes-in.jsonl mail-in.jsonl a.jsonl b.jsonl
    expect_text 'cannot merge a.jsonl with notes-in.jsonl' err
}

test_a_transcript_joins_the_trace_that_it_belongs_to() {
    trace notes 1 >one.strace
    transcript notes >same.jsonl
    expect_status 0 mcpsift steps --merge one.strace same.jsonl
    expect_query '["3 server find_notes ok"]' "$TOOL_CALLS" out

    for name in notes mail; do
        trace $name 1 | grep -v 'pipe:' >$name.strace
        transcript $name >$name.jsonl
    done
    expect_status 0 mcpsift steps --merge notes.strace mail.strace mail.jsonl notes.jsonl
    expect_query '["notes /work/notes/note find_notes","mail /work/mail/note find_mail"]' \
        "map(select(.tool)) | $WRITES" out

    expect_status 2 mcpsift steps --merge notes.strace mail.strace same.jsonl
    expect_text "put each server's files in a directory of its own" err
}

test_logs_with_no_common_clock_are_read_in_turn() {
    untimed_trace notes >notes.strace
    expect_status 0 mcpsift steps --merge notes.strace <(trace mail 2)
    expect_query '["find_notes","find_mail"]' 'map(select(.type == "call").tool // empty)' out
    expect_text 'no clock in common' out
}

test_merged_runs_are_compared_by_server() {
    for side in old new; do
        run_directory $side-notes notes 1
        run_directory $side-mail mail 2
    done
    sed -i 's|/work/mail|/srv/mail|g' new-mail/*
    expect_status 0 mcpsift diff --merge old-notes old-mail --vs new-mail new-notes

    sed -i '/started/d' new-mail/trace.strace
    expect_status 1 mcpsift diff --merge old-notes old-mail --vs new-mail new-notes
    expect_text '$PROJECT/started (server old-mail)' out
}

test_a_policy_is_learned_from_a_merged_run() {
    run_directory notes notes 1
    run_directory mail mail 2
    expect_status 0 mcpsift policy learn -o policy.json --merge notes mail
    expect_query '["$PROJECT/note","$PROJECT/started"]' '[.[0].baseline[].target] | unique' policy.json
    expect_status 0 mcpsift report --policy policy.json --merge notes mail
}

test_pick_keeps_the_processes_of_the_server_that_acted() {
    run_directory notes notes 1
    run_directory mail mail 2
    expect_status 0 mcpsift pick --merge --tool find_notes notes mail
    expect_query '["/opt/notes/server"]' 'map(select(.type == "process").exe) | unique' out
}

run_tests
