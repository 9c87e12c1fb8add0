/*
 * The protocol half of a run: pairs requests with replies, writes calls and the contract, and knows
 * which calls are in flight.
 */
#ifndef ASSEMBLE_CONVERSATION_H
#define ASSEMBLE_CONVERSATION_H

#include "assemble/protocol/pairing.h"

struct conversation;

/* With `eager`, each request is written at once and not only when other lines follow it. */
struct conversation *conversation_new(struct block *block, bool eager);
void conversation_observe(struct conversation *conversation, struct conversation_observer observer);

void conversation_take_message(struct conversation *conversation, const struct event *event);
void conversation_take_call(struct conversation *conversation, const struct event *event);

/*
 * Takes bytes that crossed the server's standard input or output, in pieces of any size. `lost`
 * is how many more bytes followed them that the log did not print.
 */
void conversation_take_bytes(struct conversation *conversation, enum side from, struct bytes data,
                             size_t lost, struct place at, struct moment when);

/* The client closed the connection, or told the server to stop. */
void conversation_hang_up(struct conversation *conversation);

/* The server has ended and is being started again, so what it had not answered never will be. */
void conversation_restart(struct conversation *conversation, struct moment when);

enum readiness conversation_readiness(struct conversation *conversation, const struct event *event);

/*
 * System events come from another log, so they are placed by time and not by order. One that lies
 * within `nanoseconds` of a request or reply is ambiguous, and must come after that message.
 */
void conversation_set_tolerance(struct conversation *conversation, int64_t nanoseconds);

/* Whether any message or call has been seen. */
bool conversation_has_begun(const struct conversation *conversation);

/* Writes the calls that never ended, and frees the conversation. */
void conversation_finish(struct conversation *conversation);

/* The attribution of a system event that has just been read. Lasts until the next message. */
const struct attribution *conversation_attribute(struct conversation *conversation,
                                                 struct moment when);

#endif
