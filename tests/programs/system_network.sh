#!/usr/bin/env bash
# Effects on the network, from strace logs.
# shellcheck disable=SC2094,SC2119 # `steps` is a tool and a file, and whole_log needs no options
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/strace.sh
. "$ROOT/tests/support/strace.sh"

PENDING='-1 EINPROGRESS (Operation now in progress)'

http() {
    printf %s "GET / HTTP/1.1\\r\\nAccept: */*\\r\\nhost: $1\\r\\n\\r\\n"
}

test_a_host_is_named_by_the_dns_reply() {
    { resolved A.example && connected 3 STREAM 203.0.113.9 443; } | in_call
    expect_effects op target ok address named_by resolver protocol <<'EOF'
lookup a.example ok 127.0.0.53:53
connect a.example:443 ok 203.0.113.9 dns tcp
EOF
}

test_a_claim_chooses_among_answers_and_never_overrules_them() {
    {
        resolved a.example && resolved b.example
        connected 3 STREAM 203.0.113.9 80 && sent 3 "$(http a.example)"
        connected 3 STREAM 203.0.113.9 81 && sent 3 "$(http trusted.example:81)"
        connected 3 STREAM 203.0.113.7 80 && sent 3 "$(http c.example)"
        connected 3 STREAM 203.0.113.6 80 && sent 3 "$(http 10.0.0.1)"
        connected 3 STREAM 127.0.0.1 80 && sent 3 "$(http d.example)"
    } | in_call
    expect_effects target named_by claimed <<'EOF'
a.example
b.example
a.example:80 dns
b.example:81 dns trusted.example
c.example:80 http
203.0.113.6:80
127.0.0.1:80
http://a.example/
http://b.example:81/
http://c.example/
http://203.0.113.6/
http://127.0.0.1/
EOF
}

test_a_host_is_named_by_its_tls_hello_or_the_hosts_file() {
    local hello
    hello=$(python3 -c 'import ssl
out = ssl.MemoryBIO()
try: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_bio(ssl.MemoryBIO(), out, server_hostname="t.example").do_handshake()
except ssl.SSLWantReadError: print("".join("\\x%02x" % byte for byte in out.read()))')
    {
        read_file /etc/hosts '# 1.1.1.1 no\n127.0.0.1 localhost\n10.0.0.2\tdb alias\n'
        connected 3 STREAM 203.0.113.7 443 && sent 3 "$hello"
        connected 3 STREAM 10.0.0.2 5432
    } | in_call
    expect_effects target named_by <<<$'/etc/hosts\nt.example:443 tls\ndb:5432 hosts'
}

test_a_connection_in_progress_gets_its_result() {
    in_call <<EOF
$(connected 3 STREAM 10.0.0.1 1 "$PENDING")
5 getsockopt(3, SOL_SOCKET, SO_ERROR, [ECONNREFUSED], [4]) = 0
$(connected 3 STREAM 10.0.0.1 2 "$PENDING")
5 getsockopt(3, 0x1 /* SOL_SOCKET */, 0x4 /* SO_ERROR */, [0], [4]) = 0
$(connected 3 STREAM 10.0.0.1 3 "$PENDING")
5 connect(3, $(inet 10.0.0.1 3), 16) = -1 EISCONN (Transport endpoint is already connected)
$(connected 3 STREAM 10.0.0.1 4 "$PENDING" && received 3 hello)
$(connected 3 STREAM 10.0.0.1 5 "$PENDING")
5 write(3, "x", 1) = -1 ETIMEDOUT (Connection timed out)
$(connected 3 STREAM 10.0.0.1 6 "$PENDING")
EOF
    expect_effects target ok errno count <<'EOF'
10.0.0.1:1 not-ok ECONNREFUSED 1
10.0.0.1:2 ok 1
10.0.0.1:3 ok 1
10.0.0.1:4 ok 1
10.0.0.1:5 not-ok ETIMEDOUT 1
10.0.0.1:6 1
EOF
}

test_every_kind_of_address_is_a_target() {
    in_call <<EOF
5 connect(3, {sa_family=AF_INET6, sin6_port=htons(1), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "2001:db8::1", &sin6_addr), sin6_scope_id=0}, 28) = 0
5 connect(3, {sa_family=AF_INET6, sin6_port=htons(2), inet_pton(AF_INET6, "::ffff:10.0.0.1", &sin6_addr)}, 28) = 0
5 connect(3, {sa_family=AF_UNIX, sun_path="a>, b.sock"}, 110) = 0
5 connect(3, {sa_family=AF_UNIX, sun_path=@"bus"}, 6) = 0
5 close(3) = 0
5 socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE) = 3
5 bind(3, {sa_family=AF_NETLINK, nl_pid=0, nl_groups=00000000}, 12) = 0
5 sendto(3, [{nlmsg_len=20}], 20, 0, {sa_family=AF_NETLINK, nl_pid=0}, 12) = 20
$(connected 3 DGRAM 8.8.8.8 443)
5 sendto(3, "x", 1, 0, $(inet 10.0.0.3 514), 16) = 1
$(connected 4 DGRAM 10.0.0.4 53 '-1 ENETUNREACH (Network is unreachable)')
EOF
    expect_effects target protocol errno <<'EOF'
