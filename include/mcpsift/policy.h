/* The built-in policy, policies that are learned or checked, and the profiles of sandboxes. */
#ifndef MCPSIFT_POLICY_H
#define MCPSIFT_POLICY_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/* Who is told of whatever a policy or a profile leaves out. */
struct warnings {
    void (*warn)(void *listener, const char *message);
    void *listener;
};

struct learn_options {
    /* List effects that need review under `expect`, where they would be left out. */
    bool accept_review;

    /* The file to replace, or NULL for the stream. */
    const char *output;

    struct warnings warnings;
};

/* Ends with NULL. */
extern const char *const export_format_names[];

struct export_options {
    const char *format; /* one of those */
    const char *output; /* the file to replace, or NULL for the stream */
    struct warnings warnings;
};

enum status policy_print_builtin(FILE *stream, struct error *error);

/* Reads every section of a policy, as the tools that use it would. */
enum status policy_check_file(const char *path, struct error *error);

/*
 * Writes a policy whose baseline and contract are what the runs did and declared. One that
 * `options` names, or else the one that it replaces, is renewed: its notes and other sections stay.
 * Writes nothing and returns STATUS_INCONCLUSIVE if the runs show neither, or could not pass.
 */
enum status policy_learn(const struct options *options, const struct words *operands,
                         const struct learn_options *learn, FILE *stream, struct error *error);

/*
 * Writes the narrowest profile that allows what the runs did and that needs no review. Returns
 * STATUS_INCONCLUSIVE if they could not pass, and then writes nothing if they cannot show effects.
 */
enum status policy_export(const struct options *options, const struct words *operands,
                          const struct export_options *export, FILE *stream, struct error *error);

#endif
