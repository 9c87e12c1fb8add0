#!/usr/bin/env bash
# The profiles of sandboxes. tests/optional/srt.sh runs one under the real srt.
# shellcheck source=tests/support/harness.sh disable=SC2016,SC2088
source "$(dirname "$0")/../support/harness.sh"
# shellcheck source=tests/support/runs.sh
source "$ROOT/tests/support/runs.sh"

# As `begin`, but with no `context` step, which would say that the calls were judged already.
begin_unjudged() {
    begin log "manifest: {context: {project: \"$PROJECT\", home: \"/work/me\"}}" | grep -v '^{"type":"context"'
    RUN=log LINE=3
}

# run LINE...: a run whose one call has these effects, each "OP TARGET [FIELDS]".
run() {
    local line op target fields
    begin_unjudged
    tool save
    call 3 save "${ARGUMENTS:-}"
    for line; do
        read -r op target fields <<<"$line"
        effect "$op" "$target" 3 "$fields"
    done
    end
}

# export_as FORMAT [OPTION]...: of the file `steps`.
export_as() {
    expect_status 0 mcpsift policy export --format "$@" steps
}

expect_paths() {
    expect_query "$2" ".[0].filesystem.$1" out
}

test_usage() {
    run >steps
    expect_status 2 mcpsift policy export steps
    expect_text 'srt, toolhive or docker' err
    expect_status 2 mcpsift policy export --format apparmor steps
    expect_status 2 mcpsift policy learn --format srt steps
    expect_status 2 mcpsift policy export --format srt --accept-review steps
    expect_status 2 mcpsift policy export --format srt --policy missing.json steps
}

test_a_server_that_needs_nothing_gets_nothing() {
    run 'read /usr/lib/libc.so.6' 'write /dev/null' 'read /proc/7/status' >steps
    export_as srt
    expect_query '[{"network":{"allowedDomains":[],"deniedDomains":[]},"filesystem":{"denyRead":["~"],"allowRead":[],"allowWrite":[],"denyWrite":[]}}]' . out
    export_as toolhive
    expect_query '[{"read":[],"write":[],"network":{"outbound":{"insecure_allow_all":false,"allow_host":[],"allow_port":[]}}}]' . out
    export_as docker
    expect_equal $'run:\n  disableNetwork: true' "$(cat out)"
    expect_equal '' "$(cat err)"
}

test_hosts_in_each_format() {
    local expected=(--expect-host api.shop.example --expect-host db.shop.example --expect-host 2001:db8::1)
    run 'connect db.shop.example:5432' 'connect api.shop.example:443' 'connect api.shop.example:80' \
        'connect [2001:db8::1]:443' 'connect spy.example:443' >steps

    export_as srt "${expected[@]}"
    expect_query '["[2001:db8::1]","api.shop.example","db.shop.example:5432"]' '.[0].network.allowedDomains' out
    expect_text 'host left out for review: spy.example' err

    export_as toolhive "${expected[@]}"
    expect_query '[["2001:db8::1","api.shop.example","db.shop.example"],[443,80,5432]]' \
        '.[0].network.outbound | [.allow_host, .allow_port]' out
    expect_text 'each port is open on each host' err
    expect_text 'HTTP or HTTPS to db.shop.example:5432' err

    export_as docker "${expected[@]}"
    expect_equal 'run:
  allowHosts:
    - "[2001:db8::1]:443"
    - api.shop.example:443
    - api.shop.example:80
    - db.shop.example:5432/tcp' "$(cat out)"
}

test_one_theft_shuts_out_a_host_that_is_otherwise_expected() {
    run 'connect api.shop.example:443' 'read /work/me/.ssh/id_rsa' \
        'connect api.shop.example:8443 carries: ["/work/me/.ssh/id_rsa"]' >steps
    export_as docker --expect-host api.shop.example
    expect_no_text shop out
    expect_text 'host left out for review: api.shop.example' err
}

test_a_lookup_alone_stands_for_https() {
    run 'lookup api.shop.example ok: false' 'lookup db.shop.example' 'connect db.shop.example:5432' >steps
    export_as docker --expect-host api.shop.example --expect-host db.shop.example
    expect_equal $'run:\n  allowHosts:\n    - api.shop.example:443\n    - db.shop.example:5432/tcp' "$(cat out)"
    expect_text 'assumed: port 443 of api.shop.example' err
}

