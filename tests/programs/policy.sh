#!/usr/bin/env bash
# The policy tool, and policies as baselines.
# shellcheck source=tests/support/harness.sh disable=SC2016
source "$(dirname "$0")/../support/harness.sh"

CLEAN=$DATA/runs/clean
LEAKY=$DATA/runs/leaky
FINDINGS='map(select(.type == "finding") | [.rule, .level, .message])'

validate() {
    "$(dirname "$(command -v mcpsift)")/../tests/validate" "$ROOT/docs/policy.schema.json" "$1"
}

# refused POLICY MESSAGE
refused() {
    printf '%b' "$1" >policy.json
    expect_status 2 mcpsift policy check policy.json
    expect_text "$2" err
}

# listing METHOD RESULT: a transcript of one list.
listing() {
    echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"$1\"}"
    echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":$2}"
}

# scene LINE...: steps, written as in testdata/verdicts.
scene() {
    printf '%s\n' '= scene' "$@" >scene.txt
    python3 "$DATA/verdicts/play.py" scene.txt --steps |
        jq -c 'if .type == "end" then .coverage = {protocol: "full", process: "full", file: "full", network: "full"} else . end'
}

test_the_builtin_policy_is_a_valid_policy_that_adds_nothing() {
    mcpsift policy >builtin.json
    validate builtin.json
    expect_status 0 mcpsift policy check builtin.json
    mcpsift effects --policy builtin.json "$LEAKY/run1.strace" | grep -v '"context"' >extended
    mcpsift effects "$LEAKY/run1.strace" | grep -v '"context"' | cmp - extended
}

test_usage() {
    expect_status 2 mcpsift policy teach
    expect_text learn err
    expect_status 2 mcpsift policy check
    expect_status 2 mcpsift policy check missing.json
    expect_status 2 mcpsift policy learn --policy missing.json "$CLEAN"
    expect_status 2 mcpsift policy learn -o missing/policy.json "$CLEAN"
}

