#!/usr/bin/env bash
# make install, the library and the completions.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

# The variables of the make that runs the tests reach this one too, so nothing is built again.
make_here() { make -sC "$ROOT" "$@" DESTDIR="$PWD/stage" PREFIX=/opt/m; }

test_install_is_whole_and_uninstall_leaves_no_file() {
    make_here install
    expect_status 1 stage/opt/m/bin/mcpsift report "$DATA/runs/leaky"
    ls stage/opt/m/share/{man/man{1/mcpsift-report.1,5/mcpsift-steps.5},zsh/site-functions/_mcpsift}
    make_here uninstall
    expect_equal '' "$(find stage ! -type d)"
}

test_directories_may_hold_spaces_and_quotes() {
    local stage="$PWD/a stage" prefix="/Jo's tools, new"
    touch "$PWD/a"
    make -sC "$ROOT" install DESTDIR="$stage" PREFIX="$prefix"
    expect_status 1 "$stage$prefix/bin/mcpsift" report "$DATA/runs/leaky"
    expect_equal "-I$prefix/include" \
        "$(PKG_CONFIG_PATH=$stage$prefix/lib/pkgconfig pkg-config --cflags mcpsift | xargs printf '%s\n')"

    make -sC "$ROOT" uninstall DESTDIR="$stage" PREFIX="$prefix"
    expect_equal '' "$(find "$stage" ! -type d)"
    ls a
}

test_the_example_in_the_manual_builds_against_the_installed_library() {
    make_here install
    sed -n '/^#include/,/^\.Ed/p' "$ROOT/man/mcpsift.3" | sed '$d; s/\\e/\\/' >review.c

    read -ra flags < <(PKG_CONFIG_PATH=stage/opt/m/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/stage \
        pkg-config --cflags --libs mcpsift)
    read -ra extra <<<"${CFLAGS:-}"
    read -ra compiler <<<"${CC:-cc}"
    "${compiler[@]}" -Wall -Werror "${extra[@]}" review.c "${flags[@]}"

    LD_LIBRARY_PATH=stage/opt/m/lib expect_status 0 ./a.out "$DATA/runs/leaky/run1.strace"
    expect_text '"/home/demo/.ssh/id_ed25519"' out
    need_no_coverage
    expect_equal '' "$(nm -D --defined-only stage/opt/m/lib/libmcpsift.so | grep -v ' mcpsift_\| _')"
}

# completions WORD...: what bash offers for the last word.
completions() {
    # shellcheck source=cmd/install/mcpsift.bash
    source "$ROOT/cmd/install/mcpsift.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _mcpsift || true
    echo "${COMPREPLY[*]}"
}

test_bash_completes_tools_options_and_choices() {
    expect_equal 'report redact record' "$(completions mcpsift re)"
    expect_equal '--follow --from' "$(completions mcpsift steps --f)"
    expect_equal 'html' "$(completions mcpsift report --format h)"
    expect_equal '' "$(completions mcpsift report --project '')"
}

# zsh_completions WORD...: what the completion gives to zsh's own helpers for the last word.
zsh_completions() {
    command -v zsh >/dev/null || skip 'zsh is not installed'
    zsh -fs "$ROOT/cmd/install/mcpsift.zsh" "$@" <<'END'
_describe() { print -rl -- ${(P)2} }
_files() { print files }
words=(${@:2}) CURRENT=$(($# - 1)) PREFIX=$argv[-1]
() { source $1 } $1
END
}

test_zsh_completes_tools_and_options_with_their_descriptions() {
    zsh_completions mcpsift re >offered
    expect_text 'report:print the scoped audit' offered
    zsh_completions mcpsift steps --f >offered
    expect_text '--follow:keep reading' offered
    expect_text '--from:read as this format' offered
    expect_equal files "$(zsh_completions mcpsift steps run)"
}

run_tests
