#include "../support/unit.h"
#include "base/arena.h"
#include "base/digest.h"
#include "base/escape.h"
#include "base/moment.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/spelling.h"
#include "base/table.h"
#include "base/terminal.h"
#include "base/url.h"
#include "base/utf8.h"

static void assert_written(void (*write)(struct buffer *, struct bytes), const char *text,
                           const char *wanted)
{
    struct buffer out = {0};

    write(&out, bytes_of(text));
    assert_bytes(buffer_bytes(&out), wanted);
    buffer_free(&out);
}

static void integers_that_overflow_are_refused(void **state)
{
    int64_t number = 7;

    (void)state;
    assert_false(bytes_to_integer(BYTES("9223372036854775808"), &number));
    assert_false(bytes_to_integer(BYTES("12x"), &number));
    assert_false(bytes_to_integer(BYTES("-"), &number));
    assert_false(bytes_to_integer(BYTES_ABSENT, &number));
    assert_int_equal(number, 7);
    assert_true(bytes_to_integer(BYTES("-9223372036854775807"), &number));
    assert_true(number == -INT64_MAX);
}

static void a_table_keeps_its_order_through_growth_and_removal(void **state)
{
    struct table table = {0};
    int64_t expected = 3;

    (void)state;
    for (int64_t key = 0; key < 1000; key++)
        table_put(&table, TABLE_KEY(key))->value = &table;
    for (int64_t key = 0; key < 1000; key += 2)
        assert_ptr_equal(table_remove(&table, table_find(&table, TABLE_KEY(key))), &table);
    table_touch(&table, table.oldest);

    assert_int_equal(table.count, 500);
    TABLE_EACH (entry, &table) {
        assert_memory_equal(entry->key.data, &expected, sizeof expected);
        expected = (expected + 2) % 1000;
    }
    assert_null(table_get(&table, BYTES("absent")));
    table_free(&table, NULL);
}

static void an_arena_keeps_what_it_gave_as_it_grows(void **state)
{
    struct arena arena = {0};
    struct bytes first = arena_printf(&arena, "%s-%d", "first", 1);

    (void)state;
    for (size_t size = 1; size < 4 << 20; size *= 3)
        assert_int_equal((uintptr_t)arena_new(&arena, size) % 16, 0);
    assert_bytes(first, "first-1");
    assert_null(arena_copy(&arena, BYTES_ABSENT).data);
    arena_reset(&arena);
    assert_string_equal(arena_copy(&arena, BYTES("again")).data, "again");
    arena_free(&arena);
}

/* The vectors of FIPS 180-2 and RFC 4648. */
static void digests_and_encodings_match_their_standards(void **state)
{
    struct buffer out = {0};
    struct digest digest = digest_of(BYTES("abc"));

    (void)state;
    assert_string_equal(digest.hex,
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_written(base64_encode, "fooba", "Zm9vYmE=");
    assert_written(hex_encode, "foobar", "666f6f626172");
    assert_written(url_escape, "a-._~ /é", "a-._~%20%2F%C3%A9");

    assert_true(base64_decode(&out, BYTES("Zm9vYg==")));
    assert_false(base64_decode(&out, BYTES("Zm=vYg==")));
    assert_false(base64_decode(&out, BYTES("Zm9")));
    assert_false(base64_decode(&out, BYTES("Zm9!")));
    assert_bytes(buffer_bytes(&out), "foob");
    buffer_free(&out);
}

static void recorded_text_stays_text(void **state)
{
    struct buffer out = {0};

    (void)state;
    assert_written(escape_terminal, "a\033[2J\n\xff\xc2\x9b\xf3\xa0\x80\x81 caf\xc3\xa9",
                   "a\\x1b[2J\\n\\xff\\u009b\\U000e0001 caf\xc3\xa9");
    assert_written(escape_terminal, "a##[group]b", "a\\x23#[group]b");
    assert_written(escape_shell, "a/b.txt", "a/b.txt");
    assert_written(escape_shell, "", "''");
    assert_written(escape_shell, "it's $(x)\n", "'it'\\''s $(x)'$'\\x0a'''");
    assert_written(escape_json, "long enough \"\\\t\x7f\xff\xf3\xa0\x80\x81",
                   "\"long enough \\\"\\\\\\t\\u007f\xef\xbf\xbd\\udb40\\udc01\"");

    terminal_add(&out, true, STYLE_GREEN, BYTES("\033"));
    terminal_add(&out, false, STYLE_GREEN, BYTES("b"));
    assert_bytes(buffer_bytes(&out), "\033[32m\\x1b\033[0mb");
    buffer_free(&out);
}

static void invalid_utf8_is_taken_a_byte_at_a_time(void **state)
{
    static const char *const invalid[] = {
        "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
        "\xe2\x82", "\xe2\x28\xa1", "\xf8"};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(invalid); index++) {
        struct bytes rest = bytes_of(invalid[index]);

        assert_int_equal(utf8_take(&rest), UTF8_INVALID);
        assert_ptr_equal(rest.data, invalid[index] + 1);
    }
    assert_bytes(utf8_head(BYTES("a\xe2\x82\xac"), 3), "a");
    assert_int_equal(utf8_width(BYTES("e\xcc\x81\xe6\xbc\xa2")), 3);
}

