/* What every effect on a file needs to have worked out: where it lies, and who named it. */
#ifndef JUDGE_EFFECTS_SURVEY_H
#define JUDGE_EFFECTS_SURVEY_H

#include "judge/effects/facts.h"

/* Fills in its zones, its class and its mention. */
void survey_file(struct facts *facts);

/* Whether it is read as a module from a directory that holds more than code. */
bool survey_is_module(const struct facts *facts);

/* Whether it is the exec of a program on the way to the server. */
bool survey_starts_server(const struct facts *facts);

/* Whether its call names it, and the server has roots that do not hold it. */
bool survey_is_outside_roots(const struct facts *facts);

#endif
