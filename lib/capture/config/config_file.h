/* A client's configuration file, and the servers in it. */
#ifndef CAPTURE_CONFIG_CONFIG_FILE_H
#define CAPTURE_CONFIG_CONFIG_FILE_H

#include "base/arena.h"
#include "json/document.h"

/* What its client fills in. */
enum config_references {
    REFERENCES_NONE,
    REFERENCES_BRACED, /* ${NAME} */
    REFERENCES_BARE,   /* $NAME too */
};

/* Set the first five, which are borrowed, and zero the rest. Text lies in the arena. */
struct config_file {
    struct arena *arena;
    const char *directory; /* where the user works, for a file that has several projects */
    const char *home;      /* may be NULL */
    const json_t *given;   /* the variables that the user gave */
    const char *wanted;    /* the server that the user named, or NULL */

    const char *path;
    const char *folder; /* that holds it, or its hidden folder */
    struct document *document;
    enum config_references references;
    json_t *servers; /* each one's name and entry */
};

/* False if it cannot be read or has no servers. Close it in any case. */
bool config_file_open(struct config_file *file, const char *path, struct error *error);
void config_file_close(struct config_file *file);

/* The wanted entry, or the only one. Borrowed. NULL with `error` set if there is none. */
json_t *config_file_choose(const struct config_file *file, struct error *error);

/* The directory in which the client starts that entry's server, or NULL if it has no such one. */
const char *config_file_workspace(const struct config_file *file, const json_t *entry);

/*
 * Files that describe a server in terms of their own. Each function returns false if the file is
 * not of its kind, and otherwise adds entries of the usual form to `servers`, with nothing left to
 * fill in. `given` has the variables that the user gave.
 */

/* Two more keys of such an entry: the names of secret variables, and that a command has a URL. */
#define CONFIG_SECRETS "mcpsift.secrets"
#define CONFIG_LISTENS "mcpsift.listens"

/* What `codex mcp list --json` or `codex mcp get NAME --json` prints. */
bool entries_from_codex(json_t *root, const json_t *given, json_t *servers);

/* The MCP registry's server.json. `wanted` may be NULL, or one of its ways to run. */
bool entries_from_registry(const struct document *document, const json_t *given, const char *wanted,
                           json_t *servers, struct error *error);

#endif
