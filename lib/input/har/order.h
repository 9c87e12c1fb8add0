/*
 * Puts the messages of an archive in the order in which they crossed. One from a long-lived stream
 * has no time, so it goes beside the client's message that has its id. The others wait in
 * the reader's backlog.
 */
#ifndef INPUT_HAR_ORDER_H
#define INPUT_HAR_ORDER_H

#include "input/reader.h"

struct untimed_messages {
    struct table by_partner; /* of struct kept_event */
    size_t size;
};

/* Holds a copy of a message or call at the time `place`, and emits what is due. */
void order_hold(struct untimed_messages *untimed, struct reader *reader, const struct event *event,
                struct moment place);

/* The same for a server's message with no time. If it can have no partner, it goes at `latest`. */
void order_hold_untimed(struct untimed_messages *untimed, struct reader *reader,
                        const struct event *event, struct moment latest);

/* Emits some of what is held. False if nothing is. */
bool order_emit(struct untimed_messages *untimed, struct reader *reader);

#endif
