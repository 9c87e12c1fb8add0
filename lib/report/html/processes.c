/* The process family of all runs, as one tree. */
#include "report/html/html.h"

enum {
    DEPTH_LIMIT = 24, /* deeper processes are listed at this depth */
};

static void write_process(struct html *html, const json_t *process, const json_t *group)
{
    html_write(html,
               "<details class='row item' id='{}'><summary><span class='what'><code>{}</code> "
               "<span class='why'>{}",
               member(process, "id"), member(process, "command"), member(group, "label"));

    html_write(html, "{ · %}</span>", written(report_write_fate, process));
    html_end_row(html, process);
}

/* A report has at most 1,000 processes of a run, which bounds the recursion. */
static void write_children(struct html *html, json_t *children, const char *parent, size_t depth)
{
    json_t *pairs = json_incref(json_object_get(children, parent));
    bool is_nested = pairs && depth <= DEPTH_LIMIT;
    const char *opening = is_nested ? "<ul><li>" : "</li>\n<li>";

    json_object_del(children, parent);

    TREE_EACH (pair, pairs) {
        const json_t *process = json_array_get(pair, 0);

        html_write(html, opening);
        write_process(html, process, json_array_get(pair, 1));
        write_children(html, children, tree_get_text(process, "id").data, depth + 1);
        opening = "</li>\n<li>";
    }

    html_write(html, is_nested ? "</li></ul>" : "");
    json_decref(pairs);
}

/* A process's id, or "" for the top -> the [process, group] pairs under it. */
static json_t *children_by_parent(const struct html *html)
{
    json_t *children = json_object();

    TREE_EACH (group, html->groups) {
        TREE_EACH (process, json_object_get(group, "processes")) {
            const char *parent = tree_get_text(process, "parent_id").data;

            if (!json_object_get(html->by_id, parent))
                parent = "";
            if (!json_object_get(children, parent))
                json_object_set_new(children, parent, json_array());

            json_array_append_new(json_object_get(children, parent),
                                  json_pack("[OO]", process, group));
        }
    }

    return children;
}

void html_processes(struct html *html)
{
    json_t *children = children_by_parent(html);

    if (json_object_size(children)) {
        html_write(html, "<div class='card tree'>");
        write_children(html, children, "", 1);
        html_write(html, "</div>");
    }

    json_decref(children);
}
