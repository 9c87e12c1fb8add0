/* The scanner takes all that jansson takes, and the canonical form of a form is itself. */
#include "json/canonical.h"
#include "json/payload.h"
#include "json/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void compare_with_jansson(struct bytes text, enum wire_status status,
                                 const struct wire *value)
{
    json_t *expected = json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    json_t *tree = tree_from_wire(value);

    /* jansson passes over a NUL after a number, and has one more negative integer. */
    if (expected && status != WIRE_PAST_LIMIT && !memchr(text.data, '\0', text.size) &&
        !bytes_contains(text, "-9223372036854775808"))
        require(json_equal(expected, tree));

    json_decref(tree);
    json_decref(expected);
}

static void check_forms(const struct wire *value)
{
    struct wire_scanner scanner = {0};
    struct buffer form = {0}, again = {0}, scratch = {0};

    canonical_write(&form, value);
    canonical_write(&again, wire_parse(&scanner, buffer_bytes(&form)));
    require(bytes_equal(buffer_bytes(&form), buffer_bytes(&again)));
    canonical_find_duplicate(value);

    const struct wire *payload = wire_parse(&scanner, payload_text(value, &scratch));

    require(!payload || !(payload->traits & (WIRE_INVALID_TEXT | WIRE_NOT_FINITE | WIRE_SPACED |
                                             WIRE_LONE_SURROGATE | WIRE_INVISIBLE)));

    buffer_free(&form);
    buffer_free(&again);
    buffer_free(&scratch);
    wire_scanner_free(&scanner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes text = {(const char *)data, size};
    struct wire_scanner scanner = {0};
    size_t stop;
    enum wire_status status = wire_scan(&scanner, text, &stop);
    const struct wire *value = wire_parse(&scanner, text);

    compare_with_jansson(text, status, value);
    if (value)
        check_forms(value);

    wire_scanner_free(&scanner);
    return 0;
}
