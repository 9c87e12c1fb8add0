/*
 * One line of a step stream: a list of fields, each a name and the JSON text of its value. Fields
 * that a stage does not know pass through untouched, and a step costs the same whether it came
 * from a pipe or from the stage before. mcpsift-steps(5) says what the fields mean.
 *
 * A zeroed struct is ready, and one struct is meant to be used again for line after line. What the
 * getters return lasts until the step is begun or parsed again.
 */
#ifndef STEP_STEP_H
#define STEP_STEP_H

#include "mcpsift/sink.h"
#include "json/tree.h"

enum {
    STEP_STREAM_VERSION = 1,
    STEP_FIELD_LIMIT = 1000,
};

enum step_type {
    STEP_OTHER, /* a type that this version does not know */
    STEP_RUN,
    STEP_CONTEXT,
    STEP_SERVER,
    STEP_TOOL,
    STEP_PROMPT,
    STEP_RESOURCE,
    STEP_REQUEST,
    STEP_CALL,
    STEP_NOTIFY,
    STEP_PROCESS,
    STEP_EFFECT,
    STEP_GAP,
    STEP_FINDING,
    STEP_END,
};

struct step_field {
    struct bytes name; /* as written between its quotes */
    struct bytes json;
};

struct step {
    enum step_type type;
    struct step_field *items;
    size_t count;
    size_t capacity;
    uint64_t names;     /* a filter that rules out most names that the step lacks */
    struct arena arena; /* also free for a stage's own short-lived text */
    struct buffer scratch;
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

/* Appends the step as one line of JSON, with its newline. */
void step_write(struct buffer *out, const struct step *step);

/* The whole step as an object, a new reference. */
json_t *step_to_tree(const struct step *step);

const char *step_type_name(enum step_type type);

/* Getters. A field that is missing or of another type is absent, NULL, false or `otherwise`. */

/* A field's JSON text. */
struct bytes step_field(const struct step *step, struct bytes name);

static inline struct bytes step_json(const struct step *step, const char *name)
{
    return step_field(step, bytes_of(name));
}

static inline bool step_has(const struct step *step, const char *name)
{
    return step_json(step, name).data != NULL;
}

struct bytes step_text(struct step *step, const char *name);
bool step_is(struct step *step, const char *name, const char *text);
bool step_boolean(const struct step *step, const char *name, bool otherwise);
int64_t step_integer(const struct step *step, const char *name, int64_t otherwise);
double step_real(const struct step *step, const char *name, double otherwise);

/* The field, scanned. This is much quicker than a tree. */
const struct wire *step_wire(const struct step *step, const char *name,
                             struct wire_scanner *scanner);

/* A new reference. */
json_t *step_tree(const struct step *step, const char *name);

/*
 * Setters. Each replaces the field or adds it at the end, and copies the value. `name` is borrowed
 * and needs no escaping. An absent or NULL value changes nothing, since unknown fields are absent.
 */
void step_set_text(struct step *step, const char *name, struct bytes text);
void step_set_string(struct step *step, const char *name, const char *text);
void step_set_boolean(struct step *step, const char *name, bool value);
void step_set_integer(struct step *step, const char *name, int64_t value);
void step_set_seconds(struct step *step, const char *name, int64_t nanoseconds);
void step_set_json(struct step *step, const char *name, struct bytes json);
void step_set_tree(struct step *step, const char *name, const json_t *value);

/* A recorded value, in the form that json/payload.h describes. */
void step_set_payload(struct step *step, const char *name, const struct wire *value);

/* Without a copy: `name` and `json` must outlast the step's use. */
void step_lend(struct step *step, struct bytes name, struct bytes json);

void step_remove(struct step *step, const char *name);

#endif