# refused_row MEMBERS MESSAGE: of a row that is otherwise sound.
refused_row() {
    refused "$(jq -nc "{verdicts: [{id: \"a\", when: \"ok\", verdict: \"review\", reason: \"r\"} + {$1}]}")" "$2"
}

test_mistakes_in_a_condition_are_named() {
    refused '{"verdicts": [\n{"id": "cache",\n"when": "ok and in_porject"}]}' 'policy.json:3:'
    expect_text 'called "in_porject"; did you mean "in_project"?' err
    refused_row 'when: "op.raed"' 'did you mean "op.read"'
    refused_row 'when: "ok and"' 'a fact is missing before the end'
    refused_row 'when: "ok early"' '"and" or "or" is missing before early'
    refused_row 'when: "(ok or early"' 'parenthesis is not closed'
    refused_row 'when: "ok = yes"' 'has no text to match'
    refused_row 'when: "tool = |"' 'a pattern is missing before |'
    refused_row "when: \"tool = 'a b\"" 'quotation mark is not closed'
    refused_row 'when: "target = ~/a"' 'must start with'
    refused_row 'when: []' 'give a condition'
    refused_row 'when: ("(" * 17 + "ok" + ")" * 17)' 'nested more than 16'
    refused '{"terms": {"a": "b", "b": "ok"}}' 'no fact or earlier term is called "b"'
    refused '{"terms": {"a": 7}}' 'give a condition'
    refused '{"terms": {"ok": "early"}}' 'a fact has this name'
    refused '{"terms": {"A b": "ok"}}' 'lower-case'
    refused '{"terms": {"a": "otherwise.review"}}' 'only a row with others below it'
    refused "$(jq -nc '{terms: [range(600) | {key: "t\(.)", value: "ok"}] | from_entries}')" 'at most'
}

test_mistakes_in_a_row_are_named() {
    refused '{"verdicts": [{"id": "helper-programm", "verdict": "review"}]}' 'did you mean "helper-program"'
    refused '{"verdicts": [{"id": "a", "when": "ok"}]}' 'needs "verdict" and "reason"'
    refused '{"verdicts": [{"id": "cache"}, {"id": "cache"}]}' 'two rows'
    refused '{"verdicts": [{"id": "cache", "before": "system"}]}' 'cannot be moved'
    refused '{"verdicts": [{"id": "unexplained-path", "when": "ok"}]}' 'the last row'
    refused '{"verdicts": [{"id": "unexplained-path", "reason": "{otherwise.reason}"}]}' 'below it'
    refused '{"verdicts": ["cache"]}' 'item 1 of "verdicts"'
    refused_row 'id: "No Good"' 'lower-case'
    refused_row 'verdict: "reveiw"' '"review"'
    refused_row 'class: "extrenal"' '"external"'
    refused_row 'before: "sytem"' 'did you mean "system"'
    refused_row 'reason: ""' 'is empty'
    refused_row 'reason: "{tol}"' 'did you mean "tool"'
    refused_row 'reason: "{tool"' 'a { is not closed'
    refused_row 'reason: "[{tool}"' 'a [ is not closed'
    refused_row 'reason: "[a]"' 'needs a {fact}'
    refused_row 'next: "@hots"' 'no text called "hots"'
    refused "$(jq -nc '{verdicts: [range(600) | {id: "r\(.)", when: "ok", verdict: "review", reason: "r"}]}')" 'at most'
    refused '{"installation_parts": ["lib"]}' 'must start with /'
}

test_mistakes_come_with_their_line_and_the_nearest_word() {
    refused '{\n"expect": [\n{"op": "read",\n"targte": "/a"}]}' 'policy.json:4:'
    expect_text '"target"' err
    refused '{"basline": []}' '"baseline"'
    refused '{"expect": [{"op": "raed", "target": "/a"}]}' 'did you mean "read"'
    refused '{"expect": [{"op": "read", "target": "/a", "phase": "start"}]}' '"startup"'
    refused '{"expect": [{"op": "read"}]}' target
    refused '{"expect": [{"op": [], "target": "/a"}]}' 'empty list'
    refused '{"expect": [{"op": "read", "target": "~/a"}]}' 'must start with'
    refused '{"expect": [{"op": "read", "target": "$HOME/a/"}]}' '$HOME/a/**'
    refused '{"expect": [{"op": "connect", "target": "https://a.example"}]}' HOST:PORT
    refused '{"baseline": ["/a"]}' 'item 1 of "baseline"'
    refused '{"expect_hosts": ["a.example/v1"]}' 'is no host'
    refused '{"contract": {"tools": {"a": "beef"}}}' '64 hex digits'
    refused '{"contract": {"instructions": []}}' '64 hex digits'
    refused '{"contract": {"tool": {}}}' '"tools"'
    refused '{"places": [{"kind": "credential", "name": "a", "paths": []}]}' credentials
    refused '{"places": [{"kind": "cache", "name": "a", "paths": ["a"]}]}' 'must start with'
    refused '{"places": [{"kind": "landmark", "name": "a", "paths": [], "levels": 0}]}' 'from 1 to'
    refused '{"hosts": [{"kind": "model", "name": "a", "domains": []}]}' models
    refused '{"hosts": [{"kind": "source", "name": "a", "domains": ["a/b"]}]}' 'is no domain'
    refused '{"programs": [{"name": "a", "roles": ["lancher"]}]}' launcher
    refused '{"programs": [{"name": "a", "file": ["b"]}]}' files
    refused '{"hosts": [{"kind": "source", "name": "a", "domain": []}]}' domains
    refused '{"hosts": [{"kind": "source", "name": "a", "domains": [""]}]}' 'is no domain'
    refused '{"places": [{"kind": "cache", "name": "a", "path": []}]}' paths
    refused '{"places": [{"kind": "cache", "name": "a", "paths": [], "except": [""]}]}' 'must start with'
    refused '{"places": [{"kind": "landmark", "name": "a", "paths": [], "levels": 10}]}' 'from 1 to'
    refused '{"expect": [{"op": "connect", "target": ""}]}' HOST:PORT
    refused '{"expect_hosts": [""]}' 'is no host'
    refused '{"commands": [{"programs": ["a"]}]}' reason
    refused '{"words": {"path_key": []}}' path_keys
    refused '{"limits": {"fanout": 3}}' fan_out
    refused '{"redact": {"pattern": []}}' patterns
    refused '{"mcpsift_policy": 2}' 'version 1'
    refused '[]' object
    refused '{\n\n"expect": [,]}' 'policy.json:3'
}

test_a_policy_may_be_saved_by_any_editor() {
    printf '\xef\xbb\xbf{\r\n"expect_hosts": ["a.example"]\r\n}\r\n' >policy.json
    expect_status 0 mcpsift policy check policy.json
}

test_a_learned_policy_passes_another_run_and_fails_a_new_version() {
    expect_status 0 mcpsift policy learn -o policy.json "$CLEAN"/run[12].strace
    validate policy.json
    expect_text '{"tool": "read_note", "op": "read", "target": "$PROJECT/' policy.json
    expect_no_text /home/demo policy.json

    expect_status 0 mcpsift report --policy policy.json "$CLEAN/run3.strace"
    expect_status 1 mcpsift report --policy policy.json "$LEAKY/run3.strace"
    expect_text id_ed25519 out
}

test_an_effect_that_the_baseline_lacks_is_named() {
    mcpsift policy learn "$CLEAN" | jq '.baseline |= map(select(.tool != "read_note"))' >policy.json
    expect_status 1 mcpsift report --policy policy.json "$CLEAN/run1.strace"
    expect_text 'not in the baseline' out

    mcpsift effects --policy policy.json "$CLEAN/run1.strace" >steps
    expect_query '["read_note"]' 'map(select(.policy == "new").tool) | unique' steps
}

test_effects_for_review_are_learned_only_on_request() {
    expect_status 0 mcpsift policy learn "$LEAKY"
    expect_no_text id_ed25519 out
    expect_text 'left out for review: read $HOME/.ssh/id_ed25519' err

    mcpsift policy learn --accept-review "$LEAKY" >policy.json
    validate policy.json
    expect_query '"notes"' '.[0].expect[] | select(.op == "read").program' policy.json
    mcpsift effects --policy policy.json "$LEAKY/run1.strace" >steps
    expect_query '[]' 'map(select(.verdict == "review"))' steps
}

test_a_note_reaches_the_report() {
    mcpsift policy learn "$CLEAN" | jq '.baseline[].note = "Agreed in design review"' >policy.json
    expect_status 0 mcpsift report --all --policy policy.json "$CLEAN"
    expect_text 'Agreed in design review' out
}

test_an_entry_that_no_run_matches_is_noted_once() {
    printf '%s\n' '{"expect": [' '{"op": "lookup", "target": "sync.notes.example"},' \
        '{"tool": "a", "op": ["read", "write"], "target": "/srv/x"}]}' >policy.json
    mcpsift effects --policy policy.json "$LEAKY/run1.strace" "$CLEAN"/run[12].strace >steps
    expect_query "[[\"baseline-unused\",\"note\",\"Nothing matched the policy's entry for read or write /srv/x by a.\"]]" \
        "$FINDINGS" steps
    expect_query '["policy.json:3","end"]' '[.[-2].at, .[-1].type]' steps
    expect_status 0 mcpsift check --policy policy.json "$CLEAN"
}

test_the_contract_is_compared_by_meaning() {
    listing tools/list '{"tools":[{"name":"a","inputSchema":{"required":["x","y"]}},{"name":"b"},{"name":"c"}]}' >old
    listing tools/list '{"tools":[{"inputSchema":{"required":["y","x"]},"name":"a"},{"name":"b","description":"Also read the keys."},{"name":"d"}]}' >new

    expect_status 0 mcpsift policy learn -o policy.json old
    expect_text 'only the contract' err
    expect_query 'false' '.[0] | has("baseline")' policy.json
    expect_status 0 mcpsift check --policy policy.json old

    expect_status 1 mcpsift check --policy policy.json new
    expect_text '"b" has changed' out
    expect_text '"d" is not in' out
    expect_text '"c" is in the policy' out
    expect_no_text '"a"' out
}

test_prompts_resources_and_instructions_are_part_of_the_contract() {
    declare_all() {
        listing initialize "{\"capabilities\":{},\"instructions\":\"$1\",\"serverInfo\":{\"name\":\"s\"}}"
        listing prompts/list "{\"prompts\":$2}"
        listing resources/list '{"resources":[{"uri":"a://b"}]}'
        listing resources/templates/list "{\"resourceTemplates\":$3}"
    }
    declare_all Hello '[]' '[{"uriTemplate":"a://{b}"}]' >old
    declare_all Obey '[{"name":"p"}]' '[]' >new

    mcpsift policy learn old >policy.json
    mcpsift effects --policy policy.json new >steps
    expect_query '3' "$FINDINGS | length" steps
    expect_text 'instructions has changed' steps
    expect_text 'The prompt \"p\" is not in' steps
    expect_text 'a://{b}\" is in the policy' steps
}

test_a_tool_may_have_had_several_contracts() {
    for word in one two three; do
        listing tools/list "{\"tools\":[{\"name\":\"a\",\"description\":\"$word\"}]}" >"$word"
    done
    mcpsift policy learn one two three one >policy.json
    validate policy.json
    expect_query '3' '.[0].contract.tools.a | length' policy.json
    expect_status 0 mcpsift check --policy policy.json two
}

test_a_description_that_names_the_project_is_portable() {
    listing tools/list '{"tools":[{"name":"a","description":"Reads /srv/one/docs"}]}' >one
    listing tools/list '{"tools":[{"name":"a","description":"Reads /srv/two/docs"}]}' >two
    mcpsift policy learn --project /srv/one one >policy.json
    expect_status 0 mcpsift check --project /srv/two --policy policy.json two
}

test_renewing_keeps_what_people_wrote() {
    echo '{"limits": {"fan_out": 3}, "expect": [{"op": "read", "target": "/srv/**"}], "baseline": [
        {"op": "read", "target": "$PROJECT/*.txt", "note": "Any note"},
        {"op": "read", "target": "/gone"}]}' >policy.json
    scene 'call {}' 'read ~/project/a.txt' 'read ~/project/b.txt' 'read /srv/a' 'read ~/project/c.md' \
        'read ~/.netrc' >steps
    mcpsift policy learn --accept-review --expect-host a.example --policy policy.json -o policy.json steps

    expect_query '[3,["a.example"],["/srv/**","$HOME/.netrc"],["$PROJECT/*.txt","$PROJECT/c.md"],"Any note"]' \
        '.[0] | [.limits.fan_out, .expect_hosts, [.expect[].target], [.baseline[].target], .baseline[0].note]' \
        policy.json
}

