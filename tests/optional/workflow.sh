#!/usr/bin/env bash
# Lints the workflow in docs/ci.md. actionlint comes from conda-forge unless it is on PATH.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

test_the_documented_workflow_passes_actionlint() {
    if ! command -v actionlint >/dev/null; then
        command -v micromamba >/dev/null || fail "Install actionlint or micromamba."
        micromamba create -q -y -p "$PWD/tools" -c conda-forge actionlint
        PATH=$PWD/tools/bin:$PATH
    fi

    awk '/^```/ { inside = $0 == "```yaml"; next } inside' "$ROOT/docs/ci.md" >audit.yml
    expect_text 'runs-on: ubuntu-24.04' audit.yml
    actionlint audit.yml
}

run_tests
