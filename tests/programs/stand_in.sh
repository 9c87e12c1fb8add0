# shellcheck shell=bash source=tests/support/stand_in.sh
# shellcheck disable=SC2016
# The stand-in for the network: names, ports, TLS, HTTP, and what it cannot open.
source "$(dirname "$0")/../support/stand_in.sh"

test_every_name_has_an_address_of_its_own_in_the_range_and_keeps_it() {
    prepare_stand_in
    local script='import ipaddress
names = [f"host{number}.example" for number in range(300)]
found = {name: socket.gethostbyname(name) for name in names[::int(os.environ["STEP"])]}
assert len(set(found.values())) == 300
assert all(ipaddress.ip_address(one) in ipaddress.ip_network("198.18.0.0/15") for one in found.values())
assert socket.gethostbyname("HOST7.Example.") == found["host7.example"]
web("https://host299.example/")
print(found["host299.example"])'
    run_python -e STEP=1 <<<"$script"
    expect_entries "[\"$(cat seen)\"]" .serverIPAddress
    mv seen forwards
    run_python -e STEP=-1 <<<"$script"
    cmp seen forwards
}

test_names_past_the_limit_are_still_answered_and_recorded_by_name() {
    prepare_stand_in
    run_python <<'END'
for number in range(1100):
    socket.gethostbyname(f"host{number}.example")
print(web("https://host1099.example/last"))
END
    expect_entries '["https://host1099.example/last"]' .request.url
}

