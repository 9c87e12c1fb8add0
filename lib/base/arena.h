/* Many small allocations that are released together and never move. A zeroed struct is empty. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "mcpsift/bytes.h"
#include "mcpsift/error.h"

struct arena {
    struct arena_block *block;
    char *next;
    size_t room;
};

/* Aligned for any type. */
void *arena_take(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* The same, and zeroed. */
void *arena_new(struct arena *arena, size_t size) __attribute__((returns_nonnull));

void arena_grow(struct arena *arena, size_t needed);

/* Room for text: neither zeroed nor aligned. */
__attribute__((returns_nonnull)) static inline char *arena_reserve(struct arena *arena, size_t size)
{
    if (!arena->next || size > arena->room)
        arena_grow(arena, size);

    char *start = arena->next;

    arena->next += size;
    arena->room -= size;
    return start;
}

/* A copy with a NUL after it, so `.data` is also a C string. An absent span stays absent. */
struct bytes arena_copy(struct arena *arena, struct bytes span);
/* The same for the contents of a buffer, which is freed. */
struct buffer;
struct bytes arena_adopt(struct arena *arena, struct buffer *buffer);

struct bytes arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Forgets every allocation, and keeps some memory for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
