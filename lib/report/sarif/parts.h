/* The pieces of a SARIF log that hold recorded text or describe a rule. Each is a new reference. */
#ifndef REPORT_SARIF_PARTS_H
#define REPORT_SARIF_PARTS_H

#include "json/tree.h"

/* A plain-text message in which nothing reads as a link or a placeholder. */
json_t *sarif_message(struct bytes text);

/* A physical location. A line below 1 is the first. */
json_t *sarif_location(struct bytes file, int64_t line);

/* The same from FILE:LINE. NULL if `at` is empty. */
json_t *sarif_location_at(struct bytes at);

/* A rule's descriptor. `help` is for a rule that no table has, and may be absent. */
json_t *sarif_rule(struct bytes id, struct bytes level, struct bytes help);

#endif
