#include "json/plain.h"

#include "base/escape.h"

static const char *skip_portably(const char *text, const char *end, bool *escaped)
{
    for (;;) {
        text += escape_json_plain_prefix(bytes_between(text, end));
        if (end - text < 2 || *text != '\\' || !memchr("\"\\nrt", text[1], 5))
            return text;

        *escaped = true;
        text += 2;
    }
}

#ifdef __x86_64__

#include <immintrin.h>

/* One bit for each byte of a block. */
struct masks {
    uint64_t quotes;
    uint64_t backslashes;
    uint64_t letters; /* n, r and t */
    uint64_t unusual; /* not printable ASCII */
};

/*
 * The bytes that follow an odd run of backslashes. Adding a run's first bit to the run carries
 * past its end, which tells runs that start at odd places from those that start at even ones.
 */
static inline uint64_t find_escaped(uint64_t backslashes)
{
    const uint64_t even = UINT64_C(0x5555555555555555);
    uint64_t followers = backslashes << 1;
    uint64_t odd_starts = backslashes & ~even & ~followers;

    return (even ^ (odd_starts + backslashes) << 1) & followers;
}

/* Moves past the ordinary start of a block, and returns whether to go on with the next. */
static inline bool pass_block(const char **text, unsigned width, struct masks masks, bool *escaped)
{
    uint64_t after_backslash = find_escaped(masks.backslashes);
    uint64_t common = masks.quotes | masks.backslashes | masks.letters;
    uint64_t past_block = UINT64_C(1) << width;
    uint64_t stops = (masks.quotes & ~after_backslash) | masks.unusual |
                     (after_backslash & ~common) | past_block;
    unsigned stop = (unsigned)__builtin_ctzll(stops);

    /* An escape is passed whole or not at all, so no state goes from one block to the next. */
    unsigned passed = stop - (unsigned)(after_backslash >> stop & 1);

    if (masks.backslashes & ((UINT64_C(1) << passed) - 1))
        *escaped = true;
    *text += passed;
    return stop == width;
}

static inline uint64_t equal_sse2(__m128i block, char byte)
{
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8(byte)));
}

static const char *skip_with_sse2(const char *text, const char *end, bool *escaped)
{
    while (end - text >= 16) {
        __m128i block = _mm_loadu_si128((const void *)text);
        __m128i raised = _mm_add_epi8(block, _mm_set1_epi8(1)); /* so that DEL turns negative */
        struct masks masks = {
            equal_sse2(block, '"'),
            equal_sse2(block, '\\'),
            equal_sse2(block, 'n') | equal_sse2(block, 'r') | equal_sse2(block, 't'),
            (uint16_t)_mm_movemask_epi8(_mm_cmpgt_epi8(_mm_set1_epi8(' ' + 1), raised)),
        };

        if (!pass_block(&text, 16, masks, escaped))
            return text;
    }
    return skip_portably(text, end, escaped);
}

__attribute__((target("avx2"))) static inline uint64_t equal_avx2(__m256i block, char byte)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(block, _mm256_set1_epi8(byte)));
}

__attribute__((target("avx2"))) static const char *skip_with_avx2(const char *text, const char *end,
                                                                  bool *escaped)
{
    while (end - text >= 32) {
        __m256i block = _mm256_loadu_si256((const void *)text);
        __m256i raised = _mm256_add_epi8(block, _mm256_set1_epi8(1));
        struct masks masks = {
            equal_avx2(block, '"'),
            equal_avx2(block, '\\'),
            equal_avx2(block, 'n') | equal_avx2(block, 'r') | equal_avx2(block, 't'),
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(' ' + 1), raised)),
        };

        if (!pass_block(&text, 32, masks, escaped))
            return text;
    }

    /* Code without AVX runs slowly while the upper halves of the registers are in use. */
    _mm256_zeroupper();
    return skip_with_sse2(text, end, escaped);
}

plain_skipper *const *plain_skippers(void)
{
    static plain_skipper *const all[] = {skip_with_avx2, skip_with_sse2, skip_portably, NULL};

    return __builtin_cpu_supports("avx2") ? all : all + 1;
}

#else

plain_skipper *const *plain_skippers(void)
{
    static plain_skipper *const all[] = {skip_portably, NULL};

    return all;
}

#endif
