/* cmocka with the headers that it needs, and what the unit tests share. */
#ifndef SUPPORT_UNIT_H
#define SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "mcpsift/bytes.h"

static inline void assert_bytes_at(struct bytes got, const char *wanted, const char *file, int line)
{
    if (bytes_is(got, wanted))
        return;

    print_error("expected: %s\n     got: %.*s\n", wanted, BYTES_PRINTF(got));
    _fail(file, line);
}

#define assert_bytes(got, wanted) assert_bytes_at(got, wanted, __FILE__, __LINE__)

/* A seeded number below `bound`, the same on every system (splitmix64). */
static inline uint64_t chance_below(uint64_t *seed, uint64_t bound)
{
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);

    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (mixed ^ mixed >> 31) % bound;
}

#endif
