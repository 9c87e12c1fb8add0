#!/usr/bin/env bash
# The coverage of logs that users record themselves, under real strace with its options.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

# traced WORK OPTION...: leaves the log in set/, and its steps in `steps`.
traced() {
    strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
    cat >server.py <<'EOF'
import json, socket, subprocess, sys, threading
request = json.loads(input())
if sys.argv[1] == "connect":
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as client:
        client.connect(listener.getsockname())
if sys.argv[1] == "spawn":
    thread = threading.Thread(target=lambda: open("server.py").close())
    thread.start()
    thread.join()
    subprocess.run("cat server.py; true", shell=True, capture_output=True)
print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": {}}))
EOF
    rm -rf set && mkdir set
    echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}' |
        strace -ttt -s 4096 -o set/trace "${@:2}" "$(python3 -c 'import sys; print(sys.executable)')" \
            -S server.py "$1" 2>/dev/null | cat >/dev/null
    mcpsift steps set >steps
}

test_a_complete_log_and_the_manuals_recipe_are_full() {
    local work recipe
    recipe=$(sed -n "s/^-e '\\(trace=.*\\)'\$/\\1/p" "$ROOT/man/mcpsift-strace.7")
    for work in nothing connect spawn; do
        for options in '-f -yy' -f '-ff -y' "-f -yy -e $recipe" '-f -yy -e trace=%file,%process,%network,%desc'; do
            # shellcheck disable=SC2086
            traced "$work" $options
            expect_no_gaps
            expect_coverage full full full full
        done
    done
}

test_what_an_option_hides_is_not_full() {
    local coverage gap work options
    while IFS='|' read -r coverage gap work options; do
        # shellcheck disable=SC2086
        traced "$work" $options
        expect_gap "$gap"
        # shellcheck disable=SC2086
        expect_coverage $coverage
    done <<'EOF'
full full full none|add %network|connect|-f -yy -e trace=%file,%process,read,write
full full full partial|add %network|connect|-f -yy -e trace=%file,%process,%desc
full full full partial|add %network|connect|-f -e trace=!%network
full full full partial|add %network|connect|-f -yy -e trace=!connect
full partial full full|add %process|spawn|-f -yy -e trace=%file,%network,%desc
full partial partial partial|add -f|spawn|-yy
full partial partial partial|do not use -z|nothing|-f -yy -z
full partial partial partial|only some calls|nothing|-f -yy -e trace=execve,exit_group,openat,read,write,close
EOF
}

# strace says so only if no other line has come between, so the message varies.
test_a_child_that_strace_lets_go_of_is_missed() {
    traced spawn -f -yy -b execve
    expect_coverage full partial partial partial

    in_call <<<'6 execve("/bin/sh", ["sh"], 0x7ffd /* 1 var */ <detached ...>'
    expect_gap '-b execve'
}

test_any_file_that_a_set_lacks_is_missed() {
    local file
    traced spawn -ff -yy
    for file in set/*; do
        mv "$file" aside
        mcpsift steps set >steps
        expect_query '"partial"' '.[-1].coverage.file' steps
        mv aside "$file"
    done
}

test_an_inherited_socket_is_no_sign_of_a_filter() {
    in_call <<<'5 close(3<UNIX-STREAM:[7->8]>) = 0'
    expect_coverage full full full full
}

test_a_servers_own_text_is_no_unknown_call() {
    in_call <<<'    main()'
    expect_coverage full full full full
}

test_the_servers_end_says_whether_the_client_had_left() {
    local wanted line
    while IFS='|' read -r wanted line; do
        { start && request 1 && echo "5 $line" && echo '5 +++ exited with 1 +++'; } | mcpsift steps >steps
        expect_query "[$wanted]" 'map(select(.status).client_left)' steps
    done <<'EOF'
false|chdir("/") = 0
true|read(0<pipe:[1]>, "", 4096) = 0
true|write(1<pipe:[2]>, "{}", 2) = -1 EPIPE (Broken pipe)
true|--- SIGTERM {si_signo=SIGTERM, si_pid=1} ---
EOF
}

test_links_that_are_forgotten_lower_the_coverage() {
    seq -f '5 symlink("/a", "/link-%0100.0f") = 0' 50000 | in_call
    expect_gap 'symbolic links'
    expect_coverage full full partial full
}

run_tests
