/* An effect before it is written, and who had it and when. */
#ifndef ASSEMBLE_SYSTEM_EFFECT_H
#define ASSEMBLE_SYSTEM_EFFECT_H

#include "assemble/conversation.h"

/* Where in the conversation something belongs. */
struct occasion {
    struct attribution attribution;
    int64_t during; /* another call that was in flight, or 0 */
    uint64_t mark;  /* equal for equal occasions, and never 0 */
};

/* One program in one process on one occasion. */
struct actor {
    int64_t pid;
    struct bytes exe;
    struct bytes program;
    struct occasion occasion;
    uint64_t identity; /* of all but the pid, since repeats fold across processes */
};

enum effect_result {
    RESULT_OK,
    RESULT_FAILED,
    RESULT_UNKNOWN,
};

/* Each is the field of the same name. The first three are paths. */
enum effect_text {
    EFFECT_NAMED,
    EFFECT_SOURCE,
    EFFECT_TEMPORARY,
    EFFECT_ERRNO,
    EFFECT_CHANGE,
    EFFECT_MODE,
    EFFECT_UMASK,
    EFFECT_SYSCALL,
    EFFECT_ACTION,
    EFFECT_ADDRESS,
    EFFECT_NAMED_BY,
    EFFECT_CLAIMED,
    EFFECT_PROTOCOL,
    EFFECT_RESOLVER,
    EFFECT_PROXY,
    EFFECT_ARGV, /* words, each followed by a NUL */
    EFFECT_TEXT_COUNT,
};

/* Each is a field that is true. */
enum effect_mark {
    MARK_CREATED = 1 << 0,
    MARK_DIRECTORY = 1 << 1,
    MARK_APPEND = 1 << 2,
    MARK_TRUNCATE = 1 << 3,
    MARK_SYMBOLIC = 1 << 4,
    MARK_MOUNT = 1 << 5,
    MARK_REUSED = 1 << 6,      /* through a descriptor that an earlier occasion opened */
    MARK_OPENED_ONLY = 1 << 7, /* opened for writing, and no change was seen */
    MARK_SENT = 1 << 8,        /* a datagram was sent or offered, which connecting alone is not */
};

struct effect {
    const struct actor *actor;
    struct place at;
    struct moment when;
    enum operation operation;
    enum effect_result result;
    uint32_t marks;
    struct bytes target;
    struct bytes texts[EFFECT_TEXT_COUNT];
};

/* An effect that waits to see what follows it. */
struct postponed {
    struct arena arena;
    struct effect effect;
};

/* What a `process` step says. */
struct process_note {
    const struct actor *actor;
    struct place at;
    struct moment when;
    int64_t parent;
    struct bytes argv;
    struct bytes cwd;
    struct bytes environment;
    struct bytes signal;
    int64_t status;
    bool ended;
    bool argv_cut;
    bool forked;
    bool speaks;
    bool knows_client; /* `client_left` is set */
    bool client_left;
};

/* Bytes from `source` that turned up somewhere else. */
struct flow {
    struct bytes source;
    struct place read_at;
    struct place sent_at;
    const char *encoding;
};

struct flow_list {
    struct flow *items;
    size_t count;
    size_t capacity;
};

uint64_t occasion_mark(const struct attribution *attribution, int64_t during);

/* A copy that lies in `arena`. */
const struct actor *actor_keep(const struct actor *actor, struct arena *arena);

/* Makes the effect's text, but not its actor, lie in `arena`. Returns that text's size. */
size_t effect_keep(struct effect *effect, struct arena *arena);

/* Replaces what waits with a copy of `effect`, which must not point into it. */
void effect_postpone(struct postponed *postponed, const struct effect *effect);

/* An effect of `event` that has its result, and no target yet. */
static inline struct effect effect_begin(const struct actor *actor, const struct event *event,
                                         enum operation operation)
{
    bool failed = event->kind == EVENT_SYSTEM && event->system.failed;
    bool unknown = event->kind == EVENT_SYSTEM && event->system.flags & SYSTEM_NO_RESULT;

    return (struct effect){
        .actor = actor,
        .at = event->at,
        .when = event->when,
        .operation = operation,
        .result = failed    ? RESULT_FAILED
                  : unknown ? RESULT_UNKNOWN
                            : RESULT_OK,
        .texts[EFFECT_ERRNO] = failed ? event->system.error : BYTES_ABSENT,
    };
}

#endif
