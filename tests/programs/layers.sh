#!/usr/bin/env bash
# Each folder of lib/ uses only those above it in the table of docs/code.md.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

test_no_folder_includes_a_later_one() {
    local folder allowed=mcpsift
    # shellcheck disable=SC2016
    sed -n '/^| Folder/,/^$/s/^| `\([a-z]*\)`.*/\1/p' "$ROOT/docs/code.md" >order
    expect_equal "$(ls "$ROOT/lib")" "$(sort order)"

    while read -r folder; do
        allowed+="|$folder"
        grep -rE '^#include "[a-z]+/' "$ROOT/lib/$folder" | grep -vE "#include \"($allowed)/" || true
    done <order >upward
    expect_equal '' "$(cat upward)"
}

test_a_tool_includes_only_the_headers_that_are_meant_for_it() {
    grep '^#include "' "$ROOT"/cmd/*.c | grep -vE '/mcpsift\.c:|"(mcpsift|common)/' >inward || true
    expect_equal '' "$(cat inward)"
}

run_tests
