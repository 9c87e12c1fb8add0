#include "mcpsift/bytes.h"

#include <ctype.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/memory.h"

bool bytes_is_ignoring_case(struct bytes span, const char *string)
{
    return span.size == strlen(string) &&
           (!span.size || strncasecmp(span.data, string, span.size) == 0);
}

bool bytes_among(struct bytes span, const char *const *strings)
{
    for (; *strings; strings++) {
        if (bytes_is(span, *strings))
            return true;
    }
    return false;
}

int bytes_compare(struct bytes left, struct bytes right)
{
    size_t shared = left.size < right.size ? left.size : right.size;
    int order = shared ? memcmp(left.data, right.data, shared) : 0;

    return order ? order : (left.size > right.size) - (left.size < right.size);
}

const char *bytes_find(struct bytes span, struct bytes needle)
{
    if (!span.size || !needle.size)
        return needle.size ? NULL : span.data;

    return memmem(span.data, span.size, needle.data, needle.size);
}

bool bytes_contains(struct bytes span, const char *needle)
{
    return bytes_find(span, bytes_of(needle)) != NULL;
}

bool bytes_contains_any(struct bytes span, const char *const *needles)
{
    while (*needles && !bytes_contains(span, *needles))
        needles++;

    return *needles != NULL;
}

struct bytes bytes_after(struct bytes span, const char *mark)
{
    const char *found = bytes_find(span, bytes_of(mark));

    return found ? bytes_between(found + strlen(mark), bytes_end(span)) : BYTES_ABSENT;
}

bool bytes_has_any(struct bytes span, const char *set)
{
    for (size_t index = 0; index < span.size; index++) {
        if (is_one_of(span.data[index], set))
            return true;
    }

    return false;
}

bool bytes_has_only(struct bytes span, const char *set)
{
    for (size_t index = 0; index < span.size; index++) {
        if (!is_one_of(span.data[index], set))
            return false;
    }

    return true;
}

struct bytes bytes_take_until(struct bytes *rest, const char *stops)
{
    size_t size = 0;

    while (size < rest->size && !is_one_of(rest->data[size], stops))
        size++;

    return bytes_take(rest, size);
}

struct bytes bytes_take_word(struct bytes *rest)
{
    size_t size = 0;

    while (rest->size && !is_alphanumeric(*rest->data))
        *rest = bytes_from(*rest, 1);
    while (size < rest->size && is_alphanumeric(rest->data[size]))
        size++;

    return bytes_take(rest, size);
}

struct bytes bytes_trim(struct bytes span)
{
    while (span.size && isspace((unsigned char)span.data[0]))
        span = bytes_from(span, 1);
    while (span.size && isspace((unsigned char)span.data[span.size - 1]))
        span.size--;

    return span;
}

bool bytes_take_integer(struct bytes *rest, int64_t *number)
{
    bool negative = bytes_starts(*rest, "-");
    size_t first = negative ? 1 : 0;
    size_t end = first;
    int64_t value = 0;

    for (; end < rest->size && rest->data[end] >= '0' && rest->data[end] <= '9'; end++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, rest->data[end] - '0', &value))
            return false;
    }
    if (end == first)
        return false;

    *number = negative ? -value : value;
    *rest = bytes_from(*rest, end);
    return true;
}

bool bytes_to_integer(struct bytes span, int64_t *number)
{
    int64_t value;

    if (!bytes_take_integer(&span, &value) || span.size)
        return false;

    *number = value;
    return true;
}

char *bytes_duplicate(struct bytes span)
{
    char *copy = memory_new(span.size + 1);

    if (span.size)
        memcpy(copy, span.data, span.size);
    return copy;
}
