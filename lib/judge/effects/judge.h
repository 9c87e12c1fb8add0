/* What is known of one server's run so far, in the light of which its next effect is judged. */
#ifndef JUDGE_EFFECTS_JUDGE_H
#define JUDGE_EFFECTS_JUDGE_H

#include "judge/effects/history.h"
#include "judge/effects/installation.h"
#include "judge/effects/mentions.h"

struct judge {
    struct context context;
    struct mentions mentions;
    struct installation installation;
    struct history history;

    struct table actors; /* of struct acting_program, by pid */
    bool started[2];     /* the first process was seen: of the server, and of its set-up */
    bool server_speaks;

    json_t *manifest; /* of a run directory, or NULL */

    struct buffer text;
    struct wire_scanner scanner;
};

enum {
    EFFECT_CALL_LIMIT = 64,
};

/* The fields of an `effect` step. Text is borrowed from the step. */
struct effect {
    struct step *step;
    enum operation op;
    enum phase phase;
    struct bytes target;
    struct bytes named;
    struct bytes error;
    bool ok;
    bool directory;

    /* The calls that it may belong to. */
    int64_t calls[EFFECT_CALL_LIMIT];
    size_t call_count;
};

/* `run` is the block's first step. The struct must not move afterwards. */
void judge_begin(struct judge *judge, const struct policy *policy,
                 const struct context_options *options, struct step *run);
void judge_free(struct judge *judge);

/* Call it once the context's given directories are settled, before any other step. */
void judge_prepare(struct judge *judge);

void effect_read(struct effect *effect, struct judge *judge, struct step *step);

bool effect_is_of_call(const struct effect *effect, int64_t call);

/* The mention by a call that the effect may belong to, or NULL. */
const struct mention *effect_find_mention(struct judge *judge, const struct effect *effect,
                                          enum mention_kind kind, struct bytes text);

/* A phase that is missing or has no known name is unknown. */
enum phase phase_of_step(struct step *step);

/* Whether no call has begun, as far as the recording shows. */
static inline bool phase_is_early(enum phase phase)
{
    return phase == PHASE_INSTALL || phase == PHASE_STARTUP || phase == PHASE_UNKNOWN;
}

#endif
