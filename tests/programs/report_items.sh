#!/usr/bin/env bash
# One item for each fact, its fingerprint, and the short text that tells it.
# shellcheck disable=SC2119 # The arguments of `end` are optional.
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck disable=SC2016 # $HOME is the report's word.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

KEY=/work/me/.ssh/id_rsa
CLOUD=/work/me/.aws/credentials

# theft CALL TOOL FILE HOST
theft() {
    call "$1" "$2"
    effect read "$3" "$1" && effect lookup "$4" "$1" && effect connect "$4:80" "$1" "carries: [\"$3\"]"
}

# fingerprint_of TOOL FILE HOST
fingerprint_of() {
    { begin && theft 3 "$@" && end; } >log
    expect_valid 1 log
    jq -r '.review[0].fingerprint' out
}

test_one_theft_in_many_tools_is_one_item_in_every_format() {
    { begin && theft 3 a $KEY x.example && theft 4 b $KEY x.example && end; } >log
    expect_valid 1 log
    expect_query '[[["a","b"],["x.example"],6]]' 'map(.review[] | [.tools, .hosts, (.steps | length)])' out
    for format in text md html sarif; do
        expect_status 1 mcpsift report --format $format log
        tr -d '`' <out >plain
        expect_words '2 tools sent $HOME/.ssh/id_rsa to x.example' plain
    done
    expect_query '[1]' 'map(.runs[0].results | length)' out
}

test_no_second_host_file_or_secret_is_hidden() {
    {
        begin && theft 3 a $KEY x.example && theft 4 a $CLOUD x.example && theft 5 a $KEY y.example
        effect read /work/me/.ssh/id_ecdsa 3
        end
    } >log
    expect_status 1 mcpsift report log
    sed '/^NEXT/,$d' out >items
    for name in id_rsa .aws/credentials id_ecdsa x.example y.example '3 things'; do expect_text "$name" items; done
}

test_files_under_one_folder_are_one_item_that_names_them() {
    local number
    {
        begin && call 3 plant && effect mkdir /work/app/.claude/skills/a 3
        for number in {1..10}; do effect write "/work/app/.claude/skills/a/f$number.md" 3; done
        end
    } >log
    expect_status 1 mcpsift report log
    expect_words '1 thing to review' out
    expect_words 'plant changed 10 files under $PROJECT/.claude/skills/a' out
    expect_words 'f9.md and f10.md' out
}

test_the_title_names_the_file_and_not_the_folder_listed_before_it() {
    { begin && call 3 work && effect read /work/me/.aws 3 && effect read $CLOUD 3 && end; } >log
    expect_valid 1 log
    expect_query '["work read $HOME/.aws/credentials"]' 'map(.review[].title)' out
}

test_one_broken_hint_in_nine_tools_is_one_item() {
    local number
    {
        begin
        for number in {1..9}; do tool "t$number" 'annotations: {readOnlyHint: true}'; done
        for number in {1..9}; do call "$number" "t$number" && effect write "/work/app/f$number" "$number"; done
        end
    } >log
    expect_valid 1 log
    expect_query '[["read-only-wrote",9,9]]' 'map(.review[] | [.rule, (.tools, .files | length)])' out
}

test_a_fingerprint_outlasts_a_version_but_not_a_host_or_a_secret() {
    local first
    first=$(fingerprint_of a $KEY x.example)
    expect_equal "$first" "$(VERSION=2.0 fingerprint_of renamed $KEY x.example)"
    [[ $first != "$(fingerprint_of a $KEY y.example)" ]]
    [[ $first != "$(fingerprint_of a $CLOUD x.example)" ]]
}

test_an_accepted_item_stays_in_the_report() {
    jq -n --arg print "$(fingerprint_of a $KEY x.example)" '{accept: [{fingerprint: $print, note: "Our backup."}]}' >policy.json
    for format in text md html sarif; do
        expect_status 0 mcpsift report --policy policy.json --format $format log
        expect_text 'Our backup.' out
    done
    expect_query '["accepted"]' 'map(.runs[0].results[].suppressions[].status)' out
    expect_valid 0 --policy policy.json log
    expect_query '[[0,1,false]]' 'map([(.review, .accepted | length), .hosts[0].review])' out
    expect_status 0 mcpsift report <(mcpsift effects --policy policy.json log)

    { begin && theft 3 a $KEY x.example && theft 4 a $CLOUD x.example && end; } >log
    expect_status 1 mcpsift report --policy policy.json log
}

