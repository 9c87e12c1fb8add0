/* A step as a list of fields, and as a whole line. values.c reads and sets single fields. */
#include "step/step.h"

#include "base/memory.h"
#include "step/vocabulary.h"
#include "json/payload.h"

static const char *const type_names[] = {
    [STEP_OTHER] = "",
    [STEP_RUN] = "run",
    [STEP_CONTEXT] = "context",
    [STEP_SERVER] = "server",
    [STEP_TOOL] = "tool",
    [STEP_PROMPT] = "prompt",
    [STEP_RESOURCE] = "resource",
    [STEP_REQUEST] = "request",
    [STEP_CALL] = "call",
    [STEP_NOTIFY] = "notify",
    [STEP_PROCESS] = "process",
    [STEP_EFFECT] = "effect",
    [STEP_GAP] = "gap",
    [STEP_FINDING] = "finding",
    [STEP_END] = "end",
    NULL,
};

const char *step_type_name(enum step_type type)
{
    return type_names[type];
}

void step_clear(struct step *step)
{
    step->count = 0;
    memset(step->slots, 0, sizeof step->slots);
    arena_reset(&step->arena);
}

static inline void append_field(struct step *step, struct bytes name, struct bytes json)
{
    uint16_t *slot = &step->slots[step_slot(name)];

    if (step->count == step->capacity)
        step->items = memory_grow(step->items, step->count, &step->capacity, sizeof *step->items);

    step->items[step->count++] = (struct step_field){name, json, *slot};
    *slot = (uint16_t)step->count;
}

void step_lend(struct step *step, struct bytes name, struct bytes json)
{
    if (!json.data)
        return;

    struct step_field *field = step_find(step, name);

    if (field)
        field->json = json;
    else if (step->count < UINT16_MAX)
        append_field(step, name, json);
}

void step_remove(struct step *step, const char *name)
{
    const struct step_field *removed = step_find(step, bytes_of(name));
    size_t count = step->count;

    if (!removed)
        return;

    step->count = 0;
    memset(step->slots, 0, sizeof step->slots);
    for (const struct step_field *field = step->items; count; field++, count--) {
        if (field != removed)
            append_field(step, field->name, field->json);
    }
}

void step_set_type(struct step *step, enum step_type type)
{
    step->type = type;
    step_set_string(step, "type", type_names[type]);
}

void step_begin(struct step *step, enum step_type type, struct bytes run)
{
    step_clear(step);
    step_set_type(step, type);
    step_set_text(step, "run", run);
}

void step_free(struct step *step)
{
    free(step->items);
    arena_free(&step->arena);
    buffer_free(&step->scratch);
    *step = (struct step){0};
}

void step_copy(struct step *copy, const struct step *step)
{
    step_clear(copy);
    copy->type = step->type;

    for (size_t index = 0; index < step->count; index++)
        append_field(copy, arena_copy(&copy->arena, step->items[index].name),
                     arena_copy(&copy->arena, step->items[index].json));
}

/* A stream that another program wrote may be spaced, or not strict. */
static struct bytes strict_text(struct step *step, const struct wire *value)
{
    const unsigned suspect =
        WIRE_RESPELT | WIRE_INVISIBLE | WIRE_INVALID_TEXT | WIRE_NOT_FINITE | WIRE_SPACED;

    if (!(value->traits & suspect))
        return wire_source(value);
    return arena_copy(&step->arena, payload_text(value, &step->scratch));
}

bool step_from_wire(struct step *step, const struct wire *line)
{
    if (wire_type_of(line) != WIRE_OBJECT || line->count > STEP_FIELD_LIMIT)
        return false;

    step_clear(step);
    WIRE_EACH_MEMBER (key, line) {
        struct bytes name = strict_text(step, key);

        step_lend(step, (struct bytes){name.data + 1, name.size - 2}, strict_text(step, key + 1));
    }

    struct bytes type = step_text(step, "type");
    unsigned known = vocabulary_find(type_names, type);

    step->type = type_names[known] ? (enum step_type)known : STEP_OTHER;
    return type.size && step_has(step, "run");
}

static inline char *append(char *end, struct bytes text)
{
    return (char *)memcpy(end, text.data, text.size) + text.size;
}

size_t step_size(const struct step *step)
{
    size_t size = 0;

    for (size_t index = 0; index < step->count; index++)
        size += step->items[index].name.size + step->items[index].json.size;
    return size;
}

void step_write(struct buffer *out, const struct step *step)
{
    size_t size = step_size(step) + (step->count + 1) * sizeof "\"\":";
    char *end = append(buffer_reserve(out, size), BYTES("{"));

    for (size_t index = 0; index < step->count; index++) {
        end = index ? append(end, BYTES(",\"")) : append(end, BYTES("\""));
        end = append(end, step->items[index].name);
        end = append(end, BYTES("\":"));
        end = append(end, step->items[index].json);
    }
    out->size = (size_t)(append(end, BYTES("}\n")) - out->data);
}

/* A packed step is its type and count, and then for each field two sizes, a name and JSON. */
struct packing {
    uint32_t first;
    uint32_t second;
};

static inline char *append_packing(char *end, size_t first, size_t second)
{
    struct packing packing = {(uint32_t)first, (uint32_t)second};

    return append(end, (struct bytes){(const char *)&packing, sizeof packing});
}

static inline struct packing take_packing(struct bytes *rest)
{
    struct packing packing;

    memcpy(&packing, rest->data, sizeof packing);
    *rest = bytes_from(*rest, sizeof packing);
    return packing;
}

void step_pack(struct buffer *out, const struct step *step)
{
    char *end = buffer_reserve(out, step_size(step) + (step->count + 1) * sizeof(struct packing));

    end = append_packing(end, step->type, step->count);
    for (size_t index = 0; index < step->count; index++) {
        const struct step_field *field = &step->items[index];

        end = append_packing(end, field->name.size, field->json.size);
        end = append(append(end, field->name), field->json);
    }
    out->size = (size_t)(end - out->data);
}

void step_unpack(struct step *step, struct bytes *rest)
{
    struct packing header = take_packing(rest);

    step_clear(step);
    step->type = (enum step_type)header.first;

    while (step->count < header.second) {
        struct packing sizes = take_packing(rest);

        append_field(step, (struct bytes){rest->data, sizes.first},
                     (struct bytes){rest->data + sizes.first, sizes.second});
        *rest = bytes_from(*rest, (size_t)sizes.first + sizes.second);
    }
}

json_t *step_to_tree(const struct step *step)
{
    struct wire_scanner scanner = {0};
    json_t *object = json_object();

    for (size_t index = 0; index < step->count; index++) {
        const struct step_field *field = &step->items[index];

        json_object_setn_new_nocheck(object, field->name.data, field->name.size,
                                     tree_from_wire(wire_parse(&scanner, field->json)));
    }

    wire_scanner_free(&scanner);
    return object;
}
