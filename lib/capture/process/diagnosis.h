/* Why capture does not work on this machine, and what to do about it. */
#ifndef CAPTURE_PROCESS_DIAGNOSIS_H
#define CAPTURE_PROCESS_DIAGNOSIS_H

#include "base/arena.h"

/* Each returns the program's path, or NULL with the remedy in `error`. */
const char *diagnosis_find_strace(struct arena *arena, struct error *error);
const char *diagnosis_find_bubblewrap(struct arena *arena, struct error *error);

/* The version that one of them states, or NULL. */
const char *diagnosis_version(struct arena *arena, const char *program);

/* Sets the error for a program that never started, from its standard error. Returns false. */
bool diagnosis_explain(struct bytes complaint, struct error *error);

#endif
