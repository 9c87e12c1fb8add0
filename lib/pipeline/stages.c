#include "pipeline/stages.h"

#include "judge/causes.h"
#include "judge/check.h"
#include "judge/compare/tally.h"
#include "judge/effects.h"
#include "redact/known.h"
#include "redact/redact.h"

struct stage_maker {
    enum stage stage;
    struct sink *(*make)(const struct options *options, const struct policy *policy,
                         struct sink *next, struct error *error);
};

/* The last to run comes first, since each is made with the one after it. */
static const struct stage_maker stage_makers[] = {
    {STAGE_REDACT, redact_stage_new},   {STAGE_CHECK, check_stage_new},
    {STAGE_CAUSES, causes_stage_new},   {STAGE_TALLY, tally_stage_new},
    {STAGE_EFFECTS, effects_stage_new},
};

struct sink *stages_add(const struct options *options, const struct policy *policy, unsigned stages,
                        struct sink *sink, struct error *error)
{
    if (options->redact.disabled)
        stages &= ~(unsigned)STAGE_REDACT;

    for (size_t index = 0; index < COUNT_OF(stage_makers) && !error_is_set(error); index++) {
        const struct stage_maker *maker = &stage_makers[index];
        struct sink *stage =
            stages & maker->stage ? maker->make(options, policy, sink, error) : NULL;

        if (stage)
            sink = stage;
    }
    return known_stage_new(sink);
}
