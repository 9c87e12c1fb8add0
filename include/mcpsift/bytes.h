/*
 * A span of bytes that something else owns. It can hold NUL and need not be UTF-8 or end in NUL.
 * A span whose `data` is NULL is absent, and every function here treats it as empty.
 */
#ifndef MCPSIFT_BYTES_H
#define MCPSIFT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal) ((struct bytes){"" literal, sizeof(literal) - 1})
#define BYTES_ABSENT ((struct bytes){NULL, 0})

/* The arguments for "%.*s". */
#define BYTES_PRINTF(span) (int)(span).size, ((span).data ? (span).data : "")

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* NULL gives an absent span. */
static inline struct bytes bytes_of(const char *string)
{
    return (struct bytes){string, string ? strlen(string) : 0};
}

static inline bool bytes_equal(struct bytes left, struct bytes right)
{
    /* Most spans that differ do so at once, and a call to memcmp costs more than this look. */
    return left.size == right.size &&
           (!left.size ||
            (left.data[0] == right.data[0] && memcmp(left.data, right.data, left.size) == 0));
}

static inline bool bytes_is(struct bytes span, const char *string)
{
    return bytes_equal(span, bytes_of(string));
}

/* The first `size` bytes, or all that there are. */
static inline struct bytes bytes_head(struct bytes span, size_t size)
{
    return (struct bytes){span.data, size < span.size ? size : span.size};
}

/* What follows the first `offset` bytes; empty if there is nothing. */
static inline struct bytes bytes_from(struct bytes span, size_t offset)
{
    size_t skipped = offset < span.size ? offset : span.size;

    return skipped ? (struct bytes){span.data + skipped, span.size - skipped} : span;
}

static inline const char *bytes_end(struct bytes span)
{
    return span.data + span.size;
}

static inline struct bytes bytes_between(const char *start, const char *end)
{
    return (struct bytes){start, (size_t)(end - start)};
}

static inline bool bytes_starts(struct bytes span, const char *prefix)
{
    size_t size = strlen(prefix);

    return span.size >= size && bytes_equal((struct bytes){span.data, size}, bytes_of(prefix));
}

/* Moves `rest` past `prefix` if it starts with it. */
static inline bool bytes_skip(struct bytes *rest, const char *prefix)
{
    if (!bytes_starts(*rest, prefix))
        return false;

    *rest = bytes_from(*rest, strlen(prefix));
    return true;
}

static inline bool bytes_ends(struct bytes span, const char *suffix)
{
    size_t size = strlen(suffix);

    return span.size >= size && bytes_is(bytes_from(span, span.size - size), suffix);
}

bool bytes_is_ignoring_case(struct bytes span, const char *string);

/* Whether `span` is one of the strings in a list that ends with NULL. */
bool bytes_among(struct bytes span, const char *const *strings);

/* Orders by unsigned byte value, as memcmp does. */
int bytes_compare(struct bytes left, struct bytes right);

/* The first place where `needle` starts, or NULL. */
const char *bytes_find(struct bytes span, struct bytes needle);
bool bytes_contains(struct bytes span, const char *needle);

/* Whether it contains one of the strings in a list that ends with NULL. */
bool bytes_contains_any(struct bytes span, const char *const *needles);

/* What follows the first `mark`. Absent if there is none. */
struct bytes bytes_after(struct bytes span, const char *mark);

/* Whether any byte of `span` is in `set`, and whether all are. */
bool bytes_has_any(struct bytes span, const char *set);
bool bytes_has_only(struct bytes span, const char *set);

/* Without ASCII white space at either end. */
struct bytes bytes_trim(struct bytes span);

/* Returns the first `size` bytes, or all that there are, and moves `rest` past them. */
static inline struct bytes bytes_take(struct bytes *rest, size_t size)
{
    struct bytes head = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size);
    return head;
}

/* The same for what precedes the first byte of `stops`. */
struct bytes bytes_take_until(struct bytes *rest, const char *stops);

/* The same for the next run of ASCII letters and digits. Empty if there is none. */
struct bytes bytes_take_word(struct bytes *rest);

/* Returns what precedes the first `separator`, or all of it, and moves `rest` past both. */
static inline struct bytes bytes_cut(struct bytes *rest, char separator)
{
    const char *found = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    struct bytes before = found ? bytes_between(rest->data, found) : *rest;

    *rest = bytes_from(*rest, before.size + 1);
    return before;
}

/* Takes a decimal integer, with an optional minus, from the front. False if none fits. */
bool bytes_take_integer(struct bytes *rest, int64_t *number);

/* The same for a span that holds nothing else. */
bool bytes_to_integer(struct bytes span, int64_t *number);

/* A copy that ends in NUL, which the caller frees. */
char *bytes_duplicate(struct bytes span);

#endif
