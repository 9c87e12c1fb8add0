#!/usr/bin/env bash
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
. "$ROOT/tests/support/runs.sh"

make_keys() {
    openssl genpkey -algorithm ed25519 -out "$1.pem"
    openssl pkey -in "$1.pem" -pubout -out "$1.pub"
}

# seal_runs [OPTION]...: seals a copy of the leaky runs into `bundle`.
seal_runs() {
    make_keys key
    cp -R "$DATA/runs/leaky" runs
    expect_status 0 mcpsift seal --key key.pem -o bundle "$@" runs/run*.strace
}

# Signs whatever the bundle holds now, as a signer with other tools could.
sign_again() {
    rm -f bundle/SHA256SUMS*
    (cd bundle && openssl dgst -sha256 -r -- *) >sums
    mv sums bundle/SHA256SUMS
    sign_sums
}

sign_sums() {
    openssl pkeyutl -sign -inkey key.pem -rawin -in bundle/SHA256SUMS -out bundle/SHA256SUMS.sig
}

# expect_failure TEXT [RECORDING]...
expect_failure() {
    expect_status 1 mcpsift verify --key key.pub bundle "${@:2}"
    expect_equal 'NOT VERIFIED' "$(head -n 1 out)"
    sed '/^Proved$/,$d; /^Not proved$/,$d' out >failed
    expect_text "$1" failed
}

test_a_bundle_verifies_anywhere_and_says_what_that_proves() {
    seal_runs --all --format text --format md --format html --format json --format sarif
    expect_text 'something to review' out
    mv bundle moved
    expect_status 0 mcpsift verify --key key.pub moved/
    expect_equal VERIFIED "$(head -n 1 out)"
    expect_equal 5 "$(grep -c 'byte for byte' out)"
    expect_text "$(openssl pkey -pubin -in key.pub -outform DER | openssl dgst -sha256 -r | cut -c 1-64)" out
    expect_text 'raw recordings: none was given' out
    expect_text id_ed25519 moved/report.txt
}

test_openssl_alone_checks_the_signature_and_the_digests() {
    seal_runs
    cd bundle
    openssl pkeyutl -verify -pubin -inkey ../key.pub -rawin -in SHA256SUMS -sigfile SHA256SUMS.sig
    cut -d '*' -f 2 SHA256SUMS | xargs openssl dgst -sha256 -r | cmp - SHA256SUMS
}

