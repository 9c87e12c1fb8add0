# shellcheck shell=bash
# What the tests of the stand-in share. Their names and addresses exist only inside the sandbox.

# shellcheck source=tests/support/sandbox.sh
source "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"

PRELUDE='
import base64, gzip, http.client, json, os, socket, ssl, sys, urllib.request, zlib
sys.stdout = sys.stderr

def web(url, body=None, **headers):
    request = urllib.request.Request(url, body, {name.replace("_", "-"): text for name, text in headers.items()})
    try:
        return urllib.request.urlopen(request).read().decode()
    except urllib.error.HTTPError as refusal:
        return f"{refusal.code} {refusal.read().decode()}"

def dial(host, port):
    return socket.create_connection((host, port))

def dial_many(host, count):
    address = socket.gethostbyname(host), 80
    lines = [socket.socket() for _ in range(count)]
    for line in lines:
        line.connect(address)
    return lines

def dial_tls(host, *protocols):
    context = ssl.create_default_context()
    context.set_alpn_protocols(protocols or ["http/1.1"])
    return context.wrap_socket(dial(host, 443), server_hostname=host)

def outcome(host, port):
    try:
        dial(host, port).close()
        return "open"
    except OSError as failure:
        return type(failure).__name__ if isinstance(failure, socket.gaierror) else os.strerror(failure.errno)
'

prepare_stand_in() {
    prepare
    mcpsift audit --replies /dev/null -- true >out 2>err || true
    ! grep -q 'this build' err || skip "$(cat err)"
}

# run_python OPTION...: audits the Python on standard input. What it prints is in `seen`.
run_python() {
    { echo "$PRELUDE" && cat; } >demo/client.py
    look -n 1 --project demo "$@" -- "$PYTHON" -IS client.py
    expect_no_text Traceback seen
}

# expect_entries WANTED FILTER: the filter's output for each entry of the run's archive, in an array.
expect_entries() {
    expect_equal "$1" "$(jq -c "[.log.entries[] | $2]" runs/run1/http.har)"
}

expect_seen() {
    expect_equal "$(printf '%s\n' "$@")" "$(cat seen)"
}
