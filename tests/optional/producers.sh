#!/usr/bin/env bash
# The logs of real clients, whose formats change without notice. $PRODUCERS is where they are installed.
# shellcheck source=tests/support/formats.sh
source "$(dirname "$0")/../support/formats.sh"

TOOLS='works refuses fails rejects forbidden hangs crashes'

# play COMMAND...: the client has no network, no account and a home of its own.
play() {
    local node
    node=$(node -p process.execPath)
    expect_status 0 timeout 120 bwrap --unshare-all --die-with-parent --clearenv --proc /proc --dev /dev \
        --tmpfs /tmp --ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 \
        --ro-bind "$node" /opt/node --ro-bind "$PRODUCERS" /opt/producers --bind "$PWD" /work --chdir /work \
        --setenv HOME /work --setenv PATH /opt:/usr/bin node /opt/producers/model.mjs "$TOOLS" "$@"
    mv out printed
}

# expect_outcomes FORMAT FILE WANTED
expect_outcomes() {
    cp "$2" log
    read_as "$1"
    expect_equal "$3" "$(jq -r 'select(.type == "call" and .server == "desk").outcome' out | xargs)"
    expect_gaps '[]'
}

test_claude_code() {
    play env ANTHROPIC_BASE_URL=http://127.0.0.1:8901 ANTHROPIC_API_KEY=none MCP_TOOL_TIMEOUT=2000 \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
        node /opt/producers/node_modules/@anthropic-ai/claude-code/cli-wrapper.cjs --print go --verbose \
        --output-format stream-json --permission-mode default \
        --mcp-config '{"mcpServers":{"desk":{"command":"node","args":["/opt/producers/desk.mjs"]}}}' \
        --allowedTools mcp__desk__{works,refuses,fails,rejects,hangs,crashes}

    for file in printed .claude/projects/*/*.jsonl; do
        expect_outcomes claude-code "$file" 'ok refused tool_error tool_error cancelled unanswered unanswered'
    done
}

test_codex() {
    mkdir .codex
    cat >.codex/config.toml <<'END'
model = "scripted"
model_provider = "scripted"
model_providers.scripted = {name = "scripted", base_url = "http://127.0.0.1:8901/v1"}
otel.trace_exporter.otlp-http = {endpoint = "http://127.0.0.1:8901/v1/traces", protocol = "json"}

[mcp_servers.desk]
command = "node"
args = ["/opt/producers/desk.mjs"]
required = true
tool_timeout_sec = 2
default_tools_approval_mode = "approve"
tools.forbidden.approval_mode = "prompt"
END
    play node /opt/producers/node_modules/@openai/codex/bin/codex.js exec --json --skip-git-repo-check go

    for file in printed .codex/sessions/*/*/*/*.jsonl; do
        expect_outcomes codex "$file" 'ok refused tool_error protocol_error cancelled unanswered unanswered'
    done
    expect_outcomes otlp traces 'ok ok tool_error protocol_error unanswered unanswered'
}

run_tests
