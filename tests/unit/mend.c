#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "input/common/mend.h"
#include "json/wire.h"

static void only_a_cut_string_keeps_its_start(void **state)
{
    static const char *const cases[][2] = {
        {"{\"a\":[1,\"xy", "{\"a\":[1,\"xy\"]}"},
        {"{\"a\":\"x\\u00", "{\"a\":\"x\"}"},
        {"{\"a\":\"x\",\"id\":12", "{\"a\":\"x\"}"},
        {"{\"a\":{},\"ke", "{\"a\":{}}"},
        {"[1] and more", "[1]"},
    };
    struct buffer out = {0};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_true(mend_cut_json(&out, bytes_of(cases[index][0])));
        assert_string_equal(buffer_string(&out), cases[index][1]);
    }
    buffer_free(&out);
}

static void jansson_accepts_every_mended_start(void **state)
{
    struct bytes text = BYTES("{ \"a\" : [1, -2.5e3, true, {\"}\\\"\": \"\\\\\\u00e9,]\"}, [ ]],\n"
                              "\"b\": {\"c\": null, \"d\": [[\"e\"], \"f\"]}, \"g\": \":\"}");
    struct buffer out = {0};

    (void)state;
    for (size_t size = 1; size <= text.size; size++) {
        assert_true(mend_cut_json(&out, bytes_head(text, size)));

        json_t *tree = json_loadb(out.data, out.size, 0, NULL);

        assert_non_null(tree);
        json_decref(tree);
    }
    buffer_free(&out);
}

static void text_that_opens_nothing_or_too_much_is_refused(void **state)
{
    char deep[WIRE_DEPTH_LIMIT + 1];
    struct buffer out = {0};

    (void)state;
    memset(deep, '[', sizeof deep);
    assert_false(mend_cut_json(&out, (struct bytes){deep, sizeof deep}));
    assert_false(mend_cut_json(&out, BYTES("\"text")));
    assert_false(mend_cut_json(&out, BYTES_ABSENT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_cut_string_keeps_its_start),
        cmocka_unit_test(jansson_accepts_every_mended_start),
        cmocka_unit_test(text_that_opens_nothing_or_too_much_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
