/*
 * A log does not record its filter. This notes which kinds of call it shows, and the signs of
 * calls that were made and left out.
 */
#ifndef ASSEMBLE_SYSTEM_FILTER_H
#define ASSEMBLE_SYSTEM_FILTER_H

#include "assemble/system/process.h"

/* How the first program began. glibc's loader looks for ld.so.preload before it reads its cache. */
enum loading {
    LOADING_UNDECIDED,
    LOADING_NO_SIGN,
    LOADING_LACKS_PRELOAD,
};

/* A zeroed struct with its `log` set is ready. */
struct filter {
    struct system_log *log;
    bool is_inferred; /* no manifest gives it, and the log is strace's */

    bool seen[SYSTEM_TRANSFER];
    bool has_events;
    bool has_reads;
    bool has_writes;
    bool has_socket_pair;
    bool has_two_tasks;
    bool has_child_signal;
    int64_t first_task;

    bool has_exit_call;
    bool has_exit_line; /* with a status, which -qq leaves out */
    enum loading loading;

    /* What descriptors were seen in use. */
    bool has_unmade_socket; /* or another that no line opened, if the log does not say which */
    bool has_connected_socket;
    bool has_bound_socket;
};

/* The first gets each event before its process is known, and the second before it is taken. */
void filter_observe(struct filter *filter, const struct event *event);
void filter_observe_descriptor(struct filter *filter, struct live_process *process,
                               const struct event *event);

/* Whether a thread would have a line for its end, even if it made none of the traced calls. */
bool filter_shows_every_thread(const struct filter *filter);

/* Admits what the filter hid, or says what is assumed of it. */
void filter_finish(const struct filter *filter);

#endif
