/* The options that several tools share. A zeroed struct is the default. Strings are borrowed. */
#ifndef MCPSIFT_OPTIONS_H
#define MCPSIFT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* A list of borrowed strings. The owner frees `items`. */
struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

void words_add(struct words *words, const char *word);
bool words_have(const struct words *words, const char *word);

/* How recordings become steps. */
struct input_options {
    const char *from;
    bool merge;
    bool follow;
    bool digests_only;
    bool server_only; /* of a run directory, leave out the set-up and the HTTP archive */

    /* Which process family in a system log is the server's. */
    long pid;
    const char *exe;

    /* Seconds to add to the transcript's clock, as the user wrote them. */
    const char *clock_offset;

    /* The operands from this one on are the right side of a comparison. Zero if there is none. */
    size_t right_from;
};

/* What the user knows about the server's surroundings. */
struct context_options {
    const char *project;
    const char *home;
    const char *server_directory;
    struct words expected_hosts;
    const char *policy;
};

struct redact_options {
    bool disabled;
    const char *key;
    bool keeps_people; /* for messages to the user, whose own paths have to stay usable */
};

struct options {
    struct input_options input;
    struct context_options context;
    struct redact_options redact;

    /* How many steps back `check` and `graph` remember. Zero is their default. */
    long window;

    /* Each effect also gets its facts and its row of the verdict table. */
    bool explain;
};

#endif
