/* Recording a server, once or as an audit. A zeroed struct is the default. Strings are borrowed. */
#ifndef MCPSIFT_CAPTURE_H
#define MCPSIFT_CAPTURE_H

#include "mcpsift/report.h"

/* Ends with NULL. */
extern const char *const capture_protocols[];

/* What `record` and `audit` share. mcpsift-record(1) says what each means. */
struct capture_options {
    const char *output;
    long size_limit; /* MiB */

    /* The server. */
    struct words command;
    const char *config;
    const char *server;
    const char *url;
    struct words headers;
    const char *project;
    struct words variables;
    struct words secrets;

    /* The task. Times are in seconds, and count only if they are not negative. */
    struct words calls; /* a tool's name, then its arguments */
    const char *task;
    bool list;
    const char *protocol; /* one of capture_protocols */
    double settle;
    double timeout;

    /* The tool's name and arguments, so that a report can say how to repeat it. */
    struct words invocation;

    /* Takes a line for the user. It may hold text from the server. */
    void (*tell)(void *listener, const char *line);
    void *listener;
};

struct record_options {
    struct capture_options capture;
    bool protocol_only;
    const char *listen; /* the proxy's port */
};

/*
 * Returns the exit status: a wrapped server's own, and otherwise an `enum status`. If a signal
 * killed a wrapped server, the same signal kills the caller.
 */
int record_run(const struct record_options *options, struct error *error);

struct audit_options {
    struct capture_options capture;
    long runs;
    const char *vary;
    bool complete;
    bool require_all;

    bool no_sandbox;
    bool network;
    bool no_network;
    struct words allowed_hosts;
    struct words replies;
    bool read_only;
    struct words binds;
    long memory_limit; /* MiB */
    long process_limit;

    const char *setup;
    struct words setup_variables;

    struct report_options report;
    struct options analysis;
};

/* Records the runs and writes their report to `stream`. */
enum status audit_run(const struct audit_options *given, FILE *stream, struct error *error);

/*
 * The same, unless the options name a configuration of several servers and none of them. Then it
 * audits each into a directory of its own, and writes their summary.
 */
enum status audit_run_each(const struct audit_options *options, FILE *stream, struct error *error);

#endif
