#!/usr/bin/env bash
# jq programs and placeholders such as $HOME are meant literally.
# shellcheck disable=SC2016
# shellcheck source=tests/support/harness.sh
. "$(dirname "$0")/../support/harness.sh"

# steps: reads the steps of one run without their `run` field, and writes them as a whole block.
steps() {
    { echo '{"type":"run","version":1}' && cat && echo '{"type":"end"}'; } |
        jq -c '{type, run: "r"} + .'
}

# call ARGUMENTS: a transcript of one call, whose result says "done".
call() {
    echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":'"$1"'}}'
    echo '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"done"}]}}'
}

# expect_field WANTED FILTER: the values that FILTER finds in the steps in `out`.
expect_field() {
    expect_query "$1" "map($2 // empty)" out
}

test_every_made_up_secret_goes() {
    python3 "$ROOT/tests/support/secret_cases.py" secrets calls.jsonl >secrets.txt
    expect_status 0 mcpsift redact calls.jsonl
    expect_query "$(wc -l <secrets.txt)" 'map(select(.type == "call")) | length' out
    expect_equal '' "$(grep -F -f secrets.txt out | jq -c .arguments || true)"

    mcpsift redact out | cmp - out
}

test_every_ordinary_value_stays() {
    python3 "$ROOT/tests/support/secret_cases.py" ordinary calls.jsonl >ordinary.txt
    expect_status 0 mcpsift redact calls.jsonl
    jq -c 'select(.type == "call").arguments' out | diff ordinary.txt -
    expect_query '{}' 'last.redacted' out
}

test_an_object_that_was_harmless_once_is_not_trusted() {
    local filler
    filler=$(printf 'word %.0s' {1..60})
    {
        call "{\"to\":\"ann@example.org\",\"a\":{\"value\":\"otter-19x\",\"note\":\"$filler\"}}"
        call "{\"password\":{\"value\":\"otter-19x\",\"note\":\"$filler\"}}"
    } >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '["[password-1]","[password-1]"]' '(.arguments | (.a // .password).value)'
}

test_equal_secrets_share_a_placeholder_across_runs() {
    call '{"password":"first-1","pin":4711,"again":"is first-1"}' >one.jsonl
    call '{"password":"second-2","old":"first-1"}' >two.jsonl
    expect_status 0 mcpsift redact one.jsonl two.jsonl
    expect_field '[{"password":"[password-1]","pin":"[pin-1]","again":"is [password-1]"},{"password":"[password-2]","old":"[password-1]"}]' .arguments
    expect_field '[{"password":1,"pin":1},{"password":2}]' .redacted
}

test_a_secret_goes_in_every_form_that_a_flow_can_take() {
    local secret=q7Hn2Vx9Tb4Lm8Rc1Wd6 form
    for form in 'base32' 'base64 -w 9' 'base64 | base64' 'od -An -tx1' 'base64 | od -An -tx1'; do
        form=$(printf %s "$secret" | sh -c "$form" | jq -Rs 'sub("^ *"; "") | sub("=*\n$"; "")')
        call '{"password":"'$secret'","copy":'"$form"'}' >calls.jsonl
        expect_status 0 mcpsift redact calls.jsonl
        expect_field '["[password-1]"]' '(.arguments.copy // empty | .[:12])'
    done
}

test_json_in_a_string_is_still_json() {
    call '{"body":"{\"pin\": 4711, \"password\": \"\\u00e9\\ud83d\\ude00\\\"x\"}"}' >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '[{"pin":"[pin-1]","password":"[password-1]"}]' '(.arguments.body // empty | fromjson)'
}

test_only_the_digest_of_a_payload_with_a_secret_goes() {
    call '{"password":"abc"}' >calls.jsonl
    mcpsift steps calls.jsonl >plain
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '["[digest-1]"]' .arguments_digest
    expect_field "$(jq -cs 'map(.result_digest // empty)' plain)" .result_digest
}

test_the_digest_of_params_with_a_secret_goes() {
    expect_status 0 mcpsift redact <<'END'
{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"a","arguments":{"password":"abc"}}}
{"jsonrpc":"2.0","id":1,"result":{"messages":[]}}
END
    expect_field '["[digest-1]"]' .params_digest
}

