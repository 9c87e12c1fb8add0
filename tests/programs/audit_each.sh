#!/usr/bin/env bash
# shellcheck source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# The audit of every server in a configuration.
source "$(dirname "$0")/../support/sandbox.sh"

# configure SERVERS: a jq expression, in which $fixture is an entry that works.
configure() {
    prepare
    jq -n --arg program "$(command -v mcpsift-fixture)" \
        "{command: \$program} as \$fixture | {mcpServers: ($1)}" >mcp.json
}

audit() {
    mcpsift audit -n 1 --settle 0 --config mcp.json --call echo '{"text":"hi"}' "$@"
}

test_a_server_that_fails_does_not_stop_the_others() {
    configure '{unset: {command: "${NO_SUCH_VARIABLE}"}, dies: {command: "false"}, good: $fixture}'
    expect_status 3 audit -o audits --format json
    expect_query '["unset inconclusive","dies inconclusive","good nothing-to-review"]' \
        '.[0].servers | map("\(.audit) \(.status)")' out
    expect_text 'unset: mcp.json:' err
    expect_text '${NO_SUCH_VARIABLE} has no value' out
    expect_query '"nothing-to-review"' '.[0].result.status' audits/good/report.json
    expect_text '<!DOCTYPE html>' audits/good/report.html

    expect_status 3 mcpsift summary audits
    expect_text '3 audits: 2 inconclusive, 1 with nothing to review.' out
}

test_each_server_has_a_directory_inside_the_output_whatever_its_name() {
    configure '{"../a": $fixture, "_._a": $fixture, "": $fixture}'
    expect_status 0 audit --output=audits
    expect_equal 'audits/_ audits/_._a audits/_._a-2' "$(echo audits/*)"
    expect_manifest '["mcpsift","audit","--server","../a"]' '.reproduce[:4]' audits/_._a/run1
    expect_manifest false '.reproduce | any(contains("audits"))' audits/_._a/run1
}

test_the_only_server_of_a_file_gets_its_report() {
    configure '{only: $fixture}'
    expect_status 0 audit -o runs --format json
    expect_query '"nothing-to-review"' '.[0].result.status' out
    [[ -d runs/run1 ]]
}

test_a_mistake_that_fails_every_server_is_trouble() {
    configure '{a: $fixture, b: $fixture}'
    expect_status 2 audit -o audits --task missing.json
    expect_status 2 mcpsift audit --list --config mcp.json
    expect_text 'choose with --server from a, b' err
}

test_a_secret_is_not_given_to_several_servers_that_could_send_it() {
    configure '{a: $fixture, b: $fixture}'
    TOKEN=made-up-0123456789 expect_status 2 audit -o audits --secret TOKEN --no-sandbox
    expect_text 'choose one with --server' err
    [[ ! -e audits ]]
}

run_tests
