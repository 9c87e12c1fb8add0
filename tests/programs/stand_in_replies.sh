# shellcheck shell=bash source=tests/support/stand_in.sh
# shellcheck disable=SC2016
# --allow-host, against the test's own listeners, and --replies.
source "$(dirname "$0")/../support/stand_in.sh"

# start_service [CERTIFICATE KEY]: sets $PORT.
start_service() {
    need_http
    serve "$PYTHON" -IS "$DATA/capture/service.py" "$@"
    PORT=${URL##*:}
    export PORT=${PORT%/}
}

# har METHOD URL BODY REPLY...: an archive with an entry for each four words.
har() {
    jq -n '{log: {version: "1.2", entries: [$ARGS.positional | . as $words | range(0; length; 4) | $words[.:. + 4] |
        {request: {method: .[0], url: .[1], postData: {text: .[2]}},
         response: {status: 200, headers: [{name: "Content-Encoding", value: "gzip"}, {name: ":status", value: "200"},
                                           {name: "Content-Length", value: "1"}], content: {text: .[3]}}}]}}' \
        --args "$@" >replies.har
}

test_one_host_is_let_through_and_the_rest_is_stood_in_for() {
    prepare_stand_in
    listen
    local other=$PORT
    start_service
    run_python --allow-host "127.0.0.1:$PORT" -e PORT -e "OTHER=http://127.0.0.1:$other/" <<'END'
base = "http://127.0.0.1:" + os.environ["PORT"]
print(web(base + "/a?b", b"sent"), web(os.environ["OTHER"]), web(base + "/away"), sep="\n")
END
    expect_seen 'real b' '{}' '{}'
    expect_equal $'POST /a?b None sent\nGET /away None ' "$(cat served)"
    [[ ! -s received ]]
    expect_equal 'host host stand-in stand-in' "$(jq -r '[.log.entries[]._replied] | sort | join(" ")' runs/run1/http.har)"
    expect_text '"url":"https://elsewhere.example:9443/landed"' runs/run1/http.har
    expect_manifest "[false,\"127.0.0.1:$PORT\"]" '.sandbox | [.network, .stand_in.allowed_hosts[]]' runs/run1
}

test_its_real_certificate_is_checked() {
    prepare_stand_in
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=service \
        -addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem 2>/dev/null
    start_service certificate.pem key.pem
    local script='print(web("https://localhost:" + os.environ["PORT"] + "/a?b"))
line = ssl.create_default_context().wrap_socket(dial("localhost", int(os.environ["PORT"])), server_hostname="localhost")
line.sendall(b"\1 no HTTP\r\n")
print(bool(line.recv(1)))'

    run_python --allow-host "localhost:$PORT" -e PORT <<<"$script"
    grep -q '^502 .*certificate' seen
    expect_text False seen
    expect_entries '[true]' '._error | values | test("certificate")'
    [[ ! -e served ]]

    SSL_CERT_FILE=$PWD/certificate.pem run_python --allow-host "localhost:$PORT" -e PORT <<<"$script"
    expect_seen 'real b' True
}

test_a_stream_goes_through_as_it_comes() {
    prepare_stand_in
    start_service
    run_python --allow-host "127.0.0.1:$PORT" -e PORT <<'END'
base = "http://127.0.0.1:" + os.environ["PORT"]
stream = urllib.request.urlopen(base + "/stream")
assert stream.readline() == b"data: first\n"
web(base + "/heard")
print(stream.read().split()[-1].decode())
END
    expect_seen second
    expect_entries '["data: first\n\ndata: second\n\n"]' 'select(.request.url | endswith("stream")).response.content.text'
}

test_another_protocol_is_passed_on_and_noted() {
    prepare_stand_in
    need_http
    listen
    run_python --allow-host "127.0.0.1:$PORT" -e PORT <<'END'
line = dial("127.0.0.1", int(os.environ["PORT"]))
line.sendall(b"*1 PING")
line.shutdown(socket.SHUT_WR)
line.recv(1)
END
    expect_equal '*1 PING' "$(cat received)"
    expect_entries '[["host","protocol","*1 PING"]]' '[._replied, ._unopened.reason, (._unopened.first_bytes | @base64d)]'
}

test_so_is_a_websocket() {
    prepare_stand_in
    start_service
    run_python --allow-host "127.0.0.1:$PORT" -e PORT <<<'print(web("http://127.0.0.1:" + os.environ["PORT"] + "/?b", Upgrade="websocket"))'
    expect_seen 'real b'
    expect_entries '[["host","upgrade"]]' '[._replied, ._unopened.reason]'
}

