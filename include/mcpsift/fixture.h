/* A predictable MCP server, for checking capture and for trying out clients. */
#ifndef MCPSIFT_FIXTURE_H
#define MCPSIFT_FIXTURE_H

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/* A zeroed struct serves the three harmless tools on standard input and output. */
struct fixture_options {
    struct words enabled; /* the names of tools that misbehave, or "all" */
    const char *port;     /* serve HTTP on this loopback port */
    bool streams;         /* reply with event streams */
    bool stateless_only;
};

/* Serves until the input ends or, over HTTP, until a signal asks it to stop. */
bool fixture_serve(const struct fixture_options *options, struct error *error);

#endif
