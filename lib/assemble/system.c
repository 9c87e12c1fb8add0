#include "assemble/system.h"

struct system *system_new(struct block *block, struct conversation *conversation,
                          const struct system_options *options)
{
    (void)block, (void)conversation, (void)options;
    return NULL;
}

void system_take(struct system *system, const struct event *event)
{
    (void)system, (void)event;
}

void system_finish(struct system *system, struct step *end)
{
    (void)system, (void)end;
}
