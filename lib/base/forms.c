#include "base/forms.h"

#include "base/ascii.h"
#include "base/memory.h"
#include "base/unescape.h"
#include "base/url.h"

enum {
    NO_DIGIT = -1,
    SEPARATOR = -2,
    ESCAPE_LAYERS = 4,
    /* In a longer text, plus signs alone are no sign of an HTML form. */
    PLUS_ONLY_LIMIT = 4096,
};

enum radix_id {
    BASE64,
    HEX,
    BASE32,
    RADIX_COUNT,
};

static const struct radix {
    const char *name;
    const char *alphabets[2];
    const char *separators; /* the usual ones, since any other would make runs out of prose */
    unsigned bits;
    size_t group_bytes; /* a group is the fewest bytes that make a whole number of digits */
    size_t shortest;    /* fewer digits hold too little to tell anything */
} radixes[RADIX_COUNT] = {
    [BASE64] = {"base64",
                {UPPER_CASE LOWER_CASE DIGITS "+/", UPPER_CASE LOWER_CASE DIGITS "-_"},
                "\n\r",
                .bits = 6,
                .group_bytes = 3,
                .shortest = 11},
    [HEX] = {"hex",
             {DIGITS "abcdef", DIGITS "ABCDEF"},
             "\n\r :",
             .bits = 4,
             .group_bytes = 1,
             .shortest = 16},
    [BASE32] = {"base32",
                {UPPER_CASE "234567", LOWER_CASE "234567"},
                "\n\r",
                .bits = 5,
                .group_bytes = 5,
                .shortest = 20},
};

/* A row gives one form for each place in a group at which a value can begin. */
static const struct wrapping {
    enum radix_id outer;
    bool has_base64_inside;
} wrappings[] = {
    {BASE64, false}, {HEX, false}, {BASE32, false}, {BASE64, true}, {HEX, true},
};

/* Writing */

static size_t count_forms(const struct wrapping *wrapping)
{
    return radixes[wrapping->outer].group_bytes *
           (wrapping->has_base64_inside ? radixes[BASE64].group_bytes : 1);
}

/* NULL past the last. Changes `form`, which is not plain, to its place among those of the row. */
static const struct wrapping *find_wrapping(size_t *form)
{
    *form -= FORM_PLAIN + 1;
    for (size_t row = 0; row < COUNT_OF(wrappings); row++) {
        if (*form < count_forms(&wrappings[row]))
            return &wrappings[row];
        *form -= count_forms(&wrappings[row]);
    }

    return NULL;
}

/* Appends the digits that `value` alone decides, when so many bytes come before it in its group. */
static void add_digits(struct buffer *out, const struct radix *radix, struct bytes value,
                       size_t bytes_before)
{
    int bits = (int)radix->bits;
    int pending_bits = -((bits - (int)bytes_before * 8 % bits) % bits);
    uint32_t pending = 0;

    for (size_t index = 0; index < value.size; index++) {
        pending = (pending & 0xFFFF) << 8 | (unsigned char)value.data[index];
        for (pending_bits += 8; pending_bits >= bits; pending_bits -= bits)
            buffer_add_byte(out,
                            radix->alphabets[0][(pending >> (pending_bits - bits)) % (1U << bits)]);
    }
}

bool form_write(struct buffer *out, size_t form, struct bytes value)
{
    if (form == FORM_PLAIN) {
        buffer_set(out, value);
        return true;
    }

    const struct wrapping *wrapping = find_wrapping(&form);

    if (!wrapping)
        return false;

    const struct radix *outer = &radixes[wrapping->outer];
    struct buffer inner = {0};

    if (wrapping->has_base64_inside) {
        add_digits(&inner, &radixes[BASE64], value, form / outer->group_bytes);
        value = buffer_bytes(&inner);
    }

    buffer_clear(out);
    add_digits(out, outer, value, form % outer->group_bytes);
    buffer_free(&inner);
    return true;
}

bool form_has_edges(size_t form)
{
    const struct wrapping *wrapping = form == FORM_PLAIN ? NULL : find_wrapping(&form);

    return wrapping && count_forms(wrapping) > 1;
}

/* Reading */

struct form_reader {
    int8_t digit_values[RADIX_COUNT][256];
    struct buffer unescaped[2];
    struct buffer digits;
    struct buffer decoded[RADIX_COUNT];
    struct buffer scratch;
};

struct form_reader *form_reader_new(void)
{
    struct form_reader *reader = memory_new(sizeof *reader);

