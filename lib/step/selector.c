#include "step/selector.h"

#include <fnmatch.h>

#include "base/memory.h"
#include "base/moment.h"
#include "base/spelling.h"
#include "step/vocabulary.h"

enum criterion_kind {
    BY_WORD,
    BY_GLOB,
    BY_CALL,
    BY_SINCE,
    BY_UNTIL,
    BY_CORRELATION,
    BY_PATTERN,
};

struct criterion {
    const char *name;
    enum criterion_kind kind;
    const char *const *words;
};

static const char *const level_words[] = {"error", "warning", "note", NULL};

/* Cheapest first, since a test stops at the first criterion that fails. */
static const struct criterion criteria[] = {
    {"type", BY_WORD, step_type_names + STEP_RUN},
    {"from", BY_WORD, side_names},
    {"outcome", BY_WORD, outcome_names},
    {"op", BY_WORD, operation_names},
    {"phase", BY_WORD, phase_names},
    {"class", BY_WORD, class_names},
    {"verdict", BY_WORD, verdict_names},
    {"level", BY_WORD, level_words},
    {"call", BY_CALL, NULL},
    {"since", BY_SINCE, NULL},
    {"until", BY_UNTIL, NULL},
    {"server", BY_GLOB, NULL},
    {"tool", BY_GLOB, NULL},
    {"method", BY_GLOB, NULL},
    {"target", BY_GLOB, NULL},
    {"program", BY_GLOB, NULL},
    {"rule", BY_GLOB, NULL},
    {"correlation", BY_CORRELATION, NULL},
    {"match", BY_PATTERN, NULL},
};

struct choice {
    struct bytes text;
    int64_t call;
    struct moment when;
    struct pattern *pattern;
};

struct choices {
    struct choice *items;
    size_t count;
    size_t capacity;
};

struct selector {
    struct choices of[COUNT_OF(criteria)];
    struct arena arena;

    struct buffer text;
};

struct selector *selector_new(void)
{
    return memory_new(sizeof(struct selector));
}

void selector_free(struct selector *selector)
{
    if (!selector)
        return;

    for (size_t index = 0; index < COUNT_OF(criteria); index++) {
        struct choices *choices = &selector->of[index];

        for (size_t place = 0; place < choices->count; place++)
            pattern_free(choices->items[place].pattern);
        free(choices->items);
    }

    arena_free(&selector->arena);
    buffer_free(&selector->text);
    free(selector);
}

static size_t find_criterion(const char *name)
{
    size_t index = 0;

    while (index < COUNT_OF(criteria) && strcmp(criteria[index].name, name) != 0)
        index++;

    return index;
}

bool selector_has(const struct selector *selector, const char *criterion)
{
    size_t index = find_criterion(criterion);

    return index < COUNT_OF(criteria) && selector->of[index].count > 0;
}

/* A time in which the seconds, or all of the day's time, may be missing. */
static bool parse_time(struct arena *arena, struct bytes text, struct moment *when)
{
    const size_t date_size = strlen("2026-09-21");
    const size_t minute_size = strlen("2026-09-21T14:13");
    bool is_date = text.size >= date_size && text.data[4] == '-';

    if (is_date && text.size == date_size)
        text = arena_printf(arena, "%.*sT00:00:00", BYTES_PRINTF(text));
    else if (is_date && !bytes_starts(bytes_from(text, minute_size), ":"))
        text = arena_printf(arena, "%.*s:00%.*s", BYTES_PRINTF(bytes_head(text, minute_size)),
                            BYTES_PRINTF(bytes_from(text, minute_size)));
    return moment_parse(text, when);
}

bool selector_add(struct selector *selector, const char *criterion, struct bytes value,
                  struct error *error)
{
    size_t index = find_criterion(criterion);

    if (index == COUNT_OF(criteria))
        return error_set(error, "steps cannot be selected by \"%s\"", criterion);

    const char *const *words = criteria[index].words;
    enum criterion_kind kind = criteria[index].kind;
    struct choice choice = {.text = arena_copy(&selector->arena, value)};

    if (value.size == 0)
        return error_set(error, "the %s is empty", criterion);

    if (kind == BY_WORD && !bytes_among(value, words))
        return error_set(error, "no step has the %s \"%.*s\"; the nearest is \"%s\"", criterion,
                         BYTES_PRINTF(value), spelling_nearest(value, words));

