/*
 * A summary on its way out. For people it is a headline, a table and lists of remarks, which
 * view.c words once and each format lays out. Every text may be recorded text.
 */
#ifndef REPORT_SUMMARY_VIEW_H
#define REPORT_SUMMARY_VIEW_H

#include "report/document.h"
#include "report/page.h"
#include "report/summary/roster.h"

enum view_column {
    VIEW_AUDIT,
    VIEW_SERVER,
    VIEW_RESULT,
    VIEW_TOOLS,
    VIEW_HOSTS,
    VIEW_COLUMN_COUNT,
};

extern const char *const view_headings[VIEW_COLUMN_COUNT];

/* The first member of a format's own state. The format sets the functions. */
struct view {
    void (*begin)(struct view *view, struct bytes headline);
    void (*row)(struct view *view, const json_t *row, const struct bytes *cells);
    void (*end_table)(struct view *view);

    /* `subject` is an audit, and absent for a remark about several. */
    void (*begin_list)(struct view *view, const char *title);
    void (*remark)(struct view *view, struct bytes subject, struct bytes text);
    void (*end_list)(struct view *view); /* may be NULL */

    struct roster *roster;
    struct page *page;
    bool all;

    const char *pending_title; /* of a list that has no remark yet */
};

void view_write(struct view *view);

/* Appends a row's hosts, with those to review first, and at most `limit` of them. */
void view_write_hosts(struct buffer *out, const json_t *hosts, size_t limit);

/* Appends a sentence for one of a row's `mentions`. */
void view_write_mention(struct buffer *out, const json_t *mention);

/* The formats. Each has a row in pipeline/summary.c. */
void summary_write_text(struct roster *roster, struct page *page, bool all);
void summary_write_markdown(struct roster *roster, struct page *page, bool all);
void summary_write_html(struct roster *roster, struct page *page, bool all);
void summary_write_json(struct roster *roster, struct page *page, bool all);
void summary_write_csv(struct roster *roster, struct page *page, bool all);

#endif
