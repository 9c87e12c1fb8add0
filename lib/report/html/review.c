/* The items, each with its steps one click away. */
#include "report/html/html.h"

static void write_step(struct html *html, const json_t *step)
{
    const json_t *claim = json_object_get(html->by_id, tree_get_text(step, "id").data);

    html_write(html, "<li>");
    if (claim)
        html_write(html, "<a href='#{}'><code>{}</code></a> ", member(step, "id"),
                   member(step, "title"));
    else
        html_write(html, "<code>{}</code> ", member(step, "title"));
    html_seen(html, step);
    html_place(html, step);
    html_write(html, "<span class='why'>{%: }{}</span>", member(step, "where"),
               member(step, "reason"));
    html_write_each(html, "<span class='why'>{}</span>", step, "details");
    html_write(html, "</li>\n");
}

static void write_steps(struct html *html, const json_t *item)
{
    html_write(html, "<details class='fold'><summary>Evidence: {} ",
               counted(report_size(item, "steps"), "step"));
    html_place(html, item);
    html_write(html, "</summary><div class='evidence'><ul>");
    TREE_EACH (step, json_object_get(item, "steps"))
        write_step(html, step);
    html_write(html, "</ul><p class='at'>Fingerprint {}</p></div></details>",
               member(item, "fingerprint"));
}

/* `advised` leads from each piece of advice to the number of the first item that has it. */
static void write_item(struct html *html, const json_t *item, size_t number, json_t *advised)
{
    bool is_accepted = json_object_get(item, "note") != NULL;
    bool is_finding = report_is(item, "kind", "finding");
    struct bytes next = is_accepted ? BYTES("") : tree_get_text(item, "next");

    html_write(html, is_accepted ? "<article class='card told item'>"
                                 : "<article class='card told alarm item' data-review>");
    html_write(html, "<div class='head'><h3>{}. {}</h3><div class='marks'>", number,
               member(item, "title"));
    html_badge(html, is_accepted ? BYTES("accepted") : tree_get_text(item, "level"));
    html_seen(html, item);
    html_write(html, "</div></div><dl class='facts'>");

    html_write(html, "{<dt>Note</dt><dd>%</dd>}{<dt>Where</dt><dd>%</dd>}{<dt>Why</dt><dd>%</dd>}",
               member(item, "note"), member(item, "where"),
               member(item, is_finding ? "rule" : "reason"));
    if (report_size(item, "details"))
        html_write(html, "<dt>Details</dt>");
    html_write_each(html, "<dd>{}</dd>", item, "details");

    if (next.size && json_object_get(advised, next.data)) {
        html_write(html, "<dt>Next</dt><dd>As for {}.</dd>", member(advised, next.data));
    } else if (next.size) {
        html_write(html, "<dt>Next</dt><dd>{}</dd>", next);
        json_object_set_new(advised, next.data, json_integer((json_int_t)number));
    }

    html_write(html, "</dl>");
    write_steps(html, item);
    html_write(html, "</article>\n");
}

static void write_items(struct html *html, const char *key)
{
    json_t *advised = json_object();
    size_t number = 0;

    TREE_EACH (item, json_object_get(html->report, key))
        write_item(html, item, ++number, advised);
    json_decref(advised);
}

void html_review(struct html *html)
{
    write_items(html, "review");
}

void html_accepted(struct html *html)
{
    write_items(html, "accepted");
}
