/*
 * One line of a step stream. mcpsift-steps(5) says what its fields mean. A step has two forms,
 * which always agree, and each is made from the other only when someone first asks for it:
 *
 * - A struct with the fields that the library knows: effect.h, call.h, process.h, and for any other
 *   type just the head. A field that is missing, or has a value of another kind, is blank there.
 * - A list of all its fields, each a name and JSON text, for pipes and for work on whole lines. So
 *   unknown fields, and odd values of known ones, pass through untouched.
 *
 * A zeroed struct is ready, and one struct is meant to be used again for line after line. What the
 * getters return lasts until the step is begun or parsed again.
 */
#ifndef STEP_STEP_H
#define STEP_STEP_H

#include "mcpsift/sink.h"
#include "step/call.h"
#include "step/effect.h"
#include "step/process.h"
#include "json/payload.h"
#include "json/tree.h"

enum {
    STEP_STREAM_VERSION = 1,
    STEP_FIELD_LIMIT = 1000,
    STEP_SLOT_COUNT = 64,
};

struct step_field {
    struct bytes name; /* as written between its quotes */
    struct bytes json;
    uint16_t sharing; /* the field before it in its slot, counting from 1 */
};

struct step {
    enum step_type type;
    struct step_head *typed; /* the start of its struct; NULL until that is asked for */
    bool is_unspelt;         /* it has only its struct so far */

    /* Read these through STEP_EACH_FIELD. */
    struct step_field *fields;
    size_t field_count;
    size_t field_capacity;
    uint16_t slots[STEP_SLOT_COUNT]; /* the last field whose name falls there, counting from 1 */
    struct arena arena;              /* also free for a stage's own short-lived text */
    struct buffer scratch;

    struct wire_scanner scanner;
    struct scanned_field *scanned; /* a list, in the arena */
};

/* Empties the step and sets `type` and `run`. */
void step_begin(struct step *step, enum step_type type, struct bytes run);
void step_set_type(struct step *step, enum step_type type);
void step_clear(struct step *step);
void step_free(struct step *step);

/* Makes `copy` the same as `step`, with text of its own, for a stage that holds steps back. */
void step_copy(struct step *copy, const struct step *step);

/* Takes the fields of a scanned line, whose text it borrows. False if that is no step. */
bool step_from_wire(struct step *step, const struct wire *line);

/* The bytes of all its names and values. */
size_t step_size(const struct step *step);

/* Appends the step as one line of JSON, with its newline. */
void step_write(struct buffer *out, const struct step *step);

/* Appends the step in a form that is only for this process, and that needs no scan to read back. */
void step_pack(struct buffer *out, const struct step *step);

/* Takes one packed step from `rest`, whose text it borrows. */
void step_unpack(struct step *step, struct bytes *rest);

/* The whole step as an object, a new reference. */
json_t *step_to_tree(const struct step *step);

/* The struct. It lasts as long as what getters return, and shows later changes. */

const struct step_head *step_decode(const struct step *step);

static inline const struct step_head *step_head(const struct step *step)
{
    return step->typed ? step->typed : step_decode(step);
}

/* Each gives a blank for a step of another type. */

static inline const struct effect *step_effect(const struct step *step)
{
    return step->type == STEP_EFFECT ? (const struct effect *)step_head(step) : &blank_effect;
}

static inline const struct process *step_process(const struct step *step)
{
    return step->type == STEP_PROCESS ? (const struct process *)step_head(step) : &blank_process;
}

static inline const struct call *step_call(const struct step *step)
{
    return step_type_has_call(step->type) ? (const struct call *)step_head(step) : &blank_call;
}

/*
 * The first makes a step of a struct. It keeps the arena, so call step_clear before putting the
 * struct's text there. The second gives a step the members in which a changed copy of its struct
 * differs. Both borrow text, which must outlast the step's use. Invalid bytes become U+FFFD, as
 * they would through a pipe.
 */
void step_begin_typed(struct step *step, enum step_type type, const struct step_head *typed);
void step_update_typed(struct step *step, const struct step_head *typed);

static inline void step_begin_effect(struct step *step, const struct effect *effect)
{
    step_begin_typed(step, STEP_EFFECT, &effect->head);
}

static inline void step_update_effect(struct step *step, const struct effect *effect)
{
    step_update_typed(step, &effect->head);
}

static inline void step_begin_process(struct step *step, const struct process *process)
{
    step_begin_typed(step, STEP_PROCESS, &process->head);
}

static inline void step_update_process(struct step *step, const struct process *process)
{
    step_update_typed(step, &process->head);
}

/* The list */

void step_spell(const struct step *step);

static inline const struct step_field *step_fields(const struct step *step)
{
    if (step->is_unspelt)
        step_spell(step);
    return step->fields;
}

/* The body may replace values, but not add or remove fields. */
#define STEP_EACH_FIELD(field, step)                                                               \
    for (const struct step_field *(field) = step_fields(step);                                     \
         (field) && (field) < (step)->fields + (step)->field_count; (field)++)