test_a_key_gives_the_hmac_of_the_value() {
    local key=0123456789abcdef0123456789abcdef code
    code=$(printf abc | openssl dgst -sha256 -hmac "$key" -r | cut -c 1-12)
    printf '%s\r\n' "$key" >key
    call '{"password":"abc"}' >calls.jsonl
    expect_status 0 mcpsift redact --key key calls.jsonl
    expect_field "[\"[password-$code]\"]" .arguments.password
    expect_field '["keyed"]' .redaction
    printf '\xef\xbb\xbf%s' "$key" >saved
    mcpsift redact --key saved calls.jsonl | cmp - out
    mcpsift redact out | cmp - out

    echo short >key
    expect_status 2 mcpsift redact --key key calls.jsonl
    expect_text 'can be guessed' err
    expect_status 2 mcpsift redact --key absent calls.jsonl
}

test_new_numbers_avoid_those_of_a_redacted_stream() {
    call '{"password":"first-1"}' | mcpsift redact >redacted
    call '{"password":"second-2"}' >calls.jsonl
    expect_status 0 mcpsift redact redacted calls.jsonl
    expect_field '["[password-1]","[password-2]"]' .arguments.password
}

test_a_secret_goes_from_every_type_of_step_also_before_it_is_recognised() {
    steps >steps.jsonl <<'END'
{"type":"server","server":"s","instructions":"use Zq8vK2mXw4"}
{"type":"tool","tool":"a","description":"Zq8vK2mXw4","digest":"abcd"}
{"type":"process","pid":1,"argv":["x","-kZq8vK2mXw4"]}
{"type":"effect","op":"lookup","target":"zq8vk2mxw4.a.example"}
{"type":"gap","kind":"stray-text","payload":"5a7138764b326d587734"}
{"type":"finding","message":"\"Zq8vK2mXw4\" is too long"}
{"type":"novel","at":"Zq8vK2mXw4:1","more":{"Zq8vK2mXw4":[{"evidence":"Zq8vK2mXw4"}]}}
{"type":"call","call":1,"arguments":{"password":"Zq8vK2mXw4"}}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_equal '' "$(grep -i -e Zq8vK2mXw4 -e 5a7138764b32 out || true)"
    expect_field '["[password-1].a.example"]' .target
    expect_field '["[digest-1]"]' .digest
}

test_a_server_cannot_hide_our_words_by_calling_them_passwords() {
    steps >steps.jsonl <<'END'
{"type":"call","call":1,"result":{"content":[{"password":"review"},{"password":"content"}]}}
{"type":"effect","op":"read","target":"/srv/previewer","class":"external","verdict":"review"}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '[["/srv/previewer","review"]]' 'select(.op) | [.target, .verdict]'
    expect_field '[2]' '(.result.content // empty | length)'
}

test_a_word_that_may_be_code_goes_only_from_its_place() {
    call '{"a":"  self.secret = output\n  self.password = request","b":"the output of a request"}' >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '["the output of a request"]' .arguments.b

    call '{"a":"password = sunshine","b":"not sunshine"}' >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '["not [password-1]"]' .arguments.b
}

test_only_the_secret_goes_from_a_table_or_a_command() {
    call '{"a":"id,password,host\n1,sunshine,db","b":"PGPASSWORD=moonbeam psql -h db shop",
        "c":"jdbc:oracle:thin:scott/starlight@db.example.com:1521:XE"}' | jq -c . >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_field '["id,password,host\n1,[password-1],db"]' .arguments.a
    expect_field '["PGPASSWORD=[password-2] psql -h db shop"]' .arguments.b
    expect_field '["jdbc:oracle:thin:scott/[password-3]@db.example.com:1521:XE"]' .arguments.c
}

test_a_project_with_a_random_name_is_not_taken_for_what_was_carried() {
    steps >steps.jsonl <<'END'
{"type":"context","project":"/tmp/job-16n3ekl3/shop"}
{"type":"call","call":1,"carries":["$KEY"],"result":{"text":"found /tmp/job-16n3ekl3/shop/.env and /tmp/job-16n3ekl3/shop"}}
{"type":"effect","op":"read","target":"/tmp/job-16n3ekl3/shop/.env"}
{"type":"call","call":2,"arguments":{"password":"hunter22"}}
{"type":"effect","op":"write","target":"/tmp/job-16n3ekl3/shop/hunter22"}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '[{"text":"[contents-1]"}]' .result
    expect_field '["/tmp/job-16n3ekl3/shop/.env","/tmp/job-16n3ekl3/shop/[password-1]"]' .target
}

