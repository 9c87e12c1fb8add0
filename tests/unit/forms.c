/* The searcher, the reader of forms and the scrubber have to agree on where a value can hide. */
#include "../support/unit.h"

#include "base/ascii.h"
#include "base/encoding.h"
#include "base/searcher.h"
#include "base/unescape.h"
#include "capture/run/scrubber.h"

enum {
    ROUNDS = 1500,
};

/* Searching */

struct found {
    size_t count;
    struct searcher_match longest;
};

static void take_match(void *owner, const struct searcher_match *match)
{
    struct found *found = owner;

    if (!found->count++ || match->size > found->longest.size)
        found->longest = *match;
}

static struct found search(struct searcher *searcher, struct bytes text)
{
    struct found found = {0};
    bool is_found = searcher_find(searcher, text, take_match, &found);

    assert_int_equal(is_found, searcher_find(searcher, text, NULL, NULL));
    return found;
}

struct wanted {
    struct bytes value;
    const char *encoding; /* of the first reading that holds it */
};

static void take_reading(void *owner, struct bytes reading, const char *encoding)
{
    struct wanted *wanted = owner;

    if (!wanted->encoding && bytes_find(reading, wanted->value))
        wanted->encoding = encoding;
}

static const char *encoding_of(struct bytes value, struct bytes text)
{
    struct form_reader *reader = form_reader_new();
    struct wanted wanted = {value, NULL};

    form_reader_read(reader, text, take_reading, &wanted);
    form_reader_free(reader);
    return wanted.encoding;
}

/* Made with Python's base64, most with other bytes around the value. */
static void each_form_is_found_in_both_directions(void **state)
{
    static const char *const samples[][2] = {
        {"plain", "a=hunter2-Xq9?>~z;"},
        {"base32", "MFRGQ5LOORSXEMRNLBYTSPZ6PZ5GG==="},
        {"base64", "eGVYbG9kVzUwWlhJeUxWaHhPVDgrZm5vPQ=="},
        {"base64", "dTpodW50ZXIyLVhxOT8-fno="},
        {"hex", "61485675644756794d69315963546b2f506e3536"},
        {"hex", "68:75:6e:74:65:72:32:2d:58:71:39:3f:3e:7e:7a"},
    };
    struct bytes value = BYTES("hunter2-Xq9?>~z");
    struct searcher searcher = {0};

    searcher_add(&searcher, value, state);
    for (size_t row = 0; row < COUNT_OF(samples); row++) {
        struct found found = search(&searcher, bytes_of(samples[row][1]));

        assert_ptr_equal(found.longest.value, state);
        assert_int_equal(found.longest.size, found.longest.whole_size);
        assert_string_equal(encoding_of(value, bytes_of(samples[row][1])), samples[row][0]);
    }

    assert_int_equal(search(&searcher, BYTES("hunter2-Xq9?>~y and hunter2.-Xq9?>~z")).count, 0);
    searcher_free(&searcher);
}

static void escapes_are_read_and_only_a_url_names_the_encoding(void **state)
{
    struct bytes value = BYTES("a&b \"é\"");

    (void)state;
    assert_string_equal(encoding_of(value, BYTES("a\\u0026b \\\"\\u00e9\\\"")), "plain");
    assert_string_equal(encoding_of(value, BYTES("a&b \\\"\\303\\251\\\"")), "plain");
    assert_string_equal(encoding_of(value, BYTES("b'a&b \"\\xc3\\xa9\"'")), "plain");
    assert_string_equal(encoding_of(value, BYTES("a&amp;b &quot;é&quot;")), "plain");
    assert_string_equal(encoding_of(value, BYTES("a%26b+%22%c3%a9%22")), "url");
    assert_string_equal(encoding_of(value, BYTES("a%2526b%2520%2522%25C3%25A9%2522")), "url");
}

