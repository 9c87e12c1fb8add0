#include "base/memory.h"

#include <jansson.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "mcpsift/error.h"

void *memory_require(void *memory)
{
    if (!memory) {
        fputs("mcpsift: out of memory\n", stderr);
        _exit(STATUS_TROUBLE);
    }
    return memory;
}

void *memory_new(size_t size)
{
    return memory_require(calloc(1, size ? size : 1));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    size_t total;
    bool too_large = __builtin_mul_overflow(count, size, &total);

    return memory_require(too_large ? NULL : realloc(memory, total ? total : 1));
}

void *memory_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;

    *capacity = count ? 2 * count : 8;
    return memory_resize(items, *capacity, size);
}

static void *allocate_for_jansson(size_t size)
{
    return memory_resize(NULL, 1, size);
}

void memory_keep_freed(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

static void *resize_for_openssl(void *memory, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return memory_resize(memory, 1, size);
}

static void *allocate_for_openssl(size_t size, const char *file, int line)
{
    return resize_for_openssl(NULL, size, file, line);
}

void memory_adopt_libraries(void)
{
    json_set_alloc_funcs(allocate_for_jansson, free);
    CRYPTO_set_mem_functions(allocate_for_openssl, resize_for_openssl, NULL);
}