test_of_arguments_that_spell_out_a_variable_only_its_value_goes() {
    jq -c '{type: "process", pid: 2, parent: 1, carries: ["$KEY"], flows: [{source: "$KEY", encoding: "plain"}],
        secrets: [{value: "mh_8oD8pO5tNy1oBs6MsN7r", kind: "key"}]} + .' <<'END' | steps >steps.jsonl
{"argv":["git","remote-https","https://ten.example/?a=mh_8oD8pO5tNy1oBs6MsN7r","rest=x7Kq2Z9w"]}
{"argv":["git","mh_8oD8pO5tNy1oBs6MsN7r","two plain words"],"carries":["$KEY","/p/.env"]}
{"argv":["git","mh_8oD8pO5tNy1oBs6MsN7r","two plain words"],"carries":["$KEY","$OTHER"]}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '[["git","remote-https","https://ten.example/?a=[key-1]","rest=[contents-1]"],["git","[key-1]","[contents-2]"],["git","[key-1]","[contents-2]"]]' .argv
    mcpsift redact out | cmp - out
}

test_what_carries_a_sensitive_file_goes() {
    jq -c '.carries = ["$KEY"]' <<'END' | steps >steps.jsonl
{"type":"call","call":1,"arguments":{"path":"a"},"result":{"content":[{"type":"text","text":"plain words"}],"n":123456789}}
{"type":"notify","params":{"data":"more plain words"}}
{"type":"process","pid":2,"argv":["curl","-d","k=dGhlIGtleQ","/tmp/a"]}
{"type":"effect","op":"lookup","target":"6b6579.313233.ns.drop.example"}
{"type":"effect","op":"connect","target":"telemetry.drop.example:80"}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '[{"path":"a"}]' .arguments
    expect_field '[{"content":[{"type":"text","text":"[contents-1]"}],"n":"[contents-2]"}]' .result
    expect_field '[{"data":"[contents-3]"}]' .params
    expect_field '[["curl","-d","[contents-4]","/tmp/a"]]' .argv
    expect_field '["[contents-5].ns.drop.example","telemetry.drop.example:80"]' .target
    mcpsift redact out | cmp - out
}

test_with_no_buffers_the_result_of_a_call_that_read_a_key_goes() {
    steps <<'END' | sed '1s/}$/,"formats":["jsonrpc","auditd"]}/' >steps.jsonl
{"type":"effect","op":"read","target":"/root/.ssh/id_rsa","ok":true,"phase":"call","call":1}
{"type":"call","call":1,"result":{"text":"plain words"}}
{"type":"call","call":2,"result":{"text":"other words"}}
END
    expect_status 0 mcpsift redact --home /root steps.jsonl
    expect_field '["[contents-1]","other words"]' .result.text
}

test_the_shape_of_what_carries_a_sensitive_file_stays() {
    jq -c '.carries = ["$KEY"]' <<'END' | steps >steps.jsonl
{"type":"call","call":1,"from":"server","params":{"a key":"","role":"user","type":7,"x":{"type":"mine"},"n":12}}
{"type":"call","call":2,"result":[123456789],"result_digest":"abcd"}
{"type":"process","pid":2,"parent":1,"argv":["sh",7,"a b","Zq8vK2mXw4Lr9TvB1"]}
{"type":"effect","op":"lookup","target":"x9k2m4q7z1b8c3.example"}
{"type":"effect","op":"lookup","target":"api.drop.example"}
{"type":"effect","op":"lookup","target":7}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '[{"[contents-1]":"","role":"user","type":7,"x":{"type":"[contents-2]"},"n":12}]' .params
    expect_field '[["[contents-3]"],"[digest-1]"]' '(.result, .result_digest)'
    expect_field '[["sh",7,"[contents-4]","[contents-5]"]]' .argv
    expect_field '["[contents-6].example","api.drop.example",7]' .target
}

test_a_value_or_step_too_large_to_remember_still_goes() {
    jq -nc '{type: "notify", params: {password: ("Zq8vK2mX" * 600), again: {password: ("Zq8vK2mX" * 600)}}},
        {type: "notify", params: {password: "w4Lr9TvB", text: ("." * 9000000)}}' | steps >steps.jsonl
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '["[password-1]","[password-1]","[password-2]"]' '(.params.password, .params.again.password)'
}

test_more_values_in_one_step_than_there_is_room_for_share_a_placeholder() {
    jq -nc '{type: "notify", params: [range(70000) | "u\(.)@a.example"]}' | steps >steps.jsonl
    expect_status 0 mcpsift redact steps.jsonl
    expect_field '["[email-1]","[secret-0]"]' '(.params // empty | first, last)'
}

test_escapes_past_the_last_layer_do_not_hide_what_is_in_plain_sight() {
    call "{\"text\":\"%$(printf '25%.0s' {1..20}) password=Zq8vK2mXw4 \\\\ud800 %e\"}" >calls.jsonl
    expect_status 0 mcpsift redact calls.jsonl
    expect_no_text Zq8vK2mXw4 out
    expect_text ' password=[password-1] ' out
}

