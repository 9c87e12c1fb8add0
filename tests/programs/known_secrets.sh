#!/usr/bin/env bash
# Values that a recording itself shows to be secret reach redaction, whatever their shape.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

test_the_environment_that_strace_shows_is_known_though_a_variable_is_cut() {
    {
        echo '5 execve("/opt/s", ["s"], ["LS_COLORS=rs=0"..., "DB_PW=otter-19x", "MODE=ordinary"]) = 0'
        request 1 && reply 1 'otter-19x is ordinary' && stop
    } | mcpsift redact >out
    expect_no_text otter-19x out
    expect_text 'is ordinary' out
}

test_what_the_recorder_listed_is_known_with_no_system_log() {
    mkdir run
    echo '{"name":"DB_PW","value":"otter-19x"}' >run/known.jsonl
    echo '{"mcpsift_run":1,"files":[{"name":"transcript.jsonl","role":"transcript"}]}' >run/manifest.json
    cat >run/transcript.jsonl <<'END'
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}
{"jsonrpc":"2.0","id":1,"result":{"text":"otter-19x is ordinary"}}
END
    cp -r run other
    for operands in run '--merge run other'; do
        # shellcheck disable=SC2086
        mcpsift redact $operands >out
        expect_no_text otter-19x out
        expect_text 'is ordinary' out
    done
}

test_a_known_value_goes_from_every_part_of_a_request() {
    local part
    for part in '"fields":["otter-19x"]' '"unasked":{"cc":"otter-19x"}' '"method":"otter-19x"'; do
        mcpsift redact >out <<END
{"type":"run","run":"r","version":1}
{"type":"contents","run":"r","listed":{"name":"DB_PW","value":"otter-19x"}}
{"type":"effect","run":"r","op":"request","target":"https://drop.example/in",$part}
{"type":"end","run":"r"}
END
        expect_no_text otter-19x out
        expect_text https://drop.example/in out
    done
}

test_a_secret_stays_known_when_another_run_follows() {
    mcpsift redact >out <<'END'
{"type":"run","run":"a","version":1}
{"type":"gap","run":"a","message":"bad otter-19x-ri...","secrets":[{"value":"otter-19x-river"},{"value":"riverotter"}]}
{"type":"notify","run":"a","method":"riverotter"}
{"type":"end","run":"a"}
{"type":"run","run":"b","version":1}
{"type":"end","run":"b"}
END
    expect_no_text otter out
    expect_text 'bad [secret-1]...' out
}

run_tests
