/* The program behind an effect: what it is, who started it, and how far it is trusted. */
#ifndef JUDGE_EFFECTS_ACTOR_H
#define JUDGE_EFFECTS_ACTOR_H

#include "judge/effects/judge.h"

struct acting_program {
    int64_t pid;
    struct bytes program; /* the script, for an interpreter */
    struct bytes exe;
    struct bytes cwd;
    struct bytes argv;  /* JSON, perhaps with only the ends of long words; absent if unknown */
    bool has_lost_argv; /* even so it was too long to keep */

    struct bytes name; /* the policy's name for the program, or else its file name */
    const struct program *known;
    const struct program *interpreter; /* what the policy knows of `exe` */
    unsigned roles;
    bool is_shell;

    bool first;     /* the user started it */
    bool launched;  /* ...or launchers did, on the way to the server */
    bool is_server; /* it is the server, or a fork of it */
    bool asked;     /* a call's arguments name it, or a program that started it */
    bool installed; /* it is no part of the server, so its name can be believed */
    /* The installed tool, such as git or go, that started it for that tool's own work, or NULL. */
    const struct program *serves;

    struct bytes profile; /* where it, or the same program above it, was told to keep its files */
    bool fetches;         /* its arguments tell it to install packages */

    bool started_by_shell;
    bool takes_piped_script; /* as in `curl URL | sh` */
    bool makes_environment;  /* it is `python -m venv` or the like, or was started by that */

    /* A use of it that the policy wants reviewed, or NULL. */
    const struct command_use *command;

    /* How far Python has come in setting up its module path. */
    bool has_booted;
    bool after_path_file;

    struct acting_program *earlier; /* what the same pid ran before */
};

/* Call it once, before the rest. */
void actors_begin(struct judge *judge);

/* Takes a `process` step. */
void actors_take(struct judge *judge, struct step *step);

/* Who did it, or for an exec, what was run. Never NULL; valid until the next step. */
struct acting_program *actor_of_effect(struct judge *judge, struct step *step);

/* Whether it is an installed program that the place lists as an owner. */
bool actor_owns(const struct acting_program *actor, const struct known_place *place);

/* Whether its arguments point it at `path`, other than as the credentials that it should use. */
bool actor_is_aimed_at(struct judge *judge, const struct acting_program *actor, struct bytes path);

/* Whether it is a package manager at work that the user asked for. */
bool actor_installs(const struct acting_program *actor, enum phase phase);

#endif
