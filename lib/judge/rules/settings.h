/* The sections of the policy that the rules read, with defaults. */
#ifndef JUDGE_RULES_SETTINGS_H
#define JUDGE_RULES_SETTINGS_H

#include "judge/policy.h"
#include "judge/rules/catalog.h"
#include "mcpsift/options.h"
#include "step/selector.h"

/* The level of a rule that the user turned off. */
#define LEVEL_OFF LEVEL_UNKNOWN

enum {
    CUSTOM_RULE_LIMIT = 64,
};

/* A `must_match` rule, or a `never` rule, which has only a trigger. */
struct custom_rule {
    const char *id;
    const char *description; /* may be NULL */
    enum level level;
    struct selector *trigger;
    struct selector *response;
    double within_seconds; /* zero for no limit */
    int64_t within_steps;  /* zero for no limit */
    bool downstream;
};

/* Strings are borrowed from the document. */
struct settings {
    enum level levels[RULE_COUNT];

    double tool_timeout;
    int64_t fan_out;
    int64_t concurrency;

    bool describes_writes;         /* the policy has that section */
    struct words controlled_tools; /* globs */
    struct words exempt_tools;     /* globs */
    struct words audit_logs;       /* globs */
    struct words envelope;         /* the arguments that a controlled write must have */

    struct steering *steering;

    struct custom_rule custom[CUSTOM_RULE_LIMIT];
    size_t custom_count;
};

/* Fills zeroed settings, which need freeing also on failure. */
bool settings_read(struct settings *settings, const struct policy *policy, struct error *error);
void settings_free(struct settings *settings);

/* steering.c. Borrows the documents; `user` may be NULL. NULL, with `error` set, on a mistake. */
struct steering *steering_read(const struct document *builtin, const struct document *user,
                               struct error *error);
void steering_free(struct steering *steering);

#endif