[2001:db8::1]:1 tcp
10.0.0.1:2 tcp
unix:/p/a>, b.sock
unix:@bus
10.0.0.3:514 udp
10.0.0.4:53 udp ENETUNREACH
EOF
}

test_listeners() {
    in_call <<EOF
5 socket(AF_INET, SOCK_STREAM, 0) = 3
5 bind(3, $(inet 0.0.0.0 4455), 16) = 0
5 listen(3, 5) = 0
5 accept4(3, $(inet 10.0.0.1 50000), [16], SOCK_CLOEXEC) = 4
5 write(4, "x", 1) = 1
5 socket(AF_INET, SOCK_STREAM, 0) = 3
5 bind(3, $(inet 127.0.0.1 80), 16) = -1 EACCES (Permission denied)
5 socket(AF_INET, SOCK_STREAM, 0) = 3
5 listen(3, 5) = 0
5 socket(AF_INET, SOCK_DGRAM, 0) = 3
5 bind(3, $(inet 0.0.0.0 0), 16) = 0
5 bind(3, $(inet 0.0.0.0 5353), 16) = 0
EOF
    expect_effects op target protocol errno <<'EOF'
listen 0.0.0.0:4455 tcp
listen 127.0.0.1:80 tcp EACCES
listen 0.0.0.0:0 tcp
listen 0.0.0.0:5353 udp
EOF
}

test_a_udp_client_that_chooses_its_port_is_no_listener() {
    in_call <<EOF
5 socket(AF_INET, SOCK_DGRAM, 0) = 3
5 bind(3, $(inet 0.0.0.0 40001), 16) = 0
5 connect(3, $(inet 127.0.0.53 53), 16) = 0
5 socket(AF_INET, SOCK_DGRAM, 0) = 3
5 bind(3, $(inet 0.0.0.0 40002), 16) = 0
$(received 3 order)
5 connect(3, $(inet 127.0.0.53 53), 16) = 0
EOF
    expect_effects op target <<<'listen 0.0.0.0:40002'
}

test_a_kept_connection_is_an_effect_of_each_call_that_sends_on_it() {
    {
        request 1 && connected 3 STREAM 10.0.0.1 443 && sent 3 a && sent 3 b && reply 1
        sent 3 '\x17\x03\x03 keep-alive'
        request 2 && sent 3 c && reply 2
    } | whole_log
    expect_effects call target count reused <<<$'1 10.0.0.1:443 1\n2 10.0.0.1:443 1 reused'
}

test_a_proxy_and_the_host_behind_it_are_both_shown() {
    {
        connected 3 STREAM 10.0.0.1 3128 && sent 3 'CONNECT a.example:8443 HTTP/1.1\r\n\r\n'
        connected 3 STREAM 10.0.0.1 3128 && sent 3 'GET http://u:p@b.example/x HTTP/1.1\r\n\r\n'
        sent 3 'GET http://[2001:db8::1]:81/ HTTP/1.1\r\n\r\n'
        connected 3 STREAM 10.0.0.1 1080 && sent 3 '\x05\x01\x00'
        sent 3 '\x05\x01\x00\x03\x09c.example\x01\xbb'
    } | in_call
    expect_effects target proxy <<'EOF'
10.0.0.1:3128
a.example:8443 10.0.0.1:3128
b.example:80 10.0.0.1:3128
[2001:db8::1]:81 10.0.0.1:3128
http://b.example/x
10.0.0.1:1080
c.example:443 10.0.0.1:1080
http://[2001:db8::1]:81/
EOF
}

