/*
 * The state that every run of an audit starts from: a home with decoys, a copy of the project, and
 * whatever a set-up added to them. It lives in a work directory inside the audit's output.
 */
#ifndef CAPTURE_AUDIT_SITE_H
#define CAPTURE_AUDIT_SITE_H

#include "capture/audit/installer.h"
#include "capture/plan/vary.h"
#include "capture/plan/venue.h"
#include "capture/sandbox/secret_files.h"

/* Set the first group, and zero the rest. Text lies in the plan's arena. */
struct site {
    const struct audit_options *options;
    struct plan *plan;
    const char *output;
    const char *strace;
    const char *bubblewrap; /* NULL with --no-sandbox */
    json_t *decoys;
    const struct policy *policy;

    const char *work;
    struct stand_in home;
    struct stand_in project;
    struct context context;
    struct words bound; /* where each --bind leads */
    struct exposure exposure;
    struct secret_files secret_files;

    /* The copy of the server's own folder, if it has one, and what is shown in it but not copied.
     */
    struct stand_in folder;
    struct words uncopied;

    struct installer installer;
    struct words command;
    json_t *variables; /* that its launcher would have set */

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

/* A path in the work directory. */
const char *site_work_path(const struct site *site, const char *name);

/* copies.c */

/* Makes the home and the copy of the project, with decoys for the user's secrets. */
bool site_furnish(struct site *site, struct error *error);

/* Once the command is exposed: copies the server's own folder, so that it can write there. */
bool site_copy_folder(struct site *site, struct error *error);

/* Gives the fresh copies the real files that `permissions` allow. */
bool site_restore_secrets(struct site *site, const struct permissions *permissions,
                          struct error *error);

/* A new object with the path and text of each decoy that a run under `permissions` gets. */
json_t *site_decoy_texts(struct site *site, const struct permissions *permissions);

/* command.c */

/* Shows what the command needs, and sees through `uv run` and `conda run`. */
bool site_expose_command(struct site *site, struct error *error);

/* advice.c */

/* Tells the user of each path in the command and its variables that the server will not see. */
void site_warn_of_unseen_paths(struct site *site, const struct permissions *permissions);

/* Adds a sentence to `advice` for each way in which the sandbox may have caused `failure`. */
void site_advise(void *site, const struct venue *venue, const char *failure, json_t *advice);

/* What the set-up shares with the runs. */

/* A venue with the pinned environment and no command. */
void site_begin_venue(const struct site *site, const struct exposure *exposure,
                      struct venue *venue);

/* Shows what the user bound. */
bool site_add_binds(const struct site *site, const struct permissions *permissions,
                    struct exposure *exposure, struct error *error);

/* Whether a --bind names that very file, by which the user asks for the real one. */
bool site_is_bound(const struct site *site, const struct permissions *permissions,
                   const char *path);

/* Once its environment is whole, puts the venue in the sandbox, if there is one. */
bool site_enclose(struct site *site, const struct exposure *exposure,
                  const struct permissions *permissions, struct venue *venue, struct error *error);

/* Runs --setup or the installer, if there is either. */
bool site_run_setup(struct site *site, const struct permissions *permissions, struct error *error);

#endif
