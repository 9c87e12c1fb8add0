#include "judge/effects/condition.h"

#include <stdarg.h>

#include "base/memory.h"
#include "base/spelling.h"
#include "judge/policy/sections.h"

enum {
    NESTING_LIMIT = 16,
    SHORTCUT_LIMIT = 1 << 14,
};

/* One fact, one member of a family, or a term. */
struct known_fact {
    struct fact definition;
    unsigned subjects;
    const struct condition *term;
    size_t index; /* of its answer */
};

enum condition_kind {
    CONDITION_FACT,
    CONDITION_MATCH,
    CONDITION_ALL,
    CONDITION_ANY,
};

struct condition {
    enum condition_kind kind;
    bool negated;
    const struct known_fact *fact;

    /* Of a match, which has a part for each pattern that is no path. */
    struct bytes pattern;
    struct glob_set paths;

    struct condition *first_part;
    struct condition *next_part;
};

/* A stretch of text, and perhaps a fact to quote after it. */
struct phrase {
    struct bytes text;
    const struct known_fact *fact;
    const struct known_fact *needs; /* it is left out unless this holds */
    struct phrase *next;
};

/* A question with what follows each answer, or else the result. */
struct shortcut {
    const struct condition *test;
    struct shortcut *after[2];
    const void *result;
};

struct condition_parser {
    struct language *language;
    struct written where;
    struct error *error;
    struct bytes rest;
    int depth;
};

static struct known_fact *add_name(struct language *language, struct bytes name)
{
    struct known_fact *known = arena_new(&language->arena, sizeof *known);

    known->index = language->names.count;
    language->names.arena = &language->arena;
    table_put(&language->names, name)->value = known;
    return known;
}

static void add_fact(struct language *language, struct bytes name, const struct fact *fact,
                     unsigned member, unsigned subjects)
{
    struct known_fact *known = add_name(language, name);

    known->definition = *fact;
    known->definition.member = member;
    known->subjects = subjects;
}

void language_add_facts(struct language *language, const struct fact *facts, unsigned subjects)
{
    struct buffer name = {0};

    for (const struct fact *fact = facts; fact->name; fact++) {
        if (!fact->members)
            add_fact(language, bytes_of(fact->name), fact, fact->member, subjects);

        for (unsigned member = 0; fact->members && fact->members[member]; member++) {
            buffer_set(&name, bytes_of(fact->name));
            buffer_add_byte(&name, '.');
            buffer_add_string(&name, fact->members[member]);
            add_fact(language, buffer_bytes(&name), fact, member, subjects);
        }
    }
    buffer_free(&name);
}

void language_free(struct language *language)
{
    for (size_t index = 0; index < language->path_patterns.count; index++)
        glob_set_free(language->path_patterns.items[index]);

    free(language->path_patterns.items);
    table_free(&language->names, NULL);
    arena_free(&language->arena);
}

static bool applies(const struct known_fact *known, const struct facts *facts)
{
    return !known->subjects || known->subjects & facts->subject;
}

static bool can_have_text(const struct known_fact *known)
{
    return known->definition.text || known->definition.member_text || known->definition.is_text;
}

static inline const void *member_of(const struct fact *fact, const struct facts *facts)
{
    const void *holders[] = {
        [HELD_BY_FACTS] = facts,
        [HELD_BY_EFFECT] = facts->effect,
        [HELD_BY_ACTOR] = facts->actor,
        [HELD_BY_CONTACT] = facts->contact,
    };

    return (const char *)holders[fact->holder] + fact->offset;
}

/* Absent for a fact that does not hold, or that only holds or does not. */
static struct bytes fact_text(const struct known_fact *known, const struct facts *facts)
{
    const struct fact *fact = &known->definition;

    if (!applies(known, facts))
        return BYTES_ABSENT;
    if (fact->text)
        return fact->text(facts);
    if (fact->member_text)
        return fact->member_text(facts, fact->member);

    return fact->is_text ? *(const struct bytes *)member_of(fact, facts) : BYTES_ABSENT;
}

/* Of any but a term. */
static inline bool work_out(const struct known_fact *known, const struct facts *facts)
{
    const struct fact *fact = &known->definition;

    if (!applies(known, facts))
        return false;
    if (fact->holder && !fact->is_text)
        return *(const bool *)member_of(fact, facts);
    if (fact->holds)
        return fact->holds(facts);
    if (fact->member_holds)
        return fact->member_holds(facts, fact->member);

    return fact_text(known, facts).size > 0;
}

