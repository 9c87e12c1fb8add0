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

#endif
