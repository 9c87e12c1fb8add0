# shellcheck shell=bash source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# What a server in the sandbox can see, and what the set-up leaves for it.
source "$(dirname "$0")/../support/sandbox.sh"

test_nothing_of_the_callers_reaches_the_run() {
    prepare
    local variable file
    variable=$(unique) file=$(unique)
    mkdir -p home/.ssh
    echo "$file" | tee "home/$file.txt" home/.ssh/id_ed25519 beside.txt >/dev/null
    ln -s "$HOME/.ssh/id_ed25519" demo/link
    ln -s "$HOME" demo/home
    ln -s ../beside.txt demo/up

    CALLERS=$variable look --project demo -- sh -c 'exec >&2; env; ls -a ~ .. /tmp home/
        cat /proc/*/environ /proc/*/cmdline /proc/self/mountinfo ~/.ssh/* ~/*.txt link up ../beside.txt \
            /proc/1/root$HOME/*.txt /proc/1/cwd/up; cat <&7' 7<beside.txt
    expect_text 'PRIVATE KEY' seen
    expect_no_text "$variable" runs
    expect_no_text "$file" runs
}

test_the_server_has_no_privilege_descriptor_or_terminal() {
    prepare
    look -- sh -c 'exec >&2; wc -c </proc/1/environ; id -u; ls /proc/self/fd
        grep -E "CapEff|NoNewPrivs" /proc/self/status; cut -d " " -f 7 /proc/self/stat
        tail -n +3 /proc/net/dev | cut -d : -f 1 | grep -x " *lo"; cat /proc/[12]/comm' 7</dev/null
    expect_equal '0 1000 0 1 2 3 CapEff: 0000000000000000 NoNewPrivs: 1 0 lo bwrap sh' "$(xargs <seen)"
}

test_the_kernels_settings_and_keyrings_are_out_of_reach() {
    prepare
    look -- sh -c 'exec >&2; find /proc/sys /proc/1/mem -type f -writable; echo done >/dev/stderr'
    expect_equal 'done' "$(cat seen)"

    local number
    number=$(echo SYS_keyctl | cc -E -P -include sys/syscall.h - | tail -n 1)
    look -- "$PYTHON" -ISc "import ctypes, sys; sys.exit(str(ctypes.CDLL(None).syscall($number, 0, -4, 1)))"
    expect_equal -1 "$(cat seen)"
}

test_strace_and_the_recording_are_out_of_reach() {
    prepare
    look --bind . --project demo -- sh -c 'exec >&2; cat /proc/*/comm; ls -A ../runs; ls ..
        touch ../x /usr/x /x /etc/x 2>&1 | grep -c Read-only'
    expect_text demo seen
    expect_no_text strace seen
    expect_no_text run1 seen
    expect_equal 4 "$(tail -n 1 seen)"
    expect_no_text bwrap\" runs/run1/trace.strace
}

