/* What is known of one server's run so far, in the light of which its next effect is judged. */
#ifndef JUDGE_EFFECTS_JUDGE_H
#define JUDGE_EFFECTS_JUDGE_H

#include "judge/effects/history.h"
#include "judge/effects/installation.h"
#include "judge/effects/mentions.h"
#include "step/step.h"

enum {
    EFFECT_CALL_LIMIT = 64,
};

/* What party.h goes by. */
struct parties {
    struct buffer server_name; /* as it was declared */
    struct table domains;      /* of char: the first domain that a call used under each label */
    struct table key_holders;  /* of char: the first domain that each key went to */
    struct table descriptions; /* of char: how the description of each tool begins */
};

struct judge {
    struct context context;
    struct mentions mentions;
    struct installation installation;
    struct history history;
    struct parties parties;

    struct process_table actors; /* of struct acting_program */
    bool started[2];             /* the first process was seen: of the server, and of its set-up */
    bool server_speaks;

    /* The calls that the effect in hand may belong to. */
    int64_t calls[EFFECT_CALL_LIMIT];
    size_t call_count;

    json_t *manifest; /* of a run directory, or NULL */

    struct buffer text;
    struct wire_scanner scanner;
};

/* `run` is the block's first step. The struct must not move afterwards. */
void judge_begin(struct judge *judge, const struct policy *policy,
                 const struct context_options *options, struct step *run);
void judge_free(struct judge *judge);

/* Call it once the context's given directories are settled, before any other step. */
void judge_prepare(struct judge *judge);

/* Makes `effect` the one in hand, of which the next two speak. */
void judge_turn_to(struct judge *judge, const struct effect *effect);

bool judge_is_of_call(const struct judge *judge, int64_t call);

/* The mention by a call that it may belong to, or NULL. */
const struct mention *judge_find_mention(struct judge *judge, enum mention_kind kind,
                                         struct bytes text);

/* Whether no call has begun, as far as the recording shows. */
static inline bool phase_is_early(enum phase phase)
{
    return phase == PHASE_INSTALL || phase == PHASE_STARTUP || phase == PHASE_UNKNOWN;
}

#endif
