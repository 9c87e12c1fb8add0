/* The parts of the HTML report. page.c has the table of those that HTML draws itself. */
#ifndef REPORT_HTML_SECTIONS_H
#define REPORT_HTML_SECTIONS_H

#include "report/html/markup.h"
#include "report/layout.h"

/* Each writes what goes under a section's heading, or nothing if the report has no such section. */
void html_review(struct html *html);
void html_variation(struct html *html);
void html_timeline(struct html *html);
void html_calls(struct html *html);
void html_server_requests(struct html *html);
void html_phases(struct html *html);
void html_matrix(struct html *html);
void html_processes(struct html *html);
void html_graph(struct html *html);
void html_findings(struct html *html);
void html_capture(struct html *html);

/* The same for a section that is laid out in elements. */
void html_elements(struct html *html, void (*write)(struct layout *layout));

/* The title, the result and the scope. */
void html_opening(struct html *html);

/* What several sections share. */

/* A word such as a verdict or an outcome, in its colour. Nothing if it is empty. */
void html_badge(struct html *html, struct bytes word);

/* "3/3", and the side if the thing has only one. */
void html_seen(struct html *html, const json_t *item);

/* The item's FILE:LINE. */
void html_place(struct html *html, const json_t *item);

/* The item's step as it was redacted, and its line in each run. */
void html_evidence(struct html *html, const json_t *item);

/* What the run at that place in `runs` shows of the item, or NULL. */
const json_t *html_sighting(const json_t *item, size_t run);

/* A call's heading, or a phase's label. */
struct bytes html_group_name(const json_t *group);

/* An effect's target in words. */
struct bytes html_effect_text(const json_t *effect);

/* A run's name without the directory that all of them share. */
struct bytes html_run_name(const struct html *html, size_t run);

#endif
