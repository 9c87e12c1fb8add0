/* What capture makes of JSON alone: drafts of tasks, placeholders and mirrored headers. */
#include "../support/unit.h"
#include "capture/http/headers.h"
#include "capture/made_up/offers.h"
#include "capture/task/placeholders.h"

/* JSON with ' for ". */
static json_t *parse(const char *text)
{
    char *copy = bytes_duplicate(bytes_of(text));

    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';

    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);

    assert_non_null(value);
    free(copy);
    return value;
}

static void assert_json(const json_t *got, const char *wanted)
{
    json_t *expected = parse(wanted);

    if (!json_equal(got, expected))
        fail_msg("expected %s, got %s", wanted, json_dumps(got, JSON_ENCODE_ANY));
    json_decref(expected);
}

static void a_draft_has_the_smallest_call_of_each_thing_that_has_a_name(void **state)
{
    json_t *contract = parse(
        "{'tools':[7,{'name':'t','inputSchema':{'required':['a','a',1,'b','c'],"
        "'properties':{'a':{'type':'number','default':5},'b':{'type':'array'},'d':{}}}}],"
        "'resources':[{'uri':'a://b','description':'First line\\nSecond'},{'name':'no uri'}],"
        "'prompts':[{'name':'p','arguments':[{'name':'x','required':true},{'name':'y'},"
        "{'name':'z','required':false},{'required':true}],'annotations':{'readOnlyHint':false}}]}");
    json_t *task = draft_task(contract);
    json_t *steps = json_object_get(task, "steps");
    json_t *call = json_object_get(json_array_get(steps, 0), "arguments");
    json_t *prompt = json_object_get(json_array_get(steps, 2), "arguments");

    (void)state;
    assert_int_equal(json_array_size(steps), 3);
    assert_int_equal(json_object_size(call), 3);
    assert_json(json_object_get(call, "a"), "5");
    assert_true(json_is_array(json_object_get(call, "b")) &&
                json_is_string(json_object_get(call, "c")));
    assert_json(json_array_get(steps, 1),
                "{'read':'a://b','skip':true,'description':'First line'}");
    assert_int_equal(json_object_size(prompt), 1);
    assert_true(json_is_string(json_object_get(prompt, "x")));
    json_decref(task);
    json_decref(contract);
}

static void a_long_description_is_cut(void **state)
{
    json_t *contract =
        json_pack("{s[{ss so}]}", "tools", "name", "t", "description", json_sprintf("%0300d", 0));
    json_t *task = draft_task(contract);
    struct bytes summary =
        tree_get_text(json_array_get(json_object_get(task, "steps"), 0), "description");

    (void)state;
    assert_int_equal(summary.size, 103);
    assert_true(bytes_ends(summary, "0..."));
    json_decref(task);
    json_decref(contract);
}

/* The document and most of the pointers are those of RFC 6901, section 5. */
static void placeholders_are_json_pointers(void **state)
{
    static const char *const cases[][2] = {
        {"'${r/foo/0}'", "'bar'"},
        {"'${r/foo}'", "['bar','baz']"},
        {"'${r/a~1b} ${r/m~0n} ${r/foo/1}'", "'1 8 baz'"},
        {"'is ${r/foo}'", "'is [\\\"bar\\\",\\\"baz\\\"]'"},
        {"{'k':['${r/second}',null]}", "{'k':[true,null]}"},
        {"['${r/a~1b|text}','${r/a~1b|number}']", "['1',1]"},
        {"'${r/foo/0|number}'", NULL},
        {"'${ never closed'", "'${ never closed'"},
        {"'${r/foo/2}'", NULL},
        {"'${r/foo/-1}'", NULL},
        {"'in ${r/foo/x}'", NULL},
        {"'${other}'", NULL},
    };
    json_t *names = parse("{'r':[{'foo':['bar','baz'],'a/b':1,'m~n':8},{'second':true}]}");

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct error error = {0};
        json_t *written = parse(cases[index][0]);
        json_t *filled = placeholders_fill(written, names, &error);

        if (cases[index][1])
            assert_json(filled, cases[index][1]);
        else
            assert_true(!filled && strstr(error.message, "has no ${"));
        json_decref(filled);
        json_decref(written);
    }
    json_decref(names);
}

static void a_header_is_a_token_a_colon_and_one_line(void **state)
{
    static const char *const refused[] = {"A", ": b", "A b: c", "A: b\rC: d", "A: b\nC: d"};
    struct bytes name;
    struct bytes value;

    (void)state;
    for (size_t index = 0; index < COUNT_OF(refused); index++)
        assert_false(header_split(bytes_of(refused[index]), &name, &value));

    assert_true(header_split(BYTES("X_1:  a: b "), &name, &value));
    assert_bytes(name, "X_1");
    assert_bytes(value, "a: b");
}

/* The encoded values were made with Python's base64. */
static void a_mirrored_value_is_encoded_unless_it_is_plain(void **state)
{
    static const char *const cases[][2] = {
        {"'plain text'", "plain text"},
        {"'=?base64?open'", "=?base64?open"},
        {"42", "42"},
        {"true", "true"},
        {"false", "false"},
        {"1.5", "1.5"},
        {"' padded '", "=?base64?IHBhZGRlZCA=?="},
        {"'line1\\nline2'", "=?base64?bGluZTEKbGluZTI=?="},
        {"'\\u007f'", "=?base64?fw==?="},
        {"'=?base64?literal?='", "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?="},
        {"null", NULL},
    };
    json_t *tools = parse("[{'name':'other'},{'name':'t','inputSchema':"
                          "{'properties':{'a':{'x-mcp-header':'A'}}}}]");

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        json_t *request = json_pack("{ss s{ss s{so}}}", "method", "tools/call", "params", "name",
                                    "t", "arguments", "a", parse(cases[index][0]));
        struct words headers = {0};
        struct arena arena = {0};

        headers_add_mirrors(&headers, &arena, request, tools);
        assert_int_equal(headers.count, cases[index][1] ? 3 : 2);
        assert_true(bytes_is(headers_find(&headers, "mcp-param-a"), cases[index][1]));

        free(headers.items);
        arena_free(&arena);
        json_decref(request);
    }
    json_decref(tools);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_has_the_smallest_call_of_each_thing_that_has_a_name),
        cmocka_unit_test(a_long_description_is_cut),
        cmocka_unit_test(placeholders_are_json_pointers),
        cmocka_unit_test(a_header_is_a_token_a_colon_and_one_line),
        cmocka_unit_test(a_mirrored_value_is_encoded_unless_it_is_plain),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