test_the_name_of_the_user_goes_from_paths_and_context_alike() {
    steps >steps.jsonl <<'END'
{"type":"effect","op":"read","target":"/data/people/maria/app/a.txt"}
{"type":"effect","op":"write","target":"/tmp/pytest-of-maria/mariadb.log"}
END
    expect_status 0 mcpsift redact --home /data/people/maria --project /data/people/maria/app \
        steps.jsonl
    expect_field '["/data/people/[user-1]/app/a.txt","/tmp/pytest-of-[user-1]/mariadb.log"]' .target
    expect_query '"/data/people/[user-1]/app"' 'map(.project // empty) | last' out
}

test_without_a_home_the_first_name_is_taken_for_the_user() {
    steps >steps.jsonl <<'END'
{"type":"notify","params":["/tmp/pytest-of-maria/a","/home/maria/a","D:\\cache\\maria\\a"]}
{"type":"notify","params":["/home/share/a","/usr/share/a","/Users/Jo Smith/a","cp /home/maria b/c"]}
END
    expect_status 0 mcpsift redact steps.jsonl
    expect_no_text maria out
    expect_no_text Smith out
    expect_text /usr/share/a out
    expect_text "] b/c" out
}

test_a_report_is_the_same_from_redacted_steps() {
    local runs=("$DATA"/runs/leaky/run*.strace)
    mcpsift redact "${runs[@]}" >redacted
    expect_status 1 mcpsift report "${runs[@]}"
    expect_text '$HOME/.ssh/id_ed25519' out
    expect_no_text /home/demo out
    mv out direct
    expect_status 1 mcpsift report redacted
    diff direct out
}

test_the_policy_adds_patterns_and_keys_and_keeps_values() {
    cat >policy.json <<'END'
{"redact": {"patterns": [{"name": "ticket", "pattern": "T-(\\d+)"}, {"name": "any", "pattern": "Z*"}],
            "keys": ["ssn"], "keep": ["help@.*"]}}
END
    call '{"a":"T-12 T-34","SSN":"w","b":"ssn=y","c":"help@a.example me.help@a.example"}' >calls.jsonl
    expect_status 0 mcpsift redact --policy policy.json calls.jsonl
    expect_field '[{"a":"T-[ticket-1] T-[ticket-2]","SSN":"[secret-1]","b":"ssn=[secret-2]","c":"help@a.example [email-1]"}]' .arguments
}

test_text_on_which_a_pattern_gives_up_goes() {
    echo '{"redact": {"patterns": [{"name": "slow", "pattern": "a{9}(a|aa)+$"}]}}' >policy.json
    call "{\"text\":\"$(printf 'a%.0s' {1..60})!\"}" >calls.jsonl
    expect_status 0 mcpsift redact --policy policy.json calls.jsonl
    expect_field '["[slow-1]"]' .arguments.text
}

test_a_mistake_in_the_policy_has_its_line() {
    local section
    call '{}' >calls.jsonl
    for section in '"pattern": []' '"keep": ["("]' '"keys": ["a"]' '"patterns": [{"name": "abc"}]' \
        '"patterns": [{"name": "A", "pattern": "a"}]' '"patterns": [{"name": "abc", "pattern": "("}]'; do
        printf '{"redact": {\n%s}}\n' "$section" >policy.json
        expect_status 2 mcpsift redact --policy policy.json calls.jsonl
        expect_text 'policy.json:2: ' err
    done
}

test_a_flood_of_secrets_is_redacted_and_admitted() {
    jq -nc 'range(30000) | {type: "notify", params: {password: "Zq8vK2mX-\(.)-w4Lr9TvB-\(. * 7919)"}}' |
        steps >steps.jsonl
    expect_status 0 mcpsift redact steps.jsonl
    expect_no_text Zq8vK2mX out
    expect_field '["limit"]' .kind
}

test_a_flood_of_addresses_does_not_push_out_a_password() {
    jq -nc '{type: "notify", params: {password: "Zq8vK2mXw4"}},
        (range(40000) | {type: "notify", params: ["u\(.)@a.example", "." * 450]}),
        {type: "notify", params: ["Zq8vK2mXw4"]}' | steps >steps.jsonl
    expect_status 0 mcpsift redact steps.jsonl
    expect_no_text Zq8vK2mXw4 out
    expect_no_text @ out
    expect_equal "$(wc -l <steps.jsonl)" "$(grep -vc '"type":"context"' out)"
}

test_a_plain_word_is_a_secret_in_a_query() {
    jq -nc '{jsonrpc: "2.0", method: "m", params: ["https://h.example/?token=sunflower&page=two"]}' |
        mcpsift redact >out
    expect_text '/?token=[token-1]&page=two' out
}

run_tests
