/* The parts of a report. Each has a file in sections/, which builds it and lays it out. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/builder.h"
#include "report/layout.h"

struct section {
    const char *id;
    const char *title; /* NULL for the head */

    /*
     * Adds its members to the document, which by then has its scope, calls, phases and review. NULL
     * for a part that model.c builds in an order of its own.
     */
    void (*build)(struct builder *builder);

    /* Puts its elements, from the document alone. A section that puts none has no heading either.
     */
    void (*write)(struct layout *layout);

    /* A short report leaves it out. */
    bool is_evidence;
};

/* In the order of a report. Ends with NULL. */
extern const struct section *const report_sections[];

/* Lays out all of them. */
void sections_write(struct layout *layout);

/* What sections share. */

/* activity.c: the processes, effects and folds of a call or a phase. */
void section_write_activity(struct layout *layout, const json_t *holder);

/* processes.c */
void section_write_processes(struct layout *layout, const json_t *processes);

#endif
