#include "input/system_event.h"

void system_event_keep(struct system_event *event, struct arena *arena)
{
    (void)event, (void)arena;
}

void bytes_event_keep(struct bytes_event *event, struct arena *arena)
{
    (void)event, (void)arena;
}
