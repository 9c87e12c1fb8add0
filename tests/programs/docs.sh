#!/usr/bin/env bash
# The marked blocks in the README and docs/; tests/support/run_blocks.py says how to mark one.
# With WITH=npm, also those that install from npm.
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

test_the_commands_in_the_docs_work() {
    local page
    for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
        mkdir "${page##*/}"
        ln -s "$DATA" "$ROOT/docs" "${page##*/}"
        (cd "${page##*/}" && python3 "$ROOT/tests/support/run_blocks.py" "$page" "${WITH:-}")
    done
}

test_a_block_that_fails_or_prints_something_else_is_noticed() {
    cat >page.md <<'END'
<!-- test -->
```console
$ echo one two
one ...
three
```
<!-- test -->
```sh
false
```
END
    expect_status 1 python3 "$ROOT/tests/support/run_blocks.py" page.md
    expect_text 'not printed: three' out
    expect_no_text 'not printed: one' out
    expect_text 'exit 1' out
}

run_tests
