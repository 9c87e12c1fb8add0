/*
 * `npx PACKAGE` and `uvx PACKAGE` fetch a server and then run it. An audit does the two apart: it
 * installs the package once, with the network, and each run starts the installed program.
 */
#ifndef CAPTURE_AUDIT_INSTALLER_H
#define CAPTURE_AUDIT_INSTALLER_H

#include "capture/sandbox/sandbox.h"
#include "json/tree.h"

struct manager;

/* Set the first three, and zero the rest. */
struct installer {
    struct arena *arena;
    struct copied_directory home;
    const char *project; /* on this machine */

    /* From installer_read. `manager` stays NULL if the command installs nothing. */
    const struct manager *manager;
    struct words install; /* the command that does it */
    struct words arguments;
    const char *runtime; /* a program that it needs on PATH, or NULL */
    const char *requested;
    const char *program_name; /* if the command says which of the package's programs it runs */

    /* From installer_inspect, as the server sees them. */
    const char *program;
    const char *directory;
};

bool installer_read(struct installer *installer, const struct words *command, struct error *error);

/* Once it is installed: finds the program, and adds `package` and `install_scripts` to `setup`. */
bool installer_inspect(struct installer *installer, json_t *setup, struct error *error);

void installer_free(struct installer *installer);

#endif