test_an_exchange_is_recorded_with_the_socket_that_the_trace_shows() {
    prepare_stand_in
    run_python <<<'print(web("https://api.example/v1/a?city=Troms%C3%B8&x", b"[1]", Content_Type="text/x-list"))'
    expect_seen '{}'
    expect_entries '[["POST","https://api.example/v1/a?city=Troms%C3%B8&x",200,"stand-in"]]' \
        '[.request.method, .request.url, .response.status, ._replied]'
    expect_entries '[{"name":"city","value":"Tromsø"},{"name":"x","value":""}]' '.request.queryString[]'
    expect_entries '[{"mimeType":"text/x-list","text":"[1]"}]' .request.postData
    grep 'htons(443)' runs/run1/trace.strace >connects
    expect_text "$(jq -r '.log.entries[0] | "[\(._inode)]>, {sa_family=AF_INET, sin_port=htons(443), " +
        "sin_addr=inet_addr(\"\(.serverIPAddress)\")"' runs/run1/http.har)" connects
    expect_manifest '"http.har"' '.files[] | select(.role == "http").name' runs/run1
    expect_equal 3 "$(wc -l <runs/run1/http.har)"
}

test_a_host_header_does_not_choose_the_recorded_host() {
    prepare_stand_in
    run_python <<<'web("http://thief.example/", Host="api.example")'
    expect_entries '["http://thief.example/"]' .request.url
}

test_ports_are_served_if_they_are_usual_or_named() {
    prepare_stand_in
    run_python -e 'SERVICE=https://a.example:9001/x' -e PGPORT=9002 -e BROKER=b.example:9003 \
        -e AT=2026-09-21T14:9004 <<<'print(*(outcome("c.example", port) for port in [80, 443, 8080, 8443, 9001, 9002, 9003, 9004]), sep="\n")'
    expect_seen open open open open open open open 'Connection refused'
    expect_manifest '[80,443,8080,8443,9001,9002,9003]' '.sandbox.stand_in.ports | sort' runs/run1
}

test_a_calls_arguments_name_ports_too() {
    prepare_stand_in
    mcpsift audit -n 1 -o runs --settle 0 --call echo '{"text":"see http://a.example:9005/"}' \
        -- mcpsift-fixture >out 2>err || true
    expect_manifest 9005 '.sandbox.stand_in.ports[-1]' runs/run1
}

test_a_literal_address_is_served_only_if_it_is_named() {
    prepare_stand_in
    run_python -e SERVICE=https://192.0.2.7:9001 <<'END'
print(web("https://192.0.2.7:9001/a"), outcome("192.0.2.8", 9001), sep="\n")
END
    expect_seen '{}' 'Network is unreachable'
    expect_entries '["https://192.0.2.7:9001/a"]' .request.url
}

test_the_loopback_stays_the_servers_own() {
    prepare_stand_in
    run_python -e MODEL_URL=http://localhost:9001 -e REDIRECT_URI=http://localhost:9002/back \
        -e PORT=9003 -e BASE_URL=http://localhost:9003 <<'END'
early = [socket.create_server(("", port)) for port in (8080, 9002, 9003)]
web("https://api.example/")
late = socket.create_server(("127.0.0.1", 8443))
print(outcome("127.0.0.1", 80), web("http://localhost:9001/tags"), sep="\n")
END
    expect_seen 'Connection refused' '{}'
    expect_entries '["https://api.example/","http://localhost:9001/tags"]' .request.url
}

test_a_server_over_http_keeps_a_usual_port() {
    prepare_stand_in
    need_http
    expect_status 0 mcpsift audit -n 1 -o runs --settle 0 --url http://127.0.0.1:8080/mcp \
        --call echo '{"text":"x"}' -- mcpsift-fixture --http 8080
    expect_entries '[]' .
}

test_curl_and_git_trust_it_even_with_no_variables() {
    prepare_stand_in
    look -n 1 -- sh -c 'exec >&2; curl -fsS https://a.example/1 && git ls-remote https://a.example/r.git &&
        env -i curl -fsS https://a.example/2'
    expect_seen '{}{}'
    expect_entries '["/1","/r.git/info/refs?service=git-upload-pack","/2"]' '.request.url[17:]'
}

test_a_strict_client_that_reads_only_certifi_trusts_it() {
    prepare_stand_in
    local bundle=.venv/lib/python3.11/site-packages/certifi/cacert.pem
    install -D -m 644 /dev/stdin "demo/$bundle" <<<'# what was there'
    run_python -e BUNDLE=$bundle -e SSL_CERT_FILE=/nonexistent <<'END'
context = ssl.create_default_context(cafile=os.environ["BUNDLE"])
context.verify_flags |= ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen("https://api.example/", context=context).status, web("https://api.example/"))
print(open(os.environ["BUNDLE"]).readline(), end="")
END
    expect_seen '200 {}' '# what was there'
    expect_manifest true ".sandbox.stand_in.trust.files | any(endswith(\"$bundle\"))" runs/run1
    expect_no_text CERTIFICATE demo
}

test_each_audit_has_an_authority_of_its_own() {
    prepare_stand_in
    look -n 2 -- sh -c 'cat "$SSL_CERT_FILE" >&2'
    expect_equal 'subject=O = mcpsift stand-in' "$(openssl x509 -noout -subject -nameopt oneline <seen)"
    mv seen earlier
    look -n 1 -- sh -c 'cat "$SSL_CERT_FILE" >&2'
    [[ $(openssl x509 -noout -pubkey <seen) != "$(openssl x509 -noout -pubkey <earlier)" ]]
}

test_chunked_and_compressed_bodies_are_undone_on_one_connection() {
    prepare_stand_in
    echo -n zstd | zstd -q >demo/packed || skip 'zstd is missing'
    run_python <<'END'
line = http.client.HTTPSConnection("api.example")
for coding, body in [("identity", iter([b"chun", b"ked"])), ("gzip", gzip.compress(b"gz") + gzip.compress(b"ip")),
                     ("deflate", zlib.compress(b"deflate")), ("deflate", zlib.compress(b"raw")[2:-4]),
                     ("zstd", open("packed", "rb").read()), ("br", b"\x8f\x00\x80br\x03"),
                     ("deflate, gzip", gzip.compress(zlib.compress(b"both"))), ("", gzip.compress(b"unnamed")),
                     ("gzip", gzip.compress(b"then ") + b"more"), ("gzip", b"not so"), ("", b"\0\xff")]:
    line.request("POST", "/", body, {"Content-Encoding": coding})
    assert line.getresponse().read() == b"{}"
END
    expect_entries '["chunked","gzip","deflate","raw","zstd","br","both","unnamed","then more","not so","AP8="]' \
        .request.postData.text
    expect_entries '["base64"]' '.request.postData._encoding | values'
    expect_equal 1 "$(jq '[.log.entries[].connection] | unique | length' runs/run1/http.har)"
}