static void a_part_says_where_it_lies_in_the_value(void **state)
{
    struct searcher searcher = {0};

    searcher_add(&searcher, BYTES("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJ"), state);

    struct found found = search(&searcher, BYTES("<56789ABCDEFGHIJKLMNOPQRSTUVWXYZ>"));

    assert_int_equal(found.count, 1);
    assert_bytes(found.longest.text, "56789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    assert_int_equal(found.longest.offset, 5);
    searcher_free(&searcher);
}

static void values_that_begin_alike_are_each_found_whole(void **state)
{
    struct searcher searcher = {0};
    struct buffer value = {0};

    for (int pass = 0; pass < 2; pass++) {
        for (int number = 10; number < 30; number++) {
            buffer_clear(&value);
            buffer_printf(&value, "one-issuers-long-common-prefix-of-keys-%d", number);
            if (pass == 0)
                searcher_add(&searcher, buffer_bytes(&value), state);
            else
                assert_int_equal(search(&searcher, buffer_bytes(&value)).longest.size, value.size);
        }
    }

    buffer_free(&value);
    searcher_free(&searcher);
}

static void a_value_that_repeats_itself_is_not_found_at_every_byte(void **state)
{
    static char text[100000];
    struct searcher searcher = {0};

    memset(text, 'z', sizeof text);
    searcher_add(&searcher, (struct bytes){text, 1000}, state);
    assert_in_range(search(&searcher, (struct bytes){text, sizeof text}).count, 100, 110);
    searcher_free(&searcher);
}

/* Ways to hide a value, written without the code under test */

typedef void hider(struct buffer *out, struct bytes text, uint64_t *seed);

static void as_it_is(struct buffer *out, struct bytes text, uint64_t *seed)
{
    (void)seed;
    buffer_add(out, text);
}

/* OpenSSL's, in either alphabet, and wrapped as MIME does or not. */
static void in_base64(struct buffer *out, struct bytes text, uint64_t *seed)
{
    struct buffer digits = {0};
    bool is_for_url = chance_below(seed, 2);
    size_t width = chance_below(seed, 2) ? 76 : SIZE_MAX;

    base64_encode(&digits, text);
    for (size_t index = 0; index < digits.size; index++) {
        char digit = digits.data[index];

        buffer_add_string(out, index && index % width == 0 ? "\r\n" : "");
        buffer_add_byte(out, (char)(!is_for_url    ? digit
                                    : digit == '+' ? '-'
                                    : digit == '/' ? '_'
                                                   : digit));
    }
    buffer_free(&digits);
}

static void in_hex(struct buffer *out, struct bytes text, uint64_t *seed)
{
    const char *separator = (const char *[]){"", " ", ":"}[chance_below(seed, 3)];
    bool is_raised = chance_below(seed, 2);

    for (size_t index = 0; index < text.size; index++)
        buffer_printf(out, is_raised ? "%02X%s" : "%02x%s", (unsigned char)text.data[index],
                      separator);
}

static void in_base32(struct buffer *out, struct bytes text, uint64_t *seed)
{
    const char *alphabet = chance_below(seed, 2) ? UPPER_CASE "234567" : LOWER_CASE "234567";

    for (size_t first = 0; first < text.size * 8; first += 5) {
        unsigned digit = 0;

        for (size_t bit = first; bit < first + 5; bit++)
            digit = digit * 2 + (bit / 8 < text.size && text.data[bit / 8] & 0x80 >> bit % 8);
        buffer_add_byte(out, alphabet[digit]);
    }
}

static void in_base64_inside(struct buffer *out, struct bytes text, uint64_t *seed)
{
    struct buffer inner = {0};

    buffer_add(&inner, bytes_head(BYTES("=:"), chance_below(seed, 3)));
    base64_encode(&inner, text);
    (chance_below(seed, 2) ? in_base64 : in_hex)(out, buffer_bytes(&inner), seed);
    buffer_free(&inner);
}

/* Escapes every sign, and now and then a letter, in one of the ways that languages do. */
static void escaped(struct buffer *out, struct bytes text, uint64_t *seed)
{
    uint64_t style = chance_below(seed, 4);

    for (size_t index = 0; index < text.size; index++) {
        char byte = text.data[index];

        if (is_alphanumeric(byte) && chance_below(seed, 20))
            buffer_add_byte(out, byte);
        else if (style == 0)
            buffer_printf(out, "\\%03o", (unsigned)byte);
        else
            buffer_printf(out, "%s%02x", (const char *[]){"%", "\\u00", "\\x"}[style - 1],
                          (unsigned)byte);
    }
}

static void add_random(struct buffer *out, size_t size, const char *alphabet, uint64_t *seed)
{
    while (size--)
        buffer_add_byte(out, alphabet[chance_below(seed, strlen(alphabet))]);
}

/* Replaces `text` with the value among other bytes, in some form, under up to two escapings. */
static void hide(struct buffer *text, struct bytes value, uint64_t *seed)
{
    static hider *const encoders[] = {as_it_is, in_base64, in_hex, in_base32, in_base64_inside};
    hider *layers[] = {encoders[chance_below(seed, COUNT_OF(encoders))], escaped, escaped};

    buffer_clear(text);
    add_random(text, chance_below(seed, 70), "abc =", seed);
    buffer_add(text, value);
    add_random(text, 3 + chance_below(seed, 5), ";", seed);

    for (size_t index = 0, count = 1 + chance_below(seed, 3); index < count; index++) {
        struct buffer next = {0};

        layers[index](&next, buffer_bytes(text), seed);
        buffer_free(text);
        *text = next;
    }
}

static void make_value(struct buffer *value, uint64_t *seed)
{
    buffer_clear(value);
    add_random(value, 14 + chance_below(seed, 60), DIGITS LOWER_CASE UPPER_CASE "-_/+>?\" .", seed);
}

static void whatever_hides_a_value_both_directions_find_it(void **state)
{
    struct buffer value = {0};
    struct buffer text = {0};
    struct buffer plain = {0};
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        struct searcher searcher = {0};

        make_value(&value, &seed);
        hide(&text, buffer_bytes(&value), &seed);
        assert_non_null(encoding_of(buffer_bytes(&value), buffer_bytes(&text)));

        while (unescape_outermost(&plain, buffer_bytes(&text)))
            buffer_set(&text, buffer_bytes(&plain));
        searcher_add(&searcher, buffer_bytes(&value), state);

        struct found found = search(&searcher, buffer_bytes(&text));

        assert_true(found.count && found.longest.size == found.longest.whole_size);
        searcher_free(&searcher);
    }

    buffer_free(&value);
    buffer_free(&text);
    buffer_free(&plain);
}

