/*
 * The scanner for recorded JSON. In one pass it turns text into a flat list of values that point
 * into that text. It keeps what a general parser refuses or hides: lone surrogates, invalid UTF-8,
 * NaN, integers of any size and equal keys. It builds no tree and copies nothing.
 *
 * Every function that reads a value accepts NULL, as a value that is not there.
 */
#ifndef JSON_WIRE_H
#define JSON_WIRE_H

#include "base/arena.h"
#include "base/buffer.h"

enum {
    WIRE_DEPTH_LIMIT = 250,
    WIRE_VALUE_LIMIT = 8 << 20,
    WIRE_SIZE_LIMIT = 128 << 20,
};

enum wire_type {
    WIRE_ABSENT,
    WIRE_NULL,
    WIRE_FALSE,
    WIRE_TRUE,
    WIRE_NUMBER,
    WIRE_STRING,
    WIRE_ARRAY,
    WIRE_OBJECT,
};

/* A container has the traits of everything in it. */
enum wire_trait {
    WIRE_ESCAPED = 1 << 0,        /* a string has a backslash */
    WIRE_RESPELT = 1 << 1,        /* ...in an escape that RFC 8785 would spell otherwise */
    WIRE_INVISIBLE = 1 << 2,      /* a string holds such a character unescaped */
    WIRE_INVALID_TEXT = 1 << 3,   /* invalid UTF-8, or a control character with no escape */
    WIRE_LONE_SURROGATE = 1 << 4, /* half of a UTF-16 pair */
    WIRE_NOT_FINITE = 1 << 5,     /* NaN or Infinity */
    WIRE_LONG_NUMBER = 1 << 6,    /* more than a short integer, so it may need respelling */
    WIRE_SPACED = 1 << 7,         /* white space between tokens */
    WIRE_LONG_STRING = 1 << 8,    /* long enough to be a base64 block */
    WIRE_NOT_ASCII = 1 << 9,
    WIRE_SIMILAR_KEYS = 1 << 10, /* without this, no object has a key twice */
};

/* A container is followed by its contents: elements, or each key and then its value. */
struct wire {
    const char *data; /* the text as it was written, with quotes or brackets */
    uint32_t size;
    uint32_t extent; /* how many list entries it takes, itself included */
    uint32_t count;  /* elements or members */
    uint16_t traits;
    uint8_t type;
};

/* Holds the values of the last scan. A zeroed struct is ready. */
struct wire_scanner {
    struct wire *values;
    size_t count;
    size_t capacity;
};

enum wire_status {
    WIRE_OK,
    WIRE_CUT, /* the text ends inside the value */
    WIRE_MALFORMED,
    WIRE_PAST_LIMIT,
};

/*
 * Scans one value after any white space. It is `scanner->values[0]`, until the next scan or until
 * the text goes. `stop` is the offset just past the value, or of the fault.
 */
enum wire_status wire_scan(struct wire_scanner *scanner, struct bytes text, size_t *stop);

/* The value that is all of `text`, or NULL. */
const struct wire *wire_parse(struct wire_scanner *scanner, struct bytes text);

void wire_scanner_free(struct wire_scanner *scanner);

static inline bool wire_is_space(char byte)
{
    return (unsigned char)byte <= ' ' &&
           (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

static inline enum wire_type wire_type_of(const struct wire *value)
{
    return value ? (enum wire_type)value->type : WIRE_ABSENT;
}

/* Neither absent nor null. */
static inline bool wire_is_set(const struct wire *value)
{
    return wire_type_of(value) > WIRE_NULL;
}

static inline struct bytes wire_source(const struct wire *value)
{
    return value ? (struct bytes){value->data, value->size} : BYTES_ABSENT;
}

/* For the loops below: the first entry inside a container of that type, and the one after. */
static inline const struct wire *wire_first(const struct wire *container, enum wire_type type)
{
    return container && container->type == type && container->count ? container + 1 : NULL;
}

static inline const struct wire *wire_after(const struct wire *container, const struct wire *value)
{
    return value + value->extent < container + container->extent ? value + value->extent : NULL;
}

/* Neither runs for a value of another type. A member's value is `key + 1`. */
#define WIRE_EACH_ELEMENT(element, array)                                                          \
    for (const struct wire *(element) = wire_first(array, WIRE_ARRAY); (element);                  \
         (element) = wire_after(array, element))
#define WIRE_EACH_MEMBER(key, object)                                                              \
    for (const struct wire *(key) = wire_first(object, WIRE_OBJECT); (key);                        \
         (key) = wire_after(object, (key) + 1))

/* A member's value, or NULL. Of equal keys the last counts, as in JavaScript and Python. */
const struct wire *wire_member(const struct wire *object, struct bytes key);

static inline const struct wire *wire_get(const struct wire *object, const char *key)
{
    return wire_member(object, bytes_of(key));
}

/* The first of these keys, a list that ends with NULL, whose value is set. */
const struct wire *wire_get_any(const struct wire *object, const char *const *keys);

/* Whether the value is a string with this text. */
bool wire_equals(const struct wire *value, struct bytes text);

static inline bool wire_is(const struct wire *value, const char *text)
{
    return wire_equals(value, bytes_of(text));
}

/*
 * A string's text, or absent for any other value. It lies in the scanned text, or in `arena` if
 * escapes had to be undone. Invalid bytes stay, and a lone surrogate becomes U+FFFD.
 */
struct bytes wire_text(const struct wire *value, struct arena *arena);

/* The value and its text, in `arena`. */
const struct wire *wire_copy(const struct wire *value, struct arena *arena);

/* False for anything but a number of that kind. */
bool wire_integer(const struct wire *value, int64_t *number);
bool wire_real(const struct wire *value, double *number);

/* The characters of a scanned string, one at a time. */

/* What lies between a string's quotes. */
static inline struct bytes wire_inside(const struct wire *string)
{
    return (struct bytes){string->data + 1, string->size - 2};
}

static inline bool wire_is_surrogate(int32_t character)
{
    return character >= 0xD800 && character <= 0xDFFF;
}

/*
 * Takes one character from such text, which the scanner has accepted: a code point, a lone
 * surrogate, or for an invalid byte that byte's value negated.
 */
int32_t wire_take_character(struct bytes *rest);

/* Appends the string, with its quotes, as escape_json would write its text. */
void wire_write_strict(struct buffer *out, const struct wire *string);

/* Orders two strings by their UTF-16 code units, as RFC 8785 orders keys. */
int wire_compare(const struct wire *left, const struct wire *right);

#endif
