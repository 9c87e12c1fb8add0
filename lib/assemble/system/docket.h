/*
 * The effects and processes since the calls in flight last changed, in order. They are held so
 * that repeats can fold and later lines can amend them. When the docket is full it is written out,
 * so a flood of effects costs folding and never loses one.
 */
#ifndef ASSEMBLE_SYSTEM_DOCKET_H
#define ASSEMBLE_SYSTEM_DOCKET_H

#include "assemble/system/effect.h"

struct entry {
    struct entry *next;
    struct entry *variant;        /* the next with the same actor, operation, result and target */
    struct process_note *process; /* in place of the effect */
    struct effect effect;
    int64_t count; /* 0 once it has been folded into another */
    struct flow_list flows;
};

struct docket {
    struct block *block;
    struct arena arena;
    struct table index;
    struct entry *first;
    struct entry *last;
    const struct actor *last_actor;
    size_t size;

    /* What "$PROJECT" turned out to be, if the log has shown it. */
    struct buffer project;

    /* Whether what is held is written in the phase `unknown`. */
    bool no_protocol;

    struct buffer key;
    struct buffer text;
    struct buffer json;
    struct step step;

    const struct actor *spelt_actor;
    struct step actor_fields;
    size_t first_actor_field;
};

/* Makes a zeroed struct ready. */
void docket_begin(struct docket *docket, struct block *block);

/* Entries last until the docket is written. All that they are given is copied. */

/* Counts one more of the effect. */
struct entry *docket_add(struct docket *docket, const struct effect *effect);

/* The same, but an effect that is there already is not counted again. */
struct entry *docket_ensure(struct docket *docket, const struct effect *effect);

/* The first entry with this actor, operation, result and target, or NULL. */
struct entry *docket_find(struct docket *docket, const struct actor *actor,
                          enum operation operation, enum effect_result result, struct bytes target);

struct entry *docket_add_process(struct docket *docket, const struct process_note *note);

/* Adds those whose source the entry lacks. A file does not carry itself. */
void docket_add_flows(struct docket *docket, struct entry *entry, const struct flow_list *flows);

bool docket_is_full(const struct docket *docket);

/* Writes the entries as steps, and forgets them. */
void docket_write(struct docket *docket);

void docket_free(struct docket *docket);

/* These are the writing half. */
void docket_write_entry(struct docket *docket, const struct entry *entry);
void docket_set_flows(struct docket *docket, struct step *step, const struct flow_list *flows);

#endif