static bool matches(const struct condition *match, const struct facts *facts)
{
    struct context *context = &facts->judge->context;
    struct bytes text = fact_text(match->fact, facts);

    if (!text.size)
        return false;

    for (const struct condition *part = match->first_part; part; part = part->next_part) {
        if (glob_match(part->pattern, text))
            return true;
    }

    context->matches.count = 0;
    context_match(context, &match->paths, text, &context->matches);
    return context->matches.count > 0;
}

static inline bool passes(const struct condition *test, const struct facts *facts)
{
    return test->kind == CONDITION_MATCH ? matches(test, facts) : work_out(test->fact, facts);
}

const void *shortcut_follow(const struct shortcut *tree, const struct facts *facts)
{
    while (tree && tree->test)
        tree = tree->after[passes(tree->test, facts)];
    return tree ? tree->result : NULL;
}

void shortcut_begin(struct language *language, struct shortcut **tree, struct facts *facts)
{
    facts->language = language;
    facts->shortcut = language->shortcut_count < SHORTCUT_LIMIT ? tree : NULL;
    facts_forget_answers(facts);
}

static struct shortcut *reach_shortcut(struct facts *facts)
{
    if (!*facts->shortcut) {
        *facts->shortcut = arena_new(&facts->language->arena, sizeof **facts->shortcut);
        facts->language->shortcut_count++;
    }
    return *facts->shortcut;
}

void shortcut_end(struct facts *facts, const void *result, size_t size)
{
    if (facts->shortcut)
        reach_shortcut(facts)->result =
            memcpy(arena_take(&facts->language->arena, size), result, size);
    facts->shortcut = NULL;
}

static bool ask(const struct condition *test, struct facts *facts)
{
    /* An answer that depends on the row that asks leads nowhere for certain. */
    if (!test->fact->subjects)
        facts->shortcut = NULL;

    bool answer = passes(test, facts);

    if (facts->shortcut) {
        struct shortcut *shortcut = reach_shortcut(facts);

        shortcut->test = test;
        facts->shortcut = &shortcut->after[answer];
    }
    return answer;
}

/* Each fact and term is worked out once, unless it depends on the row that asks. */
static bool fact_holds(const struct condition *test, struct facts *facts)
{
    const struct known_fact *known = test->fact;
    size_t word = known->index / 64;
    uint64_t bit = UINT64_C(1) << known->index % 64;

    if (facts->asked[word] & bit)
        return facts->answers[word] & bit;

    bool holds = known->term ? condition_holds(known->term, facts) : ask(test, facts);

    if (known->subjects) {
        facts->asked[word] |= bit;
        facts->answers[word] |= holds ? bit : 0;
    }
    return holds;
}

static bool name_holds(const struct known_fact *known, struct facts *facts)
{
    return known->term ? condition_holds(known->term, facts) : work_out(known, facts);
}

/* The parser's limit on nesting and the limit on terms bound the recursion. */
bool condition_holds(const struct condition *condition, struct facts *facts)
{
    if (!condition)
        return false;
    if (condition->kind == CONDITION_FACT)
        return fact_holds(condition, facts) != condition->negated;
    if (condition->kind == CONDITION_MATCH)
        return ask(condition, facts) != condition->negated;

    bool decisive = condition->kind == CONDITION_ANY;

    for (const struct condition *part = condition->first_part; part; part = part->next_part) {
        if (condition_holds(part, facts) == decisive)
            return decisive != condition->negated;
    }
    return decisive == condition->negated;
}

json_t *language_explain(const struct language *language, struct facts *facts)
{
    json_t *explanation = json_object();

    TABLE_EACH (entry, &language->names) {
        const struct known_fact *known = entry->value;

        if (!known->subjects || !name_holds(known, facts))
            continue;

        struct bytes text = fact_text(known, facts);

        json_object_set_new(explanation, entry->key.data,
                            text.size ? tree_string(text) : json_true());
    }
    return explanation;
}

