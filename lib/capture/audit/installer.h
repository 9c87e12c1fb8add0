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

/* What follows is for the managers themselves. */

enum launcher_flag_kind {
    LAUNCHER_DROPPED,
    LAUNCHER_PASSED,
    LAUNCHER_PASSED_WITH_VALUE,
    LAUNCHER_PACKAGE, /* its value is the package, and the first operand is then the program */
};

struct launcher_flag {
    const char *name;
    enum launcher_flag_kind kind;
};

struct manager {
    const char *name;
    const char *launcher;
    const struct launcher_flag *flags; /* ends with a NULL name */

    /* Adds the words that follow the manager's name. False if there is nothing to install. */
    bool (*add_install_words)(struct installer *installer);

    bool (*inspect)(struct installer *installer, json_t *package, json_t *scripts);
};

extern const struct manager manager_npm;
extern const struct manager manager_uv;

/* Our path for a file that the set-up left in the home, or NULL if it is missing or leads out. */
const char *installer_locate(struct installer *installer, const char *path);

#endif
