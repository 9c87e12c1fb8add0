/* What the operands of a summary stand for: a list of audits, each with a name of its own. */
#ifndef PIPELINE_SUMMARY_OPERANDS_H
#define PIPELINE_SUMMARY_OPERANDS_H

#include "base/arena.h"
#include "base/table.h"
#include "mcpsift/options.h"

/* An audit that could record nothing leaves this file, with its `message`. */
#define AUDIT_FAILURE_FILE "failure.json"
#define AUDIT_FAILURE_MARK "mcpsift_failure"

enum audit_form {
    AUDIT_RECORDINGS, /* anything that `report` takes */
    AUDIT_REPORTS,    /* one or more, in JSON */
    AUDIT_BUNDLE,
    AUDIT_FAILURE,
};

struct audit_operand {
    const char *path;
    enum audit_form form;
};

/* A zeroed struct is empty. */
struct audit_operands {
    struct audit_operand *items;
    size_t count;
    size_t capacity;

    struct table names; /* each that is taken -> how many wanted it */
    struct arena arena;
};

/* Adds the operand, or each audit in it if it is a directory that holds nothing else. */
void audit_operands_add(struct audit_operands *operands, const char *path);

/* A name that is new each time: that of the file or directory, with a number if need be. */
struct bytes audit_operands_name(struct audit_operands *operands, const char *path);

void audit_operands_free(struct audit_operands *operands);

#endif
