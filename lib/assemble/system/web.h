/*
 * The server's HTTP requests, as `request` effects. They come from an HTTP log, and are tied to the
 * process that last wrote to their socket; or, with no such log, from plain HTTP in the trace.
 */
#ifndef ASSEMBLE_SYSTEM_WEB_H
#define ASSEMBLE_SYSTEM_WEB_H

#include "assemble/system/state.h"

struct web *web_new(const struct system_options *options);
void web_free(struct web *web);

/* What a request's values may come from. */
void web_take_arguments(struct system *system, const struct wire *arguments);
void web_take_result(struct system *system, struct step *step, const struct wire *message);
void web_take_read(struct system *system, enum file_sort sort, struct bytes path,
                   struct bytes data);

/* Bytes on a stream socket that the server connected. `data` is what was sent. */
void web_take_sent(struct system *system, struct live_process *process, const struct socket *socket,
                   const struct bytes_event *bytes, struct bytes data);
void web_take_received(struct system *system, const struct socket *socket,
                       const struct bytes_event *bytes);

/* Takes a request from an HTTP log, as the event in hand. */
void web_take_logged(struct system *system, const struct http_event *request);

/* Adds the plain requests that are still waiting for a response. */
void web_settle(struct system *system);

#endif