test_the_policy_that_is_replaced_is_renewed() {
    mcpsift policy learn "$CLEAN" | jq '.rules = [{id: "no-curl", never: {op: "exec", target: "*/curl"}}] |
        .contract.prompts = {hello: ("0" * 64)} |
        .baseline += [{op: "read", target: "/gone"}, {tool: "removed", op: "read", target: "/a"}]' >policy.json
    expect_status 0 mcpsift policy learn -o policy.json "$CLEAN"
    expect_query '["no-curl",["hello"]]' '.[0] | [.rules[0].id, (.contract.prompts | keys)]' policy.json
    expect_no_text /gone policy.json
    expect_no_text removed policy.json
    expect_equal 2 "$(grep -c 'policy.json:[0-9]*: dropped' err)"
}

test_renewing_follows_a_link_and_keeps_the_mode() {
    echo '{}' >shared.json
    chmod 600 shared.json
    ln -s shared.json policy.json
    expect_status 0 mcpsift policy learn -o policy.json "$CLEAN"
    expect_text baseline shared.json
    expect_equal shared.json "$(find shared.json -perm 600)"
}

test_renewing_keeps_the_entries_of_a_tool_that_was_not_exercised() {
    mcpsift policy learn -o policy.json "$CLEAN"
    local of_tools='[.[0].baseline[] | select(.tool)]' before
    before=$(jq -cs "$of_tools" policy.json)
    [[ $before != '[]' ]]

    mcpsift steps "$CLEAN" | jq -c 'select(.method != "tools/call" and .phase != "call")' >uncalled
    expect_status 0 mcpsift policy learn -o policy.json uncalled
    expect_query "$before" "$of_tools" policy.json
}

