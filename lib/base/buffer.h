/* Bytes that grow. A zeroed struct is empty. Spans into it last until it next grows. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "mcpsift/bytes.h"
#include "mcpsift/error.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` bytes and a NUL, and returns where they go. The caller adds to `size`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size <= extra)
        buffer_grow(buffer, extra);

    return buffer->data + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, struct bytes span)
{
    char *end = buffer_reserve(buffer, span.size);

    if (span.size)
        memcpy(end, span.data, span.size);
    buffer->size += span.size;
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, bytes_of(string));
}

/* Never absent, even when empty. */
static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data ? buffer->data : "", buffer->size};
}

static inline void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
}

enum {
    INTEGER_SIZE = 20,
};

/* The number in decimal, somewhere in the INTEGER_SIZE bytes of `room`. */
struct bytes integer_spell(char *room, int64_t number);

void buffer_add_integer(struct buffer *buffer, int64_t number);
void buffer_add_lower_case(struct buffer *buffer, struct bytes text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Replaces the contents. `span` must not lie in the buffer. */
void buffer_set(struct buffer *buffer, struct bytes span);

/* Removes `size` bytes from the front. */
void buffer_drop(struct buffer *buffer, size_t size);

/* The contents with a NUL after them. */
const char *buffer_string(struct buffer *buffer);

/* The same, for the caller to free. The buffer is left empty. */
char *buffer_release(struct buffer *buffer);

void buffer_free(struct buffer *buffer);

#endif
