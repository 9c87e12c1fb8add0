/*
 * Which side sent a message, from the word or arrow that a log puts beside it. "send" and "-->"
 * depend on who wrote the log, which is learnt from the first method that only one side uses.
 */
#ifndef INPUT_COMMON_DIRECTION_H
#define INPUT_COMMON_DIRECTION_H

#include "step/vocabulary.h"

enum direction {
    DIRECTION_NONE,
    DIRECTION_FROM_CLIENT,
    DIRECTION_FROM_SERVER,
    DIRECTION_OUTWARD,
    DIRECTION_INWARD,
};

/* Case and separators do not count: "client_to_server", "Client -> Server" and "C2S" are alike. */
enum direction direction_named(struct bytes word);

enum direction direction_reversed(enum direction direction);

/* A zeroed struct knows nothing yet. */
struct viewpoint {
    enum direction of_client;
};

/* The sender of a message. `method` is absent unless it has one. */
enum side viewpoint_sender(struct viewpoint *viewpoint, enum direction direction,
                           struct bytes method);

#endif
