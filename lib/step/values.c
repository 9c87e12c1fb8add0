/* Between the JSON text of a step's field and the value that it stands for. */
#include <stdlib.h>

#include "base/escape.h"
#include "base/moment.h"
#include "step/fields.h"
#include "step/step.h"
#include "json/payload.h"

/* A field's text is valid JSON, so a string or number needs no scan to stand as a value. */
static struct wire as_scalar(struct bytes json)
{
    struct wire value = {.data = json.data, .size = (uint32_t)json.size, .extent = 1};

    if (bytes_starts(json, "\"")) {
        value.type = WIRE_STRING;
        value.traits = memchr(json.data, '\\', json.size) ? WIRE_ESCAPED : 0;
    } else if (json.size && (json.data[0] == '-' || (json.data[0] >= '0' && json.data[0] <= '9'))) {
        value.type = WIRE_NUMBER;
    }
    return value;
}

struct bytes step_unquote(struct step *step, struct bytes json)
{
    struct wire value = as_scalar(json);

    if (value.type == WIRE_STRING && !value.traits)
        return (struct bytes){json.data + 1, json.size - 2};
    return wire_text(&value, &step->arena);
}

struct scanned_field {
    struct scanned_field *next;
    struct wire values[];
};

/* A field's text never changes where it lies, so its place tells which scan is its own. */
const struct wire *step_scan(const struct step *step, struct bytes json)
{
    struct step *keeper = (struct step *)step;

    for (const struct scanned_field *field = step->scanned; field; field = field->next) {
        if (field->values->data == json.data && field->values->size == json.size)
            return field->values;
    }

    const struct wire *value = wire_parse(&keeper->scanner, json);

    if (!value)
        return NULL;

    size_t size = value->extent * sizeof *value;
    struct scanned_field *field = arena_take(&keeper->arena, sizeof *field + size);

    field->next = step->scanned;
    keeper->scanned = field;
    return memcpy(field->values, value, size);
}

json_t *step_tree(const struct step *step, const char *name)
{
    return tree_parse(step_json(step, name));
}

struct bytes step_quote(struct step *step, struct bytes text)
{
    if (escape_json_plain_prefix(text) == text.size) {
        char *json = arena_reserve(&step->arena, text.size + 2);

        json[0] = json[text.size + 1] = '"';
        memcpy(json + 1, text.data, text.size);
        return (struct bytes){json, text.size + 2};
    }

    /* Not the step's scratch buffer, where the caller may have built `text`. */
    struct buffer escaped = {0};

    escape_json(&escaped, text);

    return arena_adopt(&step->arena, &escaped);
}

struct bytes step_spell_integer(struct step *step, int64_t value)
{
    return integer_spell(arena_reserve(&step->arena, INTEGER_SIZE), value);
}

struct seconds step_spell_seconds(struct step *step, int64_t nanoseconds)
{
    char *start = arena_reserve(&step->arena, 2 * INTEGER_SIZE);
    char *end = start;
    char room[INTEGER_SIZE];
    struct bytes whole = integer_spell(room, llabs(nanoseconds / NANOSECONDS_PER_SECOND));
    int64_t fraction = llabs(nanoseconds % NANOSECONDS_PER_SECOND);

    if (nanoseconds < 0)
        *end++ = '-';
    end = (char *)memcpy(end, whole.data, whole.size) + whole.size;

    if (fraction) {
        /* The leading 1 keeps the fraction's zeros, and then makes way for the point. */
        struct bytes digits = integer_spell(room, NANOSECONDS_PER_SECOND + fraction);

        memcpy(end, digits.data, digits.size);
        *end = '.';
        for (end += digits.size; end[-1] == '0';)
            end--;
    }
    return (struct seconds){bytes_between(start, end)};
}

void step_set_seconds(struct step *step, const char *name, int64_t nanoseconds)
{
    step_lend(step, bytes_of(name), step_spell_seconds(step, nanoseconds).literal);
}

void step_set_tree(struct step *step, const char *name, const json_t *value)
{
    if (!value)
        return;

    buffer_clear(&step->scratch);
    tree_write(&step->scratch, value, 0);
    step_set_json(step, name, buffer_bytes(&step->scratch));
}

/* Members of a struct */

static enum truth truth_in(struct bytes json)
{
    if (bytes_is(json, "true"))
        return TRUTH_TRUE;
    return bytes_is(json, "false") ? TRUTH_FALSE : TRUTH_UNSTATED;
}

void field_decode(const struct field *field, struct step *step, const void *blank,
                  struct bytes json)
{
    void *member = field_member(field, step->typed);
    const void *missing = field_member(field, blank);
    unsigned word;

    switch (field->kind) {
    case FIELD_TEXT:
        *(struct bytes *)member = step_unquote(step, json);
        break;
    case FIELD_JSON:
        *(struct bytes *)member = json;
        break;
    case FIELD_SECONDS:
        *(struct bytes *)member = as_scalar(json).type == WIRE_NUMBER ? json : BYTES_ABSENT;
        break;
    case FIELD_INTEGER:
        if (!bytes_to_integer(json, member))
            *(int64_t *)member = *(const int64_t *)missing;
        break;
    case FIELD_FLAG:
        *(bool *)member = bytes_is(json, "true");
        break;
    case FIELD_TRUTH:
        *(enum truth *)member = truth_in(json);
        break;
    case FIELD_WORD:
        word = vocabulary_find(field->words, step_unquote(step, json));
        *(unsigned *)member = field->words[word] ? word : *(const unsigned *)missing;
        break;
    }
}

static struct bytes spell_text(struct step *step, struct bytes text)
{
    return text.data ? step_quote(step, text) : BYTES_ABSENT;
}

struct bytes field_spell(const struct field *field, struct step *step, const void *blank)
{
    static const char *const truths[] = {[TRUTH_FALSE] = "false", [TRUTH_TRUE] = "true"};
    const void *member = field_member(field, step->typed);

    switch (field->kind) {
    case FIELD_TEXT:
        return spell_text(step, *(const struct bytes *)member);
    case FIELD_JSON:
    case FIELD_SECONDS:
        return *(const struct bytes *)member;
    case FIELD_INTEGER:
        if (*(const int64_t *)member == *(const int64_t *)field_member(field, blank))
            return BYTES_ABSENT;
        return step_spell_integer(step, *(const int64_t *)member);
    case FIELD_FLAG:
        return *(const bool *)member ? BYTES("true") : BYTES_ABSENT;
    case FIELD_TRUTH:
        return bytes_of(truths[*(const enum truth *)member]);
    case FIELD_WORD:
        return spell_text(step, bytes_of(field->words[*(const unsigned *)member]));
    }
    return BYTES_ABSENT;
}