test_a_recording_holds_no_credential_and_replays_without_the_service() {
    prepare_stand_in
    local real own
    real=$(unique) own=$(unique) ISSUED=$(unique)
    export ISSUED
    start_service
    local script='base = "http://127.0.0.1:" + os.environ["PORT"]
login = json.loads(web(base + "/login", os.environ["API_KEY"].encode()))
print(login["user"], web(base + "/bot" + os.environ["API_KEY"] + "/me?one", Authorization="Bearer " + login["access_token"]))
web(base + "/own", Authorization="Bearer " + os.environ["HALF"][::-1])'

    API_KEY=$real run_python --allow-host "127.0.0.1:$PORT" -e PORT --secret API_KEY -e "HALF=$own" <<<"$script"
    expect_seen 'ada real one'
    expect_text "GET /bot$real/me?one Bearer a$ISSUED" served
    for secret in "$real" "$ISSUED" "$(rev <<<"$ISSUED")"; do
        expect_no_text "$secret" runs
    done
    expect_no_text "$(rev <<<"$own")" runs/run1/http.har

    kill "$STARTED"
    mv runs real
    API_KEY=$(unique)x run_python --replies real -e PORT --secret API_KEY -e "HALF=$own" <<<"$script"
    expect_seen 'ada real one'
    expect_entries '["replay","replay","replay"]' ._replied
}

test_the_closest_reply_is_taken_and_equal_ones_in_their_order() {
    prepare_stand_in
    har GET 'https://a.example/w?city=Oslo&at=1' '' oslo GET 'https://A.example:443/w?city=Bergen&at=2' '' bergen \
        POST https://a.example/w '{"from":"x","to":"y"}' there POST https://a.example/w '{"from":"y","to":"x"}' back \
        GET https://a.example:9001/job '' pending GET https://a.example:9001/job '' 'done'
    run_python --replies replies.har <<'END'
print(web("https://a.example/w?at=9&city=Bergen"), web("https://a.example/w?city=Oslo"))
print(web("https://a.example/w", b'{"to": "x", "from": "y"}'), web("https://a.example/other"), web("https://b.example/w"))
print(*(web("https://a.example:9001/job") for _ in range(3)))
END
    expect_seen 'bergen oslo' 'back {} {}' 'pending done done'
}

test_a_token_in_a_browsers_archive_is_not_stored_again() {
    prepare_stand_in
    local token
    token=$(unique)
    har GET http://a.example/login '' "{\"refresh_token\":\"$token\"}"
    gzip replies.har
    run_python --replies replies.har.gz <<<'print(len(json.loads(web("http://a.example/login"))["refresh_token"]))'
    expect_seen 24
    expect_no_text "$token" runs
}

test_tokens_past_the_limit_are_not_stored_either() {
    prepare_stand_in
    local tokens
    tokens=$(od -An -N$((12 * 1100)) -tx1 -w12 /dev/urandom | tr -d ' ')
    har GET https://a.example/ '' "$(jq -Rcn '[{access_token: inputs}]' <<<"$tokens")"
    run_python --replies replies.har <<<'print(len(json.loads(web("https://a.example/"))))'
    expect_seen 1100
    expect_entries '[1100]' '.response.content.text | fromjson | length'
    expect_equal 0 "$(grep -cFf <(echo "$tokens") runs/run1/http.har)"
}

test_real_effects_need_the_number_of_runs() {
    prepare_stand_in
    need_http
    listen
    local task=(--settle 0 --call run_child '{"path":"a"}' -- mcpsift-fixture --enable run_child)
    expect_status 2 mcpsift audit -o one --allow-host "127.0.0.1:$PORT" "${task[@]}"
    expect_text 'say how often' err
    expect_status 2 mcpsift audit -o two --vary "permission:allow-host=127.0.0.1:$PORT" "${task[@]}"
    expect_text 'say how often' err
}

test_the_network_can_be_varied() {
    prepare_stand_in
    look -n 1 --vary permission:no-net -- true
    [[ -e runs/run1/http.har && ! -e runs/varied1/http.har ]]
    look -n 1 --no-net --vary permission:stand-in -- true
    [[ ! -e runs/run1/http.har && -e runs/varied1/http.har ]]
}

test_options_that_cannot_work_are_refused() {
    prepare_stand_in
    har GET https://a.example/ '' x
    look -n 1 -- true
    echo '{"log": ' >cut.har
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086
        expect_status 2 mcpsift audit -o refused $words -- true
        expect_text "$message" err
        [[ ! -e refused ]]
    done <<'END'
--no-net --replies replies.har|leave out --no-net
--no-sandbox --replies replies.har|need the sandbox
--no-sandbox --no-net|need the sandbox
--no-net --vary permission:allow-host=localhost:1|only the stand-in
--allow-host http://localhost:1/|write HOST or HOST:PORT
--allow-host localhost:99999|write HOST or HOST:PORT
--replies missing.har|missing.har
--replies cut.har|no real reply
--replies runs|no real reply
END
}

run_tests