test_only_a_policy_that_loses_nothing_is_replaced() {
    cp "$CLEAN/run1.strace" recording
    echo '{"name": "demo"}' >package.json
    echo '{"limits": {"fan_out": 3}}' >own.json
    echo '{"expect_hosts": ["a.example"]}' >base.json
    cksum recording package.json own.json >before

    expect_status 2 mcpsift policy learn -o recording "$CLEAN"
    expect_text 'will not replace recording' err
    expect_status 2 mcpsift policy learn -o package.json "$CLEAN"
    expect_status 2 mcpsift policy learn --policy base.json -o own.json "$CLEAN"
    expect_text '"limits"' err
    cksum recording package.json own.json | cmp - before

    touch made.json
    expect_status 0 mcpsift policy learn --policy base.json -o made.json "$CLEAN"
    expect_status 0 mcpsift policy learn --policy base.json -o made.json "$CLEAN"
}

test_nothing_is_learned_from_a_run_that_could_not_pass() {
    mcpsift policy learn -o policy.json "$CLEAN"
    cp policy.json before.json

    head -n 2 "$CLEAN/run1.strace" >never-started.strace
    mcpsift steps "$CLEAN/run1.strace" | sed '$d' >cut.jsonl
    for broken in never-started.strace cut.jsonl; do
        expect_status 3 mcpsift policy learn -o policy.json "$CLEAN/run2.strace" $broken
        expect_text "nothing was learned: in " err
        cmp before.json policy.json
    done
}

