/* The closed sets of words that steps use. Each list of names is indexed by its enum. */
#ifndef STEP_VOCABULARY_H
#define STEP_VOCABULARY_H

#include "mcpsift/bytes.h"

enum step_type {
    STEP_OTHER, /* a type that this version does not know */
    STEP_RUN,
    STEP_CONTEXT,
    STEP_SERVER,
    STEP_TOOL,
    STEP_PROMPT,
    STEP_RESOURCE,
    STEP_REQUEST,
    STEP_CALL,
    STEP_NOTIFY,
    STEP_PROCESS,
    STEP_EFFECT,
    STEP_GAP,
    STEP_FINDING,
    STEP_END,
};

enum side {
    SIDE_CLIENT,
    SIDE_SERVER,
    SIDE_UNKNOWN,
};

enum outcome {
    OUTCOME_OK,
    OUTCOME_TOOL_ERROR,
    OUTCOME_PROTOCOL_ERROR,
    OUTCOME_REFUSED,
    OUTCOME_CANCELLED,
    OUTCOME_UNANSWERED,
    OUTCOME_INPUT_REQUIRED,
    OUTCOME_ANSWERED,
    OUTCOME_UNKNOWN,
};

enum operation {
    OP_EXEC,
    OP_READ,
    OP_WRITE,
    OP_DELETE,
    OP_RENAME,
    OP_MKDIR,
    OP_CHMOD,
    OP_LINK,
    OP_PROBE,
    OP_CONNECT,
    OP_LOOKUP,
    OP_LISTEN,
    OP_LINGER,
    OP_REQUEST,
    OP_UNKNOWN,
};

enum phase {
    PHASE_INSTALL,
    PHASE_STARTUP,
    PHASE_CALL,
    PHASE_AMBIGUOUS,
    PHASE_IDLE,
    PHASE_SHUTDOWN,
    PHASE_UNKNOWN,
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
    CLASS_UNKNOWN,
};

enum verdict {
    VERDICT_NECESSARY,
    VERDICT_PLAUSIBLE,
    VERDICT_REVIEW,
    VERDICT_UNKNOWN,
};

/* What a recording could have shown, and how much of it. */
enum aspect {
    ASPECT_PROTOCOL,
    ASPECT_PROCESS,
    ASPECT_FILE,
    ASPECT_NETWORK,
    ASPECT_COUNT,
};

enum extent {
    EXTENT_NONE,
    EXTENT_PARTIAL,
    EXTENT_FULL,
};

struct coverage {
    enum extent of[ASPECT_COUNT];
};

/* Each ends with NULL, which is also the name of an UNKNOWN that steps never spell. */
extern const char *const step_type_names[];
extern const char *const side_names[];
extern const char *const outcome_names[];
extern const char *const operation_names[];
extern const char *const phase_names[];
extern const char *const class_names[];
extern const char *const verdict_names[];
extern const char *const aspect_names[];
extern const char *const extent_names[];

/* By the numbers that Linux gives them on all common architectures. */
enum {
    SIGNAL_NAME_COUNT = 32,
};
extern const char *const signal_names[SIGNAL_NAME_COUNT + 1];

/* The place of `word` among `names`, or that of the closing NULL. */
unsigned vocabulary_find(const char *const *names, struct bytes word);

bool outcome_is_failure(enum outcome outcome);

enum operation_trait {
    OPERATION_CHANGES = 1 << 0,      /* what others find there afterwards */
    OPERATION_PUTS_CONTENT = 1 << 1, /* at its target, where a later call may read it */
    OPERATION_USES_CONTENT = 1 << 2,
    OPERATION_ONLY_LOOKS = 1 << 3,
    OPERATION_REACHES_OUT = 1 << 4, /* to another host or process */
};

/* All that later stages need to know of an op. Ask this, so that a new one is only a row. */
struct operation_meaning {
    enum aspect aspect;
    unsigned traits;
    const char *plural; /* "3 writes" */
    const char *did;    /* "it wrote TARGET" */
    const char *to_do;  /* "it tried to write TARGET" */
};

/* Indexed by the enum, OP_UNKNOWN included. */
extern const struct operation_meaning operation_meanings[];

static inline bool operation_has(enum operation operation, enum operation_trait trait)
{
    return operation_meanings[operation].traits & trait;
}

/* A bit for each op of that aspect. */
unsigned operations_of(enum aspect aspect);

static inline bool operation_is_network(enum operation operation)
{
    return operation_meanings[operation].aspect == ASPECT_NETWORK;
}

static inline bool operation_changes_files(enum operation operation)
{
    return operation_meanings[operation].aspect == ASPECT_FILE &&
           operation_has(operation, OPERATION_CHANGES);
}

/* False for the handshake, lists, pings and other requests that only keep the connection going. */
bool method_does_work(struct bytes method);

/* Which side sends this method, or SIDE_UNKNOWN if both do. */
enum side method_sender(struct bytes method);

/* Lowers one aspect to at most `extent`. */
void coverage_lower(struct coverage *coverage, enum aspect aspect, enum extent extent);

/* Lowers every aspect, for a part of the recording that is lost whatever it held. */
void coverage_lower_all(struct coverage *coverage);

#endif
