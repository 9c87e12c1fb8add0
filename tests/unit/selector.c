#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "step/selector.h"

static struct selector *load(const char *json, struct error *error)
{
    struct document *document = document_parse("policy.json", bytes_of(json), error);
    struct selector *selector = selector_from_document(document, document_root(document), error);

    document_free(document);
    return selector;
}

static void a_policy_gives_one_value_or_several(void **state)
{
    (void)state;
    struct error error = {0};
    struct selector *selector =
        load("{\"call\": [2, 3], \"from\": \"client\", \"tool\": \"db.*\"}", &error);
    struct step step = {0};

    step_begin(&step, STEP_CALL, BYTES("run"));
    step_set_string(&step, "from", "client");
    step_set_integer(&step, "call", 3);
    assert_int_equal(selector_test(selector, &step), PATTERN_NO_MATCH);

    step_set_string(&step, "tool", "db.query");
    assert_int_equal(selector_test(selector, &step), PATTERN_MATCH);

    step_set_integer(&step, "call", 4);
    assert_int_equal(selector_test(selector, &step), PATTERN_NO_MATCH);

    assert_true(selector_has(selector, "tool"));
    assert_false(selector_has(selector, "type"));
    assert_false(selector_add(selector, "colour", BYTES("red"), &error));

    step_free(&step);
    selector_free(selector);
}

static void a_mistake_is_reported_with_its_line(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"{\n\"outcom\": \"ok\"}", "\"outcome\""},
        {"{\n\"outcome\": \"tool-error\"}", "\"tool_error\""},
        {"{\n\"tool\": []}", "empty list"},
        {"{\n\"tool\": [1]}", "wrong type"},
        {"{\n\"call\": 0}", "numbered from 1"},
        {"{\n\"match\": \"(\"}", "offset"},
    };

    for (size_t index = 0; index < COUNT_OF(mistakes); index++) {
        struct error error = {0};

        assert_null(load(mistakes[index][0], &error));
        assert_true(bytes_starts(bytes_of(error.message), "policy.json:2: "));
        assert_non_null(strstr(error.message, mistakes[index][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_policy_gives_one_value_or_several),
        cmocka_unit_test(a_mistake_is_reported_with_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
