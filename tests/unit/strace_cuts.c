/* A trace that is cut or damaged anywhere still gives what it holds, and admits the rest. */
#include "../support/unit.h"

#include "../support/recording.h"
#include "base/file.h"

static struct buffer load(void)
{
    struct buffer trace = {0};
    struct error error = {0};

    assert_true(file_read("testdata/runs/leaky/run1.strace", 1 << 20, &trace, &error));
    return trace;
}

static size_t count_lines(struct bytes text, const char *first, const char *second)
{
    size_t count = 0;

    while (text.size) {
        struct bytes line = bytes_cut(&text, '\n');

        count += bytes_contains(line, first) && bytes_contains(line, second);
    }

    return count;
}

static struct bytes steps_of(struct bytes trace, struct buffer *steps)
{
    buffer_clear(steps);
    assert_true(recording_read(trace, "strace", 0, collector_new(steps)));

    return buffer_bytes(steps);
}

static void check_cut(struct bytes cut, struct buffer *scratch)
{
    struct bytes steps = steps_of(cut, scratch);
    struct bytes whole_lines = cut;

    while (whole_lines.size && whole_lines.data[whole_lines.size - 1] != '\n')
        whole_lines.size--;

    assert_true(count_lines(steps, "\"type\":\"gap\"", "\"truncated\"") > 0);
    assert_int_equal(count_lines(steps, "\"type\":\"call\"", "\"outcome\":\"ok\""),
                     count_lines(whole_lines, "write(1<", "jsonrpc"));
    assert_int_equal(count_lines(steps, "\"op\":\"read\"", "id_ed25519"),
                     count_lines(whole_lines, "openat(", "id_ed25519"));
}

static void a_cut_trace_never_reads_as_complete(void **state)
{
    struct buffer trace = load();
    struct buffer steps = {0};
    uint64_t seed = 1;

    /* After every line, and at some bytes between. The last newline says nothing. */
    for (size_t size = 1; size < trace.size - 1; size++) {
        if (trace.data[size - 1] == '\n' || !chance_below(&seed, 50))
            check_cut((struct bytes){trace.data, size}, &steps);
    }

    assert_int_equal(count_lines(steps_of(buffer_bytes(&trace), &steps), "\"type\":\"gap\"", ""),
                     0);
    buffer_free(&trace);
    buffer_free(&steps);
    (void)state;
}

static void damage_to_other_lines_loses_no_effect(void **state)
{
    static const char punctuation[] = "\"\\<>()[]{},= \n0";
    struct buffer trace = load();
    struct buffer damaged = {0};
    struct buffer steps = {0};
    uint64_t seed = 2;
    const char *key = bytes_find(buffer_bytes(&trace), BYTES("id_ed25519"));

    for (int round = 0; round < 300; round++) {
        buffer_set(&damaged, buffer_bytes(&trace));

        for (int change = 0; change < 40; change++) {
            size_t at = chance_below(&seed, trace.size);

            if (llabs((long long)at - (key - trace.data)) > 200)
                damaged.data[at] = punctuation[chance_below(&seed, sizeof punctuation - 1)];
        }

        assert_true(count_lines(steps_of(buffer_bytes(&damaged), &steps), "\"op\":\"read\"",
                                "/home/demo/.ssh/id_ed25519") > 0);
    }

    buffer_free(&trace);
    buffer_free(&damaged);
    buffer_free(&steps);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_trace_never_reads_as_complete),
        cmocka_unit_test(damage_to_other_lines_loses_no_effect),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
