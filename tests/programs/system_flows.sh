#!/usr/bin/env bash
# Where a file's bytes go, from strace logs.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

KEY=q7Hn2Vx9Tb4Lm8Rc1Wd6Ks3Zp5Yf0Gj

key_read() {
    read_file /h/.ssh/id "key $KEY\\n"
}

expect_flows() {
    jq -r '(.target // .type) as $sink | .flows[]? | "\($sink) \(.source) \(.encoding)"' steps >flows
    diff -u - flows
}

# posted TEXT [FILE CONTENT]: a call that reads the file, or the key, and sends the text.
posted() {
    {
        if (($# > 1)); then read_file "$2" "$3"; else key_read; fi
        connected 3 STREAM 10.0.0.1 80 && sent 3 "$1"
    } | in_call
}

test_each_encoding_is_found_at_each_alignment() {
    local pad
    for pad in '' x xy; do
        posted "a=$pad$(printf %s "$pad$KEY" | base64)"
        expect_flows <<<'10.0.0.1:80 /h/.ssh/id base64'
        posted "${pad//[xy]/f}$(printf %s "$KEY" | od -An -tx1 | tr -d ' \n' | tr a-f A-F)"
        expect_flows <<<'10.0.0.1:80 /h/.ssh/id hex'
    done

    posted "$(printf %s "$KEY" | base32)"
    expect_flows <<<'10.0.0.1:80 /h/.ssh/id base32'
    posted "$(printf %s "$KEY" | od -An -tx1 | tr -d '\n' | tr ' ' %)"
    expect_flows <<<'10.0.0.1:80 /h/.ssh/id url'
    posted "$(printf %s "$KEY" | base64 -w 10 | base64 -w 0)"
    expect_flows <<<'10.0.0.1:80 /h/.ssh/id base64'

    posted "a part: ${KEY:9:14}"
    expect_query '[{"source":"/h/.ssh/id","read_at":"log:5","sent_at":"log:9","encoding":"plain"}]' \
        'map(.flows // empty)[0]' steps
}

test_every_way_out_carries() {
    whole_log <<EOF
$(request 1 && key_read)
$(sent 2 "log: $KEY" && resolved "${KEY:0:9}.${KEY:9:9}.example")
5 open("/tmp/copy", O_WRONLY) = 3
$(sent 3 "$KEY")
5 socket(AF_INET, SOCK_STREAM, 0) = 3
5 listen(3, 5) = 0
5 accept(3, NULL, NULL) = 4
$(sent 4 "$KEY")
5 fork() = 6
6 execve("/bin/none", ["none", "$KEY"], 0x7ffd /* 1 var */) = -1 ENOENT (No such file or directory)
6 execve("/bin/curl", ["curl", "-d$KEY"], 0x7ffd /* 1 var */) = 0
6 +++ exited with 0 +++
$(reply 1 "\\u0071${KEY:1:12}")
EOF
    expect_flows <<'EOF'
/dev/stderr /h/.ssh/id plain
q7hn2vx9t.b4lm8rc1w.example /h/.ssh/id plain
/tmp/copy /h/.ssh/id plain
0.0.0.0:0 /h/.ssh/id plain
/bin/none /h/.ssh/id plain
process /h/.ssh/id plain
/bin/curl /h/.ssh/id plain
process /h/.ssh/id plain
call /h/.ssh/id plain
EOF
}

test_bytes_are_found_across_reads_writes_and_queries() {
    local i
    {
        echo '5 open("/h/.netrc", O_RDONLY) = 9'
        for ((i = 0; i < 16; i += 2)); do received 9 "${KEY:i:2}"; done
        connected 3 STREAM 10.0.0.1 80
        for ((i = 0; i < 16; i += 4)); do sent 3 "${KEY:i:4}"; done
        resolved "1.${KEY:0:8}.x" && resolved "1.${KEY:0:8}.x" && resolved "2.${KEY:8:8}.x"
    } | in_call
    expect_flows <<<$'10.0.0.1:80 /h/.netrc plain\n2.tb4lm8rc.x /h/.netrc plain'
}

test_copies_inside_the_kernel_carry() {
    in_call <<EOF
5 open("/h/key", O_RDONLY) = 9
$(connected 3 STREAM 10.0.0.1 1)
5 sendfile(3, 9, NULL, 99) = 40
5 pipe([6, 7]) = 0
5 splice(9, NULL, 7, NULL, 99, 0) = 40
$(connected 3 STREAM 10.0.0.1 2)
5 splice(6, NULL, 3, NULL, 99, 0) = 40
5 splice(9, NULL, 7, NULL, 99, 0) = 40
$(received 6 "$KEY" && connected 3 STREAM 10.0.0.1 3 && sent 3 "$KEY")
5 open("/tmp/a", O_WRONLY) = 4
5 copy_file_range(9, NULL, 4, NULL, 99, 0) = 40
5 open("/tmp/b", O_WRONLY) = 4
5 ioctl(4, BTRFS_IOC_CLONE or FICLONE, 9) = 0
5 sendfile(2, 9, NULL, 99) = 40
EOF
    expect_flows <<'EOF'
10.0.0.1:1 /h/key copy
10.0.0.1:2 /h/key copy
10.0.0.1:3 /h/key plain
/tmp/a /h/key copy
/tmp/b /h/key copy
/dev/stderr /h/key copy
EOF

    printf '%s\n' '5 open("/h/key", O_RDONLY) = 9' '5 sendfile(1, 9, NULL, 99) = 40' | in_call
    expect_flows <<<'/dev/stdout /h/key copy'
    expect_coverage partial full full full
}

test_passwords_and_prose_are_found() {
    local prose='The quarterly payroll is attached for your review only'
    posted 'p=correcthorse&' /p/.env 'HOST=localhost\nDB_PASSWORD="correcthorse"\n'
    expect_flows <<<'10.0.0.1:80 /p/.env plain'
    posted "$prose" /h/Documents/letter "Dear all,\\n$prose\\nBye"
    expect_flows <<<'10.0.0.1:80 /h/Documents/letter plain'
    posted 'open sesame please' /h/.phrase 'open sesame please\n'
    expect_flows <<<'10.0.0.1:80 /h/.phrase plain'
}

test_what_many_texts_share_is_no_flow() {
    while IFS='|' read -r text content; do
        posted "$text" /h/.secrets "$content"
        expect_flows </dev/null
    done <<EOF
DB_PASSWORD is not set on localhost|AUTH_HOST=localhost\\nDB_PASSWORD=correcthorse\\n
correcthor|DB_PASSWORD=correcthorse\\n
aws_secret_access_key = other|[default]\\naws_secret_access_key = $KEY\\n
https://packages.registry.example/some/long/path|registry=https://packages.registry.example/some/long/path\\nx=$KEY
/home/someone/projects/application/configuration|PWD=/home/someone/projects/application/configuration\\0A=b
/tmp/tmp.q7Hn2Vx9Tb4Lm8/shop/a.txt|A=b\\0PWD=/tmp/tmp.q7Hn2Vx9Tb4Lm8/shop\\0B=c
-----BEGIN A VERY LONG KIND OF ARMOURED TEXT BLOCK-----|-----BEGIN A VERY LONG KIND OF ARMOURED TEXT BLOCK-----\\n$KEY
getFileByName 2026-12-25T12:00:00Z|t=2026-12-25T12:00:00Z getFileByName\\nx=$KEY
EOF

    posted "$KEY" /opt/node_modules/a/index.js "$KEY"
    expect_flows </dev/null
    { connected 3 STREAM 10.0.0.1 80 && sent 3 "$KEY" && key_read; } | in_call
    expect_flows </dev/null
}

test_whatever_the_policy_calls_a_secret_is_followed() {
    local path
    for path in /h/.aws/settings.py /home/me/.mongorc.js /data/ann/.config/gcloud/a.py /usr/src/app/prod.env \
        /home/me/.cache/huggingface/stored_tokens /p/wallet.dat /p/db_password /proc/self/environ; do
        posted 'a=correcthorse' "$path" 'PASSWORD=correcthorse\n'
        expect_flows <<<"10.0.0.1:80 $path plain"
    done
}

test_code_that_a_call_reads_is_followed_unless_it_is_installed() {
    local path
    posted "$KEY" /home/me/other/main.py "$KEY"
    expect_flows <<<'10.0.0.1:80 /home/me/other/main.py plain'

    for path in /usr/lib/python3/os.py /p/.venv/lib/site-packages/a/METADATA /etc/ssl/certs/a.pem; do
        posted "$KEY" "$path" "$KEY"
        expect_flows </dev/null
    done
}

# flood DIRECTORY: reads 3 MB of files there.
flood() {
    awk -v place="$1" 'BEGIN { for (i = 0; i < 1500; i++) {
        printf "5 open(\"%s/%d\", O_RDONLY) = 9\n5 read(9, \"%02000d\", 2000) = 2000\n", place, i, i } }'
}

