#!/usr/bin/env bash
# What all the tools have in common.
# shellcheck source=tests/support/harness.sh
source "$(dirname "$0")/../support/harness.sh"

tools() { mcpsift --help | awk '/^  [a-z]/ {print $1}'; }

test_every_tool_has_help_a_version_and_its_options_in_the_manual() {
    local tool option version
    version=$(mcpsift --version | cut -d ' ' -f 2)
    for tool in $(tools); do
        expect_equal "mcpsift $tool $version" "$(mcpsift "$tool" --version)"
        expect_status 0 mcpsift help "$tool"
        expect_text "Usage: mcpsift $tool" out

        # The options that tools share are described once, in mcpsift(1) or for record.
        cat "$ROOT/man/mcpsift-$tool.1" "$ROOT"/man/mcpsift{,-record}.1 | sed 's/\\-/-/g' >manual
        while read -r option; do
            grep -Eq -- "(Fl -?|-)-?$option\b" manual || fail "mcpsift-$tool(1) lacks --$option"
        done < <(sed -n 's/^  \(-., \|    \)--\([a-z-]*\).*/\2/p' out)
    done
}

test_mistakes_on_the_command_line_are_explained() {
    expect_status 2 mcpsift
    expect_status 2 mcpsift reprot
    expect_text "the nearest is 'report'" err
    expect_status 2 mcpsift steps --marge
    expect_text 'the nearest is --merge' err
    expect_status 2 mcpsift steps --from
    expect_text '--from needs a value' err
    expect_status 2 mcpsift steps --merge=yes
    expect_text '--merge takes no value' err
    expect_status 2 mcpsift steps --pid 1.5
    expect_text 'a whole number above zero' err
    expect_status 2 mcpsift report --format pdf
    expect_text 'choose from text' err
}

test_a_file_name_cannot_drive_the_terminal() {
    expect_status 2 mcpsift steps $'a\033[2Jb'
    expect_text 'a\x1b[2Jb' err
}

test_check_shortens_random_host_labels_and_points_to_the_report() {
    local label=mfrggzdfmztwq2lknnwg23tpobyxe43uov3ho6dzpi4a
    mcpsift steps "$DATA/runs/leaky/run1.strace" | sed "s/sync\.notes/$label.notes/g" >in
    expect_status 1 mcpsift check in
    expect_text '.notes.example' out
    expect_no_text "$label" out
    expect_text 'marked for review' out
}

test_the_analysis_tools_link_no_network_library() {
    local tool
    for tool in $(tools | grep -Ev 'audit|record|fixture|selftest'); do
        ldd "$(command -v "mcpsift-$tool")" >libraries
        expect_text libc libraries
        expect_no_text libcurl libraries
        expect_no_text libmicrohttpd libraries
    done
}

test_a_full_disk_is_trouble() {
    local tool status
    for tool in steps effects redact show check diff graph report summary; do
        status=0
        mcpsift "$tool" "$DATA/runs/leaky" >/dev/full 2>err || status=$?
        expect_equal "$tool 2" "$tool $status"
        expect_text 'cannot write' err
    done
}

test_a_closed_pipe_ends_a_tool_quietly() {
    local runs=("$DATA"/runs/{leaky,clean}{,,,,,,,})
    { env --default-signal=PIPE mcpsift steps "${runs[@]}" 2>err || true; } | head -n 1 >out
    { env --ignore-signal=PIPE mcpsift steps "${runs[@]}" 2>>err || true; } | head -n 1 >out
    expect_text '"type":"run"' out
    expect_equal '' "$(cat err)"
}

# Notifications until the terminal shows progress, which takes a second.
talk_until_progress() {
    until grep -q 'run 1 of 1' screen; do
        seq -f '{"jsonrpc":"2.0","method":"notifications/progress","params":[%g]}' 1000
        sleep 0.1
    done
}

test_long_work_shows_progress_on_a_terminal_and_clears_it() {
    mkfifo talk
    touch screen
    export -f talk_until_progress
    timeout 60 bash -c 'talk_until_progress >talk' &
    TERM=xterm script -qfec 'mcpsift steps talk >steps' screen >/dev/null
    expect_text $'\r\033[Krun 1 of 1: talk:' screen
    expect_text $'\r\033[K\r' screen
    expect_no_text 'run 1 of 1' steps
}

run_tests
