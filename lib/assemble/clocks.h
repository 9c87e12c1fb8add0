/* The clocks of a run's transcripts and system logs, and how to bring them onto one. */
#ifndef ASSEMBLE_CLOCKS_H
#define ASSEMBLE_CLOCKS_H

#include "input/event.h"

/* What is known of all the transcripts, or of all the system logs. */
struct clock_range {
    const char *name; /* of the first log */
    struct moment first;
    int64_t earliest; /* on the common clock, as is `latest` */
    int64_t latest;
    int32_t tick; /* the finest so far, since a number drops its trailing zeros */
    int64_t shift;
    bool has_events;
};

/* A zeroed struct is ready. */
struct clocks {
    const int64_t *offset; /* the user's, for the transcripts; or NULL */
    struct clock_range transcripts;
    struct clock_range system;
    const char *untimed; /* a log that has no times, or NULL */
    size_t log_count;
};

/* Whether two times can be put in order as they are. */
bool clocks_agree(struct moment first, struct moment second);

void clocks_add_log(struct clocks *clocks, const char *name, bool is_system_log,
                    struct moment first);

/* After every log is added. False if the logs cannot be put on one clock. */
bool clocks_settle(struct clocks *clocks, struct error *error);

/* Moves an event that has a time onto the common clock, and returns that time. */
struct moment clocks_adjust(struct clocks *clocks, bool is_system_log, struct event *event);

/* One tick of the coarser clock, or zero if the run has only one kind of log. */
int64_t clocks_tolerance(const struct clocks *clocks);

/* After the last event. False if one kind of log ended before the other began. */
bool clocks_check_overlap(const struct clocks *clocks, struct error *error);

#endif
