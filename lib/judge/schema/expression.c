/* The ECMA-262 regular expressions of `pattern` and `patternProperties`, run by PCRE2. */
#include "judge/schema/model.h"

enum {
    EXPRESSION_LIMIT = 500,
    SEARCH_COST = 20,

    /* The server chooses the pattern and often the text, so a search gets steps by what it costs.
     */
    STEPS_FOR_COST = 200,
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

static void compile(struct expression *expression)
{
    struct buffer source = {0};
    struct bytes rest = expression->source;
    struct error ignored = {0};
    bool in_class = false;

    while (rest.size) {
        if (take_respelling(&source, &rest, in_class))
            continue;

        size_t size = rest.data[0] == '\\' ? 2 : 1;

        if (rest.data[0] == '[' || rest.data[0] == ']')
            in_class = rest.data[0] == '[';

        buffer_add(&source, bytes_head(rest, size));
        rest = bytes_from(rest, size);
    }

    /* ECMA-262 has none of the settings that PCRE2 takes at the start of a pattern. */
    if (!bytes_starts(expression->source, "(*"))
        expression->pattern =
            pattern_new(buffer_bytes(&source), PATTERN_UTF8 | PATTERN_ECMASCRIPT, &ignored);

    expression->is_broken = !expression->pattern;
    buffer_free(&source);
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

enum schema_verdict expression_test(const struct visit *visit, const struct clause *clause,
                                    struct expression *expression, struct bytes text)
{
    if (!visit_spend(visit, SEARCH_COST + text.size))
        return SCHEMA_UNDECIDED;

    if (!expression)
        return visit_doubt(visit, clause, "is past the limit of 500 patterns in a schema");

    if (!expression->pattern && !expression->is_broken)
        compile(expression);

    if (expression->is_broken)
        return visit_doubt(visit, clause, "has a pattern that cannot be compiled");

    pattern_set_limit(expression->pattern, (SEARCH_COST + text.size) * STEPS_FOR_COST);

    switch (pattern_search(expression->pattern, text, 0)) {
    case PATTERN_MATCH:
        return SCHEMA_VALID;
    case PATTERN_NO_MATCH:
        return SCHEMA_INVALID;
    default:
        /* Another search could be as slow, so this one ends the validation. */
        visit->validation->budget = -1;
        return SCHEMA_UNDECIDED;
    }
}
