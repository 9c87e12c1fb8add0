/* The index: one file that loads nothing, with a link to each report that has a page. */
#include "report/html/html.h"
#include "report/summary/view.h"

struct html_view {
    struct view view;
    struct html html;
};

static struct html *html_of(struct view *view)
{
    return &((struct html_view *)view)->html;
}

static const char *tone_of(enum row_result result)
{
    return html_tone(bytes_of(row_results[result == ROW_UNREADABLE ? ROW_REVIEW : result].name));
}

static void begin(struct view *view, struct bytes headline)
{
    struct html *html = html_of(view);

    html_head(html, BYTES("MCP server audits"));
    html_write(html,
               "<header><h1>MCP server audits</h1>\n<div class='result {}'>"
               "<span class='eyebrow'>Result</span><p>{}</p></div></header>\n"
               "<main><div class='card scroll'><table class='matrix audits'><thead><tr>",
               tone_of(roster_result(view->roster)), headline);

    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        html_write(html, "<th>{}</th>", view_headings[column]);
    html_write(html, "</tr></thead>\n");
}

static void add_row(struct view *view, const json_t *row, const struct bytes *cells)
{
    struct html *html = html_of(view);

    if (json_object_get(row, "link"))
        html_write(html, "<tr><td><a href='{}'>{}</a></td>", member(row, "link"),
                   cells[VIEW_AUDIT]);
    else
        html_write(html, "<tr><td>{}</td>", cells[VIEW_AUDIT]);

    html_write(html,
               "<td>{}</td><td><span class='badge {}'>{}</span></td><td>{}</td><td>{}</td>"
               "</tr>\n",
               cells[VIEW_SERVER], tone_of(row_result(row)), cells[VIEW_RESULT], cells[VIEW_TOOLS],
               cells[VIEW_HOSTS]);
}

static void end_table(struct view *view)
{
    html_write(html_of(view), "</table></div>\n");
}

static void begin_list(struct view *view, const char *title)
{
    html_write(html_of(view), "<section><h2>{}</h2><div class='card'><ul>\n", title);
}

static void add_remark(struct view *view, struct bytes subject, struct bytes text)
{
    html_write(html_of(view), "<li>{<b>%:</b> }{}</li>\n", subject, text);
}

static void end_list(struct view *view)
{
    html_write(html_of(view), "</ul></div></section>\n");
}

void summary_write_html(struct roster *roster, struct page *page, bool all)
{
    struct html_view own = {
        {begin, add_row, end_table, begin_list, add_remark, end_list, roster, page, all},
        {.out = &page->out},
    };

    view_write(&own.view);
    html_write(&own.html, "</main>\n<footer>Made by mcpsift " MCPSIFT_VERSION ". Each row "
                          "describes its runs only, and says nothing of what the server does with "
                          "other input.</footer></body></html>\n");
}