test_changing_or_removing_any_file_fails_and_names_it() {
    local file size place
    echo '{}' >policy.json
    seal_runs --policy policy.json
    expect_equal 'SHA256SUMS SHA256SUMS.sig bundle.json policy.json report.json report.md steps.jsonl' \
        "$(cd bundle && LC_ALL=C && echo *)"

    for file in bundle/*; do
        cp "$file" saved
        size=$(wc -c <saved)
        for place in 0 $((size / 2)) $((size - 1)); do
            { head -c "$place" saved && tail -c +$((place + 1)) saved | head -c 1 |
                LC_ALL=C tr '\000-\377' '\001-\377\000' && tail -c +$((place + 2)) saved; } >"$file" || true
            expect_failure "${file#bundle/}"
        done
        rm "$file"
        expect_failure "${file#bundle/} is missing"
        ln -s ../saved "$file"
        expect_failure "${file#bundle/} is not a plain file"
        mv saved "$file"
    done
    expect_status 0 mcpsift verify --key key.pub bundle
}

test_adding_a_file_fails_and_names_it() {
    seal_runs
    touch bundle/.hidden bundle/$'a\e[2Jb'
    expect_failure '.hidden was added'
    expect_no_text $'\e' out
}

test_another_key_fails() {
    seal_runs
    make_keys key
    expect_failure 'another key signed'
}

test_a_signed_report_that_the_steps_do_not_give_fails() {
    seal_runs
    echo 'All is well.' >bundle/report.md
    echo 'All is well.' >bundle/report.pdf
    sign_again
    expect_failure 'report.md is not what steps.jsonl gives'
    expect_failure 'report.pdf is no part of a bundle'

    rm bundle/steps.jsonl
    sign_again
    expect_failure 'report.json cannot be rebuilt'

    rm bundle/report.*
    sign_again
    expect_failure 'holds no report'
}

test_signed_files_that_are_no_bundle_fail() {
    seal_runs
    echo '[]' >bundle/bundle.json
    sign_again
    expect_failure 'describes no mcpsift bundle'

    echo "$(printf '0%.0s' {1..64}) *../key.pem" >>bundle/SHA256SUMS
    sign_sums
    expect_failure 'lists no mcpsift bundle'
}

test_a_bundle_of_another_version_verifies_without_the_rebuild() {
    seal_runs
    jq '.mcpsift = "0.9.0"' bundle/bundle.json >manifest
    mv manifest bundle/bundle.json
    echo 'An older layout.' >bundle/report.md
    sign_again
    expect_status 0 mcpsift verify --key key.pub --replay bundle runs
    expect_text 'follow from the recordings.' out
    expect_equal 'VERIFIED IN PART' "$(head -n 1 out)"
    expect_text 'the rebuild was skipped, since the bundle names mcpsift 0.9.0' out
    expect_text '3 of the 3 sealed recordings' out
}

test_recordings_are_checked_by_content() {
    seal_runs
    expect_equal "$(openssl dgst -sha256 -r runs/run1.strace | cut -c 1-64)" \
        "$(jq -r '.recordings[0].digest' bundle/bundle.json)"

    cp runs/run1.strace renamed
    expect_status 0 mcpsift verify --key key.pub bundle renamed
    expect_text '1 of the 3 sealed recordings' out
    expect_text 'That anyone has the recording runs/run2.strace' out

    echo >>runs/run2.strace
    expect_failure 'runs/run2.strace is not one of the sealed' runs
    expect_failure 'key.pub is not one of the sealed' key.pub
    mkdir other
    expect_failure 'other holds none' other
    expect_status 2 mcpsift verify --key key.pub bundle absent
}

test_a_signed_manifest_that_the_steps_do_not_give_fails() {
    seal_runs
    cp bundle/bundle.json manifest
    jq '.result = "nothing to review"' manifest >bundle/bundle.json
    sign_again
    expect_failure 'bundle.json does not give the result of report.md'

    jq '.recordings |= .[1:]' manifest >bundle/bundle.json
    sign_again
    expect_failure 'lists other recordings than steps.jsonl'
}

test_a_directory_that_links_to_itself_is_read_once() {
    seal_runs
    for name in a b c d e f g h; do ln -s . "runs/$name"; done
    expect_status 0 mcpsift verify --key key.pub bundle runs
    expect_text '3 of the 3 sealed recordings' out
}

test_a_replay_shows_that_the_steps_follow_from_recordings_that_moved() {
    echo '{"redact": {"keys": ["note"]}}' >policy.json
    openssl rand -hex 32 >hmac
    seal_runs --policy policy.json --redact-key hmac --expect-host a.example --server-dir /opt \
        --from strace --with-results
    expect_status 0 mcpsift verify --key key.pub bundle runs
    expect_text 'follow from the recordings: --replay checks that' out
    expect_text 'That policy.json is fair' out

    mv runs elsewhere
    expect_status 0 mcpsift verify --key key.pub --replay bundle elsewhere/run*.strace
    expect_text 'steps.jsonl is what the recordings give' out
    expect_no_text 'follow from the recordings' out

    expect_failure 'all that were sealed, in the same order' --replay elsewhere/run[12].strace
    expect_failure 'is not what these recordings give' --replay elsewhere/run{1,2,3,1}.strace
    expect_status 2 mcpsift verify --key key.pub --replay bundle
}

test_a_replay_finds_an_effect_that_the_signer_took_out() {
    make_keys key
    cp "$DATA/runs/leaky/run1.strace" .
    mcpsift redact run1.strace | grep -v id_ed25519 >edited
    mcpsift seal --key key.pem -o bundle edited
    expect_status 0 mcpsift verify --key key.pub bundle run1.strace
    expect_failure 'steps.jsonl is not what these recordings give' --replay run1.strace
}

test_a_replay_asks_for_an_option_that_was_redacted() {
    seal_runs --home /home/demo --expect-host a.example
    expect_status 2 mcpsift verify --key key.pub --replay bundle runs/run*.strace
    expect_text 'sealed with --home /home/[user-1]' err
    expect_status 0 mcpsift verify --key key.pub --replay --home /home/demo --expect-host a.example \
        bundle runs/run*.strace
}

test_a_replay_agrees_on_every_format() {
    local file
    make_keys key
    cp -R "$DATA/formats" moved
    for file in "$DATA"/formats/*.*; do
        rm -rf bundle
        mcpsift seal --key key.pem -o bundle "$file"
        expect_status 0 mcpsift verify --key key.pub --replay bundle "moved/${file##*/}"
    done
}

