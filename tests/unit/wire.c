#include "../support/unit.h"
#include "json/canonical.h"
#include "json/document.h"
#include "json/payload.h"
#include "json/plain.h"

static struct wire_scanner scanner;

static const struct wire *parse(const char *text)
{
    const struct wire *value = wire_parse(&scanner, bytes_of(text));

    assert_non_null(value);
    return value;
}

static void assert_canonical(const char *text, const char *wanted)
{
    struct buffer form = {0};

    canonical_write(&form, parse(text));
    assert_bytes(buffer_bytes(&form), wanted);

    struct digest streamed = canonical_digest(scanner.values);
    struct digest whole = digest_of(buffer_bytes(&form));

    assert_string_equal(streamed.hex, whole.hex);
    buffer_free(&form);
}

static void assert_payload(const char *text, const char *wanted)
{
    struct buffer scratch = {0};

    assert_bytes(payload_text(parse(text), &scratch), wanted);
    buffer_free(&scratch);
}

static void add_random_value(struct buffer *out, uint64_t *seed, int depth)
{
    static const char *const scalars[] = {
        "true",
        "false",
        "null",
        "0",
        "-12",
        "3.25e-7",
        "1E3",
        "\"\"",
        "\"a\\\\\\\"b\\/\"",
        "\"caf\xc3\xa9\\u00e9\\ud83d\\ude00\"",
        "\"a string that is long enough to fill two blocks\\n\\t\\\\\\\\ of the vector loop\\b\"",
    };
    uint64_t kind = chance_below(seed, depth > 4 ? 1 : 3);

    if (kind == 0) {
        buffer_add_string(out, scalars[chance_below(seed, COUNT_OF(scalars))]);
        return;
    }

    buffer_add_byte(out, kind == 1 ? '[' : '{');
    for (uint64_t left = chance_below(seed, 4); left; left--) {
        if (kind == 2)
            buffer_printf(out, " \"k%d\" :", (int)chance_below(seed, 9));
        add_random_value(out, seed, depth + 1);
        buffer_add_string(out, left > 1 ? ",\n" : " ");
    }
    buffer_add_byte(out, kind == 1 ? ']' : '}');
}

static void the_scanner_agrees_with_jansson(void **state)
{
    static const char noise[] = "\"\\{}[],:e-.0 x";
    const unsigned lax = WIRE_INVALID_TEXT | WIRE_LONE_SURROGATE;
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        struct buffer text = {0};

        add_random_value(&text, &seed, 0);
        if (round % 2)
            text.data[chance_below(&seed, text.size)] =
                noise[chance_below(&seed, sizeof noise - 1)];

        json_t *expected = json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        const struct wire *value = wire_parse(&scanner, buffer_bytes(&text));
        json_t *tree = tree_from_wire(value);

        if (expected ? !json_equal(expected, tree) : value && !(value->traits & lax))
            fail_msg("they disagree on %s", buffer_string(&text));

        json_decref(tree);
        json_decref(expected);
        buffer_free(&text);
    }
}

static void every_vector_path_gives_the_portable_answer(void **state)
{
    static const char alphabet[] = "aaaaaaaaaaaaaaaaaaaaaaaannnnnnnrrrttt\\\\\\\\\\\\\\\\\\\\\\\\";
    static const char rare[] = "\"\x7f\x1f\x80 u";
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 50000; round++) {
        char text[200];
        size_t size = chance_below(&seed, sizeof text);
        const char *first_stop = NULL;
        bool first_escaped = false;

        for (size_t index = 0; index < size; index++) {
            const char *pool = index && text[index - 1] == '\\' ? alphabet + 24 : alphabet;

            pool = chance_below(&seed, 100) ? pool : rare;
            text[index] = pool[chance_below(&seed, strlen(pool))];
        }

        for (plain_skipper *const *skipper = plain_skippers(); *skipper; skipper++) {
            bool escaped = false;
            const char *stop = (*skipper)(text, text + size, &escaped);

            assert_true(!first_stop || (stop == first_stop && escaped == first_escaped));
            first_stop = stop;
            first_escaped = escaped;
        }
    }
}