    if (kind == BY_CALL && !(bytes_to_integer(value, &choice.call) && choice.call > 0))
        return error_set(error, "calls are numbered from 1, so \"%.*s\" is not one",
                         BYTES_PRINTF(value));

    if ((kind == BY_SINCE || kind == BY_UNTIL) &&
        !parse_time(&selector->arena, value, &choice.when))
        return error_set(
            error, "\"%.*s\" is not a time; write 2026-09-21T14:13:20Z, or seconds since 1970",
            BYTES_PRINTF(value));

    if (kind == BY_PATTERN) {
        choice.pattern = pattern_new(value, PATTERN_UTF8, error);
        if (!choice.pattern)
            return false;
    }

    LIST_ADD(&selector->of[index], choice);
    return true;
}

static bool add_value(struct selector *selector, const char *criterion, const json_t *value,
                      struct error *error)
{
    if (json_is_string(value))
        return selector_add(selector, criterion, tree_text(value), error);

    if (!json_is_integer(value) || strcmp(criterion, "call") != 0)
        return error_set(error, "\"%s\" holds a value of the wrong type", criterion);

    buffer_clear(&selector->text);
    buffer_add_integer(&selector->text, json_integer_value(value));
    return selector_add(selector, criterion, buffer_bytes(&selector->text), error);
}

static bool add_values(struct selector *selector, const char *criterion, const json_t *values,
                       struct error *error)
{
    if (!json_is_array(values))
        return add_value(selector, criterion, values, error);

    if (json_array_size(values) == 0)
        return error_set(error, "\"%s\" is an empty list, which no step matches", criterion);

    for (size_t index = 0; index < json_array_size(values); index++) {
        if (!add_value(selector, criterion, json_array_get(values, index), error))
            return false;
    }

    return true;
}

struct selector *selector_from_document(const struct document *document, const json_t *object,
                                        struct error *error)
{
    struct document_key keys[COUNT_OF(criteria) + 1] = {0};

    for (size_t index = 0; index < COUNT_OF(criteria); index++) {
        unsigned single = criteria[index].kind == BY_CALL ? DOCUMENT_NUMBER : DOCUMENT_STRING;

        keys[index] = (struct document_key){criteria[index].name, single | DOCUMENT_ARRAY};
    }

    if (!document_check(document, object, keys, error))
        return NULL;

    struct selector *selector = selector_new();

    for (const struct document_key *key = keys; key->name; key++) {
        const json_t *values = json_object_get(object, key->name);
        struct error cause = {0};

        if (values && !add_values(selector, key->name, values, &cause)) {
            document_fail(document, object, key->name, error, "%s", cause.message);
            selector_free(selector);
            return NULL;
        }
    }

    return selector;
}

/* The ids that group calls and audit records. They are never evidence of a cause. */

enum {
    NESTING_LIMIT = 2,
};

static const char *const id_keys[] = {
    "correlation_id", "correlationid", "correlation-id", "x-correlation-id", "trace_id", "traceid",
};

static bool member_holds(struct bytes key, struct bytes value, struct bytes id)
{
    /* A W3C traceparent is VERSION-TRACE-PARENT-FLAGS. */
    if (bytes_is_ignoring_case(key, "traceparent")) {
        bytes_cut(&value, '-');
        return bytes_equal(bytes_cut(&value, '-'), id);
    }

    if (!bytes_equal(value, id))
        return false;

    for (size_t index = 0; index < COUNT_OF(id_keys); index++) {
        if (bytes_is_ignoring_case(key, id_keys[index]))
            return true;
    }

    return false;
}

static struct bytes scalar_text(const struct wire *value, struct arena *arena)
{
    return wire_type_of(value) == WIRE_NUMBER ? wire_source(value) : wire_text(value, arena);
}

static bool json_holds(struct bytes name, struct bytes json, struct bytes id, unsigned nesting,
                       struct arena *arena)
{
    /* Most fields can be passed over unscanned. An escape could spell the id in another way. */
    if (!bytes_find(json, id) && !bytes_contains(json, "\\"))
        return false;

    struct wire_scanner scanner = {0};
    const struct wire *root = wire_parse(&scanner, json);
    bool holds = root && member_holds(name, scalar_text(root, arena), id);

