#include "judge/check.h"

struct sink *check_stage_new(const struct options *options, const struct policy *policy,
                             struct sink *next, struct error *error)
{
    (void)options, (void)policy, (void)error;
    return next;
}