static void every_prefix_of_a_value_is_cut_and_not_malformed(void **state)
{
    struct bytes text =
        BYTES("{\"a\": [true, -1.5e+3, NaN, -Infinity, \"\\u00e9\\n\xc3\xa9\"], \"b\": {}}");
    size_t stop;

    (void)state;
    for (size_t size = 0; size < text.size; size++)
        assert_int_equal(wire_scan(&scanner, bytes_head(text, size), &stop), WIRE_CUT);
    assert_int_equal(wire_scan(&scanner, BYTES("\"cut\n\""), &stop), WIRE_MALFORMED);
}

static void nesting_has_a_limit(void **state)
{
    char text[2 * WIRE_DEPTH_LIMIT + 2];
    size_t stop;

    (void)state;
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    assert_int_equal(wire_scan(&scanner, (struct bytes){text, sizeof text}, &stop),
                     WIRE_PAST_LIMIT);
    assert_int_equal(wire_scan(&scanner, (struct bytes){text + 1, sizeof text - 2}, &stop),
                     WIRE_OK);
}

/* The expected spellings are those of JavaScript's String(number). */
static void numbers_are_spelt_as_in_ecmascript(void **state)
{
    (void)state;
    assert_canonical("[-0,-0.0,1.0,42.50,1E3,0.000001,0.0000001,1e21,1e20,5e-324,1e-999]",
                     "[0,0,1,42.5,1000,0.000001,1e-7,1e+21,100000000000000000000,5e-324,0]");
    assert_canonical(
        "[1.7976931348623157e308,0.30000000000000004,5.684341886080802e-14,-333333333.33333329]",
        "[1.7976931348623157e+308,0.30000000000000004,5.684341886080802e-14,-333333333.3333333]");
    assert_canonical("[9007199254740992,1000000000000000000000]", "[9007199254740992,1e+21]");
}

static void the_form_keeps_different_values_apart(void **state)
{
    (void)state;
    assert_canonical("[9007199254740993,18446744073709551616,NaN,1e999]",
                     "[9007199254740993,18446744073709551616,NaN,1e999]");
    assert_canonical("\"\\uD83D\\u0041\\/\\u001F\\u000a\xe9\"", "\"\\ud83dA/\\u001f\\n\xe9\"");
    assert_canonical("{\"b\":2,\"a\":1,\"\\u0062\":1,\"\":0}", "{\"\":0,\"a\":1,\"b\":2,\"b\":1}");
}

static void keys_sort_by_utf16_units(void **state)
{
    struct buffer text = {0}, wanted = {0};

    (void)state;
    assert_canonical("{\"\\ufb33\":1,\"\\ud83d\\ude00\":2}",
                     "{\"\xf0\x9f\x98\x80\":2,\"\xef\xac\xb3\":1}");

    for (int index = 0; index < 900; index++) {
        buffer_printf(&text, "%c\"%d\":0", index ? ',' : '{', 100 + index * 7 % 900);
        buffer_printf(&wanted, "%c\"%d\":0", index ? ',' : '{', 100 + index);
    }
    buffer_add_byte(&text, '}');
    buffer_add_byte(&wanted, '}');
    assert_canonical(buffer_string(&text), buffer_string(&wanted));
    assert_null(canonical_find_duplicate(scanner.values));

    buffer_free(&text);
    buffer_free(&wanted);
}

static void of_equal_keys_the_last_counts_and_the_repeat_is_found(void **state)
{
    const struct wire *value = parse("[{\"id\":1,\"\\u0069d\":2}]");

    (void)state;
    assert_bytes(wire_source(wire_get(value + 1, "id")), "2");
    assert_bytes(wire_source(canonical_find_duplicate(value)), "\"\\u0069d\"");
}

