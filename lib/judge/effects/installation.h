/*
 * Where the server's code is. It is worked out from how the server was started and from what its
 * runtime does, and never from a directory's name alone.
 */
#ifndef JUDGE_EFFECTS_INSTALLATION_H
#define JUDGE_EFFECTS_INSTALLATION_H

#include "base/table.h"
#include "judge/effects/context.h"

/* A path can be in several. */
enum zone {
    ZONE_SERVER = 1 << 0,       /* the server's own directory */
    ZONE_DEPENDENCIES = 1 << 1, /* its runtime, or packages that it can load */
    ZONE_MODULES = 1 << 2,      /* code is loaded from here, but other files are not the server's */
    ZONE_ABOVE = 1 << 3,        /* a directory above any of these, or above the project */
};

/* Those that hold code, in the order of their bits. */
extern const char *const zone_names[];

/* A zeroed struct with a `context` is empty. */
struct installation {
    struct context *context;
    struct glob_set zones;
    struct table patterns;  /* those in `zones` */
    struct table names;     /* what the server's files call it */
    struct buffer declared; /* what it calls itself, which it is free to choose */
    struct buffer text;
};

void installation_free(struct installation *installation);

/* A sum of `enum zone`. */
unsigned installation_zones(struct installation *installation, struct bytes path);

/* A program that starts the server or is the server. */
void installation_add_program(struct installation *installation, struct bytes path, bool is_server);

/* The server's directory, as the user gave it. */
void installation_add_server(struct installation *installation, struct bytes directory);

/* A directory with bin, lib and the like under it. */
void installation_add_prefix(struct installation *installation, struct bytes directory);

/* A directory from which modules are loaded. */
void installation_add_modules(struct installation *installation, struct bytes directory);

/* The directories above `path`, and the node_modules and .venv in each. */
void installation_add_above(struct installation *installation, struct bytes path);

/* Whether `text` is the server's name, or `other`, once words such as "mcp" are left out. */
bool installation_is_name(struct installation *installation, struct bytes text, struct bytes other);

/* Takes the name that the server gives itself in the handshake. */
void installation_declare(struct installation *installation, struct bytes name);
bool installation_shares_declared_word(struct installation *installation, struct bytes text);

/* Whether `text` shares a word with the server's name. */
bool installation_shares_word(struct installation *installation, struct bytes text);

#endif
