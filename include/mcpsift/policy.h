/* The built-in policy, and policies that are learned from runs or checked for mistakes. */
#ifndef MCPSIFT_POLICY_H
#define MCPSIFT_POLICY_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

struct learn_options {
    /* List effects that need review under `expect`, where they would be left out. */
    bool accept_review;

    /* The file to replace, or NULL for the stream. */
    const char *output;

    /* Told of whatever the policy leaves out. */
    void (*warn)(void *listener, const char *message);
    void *listener;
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

#endif
