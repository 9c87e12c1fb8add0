/*
 * The network of one sandbox. It answers every name, opens HTTP and TLS, and records what is sent
 * in the run's http.har.
 *
 * Only its sockets are in the sandbox's namespace. Its threads are ours, so they are not traced and
 * the server can reach neither them nor the key.
 */
#ifndef CAPTURE_NETWORK_STAND_IN_H
#define CAPTURE_NETWORK_STAND_IN_H

#include "capture/network/network.h"
#include "capture/run/run.h"

struct stand_in;

struct stand_in_options {
    const struct audit_network *network;
    uint16_t own_port;     /* where the server is to listen, or 0 */
    json_t *settings;      /* which may name ports and addresses */
    struct words followed; /* decoys and the like, which are not to be scrubbed */
};

/* Starts it in the network of the process `resident`. NULL on failure. */
struct stand_in *stand_in_start(const struct stand_in_options *options, pid_t resident,
                                struct run *run, struct error *error);

/* These take NULL for no stand-in. */

/* Serves the ports and addresses that the arguments of a call name too. */
void stand_in_serve_named(struct stand_in *stand_in, json_t *values);

/* How many requests it has answered. */
size_t stand_in_requests(const struct stand_in *stand_in);

/* Once the server has gone: records what it left, frees the stand-in and sets it to NULL. */
void stand_in_stop(struct stand_in **running);

#endif
