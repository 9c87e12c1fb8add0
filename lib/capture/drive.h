/* One run in which we are the client. */
#ifndef CAPTURE_DRIVE_H
#define CAPTURE_DRIVE_H

#include "capture/made_up/project.h"
#include "capture/plan/plan.h"
#include "capture/process/server.h"

struct drive {
    struct plan *plan;
    struct launch *launch;
    struct run *run;

    /* Refuse, before any call, a task with a tool that is not marked read-only. */
    bool only_read_only;

    /* If set, the steps that the plan's task lacks are made up, and added to it. */
    struct project *project;

    bool ends_by_signal;
    bool requires_all;
    const char *progress; /* how the line on a terminal begins, or NULL for none */

    /* Results. The caller releases the contract, which is what the server listed, or NULL. */
    json_t *contract;
    bool as_expected;

    struct session *session; /* until it is finished */
};

/*
 * These record the task in a run that has been opened, and all three are due whatever happens. A
 * server that fails is no error here: the manifest says what became of it.
 *
 * The second waits for late behaviour and ends the server. It uses only its own run, so it may have
 * a thread while the next is played.
 */
void drive_play(struct drive *drive, struct error *error);
void drive_linger(struct drive *drive);
bool drive_finish(struct drive *drive, struct error *error);

/* Tells the user of each step that went otherwise than expected, and how the server ended. */
void drive_tell_surprises(const struct drive *drive);

/* Prints a task to edit on `stream`, and tells the user of each tool. */
enum status drive_print_list(const struct drive *drive, FILE *stream, struct error *error);

/* For a server that was just started: waits until it listens at the plan's URL. */
bool drive_await_port(const struct plan *plan, const struct launch *launch,
                      struct server_process *server, struct error *problem);

/* For one that is about to be: fails if something else is already there. */
bool drive_check_port(const struct plan *plan, const struct launch *launch, struct error *error);

#endif
