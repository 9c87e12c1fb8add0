/* Between the JSON text of a step's field and the value that it stands for. */
#include <stdlib.h>

#include "base/escape.h"
#include "base/moment.h"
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

double step_real(const struct step *step, const char *name, double otherwise)
{
    struct wire value = as_scalar(step_json(step, name));

    wire_real(&value, &otherwise);
    return otherwise;
}

const struct wire *step_wire(const struct step *step, const char *name,
                             struct wire_scanner *scanner)
{
    struct bytes json = step_json(step, name);

    return json.data ? wire_parse(scanner, json) : NULL;
}

json_t *step_tree(const struct step *step, const char *name)
{
    return tree_parse(step_json(step, name));
}

void step_set_json(struct step *step, const char *name, struct bytes json)
{
    step_lend(step, bytes_of(name), arena_copy(&step->arena, json));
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

    struct bytes json = arena_copy(&step->arena, buffer_bytes(&escaped));

    buffer_free(&escaped);
    return json;
}

struct bytes step_spell_integer(struct step *step, int64_t value)
{
    return integer_spell(arena_reserve(&step->arena, INTEGER_SIZE), value);
}

void step_set_seconds(struct step *step, const char *name, int64_t nanoseconds)
{
    struct buffer *text = &step->scratch;
    int64_t fraction = llabs(nanoseconds % NANOSECONDS_PER_SECOND);

    buffer_set(text, nanoseconds < 0 ? BYTES("-") : BYTES(""));
    buffer_add_integer(text, llabs(nanoseconds / NANOSECONDS_PER_SECOND));

    if (fraction) {
        size_t point = text->size;

        /* The leading 1 keeps the fraction's zeros, and then makes way for the point. */
        buffer_add_integer(text, NANOSECONDS_PER_SECOND + fraction);
        text->data[point] = '.';
        while (text->data[text->size - 1] == '0')
            text->size--;
    }
    step_set_json(step, name, buffer_bytes(text));
}

void step_set_tree(struct step *step, const char *name, const json_t *value)
{
    if (!value)
        return;

    buffer_clear(&step->scratch);
    tree_write(&step->scratch, value, 0);
    step_set_json(step, name, buffer_bytes(&step->scratch));
}

void step_set_payload(struct step *step, const char *name, const struct wire *value)
{
    step_set_json(step, name, payload_text(value, &step->scratch));
}
