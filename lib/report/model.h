/*
 * The report as one JSON document, which docs/report.schema.json describes. It depends on nothing
 * but the steps, so the same steps give the same document anywhere. Renderers read only this.
 */
#ifndef REPORT_MODEL_H
#define REPORT_MODEL_H

#include <jansson.h>

#include "mcpsift/sink.h"

/*
 * The end of a pipeline, for steps that have passed REPORT_STAGES. When it is closed it sets
 * `document` to a new reference. With `list_folded`, each fold has its `items` and each failure
 * its lines.
 */
struct sink *report_model_new(bool list_folded, json_t **document);

/* The same, with the doubts that `check` has in place of a report's. */
struct sink *report_model_for_check(json_t **document);

/* The exit status that the document stands for. */
enum status report_status(const json_t *document);

#endif
