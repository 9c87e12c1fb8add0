# shellcheck shell=bash
# What the tests of record, audit, fixture and selftest share.

# shellcheck source=tests/support/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

BIN=$(dirname "$(command -v mcpsift)")

# The interpreter itself, since a version manager's shim is slow.
PYTHON=$(python3 -c 'import sys; print(sys.executable)')
MOCK=("$PYTHON" -IS "$DATA/capture/mock.py")
UNRULY=("$PYTHON" -IS "$DATA/capture/unruly.py")
export BIN PYTHON MOCK UNRULY

need_strace() {
    local cause
    cause=$(strace -f -o /dev/null true 2>&1) || skip "strace does not work here: $cause"
}

need_sandbox() {
    local cause
    need_strace
    cause=$(bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc true 2>&1) ||
        skip "bubblewrap does not work here: $cause"
}

need_small_disk() {
    need_strace
    on_small_disk 4k true || skip "no file system can be mounted here"
}

# on_small_disk SIZE SCRIPT [ARGUMENT]...: runs it where the directory `disk` has so much room.
on_small_disk() {
    mkdir -p disk
    unshare --map-root-user --mount bash -c "mount -t tmpfs -o size=$1 tmpfs disk && { $2; }" bash "${@:3}"
}

need_http() {
    local cause
    cause=$(mcpsift fixture --http none 2>&1 || true)
    cause+=$(mcpsift record -o probe --url http://127.0.0.1:1 --listen none 2>&1 || true)
    [[ $cause != *"this build"* ]] || skip "$cause"
}

# await COMMAND...: until it succeeds.
await() {
    for _ in {1..12000}; do
        "$@" && return
        sleep 0.01
    done
    fail "never came true: $*"
}

# background COMMAND...: sets $STARTED, and ends that process with the test.
background() {
    "$@" &
    STARTED=$!
    ALL_STARTED+=("$STARTED")
    trap 'kill "${ALL_STARTED[@]}" 2>/dev/null || true' EXIT
}

# serve COMMAND...: starts something that prints a URL on standard error, and sets $URL.
serve() {
    local log
    log=$(mktemp -p .)
    background "$@" 2>"$log"
    await grep -q 'http://.*/' "$log"
    URL=$(grep -o 'http://[^ ]*' "$log")
    export URL
}

# Sets $PORT to a loopback listener of the test's own, which leaves what it gets in `received`.
listen() {
    serve "$PYTHON" -ISc 'import socket, sys
server = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{server.getsockname()[1]}/", file=sys.stderr, flush=True)
while True:
    with open("received", "ab", buffering=0) as out:
        out.write(server.accept()[0].makefile("rb").read())'
    PORT=${URL##*:}
    export PORT=${PORT%/}
}

free_port() {
    "$PYTHON" -ISc 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

unique() {
    od -An -N12 -tx1 /dev/urandom | tr -d ' \n'
}

# Whether no process has this text in its command line.
none_runs() {
    ! grep -qsaFf <(echo "$1") /proc/[0-9]*/cmdline
}

# expect_manifest WANTED FILTER RUN
expect_manifest() {
    expect_equal "$1" "$(jq -c "$2" "$3/manifest.json")"
}

# The text of each tool result in a run, one to a line.
results() {
    mcpsift steps "$1" | jq -r 'select(.type == "call" and .tool) | .result.content[0].text'
}

# A home of the test's own, so that the real one plays no part.
new_home() {
    export HOME=$PWD/home
    mkdir -p "$HOME"
}
