#include "judge/effects.h"

struct sink *effects_stage_new(const struct options *options, const struct policy *policy,
                               struct sink *next, struct error *error)
{
    (void)options, (void)policy, (void)error;
    return next;
}
