/* What a profile has to allow or refuse, given an effect. */
#ifndef JUDGE_PROFILE_NEEDS_H
#define JUDGE_PROFILE_NEEDS_H

#include "base/hash_map.h"
#include "judge/effects/context.h"
#include "judge/profile/profile.h"

struct file_needs {
    struct profile *profile;
    struct context *context;

    /* Of the run in hand. */
    struct hash_map made;    /* directories that have the same name each time */
    struct hash_map fresh;   /* other directories that it made */
    struct hash_map written; /* files */
    struct hash_map found;   /* files that it read before any write */
};

/* Forgets the run in hand. */
void file_needs_clear(struct file_needs *needs);

/* Each takes an effect on a file, or the start of a program. */
void file_needs_allow(struct file_needs *needs, const struct effect *effect);
void file_needs_refuse(struct file_needs *needs, const struct effect *effect);

/* Gives the profile the directories and credential stores of the context. */
void file_needs_take_context(struct file_needs *needs);

/* Each takes an effect on the network. False if it is aimed at no other machine, as a listener is.
 */
void host_needs_allow(struct profile *profile, const struct effect *effect);
bool host_needs_refuse(struct profile *profile, const struct effect *effect, const char *why);

#endif
