#!/usr/bin/env bash
# Reports on recordings that pass the limits of what is listed.
# shellcheck disable=SC2119 # The arguments of `end` are optional.
# shellcheck disable=SC2094 # A run is named after its file, which `begin` does not read.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

KEY=/work/me/.ssh/id_rsa

flood() {
    begin
    awk -v calls="$1" -v op="$2" -v folder="$3" 'BEGIN {
        for (n = 1; n <= calls; n++) {
            printf "{\"type\":\"call\",\"run\":\"log\",\"call\":%d,\"server\":\"server\",\"from\":\"client\",\"method\":\"tools/call\",\"tool\":\"work\",\"arguments\":{\"n\":%d},\"outcome\":\"%s\"}\n", n, n, n % 100 ? "ok" : "tool_error"
            for (k = 0; k < 5; k++)
                printf "{\"type\":\"effect\",\"run\":\"log\",\"at\":\"log:%d\",\"op\":\"%s\",\"target\":\"%s/%d/f%d\",\"phase\":\"call\",\"call\":%d,\"tool\":\"work\",\"server\":\"server\"}\n", n, op, folder, n, k, n
        }
    }'
    effect read $KEY "$1" 'tool: "work", server: "server"'
    end
}

test_a_flood_of_calls_is_counted_in_full() {
    flood 2000 write /work/app >writes
    expect_valid 1 writes
    expect_query "[\"work read \$HOME/.ssh/id_rsa\"]" 'map(.review[].title)' out
    expect_query '[2000]' 'map([.calls[].count] | add)' out
    expect_query '[10000]' \
        'map([.calls[] | (.effects[] | select(.op == "write") | 1), .folded[].count] | add)' out

    flood 2000 read /srv/other >reviews
    expect_status 1 mcpsift report reviews
    expect_words "TO REVIEW 1. work read \$HOME/.ssh/id_rsa" out
    expect_text "further reads to review" out
}

test_markdown_folds_to_fit() {
    flood 600 read /srv/other >log
    expect_status 1 mcpsift report --format md log
    (($(wc -c <out) <= 65536))
    expect_text id_rsa out
    expect_text "Left out to fit" out

    expect_status 1 mcpsift report --format md --max-size 16384 log
    (($(wc -c <out) <= 16384))
    expect_text id_rsa out

    expect_status 1 mcpsift report --format md --all log
    (($(wc -c <out) > 65536 && $(wc -c <out) <= 1048576))
}

# lines COUNT TYPE FIELDS: that many steps, with each @ in FIELDS a number and each & a word.
lines() {
    awk -v count="$1" -v type="$2" -v fields="$3" 'BEGIN {
        for (n = 1; n <= count; n++) {
            word = sprintf("%c%c%c", 103 + n % 20, 103 + int(n / 20) % 20, 103 + int(n / 400) % 20)
            line = fields
            gsub(/@/, n, line)
            gsub(/&/, word, line)
            printf "{\"type\":\"%s\",\"run\":\"log\",\"at\":\"log:%d\",%s}\n", type, n, line
        }
    }'
}

FIRST_CALL='"phase":"call","call":1,"pid":7'

# Each kind of noise, past its limit, before and around three effects that matter.
every_flood() {
    begin
    lines 2600 call '"call":@,"server":"server","from":"client","method":"tools/call","tool":"t&","outcome":"ok"'
    lines 5100 effect "$FIRST_CALL"',"op":"read","target":"/usr/lib/lib@.so"'
    lines 1100 effect "$FIRST_CALL"',"op":"probe","target":"/work/app/f@"'
    lines 1100 process '"phase":"call","call":1,"pid":10@,"exe":"/bin/true"'
    lines 300 gap '"kind":"k&","message":"Gap &."'
    lines 300 notify '"from":"server","method":"notifications/&"'
    lines 300 finding '"rule":"r&","level":"note","message":"Note."'
    lines 1100 effect "$FIRST_CALL"',"op":"read","target":"/srv/other/f@"'
    lines 1100 effect "$FIRST_CALL"',"op":"read","ok":false,"target":"/work/me/.ssh/try@"'
    effect read $KEY 1
    effect write /work/me/.bashrc 2600
    effect connect drop.example:443 idle
    end
}

