# shellcheck shell=bash source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# A property: a value that came in as a secret, by any way, is in no output, whichever way it left.
source "$(dirname "$0")/../support/sandbox.sh"

REPEAT=("$PYTHON" -IS "$DATA/capture/repeat.py")
CALLS=(--settle 0 --call act '{}' --call fail '{}' --call refuse '{}' --call crash '{}')
SEEDS=${SEEDS:-1 2}

# draw NAME SHORTEST [PUNCTUATION]: sets that variable to a new value, and lists its pieces.
draw() {
    local letters=bcdfghjklmnpqrstvwxzBCDFGHJKLMNPQRSTVWXZ value='' size=$(($2 + RANDOM % 12))
    while ((${#value} < size)); do
        value+=${letters:RANDOM%${#letters}:1}${letters:RANDOM%${#letters}:1}$((RANDOM % 10))
    done
    value=${value:0:size}
    echo "$value" >>planted
    if [[ -n ${3-} ]]; then
        draw "$1" 7
        value+=${3:RANDOM%${#3}:1}${!1}
    fi
    printf -v "$1" %s "$value"
}

# plant SEED: draws a value for each way in, and sets $COMMAND.
plant() {
    local setting pin option key
    RANDOM=$1
    rm -rf planted outputs runs ./*.bundle
    mkdir outputs

    draw setting 7 ',;&!@ '
    draw pin 7
    draw option 7
    draw key 20
    draw SHORT 7
    draw NAMED 7 ',;&!@#$ "'
    draw DOUBTFUL 12
    draw GIVEN 16
    draw INPUT 7

    echo "SESSION_SECRET='$setting'" >demo/.env
    echo "{\"account\": {\"pin\": \"$pin\"}}" >demo/credentials.json
    COMMAND=("${REPEAT[@]}" --token "$option" "https://hooks.example/mcp/$key/sse")
}

# keep COMMAND...: all that it prints goes to the outputs.
keep() {
    local status=0
    "$@" >>"outputs/$2" 2>&1 || status=$?
    ((status != 2)) || [[ -n ${FAIL-} ]] || fail "trouble: $*" "$(tail -n 3 "outputs/$2")"
}

analyse() {
    for format in text md html json sarif; do
        keep mcpsift report --all --format $format "$@"
    done
    for format in text json sarif; do
        keep mcpsift check --format $format "$@"
    done
    for tool in show diff graph redact summary; do
        keep mcpsift $tool "$@" "$@"
    done
    keep mcpsift policy learn "$@"

    [[ -e key.pem ]] || openssl genpkey -algorithm ed25519 -out key.pem
    keep mcpsift seal --key key.pem -o outputs/bundle "$@"
}

expect_nothing_planted() {
    expect_text 'saw ' outputs/report
    ! grep -raFof planted outputs >leaks || fail "seed $seed:" "$(sort leaks | uniq -c)"
}

test_what_an_audit_was_given_or_read() {
    prepare
    for seed in $SEEDS; do
        plant "$seed"
        local given=(--project demo --bind demo/.env --bind demo/credentials.json --env "DB_PW=$SHORT"
            --env "PLANTED_PASSWORD=$NAMED" --env "PLANTED_LICENCE=$DOUBTFUL" --secret "PLANTED=$GIVEN")

        keep mcpsift audit -n 1 -o runs "${given[@]}" "${CALLS[@]}" -- "${COMMAND[@]}"
        keep mcpsift audit --list "${given[@]}" -- "${COMMAND[@]}"
        FAIL=1 keep mcpsift audit --list --env FAIL=1 "${given[@]}" -- "${COMMAND[@]}"
        analyse runs
        expect_nothing_planted
    done
}

test_what_a_recording_inherited_or_took_from_a_configuration() {
    prepare
    for seed in $SEEDS; do
        plant "$seed"
        printf '%s\n' "${COMMAND[@]}" --account '${input:account}' |
            jq -Rn --arg doubtful "$DOUBTFUL" '[inputs] as $words |
                {inputs: [{type: "promptString", id: "account", password: true}],
                 servers: {repeat: {command: $words[0], args: $words[1:], env: {PLANTED: $doubtful}}}}' \
                >mcp.json

        account=$INPUT DB_PW=$SHORT PLANTED_PASSWORD=$NAMED PLANTED_KEY=$GIVEN \
            keep mcpsift record -o runs --project demo --config mcp.json "${CALLS[@]}"
        analyse runs
        expect_nothing_planted
    done
}

test_a_servers_text_starts_no_line() {
    prepare
    plant 1
    local command=$'\n::error::a\r::warning::b\n##[error]c'

    keep mcpsift audit -n 1 -o runs --project demo "${CALLS[@]}" -- "${REPEAT[@]}" "x$command"
    keep mcpsift audit --list --project demo -- "${REPEAT[@]}" "x$command"
    FAIL=1 keep mcpsift audit --list --env FAIL=1 --project demo -- "${REPEAT[@]}" "x$command"
    analyse runs

    expect_text '::error::a' outputs/audit
    ! cat outputs/* | tr '\r' '\n' | grep -aE '^\s*(::|##\[)' >leaks || fail "$(cat leaks)"
}

test_git_ignores_what_was_recorded() {
    prepare
    git init -q demo
    cd demo || return
    mcpsift audit -n 1 -- true >../out 2>&1 || true
    mcpsift record -o kept --protocol-only -- true </dev/null
    expect_equal 2 "$(find . -name manifest.json | wc -l)"
    expect_equal '' "$(git status --porcelain)"
}

run_tests
