# shellcheck shell=bash source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# Which files are a server's own, what it takes to start it, and the advice when it does not start.
source "$(dirname "$0")/../support/sandbox.sh"

advice() {
    jq -r '.ending.advice[]?' runs/run1/manifest.json
}

test_a_manifest_that_does_not_name_the_script_shows_nothing_more() {
    prepare
    mkdir -p home/Downloads app/tools
    echo '{"main":"index.js"}' >app/package.json
    echo requests >home/Downloads/requirements.txt
    echo private | tee app/notes.txt app/tools/notes.txt >home/Downloads/taxes.txt

    for place in app/tools home/Downloads; do
        echo 'cd "${0%/*}" && ls .. . >&2; cat ./*.txt ../*.txt >&2' >$place/server.sh
        look -- sh "$PWD/$place/server.sh"
        expect_text server.sh seen
        expect_no_text private seen
    done
}

test_the_report_says_which_code_ran_and_diff_what_changed() {
    local server=$PWD/code/node_modules/demo digest
    prepare
    mkdir -p "$server" code/node_modules/helper
    echo '{"name":"demo","version":"1.2.3","bin":"start.sh"}' >"$server/package.json"
    echo '{"name":"helper","version":"1.0.0"}' >code/node_modules/helper/package.json
    echo '{"packages":{"node_modules/demo":{"integrity":"sha512-AAAA"}}}' >code/node_modules/.package-lock.json
    echo "cd '$server' && . ./part.sh && . ../helper/index.sh" >"$server/start.sh"
    echo : | tee "$server"/{part,unused}.sh >code/node_modules/helper/index.sh

    mkdir code/node_modules/.bin
    ln -s ../demo/start.sh code/node_modules/.bin/demo.sh
    look -- sh "$PWD/code/node_modules/.bin/demo.sh"
    digest=$(cd "$server" && sha256sum part.sh start.sh | sha256sum | cut -c-64)
    expect_query "[\"demo\",\"1.2.3\",\"sha512-AAAA\",\"$digest\"]" \
        '.[0].code | [.name, .version, .integrity, .digest]' runs/run1/manifest.json
    mcpsift report runs/run1 >out || :
    expect_text "demo 1.2.3 (sha512-AAAA...); 2 files loaded (sha256 ${digest:0:12}); 1 other package" out

    mv runs before
    echo true >"$server/part.sh"
    sed -i s/1.0.0/1.1.0/ code/node_modules/helper/package.json
    look -- sh "$PWD/code/node_modules/.bin/demo.sh"
    mcpsift diff --format json before/run1 --vs runs/run1 >out || :
    expect_query '[["server code",["part.sh"],["helper 1.0.0 -> 1.1.0"]]]' \
        'map(select(.type == "change") | [.what, .files, .dependencies])' out
}

test_code_in_the_project_is_hashed_as_it_was_before_the_run() {
    prepare
    mkdir -p project/server
    echo '{"name":"own","main":"start.sh"}' >project/server/package.json
    echo 'echo changed >>server/start.sh; exit' >project/server/start.sh

    look --project project -- sh server/start.sh
    expect_query "[\"$(sha256sum <project/server/start.sh | cut -c-64)\"]" \
        '.[0].code.files | map(.digest)' runs/run1/manifest.json
}

test_a_lone_script_gets_what_it_imports() {
    prepare
    mkdir -p code/parts
    printf 'import os, sys, helper\nprint(helper.word, sorted(os.listdir(sys.path[0])), file=sys.stderr)\n' \
        >code/server.py
    echo 'from parts.deep import word' >code/helper.py
    echo 'word = "found"' >code/parts/deep.py
    touch code/{unrelated.py,diary.txt}

    look -- "$PYTHON" code/server.py
    expect_equal "found ['helper.py', 'parts', 'server.py']" "$(cat seen)"

    local digest
    digest=$(cd code && sha256sum helper.py parts/deep.py server.py | sha256sum | cut -c-64)
    expect_manifest "[null,\"$digest\"]" '.code | [.name, .digest]' runs/run1
    expect_text "3 files loaded (sha256 ${digest:0:12})" out
}

test_a_lone_script_in_the_project_has_a_digest_too() {
    prepare
    program demo/serve <<<$'#!/bin/sh\nexit'
    look -n 1 --project demo -- ./serve
    expect_manifest "[{\"path\":\"serve\",\"digest\":\"$(sha256sum <demo/serve | cut -c-64)\"}]" .code.files runs/run1
}