test_no_flood_pushes_a_review_effect_out_of_any_format() {
    local format wanted listed admission
    every_flood >log
    expect_valid 1 log
    expect_query "[\"thgg read \$HOME/.ssh/id_rsa\"]" 'map(.review[0].title)' out

    # Of the 2,203 effects to review, each is either listed or counted.
    listed=$(jq '[.review[].steps[] | select(.kind == "effect")] | length' out)
    admission="$(jq '.review | length - 1' out) things to review, and $((2203 - listed)) more that this report cannot list."
    expect_query "[\"$((2203 - listed)) further reads to review\"]" 'map(.review[] | select(.kind == "limit").title)' out

    for format in text md html sarif json; do
        expect_status 1 mcpsift report --format $format log
        for wanted in id_rsa .bashrc drop.example:443; do expect_text $wanted out; done
        expect_words "$admission" out
    done

    expect_status 1 mcpsift report --format md --max-size 16384 log
    (($(wc -c <out) <= 16384))
    expect_text id_rsa out
    expect_text "$admission" out
    expect_text "Left out to fit" out
}

test_an_effect_lost_among_its_like_is_counted_once_whatever_its_call() {
    {
        begin && call 1 work && call 2 work '{"n":2}'
        lines 1104 effect "$FIRST_CALL"',"op":"read","target":"/srv/other/f@"'
        lines 1104 effect "$FIRST_CALL"',"op":"read","target":"/srv/other/f@"'
        lines 54 effect '"phase":"call","call":2,"op":"read","target":"/srv/more/f@"'
        end
    } >log
    { begin quiet && call 1 work && end; } >quiet
    expect_valid 1 quiet log
    expect_query '[[150,1,2]]' 'map(.review[] | select(.kind == "limit") | [.count, .seen, .runs])' out
    expect_text "2 things to review, and 150 more" out
}

test_a_flood_in_a_trace_hides_nothing() {
    # shellcheck source=tests/support/strace.sh
    . "$ROOT/tests/support/strace.sh"
    {
        start && request 1
        awk 'BEGIN { for (n = 0; n < 70000; n++)
            printf "5 openat(AT_FDCWD</p>, \"/usr/lib/l%d.so\", O_RDONLY) = 9</usr/lib/l%d.so>\n", n, n }'
        read_file /home/me/.ssh/id_rsa key
        reply 1 && stop
    } >log
    expect_status 1 mcpsift report --all --home /home/me log
    expect_words "read \$HOME/.ssh/id_rsa" out
    expect_text "70000 runtime files" out
    expect_text "more, which mcpsift effects lists" out
}

test_a_flood_of_one_gap_hides_no_other_kind() {
    {
        begin && call 1 work
        lines 210 gap '"kind":"stray-text","message":"Text &."'
        step gap '"kind":"unseen","message":"Missed."'
        lines 60 gap '"kind":"k&","message":"Odd."'
        end
    } >log
    expect_valid 1 log
    expect_query '[["stray-text",10],["unseen",1],["other",12]]' \
        'map(.capture.gaps[200, 201, -1] | [.kind, .count])' out
    expect_query '[271]' 'map([.capture.gaps[].count] | add)' out
}

test_files_that_a_result_carries_are_counted_past_their_limit() {
    { begin && call 1 work '{}' '{}' 'carries: [range(40) | "/work/me/.ssh/key\(.)"]' && end; } >log
    expect_valid 1 log
    expect_text "1 thing to review, and 8 more" out
    expect_query '[32]' 'map(.review[0].carries | length)' out
    expect_text key31 <(mcpsift report log)
}

test_an_installer_cannot_make_folds_without_end() {
    { begin && lines 100 effect '"phase":"install","op":"write","target":"/tmp/d&/file"' && call 1 work && end; } >log
    expect_valid 0 log
    expect_query '[[41,"60 other effects"]]' 'map(.phases[0].folded | [length, .[-1].text])' out
    expect_text '"1 path changed under /tmp/d' out
}

test_many_kinds_of_flood_are_bounded_together() {
    local op
    {
        begin && call 1 work
        for op in read write delete mkdir chmod; do
            lines 1000 effect "\"phase\":\"idle\",\"op\":\"$op\",\"target\":\"/srv/f@\""
            lines 1000 effect "\"phase\":\"shutdown\",\"op\":\"$op\",\"target\":\"/srv/f@\""
        done
        lines 80 effect '"phase":"idle","op":"connect","target":"h@.example:80"'
        end
    } >log
    expect_status 1 mcpsift report log
    expect_words "52 things to review, and 30 more" out
    expect_words "connected to h1.example:80" out
}

test_all_lists_every_process() {
    { begin && call 1 work && lines 15 process '"phase":"call","call":1,"pid":10@,"exe":"/bin/x@"' && end; } >log
    expect_status 0 mcpsift report --all log
    expect_text /bin/x15 out
}

run_tests
