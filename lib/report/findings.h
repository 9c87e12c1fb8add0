/* What `check` prints as text: findings, and the list of rules. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "judge/rules/settings.h"
#include "step/step.h"

/* Whether the step is a finding, or a gap that says why a rule or a run was not checked. */
bool findings_include(struct step *step);

/* Ends a pipeline, and wants all of its steps. Does not close `stream`. */
struct sink *findings_text_new(FILE *stream, struct error *error);

void rule_list_write_text(struct buffer *out, const struct settings *settings, bool color);

/* One line for each rule. */
void rule_list_write_json(struct buffer *out, const struct settings *settings);

#endif
