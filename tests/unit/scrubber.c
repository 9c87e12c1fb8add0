#include "../support/unit.h"

#include "capture/run/scrubber.h"

static int make_scrubber(void **state)
{
    *state = scrubber_new();
    return 0;
}

static int free_scrubber(void **state)
{
    scrubber_free(*state);
    return 0;
}

/* How many bytes of `text` the scrubber changes. */
static size_t changes(struct scrubber *scrubber, const char *text)
{
    char *copy = bytes_duplicate(bytes_of(text));
    size_t count = 0;

    scrubber_apply(scrubber, copy, strlen(text));
    for (size_t index = 0; text[index]; index++)
        count += copy[index] != text[index];

    free(copy);
    return count;
}

/* The spellings were made with Python's base64, json and urllib, and with strace. */
static void every_spelling_is_replaced(void **state)
{
    static const char *const spellings[] = {
        "open sesame/\"é\n7>>>???tail",
        "open sesame/\\\"\\303\\251\\n7>>>???tail",
        "\"open sesame/\\\"é\\n7>>>???tail\"",
        "\\\"open sesame/\\\\\\\"\\303\\251\\\\n7>>>???tail\\\"",
        "\"\\\"open sesame/\\\\\\\"é\\\\n7>>>???tail\\\"\"",
        "open%20sesame%2F%22%C3%A9%0A7%3E%3E%3E%3F%3F%3Ftail",
        "6f70656e20736573616d652f22c3a90a373e3e3e3f3f3f7461696c",
        "6F70656E20736573616D652F22C3A90A373E3E3E3F3F3F7461696C",
        "b3BlbiBzZXNhbWUvIsOpCjc+Pj4/Pz90YWlsIQ==",
        "eG9wZW4gc2VzYW1lLyLDqQo3Pj4+Pz8/dGFpbCE=",
        "eHlvcGVuIHNlc2FtZS8iw6kKNz4+Pj8/P3RhaWwh",
        "b3BlbiBzZXNhbWUvIsOpCjc-Pj4_Pz90YWlsIQ==",
        "eG9wZW4gc2VzYW1lLyLDqQo3Pj4-Pz8_dGFpbCE=",
        "eHlvcGVuIHNlc2FtZS8iw6kKNz4-Pj8_P3RhaWwh",
    };

    assert_non_null(scrubber_add(*state, BYTES("NAME"), BYTES("open sesame/\"é\n7>>>???tail")));
    for (size_t index = 0; index < COUNT_OF(spellings); index++)
        assert_in_range(changes(*state, spellings[index]), 6, SIZE_MAX);
}

/* As Go, PHP and Python's urllib.parse.quote write it, and as one line of it. */
static void a_long_piece_is_replaced_however_the_rest_is_escaped(void **state)
{
    scrubber_add(*state, BYTES("NAME"),
                 BYTES("q7Zp2Lm9Xc4Vb1&/Hh3Tt8Yy5Uu0Ii\nordinarywords.Capitalisedword"));

    assert_int_equal(changes(*state, "q7Zp2Lm9Xc4Vb1\\u0026/Hh3Tt8Yy5Uu0Ii"), 28);
    assert_int_equal(changes(*state, "q7Zp2Lm9Xc4Vb1&\\/Hh3Tt8Yy5Uu0Ii"), 28);
    assert_int_equal(changes(*state, "q7Zp2Lm9Xc4Vb1%26/Hh3Tt8Yy5Uu0Ii"), 28);
    assert_int_equal(changes(*state, "ordinarywords.Capitalisedword"), 0);
}

static void a_key_is_replaced_in_either_case_and_a_word_only_in_its_own(void **state)
{
    scrubber_add(*state, BYTES("KEY"), BYTES("q7Zp2-Lm9Xc"));
    scrubber_add(*state, BYTES("PHRASE"), BYTES("Open Sesame"));

    assert_int_equal(changes(*state, "q7zp2-lm9xc.example"), 10);
    assert_int_equal(changes(*state, "say=Open+Sesame"), 10);
    assert_int_equal(changes(*state, "open sesame"), 0);
}

static void most_of_a_key_is_replaced_and_what_keys_share_is_not(void **state)
{
    scrubber_add(*state, BYTES("KEY"), BYTES("ab1-cd2-ef3-gh4-ij5-q7Zp2Lm9Xc4Vb1Hh3Tt8Yy5Uu0Ii"));

    assert_int_equal(changes(*state, "ab1-cd2-ef3-gh4-ij5-q7Zp2Lm9Xc4Vb1..."), 29);
    assert_int_equal(changes(*state, "ab1-cd2-ef3-gh4-ij5-K8wn3Rd6Fs0Ge2Jj4Pp7Aa9Oo1Bb"), 0);
}

static void a_stand_in_keeps_the_shape_and_is_the_same_each_time(void **state)
{
    const char *stand_in = scrubber_add(*state, BYTES("NAME"), BYTES("abcdef-123456_ABCDEF"));

    assert_int_equal(strspn(stand_in, "abcdefghijklmnopqrstuvwxyz"), 6);
    assert_int_equal(strspn(stand_in + 7, "0123456789"), 6);
    assert_int_equal(stand_in[13], '_');
    assert_string_equal(scrubber_add(*state, BYTES("NAME"), BYTES("abcdef-123456_ABCDEF")),
                        stand_in);
    assert_null(scrubber_add(*state, BYTES("NAME"), BYTES("12345")));
}

static void a_secret_inside_another_keeps_its_stand_in(void **state)
{
    /* So many digits that a random choice would leave some of them as they were. */
#define MANY_DIGITS                                                                                \
    "01234567890123456789012345678901234567890123456789012345678901234567890123456789"
    const char *inner = scrubber_add(*state, BYTES("NAME"), BYTES(MANY_DIGITS));

    assert_non_null(
        strstr(scrubber_add(*state, BYTES("NAME"), BYTES("Bearer " MANY_DIGITS)), inner));
}

static void only_the_credentials_in_headers_and_urls_are_replaced(void **state)
{
    credentials_add_header(*state, BYTES("Cookie"), BYTES("a=firstcookie; b=secondcookie"));
    credentials_add_header(*state, BYTES("Content-Type"), BYTES("application/json"));
    credentials_add_url(
        *state, BYTES("https://me:longpassword@example.com/p@th?page=ordinary&token=querytoken"));

    assert_true(changes(*state, "only b=secondcookie"));
    assert_true(changes(*state, "longpassword"));
    assert_true(changes(*state, "querytoken"));
    assert_false(changes(*state, "application/json https://example.com/p@th?page=ordinary"));
}

#define WITH_SCRUBBER(test) cmocka_unit_test_setup_teardown(test, make_scrubber, free_scrubber)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRUBBER(every_spelling_is_replaced),
        WITH_SCRUBBER(a_long_piece_is_replaced_however_the_rest_is_escaped),
        WITH_SCRUBBER(a_key_is_replaced_in_either_case_and_a_word_only_in_its_own),
        WITH_SCRUBBER(most_of_a_key_is_replaced_and_what_keys_share_is_not),
        WITH_SCRUBBER(a_stand_in_keeps_the_shape_and_is_the_same_each_time),
        WITH_SCRUBBER(a_secret_inside_another_keeps_its_stand_in),
        WITH_SCRUBBER(only_the_credentials_in_headers_and_urls_are_replaced),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
