# shellcheck shell=bash source=tests/support/capture.sh
# The official conformance suite. docs/conformance.md says which scenarios are left out, and why.
source "$(dirname "$0")/../support/capture.sh"

SUITE=$SERVERS/node_modules/.bin/conformance
CLIENT=$ROOT/tests/optional/conformance/client

# client_passes PROTOCOL REVISION SCENARIO...
client_passes() {
    for scenario in "${@:3}"; do
        PROTOCOL=$1 expect_status 0 "$SUITE" client --command "$CLIENT" --spec-version "$2" \
            --scenario "$scenario"
    done
}

# fixture_passes REVISION SCENARIO...
fixture_passes() {
    serve mcpsift fixture --http 0
    for scenario in "${@:2}"; do
        expect_status 0 "$SUITE" server --url "$URL" --spec-version "$1" --scenario "$scenario"
    done
}

test_the_client_with_a_handshake() {
    for protocol in handshake auto; do
        client_passes $protocol 2025-11-25 initialize tools_call elicitation-sep1034-client-defaults \
            sse-retry json-schema-2020-12-preservation
    done
}

test_the_stateless_client() {
    for protocol in stateless auto; do
        client_passes $protocol 2026-07-28 tools_call request-metadata sep-2322-client-request-state \
            http-standard-headers http-custom-headers http-invalid-tool-headers \
            json-schema-ref-no-deref json-schema-2020-12-preservation
    done
}

test_the_fixture_with_a_handshake() {
    fixture_passes 2025-11-25 server-initialize server-session-lifecycle ping tools-list \
        resources-list prompts-list server-sse-multiple-streams dns-rebinding-protection
}

test_the_stateless_fixture() {
    fixture_passes 2026-07-28 tools-list resources-list prompts-list sep-2164-resource-not-found \
        caching http-header-validation server-sse-multiple-streams dns-rebinding-protection \
        input-required-result-unsupported-methods

    # The rest of this one needs tools of the suite's own.
    "$SUITE" server --url "$URL" --spec-version 2026-07-28 --scenario server-stateless -o . >out || true
    expect_query '[]' '.[0] | map(select(.status == "FAILURE").errorMessage | select(startswith("Not testable") | not))' \
        server-*/checks.json
}

run_tests