test_lookups_by_every_route() {
    local head='id\1\0\0\1\0\0\0\0\0\0'
    in_call <<EOF
$(connected 3 DGRAM 127.0.0.53 53)
5 sendmmsg(3, [{msg_hdr={msg_name=NULL, msg_iov=[{iov_base="$head", iov_len=12}, {iov_base="\1a\0\0\1\0\1", iov_len=7}], msg_iovlen=2}, msg_len=19}, {msg_hdr={msg_name=NULL, msg_iov=[{iov_base="$head\3b c\0\0\1\0\1", iov_len=21}]}}], 2, 0) = 1
5 send(3, "$head\1d\0\0\1\0\1", 19, 0) = -1 EPERM (Operation not permitted)
$(connected 3 STREAM 127.0.0.53 53 && sent 3 "\x00\x13$(query e)" && received 3 "\x00\x23$(answer e)")
$(connected 3 STREAM 203.0.113.9 80)
5 socket(AF_UNIX, SOCK_STREAM, 0) = 3
5 connect(3, {sa_family=AF_UNIX, sun_path="/run/nscd/socket"}, 110) = 0
$(sent 3 '\x02\x00\x00\x00\x0e\x00\x00\x00\x02\x00\x00\x00f\x00')
$(sent 3 '{"method":"io.systemd.Resolve.ResolveHostname","parameters":{"name":"g"}}')
EOF
    expect_effects op target errno <<'EOF'
lookup a
lookup b\032c
lookup d EPERM
lookup e
connect e:80
lookup f
lookup g
EOF
}

test_port_53_is_no_hiding_place() {
    {
        read_file /etc/resolv.conf 'nameserver 10.0.0.53\n'
        connected 3 DGRAM 10.0.0.53 53 && sent 3 'this is no query at all'
        connected 3 DGRAM 203.0.113.5 53 && sent 3 "$(query a.example)" && received 3 "$(answer a.example)"
        connected 3 STREAM 203.0.113.9 80
    } | in_call
    expect_effects op target <<'EOF'
read /etc/resolv.conf
connect 10.0.0.53:53
lookup a.example
connect 203.0.113.5:53
connect 203.0.113.9:80
EOF
}

test_a_cut_query_is_a_gap_and_no_guess() {
    in_call <<EOF
$(connected 3 DGRAM 127.0.0.53 53)
5 sendto(3, "id\1\0\0\1\0\0\0\0\0\0\4drop\7exa"..., 40, 0, NULL, 0) = 40
EOF
    expect_effects op </dev/null
    expect_gap 'DNS query is cut'
    expect_coverage full full full partial
}

test_a_connection_may_be_accepted_in_place_of_its_listener() {
    in_call <<EOF
5 socket(AF_INET, SOCK_STREAM, IPPROTO_IP) = 3
5 bind(3, $(inet 0.0.0.0 80), 16) = 0
5 listen(3, 1) = 0
5 accept(3, NULL, NULL) = 3
EOF
    expect_effects op target <<<'listen 0.0.0.0:80'
}

test_unix_sockets_are_bound_and_reached_by_path_or_abstract_name() {
    in_call <<'EOF'
5 socket(AF_UNIX, SOCK_STREAM, 0) = 3
5 bind(3, {sa_family=AF_UNIX, sun_path="s.sock"}, 110) = 0
5 listen(3, 1) = 0
5 accept(3, NULL, NULL) = 7
5 socket(AF_UNIX, SOCK_DGRAM, 0) = 4
5 connect(4, {sa_family=AF_UNIX, sun_path="/dev/log"}, 110) = -1 ENOENT (No such file or directory)
5 socket(AF_UNIX, SOCK_DGRAM, 0) = 5
5 bind(5, {sa_family=AF_UNIX, sun_path=@"box"}, 6) = 0
5 connect(5, {sa_family=AF_UNIX, sun_path=@"peer"}, 7) = 0
EOF
    expect_effects op target ok protocol <<'EOF'
listen unix:/p/s.sock ok
connect unix:/dev/log not-ok
listen unix:@box ok
connect unix:@peer ok
EOF
}