static void paths_resolve_and_match_by_component(void **state)
{
    static const char *const cases[][3] = {
        {"/a/b", "../c/./d//e/", "/a/c/d/e"},
        {"/a", "/../../x", "/x"},
        {"/a", "..", "/"},
        {"$PROJECT", "a/../../../b", "$PROJECT/../../b"},
        {"", "a/b/..", "a"},
    };
    struct buffer out = {0};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        path_resolve(&out, bytes_of(cases[index][0]), bytes_of(cases[index][1]));
        assert_bytes(buffer_bytes(&out), cases[index][2]);
    }
    buffer_free(&out);

    assert_true(path_is_within(BYTES("/a/project/x"), BYTES("/a/project")));
    assert_true(path_is_within(BYTES("/a"), BYTES("/")));
    assert_false(path_is_within(BYTES("/a/project-backup"), BYTES("/a/project")));
    assert_false(path_is_within(BYTES("/a"), BYTES("")));
    assert_bytes(path_parent(BYTES("/a")), "/");
}

/* date -u -d 2026-09-21T14:13:20 +%s prints 1790000000. */
static void times_are_read_in_the_usual_spellings(void **state)
{
    static const struct {
        const char *text;
        int64_t milliseconds;
        int32_t tick;
        enum clock_kind clock;
    } cases[] = {
        {"2026-09-21T14:13:20.250Z", 250, 1000000, CLOCK_KIND_EPOCH},
        {"2026-09-21T16:13:20+02:00", 0, 1000000000, CLOCK_KIND_EPOCH},
        {"2026/09/21 08:43:20,5 -0530", 500, 100000000, CLOCK_KIND_EPOCH},
        {"2026-09-21 14:13:20.2500000001", 250, 1, CLOCK_KIND_LOCAL},
        {"2026-09-21T14:13:20z", 0, 1000000000, CLOCK_KIND_EPOCH},
        {"2026-09-21 14:13:20 UTC", 0, 1000000000, CLOCK_KIND_EPOCH},
        {"2026-09-21T16:13:20+02", 0, 1000000000, CLOCK_KIND_EPOCH},
        {"1790000000.25", 250, 10000000, CLOCK_KIND_EPOCH},
        {"1790000000250", 250, 1000000, CLOCK_KIND_EPOCH},
        {"1790000000250000000", 250, 1, CLOCK_KIND_EPOCH},
    };
    struct moment moment;

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_true(moment_parse(bytes_of(cases[index].text), &moment));
        assert_int_equal(moment.nanoseconds, (1790000000000 + cases[index].milliseconds) * 1000000);
        assert_int_equal(moment.tick, cases[index].tick);
        assert_int_equal(moment.clock, cases[index].clock);
    }

    assert_false(moment_parse(BYTES("2026-13-21T14:13:20Z"), &moment));
    assert_false(moment_parse(BYTES("1969-01-01T00:00:00Z"), &moment));
    assert_false(moment_parse(BYTES("9100000000000000000"), &moment));
    assert_int_equal(moment_shift(moment, INT64_MAX).clock, CLOCK_KIND_NONE);
}

static void integers_are_spelt_as_printf_spells_them(void **state)
{
    const int64_t numbers[] = {0, 7, 10, 99, 100, 105, 1000, -1, -10, INT64_MAX, INT64_MIN};

    (void)state;
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        char room[INTEGER_SIZE];
        char wanted[32];

        snprintf(wanted, sizeof wanted, "%lld", (long long)numbers[index]);
        assert_bytes(integer_spell(room, numbers[index]), wanted);
    }
}

static void plain_text_ends_at_its_first_special_byte_wherever_that_is(void **state)
{
    char text[50];

    (void)state;
    for (size_t size = 0; size <= sizeof text; size++) {
        for (size_t place = 0; place < sizeof text; place++) {
            memset(text, place % 2 ? ' ' : '~', sizeof text);
            text[place] = "\"\\\x1f\x7f\x80\xff"[(size + place) % 6];
            assert_int_equal(escape_json_plain_prefix((struct bytes){text, size}),
                             place < size ? place : size);
        }
    }
}

static void a_pattern_that_explodes_gives_up(void **state)
{
    struct error error = {0};
    struct pattern *pattern = pattern_new(BYTES("^(x)?(a+)+$"), PATTERN_UTF8, &error);

    (void)state;
    assert_int_equal(
        pattern_search(pattern, BYTES("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"), 0),
        PATTERN_GAVE_UP);
    assert_int_equal(pattern_search(pattern, BYTES("b"), 0), PATTERN_NO_MATCH);
    assert_int_equal(pattern_search(pattern, BYTES("aa"), 0), PATTERN_MATCH);
    assert_null(pattern_group(pattern, 1).data);
    assert_bytes(pattern_group(pattern, 2), "aa");
    pattern_free(pattern);

    assert_null(pattern_new(BYTES("a("), 0, &error));
    assert_non_null(strstr(error.message, "offset 2"));
}

static void the_nearest_word_is_found(void **state)
{
    static const char *const choices[] = {"hosts", "project", "policy", NULL};

    (void)state;
    assert_string_equal(spelling_nearest(BYTES("Porject"), choices), "project");
    assert_string_equal(spelling_nearest(BYTES("host"), choices), "hosts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_that_overflow_are_refused),
        cmocka_unit_test(a_table_keeps_its_order_through_growth_and_removal),
        cmocka_unit_test(an_arena_keeps_what_it_gave_as_it_grows),
        cmocka_unit_test(digests_and_encodings_match_their_standards),
        cmocka_unit_test(recorded_text_stays_text),
        cmocka_unit_test(invalid_utf8_is_taken_a_byte_at_a_time),
        cmocka_unit_test(paths_resolve_and_match_by_component),
        cmocka_unit_test(times_are_read_in_the_usual_spellings),
        cmocka_unit_test(integers_are_spelt_as_printf_spells_them),
        cmocka_unit_test(plain_text_ends_at_its_first_special_byte_wherever_that_is),
        cmocka_unit_test(a_pattern_that_explodes_gives_up),
        cmocka_unit_test(the_nearest_word_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