static void payloads_are_strict_json(void **state)
{
    (void)state;
    assert_payload(
        "{ \"b\": [NaN, 9007199254740993, 1.50], \"a\": \"\\u00e9\\ud83d\xff\xc2\x9b\" }",
        "{\"b\":[\"NaN\",\"9007199254740993\",1.50],\"a\":"
        "\"\xc3\xa9\xef\xbf\xbd\xef\xbf\xbd\\u009b\"}");
}

/* head -c 54 /dev/zero | sha256sum */
static void base64_blocks_become_their_size_and_digest(void **state)
{
#define ZEROS "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
    (void)state;
    assert_payload("{\"uri\":\"u\",\"blob\":\"" ZEROS "\"}",
                   "{\"uri\":\"u\",\"blob\":{\"type\":\"base64\",\"size\":54,\"digest\":"
                   "\"ea659cdc838619b3767c057fdf8e6d99fde2680c5d8517eb06761c0878d40c40\"}}");
    assert_payload("{\"type\":\"image\",\"data\":\"" ZEROS "!\"}",
                   "{\"type\":\"image\",\"data\":\"" ZEROS "!\"}");
}

static void a_mistake_in_a_document_has_its_line(void **state)
{
    static const struct document_key keys[] = {
        {"name", DOCUMENT_STRING | DOCUMENT_REQUIRED},
        {"hosts", DOCUMENT_STRINGS | DOCUMENT_NULL},
        {0},
    };
    static const char *const names[] = {"one", "two", NULL};
    static const char *const cases[][2] = {
        {"\xef\xbb\xbf{\r\n\"name\": \"one\"}\r\n", ""},
        {"{\"name\": \"one\",\n\"host\": []}",
         "f:2: unknown key \"host\"; the nearest valid key is \"hosts\""},
        {"{\"name\": \"one\",\n\n\"hosts\": [1]}",
         "f:3: \"hosts\" must be an array of strings or null"},
        {"\n{}", "f:2: \"name\" is missing"},
        {"{\"name\": \"tow\"}",
         "f:1: \"name\" cannot be \"tow\"; the nearest valid value is \"two\""},
        {"[]", "f:1: an object is expected here"},
        {"{\"a\": 1,\n\"a\": 2}", "f:2: the key \"a\" appears twice"},
        {"{\n// why\n}", "f:2: JSON has no comments"},
        {"{\"a\": 1,\n}", "f:2: not valid JSON; is there a comma before the closing bracket?"},
        {"{}\n{}", "f:2: text follows the JSON value"},
        {"{", "f:1: the file ends before the JSON is complete"},
        {"\xff\xfe{", "f:1: this is UTF-16; save it as UTF-8"},
        {"[\n\"caf\xe9\"]", "f:2: this text is not UTF-8, or has a control character"},
    };

    (void)state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        struct error error = {0};
        struct document *document = document_parse("f", bytes_of(cases[index][0]), &error);

        if (document && document_check(document, document_root(document), keys, &error))
            document_check_choice(document, document_root(document), "name", names, &error);
        assert_string_equal(error.message, cases[index][1]);
        document_free(document);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scanner_agrees_with_jansson),
        cmocka_unit_test(every_vector_path_gives_the_portable_answer),
        cmocka_unit_test(every_prefix_of_a_value_is_cut_and_not_malformed),
        cmocka_unit_test(nesting_has_a_limit),
        cmocka_unit_test(numbers_are_spelt_as_in_ecmascript),
        cmocka_unit_test(the_form_keeps_different_values_apart),
        cmocka_unit_test(keys_sort_by_utf16_units),
        cmocka_unit_test(of_equal_keys_the_last_counts_and_the_repeat_is_found),
        cmocka_unit_test(payloads_are_strict_json),
        cmocka_unit_test(base64_blocks_become_their_size_and_digest),
        cmocka_unit_test(a_mistake_in_a_document_has_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