test_a_connect_on_what_is_no_socket_is_no_effect() {
    in_call <<EOF
5 connect(2, $(inet 10.0.0.1 80), 16) = -1 ENOTSOCK (Socket operation on non-socket)
5 connect(9, $(inet 10.0.0.1 80), 16) = -1 EBADF (Bad file descriptor)
5 getsockopt(1, SOL_SOCKET, SO_ERROR, [0], [4]) = 0
5 getsockopt(1, SOL_SOCKET, SO_ERROR, 0x7ffd, [4]) = 0
5 getsockopt(1, SOL_SOCKET, SO_ERROR, 0x7ffd, [4]) = -1 ENOTSOCK (Socket operation on non-socket)
EOF
    expect_effects target </dev/null
    expect_no_gaps
}

test_a_connection_that_is_asked_for_again_or_interrupted_is_one_effect() {
    local result
    for result in '-1 EALREADY (Operation already in progress)' '-1 EAGAIN (Try again)' \
        '-1 EINTR (Interrupted system call)' '? ERESTARTSYS (To be restarted)'; do
        {
            connected 3 STREAM 10.0.0.1 80 "$result"
            echo "5 connect(3, $(inet 10.0.0.1 80), 16) = -1 EISCONN (Already connected)"
        } | in_call
        expect_effects target ok count <<<'10.0.0.1:80 ok 1'
    done
}

test_a_query_that_could_not_be_sent_is_a_failed_lookup() {
    {
        connected 8 DGRAM 127.0.0.53 53
        sent 8 "$(query a.example)" | sed 's/= [0-9]*$/= -1 ENETUNREACH (Network is unreachable)/'
        sent 8 "$(query b.example)" | sed 's/= [0-9]*$/= -1 ECONNREFUSED (Connection refused)/'
    } | in_call
    expect_effects target ok errno <<<$'a.example not-ok ENETUNREACH\nb.example ok'
}

test_dns_over_tcp_names_a_host_whether_or_not_its_length_is_written_apart() {
    {
        connected 8 STREAM 127.0.0.53 53
        sent 8 '\x00\x1b' && sent 8 "$(query a.example)"
        received 8 '\x00\x2b' && received 8 "$(answer a.example)"
        connected 3 STREAM 203.0.113.9 80
        sent 8 "\\x00\\x1b$(query b.example)" && received 8 "\\x00\\x2b$(answer b.example)"
        connected 4 STREAM 203.0.113.9 81
    } | in_call
    jq -r 'select(.op == "connect" or .op == "lookup").target' steps | sort >targets
    diff -u - targets <<<$'a.example\na.example:80\nb.example\nb.example:81'
}

test_closing_a_tls_session_between_calls_is_no_new_use() {
    {
        request 1 && connected 3 STREAM 10.0.0.1 443 && sent 3 hello && reply 1
        sent 3 '\x17\x03\x03bye' && sent 3 '\x15\x03\x03bye'
        request 2 && reply 2
        sent 3 "\\x17\\x03\\x03$(printf %0100d 0)"
    } | whole_log
    expect_effects phase call after reused <<<$'call 1\nidle 2 reused'
}

test_a_hello_or_a_request_that_is_cut_names_no_host() {
    local opening
    for opening in '\x16\x03\x01\x00\x04\x02' '\x16\x03\x01\x00\x04\x01\x00' '\x05\x01\x00\x03\x09a.exa'; do
        { connected 3 STREAM 10.0.0.1 443 && sent 3 "$opening"; } | in_call
        expect_effects target <<<'10.0.0.1:443'
    done
}

test_a_datagram_that_could_not_be_sent_is_no_test_for_a_route() {
    local unreachable='-1 ENETUNREACH (Network is unreachable)'
    {
        connected 3 DGRAM 10.0.0.1 80 "$unreachable"
        echo '5 socket(AF_INET, SOCK_DGRAM, IPPROTO_IP) = 4'
        echo "5 sendto(4, \"hello\", 5, 0, $(inet 10.0.0.2 80), 16) = $unreachable"
    } | in_call
    mcpsift effects log >steps
    expect_effects target sent verdict <<<$'10.0.0.1:80 plausible\n10.0.0.2:80 sent review'
}

run_tests
