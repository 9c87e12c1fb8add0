/* One JSON-RPC message, taken apart. */
#ifndef ASSEMBLE_PROTOCOL_MESSAGE_H
#define ASSEMBLE_PROTOCOL_MESSAGE_H

#include "step/vocabulary.h"
#include "json/wire.h"

enum message_kind {
    MESSAGE_FOREIGN, /* JSON that is not trying to be a message, such as a log line */
    MESSAGE_BROKEN,  /* it is trying, but nothing can be made of it */
    MESSAGE_REQUEST,
    MESSAGE_NOTIFICATION,
    MESSAGE_REPLY,
};

struct message {
    enum message_kind kind;
    const char *fault; /* how it breaks JSON-RPC 2.0, or NULL */

    const struct wire *value;
    const struct wire *id;
    const struct wire *method;
    const struct wire *params;
    const struct wire *result; /* a reply has this or `error`, and never both */
    const struct wire *error;
};

void message_parse(struct message *message, const struct wire *value);

/* Which side gives a result of this shape, or SIDE_UNKNOWN. */
enum side message_replier(const struct wire *result);

#endif
