/* Ways into a report's document, for renderers that link its parts. Results are new references. */
#ifndef REPORT_OUTLINE_H
#define REPORT_OUTLINE_H

#include "json/tree.h"

/* All that has processes and effects, in the order of a run: start-up, the calls, then the rest. */
json_t *outline_groups(const json_t *report);

/* An object from each `id` to its call, process, effect or finding. */
json_t *outline_index(const json_t *report);

#endif
