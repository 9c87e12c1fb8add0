/* Allocation that does not fail: out of memory, the program says so and exits with status 2. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

/* Zeroed. Release it with free. */
void *memory_new(size_t size) __attribute__((returns_nonnull, malloc));
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `memory`, which another library allocated, unless it is NULL. */
void *memory_require(void *memory) __attribute__((returns_nonnull));

/* Lets a run use the memory of the run before, since fresh pages cost more than reading does. */
void memory_keep_freed(void);

/*
 * Makes jansson and OpenSSL allocate in the same way. jansson's constructors then need no checks,
 * and OpenSSL can neither crash in its start-up nor call a good signature bad.
 */
void memory_adopt_libraries(void);

/* Returns `items` with room for one more than `count`. */
void *memory_grow(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Appends to any struct with `items`, `count` and `capacity`: `LIST_ADD(&list, value);` */
#define LIST_ADD(list, ...)                                                                        \
    do {                                                                                           \
        (list)->items =                                                                            \
            memory_grow((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items);   \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

#endif
