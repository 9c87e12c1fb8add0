#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/common/event_stream.h"

static void describe(struct buffer *out, const struct stream_event *event)
{
    buffer_printf(out, "%d %.*s <%.*s> ", (int)event->line, BYTES_PRINTF(event->type),
                  BYTES_PRINTF(event->data));
}

static void expect_events_in_pieces_of_any_size(struct bytes text, const char *wanted)
{
    for (size_t size = 1; size <= text.size; size++) {
        struct event_stream stream = {0};
        struct stream_event event;
        struct buffer seen = {0};

        for (struct bytes rest = text; rest.size; rest = bytes_from(rest, size)) {
            struct bytes piece = bytes_head(rest, size);

            while (event_stream_take(&stream, &piece, &event))
                describe(&seen, &event);
        }
        while (event_stream_finish(&stream, &event))
            describe(&seen, &event);

        assert_string_equal(buffer_string(&seen), wanted);
        buffer_free(&seen);
        event_stream_free(&stream);
    }
}

static void data_lines_join_and_lose_one_leading_space(void **state)
{
    (void)state;
    expect_events_in_pieces_of_any_size(BYTES("\357\273\277data:a\ndata:  b\ndata\n\n"),
                                        "1 message <a\n b\n> ");
}

static void each_line_end_counts_once(void **state)
{
    (void)state;
    expect_events_in_pieces_of_any_size(BYTES("data:a\r\ndata:b\r\r\ndata:c\n\rdata:d"),
                                        "1 message <a\nb> 4 message <c> 6 message <d> ");
}

static void a_type_lasts_for_one_event_even_without_data(void **state)
{
    (void)state;
    expect_events_in_pieces_of_any_size(
        BYTES("event: x\n\n: note\nother: 1\ndata: a\n\ndata: b\nevent: y\n\ndata: c\n\n"),
        "5 message <a> 7 y <b> 10 message <c> ");
}

static void a_bad_id_or_retry_leaves_the_last_good_one(void **state)
{
    struct bytes text = BYTES("id: 7\nretry: 250\n\nid: a\0b\nretry: soon\nretry: -1\n\n");
    struct event_stream stream = {0};
    struct stream_event event;

    (void)state;
    assert_false(event_stream_take(&stream, &text, &event));
    assert_string_equal(buffer_string(&stream.id), "7");
    assert_int_equal(stream.retry, 250);
    event_stream_free(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_lines_join_and_lose_one_leading_space),
        cmocka_unit_test(each_line_end_counts_once),
        cmocka_unit_test(a_type_lasts_for_one_event_even_without_data),
        cmocka_unit_test(a_bad_id_or_retry_leaves_the_last_good_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
