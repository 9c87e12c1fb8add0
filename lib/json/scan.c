/* The scanner itself. wire.c reads what it leaves. */
#include "base/digest.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "json/plain.h"
#include "json/wire.h"

enum {
    LONG_STRING_SIZE = 64,
    SHORT_INTEGER_DIGITS = 15,
};

struct scan {
    struct wire_scanner *scanner;
    const char *next;
    const char *end;
    plain_skipper *skip_plain;
    enum wire_status status;
    unsigned depth;
};

struct literal {
    const char *spelling;
    enum wire_type type;
    uint16_t traits;
};

static const struct literal literals[] = {
    {"true", WIRE_TRUE, 0},
    {"false", WIRE_FALSE, 0},
    {"null", WIRE_NULL, 0},
    {"NaN", WIRE_NUMBER, WIRE_NOT_FINITE | WIRE_LONG_NUMBER},
    {"Infinity", WIRE_NUMBER, WIRE_NOT_FINITE | WIRE_LONG_NUMBER},
    {"-Infinity", WIRE_NUMBER, WIRE_NOT_FINITE | WIRE_LONG_NUMBER},
};

/* Each scan_ function returns the traits of what it took, and sets `status` if it could not. */
static unsigned scan_value(struct scan *scan);

static unsigned stop_here(struct scan *scan)
{
    scan->status = scan->next < scan->end ? WIRE_MALFORMED : WIRE_CUT;
    return 0;
}

static inline bool take(struct scan *scan, char byte)
{
    if (scan->next == scan->end || *scan->next != byte)
        return false;

    scan->next++;
    return true;
}

static inline unsigned scan_space(struct scan *scan)
{
    unsigned traits = 0;

    for (; scan->next < scan->end && wire_is_space(*scan->next); scan->next++)
        traits = WIRE_SPACED;
    return traits;
}

static inline unsigned add_value(struct scan *scan, enum wire_type type, const char *start,
                                 unsigned traits)
{
    struct wire_scanner *scanner = scan->scanner;

    if (scanner->count == scanner->capacity) {
        if (scanner->count >= WIRE_VALUE_LIMIT) {
            scan->status = WIRE_PAST_LIMIT;
            return 0;
        }
        scanner->values = memory_grow(scanner->values, scanner->count, &scanner->capacity,
                                      sizeof *scanner->values);
    }

    scanner->values[scanner->count++] = (struct wire){
        start, (uint32_t)(scan->next - start), 1, 0, (uint16_t)traits, (uint8_t)type,
    };
    return traits;
}

static unsigned scan_escape(struct scan *scan)
{
    struct bytes rest = bytes_between(scan->next++, scan->end);

    if (take(scan, 'b') || take(scan, 'f'))
        return WIRE_ESCAPED;
    if (take(scan, '/'))
        return WIRE_ESCAPED | WIRE_RESPELT;
    if (!take(scan, 'u'))
        return stop_here(scan);

    for (int digits = 0; digits < 4; digits++, scan->next++) {
        if (scan->next == scan->end || hex_digit_value(*scan->next) < 0)
            return stop_here(scan);
    }

    bool lone = wire_is_surrogate(wire_take_character(&rest));

    scan->next = rest.data;
    return WIRE_ESCAPED | WIRE_RESPELT | (lone ? WIRE_LONE_SURROGATE : 0);
}

/* Takes characters that are not printable ASCII, as long as they last. */
static unsigned scan_unusual(struct scan *scan)
{
    struct bytes rest = bytes_between(scan->next, scan->end);
    unsigned traits = WIRE_NOT_ASCII;

    /* A line that was cut inside a string must not swallow the next one. */
    if (*scan->next == '\n')
        return stop_here(scan);

    do {
        int32_t code_point = utf8_take(&rest);

        if (code_point < ' ')
            traits |= WIRE_INVALID_TEXT;
        else if (utf8_is_invisible(code_point))
            traits |= WIRE_INVISIBLE;
    } while (rest.size && (unsigned char)rest.data[0] >= 0x80);

    scan->next = rest.data;
    return traits;
}

static unsigned scan_any_string(struct scan *scan)
{
    const char *start = scan->next++;
    unsigned traits = 0;
    bool escaped = false;

    for (;;) {
        scan->next = scan->skip_plain(scan->next, scan->end, &escaped);
        if (take(scan, '"'))
            break;
        if (scan->next == scan->end)
            return stop_here(scan);

        traits |= *scan->next == '\\' ? scan_escape(scan) : scan_unusual(scan);
        if (scan->status != WIRE_OK)
            return 0;
    }

    if (escaped)
        traits |= WIRE_ESCAPED;
    if (scan->next - start > LONG_STRING_SIZE)
        traits |= WIRE_LONG_STRING;
    return add_value(scan, WIRE_STRING, start, traits);
}

static inline unsigned scan_string(struct scan *scan)
{
    const char *start = scan->next;
    const char *closing = plain_short_end(start + 1, scan->end);

    if (!closing)
        return scan_any_string(scan);

    scan->next = closing + 1;
    return add_value(scan, WIRE_STRING, start, 0);
}

