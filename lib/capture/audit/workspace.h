/*
 * The state that every run of an audit starts from: a home with decoys, a copy of the project, and
 * whatever a set-up added to them. It lives in a work directory inside the audit's output.
 */
#ifndef CAPTURE_AUDIT_WORKSPACE_H
#define CAPTURE_AUDIT_WORKSPACE_H

#include "capture/audit/installer.h"
#include "capture/audit/set.h"
#include "capture/plan/plan.h"
#include "capture/process/launch.h"
#include "capture/sandbox/exposure.h"
#include "capture/sandbox/secret_files.h"

/* Set the first group, and zero the rest. Text lies in the plan's arena. */
struct workspace {
    const struct audit_options *options;
    struct plan *plan;
    const char *output;
    const char *strace;
    const char *bubblewrap; /* NULL with --no-sandbox */
    json_t *decoys;

    const char *work;
    struct copied_directory home;
    struct copied_directory project;
    struct context context;
    struct words bound; /* where each --bind leads */
    struct exposure exposure;
    struct secret_files secret_files;

    /*
     * The copy of the server's own folder, if it has one, and what is shown in it but not
     * copied.
     */
    struct copied_directory folder;
    struct words uncopied;

    struct installer installer;
    struct words command;
    json_t *variables; /* that its launcher would have set */

    /* The set-up's recording and what the manifest says of it, if there was one. */
    struct run setup_run;
    json_t *setup;

    struct packages *packages; /* what code.c has learnt of the starting state, or NULL */
};

/* Makes the starting state, running the set-up if there is one. Free the workspace in any case. */
bool workspace_prepare(struct workspace *workspace, const struct permissions *permissions,
                       struct error *error);

/* Puts a fresh copy of that state in place, and opens a launch for a run of the set in it. */
bool workspace_open_run(struct workspace *workspace, struct set *set, struct launch *launch,
                        struct error *error);

/* Once a sandbox has started: moves its copies out of the next run's way. Where to, or NULL. */
const char *workspace_set_aside(struct workspace *workspace, const char *name);

/* Removes the work directory, and leaves the workspace ready to be prepared again. */
void workspace_free(struct workspace *workspace);

/* A path in the work directory. */
const char *workspace_path(const struct workspace *workspace, const char *name);

/* A `struct locator`'s function: the file in the starting state for a path that the server sees. */
const char *workspace_locate(void *owner, const char *path);

/* code.c: adds `code` to the manifest of a finished run, and saves that again. */
bool workspace_describe_code(struct workspace *workspace, struct run *run, struct error *error);
void packages_free(struct packages *packages);

/* copies.c */

/* Makes the home and the copy of the project, with decoys for the user's secrets. */
bool workspace_furnish(struct workspace *workspace, struct error *error);

/* Once the command is exposed: copies the server's own folder, so that it can write there. */
bool workspace_copy_folder(struct workspace *workspace, struct error *error);

/*
 * Gives the fresh copies the real files that `permissions` allow, and the launch its
 * decoys' texts.
 */
bool workspace_restore_secrets(struct workspace *workspace, const struct permissions *permissions,
                               struct launch *launch, struct error *error);

/* command.c */

/* Shows what the command needs, and sees through `uv run` and `conda run`. */
bool workspace_expose_command(struct workspace *workspace, struct error *error);

/* advice.c */

/* Tells the user of each path in the command and its variables that the server will not see. */
void workspace_warn_of_unseen_paths(struct workspace *workspace,
                                    const struct permissions *permissions);

/* Adds a sentence to `advice` for each way in which the sandbox may have caused `failure`. */
void workspace_advise(void *workspace, const struct launch *launch, const char *failure,
                      json_t *advice);

/* What the set-up shares with the runs. */

/* A launch with the pinned environment and no command. */
void workspace_begin_launch(const struct workspace *workspace, const struct exposure *exposure,
                            struct launch *launch);

/* Shows what the user bound. */
bool workspace_add_binds(const struct workspace *workspace, const struct permissions *permissions,
                         struct exposure *exposure, struct error *error);

/* Adds where each --bind leads. One that names a very file asks for the real one, and no decoy. */
void workspace_resolve_binds(const struct workspace *workspace,
                             const struct permissions *permissions, struct words *paths);

/* Once its environment is whole, puts the launch in the sandbox, if there is one. */
bool workspace_enclose(struct workspace *workspace, const struct exposure *exposure,
                       const struct permissions *permissions, struct launch *launch,
                       struct error *error);

/* Runs --setup or the installer, if there is either. */
bool workspace_run_setup(struct workspace *workspace, const struct permissions *permissions,
                         struct error *error);

/* A new object of variables that name the caller's certificate authorities, which are shown. */
json_t *registry_authorities(struct exposure *exposure);

#endif
