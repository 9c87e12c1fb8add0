# shellcheck shell=bash source=tests/support/stand_in.sh
# The stand-in against the HTTPS clients of other runtimes. $CLIENTS is where they are installed.
source "$(dirname "$0")/../support/stand_in.sh"

# expect_trusted COMMAND...: it asks https://api.example/ four times, and prints the replies.
expect_trusted() {
    look -n 1 --project demo -- "$@"
    expect_seen '{}{}{}{}'
    expect_entries '[true,true,true,true]' '.request.url == "https://api.example/"'
}

# expect_fetch RUNTIME ARGUMENT...
expect_fetch() {
    prepare_stand_in
    cat >demo/client.mjs <<'END'
const replies = await Promise.all([1, 2, 3, 4].map(() => fetch("https://api.example/").then(reply => reply.text())));
process.stderr.write(replies.join(""));
END
    expect_trusted "$CLIENTS/bin/$1" "${@:2}" client.mjs
}

test_node() {
    expect_fetch node
}

test_deno() {
    expect_fetch deno run --allow-net
}

test_bun() {
    expect_fetch bun
}

test_go() {
    prepare_stand_in
    cat >client.go <<'END'
package main

import ("io"; "net/http"; "os")

func main() {
    for count := 0; count < 4; count++ {
        reply, failure := http.Get("https://api.example/")
        if failure != nil {
            panic(failure)
        }
        io.Copy(os.Stderr, reply.Body)
    }
}
END
    CGO_ENABLED=0 "$CLIENTS/bin/go" build -o demo/client client.go
    expect_trusted ./client
}

test_httpx_and_requests_with_and_without_the_variables() {
    prepare_stand_in
    cat >demo/client.py <<'END'
import httpx, requests, sys
for trusts_variables in True, False:
    session = requests.Session()
    session.trust_env = trusts_variables
    for client in session, httpx.Client(trust_env=trusts_variables):
        sys.stderr.write(client.get("https://api.example/").text)
END
    expect_trusted "$CLIENTS/bin/python" client.py
}

# Node finishes the handshake and then hangs up, with no alert.
test_node_with_authorities_of_its_own_leaves_a_gap() {
    prepare_stand_in
    look -n 1 -- "$CLIENTS/bin/node" -e 'fetch("https://api.example/").then(reply => reply.text()).then(() =>
        require("https").get("https://api.example/", {ca: require("tls").rootCertificates}).on("error", () => {}))'
    expect_entries '["handshake"]' '._unopened.reason | values'
}

run_tests
