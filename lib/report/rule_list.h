/* What `check --list` prints: the built-in rules and the user's. Both append to `out`. */
#ifndef REPORT_RULE_LIST_H
#define REPORT_RULE_LIST_H

#include "judge/rules/settings.h"

void rule_list_write_text(struct buffer *out, const struct settings *settings, bool color);

/* One line for each rule. */
void rule_list_write_json(struct buffer *out, const struct settings *settings);

#endif
