/*
 * The effects and processes since the calls in flight last changed, in order. They are held so
 * that repeats can fold and later lines can amend them. When too many are held they are written
 * out, so a flood of effects costs folding and never loses one.
 */
#ifndef ASSEMBLE_SYSTEM_PENDING_H
#define ASSEMBLE_SYSTEM_PENDING_H

#include "assemble/system/flows.h"
#include "assemble/system/log.h"
#include "step/step.h"

/* Where in the conversation something belongs. */
struct occasion {
    struct attribution attribution;
    int64_t during; /* another call that was in flight, or 0 */
    uint64_t mark;  /* equal for equal occasions, and never 0 */
};

/* Who had an effect: one program in one process on one occasion. */
struct author {
    int64_t pid;
    struct bytes exe;
    struct bytes program;
    struct occasion occasion;
    uint64_t identity; /* of all but the pid, since repeats fold across processes */
};

/* A start-up has thousands of these, so each has room only for the fields that it uses. */
struct pending_step {
    struct pending_step *next;
    struct pending_step *variant; /* the next with the same author, op, result and target */
    const struct author *author;
    struct place at;
    struct moment when;
    int64_t count;           /* 0 once it has been folded into another */
    struct flow_list *flows; /* or NULL */

    const struct process *process; /* in place of all the rest */
    struct bytes target;
    struct bytes texts; /* its other text, packed */
    uint32_t flags;     /* a bit for each of its flags */
    enum operation op;
    enum truth ok;
};

/* Where the members of one kind lie in a `struct effect`. */
struct effect_members {
    uint16_t offsets[48];
    size_t count;
};

struct pending {
    struct system_log *log;
    struct effect_members texts;
    struct effect_members flags;

    struct arena arena;
    struct table index;
    struct pending_step *first;
    struct pending_step *last;
    const struct author *last_author;
    size_t size;

    /* What "$PROJECT" turned out to be, if the log has shown it. */
    struct buffer project;

    struct buffer key;
    struct buffer text;
    struct step step;
};

/* An effect that waits to see what follows it. There is none if `author` is NULL. */
struct postponed_effect {
    const struct author *author;
    struct place at;
    struct moment when;
    struct effect effect;
    struct arena arena;
};

/* An effect that has the event's result, and no target yet. */
struct effect effect_of_event(const struct event *event, enum operation op);

/* A copy that lies in `arena`. */
const struct author *author_copy(const struct author *author, struct arena *arena);

/* Makes a zeroed struct ready. */
void pending_begin(struct pending *pending, struct system_log *log);

/*
 * These are for the event in hand. They copy all that they are given, and what they return lasts
 * until the steps are written.
 */

/* Counts one more of the effect. */
struct pending_step *pending_add(struct pending *pending, const struct author *author,
                                 const struct effect *effect);

/* The same, but an effect that is there already is not counted again. */
struct pending_step *pending_ensure(struct pending *pending, const struct author *author,
                                    const struct effect *effect);

struct pending_step *pending_add_process(struct pending *pending, const struct author *author,
                                         const struct process *process);

/* Replaces what waits. The arguments must not point into that. */
void pending_postpone(struct pending *pending, struct postponed_effect *postponed,
                      const struct author *author, const struct effect *effect);

struct pending_step *pending_add_postponed(struct pending *pending,
                                           const struct postponed_effect *postponed);

/* The first effect with this author, op, result and target, or NULL. */
struct pending_step *pending_find(struct pending *pending, const struct author *author,
                                  enum operation op, enum truth ok, struct bytes target);

/* The fields that the effect was added with. */
struct effect pending_effect(const struct pending *pending, const struct pending_step *held);

/* Changes one flag of an effect, such as `directory`, for what a later line shows. */
#define PENDING_SET(pending, held, flag, value)                                                    \
    pending_set_flag(pending, held, offsetof(struct effect, flag), value)

void pending_set_flag(const struct pending *pending, struct pending_step *held, size_t offset,
                      bool value);

/* Adds those whose source it lacks. A file does not carry itself. `flows` may be NULL. */
void pending_add_flows(struct pending *pending, struct pending_step *held,
                       const struct flow_list *flows);

/* Gives any step `carries` and `flows`, unless there are none. */
void pending_spell_flows(struct pending *pending, struct step *step, const struct flow_list *flows);

bool pending_is_full(const struct pending *pending);

/* Writes the steps and forgets them. With `lacks_protocol`, their phase is `unknown`. */
void pending_write(struct pending *pending, bool lacks_protocol);
void pending_free(struct pending *pending);

#endif
