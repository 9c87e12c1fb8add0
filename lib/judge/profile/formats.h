/* The sandboxes whose profiles can be written. */
#ifndef JUDGE_PROFILE_FORMATS_H
#define JUDGE_PROFILE_FORMATS_H

#include "judge/profile/profile.h"

struct profile_format {
    bool limits_files;

    /* Appends a finished profile, and adds remarks on what the format cannot say. */
    void (*write)(struct buffer *out, struct profile *profile);
};

extern const struct profile_format srt_profile;
extern const struct profile_format toolhive_profile;
extern const struct profile_format docker_profile;

/* NULL unless it is one of `export_format_names`. */
const struct profile_format *profile_format_named(const char *name);

#endif