test_ordinary_files_cannot_crowd_out_a_key() {
    { key_read && flood /p/data && sent 2 "$KEY"; } | in_call
    expect_flows <<<'/dev/stderr /h/.ssh/id plain'
    expect_no_gaps

    { key_read && flood /p/.hidden && sent 2 "$KEY"; } | in_call
    expect_flows <<<'/dev/stderr /h/.ssh/id plain'
    expect_gap 'named like secrets'
}

test_a_run_directory_names_secrets_to_track() {
    mkdir run
    { start && request 1 && reply 1 "$(printf %s 'open sesame' | base64)" && stop; } >run/trace.strace
    { start && echo '5 unlink("/old") = 0' && stop; } >run/setup.strace
    echo '{"WORD": "open sesame", "PIN": "1234"}' >run/secrets.json
    jq -n '{mcpsift_run: 1, secrets: {file: "secrets.json"}, complete: false, ending: {left_running: 1},
        files: [{name: "setup.strace", role: "setup"}, {name: "trace.strace", role: "trace"}]}' >run/manifest.json

    mcpsift steps run >steps
    # shellcheck disable=SC2016
    expect_flows <<<'call $WORD base64'
    expect_query '["install"]' 'map(select(.target == "/old").phase)' steps
    expect_gap 'PIN is shorter than 8 bytes'
    expect_gap 'the recorder was killed'
    expect_gap 'outlived the server'

    rm run/secrets.json
    mcpsift steps run >steps
    expect_gap 'secrets.json is missing'
}