test_index_js_is_the_program_of_a_package_that_names_none() {
    prepare
    mkdir app
    echo 'cat "${0%/*}/data.txt" >&2' | tee app/index.js >app/other.js
    echo bundled >app/data.txt

    echo '{"name":"plain","version":"1.0.0"}' >app/package.json
    look -n 1 -- sh "$PWD/app/index.js"
    expect_text bundled seen
    expect_manifest '["plain","1.0.0"]' '.code | [.name, .version]' runs/run1
    look -n 1 -- sh "$PWD/app/other.js"
    expect_no_text bundled seen

    echo '{"name":"plain","main":"other.js"}' >app/package.json
    look -n 1 -- sh "$PWD/app/index.js"
    expect_no_text bundled seen
}

test_the_server_writes_in_a_copy_of_its_folder_and_the_write_is_seen() {
    prepare
    mkdir -p code/node_modules/dependency lone
    echo '{"bin":{"server":"./start.sh"}}' >code/package.json

    for place in code lone code/node_modules/dependency; do
        echo 'cd "${0%/*}" && echo saved >>state && cat state >&2' >$place/start.sh
        look -- sh "$PWD/$place/start.sh"
        expect_equal saved "$(cat seen)"
        [[ ! -e $place/state ]] || fail "the real folder was changed"
        expect_query '[true]' "map(select(.op == \"write\" and .target == \"$PWD/$place/state\").ok)" \
            <(mcpsift steps runs/run1)
    done
}

test_an_editable_install_comes_with_its_source() {
    prepare
    "$PYTHON" -m venv --without-pip environment
    mkdir -p checkout/src/notes
    printf '[project]\nname = "notes"\n' >checkout/pyproject.toml
    touch checkout/src/notes/__init__.py
    echo 'import sys; sys.exit("from the checkout")' >checkout/src/notes/__main__.py
    echo "$PWD/checkout/src" >"$(echo environment/lib/python3*/site-packages)/_notes.pth"

    look -- environment/bin/python -m notes
    expect_equal 'from the checkout' "$(cat seen)"
}

test_conda_run_starts_the_environments_own_program() {
    prepare
    local environment=home/micromamba/envs/notes
    mkdir -p $environment/conda-meta
    program $environment/bin/server <<<$'#!/bin/sh\necho "$CONDA_PREFIX $*" >&2'

    for words in '-n notes' '--name=notes --no-capture-output' "-p $environment"; do
        # shellcheck disable=SC2086
        look -- micromamba run $words server -n 5
        expect_equal "$PWD/$environment -n 5" "$(cat seen)"
    done
    expect_status 2 mcpsift audit -o again -- conda run -n other server
    expect_text 'name its directory with -p' err
}

test_uv_run_gets_its_directory_and_stays_offline() {
    prepare
    program tools/uv <<<$'#!/bin/sh\ncat "$2/pyproject.toml" >&2; echo "$UV_OFFLINE$UV_NO_SYNC" >&2'
    mkdir -p code/.venv
    echo shown >code/pyproject.toml

    look -- tools/uv --directory "$PWD/code" run server.py
    expect_equal 'shown 1' "$(xargs <seen)"
    touch code/.venv/pyvenv.cfg
    look -- tools/uv --directory "$PWD/code" run server.py
    expect_equal 'shown 11' "$(xargs <seen)"
}

test_the_callers_certificate_authority_comes_with_the_network() {
    prepare
    echo authority >home/company.crt
    export NODE_EXTRA_CA_CERTS=$HOME/company.crt

    look --net -- sh -c 'cat "$NODE_EXTRA_CA_CERTS" >&2'
    expect_equal authority "$(cat seen)"
    look -- sh -c 'echo "${NODE_EXTRA_CA_CERTS-none}" >&2'
    expect_equal /etc/ssl/stand-in.crt "$(cat seen)"
}

test_the_advice_for_a_missing_module_works() {
    prepare
    mkdir code
    echo '__import__("hel" + "per")' >code/server.py
    echo 'import sys; sys.exit("found")' >code/helper.py

    look -- "$PYTHON" code/server.py
    expect_text "add --bind $PWD/code." <(advice)
    look --bind "$PWD/code" -- "$PYTHON" code/server.py
    expect_equal found "$(cat seen)"
}

test_a_path_or_variable_that_the_server_missed_is_named() {
    prepare
    mkdir -p data home/.aws
    touch data/words home/.aws/credentials home/.aws/other

    NOTES_COLOUR=red look -- sh -c "exec >&2; cat '$PWD/data/words' /missing ~/.aws/other
        echo NOTES_API_KEY, NOTES_COLOUR and NOTES_OTHER must be set; echo INVALID_TOKEN"
    advice >found
    expect_text "--bind $PWD/data/words" found
    expect_text '--secret NOTES_API_KEY' found
    expect_text '--env NOTES_COLOUR' found
    expect_equal 3 "$(wc -l <found)"

    look --env "NOTES=$PWD/data" -- true
    expect_text "will not see $PWD/data" err
}

run_tests
