/*
 * What differs between runs only because of where they were made: the directories of the project,
 * the home and the server, process ids under /proc, and the value that a task made unique.
 */
#ifndef JUDGE_COMPARE_PLACES_H
#define JUDGE_COMPARE_PLACES_H

#include "step/step.h"

enum {
    NAMED_PLACE_COUNT = 3,
};

struct named_place {
    const char *field; /* of a `context` step */
    const char *variable;
    const char *option;
};

/* Of two equal directories, the earlier row names them. */
extern const struct named_place named_places[NAMED_PLACE_COUNT];

struct places;

struct places *places_new(void);
void places_free(struct places *places);

bool places_is_variable(struct bytes word);

/*
 * Learns from `run` and `context` steps. A `run` step starts afresh. In a merged run, text is then
 * written with the places of the step's server, or if it has none with those that all share.
 */
void places_take(struct places *places, struct step *step);

/* After the run's last step: those of one server. */
const struct places *places_of(const struct places *places, struct bytes server);

/* Appends prose or JSON, with $PROJECT, $HOME, $SERVER, $UNIQUE and /proc/$PID in it. */
void places_write(const struct places *places, struct buffer *out, struct bytes text);

/* The same for one whole path, in which only a slash ends a name. */
void places_write_path(const struct places *places, struct buffer *out, struct bytes path);

#endif
