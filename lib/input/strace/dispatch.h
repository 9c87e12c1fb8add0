/* Takes one whole line of strace's own, and emits its events. */
#ifndef INPUT_STRACE_DISPATCH_H
#define INPUT_STRACE_DISPATCH_H

#include "input/strace/tasks.h"

/* A zeroed struct is ready once it and its tasks have their `reader`. */
struct dispatcher {
    struct reader *reader;
    struct strace_tasks tasks;
    struct moment now;       /* the time of the last line */
    struct buffer arguments; /* of the last call, while reading ahead */
    bool has_detached;
};

/* False if the line stops before its end. `line->body` may move to a copy. */
bool dispatcher_take(struct dispatcher *dispatcher, struct strace_line *line, uint64_t number);

/* Emits the calls that never ended. */
void dispatcher_finish(struct dispatcher *dispatcher);

void dispatcher_free(struct dispatcher *dispatcher);

/* Emits a gap for a line, but not its text, since a trace holds the bytes of files. */
void strace_admit(struct reader *reader, uint64_t line, const char *kind, const char *message);

#endif
