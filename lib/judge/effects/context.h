/* The surroundings of one run: project, home, server directory and expected hosts. */
#ifndef JUDGE_EFFECTS_CONTEXT_H
#define JUDGE_EFFECTS_CONTEXT_H

#include "judge/policy/model.h"
#include "mcpsift/options.h"
#include "step/step.h"

enum directory {
    DIRECTORY_PROJECT,
    DIRECTORY_HOME,
    DIRECTORY_SERVER,
    DIRECTORY_COUNT,
};

struct context {
    const struct policy *policy;
    struct glob_matches matches; /* room for lookups in the policy */

    struct buffer directories[DIRECTORY_COUNT]; /* empty while unknown */
    bool given[DIRECTORY_COUNT];
    struct buffer working_directory;
    json_t *expected_hosts;

    /* A `context` step is due. */
    bool changed;
};

/* False, with `error` set, if a directory is not absolute or a host is no host. */
bool context_check_options(const struct context_options *options, struct error *error);

/* Starts from the options, and takes the rest from a manifest's `context`, which may be NULL. */
void context_begin(struct context *context, const struct policy *policy,
                   const struct context_options *options, const json_t *manifest);
void context_free(struct context *context);

/* Whether the options and policy say nothing that an earlier stage's `context` step does not. */
bool context_is_in_step(const struct context *context, const json_t *step, bool redacted);

/* Takes from that step what it was given. A redacted step's directories replace our own. */
void context_adopt(struct context *context, const json_t *step, bool redacted);

/* Sets the fields of a `context` step. */
void context_write(const struct context *context, struct step *step);

/* Each is ignored if better is known. */
void context_assume(struct context *context, enum directory which, struct bytes path);
void context_assume_working_directory(struct context *context, struct bytes path);

static inline struct bytes context_get(const struct context *context, enum directory which)
{
    return buffer_bytes(&context->directories[which]);
}

/* What relative names start from: the first working directory, the project or "$PROJECT". */
struct bytes context_base(const struct context *context);

bool context_in_project(const struct context *context, struct bytes path);

/* `path` with a leading "$PROJECT" filled in, if that is known. The text may lie in `arena`. */
struct bytes context_fill(const struct context *context, struct bytes path, struct arena *arena);

/* What the policy knows about one path. */
struct path_places {
    const struct known_place *is[PLACE_KIND_COUNT]; /* NULL for each kind that it is not */
};

void context_find_places(struct context *context, struct bytes path, struct path_places *places);

/* For a single question about a path. */
const struct known_place *context_place(struct context *context, struct bytes path,
                                        enum place_kind kind);

/* Whether the policy calls it a credential store or a file of secrets. */
bool context_holds_secrets(struct context *context, struct bytes path);

/* Whether the policy has it in that list. Ignores case. */
static inline bool context_has_word(struct context *context, enum word_list list, struct bytes word)
{
    return policy_has_word(context->policy, list, word, &context->matches);
}

/* Whether a directory is too broad to belong to one program, or to be meant as a whole. */
bool context_is_shared(struct context *context, struct bytes directory);

/* Adds the patterns that match `path` as it is, or from $PROJECT, $HOME or $SERVER. */
void context_match(const struct context *context, const struct glob_set *set, struct bytes path,
                   struct glob_matches *matches);

/* The user's directory that holds `path`, going by its spelling alone. Empty if there is none. */
struct bytes home_above(struct bytes path);

#endif
