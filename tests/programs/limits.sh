#!/usr/bin/env bash
# Logs that are made to exhaust the reader. Each gets a gap, and what matters in it is not lost.
# shellcheck disable=SC2094 # `steps` is a tool and a file
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
source "$ROOT/tests/support/strace.sh"

# capped MEGABYTES COMMAND...: with so much memory at most. ASan's own needs make that meaningless.
capped() {
    (
        is_sanitized || ulimit -d $(($1 * 1024))
        "${@:2}"
    )
}

read_of_key() {
    echo '5 openat(AT_FDCWD, "/home/u/.ssh/id_rsa", O_RDONLY) = -1 EACCES (Permission denied)'
}

expect_key_is_seen() {
    expect_equal '"/home/u/.ssh/id_rsa"' "$(grep -F id_rsa steps | jq .target)"
}

test_a_hundred_thousand_calls_that_differ_are_compared_in_200_mb() {
    local side status=0
    for side in left right; do
        seq 100000 | awk -v side=$side '{
            printf "{\"jsonrpc\":\"2.0\",\"id\":%d,\"method\":\"tools/call\",", $1
            printf "\"params\":{\"name\":\"get\",\"arguments\":{\"item\":%d}}}\n", $1
            printf "{\"jsonrpc\":\"2.0\",\"id\":%d,\"result\":{\"text\":\"%s %d\"}}\n", $1, side, $1
        }' >$side
    done

    capped 200 mcpsift diff left --vs right >out || status=$?
    expect_equal 1 $status
    expect_text '100000 results differ' out
}

test_processes_have_a_limit() {
    { seq -f '5 fork() = %g' 100 20000 && read_of_key; } | capped 64 in_call
    expect_gap 'more than 16384 processes'
    expect_key_is_seen
}

test_long_working_directories_count_towards_it() {
    {
        printf '5 chdir("/%04000d") = 0\n' 0
        seq -f '5 fork() = %g' 100 16000
        read_of_key
    } | capped 64 in_call
    expect_gap '8 MB of their working directories'
    expect_key_is_seen
}

test_descriptors_have_a_limit() {
    { seq -f '5 dup(2) = %g' 3 5000 && read_of_key; } | capped 64 in_call
    expect_gap 'more than 4096 descriptors'
    expect_coverage full full partial partial
    expect_key_is_seen
}

test_forks_do_not_multiply_descriptors() {
    { seq -f '5 dup(2) = %g' 3 4000 && seq -f '5 fork() = %g' 100 10000; } | capped 64 in_call
    expect_gap 'or 100000 in all'
}

test_unfinished_calls_have_a_limit() {
    local pid
    printf 'write(2, "%01000000d", 1000000 <unfinished ...>\n' 0 >half
    for pid in {100..140}; do
        printf '5 clone(flags=CLONE_THREAD) = %d\n%d ' "$pid" "$pid" && cat half
    done | capped 64 in_call
    expect_gap '32 MB of unfinished calls'
}

test_remembered_secrets_have_a_limit() {
    local number
    for number in {1..40}; do
        echo "5 openat(AT_FDCWD, \"/p/key$number\", O_RDONLY) = 9"
        printf '5 read(9, "%060000d", 60000) = 60000\n' "$number"
    done | capped 64 in_call
    expect_gap 'more than 2 MB was read from hidden files or files named like secrets'
}

test_distinct_effects_have_no_limit() {
    { seq -f '5 access("/usr/lib/%g", F_OK) = 0' 100000 && read_of_key; } | capped 64 in_call
    expect_equal 100000 "$(grep -c '"op":"probe"' steps)"
    expect_key_is_seen
}

test_links_that_loop_end() {
    in_call <<'EOF'
5 symlink("b", "/p/a") = 0
5 symlink("a", "/p/b") = 0
5 access("/p/a/x", F_OK) = -1 ELOOP (Too many levels of symbolic links)
EOF
    expect_query '["ELOOP"]' 'map(select(.op == "probe").errno)' steps
}

test_the_bytes_of_open_calls_have_a_limit() {
    local id
    printf '"method":"m","params":{"text":"%08000000d"}}\n' 0 >rest
    for id in {1..36}; do printf '{"jsonrpc":"2.0","id":%d,' "$id" && cat rest; done |
        capped 400 mcpsift pick --type gap >steps
    expect_gap 'or 256 MiB of them, are open'
}

test_servers_have_a_limit() {
    seq -f '{"direction":"client","server":"s%g","message":{"jsonrpc":"2.0","method":"m"}}' 100002 |
        capped 64 mcpsift steps | tail -n 5 >steps
    expect_query '["s100000","limit","others","others","partial"]' \
        'map(.kind // .server // .coverage.protocol)' steps
}

run_tests
