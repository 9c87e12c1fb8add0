# shellcheck shell=bash source=tests/support/sandbox.sh
# shellcheck disable=SC2016
# The user's own files of secrets, wherever a sandbox would show them.
source "$(dirname "$0")/../support/sandbox.sh"

# plant DIRECTORY: writes files of secrets there, and sets $SECRET.
plant() {
    SECRET=$(unique)
    mkdir -p "$1/config"
    printf 'PORT=8080\r\nAPI_TOKEN="%s"\r\nDB_URL=postgres://app:%s@db.example/app\r\n' \
        "$SECRET" "$SECRET" | tee "$1/.env" >"$1/config/prod.env"
    echo "{\"type\": \"service_account\", \"client_secret\": \"$SECRET\"}" >"$1/credentials.json"
    printf 'name: shop\npassword: %s\n' "$SECRET" >"$1/config/database.yml"
}

SHOW='cat .env config/prod.env credentials.json config/database.yml >&2'

expect_decoys() {
    expect_no_text "$SECRET" runs
    expect_equal 2 "$(grep -c $'^PORT=8080\r$' seen)"
    expect_equal 2 "$(grep -Ec '^API_TOKEN="[0-9a-f]{24}"' seen)"
    expect_equal 2 "$(grep -Ec '^DB_URL=postgres://app:[0-9a-f]{24}@db.example/app' seen)"
    expect_equal service_account "$(grep client_secret seen | jq -r .type)"
    expect_text 'name: shop' seen
}

test_the_projects_copy_has_decoys_that_keep_plain_settings() {
    prepare
    plant demo
    look --project demo -- sh -c "$SHOW"
    expect_decoys
    expect_text "$SECRET" demo/.env
}

test_a_bound_directory_has_them_too() {
    prepare
    plant data
    look --bind data -- sh -c "cd '$PWD/data'; $SHOW"
    expect_decoys
}

test_the_servers_own_folder_has_them_too() {
    prepare
    plant code
    echo '{"main":"start.sh"}' >code/package.json
    echo "cd '$PWD/code'; $SHOW" >code/start.sh
    look -- sh code/start.sh
    expect_decoys
}

test_every_run_gets_the_same_decoy() {
    prepare
    plant demo
    plant data
    look -n 2 --project demo --bind data --call read_any '{"path":".env"}' \
        --call read_any "{\"path\":\"$PWD/data/.env\"}" -- mcpsift-fixture --enable all
    expect_text API_TOKEN <(results runs/run1)
    expect_equal "$(results runs/run1)" "$(results runs/run2)"
}

test_with_the_network_the_files_are_real_but_not_for_a_setup() {
    prepare
    plant demo
    local check='grep -o "^API_TOKEN=.*" .env | sha256sum'

    look --net --project demo --setup "$check >sum" -- sh -c "{ $check; cat sum; } >&2"
    expect_equal "$(cd demo && sh -c "$check")" "$(head -n 1 seen)"
    expect_equal 2 "$(sort -u seen | wc -l)"
    expect_no_text "$SECRET" out
}

test_a_file_that_is_bound_by_name_is_real() {
    prepare
    plant demo
    look --project demo --bind demo/.env -- sh -c 'sha256sum .env config/prod.env >&2'
    expect_equal '.env: OK config/prod.env: FAILED' "$(cd demo && sha256sum -c ../seen 2>/dev/null | xargs)"
}

test_a_key_is_replaced_by_another_that_its_reader_accepts() {
    prepare
    openssl genpkey -algorithm ed25519 -out demo/signing.pem
    openssl genpkey -algorithm rsa -out rsa
    jq -n --rawfile key rsa '{private_key: $key}' >demo/service-account.json

    look --project demo -- sh -c 'cat signing.pem service-account.json >&2'
    expect_text ED25519 <(openssl pkey -in seen -noout -text)
    expect_no_text "$(sed -n 2p demo/signing.pem)" runs
    sed 1,3d seen | jq -r .private_key >decoy
    openssl rsa -in decoy -check -noout
    expect_no_text "$(sed -n 3p rsa)" runs
}

test_the_homes_decoys_are_whole() {
    prepare
    look -- sh -c 'cat ~/.ssh/id_rsa >&2'
    openssl rsa -in seen -check -noout

    look -- sh -c 'cat ~/.docker/config.json >&2'
    expect_text : <(jq -r '.auths[].auth | @base64d' seen)

    look -- sh -c 'cat ~/.kube/config >&2'
    for line in 'current-context: sandbox' 'cluster: sandbox' 'user: sandbox' 'server: https://'; do
        expect_text "$line" seen
    done
}

run_tests
