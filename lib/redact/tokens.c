#include "redact/tokens.h"

#include "base/memory.h"
#include "redact/looks.h"
#include "redact/shapes.h"
#include "redact/suspects.h"

enum {
    SIGNATURE_REACH = 64,
};

struct tokens {
    struct pattern **patterns; /* one for each shape */
};

struct tokens *tokens_new(struct cues *cues)
{
    for (size_t row = 0; row < shape_count; row++)
        cues_add(cues, shapes[row].prefix, CUE_SHAPE, row);

    struct tokens *tokens = memory_new(sizeof *tokens);

    tokens->patterns = memory_new(shape_count * sizeof(struct pattern *));
    return tokens;
}

void tokens_free(struct tokens *tokens)
{
    for (size_t row = 0; row < shape_count; row++)
        pattern_free(tokens->patterns[row]);
    free(tokens->patterns);
    free(tokens);
}

static struct pattern *pattern_of(struct tokens *tokens, size_t row)
{
    if (!tokens->patterns[row]) {
        struct buffer source = {0};
        struct error error = {0};

        /* Without this, PCRE2 first searches the whole text for a character that a match needs. */
        buffer_printf(&source, "(*NO_START_OPT)\\G%s", shapes[row].rest);
        tokens->patterns[row] = memory_require(pattern_new(buffer_bytes(&source), 0, &error));
        buffer_free(&source);
    }

    return tokens->patterns[row];
}

static void mark_private_key(struct marks *marks, struct bytes text, struct bytes value)
{
    const char *start = value.data;

    while (start > text.data && start[-1] == '-')
        start--;

    /* Every PEM key begins with the same line, so only the lines of its body are looked for again.
     */
    unsigned traits = *start == '-' ? SECRET_BY_SHAPE : SECRET_BY_SHAPE | SECRET_SPREADS;

    value = bytes_between(start, bytes_end(value));
    if (marks_add_new(marks, text, value, "private-key", traits))
        marks_learn_words(marks, value, "private-key");
}

static void mark_token(struct marks *marks, struct bytes text, struct bytes value,
                       const struct shape *shape)
{
    if (shape->caution == INSIDE) {
        struct bytes before = looks_line_before(text, value.data, SIGNATURE_REACH);

        value = bytes_between(looks_take_word_before(before.data, value.data, "_~.-").data,
                              bytes_end(value));
    }

    if (shape->caution == IF_FILLED_IN)
        suspects_mark(marks, text, value, (struct sense){SUSPECT_ALWAYS, shape->kind});
    else if (strcmp(shape->kind, "private-key") == 0)
        mark_private_key(marks, text, value);
    else
        marks_add_new(marks, text, value, shape->kind, SECRET_BY_SHAPE | SECRET_SPREADS);
}

const char *tokens_mark(struct tokens *tokens, struct marks *marks, struct bytes text,
                        const struct cue *cue, const char *place)
{
    const struct shape *shape = &shapes[cue->row];

    if (shape->caution != ANYWHERE && shape->caution != INSIDE && place > text.data &&
        is_alphanumeric(place[-1]) && is_alphanumeric(*place))
        return place;

    struct pattern *pattern = pattern_of(tokens, cue->row);
    size_t offset = (size_t)(place - text.data) + cue->text.size;
    enum pattern_result result = pattern_search(pattern, text, offset);

    if (result == PATTERN_NO_MATCH)
        return place;

    struct bytes rest =
        result == PATTERN_MATCH ? pattern_group(pattern, 0) : bytes_from(text, offset);
    struct bytes group = pattern_group(pattern, 1);

    if (shape->caution != NEVER && (shape->caution != IF_RANDOM || looks_random(rest)))
        mark_token(marks, text, group.data ? group : bytes_between(place, bytes_end(rest)), shape);

    return bytes_end(rest);
}