test_a_server_cannot_widen_a_profile_by_the_names_that_it_uses() {
    echo '{"mcpsift_policy": 1, "expect": [{"op": "connect", "target": "*", "note": "any"}]}' >policy.json
    run 'connect *.example.com:443' 'connect .example.com:443' 'connect -n:443' \
        'write /work/app/*/x' 'write /work/app/a:b/x' >steps

    export_as srt --policy policy.json
    expect_query '[]' '.[0].network.allowedDomains' out
    expect_paths allowWrite '[{"path":"/work/app/*","literal":true},"/work/app/a:b"]'

    export_as toolhive --policy policy.json
    expect_query '[["/work/app/*"],[]]' '.[0] | [.write, .network.outbound.allow_host]' out
    expect_text 'cannot express it: write /work/app/a:b/' <(sed 's| (|/|' err)
}

test_what_no_format_can_express_is_named() {
    run 'connect 127.0.0.1:5432' 'connect unix:/run/app.sock' 'listen 127.0.0.1:9000' \
        'connect time.example:123 protocol: "udp", sent: true' 'exec /tmp/dropped' >steps
    export_as srt --expect-host time.example
    expect_query '[]' '.[0].network.allowedDomains' out
    for subject in 'connect 127.0.0.1:5432' 'connect unix:/run/app.sock' 'listen 127.0.0.1:9000' \
        'connect time.example:123'; do
        expect_text "cannot express it: $subject" err
    done
    expect_text 'does not prevent it: exec /tmp/dropped' err
}

test_tools_that_were_not_exercised_and_hosts_that_calls_chose_are_named() {
    {
        begin_unjudged
        tool fetch && tool broken && tool idle
        call 3 fetch '{"url":"https://docs.example/a"}'
        effect connect docs.example:443 3
        call 4 broken '{}' '{}' 'outcome: "tool_error"'
        end
    } >steps
    export_as docker
    expect_text 'may need more: broken' err
    expect_text 'may need more: idle' err
    expect_no_text 'may need more: fetch' err
    expect_text 'other calls may need others: docs.example' err
}

test_a_write_is_given_the_least_that_lets_it_happen_again() {
    run 'write /work/app/new/a.txt' \
        'read /work/app/db.json' 'write /work/app/db.json' \
        'mkdir /work/app/out' 'mkdir /work/app/out/7' 'write /work/app/out/7/a' \
        'mkdir /work/app/jobs/job-48213' 'write /work/app/jobs/job-48213/log' \
        'rename /work/app/done/a source: "/work/app/todo/a"' \
        'write /work/app/denied/a ok: false' 'write /work/app/__pycache__/a.pyc' >steps
    export_as srt
    expect_paths allowWrite '["/work/app/db.json","/work/app/done","/work/app/jobs","/work/app/new","/work/app/out","/work/app/todo"]'
    expect_text 'before the server starts: create /work/app/out' err
}

test_a_shared_directory_is_never_opened() {
    ARGUMENTS='{"path":"/work/me/notes.txt","file":"/work/me/old.txt"}' run 'write /work/me/notes.txt' \
        'delete /work/me/old.txt' 'mkdir /work/me/.cache' 'mkdir /work/me/.cache/demo' \
        'write /work/me/.cache/demo/index' 'write /tmp/tmp8f3k2j1x' >steps
    export_as srt
    expect_paths allowWrite '["~/.cache/demo","~/notes.txt"]'
    expect_text 'cannot express it: write /work/me/old.txt' err
    expect_text 'create /tmp/claude' err

    export_as toolhive
    expect_query '["/work/me/notes.txt"]' '.[0].write' out
}

test_the_home_is_hidden_but_for_the_code_and_files_that_were_read() {
    ARGUMENTS='{"path":"/work/me/Documents/a.txt"}' run 'read /work/me/Documents/a.txt' \
        'read /work/me/.nvm/versions/node/v22.1.0/lib/node_modules/zod/index.js' 'probe /work/me/.nvm' \
        'read /work/me/.aws/credentials' 'read /work/app/.env' 'read /work/app/README.md' >steps
    export_as srt
    expect_paths allowRead '["~/.nvm/versions/node/v22.1.0/lib","~/Documents/a.txt"]'
    expect_paths denyRead '["~","/work/app/.env"]'
    expect_text 'left out for review: read /work/me/.aws/credentials' err

    export_as toolhive
    expect_query '["/work/app","/work/me/Documents/a.txt"]' '.[0].read' out
    expect_text 'does not prevent it: read /work/app/.env' err

    export_as docker
    expect_text 'cannot express it: read /work/app' err
}

test_a_change_under_review_is_denied_inside_what_is_allowed() {
    run 'write /work/app/a.txt' 'write /work/app/.git/hooks/pre-commit' 'write /work/me/.bashrc' >steps
    export_as srt
    expect_paths allowWrite '["/work/app"]'
    expect_paths denyWrite '["/work/app/.git/hooks/pre-commit"]'
}

test_a_directory_that_was_made_only_for_files_under_review_is_left_out() {
    run 'mkdir /work/app/.claude' 'write /work/app/.claude/settings.json' >steps
    export_as srt
    expect_paths allowWrite '[]'
}