    for (size_t index = 0; root && index < root->extent && !holds; index++) {
        const struct wire *value = root + index;

        WIRE_EACH_MEMBER (key, value)
            holds = holds || member_holds(wire_text(key, arena), scalar_text(key + 1, arena), id);

        if (wire_type_of(value) == WIRE_STRING && nesting < NESTING_LIMIT &&
            (value->data[1] == '{' || value->data[1] == '['))
            holds = json_holds(BYTES_ABSENT, wire_text(value, arena), id, nesting + 1, arena);
    }

    wire_scanner_free(&scanner);
    return holds;
}

/*
 * Whether the step has `id` under a key such as `correlation_id` or `X-Correlation-ID`, at any
 * depth and also in JSON that is itself a string, or as the trace id of its trace context.
 */
static bool correlation_holds(struct step *step, struct bytes id)
{
    STEP_EACH_FIELD (field, step) {
        if (json_holds(field->name, field->json, id, 0, &step->arena))
            return true;
    }

    return false;
}

/* Testing */

static bool matches_glob(struct selector *selector, struct bytes glob, struct bytes text)
{
    if (!text.data)
        return false;

    /* A name with brackets, such as an IPv6 address or a placeholder, can be given as it is. */
    if (bytes_equal(glob, text))
        return true;

    buffer_set(&selector->text, text);
    return !memchr(text.data, '\0', text.size) &&
           fnmatch(glob.data, buffer_string(&selector->text), 0) == 0;
}

static bool belongs_to_call(const struct step *step, int64_t call)
{
    const struct wire *calls = step_scan(step, step_head(step)->calls);

    WIRE_EACH_ELEMENT (element, calls) {
        int64_t number;

        if (wire_integer(element, &number) && number == call)
            return true;
    }

    return step_head(step)->call == call;
}

static bool read_time(const struct step *step, const char *name, struct moment *when)
{
    struct bytes literal = step_json(step, name);

    return literal.data && moment_take_seconds(&literal, CLOCK_KIND_EPOCH, when);
}

static bool is_since(const struct step *step, struct moment limit)
{
    struct moment end;

    return (read_time(step, "reply_time", &end) || read_time(step, "time", &end)) &&
           end.nanoseconds >= limit.nanoseconds;
}

static bool is_until(const struct step *step, struct moment limit)
{
    struct moment start;

    return read_time(step, "time", &start) && start.nanoseconds <= limit.nanoseconds;
}

static enum pattern_result search_line(struct selector *selector, struct pattern *pattern,
                                       const struct step *step)
{
    buffer_clear(&selector->text);
    step_write(&selector->text, step);

    return pattern_search(pattern,
                          bytes_head(buffer_bytes(&selector->text), selector->text.size - 1), 0);
}

static enum pattern_result test_choice(struct selector *selector, const struct criterion *criterion,
                                       const struct choice *choice, struct step *step,
                                       struct step *setting)
{
    bool holds = false;

    switch (criterion->kind) {
    case BY_WORD:
        holds = step_is(step, criterion->name, choice->text.data);
        break;
    case BY_GLOB:
        if (setting && !step_has(step, criterion->name))
            step = setting;
        holds = matches_glob(selector, choice->text, step_text(step, criterion->name));
        break;
    case BY_CALL:
        holds = belongs_to_call(step, choice->call);
        break;
    case BY_SINCE:
        holds = is_since(step, choice->when);
        break;
    case BY_UNTIL:
        holds = is_until(step, choice->when);
        break;
    case BY_CORRELATION:
        holds = correlation_holds(step, choice->text);
        break;
    case BY_PATTERN:
        return search_line(selector, choice->pattern, step);
    }

    return holds ? PATTERN_MATCH : PATTERN_NO_MATCH;
}

enum pattern_result selector_test_within(struct selector *selector, struct step *step,
                                         struct step *setting)
{
    for (size_t index = 0; index < COUNT_OF(criteria); index++) {
        const struct choices *choices = &selector->of[index];
        enum pattern_result best = choices->count ? PATTERN_NO_MATCH : PATTERN_MATCH;

        for (size_t place = 0; place < choices->count && best != PATTERN_MATCH; place++) {
            enum pattern_result result =
                test_choice(selector, &criteria[index], &choices->items[place], step, setting);

            if (result != PATTERN_NO_MATCH)
                best = result;
        }

        if (best != PATTERN_MATCH)
            return best;
    }

    return PATTERN_MATCH;
}

enum pattern_result selector_test(struct selector *selector, struct step *step)
{
    return selector_test_within(selector, step, NULL);
}