    memset(reader->digit_values, NO_DIGIT, sizeof reader->digit_values);
    for (size_t id = 0; id < RADIX_COUNT; id++) {
        const struct radix *radix = &radixes[id];
        int8_t *values = reader->digit_values[id];

        for (const char *separator = radix->separators; *separator; separator++)
            values[(unsigned char)*separator] = SEPARATOR;

        for (int value = 0; value < 1 << radix->bits; value++) {
            values[(unsigned char)radix->alphabets[0][value]] = (int8_t)value;
            values[(unsigned char)radix->alphabets[1][value]] = (int8_t)value;
        }
    }

    return reader;
}

void form_reader_free(struct form_reader *reader)
{
    for (size_t index = 0; index < COUNT_OF(reader->unescaped); index++)
        buffer_free(&reader->unescaped[index]);
    for (size_t index = 0; index < COUNT_OF(reader->decoded); index++)
        buffer_free(&reader->decoded[index]);

    buffer_free(&reader->digits);
    buffer_free(&reader->scratch);
    free(reader);
}

/* Appends what the values of some digits mean, from each place at which a group could begin. */
static void decode_run(struct buffer *out, const struct radix *radix, struct bytes run)
{
    for (size_t skipped = 0; skipped < radix->group_bytes * 8 / radix->bits; skipped++) {
        char *next = buffer_reserve(out, run.size);
        uint32_t pending = 0;
        unsigned pending_bits = 0;

        for (size_t index = skipped; index < run.size; index++) {
            pending = (pending & 0xFFFF) << radix->bits | (unsigned char)run.data[index];
            pending_bits += radix->bits;
            if (pending_bits >= 8) {
                pending_bits -= 8;
                *next++ = (char)(pending >> pending_bits);
            }
        }

        out->size = (size_t)(next - out->data);
    }
}

static void decode_runs(struct form_reader *reader, struct buffer *out, enum radix_id id,
                        struct bytes text)
{
    const struct radix *radix = &radixes[id];
    const int8_t *values = reader->digit_values[id];
    const unsigned char *bytes = (const unsigned char *)text.data;
    char *digits = buffer_reserve(&reader->digits, text.size);

    buffer_clear(out);
    for (size_t start = 0; start + radix->shortest <= text.size;) {
        size_t end = start + radix->shortest;
        size_t count = 0;

        /* Looking from the back skips most of a text that has no long run. */
        while (end > start && values[bytes[end - 1]] != NO_DIGIT)
            end--;

        if (end == start) {
            for (; end < text.size && values[bytes[end]] != NO_DIGIT; end++) {
                digits[count] = (char)values[bytes[end]];
                count += values[bytes[end]] != SEPARATOR;
            }
        }

        if (count >= radix->shortest)
            decode_run(out, radix, (struct bytes){digits, count});
        start = end;
    }
}

static void read_digits(struct form_reader *reader, struct bytes text, form_visitor *visit,
                        void *owner)
{
    for (size_t row = 0; row < COUNT_OF(wrappings); row++) {
        enum radix_id outer = wrappings[row].outer;
        struct buffer *reading = &reader->decoded[outer];

        /* An earlier row has undone the outer encoding. */
        if (wrappings[row].has_base64_inside) {
            decode_runs(reader, &reader->scratch, BASE64, buffer_bytes(reading));
            reading = &reader->scratch;
        } else {
            decode_runs(reader, reading, outer, text);
        }

        if (reading->size)
            visit(owner, buffer_bytes(reading), radixes[outer].name);
    }
}

/* An HTML form writes a space as a plus sign, which elsewhere is itself or a digit of base64. */
static void read_html_form(struct form_reader *reader, struct bytes text, form_visitor *visit,
                           void *owner)
{
    if (!bytes_contains(text, "+") || (text.size > PLUS_ONLY_LIMIT && !bytes_contains(text, "%")))
        return;

    buffer_clear(&reader->scratch);
    while (text.size) {
        url_unescape(&reader->scratch, bytes_cut(&text, '+'));
        buffer_add_byte(&reader->scratch, ' ');
    }

    visit(owner, buffer_bytes(&reader->scratch), "url");
}

void form_reader_read(struct form_reader *reader, struct bytes text, form_visitor *visit,
                      void *owner)
{
    const char *encoding = "plain";

    visit(owner, text, encoding);
    read_html_form(reader, text, visit, owner);

    for (size_t layer = 0; layer < ESCAPE_LAYERS; layer++) {
        struct buffer *unescaped = &reader->unescaped[layer % 2];
        enum escaping escaping = unescape_outermost(unescaped, text);

        if (!escaping)
            break;

        text = buffer_bytes(unescaped);
        encoding = escaping == ESCAPING_PERCENT ? "url" : encoding;
        visit(owner, text, encoding);
    }

    read_digits(reader, text, visit, owner);
}