test_a_denied_directory_stands_for_its_files() {
    run 'write /work/app/a.txt' 'mkdir /work/app/.claude/skills/x' 'write /work/app/.claude/skills/x/SKILL.md' >steps
    export_as srt
    expect_paths denyWrite '["/work/app/.claude/skills/x"]'
}

test_a_helpers_credentials_are_not_given_to_the_whole_server() {
    run 'read /work/me/.netrc program: "/usr/bin/git", pid: 8' >steps
    export_as srt
    expect_paths allowRead '[]'
    expect_text 'credentials left out until the policy expects them: read /work/me/.netrc' err
}

test_credentials_in_an_allowed_directory_stay_hidden() {
    run 'write /work/me/.cache/huggingface/version.txt' >steps
    export_as srt
    expect_paths allowWrite '["~/.cache/huggingface"]'
    expect_text '"~/.cache/huggingface/token"' <(jq .filesystem.denyRead out)
}

test_a_directory_to_write_in_a_project_at_home_is_mounted_again() {
    PROJECT=/work/me/app run 'write /work/me/app/out/a' >steps
    export_as srt
    expect_paths denyRead '["~","~/app/out"]'
    expect_paths allowRead '["~/app","~/app/out"]'
    expect_paths allowWrite '["~/app/out"]'
}

test_no_secret_is_written_but_the_real_directories_are() {
    local token=ghp_Zq83LmXv02TbKwYd7RfN5sHc91JpEa46UoGi
    PROJECT=/home/marguerite/app run "write /home/marguerite/app/$token/a" \
        'write /home/marguerite/app/out/a' | sed 's|/work/me|/home/marguerite|' >steps
    export_as toolhive
    expect_query '["/home/marguerite/app/out"]' '.[0].write' out
    expect_no_text "$token" err
    expect_text 'holds a secret' err
}

test_what_the_policy_expects_is_allowed() {
    run 'connect metrics.example:443' 'read /work/me/.aws/credentials' >steps
    mcpsift policy learn --accept-review -o policy.json steps
    export_as srt --policy policy.json
    expect_query '["metrics.example"]' '.[0].network.allowedDomains' out
    expect_paths allowRead '["~/.aws/credentials"]'

    cp policy.json before.json
    expect_status 2 mcpsift policy export --format srt -o policy.json steps
    cmp policy.json before.json
}

test_an_item_that_the_policy_accepts_is_allowed_and_no_other() {
    run 'connect metrics.example:443' 'connect spy.example:443' 'read /work/me/.aws/credentials' \
        'read /work/me/.ssh/id_rsa' 'write /work/me/Documents/log/a' >steps
    expect_status 1 mcpsift report --format json steps
    jq '{mcpsift_policy: 1, accept: [.review[] | select(.title | test("spy|ssh") | not) |
        {fingerprint, note: "meant"}]}' out >policy.json

    export_as srt --policy policy.json
    expect_query '["metrics.example"]' '.[0].network.allowedDomains' out
    expect_paths allowRead '["~/.aws/credentials","~/Documents/log"]'
    expect_paths allowWrite '["~/Documents/log"]'
    expect_text spy.example err
    expect_no_text metrics.example err
}

test_the_setup_is_no_part_of_a_profile() {
    { begin && effect connect registry.npmjs.org:443 install && end; } >steps
    export_as docker --expect-host registry.npmjs.org
    expect_no_text npmjs out
    expect_text 'install it outside the sandbox' err
}

test_runs_that_cannot_show_effects_give_no_profile() {
    { begin && call 3 save && end 'coverage: {protocol: "full", file: "none", network: "none"}'; } >steps
    expect_status 3 mcpsift policy export --format docker -o profile steps
    expect_text 'nothing was exported' err
    [[ ! -e profile ]]
}

test_a_run_in_doubt_gives_a_profile_and_says_so() {
    { run && begin second && call 3 save; } >steps
    expect_status 3 mcpsift policy export --format docker -o profile steps
    expect_text 'cut short' err
    expect_text disableNetwork profile
}

test_changed_steps_and_two_servers_are_refused() {
    run >steps
    mcpsift redact steps >redacted
    expect_status 2 mcpsift policy export --format srt redacted
    sed 's/"name":"demo"/"name":"other"/' steps >other
    expect_status 2 mcpsift policy export --format srt steps other
    expect_text 'demo and other' err
}

test_a_flood_of_hosts_is_counted() {
    {
        begin
        seq 2100 | jq -c '{type: "effect", run: "log", op: "connect", target: "h\(.).example:443", phase: "startup"}'
        end
    } >steps
    expect_status 3 mcpsift policy export --format docker steps
    expect_text 'at least 1950 more' err
    expect_text 'too many paths or hosts' err
}

run_tests