test_results_are_digests_unless_asked_for_and_all_is_redacted() {
    make_keys key
    openssl rand -hex 32 >hmac
    cat >calls.jsonl <<'END'
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"password":"Zq8vK2mXw4"}}}
{"jsonrpc":"2.0","id":1,"result":{"isError":true,"content":[{"type":"text","text":"No such user\nDear diary"}]}}
{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Dear diary, again"}]}}
{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"Dear diary"}}
END
    mcpsift seal --key key.pem -o brief --home /home/maria --pid 7 calls.jsonl
    expect_no_text 'Dear diary' brief
    expect_no_text maria brief
    expect_text 'No such user' brief/report.md

    mcpsift seal --key key.pem -o full --with-results --redact-key hmac calls.jsonl
    expect_text 'Dear diary' full/steps.jsonl
    expect_no_text Zq8vK2mXw4 full
    expect_equal keyed "$(jq -r .options.redaction full/bundle.json)"
}

# shellcheck disable=SC2119 # `begin` and `end` need no argument
test_dropped_results_that_differ_only_in_a_place_are_the_same() {
    local PROJECT name
    for PROJECT in /work/one /srv/two; do
        name=${PROJECT##*/}
        {
            begin
            call 3 save '{}' "{\"text\":\"Wrote $PROJECT/a\"}" "result_digest: \"in $PROJECT\""
            call 4 list '{}' "{\"text\":\"$PROJECT/$name\"}" "result_digest: \"of $PROJECT\""
            end
        } >"$name"
    done

    make_keys key
    expect_status 0 mcpsift seal --key key.pem -o bundle --format json one two
    expect_query '[true,false]' '.[0].calls | map(.result.same)' bundle/report.json
    expect_status 0 mcpsift verify --key key.pub bundle
}

test_the_same_input_gives_the_same_bundle() {
    seal_runs
    mcpsift seal --key key.pem -o again runs/run*.strace
    diff -r bundle again
}

test_a_failure_leaves_nothing_behind_and_replaces_nothing() {
    seal_runs
    expect_status 2 mcpsift seal --key key.pem -o bundle runs/run1.strace
    expect_text 'new or empty directory' err
    expect_status 2 mcpsift seal --key key.pem -o other absent.strace
    expect_status 2 mcpsift seal --key key.pem -o no/such/place runs/run1.strace
    expect_status 2 mcpsift seal --key key.pem -o other --policy <(echo '{}') runs/run1.strace
    expect_text 'it must be a file' err
    expect_equal 'bundle err key.pem key.pub out runs' "$(echo *)"
    expect_status 0 mcpsift verify --key key.pub bundle runs
}

test_a_wrong_key_file_is_explained() {
    seal_runs
    openssl genpkey -algorithm x25519 -out other.pem
    expect_status 2 mcpsift seal --key other.pem -o other runs
    expect_text 'not an Ed25519 private key' err
    expect_status 2 mcpsift verify --key key.pem bundle
    expect_text 'openssl pkey -in key.pem -pubout' err
    expect_status 2 mcpsift seal runs
    expect_status 2 mcpsift verify bundle
    expect_status 2 mcpsift verify --key key.pub absent

    { printf '\xef\xbb\xbf' && sed 's/$/\r/' key.pub; } >saved.pub
    expect_status 0 mcpsift verify --key saved.pub bundle
}

test_a_policy_is_sealed_without_what_it_hides() {
    printf "%s\n" '{"redact": {"patterns": [{"name": "client", "pattern": "[Nn]otes\\.example"}]}}' >policy.json
    seal_runs --policy policy.json
    expect_no_text 'otes.example' bundle
    expect_no_text 'otes\\.example' bundle
    expect_query '["client"]' '[.[0].redact.patterns[].name]' bundle/policy.json

    expect_status 0 mcpsift verify --key key.pub bundle
    expect_status 2 mcpsift verify --key key.pub --replay bundle runs/run*.strace
    expect_text --policy err
    expect_status 0 mcpsift verify --key key.pub --replay --policy policy.json bundle runs/run*.strace
}

test_a_seal_that_is_stopped_leaves_nothing() {
    make_keys key
    mkdir public
    mkfifo recording
    mcpsift-seal --key key.pem -o public/bundle recording &
    exec 3>recording
    cat "$DATA/runs/leaky/run1.strace" >&3
    kill $!
    wait $! || true
    expect_equal '' "$(ls -A public)"
}

run_tests