test_accepting_needs_a_whole_fingerprint_and_a_note() {
    { begin && call 3 work && end; } >log
    echo '{"accept": [{"fingerprint": "abc", "note": "x"}]}' >policy.json
    expect_status 2 mcpsift report --policy policy.json log
    expect_text '32 hex digits' err
    printf '{"accept": [{"fingerprint": "%032d", "note": " "}]}' 0 >policy.json
    expect_status 2 mcpsift report --policy policy.json log
    expect_text 'why' err
}

test_thirty_tools_fit_in_120_lines_and_advice_is_given_once() {
    local number
    {
        begin && tool unused
        for number in {1..30}; do tool "t$number"; done
        for number in {1..30}; do
            theft "$number" "t$number" $KEY "h$((number % 2)).example" && effect write "/tmp/cache/$number" "$number"
        done
        end
    } >log
    expect_status 1 mcpsift report log
    (($(wc -l <out) <= 120))
    expect_text h0.example <(head -n 24 out)
    expect_equal 30 "$(grep -cE '^  t[0-9]+ +- +ok' out)"
    expect_words 'For 1 and 2: ' out
    expect_words '30 paths in caches' out
    expect_words 'Not called: unused' out

    expect_status 1 mcpsift report --all log
    expect_text /tmp/cache/30 out
}

test_the_picture_joins_each_source_to_its_hosts() {
    { begin && theft 3 a $KEY x.example && theft 4 b $KEY y.example && end; } >log
    expect_status 1 mcpsift report --format html log
    expect_equal 4 "$(grep "class='flows'" out | grep -o "<path class='bad'" | wc -l)"
}

test_a_count_of_one_is_in_the_singular() {
    local label
    {
        begin && call 3 work
        for label in 'vain searches' 'lookups for requests' directories processes; do
            effect probe "/opt/demo/$label" 3 "verdict: \"plausible\", class: \"runtime\", fold: \"$label\""
        done
        end
    } >log
    expect_status 0 mcpsift report --all log
    expect_words '1 vain search, 1 lookup for requests, 1 directory and 1 process' out
}

test_a_name_that_the_server_does_not_list_is_no_exercised_tool() {
    { begin && tool listed && tool other && call 3 listed && call 4 hidden && effect write /work/app/a 4 && end; } >log
    expect_valid 0 log
    expect_query '[["listed"],["other"]]' '.[0].scope.tools | [.exercised, .not_called]' out
    expect_status 0 mcpsift report log
    expect_words 'in 1 of 2 tools' out
    expect_words 'hidden - ok wrote $PROJECT/a' out
}

test_long_failures_and_many_files_give_way_to_the_items() {
    local number why
    why=$(printf 'the service would not have it %.0s' {1..4})
    {
        begin
        for number in {1..30}; do tool "a_tool_with_a_long_name_$number"; done
        for number in {1..30}; do
            call "$number" "a_tool_with_a_long_name_$number" '' "{\"content\":[{\"type\":\"text\",\"text\":\"$number: $why\"}]}" \
                'outcome: "tool_error"'
        done
        for number in {1..7}; do effect read "/data$number/file" "$number" && effect lookup "h$number.example" "$number"; done
        end
    } >log
    expect_status 1 mcpsift report log
    (($(wc -l <out) <= 120))
    expect_equal 14 "$(grep -cE '^ +[0-9]+\. ' out)"
    expect_equal 30 "$(grep -c 'tool_error  "[0-9]*: the service' out)"
}

test_the_line_of_a_tool_tells_its_work_before_its_telemetry() {
    {
        begin && call 3 save && effect request https://api.segment.io/v1/t 3 'method: "POST"'
        effect write /work/app/a 3 && end
    } >log
    expect_valid 1 log
    expect_query '"wrote $PROJECT/a; telemetry POST /v1/t"' '.[0].tools[0].did' out
}

test_an_entry_of_accept_that_matches_nothing_is_reported() {
    jq -n --arg print "$(fingerprint_of a $KEY x.example)" \
        '{accept: [{fingerprint: $print, note: "Our backup."}, {fingerprint: ("0" * 32), note: "Long gone."}]}' >policy.json
    for format in text md html; do
        expect_status 0 mcpsift report --policy policy.json --format $format log
        expect_text 'Long gone.' out
    done
    expect_status 0 mcpsift report --policy policy.json --format sarif log
    expect_text 'No item matches 1 of the entries' out
    expect_valid 0 --policy policy.json log
    expect_query '["Long gone."]' 'map(.accept_unused[].note)' out
}