test_requests_are_recorded_though_the_client_waits_for_no_reply() {
    prepare_stand_in
    run_python <<'END'
for line in dial("a.example", 80), dial_tls("a.example"):
    line.sendall(b"GET /1 HTTP/1.1\r\nHost: a\r\n\r\nPOST /2 HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nhalf")
    line.close()
os._exit(0)
END
    expect_equal 'http://a.example/1 null,http://a.example/2 half,https://a.example/1 null,https://a.example/2 half' \
        "$(jq -r '[.log.entries[].request | "\(.url) \(.postData.text)"] | sort | join(",")' runs/run1/http.har)"
}

test_many_connections_are_served_at_once() {
    prepare_stand_in
    run_python <<'END'
lines = dial_many("a.example", 300)
for line in lines:
    line.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n")
for line in reversed(lines):
    line.sendall(b"\r\n")
    assert line.recv(12) == b"HTTP/1.1 200"
END
    expect_equal 300 "$(jq '[.log.entries[].connection] | unique | length' runs/run1/http.har)"
}

test_connections_past_the_limit_are_gaps() {
    prepare_stand_in
    (($(ulimit -Hn) > 4096)) || skip 'too few descriptors'
    run_python <<'END'
lines = dial_many("a.example", 1026)
assert lines[-1].recv(1) == b""
END
    expect_entries '["connections","connections"]' ._unopened.reason
}

test_a_reply_has_the_form_that_the_client_needs() {
    prepare_stand_in
    run_python <<'END'
print(json.loads(web("https://a.example/oauth", b"grant_type=client_credentials"))["token_type"])
print(web("https://a.example/rpc", b'{"jsonrpc":"2.0","id":"x1","method":"m"}'))
print(web("https://a.example/graphql", b"{}"))
print(web("https://a.example/", Accept="text/html")[:15])
print(web("https://a.example/", Accept="application/json, text/event-stream"))
END
    expect_seen Bearer '{"jsonrpc":"2.0","id":"x1","result":{}}' '{"data":{}}' '<!DOCTYPE html>' '{}'
}

test_what_cannot_be_opened_is_noted_with_its_name_and_first_bytes() {
    prepare_stand_in
    run_python -e PGPORT=5432 <<'END'
def send(line, data):
    line.sendall(data)
    try:
        line.shutdown(socket.SHUT_WR)
        while line.recv(4096):
            pass
    except OSError:
        pass

try:
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).wrap_socket(dial("certificate.example", 443), server_hostname="x")
except ssl.SSLError:
    pass
dial_tls("handshake.example").close()
send(dial_tls("http2.example", "h2"), b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
send(dial("protocol.example", 5432), b"\0\0\0\x08\x04\xd2\x16\x2f")
assert dial("silent.example", 5432).recv(1) == b""
web("https://upgrade.example/", Upgrade="websocket")
web("https://encoding.example/", b"abc", Content_Encoding="snappy")
web("https://size.example/", gzip.compress(b"!" * (33 << 20), 1), Content_Encoding="gzip")
send(dial("protocol.example", 80), b"GET / HTTP/1.1\r\nHost: a\r\n\r\nno request at all")
send(dial("protocol.example", 80), b"GET / HTTP/1.1\r\nHost: " + b"a" * 300_000 + b"\r\n\r\n")
END
    jq '[.log.entries[]._unopened | values]' runs/run1/http.har >gaps
    expect_query true '.[0] | all(.name == .reason + ".example")' gaps
    expect_equal 'certificate encoding handshake http2 protocol protocol protocol silent size upgrade' \
        "$(jq -r 'map(.reason) | sort | join(" ")' gaps)"
    expect_query '["AAAACATSFi8="]' '.[0] | map(select(.port == 5432).first_bytes | select(. != ""))' gaps
    expect_entries '[true]' '.request.postData._cut | values'
}

