/* What a command line says about the program that runs. */
#ifndef ASSEMBLE_SYSTEM_PROGRAM_H
#define ASSEMBLE_SYSTEM_PROGRAM_H

#include "mcpsift/bytes.h"

struct script {
    struct bytes name; /* absent if there is none, as for code on the command line */
    bool is_path;      /* and not a module or a class */
};

/* What an interpreter was told to run. Each word of `argv` is followed by a NUL. */
struct script program_script(struct bytes exe, struct bytes argv);

/* Whether the program passes messages on to a server that runs somewhere else. */
bool program_is_relay(struct bytes program);

/* Whether its name suggests an MCP server. */
bool program_looks_like_server(struct bytes program);

/* Whether an environment variable names a place, and so holds no secret. */
bool program_setting_is_public(struct bytes name, struct bytes value);

#endif