/* The digits at either end are shared with other bytes, so a byte there may stay. */
static void a_scrubbed_text_reads_as_the_stand_in(void **state)
{
    struct buffer value = {0};
    struct buffer text = {0};
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct scrubber *scrubber = scrubber_new();

        make_value(&value, &seed);
        hide(&text, buffer_bytes(&value), &seed);

        struct bytes middle = {value.data + 2, value.size - 4};
        const char *stand_in = scrubber_add(scrubber, BYTES("KEY"), buffer_bytes(&value));

        assert_true(scrubber_apply(scrubber, text.data, text.size));
        assert_null(encoding_of(middle, buffer_bytes(&text)));
        assert_non_null(
            encoding_of((struct bytes){stand_in + 2, middle.size}, buffer_bytes(&text)));
        scrubber_free(scrubber);
    }

    buffer_free(&value);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_found_in_both_directions),
        cmocka_unit_test(escapes_are_read_and_only_a_url_names_the_encoding),
        cmocka_unit_test(a_part_says_where_it_lies_in_the_value),
        cmocka_unit_test(values_that_begin_alike_are_each_found_whole),
        cmocka_unit_test(a_value_that_repeats_itself_is_not_found_at_every_byte),
        cmocka_unit_test(whatever_hides_a_value_both_directions_find_it),
        cmocka_unit_test(a_scrubbed_text_reads_as_the_stand_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