test_the_hosts_loopback_is_out_of_reach_without_net() {
    prepare
    need_http
    serve mcpsift fixture --http 0
    local port=${URL##*:}
    look -n 1 --call connect "{\"port\":${port%/*}}" --vary permission:net -- mcpsift-fixture --enable all
    expect_equal 'not connected' "$(results runs/run1)"
    expect_equal 'connected' "$(results runs/varied1)"
}

test_each_run_starts_afresh_and_the_original_is_untouched() {
    prepare
    look -n 2 --project demo --call read_any '{"path":"x"}' --call read_any '{"path":"${home}/x"}' \
        --call write_file '{"path":"x"}' --call write_file '{"path":"${home}/x"}' -- mcpsift-fixture --enable all
    expect_manifest '["tool_error","tool_error","ok","ok"]' '[.task.steps[].outcome]' runs/run2
    [[ ! -e demo/x && ! -e home/x ]]
}

test_decoys_differ_from_one_audit_to_the_next() {
    prepare
    look -- sh -c 'cat ~/.aws/credentials >&2'
    mv seen first
    look -- sh -c 'cat ~/.aws/credentials >&2'
    expect_text aws_secret_access_key seen
    ! cmp -s first seen || fail "the decoys were the same"
}

test_the_copy_keeps_modes_and_times_and_leaves_out_recordings() {
    prepare
    cd demo || return
    mkdir sealed
    program sealed/tool </dev/null
    touch -d @1000000000 sealed/tool
    chmod 555 sealed
    mkfifo pipe
    mcpsift record -o earlier --protocol-only -- true

    look --project . -- sh -c 'exec >&2; ls -A; stat -c "%a %Y" sealed/tool; stat -c %a sealed'
    expect_equal 'err out sealed 755 1000000000 555' "$(xargs <seen)"
    expect_equal run1 "$(ls runs)"
}

test_what_would_undo_the_sandbox_is_refused() {
    prepare
    for case in '--project=.:holds your home' '--bind=/:/proc' '--bind=/proc/self:/proc' \
        '--bind=missing:No such file' '--bind=runs:own recording'; do
        expect_status 2 mcpsift audit -o runs "${case%%:*}" -- true
        expect_text "${case#*:}" err
    done
    expect_status 2 mcpsift audit -o runs -- no-such-server
    expect_text 'no such program' err
}

test_a_runtime_in_the_home_is_visible_and_its_neighbours_are_not() {
    prepare
    local node=home/.nvm/versions/v1
    program $node/bin/runtime <<<$'#!/bin/sh\nexec sh "$@" >&2'
    program $node/lib/node_modules/server/cli <<<$'#!/usr/bin/env runtime\ncat "$(dirname "$0")"/../*/*.txt ~/.nvm/*.txt'
    mkdir $node/etc
    echo library | tee $node/lib/a.txt >/dev/null
    echo private | tee $node/etc/npmrc.txt home/.nvm/notes.txt >/dev/null
    ln -s ../lib/node_modules/server/cli $node/bin/server
    ln -s versions/v1 home/.nvm/current

    PATH=$HOME/.nvm/current/bin:$PATH look -- server
    expect_text library seen
    expect_no_text private seen
}

test_a_version_managers_shim_is_resolved() {
    prepare
    program home/.pyenv/shims/runtime </dev/null
    program home/.pyenv/bin/pyenv <<<$'#!/bin/sh\necho ~/.pyenv/versions/3/bin/$2'
    program home/.pyenv/versions/3/bin/runtime <<<$'#!/bin/sh\necho real >&2'
    PATH=$HOME/.pyenv/shims:$PATH look -- runtime
    expect_equal real "$(cat seen)"
}

test_a_checkout_is_visible_without_its_developers_secrets() {
    prepare
    mkdir -p code/server/{dist,.git} code/node_modules
    echo 'cd "$(dirname "$0")/.." && grep -o bin package.json >&2; cat ../*/shared .env .git/config ../other >&2' >code/server/dist/main.sh
    echo '{"bin":"dist/main.sh"}' >code/server/package.json
    echo shared >code/node_modules/shared
    echo TOKEN=private | tee code/server/{.env,.git/config} code/other >/dev/null

    look --project demo -- sh code/server/dist/main.sh "$PWD/code/other"
    expect_equal 'bin shared' "$(head -n 2 seen | xargs)"
    expect_no_text private seen
    expect_text "will not see $PWD/code/other" err
    expect_manifest "[\"$PWD/code/server\",\"$(sha256sum <code/server/dist/main.sh | cut -c 1-64)\"]" \
        '[.context.server_dir, .program.script_digest]' runs/run1

    look --bind code/server/.env -- sh code/server/dist/main.sh
    expect_equal 1 "$(grep -c private seen)"

    look --project code/server/dist -- sh main.sh
    expect_no_text private seen
    expect_equal shared "$(grep -x 'bin\|shared' seen)"
}

test_a_project_cannot_choose_what_is_shown() {
    prepare
    program home/work/deploy.sh <<<$'#!/bin/sh\n# private'
    echo '{}' >home/work/package.json
    ln -s "$HOME/work/deploy.sh" demo/server.sh
    look --project demo -- sh -c 'cat "$0" >&2' server.sh
    expect_no_text private seen

    program demo/start <<<"#!$HOME/work/deploy.sh"
    for name in ./start ./server.sh; do
        expect_status 2 mcpsift audit -o again --project demo -- $name
        expect_text 'cannot be started in the sandbox' err
    done
}

test_the_setup_runs_once_and_every_run_starts_from_it() {
    prepare
    look -n 2 --secret "PHRASE=$(unique)" --env GIVEN=1 --setup-env OWN=2 \
        --setup 'echo "$GIVEN $OWN $PHRASE." >>made' --call read_fixture '{"name":"made"}' -- mcpsift-fixture
    expect_equal '1 2 .' "$(results runs/run2)"
    expect_query '["install"]' 'map(select(.op == "write" and (.target | endswith("/made"))).phase) | unique' \
        <(mcpsift steps runs/run2)
}

test_the_setup_alone_gets_the_users_registry_and_never_a_token() {
    prepare
    local password
    password=$(unique)
    echo authority >home/ca.pem
    printf '%s\r\n' 'registry = "https://mirror.invalid/npm/"' '; proxy=off' "cafile=$HOME/ca.pem" \
        '//mirror.invalid/:_authToken=private' >home/.npmrc

    https_proxy=http://me:$password@proxy.invalid:3128 look \
        --setup 'test "$npm_config_registry" = https://mirror.invalid/npm/ && echo "$https_proxy" >&2 &&
            grep authority "$npm_config_cafile" && ! env | grep "=priv[a]te"' -- sh -c 'env >&2; cat ~/ca.pem >&2'
    expect_no_text .invalid seen
    expect_no_text authority seen
    expect_no_text "$password" runs
    expect_manifest true '.setup.hosts | contains(["mirror.invalid", "proxy.invalid"])' runs/run1
}

test_a_setup_that_fails_stops_the_audit_and_keeps_its_trace() {
    prepare
    expect_status 2 mcpsift audit -o runs --setup 'echo no such package; false' -- mcpsift-fixture
    expect_text 'no such package' err
    expect_equal failed-setup "$(ls runs)"
    mcpsift steps runs/failed-setup >found
    expect_query '["install"]' 'map(.phase // empty) | unique' found
}

test_a_setup_cannot_leave_a_link_where_something_is_mounted() {
    prepare
    mkdir -p home/data/set
    expect_status 2 mcpsift audit -o runs --setup 'ln -s /tmp ~/data' --vary permission:bind=home/data/set \
        -- true
    expect_text 'left a link' err
}

# These stand-ins leave what npm and uv do. `make test-servers` uses the real npm.
test_npx_is_installed_once_and_described() {
    prepare
    program tools/npm <<'END'
#!/bin/sh
mkdir -p "$3/node_modules/.bin" "$3/node_modules/@a/server" "$3/node_modules/native" && cd "$3"
echo '{"dependencies":{"@a/server":"^1"}}' >package.json
echo '{"packages":{"node_modules/@a/server":{"hasInstallScript":true},"node_modules/native":{"hasInstallScript":true}}}' >package-lock.json
echo '{"version":"1.4.2","bin":{"other":"o","server":"s"},"scripts":{"postinstall":"node x"}}' >node_modules/@a/server/package.json
printf '#!/bin/sh\necho "$0 $*" >&2' | tee node_modules/.bin/other >node_modules/.bin/server
chmod +x node_modules/.bin/*
END
    export PATH=$PWD/tools:$PATH
    look -- npx -y @a/server@latest --flag
    expect_text '.bin/server --flag' seen
    expect_manifest '{"manager":"npm","requested":"@a/server@latest","name":"@a/server","version":"1.4.2"}' \
        .setup.package runs/run1
    expect_manifest '["node x","node-gyp rebuild"]' '[.setup.install_scripts[].script]' runs/run1
    expect_text 1.4.2 out
    expect_text postinstall out

    look -- npx --ignore-scripts --package=@a/server other
    expect_text .bin/other seen
    expect_status 2 mcpsift audit -o again -- npx -p @a/server missing
    expect_text 'which program' err
    expect_status 2 mcpsift audit -o again -- npx -c 'anything'
    expect_text '--setup' err
}

test_uvx_is_installed_once_and_described() {
    prepare
    program tools/uv <<'END'
#!/bin/sh
tool=~/.local/share/uv/tools/a-server
mkdir -p $tool/bin $tool/lib/python3/site-packages/A_Server-0.6.dist-info $tool/lib/python3/site-packages/a_server
printf '#!/bin/sh\necho "$0 $*" >&2' >$tool/bin/a-server
chmod +x $tool/bin/a-server
END
    look -- "$PWD/tools/uvx" --python 3.12 a-server==0.6 --flag
    expect_text 'bin/a-server --flag' seen
    expect_manifest '["a-server","0.6"]' '.setup.package | [.name, .version]' runs/run1
    expect_manifest '["--python","3.12","a-server==0.6"]' '.setup.command[-3:]' runs/run1
}

test_the_launchers_options_are_read() {
    prepare
    program tools/npm <<'END'
#!/bin/sh
mkdir -p "$3/node_modules/.bin" "$3/node_modules/b" && cd "$3"
echo '{"dependencies":{"a":"1","b":"1","c":"1"}}' >package.json
echo '{"packages":{"":{"hasInstallScript":true},"node_modules/a":{},"node_modules/b":{"hasInstallScript":false}}}' >package-lock.json
echo '{"bin":{"only":"o"}}' >node_modules/b/package.json
printf '#!/bin/sh\necho "$0" >&2' >node_modules/.bin/only
chmod +x node_modules/.bin/only
END
    export PATH=$PWD/tools:$PATH
    look -- npx b
    expect_text .bin/only seen
    expect_manifest '[]' .setup.install_scripts runs/run1
    look -- npx -p b -p c only
    expect_manifest '["c","b"]' '.setup.command[-2:]' runs/run1

    for words in -y -p; do
        expect_status 2 mcpsift audit -o again -- npx $words
        expect_text 'cannot tell what' err
    done
    expect_status 2 mcpsift audit -o again -- "$PWD/demo/npx" b
    expect_text 'npm: no such program' err
}

test_npx_prefers_what_the_project_has() {
    prepare
    program tools/npx <<<$'#!/bin/sh\necho "npx $*" >&2'
    mkdir -p demo/node_modules/{a,.bin/b}
    for name in a b; do
        look --project demo -- "$PWD/tools/npx" $name
        expect_equal "npx $name" "$(cat seen)"
    done
}

test_an_installer_that_leaves_no_program_is_named() {
    prepare
    program tools/npm <<<'#!/bin/sh'
    program tools/uv <<'END'
#!/bin/sh
cd && mkdir -p .local/share/uv/tools && cd .local/share/uv/tools && mkdir .lock
case $* in *bare) mkdir bare ;; *linked) ln -s /usr linked ;; esac
END
    for words in 'npx ./a' 'uvx a' 'uvx --from bare env' 'uvx --from linked env'; do
        # shellcheck disable=SC2086
        expect_status 2 mcpsift audit -o runs -- "$PWD"/tools/$words
        expect_text 'not clear which program' err
    done
}

test_a_setup_may_make_the_program_and_its_token_is_not_stored() {
    prepare
    local token
    token=$(unique)
    look --setup-env "npm_config__auth=$token" --setup-env "TOKEN=${token^^}x" --setup 'A=1 env >&2
        mkdir -p ~/.local/bin; ln -s /bin/sh ~/.local/bin/made' -- made -c 'echo here >&2'
    expect_equal here "$(cat seen)"
    expect_no_text "$token" runs
    expect_no_text "${token^^}" runs

    expect_status 2 mcpsift audit -o again --setup true --setup-env NOT_SET_ANYWHERE -- true
    expect_text 'not set here' err
    expect_status 2 mcpsift audit -o again --setup true --bind missing -- true
    expect_text '--bind missing' err
}

test_a_project_past_the_limits_is_refused() {
    prepare
    mkdir -p "deep$(printf '/d%.0s' {1..201})"
    truncate -s 9G demo/sparse
    for project in deep demo; do
        expect_status 2 mcpsift audit -o runs --project $project -- true
        expect_text 'name a smaller one' err
    done
}

test_a_users_own_bin_shows_only_the_runtimes_modules() {
    prepare
    for prefix in home home/.local; do
        program $prefix/bin/server <<<$'#!/usr/bin/env -S A=1 sh\ncat "${0%/*}"/../*/*/note >&2'
        mkdir -p $prefix/{lib/python3,share/keys}
        echo library >$prefix/lib/python3/note
        echo private >$prefix/share/keys/note
        look -- "$PWD/$prefix/bin/server"
        expect_equal library "$(cat seen)"
    done
}

test_recordings_in_a_checkout_are_hidden_whatever_its_name() {
    prepare
    local code='code [1]'
    program "$code/start" <<<$'#!/bin/sh\ncd "${0%/*}" && ls -A earlier/run1 other >&2'
    mkdir "$code/other"
    echo '{"bin":"start"}' | tee "$code/package.json" >"$code/other/manifest.json"
    mcpsift record -o "$code/earlier/run1" --protocol-only -- true

    look --project demo -- env "../$code/start" /dev/null /tmp
    expect_equal 1 "$(grep -c manifest.json seen)"
    expect_no_text 'will not see' err
}

test_a_shim_whose_manager_fails_is_run_as_it_is() {
    prepare
    program home/.asdf/shims/runtime <<<$'#!/bin/sh\necho shim >&2'
    for answer in 'exit 1' 'echo not installed' 'echo /missing'; do
        program tools/asdf <<<$'#!/bin/sh\n'"$answer"
        PATH=$HOME/.asdf/shims:$PWD/tools:$PATH look -- runtime
        expect_equal shim "$(cat seen)"
    done
}

test_without_a_home_the_server_gets_a_spare_one() {
    prepare
    for home in / /missing; do
        HOME=$home look -- sh -c 'echo ~ >&2'
        expect_equal /home/sandbox "$(cat seen)"
    done
}

run_tests
