/*
 * Puts the messages of an archive in the order in which they crossed. One from a long-lived stream
 * has no time, so it goes beside the client's message that has its id. A zeroed struct is ready.
 */
#ifndef INPUT_HAR_ORDER_H
#define INPUT_HAR_ORDER_H

#include "base/table.h"
#include "input/common/backlog.h"

struct order {
    struct backlog timed;
    struct table untimed;
    size_t untimed_size;
};

/* Holds a copy of a message or call at the time `place`, and emits what is due. */
void order_hold(struct order *order, struct reader *reader, const struct event *event,
                struct moment place);

/* The same for a server's message with no time. If it can have no partner, it goes at `latest`. */
void order_hold_untimed(struct order *order, struct reader *reader, const struct event *event,
                        struct moment latest);

/* Emits some of what is held. False if nothing is. */
bool order_emit(struct order *order, struct reader *reader);

void order_free(struct order *order);

#endif
