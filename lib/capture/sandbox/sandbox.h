/*
 * The options that make bubblewrap's sandbox. It starts from an empty root, in namespaces of its
 * own, as a user with no capabilities. Things appear at the paths that they have outside.
 *
 * It does not pass --die-with-parent. That would kill a daemon the moment its server ends, before
 * it shows what it does; the supervisor ends it instead.
 */
#ifndef CAPTURE_SANDBOX_SANDBOX_H
#define CAPTURE_SANDBOX_SANDBOX_H

#include "base/arena.h"
#include "base/buffer.h"
#include "capture/sandbox/exposure.h"
#include "capture/sandbox/secret_files.h"
#include "mcpsift/options.h"

/* A directory of ours that stands in for one of the user's. */
struct copied_directory {
    const char *path;
    const char *source;
};

/* Our path for one that lies in that place. */
const char *copied_path(const struct copied_directory *place, struct arena *arena,
                        const char *path);

struct sandbox {
    const struct exposure *exposure;
    const struct words *environment;
    struct copied_directory home;
    struct copied_directory project;
    bool read_only; /* the project */
    bool network;   /* this machine's */

    /* The stand-in's certificate, if there is one, and a list for the files that are to hold it. */
    struct bytes trusted;
    struct words *extended_bundles;

    /*
     * The copy of the server's own folder, if `path` is set, and what in it is shown and
     * not copied.
     */
    struct copied_directory folder;
    const struct words *uncopied;

    /* The files that get a decoy mounted over them, unless they are `spared`. May be NULL. */
    const struct secret_files *secret_files;
    const struct words *spared;

    /* Ours, and hidden wherever it lies. `settings` is a directory for the made-up /etc. */
    const char *output;
    const char *settings;
};

/* Appends the options, each with a NUL after it, and the directories that are kept in memory. */
bool sandbox_write_options(const struct sandbox *sandbox, struct buffer *out, struct words *scratch,
                           struct error *error);

/* Where a sandbox has the certificate. */
#define TRUST_FILE "/etc/ssl/stand-in.crt"

/* Each is set to that file. Ends with NULL. */
extern const char *const trust_variables[];

#endif
