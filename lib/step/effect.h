/* An `effect` step as a struct. step.h says how a step and its struct stay the same. */
#ifndef STEP_EFFECT_H
#define STEP_EFFECT_H

#include "step/head.h"

struct effect {
    struct step_head head;
    enum operation op;
    enum truth ok;
    struct bytes target;
    struct bytes error; /* `errno` */
    int64_t count;

    /* Who did it. `exe` is absent where it is the program. */
    int64_t pid;
    struct bytes program;
    struct bytes exe;

    /* Of files and programs. */
    struct bytes named;
    struct bytes source;
    struct bytes temporary;
    struct bytes listed_in;
    struct bytes change;
    struct bytes mode;
    struct bytes umask;
    struct bytes syscall;
    struct bytes action;
    struct bytes argv; /* JSON */
    bool created;
    bool directory;
    bool append;
    bool truncate;
    bool symbolic;
    bool mount;
    bool reused;
    bool opened_only;
    bool scratch;
    bool holds_secret;
    bool mode_replaced;

    /* Of the network. */
    bool sent;
    struct bytes address;
    struct bytes named_by;
    struct bytes claimed;
    struct bytes protocol;
    struct bytes resolver;
    struct bytes proxy;

    bool of_request; /* a `request` effect shows what this lookup or connection was for */

    /* Of a request. All but the first three are JSON. */
    struct bytes method;
    struct bytes route; /* the target with "{NAME}" for each part that varies, if one does */
    struct bytes replied;
    struct bytes status;
    struct bytes fields;
    struct bytes sends;
    struct bytes unasked; /* each address that nobody gave, under its field's name */
    bool in_trace;        /* it was read from the bytes that a trace shows on a connection */

    /* What judging adds. */
    enum effect_class class;
    enum verdict verdict;
    struct bytes reason;
    struct bytes rule;
    struct bytes fold;
    struct bytes next;
    struct bytes host_role;
    bool sensitive;
    bool bookkeeping;
    bool telemetry;
    struct bytes policy;
    int64_t policy_line;
    struct bytes note;

    struct bytes folded_targets; /* JSON, from judge/compare/tally.h */
};

/* An effect with no field. Start from this, since a zero is a word of each enum. */
extern const struct effect blank_effect;

/* An effect whose result was not recorded may have happened. */
static inline bool effect_failed(const struct effect *effect)
{
    return effect->ok == TRUTH_FALSE;
}

#endif
