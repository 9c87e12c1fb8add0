# shellcheck shell=bash
# shellcheck disable=SC2094,SC2119,SC2120 # `steps` is a tool and a file; options are optional
# For tests that write strace logs by hand. Process 5 is the server, in /p.

# request ID and reply ID [TEXT]: the lines of a call. TEXT is the inside of a JSON string.
request() {
    local message="{\"jsonrpc\":\"2.0\",\"id\":$1,\"method\":\"tools/call\",\"params\":{\"name\":\"t\"}}"
    printf '5 read(0<pipe:[1]>, "%s\\n", 4096) = %d\n' "$(quoted "$message")" $((${#message} + 1))
}

reply() {
    local message="{\"jsonrpc\":\"2.0\",\"id\":$1,\"result\":{\"text\":\"${2:-}\"}}"
    printf '5 write(1<pipe:[2]>, "%s\\n", %d) = %d\n' "$(quoted "$message")" \
        $((${#message} + 1)) $((${#message} + 1))
}

quoted() {
    local text=${1//\\/\\\\}
    printf %s "${text//\"/\\\"}"
}

start() {
    echo '5 execve("/opt/s", ["s"], 0x7ffd /* 1 var */) = 0'
    echo '5 openat(AT_FDCWD</p>, "/lib/libc.so.6", O_RDONLY) = -1 ENOENT (No such file or directory)'
}

stop() {
    echo '5 read(0<pipe:[1]>, "", 4096) = 0'
    echo '5 close(0<pipe:[1]>) = 0'
    echo '5 exit_group(0) = ?'
    echo '5 +++ exited with 0 +++'
}

# whole_log: reads the lines between start and stop, and leaves their steps in the file `steps`.
whole_log() {
    { start && cat && stop; } >log
    mcpsift steps "$@" log >steps
}

# in_call: the same for lines during call 1, of which the first is line 4.
in_call() {
    { request 1 && cat && reply 1; } | whole_log
}

# expect_effects FIELD...: reads one line for each effect after start-up, with those of its fields
# that it has.
expect_effects() {
    jq -r --args 'select(.type == "effect" and .phase != "startup") | . as $step
        | [$ARGS.positional[] | . as $name | $step[$name] | select(. != null)
           | if type == "boolean" then (if . then $name else "not-" + $name end) else tostring end]
        | join(" ")' "$@" <steps >effects
    diff -u - effects
}

# expect_coverage PROTOCOL PROCESS FILE NETWORK
expect_coverage() {
    expect_equal "$*" "$(jq -r 'select(.type == "end").coverage
        | [.protocol, .process, .file, .network] | join(" ")' steps)"
}

expect_gap() {
    jq -r 'select(.type == "gap").message' steps >gaps
    expect_text "$1" gaps
}

expect_no_gaps() {
    expect_query '[]' 'map(select(.type == "gap").message)' steps
}

# sent DESCRIPTOR FORMAT: a write by process 5 of the bytes that printf makes from FORMAT.
sent() {
    transfer write "$@"
}

received() {
    transfer read "$@"
}

transfer() {
    local hex
    hex=$(printf %b "$3" | od -An -v -tx1 | tr -d '\n')
    echo "5 $1($2, \"${hex// /\\x}\", $((${#hex} / 3))) = $((${#hex} / 3))"
}

# read_file PATH FORMAT
read_file() {
    echo "5 openat(AT_FDCWD</p>, \"$1\", O_RDONLY) = 9<$1>"
    received 9 "$2"
    echo '5 close(9) = 0'
}

# connected DESCRIPTOR STREAM|DGRAM IP PORT [RESULT]
connected() {
    echo "5 socket(AF_INET, SOCK_$2, IPPROTO_IP) = $1"
    echo "5 connect($1, $(inet "$3" "$4"), 16) = ${5:-0}"
}

inet() {
    echo "{sa_family=AF_INET, sin_port=htons($2), sin_addr=inet_addr(\"$1\")}"
}

# question NAME: the question of a DNS packet, for an IPv4 address. query NAME: a whole packet.
question() {
    local label
    for label in ${1//./ }; do printf '\\x%02x%s' ${#label} "$label"; done
    printf %s '\x00\x00\x01\x00\x01'
}

query() {
    printf %s 'id\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00'"$(question "$1")"
}

# answer NAME: a reply that gives the address 203.0.113.9.
answer() {
    printf %s 'id\x81\x80\x00\x01\x00\x01\x00\x00\x00\x00'"$(question "$1")"
    printf %s '\xc0\x0c\x00\x01\x00\x01\x00\x00\x00\x3c\x00\x04\xcb\x00\x71\x09'
}

resolved() {
    connected 8 DGRAM 127.0.0.53 53
    sent 8 "$(query "$1")"
    received 8 "$(answer "$1")"
    echo '5 close(8) = 0'
}
