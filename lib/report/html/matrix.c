/* Which runs have which effects. */
#include "report/html/html.h"

enum {
    COLUMN_LIMIT = 30,
    ROW_LIMIT = 300, /* but for effects to review */
};

static void write_row(struct html *html, const json_t *effect, size_t columns)
{
    struct bytes verdict = tree_get_text(effect, "verdict");

    html_write(html,
               "<tr class='item'{}><th scope='row'><a href='#{}'><code><b>{}</b> {}</code></a>"
               "</th>",
               bytes_is(verdict, "review") ? " data-review" : "", member(effect, "id"),
               member(effect, "op"), member(effect, "text"));

    for (size_t run = 0; run < columns; run++) {
        const json_t *sighting = html_sighting(effect, run);

        if (sighting)
            html_write(html, "<td class='{}' title='{}'>●</td>", html_tone(verdict),
                       member(sighting, "at"));
        else
            html_write(html, "<td class='absent' title='Not in this run'>○</td>");
    }
    html_write(html, "<td class='quiet'>{}</td></tr>\n", member(effect, "stability"));
}

/* Takes and returns the number of effects so far, those that were left out included. */
static size_t write_group(struct html *html, const json_t *group, size_t columns, size_t rows,
                          size_t *left_out)
{
    bool has_heading = false;

    TREE_EACH (effect, json_object_get(group, "effects")) {
        if (rows++ >= ROW_LIMIT && !report_is(effect, "verdict", "review")) {
            ++*left_out;
            continue;
        }

        if (!has_heading)
            html_write(html, "<tbody class='group'><tr><th colspan='{}' class='head'>{}</th></tr>",
                       columns + 2, html_group_name(group));
        has_heading = true;
        write_row(html, effect, columns);
    }

    if (has_heading)
        html_write(html, "</tbody>");
    return rows;
}

void html_matrix(struct html *html)
{
    size_t runs = report_size(html->report, "runs");
    size_t columns = runs < COLUMN_LIMIT ? runs : COLUMN_LIMIT;
    size_t start = html->out->size;
    size_t rows = 0;
    size_t left_out = 0;

    html_write(html, "<div class='card scroll'><table class='matrix'><thead><tr><th>Effect</th>");
    for (size_t run = 0; run < columns; run++)
        html_write(html, "<th scope='col' title='{}'>{}</th>", html_run_name(html, run), run + 1);
    html_write(html, "<th class='quiet'>Stability</th></tr></thead>");

    TREE_EACH (group, html->groups)
        rows = write_group(html, group, columns, rows, &left_out);

    html_write(html, "</table></div><p class='quiet'>");
    for (size_t run = 0; run < columns; run++)
        html_write(html, "{}{}: {}", run ? " · " : "", run + 1, html_run_name(html, run));
    if (runs > columns)
        html_write(html, " · Stability also counts {}, with no column.",
                   counted(runs - columns, "more run"));
    if (left_out)
        html_write(html, " · The calls list {}.", counted(left_out, "more effect"));
    html_write(html, "</p>");

    if (!rows)
        html->out->size = start;
}
