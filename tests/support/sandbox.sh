# shellcheck shell=bash
# What the tests of the sandbox share.

# shellcheck source=tests/support/capture.sh
source "$(dirname "${BASH_SOURCE[0]}")/capture.sh"

prepare() {
    need_sandbox
    new_home
    mkdir demo
}

# look ARGUMENT...: audits a server that only prints, and leaves what it printed in `seen`.
look() {
    rm -rf runs
    mcpsift audit -o runs --settle 0 "$@" >out 2>err || true
    [[ -e runs/run1 ]] || fail "nothing was recorded" "$(cat err)"
    cp runs/run1/stderr.txt seen
}

# program PATH: writes an executable from standard input.
program() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    chmod +x "$1"
}
