# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# What the proxy makes of several clients, of refusals, and of a client that signs in.
source "$(dirname "$0")/../support/capture.sh"

# proxy SCRIPT [HABIT]...: sets $URL and $FRONT to the proxy's, and $SERVER to the server's.
proxy() {
    need_http
    serve "$PYTHON" -IS "$DATA/capture/$1" "${@:2}"
    SERVER=$URL
    serve mcpsift record -o run --url "$SERVER" --listen 0
    FRONT=${URL%/mcp}
}

stop() {
    kill "$STARTED"
    wait "$STARTED"
    mcpsift steps run >steps.jsonl
}

get() {
    curl -s --noproxy '*' "$@"
}

call() {
    get "$URL" -H 'Content-Type: application/json' "${@:2}" \
        -d "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$1\"}}"
}

test_clients_that_share_an_id_each_get_their_own_reply() {
    proxy patient.py http
    call slow >slow.out &
    local slow=$!
    await test -e waiting
    call fast >fast.out
    touch go
    wait $slow
    stop

    expect_query '[["fast","fast"],["slow","slow"]]' \
        'map(select(.type == "call") | [.tool, .result.content[0].text])' steps.jsonl
    expect_no_text duplicate-id steps.jsonl
}

test_a_refusal_keeps_its_status() {
    proxy patient.py http
    expect_equal 401 "$(call locked -w '%{http_code}')"
    call next >out
    stop
    expect_query '[["unanswered","HTTP 401"],["ok",null]]' \
        'map(select(.type == "call") | [.outcome, .error_type])' steps.jsonl
    expect_query '[401,200]' 'map(.status // empty)' run/transcript.jsonl
}

test_a_client_signs_in_and_no_token_is_stored() {
    proxy guarded.py
    local back=http://localhost:1/back verifier challenge address
    verifier=$(unique)
    challenge=$(printf %s "$verifier" | openssl dgst -sha256 -binary | basenc --base64url | tr -d =)

    call greet -D headers >out
    get "$(grep -o 'http://[^"]*' headers)" >resource
    expect_query "[\"$URL\",[\"$FRONT\"]]" '.[0] | [.resource, .authorization_servers]' resource
    get "$FRONT/.well-known/oauth-authorization-server" >issuer
    expect_equal "$FRONT" "$(jq -r .issuer issuer)"

    get "$(jq -r .registration_endpoint issuer)" -d "{\"redirect_uris\":[\"$back\"]}" >client
    expect_query "[\"$back\"]" '.[0].redirect_uris' client
    local asked=("client_id=$(jq -r .client_id client)" "resource=$URL" "redirect_uri=$back")
    address="$(jq -r .authorization_endpoint issuer)?$(printf '%s&' "${asked[@]}")state=s&code_challenge=$challenge"
    for _ in proxy authority proxy; do
        address=$(get -o /dev/null -w '%{redirect_url}' "$address")
    done
    expect_equal "$back?code=$(cat issued.txt)&iss=$(jq -rn --arg url "$FRONT" '$url | @uri')&state=s" "$address"

    get "$(jq -r .token_endpoint issuer)" "${asked[@]/#/-d}" -d "code=$(cat issued.txt)" \
        -d "code_verifier=$verifier" >token
    expect_text 'signed in' <(call greet -H "Authorization: Bearer $(jq -r .access_token token)")
    stop

    expect_text 'signed in' steps.jsonl
    ! grep -rFf issued.txt run || fail "a token is stored"
}

test_a_server_cannot_have_anothers_resource_passed_off_as_its_own() {
    proxy guarded.py impostor
    call greet >out
    expect_equal https://other.example/mcp "$(get "$FRONT/.well-known/oauth-protected-resource" | jq -r .resource)"
}

run_tests
