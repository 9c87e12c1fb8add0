#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/memory.h"

enum {
    FIRST_BLOCK_SIZE = 512,
    LARGEST_KEPT_BLOCK = 1 << 20,
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char data[];
};

void arena_grow(struct arena *arena, size_t needed)
{
    size_t size = arena->block ? 2 * arena->block->size : FIRST_BLOCK_SIZE;

    if (size > LARGEST_KEPT_BLOCK)
        size = LARGEST_KEPT_BLOCK;
    if (size < needed)
        size = needed;

    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);

    block->older = arena->block;
    block->size = size;
    *arena = (struct arena){block, block->data, size};
}

void *arena_take(struct arena *arena, size_t size)
{
    size_t padding = (0 - (uintptr_t)arena->next) % alignof(max_align_t);

    /* A new block begins aligned. */
    if (!arena->next || size + padding > arena->room) {
        arena_grow(arena, size);
        padding = 0;
    }
    return arena_reserve(arena, size + padding) + padding;
}

void *arena_new(struct arena *arena, size_t size)
{
    return memset(arena_take(arena, size), 0, size);
}

struct bytes arena_copy(struct arena *arena, struct bytes span)
{
    if (!span.data)
        return BYTES_ABSENT;

    char *copy = arena_reserve(arena, span.size + 1);

    memcpy(copy, span.data, span.size);
    copy[span.size] = '\0';
    return (struct bytes){copy, span.size};
}

struct bytes arena_adopt(struct arena *arena, struct buffer *buffer)
{
    struct bytes copy = arena_copy(arena, buffer_bytes(buffer));

    buffer_free(buffer);
    return copy;
}

struct bytes arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    if (size <= 0)
        return BYTES("");

    char *text = arena_reserve(arena, (size_t)size + 1);

    va_start(arguments, format);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    va_end(arguments);

    return (struct bytes){text, (size_t)size};
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;

        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->block;

    if (!kept || kept->size > LARGEST_KEPT_BLOCK) {
        arena_free(arena);
        return;
    }

    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (struct arena){kept, kept->data, kept->size};
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->block);
    *arena = (struct arena){0};
}
