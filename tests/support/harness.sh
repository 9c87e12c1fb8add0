# shellcheck shell=bash
# What the shell tests share. A test file sources this, defines functions named test_*, and ends
# with run_tests. Each test runs under `set -e` in an empty directory of its own, and $ROOT and
# $DATA name the checkout and its testdata.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
DATA=$ROOT/testdata
export ROOT DATA

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

skip() {
    echo "$1"
    exit 77
}

is_sanitized() {
    grep -q __asan_init "$(command -v mcpsift)"
}

# A program that is built for `make coverage` writes its counts to files as it exits.
need_no_coverage() {
    ! grep -q GCOV_PREFIX "$(command -v mcpsift)" || skip 'coverage counts would interfere'
}

# Makes inject.so, which fails one allocation or write of a program that preloads it.
build_injector() {
    ! is_sanitized || skip 'ASan has an allocator of its own'
    need_no_coverage
    [[ -e inject.so ]] || cc -D_GNU_SOURCE -shared -fPIC -o inject.so "$ROOT/tests/faults/inject.c"
}

# expect_status STATUS COMMAND...: runs it, leaving its output in the files `out` and `err`.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [[ $status == "$wanted" ]] || fail "exit $status, expected $wanted: $*" "$(head -n 30 out err)"
}

# expect_equal WANTED GOT
expect_equal() {
    [[ $1 == "$2" ]] || fail "expected: $1" "     got: $2"
}

# expect_text TEXT FILE, and its opposite. TEXT is literal.
expect_text() {
    grep -qF -- "$1" "$2" || fail "$2 lacks: $1" "$(head -n 60 "$2")"
}

expect_no_text() {
    [[ -e $2 ]] || fail "$2 does not exist"
    ! grep -rqF -- "$1" "$2" || fail "$2 holds: $1" "$(grep -rF -- "$1" "$2" | head -n 3)"
}

# expect_query WANTED FILTER FILE: jq's compact output, with all the file's values in one array.
expect_query() {
    expect_equal "$1" "$(jq -cs "$2" "$3")"
}

# The small files that a test made are good seeds for the fuzzers.
keep_inputs() {
    mkdir -p "$2"
    find "$1" -maxdepth 1 -type f -size -16k ! -name out ! -name err -exec cp {} "$2" \;
}

# Runs every test, or those whose names hold $TEST.
run_tests() {
    local name scratch status failures=0
    for name in $(compgen -A function test_ | grep -F "${TEST:-test_}"); do
        scratch=$(mktemp -d)
        mkdir "$scratch/work"
        (
            set -eEu -o pipefail
            trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
            cd "$scratch/work"
            "$name"
        ) >"$scratch/log" 2>&1
        status=$?

        case $status in
        0) echo "ok - $name" ;;
        77) echo "ok - $name # SKIP $(tail -n 1 "$scratch/log")" ;;
        *)
            echo "not ok - $name"
            cut -c 1-400 "$scratch/log" | sed 's/^/#   /'
            failures=$((failures + 1))
            ;;
        esac
        chmod -R u+rwX "$scratch"
        [[ -z ${KEEP_INPUTS:-} ]] || keep_inputs "$scratch/work" "$KEEP_INPUTS/$name"
        rm -rf "$scratch"
    done
    ((failures == 0))
}
