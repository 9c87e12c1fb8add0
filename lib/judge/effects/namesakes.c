#include "judge/effects/namesakes.h"

#include "base/memory.h"

enum {
    WAITING_LIMIT = 256
};

struct waiting_effect {
    char *domain;
    struct step if_used;
    struct step if_unused;
};

void namesakes_hold(struct namesakes *waiting, struct bytes domain, const struct step *if_used,
                    struct step *if_unused, struct expectations *next)
{
    if (waiting->count == WAITING_LIMIT) {
        expectations_pass(next, if_unused);
        return;
    }

    struct waiting_effect *effect = memory_new(sizeof *effect);

    effect->domain = bytes_duplicate(domain);
    step_copy(&effect->if_used, if_used);
    step_copy(&effect->if_unused, if_unused);
    LIST_ADD(waiting, effect);
}

static void pass_on(struct waiting_effect *effect, bool is_used, struct expectations *next)
{
    expectations_pass(next, is_used ? &effect->if_used : &effect->if_unused);
    step_free(&effect->if_used);
    step_free(&effect->if_unused);
    free(effect->domain);
    free(effect);
}

void namesakes_release(struct namesakes *waiting, struct bytes domain, struct expectations *next)
{
    size_t kept = 0;

    for (size_t index = 0; index < waiting->count; index++) {
        if (bytes_is(domain, waiting->items[index]->domain))
            pass_on(waiting->items[index], true, next);
        else
            waiting->items[kept++] = waiting->items[index];
    }
    waiting->count = kept;
}

void namesakes_end(struct namesakes *waiting, struct expectations *next)
{
    for (size_t index = 0; index < waiting->count; index++)
        pass_on(waiting->items[index], false, next);

    free(waiting->items);
    *waiting = (struct namesakes){0};
}