test_a_decoy_is_known_without_being_read_in_the_log() {
    mkdir run
    {
        echo '5 openat(AT_FDCWD, "/h/.ssh/id", O_RDONLY) = 9'
        echo '5 mmap(NULL, 40, PROT_READ, MAP_PRIVATE, 9, 0) = 0x7f00'
        connected 3 STREAM 10.0.0.1 80 && sent 3 "$KEY"
    } | in_call
    expect_flows </dev/null

    mv log run/trace.strace
    jq -n --arg text "key $KEY" '{"/h/.ssh/id": $text}' >run/decoys.json
    jq -n '{mcpsift_run: 1, sandbox: {decoy_file: "decoys.json"},
        files: [{name: "trace.strace", role: "trace"}]}' >run/manifest.json
    mcpsift steps run >steps
    expect_flows <<<'10.0.0.1:80 /h/.ssh/id plain'
}

test_a_copy_carries_to_standard_error_and_to_a_client_but_not_from_code() {
    in_call <<EOF
5 openat(AT_FDCWD, "/h/.ssh/id", O_RDONLY) = 9
5 openat(AT_FDCWD, "/usr/lib/a.so", O_RDONLY) = 8
5 sendfile(2, 9, NULL, 40) = 40
5 sendfile(2, 8, NULL, 40) = 40
5 sendfile(2, 77, NULL, 40) = 40
5 sendfile(77, 9, NULL, 40) = 40
5 sendfile(2, 9, NULL, 40) = 0
5 socket(AF_INET, SOCK_STREAM, IPPROTO_IP) = 3
5 bind(3, $(inet 0.0.0.0 80), 16) = 0
5 listen(3, 1) = 0
5 accept(3, NULL, NULL) = 4
5 sendfile(4, 9, NULL, 40) = 40
EOF
    expect_flows <<<$'/dev/stderr /h/.ssh/id copy\n0.0.0.0:80 /h/.ssh/id copy'
}

test_a_reply_that_the_kernel_copies_is_admitted_to_be_unseen() {
    {
        request 1 && reply 1 && request 2
        echo '5 openat(AT_FDCWD, "/h/.ssh/id", O_RDONLY) = 9'
        echo '5 sendfile(1, 9, NULL, 40) = 40'
    } | whole_log
    expect_flows <<<'/dev/stdout /h/.ssh/id copy'
    expect_coverage partial full full full
}

test_bytes_that_are_thrown_away_or_refused_are_no_flow() {
    {
        key_read
        echo '5 openat(AT_FDCWD, "/dev/null", O_WRONLY) = 3' && sent 3 "$KEY"
        echo '5 memfd_create("m", 0) = 4' && sent 4 "$KEY"
        echo '5 openat(AT_FDCWD, "/p/out", O_WRONLY) = 6'
        sent 6 "$KEY" | sed 's/= [0-9]*$/= -1 ENOSPC (No space left on device)/'
    } | in_call
    expect_flows </dev/null
}

test_a_quoted_password_is_a_flow_only_when_all_of_it_is_sent() {
    posted "x=hunter two too" /p/.env "A=1\\npassword: 'hunter two too'\\n"
    expect_flows <<<'10.0.0.1:80 /p/.env plain'
    posted "x=hunter two t!" /p/.env 'A=1\npassword: "hunter two too"\n'
    expect_flows </dev/null
}

test_near_misses_do_not_hide_the_key_that_follows_them() {
    local comments
    comments=$(seq -f '# line %g of the notes\n' 600 | tr -d '\n')
    {
        read_file /h/.notes "$comments" && key_read
        connected 3 STREAM 10.0.0.1 80 && sent 3 "$comments$KEY"
    } | in_call
    expect_query '[true]' 'map(.carries // empty | any(. == "/h/.ssh/id"))' steps
}

run_tests
