/* The two ends of a line of strace output: who and when at its front, and the result at its back.
 */
#ifndef INPUT_STRACE_LINE_H
#define INPUT_STRACE_LINE_H

#include "base/moment.h"

enum {
    PREFIX_SIZE = 64, /* holds any thread id and time */
};

enum line_kind {
    LINE_OTHER,
    LINE_CALL,    /* NAME(BODY */
    LINE_RESUMED, /* <... NAME resumed>BODY */
    LINE_EXIT,    /* +++ BODY */
    LINE_SIGNAL,  /* --- BODY */
};

struct strace_line {
    enum line_kind kind;
    int64_t pid;         /* 0 if none is printed */
    bool bracketed;      /* "[pid N]", as on standard error */
    struct moment stamp; /* for -r, the time since the line before */
    struct bytes name;
    struct bytes body;
};

void strace_line_parse(struct bytes text, struct strace_line *line);

enum ending {
    ENDING_NONE, /* other text broke into the line, or it was cut */
    ENDING_VALUE,
    ENDING_ERROR,
    ENDING_UNKNOWN,    /* "= ?" or "<detached ...>" */
    ENDING_RESTARTED,  /* a signal came first, and the call will be made again */
    ENDING_UNFINISHED, /* a later line resumes it */
};

struct strace_result {
    enum ending ending;
    int64_t value;
    int64_t inner_value; /* for a process id, as it is in the caller's PID namespace */
    struct bytes shown;  /* what -y prints after a descriptor, still escaped */
    struct bytes error;
    int64_t duration; /* nanoseconds from -T, or -1 */
};

/* The id that --decode-pids=pidns printed in a comment after `id`, or else `id`. */
int64_t strace_translated_pid(struct bytes after, int64_t id);

/*
 * Takes the result off the end of `body`, which leaves the arguments. Reading from the back spares
 * a walk over buffers and structures that nobody needs.
 */
void strace_take_result(struct bytes *body, struct strace_result *result);

#endif
