/*
 * The effects and processes since the calls in flight last changed, in order. They are held so
 * that repeats can fold and later lines can amend them. When the ledger is full it is written out,
 * so a flood of effects costs folding and never loses one.
 */
#ifndef ASSEMBLE_SYSTEM_LEDGER_H
#define ASSEMBLE_SYSTEM_LEDGER_H

#include "assemble/system/effect.h"

struct entry {
    struct entry *next;
    struct process_note *process; /* in place of the effect */
    struct effect effect;
    int64_t count; /* 0 once it has been folded into another */
    struct flow_list flows;
};

/* A zeroed struct with its `block` set is ready. */
struct ledger {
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
};

/* Entries last until the ledger is written. All that they are given is copied. */

/* Counts one more of the effect. */
struct entry *ledger_add(struct ledger *ledger, const struct effect *effect);

/* The same, but an effect that is there already is not counted again. */
struct entry *ledger_ensure(struct ledger *ledger, const struct effect *effect);

/* The first entry with this actor, operation, result and target, or NULL. */
struct entry *ledger_find(struct ledger *ledger, const struct actor *actor,
                          enum operation operation, enum effect_result result,
                          struct bytes target);

struct entry *ledger_add_process(struct ledger *ledger, const struct process_note *note);

/* Adds those whose source the entry lacks. A file does not carry itself. */
void ledger_add_flows(struct ledger *ledger, struct entry *entry, const struct flow_list *flows);

bool ledger_is_full(const struct ledger *ledger);

/* Writes the entries as steps, and forgets them. */
void ledger_write(struct ledger *ledger);

void ledger_free(struct ledger *ledger);

/* These are the writing half. */
void ledger_write_entry(struct ledger *ledger, const struct entry *entry);
void ledger_set_flows(struct ledger *ledger, struct step *step, const struct flow_list *flows);

#endif
