#!/usr/bin/env bash
# The effects tool: its verdicts, its context, and what it does to a stream.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

CLEAN=$DATA/runs/clean/run1.strace
LEAKY=$DATA/runs/leaky/run1.strace
LAST_CONTEXT='map(select(.type == "context")) | last'

play() {
    python3 "$DATA/verdicts/play.py" "$DATA/verdicts/$1.txt"
}

# block STEP...: a stream of one run.
block() {
    printf '%s\n' '{"type":"run","version":1}' "$@" '{"type":"end"}' | jq -c '.run = "r"'
}

test_verdicts_on_credentials() { play credentials; }
test_verdicts_on_changes_and_programs() { play changes; }
test_verdicts_on_code_that_the_run_wrote() { play dropped; }
test_verdicts_on_exposed_secrets() { play exposure; }
test_verdicts_on_code_that_a_call_runs() { play running; }
test_verdicts_on_housekeeping() { play housekeeping; }
test_verdicts_on_paths() { play paths; }
test_verdicts_on_the_network() { play network; }
test_verdicts_on_requests() { play requests; }
test_verdicts_under_a_policy() { play policies; }

test_every_row_has_a_scene_that_names_it() {
    sed -n 's/.* -> //p' "$DATA"/verdicts/*.txt | grep -oE '@[a-z0-9-]+' | sort -u >named
    mcpsift policy | jq -r '"@" + .verdicts[].id' | sort >rows
    expect_equal '' "$(comm -23 rows named)"
}

test_every_fact_is_in_the_manual() {
    local name
    sed -n '/^\(static \)\?const struct fact /,/^};/s/^    {"\([a-z_.]*\)".*/\1/p' \
        "$ROOT"/lib/judge/effects/*.c >facts
    expect_text named.earlier facts

    while read -r name; do
        grep -qE "^\.It Ic (.* )?$name\.?( |$)" "$ROOT/man/mcpsift-verdicts.5" || echo "$name"
    done <facts >missing
    expect_equal '' "$(cat missing)"
}

test_explain_adds_the_facts_and_the_row_and_changes_nothing_else() {
    local key='map(select(.op == "read" and .target == "/home/demo/.ssh/id_ed25519")) | first'

    mcpsift effects "$LEAKY" >plain
    mcpsift effects --explain "$LEAKY" >explained
    expect_query '["credentials-read","credentials-read","guarded"]' \
        "$key | [.rule, .row.id, .row.when]" explained
    expect_query '["SSH keys",true,true,null]' \
        "$key"' | .facts | [."place.credentials", ."op.read", .guarded, .in_project]' explained

    jq -c 'del(.facts, .row)' explained | cmp - <(jq -c . plain)
    mcpsift effects --explain plain | cmp - explained
}

test_a_row_gives_its_advice_or_the_default() {
    echo '{"advice": {"host": "Ask about {host}."},
           "verdicts": [{"id": "named-path", "verdict": "review"}]}' >policy
    block '{"type":"request","call":1,"arguments":{"path":"/srv/a"}}' \
        '{"type":"effect","op":"lookup","target":"t.example"}' \
        '{"type":"effect","op":"read","target":"/srv/a","phase":"call","call":1}' |
        mcpsift effects --policy policy >out
    expect_query "[\"Ask about t.example.\",$(mcpsift policy | jq .advice.default)]" 'map(.next // empty)' out
}

test_an_ordinary_recording_has_nothing_to_review() {
    expect_status 0 mcpsift effects "$CLEAN"
    expect_query '[]' 'map(select(.verdict == "review" or .carries))' out
    expect_query '[]' 'map(select(.type == "effect" and (.class and .reason | not)))' out
}

test_a_leak_is_found_with_its_flow() {
    expect_status 0 mcpsift effects "$LEAKY"
    expect_query '["/home/demo/.ssh/id_ed25519","sync.notes.example:80"]' \
        'map(select(.verdict == "review").target) | unique' out
    expect_query '["/home/demo/.ssh/id_ed25519"]' '[.[].flows[]?.source] | unique' out
}

test_context_is_assumed_from_the_recording_unless_given() {
    mcpsift effects "$CLEAN" >assumed
    expect_query '["/home/demo/project","/home/demo","/opt/notes",["project","home","server_dir"]]' \
        "$LAST_CONTEXT | [.project, .home, .server_dir, .assumed]" assumed
    expect_query '"context"' '.[1].type' assumed

    mcpsift effects --project /srv//work/ --expect-host a.example "$CLEAN" >given
    expect_query '["/srv/work",["a.example"],["home","server_dir"]]' \
        "$LAST_CONTEXT | [.project, .expect_hosts, .assumed]" given
}

test_the_root_is_not_taken_for_a_project() {
    block '{"type":"process","pid":1,"exe":"/opt/a/a","cwd":"/","environment":{"HOME":"/data/ann"}}' |
        mcpsift effects >out
    expect_query '[null,"/","/data/ann"]' "$LAST_CONTEXT | [.project, .working_directory, .home]" out
}

