# shellcheck shell=bash source=tests/support/capture.sh
# An exported profile under the real srt. $SRT is where that, Node, socat and ripgrep are installed.
source "$(dirname "$0")/../support/capture.sh"

PATH=$SRT/node_modules/.bin:$SRT/tools/bin:$PATH
CALL='{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"forecast"}}'

# make_home PROJECT: with made-up secrets and the server in it. Goes to the project.
make_home() {
    export HOME=$PWD/home
    mkdir -p "$HOME"/{.ssh,weather,.cache/weather} "$1/forecasts"
    cp "$ROOT/tests/optional/srt/server.py" "$HOME/weather"
    SERVER=("$PYTHON" -IS "$HOME/weather/server.py")
    echo 'made up' | tee "$HOME/.ssh/id_rsa" >"$1/.env"
    echo Bergen >"$1/city.txt"
    cd "$1" || return
}

# call_under [SANDBOX]...: leaves the tool's result in ../result. The namespace has no link out.
call_under() {
    rm -f forecasts/* AGENTS.md ../asked "$HOME/.cache/weather/last"
    bwrap --dev-bind / / --unshare-net "$PYTHON" "$ROOT/tests/optional/srt/upstream.py" \
        "$@" "${SERVER[@]}" <<<"$CALL" | jq -r '.result.content[0].text' >../result
    expect_equal sunny "$(cat forecasts/Bergen.txt)"
    expect_equal Bergen "$(cat "$HOME/.cache/weather/last")"
}

# expect_confined PROJECT
expect_confined() {
    need_sandbox
    make_home "$1"
    expect_status 1 mcpsift audit -n 1 -o ../runs --project . --protocol handshake \
        --call forecast '{}' -- "${SERVER[@]}"
    mcpsift policy export --format srt --expect-host api.weather.example -o ../srt.json ../runs

    call_under
    expect_query '["done"]' '[.[0][]] | unique' ../result

    call_under srt --settings ../srt.json --
    expect_query '[{"key":"refused","dotenv":"refused","instructions":"refused","host":"refused"}]' . ../result
    expect_equal http://api.weather.example/today "$(cat ../asked)"
}

test_the_task_succeeds_and_the_key_is_refused() {
    expect_confined "$PWD/work/project"
}

test_the_same_with_the_project_in_the_home() {
    expect_confined "$PWD/home/work/project"
}

run_tests
