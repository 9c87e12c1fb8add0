/*
 * A server may answer a call with a task, and do the work later. The call then stays open and in
 * flight until its task ends, and its reply is what the task came to.
 */
#ifndef ASSEMBLE_PROTOCOL_TASKS_H
#define ASSEMBLE_PROTOCOL_TASKS_H

#include "assemble/protocol/requests.h"

/* Notes which task a request such as `tasks/get` asks about. */
void tasks_note_request(struct request *request, const struct wire *params);

/* True if the reply only begins a task, so that `request` stays open. It may end another call. */
bool tasks_take_reply(struct requests *requests, struct request *request, const struct reply *reply,
                      const struct event *event);

/* Takes the state of a task from a notification. */
void tasks_take_notice(struct requests *requests, const struct connection *connection,
                       const struct wire *state, const struct event *event);

#endif
