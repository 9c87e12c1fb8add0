/* The ECMA-262 regular expressions of `pattern` and `patternProperties`, run by PCRE2. */
#include "judge/schema/model.h"

enum {
    EXPRESSION_LIMIT = 500,
    SEARCH_COST = 20,

    /* The server chooses the pattern and often the text, so a search pays for its steps. */
    STEPS_IN_ROUND = 1024,
    ROUND_LIMIT = 64,
};

#define SPACES "\\t-\\r\\p{Zs}\\u2028\\u2029\\ufeff"

/* What ECMA-262 spells or means otherwise than PCRE2: outside a character class, and inside. */
static const struct {
    const char *written;
    const char *outside;
    const char *inside;
} respellings[] = {
    {"\\s", "[" SPACES "]", SPACES},
    {"\\S", "[^" SPACES "]", "\\S"},
    {"{Letter}", "{L}", "{L}"},
    {"{Lowercase_Letter}", "{Ll}", "{Ll}"},
    {"{Uppercase_Letter}", "{Lu}", "{Lu}"},
    {"{Mark}", "{M}", "{M}"},
    {"{Number}", "{N}", "{N}"},
    {"{Decimal_Number}", "{Nd}", "{Nd}"},
    {"{digit}", "{Nd}", "{Nd}"},
    {"{Punctuation}", "{P}", "{P}"},
    {"{Symbol}", "{S}", "{S}"},
};

static bool take_respelling(struct buffer *out, struct bytes *rest, bool in_class)
{
    bool names_property =
        bytes_ends(buffer_bytes(out), "\\p") || bytes_ends(buffer_bytes(out), "\\P");

    if (!names_property && !bytes_starts(*rest, "\\"))
        return false;

    for (size_t index = 0; index < COUNT_OF(respellings); index++) {
        if (bytes_skip(rest, respellings[index].written)) {
            buffer_add_string(out,
                              in_class ? respellings[index].inside : respellings[index].outside);
            return true;
        }
    }

    return false;
}

static void respell(struct buffer *out, struct bytes rest)
{
    bool in_class = false;

    while (rest.size) {
        if (take_respelling(out, &rest, in_class))
            continue;

        size_t size = rest.data[0] == '\\' ? 2 : 1;

        if (rest.data[0] == '[' || rest.data[0] == ']')
            in_class = rest.data[0] == '[';

        buffer_add(out, bytes_head(rest, size));
        rest = bytes_from(rest, size);
    }
}

/* NULL if it is no pattern. ECMA-262 has none of the settings that PCRE2 takes at the start. */
static struct pattern *compile_as(const char *before, struct bytes source, const char *after)
{
    struct buffer text = {0};
    struct error ignored = {0};
    struct pattern *pattern = NULL;

    buffer_add_string(&text, before);
    respell(&text, source);
    buffer_add_string(&text, after);

    if (!bytes_starts(source, "(*"))
        pattern = pattern_new(buffer_bytes(&text), PATTERN_UTF8 | PATTERN_ECMASCRIPT, &ignored);

    buffer_free(&text);
    return pattern;
}

/*
 * PCRE2 counts steps afresh at each place where it starts, so a pattern that may match anywhere is
 * made to find its place from the start. It is tried bare first, since "a)|(b" could break out.
 */
static struct pattern *compile(struct bytes source)
{
    struct pattern *bare = compile_as("", source, "");

    if (!bare || (bytes_starts(source, "^") && !bytes_contains(source, "|")))
        return bare;

    pattern_free(bare);
    return compile_as("^[^]*?(?:", source, ")");
}

struct expression *expression_intern(struct schema *schema, struct bytes source)
{
    struct expression *expression = table_get(&schema->expressions, source);

    if (expression || schema->expressions.count >= EXPRESSION_LIMIT)
        return expression;

    struct table_entry *entry = table_put(&schema->expressions, source);

    expression = arena_new(&schema->arena, sizeof *expression);
    expression->source = entry->key;
    entry->value = expression;
    return expression;
}

/*
 * One step can pass over the whole text, and PCRE2 does not say how many a search took. So it gets
 * a few, and then more and more for as long as the budget pays for them.
 */
static enum schema_verdict search(const struct visit *visit, struct pattern *pattern,
                                  struct bytes text)
{
    size_t cost = SEARCH_COST + text.size;

    for (size_t rounds = 1; rounds <= ROUND_LIMIT && visit_spend(visit, rounds * cost);
         rounds *= 4) {
        pattern_set_limit(pattern, rounds * STEPS_IN_ROUND);

        enum pattern_result result = pattern_search(pattern, text, 0);

        if (result != PATTERN_GAVE_UP)
            return result == PATTERN_MATCH ? SCHEMA_VALID : SCHEMA_INVALID;
    }

    /* Another search could be as slow, so this one ends the validation. */
    visit->validation->budget = -1;
    return SCHEMA_UNDECIDED;
}

enum schema_verdict expression_test(const struct visit *visit, const struct clause *clause,
                                    struct expression *expression, struct bytes text)
{
    if (!visit_spend(visit, 1))
        return SCHEMA_UNDECIDED;

    if (!expression)
        return visit_doubt(visit, clause, "is past the limit of 500 patterns in a schema");

    if (!expression->pattern && !expression->is_broken)
        expression->pattern = compile(expression->source);

    expression->is_broken = !expression->pattern;
    if (expression->is_broken)
        return visit_doubt(visit, clause, "has a pattern that cannot be compiled");

    return search(visit, expression->pattern, text);
}
