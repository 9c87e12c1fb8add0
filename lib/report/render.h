/* From the report's document to each format. Every string in it may be recorded text. */
#ifndef REPORT_RENDER_H
#define REPORT_RENDER_H

#include "mcpsift/report.h"
#include "json/tree.h"

/* Appends the report in the format that the options name. */
void report_render(struct buffer *out, const json_t *report, const struct report_options *options);

/* Whether that rendering wants a document whose folds have their items. */
bool report_lists_folded(const struct report_options *options);

/* The renderers. Each has a row in render.c. */
typedef void renderer(struct buffer *out, const json_t *report,
                      const struct report_options *options);
renderer render_text, render_markdown, render_html, render_sarif, render_sarif_findings;

/* The end of the pipeline of `check`: its findings as SARIF, with the fingerprints of a report. */
struct sink *findings_sarif_new(FILE *stream, struct error *error);

#endif