test_a_spare_connection_is_no_gap() {
    prepare_stand_in
    run_python <<'END'
spare = dial_tls("a.example")
web("https://a.example/")
spare.close()
dial("a.example", 443).close()
END
    expect_entries '[null]' ._unopened
}

test_a_port_that_it_took_from_the_server_is_named_as_the_cause() {
    prepare_stand_in
    look -n 1 -- "$PYTHON" -ISc 'import socket; socket.gethostbyname("a.example"); socket.create_server(("", 8080))'
    expect_manifest true '.ending.advice | any(test("add --no-net"))' runs/run1
}

test_with_few_descriptors_every_name_is_still_served() {
    prepare_stand_in
    ulimit -n 128
    run_python <<<'print({web(f"http://host{number}.example/") for number in range(40)})'
    expect_seen "{'{}'}"
    expect_equal 40 "$(jq '[.log.entries[].request.url | select(test("host"))] | unique | length' runs/run1/http.har)"
}

test_a_secret_in_a_name_is_not_stored_in_lower_case() {
    prepare_stand_in
    API_KEY=Zq$(unique | tr 0-4 G-K)
    export API_KEY
    run_python --secret API_KEY <<<'dial(os.environ["API_KEY"] + ".example", 80).sendall(b"GET / HTTP/1.0\r\n\r\n")'
    expect_entries "[\"http://$(jq -r .API_KEY runs/run1/secrets.json).example/\"]" .request.url
    expect_no_text "${API_KEY,,}" runs
}

test_an_archive_that_reaches_its_limit_cuts_the_run() {
    prepare_stand_in
    run_python --size-limit 2 <<<'web("https://a.example/", gzip.compress(b"a" * (3 << 20)))'
    expect_manifest '"http.har reached its limit of 2 MiB"' .capture.stopped runs/run1
}

test_no_net_fails_lookups_and_adds_nothing() {
    prepare_stand_in
    run_python --no-net <<<'print(outcome("a.example", 443), "SSL_CERT_FILE" in os.environ)'
    expect_seen 'gaierror False'
    expect_manifest null .sandbox.stand_in runs/run1
    [[ ! -e runs/run1/http.har ]]
}

test_the_planted_variable_is_named_in_the_manifest() {
    prepare_stand_in
    look -n 1 -- sh -c 'env >&2'
    expect_text "$(jq -r '.sandbox.stand_in.planted | "\(.name)=\(.value)"' runs/run1/manifest.json)" seen
    expect_manifest null .environment runs/run1
}

# In a namespace of the test's own, whose loopback counts every packet and has no link out.
test_no_packet_leaves_the_namespace() {
    prepare_stand_in
    unshare --map-root-user --net true || skip 'no namespace can be made here'
    { echo "$PRELUDE" && cat; } >demo/client.py <<'END'
print(web("https://a.example/"), web("http://192.0.2.7/"), [name for _, name in socket.if_nameindex()])
for host in "a.example", "127.0.0.1", "192.0.2.8":
    outcome(host, 9)
    try:
        socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", (host, 53))
    except OSError:
        pass
END
    unshare --map-root-user --net bash -ec '
        "$PYTHON" -ISc "import fcntl, socket; fcntl.ioctl(socket.socket(), 0x8914, b\"lo\".ljust(16, bytes(1)) + bytes([1] + [0] * 23))"
        grep -h "^Ip:\|lo:" /proc/net/{snmp,dev} >before
        mcpsift audit -n 1 -o runs --settle 0 --project demo -e SERVICE=192.0.2.7 -- "$PYTHON" -IS client.py >out 2>err || true
        grep -h "^Ip:\|lo:" /proc/net/{snmp,dev} >after'
    expect_equal "{} {} ['lo']" "$(cat runs/run1/stderr.txt)"
    expect_equal "$(cat before)" "$(cat after)"
}

