/*
 * The inner loop of the scanner: passing over the ordinary part of a string. That is printable
 * ASCII and the escapes \" \\ \n \r \t. Most of a transcript's bytes go through here.
 */
#ifndef JSON_PLAIN_H
#define JSON_PLAIN_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/*
 * Returns the first place that is not ordinary: a closing quote, the backslash of another escape,
 * some other byte, or `end`. Sets `escaped` if it met an escape, and never clears it.
 */
typedef const char *plain_skipper(const char *text, const char *end, bool *escaped);

/* Every way that this processor can do it, the fastest first. Ends with NULL. */
plain_skipper *const *plain_skippers(void);

/*
 * The closing quote of a string that has only a few printable ASCII bytes before it, and no escape.
 * NULL is no answer. Most strings are keys, for which a skipper costs more to start than to run.
 */
static inline const char *plain_short_end(const char *text, const char *end)
{
#ifdef __SSE2__
    if (end - text < 16)
        return NULL;

    __m128i block = _mm_loadu_si128((const void *)text);
    __m128i raised = _mm_add_epi8(block, _mm_set1_epi8(1)); /* so that DEL turns negative */
    __m128i stops = _mm_or_si128(_mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('"')),
                                              _mm_cmpeq_epi8(block, _mm_set1_epi8('\\'))),
                                 _mm_cmpgt_epi8(_mm_set1_epi8(' ' + 1), raised));
    const char *stop = text + __builtin_ctz((unsigned)_mm_movemask_epi8(stops) | 1u << 15);

    return *stop == '"' ? stop : NULL;
#else
    (void)text;
    (void)end;
    return NULL;
#endif
}

#endif
