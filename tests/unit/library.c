#include "../support/unit.h"
#include "mcpsift.h"
#include "json/tree.h"

static int stop_at_review(struct mcpsift_step *step, void *found)
{
    size_t size;
    const char *verdict = mcpsift_step_text(step, "verdict", &size);

    if (!bytes_is((struct bytes){verdict, size}, "review"))
        return 0;

    assert_null(mcpsift_step_json(step, "absent"));
    assert_string_equal(mcpsift_step_json(step, "op"), "\"read\"");
    *(json_t **)found = json_loads(mcpsift_step_line(step), 0, NULL);
    return 1;
}

static void a_visitor_sees_judged_steps_and_can_stop(void **state)
{
    struct mcpsift_reader *reader = mcpsift_reader_new();
    json_t *found = NULL;

    (void)state;
    assert_int_equal(mcpsift_reader_set(reader, "effects", NULL), 0);
    assert_int_equal(mcpsift_reader_set(reader, "digests-only", NULL), 0);
    assert_int_equal(mcpsift_reader_set(reader, "home", "/home/demo"), 0);
    assert_int_equal(mcpsift_reader_set(reader, "expect-host", "a.example"), 0);
    mcpsift_reader_add(reader, "testdata/runs/leaky");

    assert_int_equal(mcpsift_reader_run(reader, stop_at_review, &found), 1);
    assert_bytes(tree_get_text(found, "target"), "/home/demo/.ssh/id_ed25519");

    json_decref(found);
    mcpsift_reader_free(reader);
}

static void mistakes_have_their_cause(void **state)
{
    struct mcpsift_reader *reader = mcpsift_reader_new();

    (void)state;
    assert_int_equal(mcpsift_reader_set(reader, "colour", "red"), -1);
    assert_string_equal(mcpsift_reader_error(reader), "there is no option colour");
    assert_int_equal(mcpsift_reader_set(reader, "pid", "seven"), -1);
    assert_int_equal(mcpsift_reader_set(reader, "pid", "7"), 0);

    mcpsift_reader_add(reader, "testdata/missing");
    assert_int_equal(mcpsift_reader_run(reader, stop_at_review, NULL), -1);
    assert_non_null(strstr(mcpsift_reader_error(reader), "testdata/missing"));
    mcpsift_reader_free(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visitor_sees_judged_steps_and_can_stop),
        cmocka_unit_test(mistakes_have_their_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
