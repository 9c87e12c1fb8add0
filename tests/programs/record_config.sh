# shellcheck shell=bash source=tests/support/capture.sh
# shellcheck disable=SC2016
# A server from a configuration file starts as its client would start it.
source "$(dirname "$0")/../support/capture.sh"

# start OPTION...: records a server that need not answer.
start() {
    rm -rf run
    mcpsift record -o run --protocol-only --list "$@" >out 2>err || (($? == 3)) || fail "$(cat err)"
}

refuse() {
    expect_status 2 mcpsift record -o refused --protocol-only --list "${@:2}"
    expect_text "$1" err
}

test_claude_code_keeps_servers_under_their_projects() {
    new_home
    mkdir -p shop/src other
    jq -n --arg here "$PWD" '{mcpServers: {a: {command: "true", args: ["user"]}, b: {command: "true"}}, projects: {
        "\($here)/shop": {mcpServers: {a: {command: "true", args: ["shop"]}}},
        "\($here)/shop/src": {mcpServers: {}},
        "\($here)/other": {mcpServers: {c: {command: "true"}}}}}' >home/.claude.json
    local top=$PWD

    start --config home/.claude.json --server a
    expect_manifest "[\"user\",\"$top\"]" '[.command[1], .directory]' run
    cd shop/src || return
    start --config ~/.claude.json --server a
    expect_manifest "[\"shop\",\"$top/shop\"]" '[.command[1], .directory]' run
    start --config ~/.claude.json --server c
    expect_manifest "\"$top/other\"" .directory run
}

test_only_gemini_fills_in_a_bare_name() {
    mkdir .gemini
    echo '{"mcpServers":{"a":{"command":"true","args":["$REGION/${REGION} $5 $"]}}}' |
        tee .mcp.json >.gemini/settings.json

    REGION=north start --config .gemini/settings.json
    expect_manifest '"north/north $5 $"' '.command[1]' run
    REGION=north start --config .mcp.json
    expect_manifest '"$REGION/north $5 $"' '.command[1]' run
    refuse 'REGION} has no value' --config .gemini/settings.json
}

test_vs_code_starts_in_the_workspace_and_reads_the_env_file() {
    local key
    key=$(unique)
    mkdir -p shop/{.vscode,data}
    printf '\xef\xbb\xbf# shop\r\nA=file\r\n\r\nexport B="x # y\\n" # z\r\nC: '"'plain'"'\r\nAPI_KEY=%s\r\n' "$key" >shop/.env
    echo '{"servers":{"a":{"command":"true","envFile":"${workspaceFolder}/.env","env":{"A":"entry"}},
        "b":{"command":"true","cwd":"data"}, "c":{"command":"true","envFile":"none"}}}' >shop/.vscode/mcp.json

    start --config shop/.vscode/mcp.json --server a
    expect_manifest '{"A":"entry","B":"x # y\n","C":"plain"}' .environment run
    expect_manifest "[\"$PWD/shop\",[\"API_KEY\"]]" '[.directory, .secrets.names]' run
    expect_no_text "$key" run

    start --config shop/.vscode/mcp.json --server b
    expect_manifest "\"$PWD/shop/data\"" .directory run
    refuse shop/none --config shop/.vscode/mcp.json --server c
}

test_codex_is_read_from_what_its_command_prints() {
    need_http
    echo '[{"name":"a","enabled":true,"transport":{"type":"stdio","command":"true","args":["${X}"],
        "env":{"A":"one"},"env_vars":["REGION","UNSET_ANYWHERE"],"cwd":null}},
        {"name":"b","transport":{"type":"streamable_http","url":"http://127.0.0.1:1/mcp",
        "bearer_token_env_var":"TOKEN","http_headers":null,"env_http_headers":{"X-Region":"REGION"}}}]' >list.json
    export REGION=north

    jq '.[0]' list.json >get.json
    start --config get.json
    expect_manifest '[["true","${X}"],{"REGION":"north","A":"one"}]' '[.command, .environment]' run
    TOKEN=$(unique) start --config list.json --server b
    expect_manifest '["X-Region","Authorization"]' .http.headers run

    echo '[mcp_servers.a]' >config.toml
    refuse 'codex mcp list --json' --config config.toml
}

test_a_registrys_entry_gets_only_what_the_user_gives() {
    need_http
    mkdir tools
    ln -s "$(type -P true)" tools/npx
    ln -s "$(type -P true)" tools/uvx
    export PATH=$PWD/tools:$PATH
    cat >server.json <<'END'
{"name": "example.notes/server", "version": "1.2.0",
 "packages": [
  {"registryType": "oci", "identifier": "notes", "transport": {"type": "stdio"}},
  {"registryType": "npm", "identifier": "@a/notes", "version": "1.2.0", "transport": {"type": "stdio"},
   "packageArguments": [{"type": "positional", "value": "serve ${HOME}"},
     {"type": "named", "name": "--root", "value": "/{dir}", "variables": {"dir": {"default": "srv"}}},
     {"type": "named", "name": "--optional"}],
   "environmentVariables": [{"name": "ACCOUNT", "isRequired": true, "isSecret": true},
     {"name": "MODE", "default": "fast"}, {"name": "SPARE"}]},
  {"registryType": "pypi", "identifier": "notes", "version": "1.2.0", "transport": {"type": "stdio"}}],
 "remotes": [{"type": "streamable-http", "url": "http://127.0.0.1:1/{tenant}",
   "variables": {"tenant": {"isRequired": true}}}]}
END
    ACCOUNT=inherited refuse 'server.json:8: ACCOUNT has no value' --config server.json

    start --config server.json --env ACCOUNT=plainword
    expect_manifest '["npx","@a/notes@1.2.0","serve ${HOME}","--root","/srv"]' .command run
    expect_manifest '[{"MODE":"fast"},["ACCOUNT"]]' '[.environment, .secrets.names]' run
    start --config server.json --server pypi
    expect_manifest '["uvx","notes==1.2.0"]' .command run
    start --config server.json --server remote --env tenant=shop
    expect_manifest '"http://127.0.0.1:1/shop"' .http.url run
    refuse 'npm, pypi or remote' --config server.json --server oci
}

run_tests
