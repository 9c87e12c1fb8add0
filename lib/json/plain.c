#include "json/plain.h"

#include "base/escape.h"

static const char *skip_portably(const char *text, const char *end, bool *escaped)
{
    for (;;) {
        text += escape_json_plain_prefix(bytes_between(text, end));
        if (text == end || *text != '\\')
            return text;

        *escaped = true;
        if (end - text < 2 || !text[1] || !strchr("\"\\nrt", text[1]))
            return text;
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

/* What one block hands to the next. */
struct skipped {
    const char *text;
    uint64_t carry; /* 1 if the block before ended in the backslash of an escape */
    uint64_t backslashes;
};

/*
 * The bytes that follow an odd run of backslashes. Adding a run's first bit to the run carries
 * past its end, which tells runs that start at odd places from those that start at even ones.
 */
static inline uint64_t find_escaped(uint64_t backslashes, uint64_t carry)
{
    const uint64_t even = UINT64_C(0x5555555555555555);
    uint64_t own = backslashes & ~carry;
    uint64_t followers = own << 1 | carry;
    uint64_t odd_starts = own & ~even & ~followers;

    return (even ^ (odd_starts + own) << 1) & followers;
}

/* Moves past the ordinary start of a block, and returns whether that was all of it. */
static inline bool pass_block(struct skipped *skipped, unsigned width, struct masks masks)
{
    uint64_t escaped = find_escaped(masks.backslashes, skipped->carry);
    uint64_t common = masks.quotes | masks.backslashes | masks.letters;
    uint64_t inside = UINT64_MAX >> (64 - width);
    uint64_t stops = (masks.quotes & ~escaped) | masks.unusual | (escaped & ~common & inside);

    /* A fixed stride lets the processor load the next block before it has judged this one. */
    if (!stops) {
        *skipped =
            (struct skipped){skipped->text + width, (masks.backslashes & ~escaped) >> (width - 1),
                             skipped->backslashes | masks.backslashes};
        return true;
    }

    unsigned stop = (unsigned)__builtin_ctzll(stops);

    skipped->backslashes |= masks.backslashes & ((UINT64_C(1) << stop) - 1);
    skipped->carry = escaped >> stop & 1;
    skipped->text += stop;
    return false;
}

/* An escape is passed whole or not at all. */
static inline const char *end_of_skipped(struct skipped skipped, bool *escaped)
{
    if (skipped.backslashes)
        *escaped = true;
    return skipped.text - skipped.carry;
}

static inline uint64_t equal_sse2(__m128i block, char byte)
{
    return (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8(byte)));
}

static const char *skip_with_sse2(const char *text, const char *end, bool *escaped)
{
    struct skipped skipped = {text, 0, 0};

    while (end - skipped.text >= 16) {
        __m128i block = _mm_loadu_si128((const void *)skipped.text);
        __m128i raised = _mm_add_epi8(block, _mm_set1_epi8(1)); /* so that DEL turns negative */
        struct masks masks = {
            equal_sse2(block, '"'),
            equal_sse2(block, '\\'),
            equal_sse2(block, 'n') | equal_sse2(block, 'r') | equal_sse2(block, 't'),
            (uint16_t)_mm_movemask_epi8(_mm_cmpgt_epi8(_mm_set1_epi8(' ' + 1), raised)),
        };

        if (!pass_block(&skipped, 16, masks))
            return end_of_skipped(skipped, escaped);
    }
    return skip_portably(end_of_skipped(skipped, escaped), end, escaped);
}

#define WITH_AVX2 __attribute__((target("avx2")))

WITH_AVX2 static inline uint64_t bits_of(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 static inline __m256i equal_avx2(__m256i half, char byte)
{
    return _mm256_cmpeq_epi8(half, _mm256_set1_epi8(byte));
}

/* Each letter stands at its low four bits, so only a letter looks itself up. */
WITH_AVX2 static inline __m256i letters_avx2(__m256i half)
{
    const __m256i letters = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(1, 0, 'r', 0, 't', 0, 0, 0, 0, 0, 0, 0, 0, 0, 'n', 0));

    return _mm256_cmpeq_epi8(_mm256_shuffle_epi8(letters, half), half);
}

WITH_AVX2 static inline __m256i unusual_avx2(__m256i half)
{
    return _mm256_cmpgt_epi8(_mm256_set1_epi8(' ' + 1), _mm256_add_epi8(half, _mm256_set1_epi8(1)));
}

WITH_AVX2 static const char *skip_with_avx2(const char *text, const char *end, bool *escaped)
{
    struct skipped skipped = {text, 0, 0};

    while (end - skipped.text >= 64) {
        __m256i low = _mm256_loadu_si256((const void *)skipped.text);
        __m256i high = _mm256_loadu_si256((const void *)(skipped.text + 32));
        struct masks masks = {
            bits_of(equal_avx2(low, '"'), equal_avx2(high, '"')),
            bits_of(equal_avx2(low, '\\'), equal_avx2(high, '\\')),
            bits_of(letters_avx2(low), letters_avx2(high)),
            bits_of(unusual_avx2(low), unusual_avx2(high)),
        };

        if (!pass_block(&skipped, 64, masks))
            return end_of_skipped(skipped, escaped);
    }

    /* Code without AVX runs slowly while the upper halves of the registers are in use. */
    _mm256_zeroupper();
    return skip_with_sse2(end_of_skipped(skipped, escaped), end, escaped);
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
