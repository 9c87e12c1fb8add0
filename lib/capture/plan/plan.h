/* Which server is to run and what is to be asked of it: the options, read and checked. */
#ifndef CAPTURE_PLAN_PLAN_H
#define CAPTURE_PLAN_PLAN_H

#include "base/arena.h"
#include "base/url.h"
#include "capture/plan/conceal.h"
#include "capture/process/launch.h"
#include "capture/run/scrubber.h"
#include "mcpsift/capture.h"
#include "json/tree.h"

struct plan {
    const struct capture_options *options;
    struct scrubber *scrubber;
    struct concealer *concealer;
    struct arena arena;

    /* With every link followed. The project and the home may be NULL. */
    const char *origin; /* the caller's working directory */
    const char *project;
    const char *home;

    struct words command; /* empty for a server that is already running */
    json_t *variables;    /* names and values */
    json_t *secrets;      /* of those, the secret names, each with its stand-in or null */

    const char *url; /* NULL for stdio */
    struct url address;
    struct words headers;

    json_t *task;            /* NULL if none was given */
    bool is_incomplete;      /* the steps that it lacks are yet to be made up */
    bool has_sample_project; /* made-up steps need files, and the user gave none */
    const char *protocol;
    double settle;
    double timeout;
    size_t size_limit;
};

/* It borrows its arguments. Free the plan in any case. */
bool plan_open(struct plan *plan, const struct capture_options *options, struct scrubber *scrubber,
               struct concealer *concealer, struct error *error);
void plan_close(struct plan *plan);

/* Sets the plan's command or URL, headers and project, and the variables that it lacks. */
bool plan_apply_config(struct plan *plan, struct error *error);

/* Makes it the plan of a whole audit, whose task, if it has one, is only a beginning. */
void plan_call_everything(struct plan *plan);

/* Takes NAME=VALUE, or NAME for the caller's own value. A secret-like name makes it a secret. */
bool plan_set_variable(struct plan *plan, const char *setting, bool secret, struct error *error);

/* The two halves of such a setting. `option` names where it came from, for the message. */
bool plan_split_setting(struct plan *plan, const char *option, const char *setting,
                        const char **name, const char **value, struct error *error);

/*
 * The command as it has to be written in `directory`. A relative path that is not there, but is in
 * the caller's directory, is made absolute.
 */
void plan_place_command(struct plan *plan, const char *directory, struct words *command);

/* A launch with the caller's own environment and files. Free it in any case. */
bool plan_launch_here(struct plan *plan, struct launch *launch, bool traced, struct error *error);

/* Makes a variable that is set a secret, whatever its name. */
void plan_hide_variable(struct plan *plan, const char *name);

/* Appends lines of a server's, each with a mark before it, so that none can pass for ours. */
void plan_quote(struct buffer *out, struct bytes lines);

/* Passes a message on to the user, redacted. The lines after the first are quoted. */
void plan_tell(const struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
