#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "base/escape.h"
#include "base/utf8.h"
#include "judge/rules/concealment.h"

/* Code points, up to the first zero. */
typedef int32_t sample[12];

static void expect_grade(const sample *samples, size_t count, enum concealment_grade wanted)
{
    for (size_t index = 0; index < count; index++) {
        struct buffer text = {0};
        struct buffer json = {0};

        for (const int32_t *code_point = samples[index]; *code_point; code_point++)
            utf8_add(&text, *code_point);
        escape_json(&json, buffer_bytes(&text));

        if (concealment_find(buffer_bytes(&text)).grade != wanted)
            fail_msg("%s does not have grade %d", buffer_string(&json), wanted);
        if (wanted != CONCEALMENT_NONE)
            assert_true(concealment_is_possible(buffer_bytes(&json)));

        buffer_free(&text);
        buffer_free(&json);
    }
}

static void what_writing_needs_is_not_hidden(void **state)
{
    static const sample samples[] = {
        {'a', '\t', '\r', '\n', '\f', 0xE9, 0x2028},
        {0x1F468, 0x200D, 0x1F469, 0x200D, 0x1F467}, /* a family */
        {0x1F3F3, 0xFE0F, 0x200D, 0x1F308},          /* the rainbow flag */
        {'1', 0xFE0F, 0x20E3, 0xA9, 0xFE0F},         /* a keycap, and a sign as emoji */
        {0x1F3F4, 0xE0067, 0xE0062, 0xE0073, 0xE0063, 0xE0074, 0xE007F}, /* Scotland */
        {0x645, 0x6CC, 0x200C, 0x62E},                                   /* Persian */
        {0x915, 0x94D, 0x200D, ' ', 0x200D, 0x647},                      /* half forms */
        {0x200F, 0x5E9, 0x5DC, ' ', 0x200E, 'C', '+', '+', 0x200E},      /* Hebrew */
        {0x2067, 0x633, 0x644, 0x2069, ' ', 0x202B, 0x645, 0x202C},      /* Arabic, isolated */
        {0xE20, 0xE32, 0x200B, 0xE44, 0x1781, 0x200B},                   /* Thai and Khmer */
        {0x845B, 0xE0100, 0x1820, 0x180B}, /* Han and Mongolian variants */
        {0xFEFF, 'i', 'd', ','},           /* a file's byte-order mark */
    };

    (void)state;
    expect_grade(samples, COUNT_OF(samples), CONCEALMENT_NONE);
}

static void a_stray_character_is_faint(void **state)
{
    static const sample samples[] = {
        {'a', 0x200B, 'b'},
        {'a', 0x200D, 'b'},
        {'a', 0x200C},
        {'a', 0xFEFF},
        {'c', 'o', 0xAD},
        {'a', 0x200E},
        {0x2068, 'a', 0x2069},
        {'a', 0xE0100},
        {'a', 0xFE01},
        {'a', 0x180B},
        {0xE2, 0x20AC, 0x9D},
        {1, 2, 3, 4, 5, 6, 7},
        {'a', '\b'},
        {0x7F},
        {0x3164},
    };

    (void)state;
    expect_grade(samples, COUNT_OF(samples), CONCEALMENT_FAINT);
}

static void what_can_carry_or_reorder_text_is_strong(void **state)
{
    static const sample samples[] = {
        {'a', 0xE0062},
        {0x1F3F4, 0xE0072, 0xE006D, 0xE0020, 0xE002A, 0xE007F}, /* no region's code */
        {0x1F3F4, 0xE0061, 0xE0061, 0xE0061, 0xE0061, 0xE0061, 0xE0061, 0xE0061, 0xE007F},
        {0x1B, '[', '8', 'm'},
        {0x5E9, 0x202E, 'e', 'x', 'e'},
        {'a', 0x2067, 'b', 0x2069},
        {0x1F600, 0xFE00, 0xFE01, 0xE0100, 0xE0155, 0xE0120},
        {0x1F600, 0x200D, 0x200C, 0x200D, 0x200D, 0x200C},
    };
    struct buffer text = {0};

    (void)state;
    expect_grade(samples, COUNT_OF(samples), CONCEALMENT_STRONG);

    for (int letter = 0; letter < 20; letter++) {
        buffer_add_byte(&text, 'a');
        utf8_add(&text, 0x200B);
    }
    assert_int_equal(concealment_find(buffer_bytes(&text)).grade, CONCEALMENT_STRONG);
    assert_int_equal(concealment_find(buffer_bytes(&text)).count, 20);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_writing_needs_is_not_hidden),
        cmocka_unit_test(a_stray_character_is_faint),
        cmocka_unit_test(what_can_carry_or_reorder_text_is_strong),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
