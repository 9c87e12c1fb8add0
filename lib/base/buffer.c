#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/ascii.h"
#include "base/memory.h"

void buffer_grow(struct buffer *buffer, size_t extra)
{
    size_t needed = buffer->size + extra + 1;
    size_t doubled = buffer->capacity ? 2 * buffer->capacity : 64;

    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

/* Steps hold several numbers each, and printf would be a fifth of the time of writing them. */
struct bytes integer_spell(char *room, int64_t number)
{
    char *start = room + INTEGER_SIZE;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;

    /* Two digits at a time, since each division has to wait for the one before. */
    for (; rest >= 10; rest /= 100) {
        unsigned pair = (unsigned)(rest % 100);

        *--start = (char)('0' + pair % 10);
        *--start = (char)('0' + pair / 10);
    }
    if (rest || !number)
        *--start = (char)('0' + rest);

    if (number < 0)
        *--start = '-';
    return bytes_between(start, room + INTEGER_SIZE);
}

void buffer_add_integer(struct buffer *buffer, int64_t number)
{
    char room[INTEGER_SIZE];

    buffer_add(buffer, integer_spell(room, number));
}

void buffer_add_lower_case(struct buffer *buffer, struct bytes text)
{
    for (size_t index = 0; index < text.size; index++)
        buffer_add_byte(buffer, to_lower(text.data[index]));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    if (size <= 0)
        return;

    va_start(arguments, format);
    vsnprintf(buffer_reserve(buffer, (size_t)size), (size_t)size + 1, format, arguments);
    va_end(arguments);

    buffer->size += (size_t)size;
}

void buffer_set(struct buffer *buffer, struct bytes span)
{
    buffer_clear(buffer);
    buffer_add(buffer, span);
}

void buffer_drop(struct buffer *buffer, size_t size)
{
    struct bytes rest = bytes_from(buffer_bytes(buffer), size);

    if (rest.size && size)
        memmove(buffer->data, rest.data, rest.size);
    buffer->size = rest.size;
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

char *buffer_release(struct buffer *buffer)
{
    buffer_string(buffer);

    char *string = buffer->data;

    *buffer = (struct buffer){0};
    return string;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
