#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/memory.h"

enum {
    MATCH_LIMIT = 10 * 1000 * 1000,
    HEAP_LIMIT_KIB = 16 * 1024,
};

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    struct bytes subject;
    int groups;
};

static uint32_t options_for(unsigned flags)
{
    uint32_t options = 0;

    if (flags & PATTERN_UTF8)
        options |= PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C;
    if (flags & PATTERN_CASELESS)
        options |= PCRE2_CASELESS;
    if (flags & PATTERN_ECMASCRIPT)
        options |= PCRE2_ALT_BSUX | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                   PCRE2_MATCH_UNSET_BACKREF;
    return options;
}

struct pattern *pattern_new(struct bytes source, unsigned flags, struct error *error)
{
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)(source.data ? source.data : ""), source.size,
                                     options_for(flags), &fault, &offset, NULL);

    if (!code) {
        PCRE2_UCHAR cause[256];

        memory_require(fault == PCRE2_ERROR_HEAP_FAILED ? NULL : cause);
        pcre2_get_error_message(fault, cause, sizeof cause);
        error_set(error, "%s at offset %zu of the pattern", (const char *)cause, offset);
        return NULL;
    }

    struct pattern *pattern = memory_new(sizeof *pattern);

    /* Where there is no JIT, pcre2_match interprets. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pattern->code = code;
    pattern->match = memory_require(pcre2_match_data_create_from_pattern(code, NULL));
    pattern->limits = memory_require(pcre2_match_context_create(NULL));
    pcre2_set_match_limit(pattern->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(pattern->limits, HEAP_LIMIT_KIB);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;

    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

void pattern_set_limit(struct pattern *pattern, size_t steps)
{
    pcre2_set_match_limit(pattern->limits, steps < MATCH_LIMIT ? (uint32_t)steps : MATCH_LIMIT);
}

static int run_match(struct pattern *pattern, size_t offset, uint32_t options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)pattern->subject.data, pattern->subject.size,
                       offset, options, pattern->match, pattern->limits);
}

enum pattern_result pattern_search(struct pattern *pattern, struct bytes text, size_t offset)
{
    pattern->subject = text.data ? text : BYTES("");
    pattern->groups = offset <= text.size ? run_match(pattern, offset, 0) : PCRE2_ERROR_NOMATCH;

    /* The JIT's stack is small. The interpreter keeps its place on the heap. */
    if (pattern->groups == PCRE2_ERROR_JIT_STACKLIMIT)
        pattern->groups = run_match(pattern, offset, PCRE2_NO_JIT);

    if (pattern->groups > 0)
        return PATTERN_MATCH;
    return pattern->groups == PCRE2_ERROR_NOMATCH ? PATTERN_NO_MATCH : PATTERN_GAVE_UP;
}

struct bytes pattern_group(const struct pattern *pattern, unsigned group)
{
    if (pattern->groups <= 0 || group >= (unsigned)pattern->groups)
        return BYTES_ABSENT;

    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(pattern->match) + 2 * group;

    if (bounds[0] == PCRE2_UNSET || bounds[1] < bounds[0])
        return BYTES_ABSENT;
    return (struct bytes){pattern->subject.data + bounds[0], bounds[1] - bounds[0]};
}