/* Returns NULL, for the parser's functions to return. */
PRINTF_LIKE(2, 3) static void *fail(const struct condition_parser *parser, const char *format, ...)
{
    char message[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    document_fail(parser->where.document, parser->where.object, parser->where.key, parser->error,
                  "\"%s\": %s", parser->where.key, message);
    return NULL;
}

static const struct known_fact *find_fact(const struct condition_parser *parser, struct bytes name)
{
    const struct table *names = &parser->language->names;
    const struct known_fact *known = table_get(names, name);

    if (known && parser->where.is_final && !known->subjects)
        return fail(parser, "only a row with others below it can ask for \"%.*s\"",
                    BYTES_PRINTF(name));
    if (known)
        return known;

    const char *choices[FACT_LIMIT + 1] = {0};

    TABLE_EACH (entry, names)
        choices[((const struct known_fact *)entry->value)->index] = entry->key.data;

    return fail(parser, "no fact or earlier term is called \"%.*s\"; did you mean \"%s\"?",
                BYTES_PRINTF(name), spelling_nearest(name, choices));
}

static bool ends_token(char byte)
{
    return byte == ' ' || byte == '(' || byte == ')' || byte == '=' || byte == '|';
}

/* A word, a mark, or text in single quotes with its quotes. Empty at the end. */
static struct bytes peek(struct condition_parser *parser)
{
    struct bytes rest = parser->rest = bytes_trim(parser->rest);
    const char *closing =
        bytes_starts(rest, "'") ? memchr(rest.data + 1, '\'', rest.size - 1) : NULL;
    size_t size = 0;

    if (closing)
        return bytes_between(rest.data, closing + 1);

    while (size < rest.size && !ends_token(rest.data[size]))
        size++;
    return bytes_head(rest, size ? size : 1);
}

static bool take(struct condition_parser *parser, const char *token)
{
    return bytes_is(peek(parser), token) && bytes_skip(&parser->rest, token);
}

/* Absent, with the error set, if a mark or the end comes first. */
static struct bytes take_word(struct condition_parser *parser, const char *wanted)
{
    struct bytes word = peek(parser);

    if (!word.size || ends_token(word.data[0])) {
        fail(parser, "%s is missing before %s%.*s", wanted, word.size ? "" : "the end",
             BYTES_PRINTF(word));
        return BYTES_ABSENT;
    }

    parser->rest = bytes_from(parser->rest, word.size);
    return word;
}

static struct condition *new_condition(struct language *language, enum condition_kind kind)
{
    struct condition *condition = arena_new(&language->arena, sizeof *condition);

    condition->kind = kind;
    return condition;
}

static bool parse_pattern(struct condition_parser *parser, struct condition *match)
{
    struct bytes pattern = take_word(parser, "a pattern");

    if (!pattern.data)
        return false;

    if (bytes_skip(&pattern, "'")) {
        if (!bytes_ends(pattern, "'"))
            return fail(parser, "a quotation mark is not closed");
        pattern.size--;
    }

    if (!bytes_contains(pattern, "/")) {
        struct condition *part = new_condition(parser->language, CONDITION_MATCH);

        part->pattern = pattern;
        part->next_part = match->first_part;
        match->first_part = part;
        return true;
    }

    if (!bytes_starts(pattern, "unix:") && !policy_takes_target(false, pattern))
        return fail(parser,
                    "the path \"%.*s\" must start with /, $PROJECT, $HOME, $SERVER or **/, and "
                    "not end in /",
                    BYTES_PRINTF(pattern));

    if (!match->paths.tree)
        LIST_ADD(&parser->language->path_patterns, &match->paths);
    glob_set_add(&match->paths, pattern, match);
    return true;
}

/* FACT, or FACT = PATTERN | PATTERN ... */
static struct condition *parse_test(struct condition_parser *parser)
{
    struct condition *test = new_condition(parser->language, CONDITION_FACT);
    struct bytes name = take_word(parser, "a fact");

    test->fact = name.data ? find_fact(parser, name) : NULL;
    if (!test->fact || !take(parser, "="))
        return test->fact ? test : NULL;

    if (!can_have_text(test->fact))
        return fail(parser, "\"%.*s\" has no text to match", BYTES_PRINTF(name));

    test->kind = CONDITION_MATCH;
    do {
        if (!parse_pattern(parser, test))
            return NULL;
    } while (take(parser, "|"));
    return test;
}

static struct condition *parse_list(struct condition_parser *parser, enum condition_kind kind);

static struct condition *parse_part(struct condition_parser *parser)
{
    bool negated = take(parser, "not");
    struct condition *part;

    if (take(parser, "(")) {
        if (++parser->depth > NESTING_LIMIT)
            return fail(parser, "parentheses are nested more than %d deep", NESTING_LIMIT);

        part = parse_list(parser, CONDITION_ANY);
        parser->depth--;
        if (part && !take(parser, ")"))
            return fail(parser, "a parenthesis is not closed");
    } else {
        part = parse_test(parser);
    }

    if (part)
        part->negated ^= negated;
    return part;
}

/* "or" joins lists that "and" has joined. */
static struct condition *parse_list(struct condition_parser *parser, enum condition_kind kind)
{
    struct condition *first = NULL;
    struct condition **end = &first;

    do {
        *end = kind == CONDITION_ANY ? parse_list(parser, CONDITION_ALL) : parse_part(parser);
        if (!*end)
            return NULL;
        end = &(*end)->next_part;
    } while (take(parser, kind == CONDITION_ANY ? "or" : "and"));

    if (!first->next_part)
        return first;

    struct condition *list = new_condition(parser->language, kind);

    list->first_part = first;
    return list;
}

static const struct condition *parse_lines(struct condition_parser *parser)
{
    const json_t *lines = json_object_get(parser->where.object, parser->where.key);
    struct condition *all = new_condition(parser->language, CONDITION_ALL);
    struct condition **end = &all->first_part;

    for (size_t index = 0; index < strings_count(lines); index++) {
        parser->rest = strings_get(lines, index);
        *end = parse_list(parser, CONDITION_ANY);
        if (!*end)
            return NULL;

        if (peek(parser).size)
            return fail(parser, "\"and\" or \"or\" is missing before %.*s",
                        BYTES_PRINTF(parser->rest));
        end = &(*end)->next_part;
    }

    if (!all->first_part)
        return fail(parser, "give a condition, or a list of them");

    return all->first_part->next_part ? all : all->first_part;
}

const struct condition *condition_read(struct language *language, struct written where,
                                       struct error *error)
{
    return parse_lines(&(struct condition_parser){language, where, error, .depth = 0});
}

const struct condition *condition_of_name(struct language *language, const char *name)
{
    struct condition *test = new_condition(language, CONDITION_FACT);

    test->fact = table_get(&language->names, bytes_of(name));
    return test;
}

bool language_add_term(struct language *language, struct written where, struct error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    struct condition_parser parser = {language, where, error, .depth = 0};

    if (!where.key[0] || where.key[strspn(where.key, letters)])
        return fail(&parser, "a term's name is made of lower-case letters, digits and _");
    if (table_find(&language->names, bytes_of(where.key)))
        return fail(&parser, "a fact has this name already");
    if (language->names.count == FACT_LIMIT)
        return fail(&parser, "there can be at most %d facts and terms", FACT_LIMIT);

    const struct condition *term = parse_lines(&parser);

    if (!term)
        return false;

    struct known_fact *known = add_name(language, bytes_of(where.key));

    known->term = term;
    known->subjects = SUBJECT_ANY;
    return true;
}

/* Adds the pieces of `text` at `*end`, and moves that on. If `is_optional`, its first fact decides.
 */
static bool parse_pieces(struct condition_parser *parser, struct bytes text, bool is_optional,
                         struct phrase ***end)
{
    const struct known_fact *needs = NULL;

    while (text.size) {
        struct phrase *piece = arena_new(&parser->language->arena, sizeof *piece);
        bool quotes = bytes_contains(text, "{");

        piece->text = bytes_cut(&text, '{');
        if (quotes && !bytes_contains(text, "}"))
            return fail(parser, "a { is not closed");

        piece->fact = quotes ? find_fact(parser, bytes_cut(&text, '}')) : NULL;
        if (quotes && !piece->fact)
            return false;

        piece->needs = needs = is_optional && !needs ? piece->fact : needs;
        **end = piece;
        *end = &piece->next;
    }

    return needs || !is_optional || fail(parser, "the text between [ and ] needs a {fact}");
}

const struct phrase *phrase_read(struct language *language, struct written where,
                                 struct error *error)
{
    struct condition_parser parser = {language, where, error, .depth = 0};
    struct bytes rest = tree_get_text(where.object, where.key);
    struct phrase *first = NULL;
    struct phrase **end = &first;

    while (rest.size) {
        bool has_option = bytes_contains(rest, "[");

        if (!parse_pieces(&parser, bytes_cut(&rest, '['), false, &end))
            return NULL;
        if (has_option && !bytes_contains(rest, "]"))
            return fail(&parser, "a [ is not closed");
        if (has_option && !parse_pieces(&parser, bytes_cut(&rest, ']'), true, &end))
            return NULL;
    }

    return first ? first : fail(&parser, "the text is empty");
}

struct bytes phrase_fill(const struct phrase *phrase, struct facts *facts)
{
    if (!phrase)
        return BYTES_ABSENT;
    if (!phrase->fact && !phrase->next)
        return phrase->text;

    /* Routine effects have such reasons as "{place.system}". */
    if (!phrase->text.size && !phrase->next)
        return fact_text(phrase->fact, facts);

    struct buffer text = {0};

    for (const struct phrase *piece = phrase; piece; piece = piece->next) {
        if (piece->needs && !name_holds(piece->needs, facts))
            continue;

        buffer_add(&text, piece->text);
        if (piece->fact)
            buffer_add(&text, fact_text(piece->fact, facts));
    }

    struct bytes filled =
        text.size ? arena_copy(&facts->step->arena, buffer_bytes(&text)) : BYTES_ABSENT;

    buffer_free(&text);
    return filled;
}
