/* Which member of a step's struct stands for which field of its line. Private to this folder. */
#ifndef STEP_FIELDS_H
#define STEP_FIELDS_H

#include "step/head.h"

struct step;

/* The first three are held as bytes. */
enum field_kind {
    FIELD_TEXT,
    FIELD_JSON,    /* any value, as it is spelt */
    FIELD_SECONDS, /* a struct seconds */
    FIELD_INTEGER, /* an int64_t */
    FIELD_FLAG,    /* a bool, which is spelt only if it is true */
    FIELD_TRUTH,   /* an enum truth */
    FIELD_WORD,    /* an enum that indexes `words` */
};

struct field {
    const char *name;
    enum field_kind kind;
    size_t offset;
    const char *const *words;
};

struct field_table {
    const struct field *fields; /* in the order in which they are spelt */
    size_t count;
    const void *blank; /* the struct for a line with none of them */
    size_t size;
};

const struct field_table *field_table_of(enum step_type type);

static inline bool field_is_bytes(const struct field *field)
{
    return field->kind <= FIELD_SECONDS;
}

static inline size_t field_size(const struct field *field)
{
    static const size_t sizes[] = {
        [FIELD_TEXT] = sizeof(struct bytes),
        [FIELD_JSON] = sizeof(struct bytes),
        [FIELD_SECONDS] = sizeof(struct seconds),
        [FIELD_INTEGER] = sizeof(int64_t),
        [FIELD_FLAG] = sizeof(bool),
        [FIELD_TRUTH] = sizeof(enum truth),
        [FIELD_WORD] = sizeof(unsigned),
    };

    return sizes[field->kind];
}

/* The field's member in a struct. */
static inline void *field_member(const struct field *field, const void *typed)
{
    return (char *)typed + field->offset;
}

/* Sets the member in the step's struct from the field's JSON, which may be absent. */
void field_decode(const struct field *field, struct step *step, const void *blank,
                  struct bytes json);

/* The JSON for the member in the step's struct. Absent if the field is to be left out. */
struct bytes field_spell(const struct field *field, struct step *step, const void *blank);

#endif
