/* What the command line of a shell shows of the code that it runs. `argv` is JSON. */
#ifndef JUDGE_EFFECTS_SHELL_H
#define JUDGE_EFFECTS_SHELL_H

#include "judge/effects/judge.h"

/* Whether it gives "." or "source" a file whose name ends in `spelling`. */
bool shell_sources(struct bytes argv, struct bytes spelling);

/*
 * An argument of the call in hand that stands in the script of -c where a shell would expand it.
 * NULL if there is none.
 */
const struct mention *shell_find_pasted(struct judge *judge, struct bytes argv,
                                        struct arena *arena);

#endif
