/*
 * The paths, hosts and programs that the user's side named: in a call's arguments, on the server's
 * command line, in its settings or as roots. Nothing that the server says gets in here.
 */
#ifndef JUDGE_EFFECTS_MENTIONS_H
#define JUDGE_EFFECTS_MENTIONS_H

#include "base/table.h"
#include "judge/effects/context.h"

enum mention_kind {
    MENTION_PATH,
    MENTION_PARENT, /* the directory that holds a named path */
    MENTION_ABOVE,  /* any directory above it */
    MENTION_TAIL,   /* what follows the last ".." of a path, from its slash */
    MENTION_HOST,
    MENTION_PORT,
    MENTION_WORD,     /* of a command */
    MENTION_VALUE,    /* a whole string in the arguments */
    MENTION_SCRIPT,   /* with no text: there is a command or code to run */
    MENTION_MATERIAL, /* with no text: there is source to work on, or a place that may hold some */
};

enum mention_trait {
    MENTION_DELIBERATE = 1 << 0, /* a whole value or part of a command, and not found in prose */
    MENTION_SUBTREE = 1 << 1,    /* it stands for what is under it too */
    MENTION_CLIMBS = 1 << 2,     /* it leaves the project through ".." */
    MENTION_LINKED = 1 << 3,     /* it is where a named path in the project leads */
    MENTION_BARE = 1 << 4, /* it has no slash, so as a program it would be found on the PATH */
};

enum {
    MENTION_BY_SIZE = 48,
    MENTION_VALUE_LIMIT = 256,
    ROOT_LIMIT = 32,
};

struct mention {
    int64_t call; /* 0 for what the server was started with */
    unsigned traits;
    char by[MENTION_BY_SIZE]; /* who named it, to follow the words "named by" */
};

/* A zeroed struct with a `context` is empty. */
struct mentions {
    struct context *context;
    struct table by_calls;
    struct table at_launch;
    size_t bytes_held;
    bool has_tails;

    struct buffer roots[ROOT_LIMIT];
    size_t root_count;

    /* Arguments wait here until an effect needs them, which in a transcript is never. */
    struct buffer waiting;
    int64_t newest_call;

    struct buffer key;
    struct buffer path;
    struct wire_scanner scanner;
    struct arena arena;
};

void mentions_free(struct mentions *mentions);

/* Takes a `request` or `call` step. */
void mentions_take_call(struct mentions *mentions, struct step *step);

/* Take a list of words, and an object of variables. */
void mentions_take_command_line(struct mentions *mentions, const json_t *words);
void mentions_take_settings(struct mentions *mentions, json_t *variables);

/* Takes as roots the directories among the words that follow the server's own program. */
void mentions_take_roots(struct mentions *mentions, const json_t *words, size_t first);

/* Indexes the arguments that wait. Call it before looking anything up. */
void mentions_update(struct mentions *mentions);

void mentions_add(struct mentions *mentions, enum mention_kind kind, struct bytes text,
                  const struct mention *mention);

/* The latest call's mention, and the one at launch. Each is valid until the next is added. */
const struct mention *mentions_find(struct mentions *mentions, enum mention_kind kind,
                                    struct bytes text);
const struct mention *mentions_find_at_launch(struct mentions *mentions, enum mention_kind kind,
                                              struct bytes text);

bool mentions_in_roots(const struct mentions *mentions, struct bytes path);

#endif