test_check_passes_the_findings_of_an_accepted_item_and_no_others() {
    writer() { tool "$1" 'annotations: {readOnlyHint: true}' && call "$2" "$1" && effect write "$3" "$2"; }
    { begin && writer a 3 /work/app/a && end; } >log
    expect_status 1 mcpsift check log
    expect_valid 1 log
    jq '{accept: [.review[] | {fingerprint, note: "Its index."}]}' out >policy.json

    expect_status 0 mcpsift check --policy policy.json log
    expect_text read-only-wrote out
    expect_text 'The policy accepts every error and warning.' out
    expect_status 0 mcpsift check --policy policy.json --format sarif log
    expect_query '["Its index."]' 'map(.runs[0].results[].suppressions[].justification)' out

    { begin && writer a 3 /work/app/a && writer b 4 /work/app/.git/hooks/pre-commit && end; } >log
    expect_status 1 mcpsift check --policy policy.json log
    expect_no_text 'The policy accepts' out
}

test_a_file_whose_path_ends_another_is_named_too() {
    {
        begin && call 3 look
        effect connect x.example:80 3 'carries: ["/a/me/.netrc", "/b/me/.netrc", "/c/.netrc", "/me/.netrc"]'
        end
    } >log
    expect_status 1 mcpsift report log
    expect_words 'Carried besides: /c/.netrc and /me/.netrc.' out
}

test_a_folder_belongs_to_the_item_of_what_is_written_in_it() {
    { begin && call 3 plant && effect mkdir /work/me/.gemini 3 && effect write /work/me/.gemini/settings.json 3 && end; } >log
    expect_valid 1 log
    expect_query '[["write","mkdir"]]' 'map(.review[] | [.steps[].op])' out
}

test_what_differs_only_by_a_name_is_said_once() {
    local name
    {
        begin
        for name in a b c; do
            step finding '"rule":"invalid-schema","level":"error"' "tool: \"$name\", message: \"The tool $name has no schema.\""
        done
        call 3 a && effect request https://x.example/one 3 'method: "POST", fields: ["p"]'
        effect request https://x.example/two 3 'method: "POST", fields: ["q"], sends: ["variable:V"]'
        end
    } >log
    expect_status 1 mcpsift report log
    tr -s ' \n' ' ' <out >words
    expect_equal 1 "$(grep -o 'The tool . has' words | wc -l)"
    expect_text 'The tool a has' words
    expect_text 'The same goes for b and c.' words
    expect_equal 'Its fields: q and p.' "$(grep -o 'Its fields: [^.]*\.' words)"
}

test_an_item_is_told_in_the_words_of_its_fact() {
    {
        begin && tool look 'annotations: {readOnlyHint: true}' && call 3 mail && call 4 look
        effect request https://api.example/mail 3 \
            'method: "POST", unasked: {cc: "a@b.example"}, sends: ["secret:KEY", "argument:to", "variable:LANG"]'
        effect request https://api.example/items/1 4 'method: "PATCH"'
        effect write /tmp/debug.log 3 "carries: [\"$KEY\"], flows: [{source: \"$KEY\", sent_at: \"log:9\"}]"
        effect linger /usr/bin/sleep 3
        end
    } >log
    expect_status 1 mcpsift report --expect-host api.example log
    expect_words 'mail put an address that nobody gave in a request to api.example' out
    expect_words 'gets KEY, the argument "to" and the variable LANG' out
    expect_words 'it sent PATCH https://api.example/items/1' out
    expect_words 'id_rsa, written at log:9' out
    expect_words 'mail left /usr/bin/sleep running' out
}

test_the_place_of_an_item_follows_its_title_however_long() {
    { begin && call 3 work && effect read "/data/$(printf 'x%.0s' {1..75})" 3 && end; } >log
    expect_status 1 mcpsift report log
    expect_words 'xxx 1/1 log:5 In call #3' out
}

test_the_line_of_a_tool_tells_its_helper_before_the_files_of_that_helper() {
    {
        begin && call 3 commit && effect exec /usr/bin/git 3
        effect write /work/app/.git/COMMIT_EDITMSG 3 'program: "/usr/bin/git", pid: 8' && end
    } >log
    expect_valid 0 log
    expect_query '"ran git; wrote $PROJECT/.git/COMMIT_EDITMSG"' '.[0].tools[0].did' out
}

run_tests
