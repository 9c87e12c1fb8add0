/*
 * The state that every run of an audit starts from: a home with decoys, a copy of the project, and
 * whatever a set-up added to them. It lives in a work directory inside the audit's output.
 */
#ifndef CAPTURE_AUDIT_SITE_H
#define CAPTURE_AUDIT_SITE_H

#include "capture/audit/installer.h"
#include "capture/plan/vary.h"
#include "capture/plan/venue.h"

/* Set the first group, and zero the rest. Text lies in the plan's arena. */
struct site {
    const struct audit_options *options;
    struct plan *plan;
    const char *output;
    const char *strace;
    const char *bubblewrap; /* NULL with --no-sandbox */
    json_t *decoys;

    const char *work;
    struct stand_in home;
    struct stand_in project;
    struct exposure exposure;
    struct installer installer;
    struct words command;

    /* The set-up's recording and what the manifest says of it, if there was one. */
    struct run setup_run;
    json_t *setup;
};

/* Makes the starting state, running the set-up if there is one. Free the site in any case. */
bool site_prepare(struct site *site, const struct permissions *permissions, struct error *error);

/* Puts a fresh copy of that state in place, and opens a venue for `plan` in it. */
bool site_open_run(struct site *site, struct plan *plan, const struct permissions *permissions,
                   struct venue *venue, struct error *error);

/* Removes the work directory, and leaves the site ready to be prepared again. */
void site_free(struct site *site);

/* What the set-up shares with the runs. */

/* A venue with the pinned environment and no command. */
void site_begin_venue(const struct site *site, const struct exposure *exposure,
                      struct venue *venue);

/* Shows what the user bound. */
bool site_add_binds(const struct site *site, const struct permissions *permissions,
                    struct exposure *exposure, struct error *error);

/* Once its environment is whole, puts the venue in the sandbox, if there is one. */
bool site_enclose(const struct site *site, const struct exposure *exposure,
                  const struct permissions *permissions, struct venue *venue, struct error *error);

/* Runs --setup or the installer, if there is either. */
bool site_run_setup(struct site *site, const struct permissions *permissions, struct error *error);

#endif
