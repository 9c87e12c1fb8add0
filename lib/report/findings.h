/* The text that `check` prints: each finding as it comes, and then what was and was not checked. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "step/step.h"

/* Whether the step is a finding, or a gap that says why a rule or a run was not checked. */
bool findings_include(struct step *step);

/* Ends a pipeline, and wants all of its steps. Does not close `stream`. */
struct sink *findings_text_new(FILE *stream, struct error *error);

#endif
