#include "judge/profile/formats.h"

#include "step/vocabulary.h"

const char *const export_format_names[] = {"srt", "toolhive", "docker", NULL};

static const struct profile_format *const formats[] = {&srt_profile, &toolhive_profile,
                                                       &docker_profile, NULL};

const struct profile_format *profile_format_named(const char *name)
{
    return formats[vocabulary_find(export_format_names, bytes_of(name))];
}
