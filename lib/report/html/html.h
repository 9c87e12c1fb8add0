/* What the parts of the HTML report share, above all a way to write that keeps text text. */
#ifndef REPORT_HTML_HTML_H
#define REPORT_HTML_HTML_H

#include "report/document.h"
#include "report/layout.h"
#include "report/template.h"
#include "json/tree.h"

/* A page that is being written. */
struct html {
    struct buffer *out;
    const json_t *report;
    bool all;
    json_t *groups; /* see report/document.h */
    json_t *by_id;
    struct buffer draft;
};

/* Fills markup, whose attributes are quoted, as `say` does, and escapes each piece. */
#define html_write(html, ...) template_write((html)->out, TEMPLATE(__VA_ARGS__), html_escape)
void html_escape(struct buffer *out, struct bytes text);

/* Writes `markup`, which has one slot, for each element of that member. */
void html_write_each(struct html *html, const char *markup, const json_t *object, const char *key);

/* The style class for a verdict, outcome, level, status or extent: good, fair, bad or calm. */
const char *html_tone(struct bytes word);

/* The parts of the page. page.c has the table of those that HTML draws itself. */

/* Each writes what goes under a section's heading, or nothing if the report has no such section. */
void html_review(struct html *html);
void html_accepted(struct html *html);
void html_flows(struct html *html);
void html_timeline(struct html *html);
void html_calls(struct html *html);
void html_server_requests(struct html *html);
void html_phases(struct html *html);
void html_matrix(struct html *html);
void html_processes(struct html *html);
void html_graph(struct html *html);

/* The same for a section that is laid out in elements. */
void html_elements(struct html *html, void (*write)(struct layout *layout));

/* All that comes before the contents of the body. */
void html_head(struct html *html, struct bytes title);

/* What several sections share. */

/* A word such as a verdict or an outcome, in its colour. Nothing if it is empty. */
void html_badge(struct html *html, struct bytes word);

/* "3/3", and the side if the thing has only one. */
void html_seen(struct html *html, const json_t *item);

/* The item's FILE:LINE. */
void html_place(struct html *html, const json_t *item);

/* The item's step as it was redacted, and its line in each run. */
void html_evidence(struct html *html, const json_t *item);

/* Ends a row that began with `<details><summary>`: its runs and place, and then its evidence. */
void html_end_row(struct html *html, const json_t *item);

/* What the run at that place in `runs` shows of the item, or NULL. */
const json_t *html_sighting(const json_t *item, size_t run);

/* A call's heading, or a phase's label. */
struct bytes html_group_name(const json_t *group);

/* A run's name without the directory that all of them share. */
struct bytes html_run_name(const struct html *html, size_t run);

#endif
