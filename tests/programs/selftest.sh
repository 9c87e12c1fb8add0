# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
source "$(dirname "$0")/../support/capture.sh"

# pretend NAME MESSAGE STATUS: puts a program first on PATH that only says so and exits.
pretend() {
    mkdir -p tools
    printf '#!/bin/sh\necho "%s" >&2\nexit %s\n' "$2" "$3" >"tools/$1"
    chmod +x "tools/$1"
    PATH=$PWD/tools:$PATH
}

test_every_check_passes_and_nothing_is_left() {
    need_sandbox
    need_http
    mkdir temporary
    TMPDIR=$PWD/temporary expect_status 0 mcpsift selftest
    expect_equal 13 "$(grep -c '^ok ' out)"
    expect_equal '' "$(ls -A temporary)"
}

test_it_passes_as_an_ordinary_user() {
    [[ $EUID == 0 ]] || skip "the test above already ran as one"
    need_sandbox
    need_http
    local become=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${become[@]}" bwrap --unshare-all --ro-bind / / true || skip "only root has user namespaces here"

    cp "$BIN"/mcpsift-{selftest,fixture} .
    chmod a+rx . ..
    HOME=/nonexistent PATH=/usr/bin:/bin expect_status 0 "${become[@]}" ./mcpsift-selftest
}

test_a_missing_strace_is_named() {
    PATH=$BIN expect_status 1 "$BIN/mcpsift" selftest
    expect_text 'apt install strace' out
    PATH=$BIN expect_status 2 "$BIN/mcpsift" audit -- mcpsift-fixture
    expect_text 'apt install strace' err
}

test_forbidden_ptrace_is_named() {
    pretend strace 'strace: ptrace(PTRACE_TRACEME, ...): Operation not permitted' 1
    expect_status 1 mcpsift selftest
    expect_text SYS_PTRACE out
    expect_status 2 mcpsift record -o run -- true
    expect_text SYS_PTRACE err
}

test_an_empty_trace_is_never_interpreted() {
    pretend strace '' 0
    expect_status 2 mcpsift audit --no-sandbox -o runs --call echo '{"text":"x"}' -- mcpsift-fixture
    expect_text 'mcpsift selftest' err
    [[ ! -s out && ! -e runs ]]
}

test_forbidden_namespaces_are_named_and_the_rest_is_still_checked() {
    need_strace
    need_http
    pretend bwrap 'bwrap: setting up uid map: Permission denied' 1
    expect_status 1 mcpsift selftest -o kept
    expect_text apparmor_restrict_unprivileged_userns out
    expect_equal 11 "$(grep -c '^ok ' out)"
    [[ -s kept/http/run1/trace.strace ]]

    expect_status 2 mcpsift audit -o runs --call echo '{"text":"x"}' -- mcpsift-fixture
    expect_text 'the sandbox cannot start' err
    [[ ! -s out ]]
}

# The sandbox's resolver is pointed at an address of its loopback where nothing answers.
test_a_stand_in_that_cannot_be_reached_is_named() {
    need_sandbox
    need_http
    mkdir tools
    cat >tools/bwrap <<END
#!/usr/bin/env bash
exec $(command -v bwrap) "\${@:1:2}" --ro-bind $PWD/resolver /etc/resolv.conf "\${@:3}"
END
    echo 'nameserver 127.0.0.2' >resolver
    chmod +x tools/bwrap
    PATH=$PWD/tools:$PATH expect_status 1 mcpsift selftest
    expect_text 'FAIL  stand-in        no request reached it' out
    expect_text --no-net out
    expect_equal 12 "$(grep -c '^ok ' out)"
}

test_a_trace_that_lacks_calls_fails_with_their_remedies() {
    need_strace
    need_http
    mkdir tools
    printf '#!/usr/bin/env bash\nset -- "${@/,?connect/}"\nexec %s "${@/,%%network/}"\n' \
        "$(command -v strace)" >tools/strace
    chmod +x tools/strace
    PATH=$PWD/tools:$PATH expect_status 1 mcpsift selftest --no-sandbox
    expect_text 'FAIL  stdio network   the fixture has to be allowed sockets' out
    expect_text 'ok    stdio file' out
    expect_no_text sandbox out
}

test_a_missing_fixture_or_directory_is_trouble() {
    cp "$BIN/mcpsift-selftest" .
    expect_status 2 ./mcpsift-selftest
    expect_text 'not installed beside' err
    TMPDIR=$PWD/missing expect_status 2 mcpsift selftest
    expect_text 'cannot make' err
}

test_a_directory_that_is_taken_fails_its_check() {
    need_strace
    mkdir -p kept/{stdio,http}/earlier
    expect_status 1 mcpsift selftest --no-sandbox -o kept
    expect_equal 2 "$(grep -c '^FAIL .*already holds' out)"
}

run_tests
