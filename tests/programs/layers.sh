#!/usr/bin/env bash
# The shape of lib/. Each folder uses only those above it in the table of docs/code.md.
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

structure() {
    python3 "$ROOT/tests/support/structure.py" "$@"
}

test_no_includes_form_a_circle() {
    expect_equal '' "$(structure circles "$ROOT" 2>&1)"
}

test_a_tag_has_one_meaning() {
    expect_equal '' "$(structure tags "$ROOT" 2>&1)"
}

# The linker takes the first of two such functions from an archive, and says nothing.
test_no_two_files_define_one_name() {
    nm --defined-only --extern-only --format=posix "$(dirname "$(command -v mcpsift)")"/../lib{mcpsift,capture}.a |
        awk '$2 ~ /^[TDR]$/ { print $1 }' | sort >names
    expect_text pipeline_run names
    expect_equal '' "$(uniq -d names)"
}

test_a_circle_through_sources_and_a_second_meaning_are_noticed() {
    mkdir -p include lib/a
    printf '#include "a/%s.h"\n' one two >lib/a/one.c
    printf '#include "a/%s.h"\n' two one >lib/a/two.c
    printf '#include "a/one.h"\nstatic const struct row {\n' >lib/a/user.c
    echo 'enum row {' >lib/a/one.h
    expect_equal 'a/one a/two' "$(structure circles .)"
    expect_equal 'row: a/one.h a/user.c' "$(structure tags .)"
}

run_tests