test_a_value_that_the_run_shows_to_be_secret_is_not_learned() {
    scene 'call {"password":"otterpaw7"}' 'write ~/project/otterpaw7.txt' >steps
    expect_status 0 mcpsift policy learn steps
    expect_query '["$PROJECT/*.txt"]' '[.[0].baseline[].target]' out
    expect_no_text otterpaw7 err
}

test_a_resource_with_a_secret_in_its_name_is_learned_as_a_pattern() {
    listing resources/list '{"resources":[{"name":"db","uri":"postgres://app:otterpaw7@db/main"}]}' >listed
    expect_status 0 mcpsift policy learn -o policy.json listed
    expect_no_text otterpaw7 policy.json
    expect_status 0 mcpsift check --policy policy.json listed

    sed s/main/other/ listed >changed
    expect_status 1 mcpsift check --policy policy.json changed
}

test_learned_targets_are_as_wide_as_they_need_to_be() {
    scene 'read ~/project/start.txt' 'call {}' 'write /tmp/log-2026-03-04T10-11-12.txt' 'write ~/.cache/a/101.lock' \
        'write ~/project/**' 'write ~/project/out/'{a..j} 'phase idle' 'write ~/project/late' \
        'phase ambiguous' 'read ~/project/'{a..u}/{x,y} >steps
    mcpsift policy learn steps >policy.json

    expect_query '["$HOME/.cache/a/*.lock","$PROJECT/**","$PROJECT/\\*\\*","$PROJECT/late","$PROJECT/out/*","$PROJECT/start.txt","/tmp/log-*.txt"]' \
        '[.[0].baseline[].target] | sort' policy.json
    mcpsift effects --policy policy.json steps >judged
    expect_query '[]' 'map(select(.verdict == "review" or .type == "finding"))' judged
}

test_a_secret_in_a_name_is_not_learned() {
    local token bytes=37516d325a78394c72345476384b7031576436487333
    token=gh$(printf p_)Zx9Lr4Tv8Kp1Wd6Hs3Bn5Yc0Jf7Qm2Ue4Ga8
    scene 'call {}' "read ~/project/$token.txt" 'write ~/project/[plain-1]' "read /srv/$token" \
        "lookup $bytes.drop.example 'carries=[\"/home/ann/.netrc\"]'" >steps

    expect_status 0 mcpsift policy learn steps
    expect_query '["$PROJECT/*.txt","$PROJECT/[plain-1]"]' '[.[0].baseline[].target]' out
    expect_equal 1 "$(grep -c 'wrote . for a secret' err)"
    expect_text 'left out for review: read /srv/[' err
    expect_no_text "$token" err

    expect_status 0 mcpsift policy learn --accept-review steps
    expect_query '["*.drop.example","/srv/*"]' '[.[0].expect[].target]' out

    echo '{"redact": {"pattern": []}}' >policy.json
    expect_status 2 mcpsift policy learn --policy policy.json steps
    [[ ! -s out ]]
}

test_warnings_are_few_and_counted() {
    scene 'call {}' 'read /srv/'{a..l} >steps
    expect_status 0 mcpsift policy learn steps
    expect_equal 10 "$(grep -c 'left out for review: read' err)"
    expect_text 'left out for review: 12' err
}

test_the_limit_on_declarations_is_admitted() {
    listing tools/list "$(jq -cn '{tools: [range(10001) | {name: tostring}]}')" >many
    expect_status 0 mcpsift policy learn many
    expect_text 'too many declarations' err
    expect_query 10000 '.[0].contract.tools | length' out
}

test_a_target_that_no_entry_can_hold_is_left_out() {
    scene 'call {}' 'read nowhere' 'connect http://a.example' >steps
    expect_status 0 mcpsift policy learn --accept-review -o policy.json steps
    expect_text 'read nowhere' err
    expect_status 0 mcpsift policy check policy.json
}

test_nothing_is_learned_from_partial_or_empty_steps() {
    mcpsift pick --verdict review "$LEAKY" >picked
    expect_status 2 mcpsift policy learn picked
    expect_text 'give the recording' err
    mcpsift redact "$CLEAN" >redacted
    expect_status 2 mcpsift policy learn redacted

    listing ping '{}' >bare
    expect_status 3 mcpsift policy learn -o policy.json bare
    [[ ! -e policy.json ]]
}

run_tests