/* Getters. A field that is missing or of another type is absent, NULL, false or `otherwise`. */

/* Inline, a literal name's size and slot are known to the compiler. */
#define STEP_INLINE static inline __attribute__((always_inline))

STEP_INLINE size_t step_slot(struct bytes name)
{
    if (!name.size)
        return 0;

    return (11 * name.size + 3 * (size_t)(unsigned char)name.data[0] +
            5 * (size_t)(unsigned char)name.data[name.size - 1]) %
           STEP_SLOT_COUNT;
}

STEP_INLINE const struct step_field *step_find(const struct step *step, struct bytes name)
{
    const struct step_field *fields = step_fields(step);

    for (size_t place = step->slots[step_slot(name)]; place; place = fields[place - 1].sharing) {
        if (bytes_equal(name, fields[place - 1].name))
            return &fields[place - 1];
    }
    return NULL;
}

/* A field's JSON text. */
STEP_INLINE struct bytes step_json(const struct step *step, const char *name)
{
    const struct step_field *field = step_find(step, bytes_of(name));

    return field ? field->json : BYTES_ABSENT;
}

STEP_INLINE bool step_has(const struct step *step, const char *name)
{
    return step_find(step, bytes_of(name)) != NULL;
}

/* The text of a field's JSON, if that is a string. */
struct bytes step_unquote(struct step *step, struct bytes json);

STEP_INLINE struct bytes step_text(struct step *step, const char *name)
{
    struct bytes json = step_json(step, name);

    return json.data ? step_unquote(step, json) : BYTES_ABSENT;
}

STEP_INLINE bool step_is(struct step *step, const char *name, const char *text)
{
    struct bytes own = step_text(step, name);

    return own.data && bytes_is(own, text);
}

STEP_INLINE bool step_boolean(const struct step *step, const char *name, bool otherwise)
{
    struct bytes json = step_json(step, name);

    return bytes_is(json, "true") || (otherwise && !bytes_is(json, "false"));
}

STEP_INLINE int64_t step_integer(const struct step *step, const char *name, int64_t otherwise)
{
    struct bytes json = step_json(step, name);

    if (json.data)
        bytes_to_integer(json, &otherwise);
    return otherwise;
}

/* The JSON of a field or member, scanned once for all the stages that ask. NULL if it is absent. */
const struct wire *step_scan(const struct step *step, struct bytes json);

STEP_INLINE const struct wire *step_wire(const struct step *step, const char *name)
{
    return step_scan(step, step_json(step, name));
}

/* A new reference. */
json_t *step_tree(const struct step *step, const char *name);

/*
 * Setters. Each replaces the field or adds it at the end, and copies the value. `name` is borrowed
 * and needs no escaping. An absent or NULL value changes nothing, since unknown fields are absent.
 */
void step_set_seconds(struct step *step, const char *name, int64_t nanoseconds);
void step_set_tree(struct step *step, const char *name, const json_t *value);

/* For the setters below. Absent JSON removes the field. */
void step_change(struct step *step, struct bytes name, struct bytes json);

/* Without a copy: `name` and `json` must outlast the step's use. */
STEP_INLINE void step_lend(struct step *step, struct bytes name, struct bytes json)
{
    uint16_t *slot = &step->slots[step_slot(name)];

    if (!json.data)
        return;

    /* Most fields are new to a step that is still being built. */
    if (*slot || step->typed || step->field_count == step->field_capacity ||
        step->field_count >= STEP_FIELD_LIMIT) {
        step_change(step, name, json);
        return;
    }
    step->fields[step->field_count++] = (struct step_field){name, json, 0};
    *slot = (uint16_t)step->field_count;
}

STEP_INLINE void step_set_json(struct step *step, const char *name, struct bytes json)
{
    step_lend(step, bytes_of(name), arena_copy(&step->arena, json));
}

/* A recorded value, in the form that json/payload.h describes. */
STEP_INLINE void step_set_payload(struct step *step, const char *name, const struct wire *value)
{
    if (value)
        step_set_json(step, name, payload_text(value, &step->scratch));
}

/* Each returns JSON that lies in the step. */
struct bytes step_quote(struct step *step, struct bytes text);
struct bytes step_spell_integer(struct step *step, int64_t value);
struct seconds step_spell_seconds(struct step *step, int64_t nanoseconds);

STEP_INLINE void step_set_text(struct step *step, const char *name, struct bytes text)
{
    if (text.data)
        step_lend(step, bytes_of(name), step_quote(step, text));
}

STEP_INLINE void step_set_string(struct step *step, const char *name, const char *text)
{
    step_set_text(step, name, bytes_of(text));
}

STEP_INLINE void step_set_boolean(struct step *step, const char *name, bool value)
{
    step_lend(step, bytes_of(name), value ? BYTES("true") : BYTES("false"));
}

STEP_INLINE void step_set_integer(struct step *step, const char *name, int64_t value)
{
    step_lend(step, bytes_of(name), step_spell_integer(step, value));
}

void step_remove(struct step *step, const char *name);

#endif
