/* What AgentSight's eBPF probes print, which each of its logs wraps in its own way. */
#ifndef INPUT_AGENTSIGHT_PROBES_H
#define INPUT_AGENTSIGHT_PROBES_H

#include "input/reader.h"

struct observation {
    const struct wire *details; /* the probe's own object */
    int64_t pid;

    /* An audit row's account, for one whose details are missing. */
    struct bytes action;
    struct bytes target;
};

/* A zeroed struct is of no interest. */
struct reading {
    bool has_event;
    enum aspect aspect;
    const char *loss; /* what the probe admits to have missed, or NULL */
};

/* Fills in the kind and body of `event`, with text in the reader's arena. */
struct reading probe_read(struct reader *reader, const struct observation *observation,
                          struct event *event);

#endif