static unsigned scan_literal(struct scan *scan)
{
    struct bytes rest = bytes_between(scan->next, scan->end);

    for (size_t index = 0; index < COUNT_OF(literals); index++) {
        const struct literal *literal = &literals[index];

        if (literal->spelling[0] != rest.data[0])
            continue;

        struct bytes spelling = bytes_of(literal->spelling);
        struct bytes found = bytes_head(rest, spelling.size);

        if (!bytes_equal(found, bytes_head(spelling, found.size)))
            break;

        scan->next += found.size;
        if (found.size == spelling.size)
            return add_value(scan, literal->type, rest.data, literal->traits);
    }
    return stop_here(scan);
}

static inline bool take_digits(struct scan *scan)
{
    const char *start = scan->next;

    while (scan->next < scan->end && *scan->next >= '0' && *scan->next <= '9')
        scan->next++;
    return scan->next > start;
}

static unsigned scan_number(struct scan *scan)
{
    const char *start = scan->next;
    bool negative = take(scan, '-');
    bool zero = take(scan, '0');

    if (!zero && !take_digits(scan)) {
        scan->next = start;
        return scan_literal(scan);
    }

    bool is_long = (negative && zero) || scan->next - start > SHORT_INTEGER_DIGITS;

    if (take(scan, '.')) {
        is_long = true;
        if (!take_digits(scan))
            return stop_here(scan);
    }
    if (take(scan, 'e') || take(scan, 'E')) {
        is_long = true;
        if (!take(scan, '+'))
            take(scan, '-');
        if (!take_digits(scan))
            return stop_here(scan);
    }
    return add_value(scan, WIRE_NUMBER, start, is_long ? WIRE_LONG_NUMBER : 0);
}

/* Without escapes, equal keys share their size and their ends. `seen` has a bit for each mix. */
static inline unsigned note_key(const char *start, const char *end, uint64_t *seen)
{
    size_t mix = (size_t)(end - start) * 37 + (unsigned char)start[1] * 5U + (unsigned char)end[-2];
    uint64_t before = *seen;

    *seen |= UINT64_C(1) << mix % 64;
    return *seen == before ? WIRE_SIMILAR_KEYS : 0;
}

static inline unsigned scan_member(struct scan *scan, uint64_t *keys)
{
    if (scan->next == scan->end || *scan->next != '"')
        return stop_here(scan);

    const char *key = scan->next;
    unsigned traits = scan_string(scan);

    if (scan->status != WIRE_OK)
        return 0;
    traits |= traits & WIRE_ESCAPED ? WIRE_SIMILAR_KEYS : note_key(key, scan->next, keys);

    traits |= scan_space(scan);
    if (!take(scan, ':'))
        return stop_here(scan);

    traits |= scan_space(scan);
    return traits | scan_value(scan);
}

static unsigned scan_container(struct scan *scan, enum wire_type type, char closer)
{
    size_t index = scan->scanner->count;
    uint32_t count = 0;
    uint64_t keys = 0;

    add_value(scan, type, scan->next, 0);
    scan->next++;
    if (++scan->depth > WIRE_DEPTH_LIMIT)
        scan->status = WIRE_PAST_LIMIT;

    unsigned traits = scan_space(scan);

    for (; scan->status == WIRE_OK && !take(scan, closer); count++) {
        if (count && !take(scan, ','))
            return stop_here(scan);

        traits |= scan_space(scan);
        traits |= type == WIRE_OBJECT ? scan_member(scan, &keys) : scan_value(scan);
        if (scan->status == WIRE_OK)
            traits |= scan_space(scan);
    }
    if (scan->status != WIRE_OK)
        return 0;

    struct wire *container = &scan->scanner->values[index];

    container->size = (uint32_t)(scan->next - container->data);
    container->extent = (uint32_t)(scan->scanner->count - index);
    container->count = count;
    container->traits = (uint16_t)traits;
    scan->depth--;
    return traits;
}

static unsigned scan_value(struct scan *scan)
{
    if (scan->next == scan->end)
        return stop_here(scan);

    switch (*scan->next) {
    case '"':
        return scan_string(scan);
    case '{':
        return scan_container(scan, WIRE_OBJECT, '}');
    case '[':
        return scan_container(scan, WIRE_ARRAY, ']');
    default:
        return scan_number(scan);
    }
}

enum wire_status wire_scan(struct wire_scanner *scanner, struct bytes text, size_t *stop)
{
    struct bytes allowed = text.data ? bytes_head(text, WIRE_SIZE_LIMIT) : BYTES("");
    struct scan scan = {
        .scanner = scanner,
        .next = allowed.data,
        .end = bytes_end(allowed),
        .skip_plain = plain_skippers()[0],
    };

    scanner->count = 0;
    scan_space(&scan);
    scan_value(&scan);

    *stop = (size_t)(scan.next - allowed.data);
    return scan.status == WIRE_CUT && allowed.size < text.size ? WIRE_PAST_LIMIT : scan.status;
}

const struct wire *wire_parse(struct wire_scanner *scanner, struct bytes text)
{
    size_t stop;

    if (!text.size || wire_scan(scanner, text, &stop) != WIRE_OK ||
        bytes_trim(bytes_from(text, stop)).size)
        return NULL;
    return scanner->values;
}

void wire_scanner_free(struct wire_scanner *scanner)
{
    free(scanner->values);
    *scanner = (struct wire_scanner){0};
}
