/*
 * A validator for JSON Schema 2020-12 and draft-07. It works on scanned JSON, so checking a value
 * builds no tree. References resolve within the schema only, and `format` is an annotation, as both
 * drafts have it by default.
 *
 * The answer has three values. Whatever cannot be decided, such as a remote reference, a malformed
 * keyword or work past the limits, is SCHEMA_UNDECIDED and never a pass.
 */
#ifndef JUDGE_SCHEMA_SCHEMA_H
#define JUDGE_SCHEMA_SCHEMA_H

#include "json/wire.h"

enum {
    SCHEMA_SIZE_LIMIT = 1 << 20,
};

struct schema;

enum schema_dialect {
    SCHEMA_2020_12 = 1 << 0,
    SCHEMA_DRAFT_07 = 1 << 1,
};

enum schema_verdict {
    SCHEMA_VALID,
    SCHEMA_INVALID,
    SCHEMA_UNDECIDED,
};

/* A zeroed struct is ready, and can be used again. */
struct schema_report {
    /* May be NULL. Whether a value only stands for the real one, and so cannot be blamed. */
    bool (*is_stand_in)(const struct wire *value);

    /* Unless the value is valid: where, as "$.box[2]", and why. Neither quotes the value. */
    struct buffer path;
    struct buffer reason;

    /* A keyword that was met and that this dialect does not define, or absent. */
    struct bytes unknown_keyword;
};

/*
 * Copies `text`. `dialect` holds unless the schema names one. This never fails: a schema that
 * cannot be used leaves every value undecided, with the reason.
 */
struct schema *schema_new(struct bytes text, enum schema_dialect dialect);
void schema_free(struct schema *schema);

/* A measure of the memory that the schema may come to hold, in bytes of schema text. */
size_t schema_weight(const struct schema *schema);

/* The work is bounded by a multiple of the value's size. */
enum schema_verdict schema_validate(struct schema *schema, const struct wire *value,
                                    struct schema_report *report);

void schema_report_free(struct schema_report *report);

#endif
