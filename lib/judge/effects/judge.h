/* Judging the effects of one run, each in the light of the steps that came before it. */
#ifndef JUDGE_EFFECTS_JUDGE_H
#define JUDGE_EFFECTS_JUDGE_H

#include "judge/effects/history.h"
#include "judge/effects/installation.h"
#include "judge/effects/mentions.h"
#include "judge/effects/site.h"

struct judge {
    struct context context;
    struct mentions mentions;
    struct installation installation;
    struct history history;

    struct table processes; /* of struct process, by pid */
    bool started[2];        /* the first process was seen: of the server, and of its set-up */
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
    struct process *process;

    /* The calls that it may belong to. */
    int64_t calls[EFFECT_CALL_LIMIT];
    size_t call_count;
};

enum effect_class {
    CLASS_PROJECT,
    CLASS_RUNTIME,
    CLASS_CACHE,
    CLASS_EXTERNAL,
    CLASS_SERVICE,
    CLASS_LOCALHOST,
    CLASS_PROVIDER,
    CLASS_UNEXPLAINED,
};

/* Its text is constant, or lies in the step's arena. */
struct judgement {
    enum effect_class class;
    enum verdict verdict;
    const char *reason;
    const char *fold; /* one of the FOLD_ words, or NULL */
    const char *next;
    bool sensitive;
    bool bookkeeping;
};

/* Words that nearly every effect gets are kept as JSON, ready for its step. */
#define QUOTED(words) "\"" words "\""

#define FOLD_RUNTIME QUOTED("runtime files")
#define FOLD_PROGRAMS QUOTED("programs")
#define FOLD_SEARCHES QUOTED("vain searches")
#define FOLD_CHECKS QUOTED("path checks")
#define FOLD_CACHE QUOTED("cache reads")
#define FOLD_HELPER QUOTED("helper files")
#define FOLD_RESOLVER QUOTED("resolver contacts")

/* `run` is the block's first step. The struct must not move afterwards. */
void judge_begin(struct judge *judge, const struct policy *policy,
                 const struct context_options *options, struct step *run);
void judge_free(struct judge *judge);

/* Call it once the context's given directories are settled, before any other step. */
void judge_prepare(struct judge *judge);

void effect_read(struct effect *effect, struct judge *judge, struct step *step);

/* By the built-in rules and the policy's knowledge, before `expect` and `baseline`. */
struct judgement judge_effect(struct judge *judge, const struct effect *effect);

void judgement_write(const struct judgement *judgement, struct step *step);

/* For the rules. */

struct judgement judge_file(struct judge *judge, const struct effect *effect);
struct judgement judge_network(struct judge *judge, const struct effect *effect);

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

/* Text for a reason. */
const char *effect_words(const struct effect *effect, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each returns true, so that a rule can end with it. `fold` may be NULL. */
bool judgement_accept(struct judgement *judgement, enum verdict verdict, const char *reason,
                      const char *fold);
bool judgement_flag(struct judgement *judgement, const char *reason, const char *next);

#endif