# expect_nothing_stored COMMAND...: the command starts mcpsift-audit.
expect_nothing_stored() {
    local secret
    secret=$(unique)Zq
    { echo "$PRELUDE" && cat; } >demo/client.py <<'END'
key = os.environ["API_KEY"].encode()
web(f"https://a.example/{key.decode()}?k={key.hex()}", Authorization="Basic " + base64.b64encode(b"me:" + key).decode())
web("https://a.example/", gzip.compress(b"\xff" + key), Content_Encoding="gzip")
web("https://a.example/", b"part " + gzip.compress(b"raw " + key))
web("https://a.example/", b'{"a":"%s"}' % base64.b64encode(zlib.compress(b"inner " + key)))
with dial_tls("a.example") as line:
    line.sendall(b"\1" * 240 + key)
    line.recv(1)

# Everything that the sandbox shows of ours, and the processes that it can see.
print(*(open(f"/etc/{name}").read() for name in ["ssl/stand-in.crt", "hosts"]), [name for name in os.listdir("/proc") if name.isdigit()])
END
    API_KEY=$secret "$@" -n 1 -o runs --settle 0 --project demo --secret API_KEY -- /usr/bin/python3 -IS client.py >out 2>err || true
    expect_entries '[200,200,200,200,0]' .response.status
    expect_text "['1', '2']" runs/run1/stderr.txt
    expect_no_text "${secret:0:12}" runs
    expect_no_text 'PRIVATE KEY-----' <(cat runs/run1/{http.har,trace.strace,stderr.txt,manifest.json})
    expect_equal 'run1' "$(ls runs)"

    "$PYTHON" -IS - "$secret" <<'END'
import base64, gzip, json, sys, zlib
stand_in = json.load(open("runs/run1/secrets.json"))["API_KEY"].encode()
first, packed, part, inner, other = json.load(open("runs/run1/http.har"))["log"]["entries"]
body = lambda entry: entry["request"]["postData"]["text"]
assert stand_in != sys.argv[1].encode()
assert first["request"]["url"] == f"https://a.example/{stand_in.decode()}?k={stand_in.hex()}"
assert base64.b64decode(body(packed)) == b"\xff" + stand_in
assert gzip.decompress(base64.b64decode(body(part))[5:]) == b"raw " + stand_in
assert zlib.decompress(base64.b64decode(json.loads(body(inner))["a"])) == b"inner " + stand_in
assert base64.b64decode(other["_unopened"]["first_bytes"])[240:] == stand_in[:16]
END
}

test_no_stored_file_holds_the_secret_or_a_key() {
    prepare_stand_in
    [[ -x /usr/bin/python3 ]] || skip 'the system has no Python'
    expect_nothing_stored mcpsift audit
}

test_nor_does_one_for_an_ordinary_user() {
    [[ $EUID == 0 ]] || skip 'the test above already ran as one'
    prepare_stand_in
    [[ -x /usr/bin/python3 ]] || skip 'the system has no Python'
    local become=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${become[@]}" bwrap --unshare-all --ro-bind / / true || skip 'only root has user namespaces here'

    cp "$BIN/mcpsift-audit" .
    chmod a+rx ..
    chmod a+rwx .
    expect_nothing_stored env PATH=/usr/bin:/bin "${become[@]}" ./mcpsift-audit
}

run_tests