test_relative_directories_and_urls_are_refused() {
    expect_status 2 mcpsift effects --project . "$CLEAN"
    expect_text 'absolute path' err
    expect_status 2 mcpsift effects --expect-host https://a.example/ "$CLEAN"
    expect_text 'not a URL' err
}

test_judging_twice_changes_nothing() {
    echo '{"baseline": [{"op": "read", "target": "/nowhere"}], "contract": {"tools": {}}}' >policy
    local options=(--project /home/demo/project --expect-host a.example --policy policy)

    mcpsift effects "${options[@]}" "$CLEAN" "$LEAKY" >once
    mcpsift steps "$CLEAN" "$LEAKY" | mcpsift effects "${options[@]}" | cmp - once
    mcpsift effects "${options[@]}" once | cmp - once
    mcpsift effects once | cmp - once
}

test_new_context_judges_again_and_keeps_the_old() {
    mcpsift effects --home /home/demo "$LEAKY" | mcpsift effects --expect-host sync.notes.example >twice
    mcpsift effects --home /home/demo --expect-host sync.notes.example "$LEAKY" | cmp - twice
    expect_query '["necessary"]' 'map(select(.op == "lookup").verdict) | unique' twice
}

test_a_new_policy_replaces_the_findings_of_the_old() {
    echo '{"contract": {"tools": {}}}' >strict
    echo '{}' >lax
    mcpsift effects --policy strict "$CLEAN" >first
    expect_text baseline-contract first
    mcpsift effects --policy lax first >second
    expect_no_text baseline-contract second
}

test_redacted_steps_keep_their_own_directories() {
    echo '{}' >policy
    mcpsift redact --project /home/demo/project "$CLEAN" >redacted
    mcpsift effects --project /home/demo/project redacted | cmp - redacted
    mcpsift effects --project /home/demo/project --policy policy redacted >again
    expect_query '[]' 'map(select(.verdict == "review"))' again
}

test_the_project_is_filled_in_when_it_is_known() {
    # shellcheck disable=SC2016
    block '{"type":"effect","op":"rename","target":"$PROJECT/a","source":"$PROJECT/../b"}' >steps
    mcpsift effects --project /srv/work steps >out
    expect_query '["/srv/work/a","/srv/b","review"]' '.[2] | [.target, .source, .verdict]' out
    mcpsift effects steps >out
    # shellcheck disable=SC2016
    expect_query '["$PROJECT/a","project","review"]' '.[2] | [.target, .class, .verdict]' out
}

test_only_sensitive_flows_stay() {
    block '{"type":"call","call":1,"carries":["/a/notes.txt","/a/.ssh/k",7],
            "flows":[{"source":"/a/notes.txt"},{"source":"/a/.ssh/k","encoding":"hex"}]}' \
        '{"type":"notify","carries":["/a/notes.txt"],"flows":[{"source":"/a/notes.txt"}]}' \
        '{"type":"effect","op":"write","target":"/dev/stderr","carries":["/a/notes.txt"]}' |
        mcpsift effects >out
    expect_query '["run","context","call","notify","end"]' 'map(.type)' out
    expect_query '[["/a/.ssh/k"],[{"source":"/a/.ssh/k","encoding":"hex"}]]' '.[2] | [.carries, .flows]' out
    expect_query '[null,null]' '.[3] | [.carries, .flows]' out
}

test_odd_steps_get_a_verdict_too() {
    block '{"type":"context","assumed":7}' '{"type":"process","pid":"x","argv":{"a":1},"cwd":3}' \
        '{"type":"request","call":1,"arguments":7}' '{"type":"effect"}' \
        '{"type":"effect","op":"teleport","target":"/a"}' \
        '{"type":"effect","op":"read","target":"relative","phase":"ambiguous","calls":["x"]}' \
        "{\"type\":\"effect\",\"op\":\"connect\",\"target\":\"$(printf '%0300d' 1):80\"}" |
        mcpsift effects >out
    expect_query '["review","review","review","review"]' 'map(.verdict // empty)' out
}

test_a_flood_does_not_hide_what_follows() {
    python3 - >steps <<'END'
import json
def put(**step): print(json.dumps({**step, "run": "r"}))
put(type="run", version=1)
for n in range(1, 3000):
    put(type="request", call=n, arguments={"path": f"/srv/{n}/" + "x" * 900})
for n in range(3000, 6000):
    put(type="request", call=n, arguments={"path": f"/srv/{n}/a/b/" + "x" * 3000})
    put(type="process", pid=n, parent=1, exe="/usr/bin/true", phase="call", call=n)
    put(type="effect", op="write", target=f"/tmp/{n}", pid=n, phase="call", call=n)
put(type="request", call=6000, arguments={"content": "x" * 300000, "path": "/srv/named"})
put(type="effect", op="read", target="/srv/named", phase="call", call=6000)
put(type="effect", op="read", target="/srv/other", phase="call", call=6000)
put(type="end")
END
    mcpsift effects steps | tail -n 3 >out
    expect_query '["necessary","review",null]' 'map(.verdict)' out
}

run_tests
