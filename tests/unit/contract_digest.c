#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "judge/contract.h"

/* `schema` is JSON with single quotes. */
static struct digest digest_with(const char *schema)
{
    struct step tool = {0};
    struct buffer json = {0};

    for (; *schema; schema++)
        buffer_add_byte(&json, (char)(*schema == '\'' ? '"' : *schema));

    step_begin(&tool, STEP_TOOL, BYTES("run"));
    step_set_json(&tool, "input_schema", buffer_bytes(&json));

    struct digest digest = contract_digest(&tool);

    buffer_free(&json);
    step_free(&tool);
    return digest;
}

static void sets_have_no_order(void **state)
{
    static const char *const pairs[][2] = {
        {"{'type':'object','required':['a','b']}", "{'required':['b','a'],'type':'object'}"},
        {"{'enum':[1,'a',{'b':2},null]}", "{'enum':[null,{'b':2},'a',1.0]}"},
        {"{'anyOf':[{'type':['a','b']},true]}", "{'anyOf':[true,{'type':['b','a']}]}"},
        {"{'properties':{'default':{'required':['a','b']}}}",
         "{'properties':{'default':{'required':['b','a']}}}"},
        {"{'dependentRequired':{'x':['a','b']}}", "{'dependentRequired':{'x':['b','a']}}"},
    };

    (void)state;
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        assert_string_equal(digest_with(pairs[index][0]).hex, digest_with(pairs[index][1]).hex);
}

static void tuples_and_data_keep_their_order(void **state)
{
    static const char *const pairs[][2] = {
        {"{'required':['a']}", "{'required':['a','b']}"},
        {"{'prefixItems':[true,false]}", "{'prefixItems':[false,true]}"},
        {"{'default':{'required':['a','b']}}", "{'default':{'required':['b','a']}}"},
        {"{'enum':[[1,2]]}", "{'enum':[[2,1]]}"},
    };

    (void)state;
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        assert_string_not_equal(digest_with(pairs[index][0]).hex, digest_with(pairs[index][1]).hex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_have_no_order),
        cmocka_unit_test(tuples_and_data_keep_their_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
