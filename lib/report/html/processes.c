/* The process family of all runs, as one tree. */
#include "report/html/html.h"

enum {
    DEPTH_LIMIT = 24, /* deeper processes are listed at this depth */
};

static void write_process(struct html *html, const json_t *process, const json_t *group)
{
    html_write(html,
               "<details class='row item' id='{k}'><summary><span class='what'><code>{k}</code> "
               "<span class='why'>{k}",
               process, "id", process, "command", group, "label");

    buffer_clear(&html->draft);
    report_write_fate(&html->draft, process);
    html_write(html, "{s}{b}</span></span><span class='marks'>", html->draft.size ? " · " : "",
               buffer_bytes(&html->draft));
    html_seen(html, process);
    html_place(html, process);
    html_write(html, "</span></summary>");
    html_evidence(html, process);
    html_write(html, "</details>");
}

/* Takes the children of `id` off the family and puts them on the stack, the first on top. */
static void push_children(json_t *stack, json_t *children, const char *id, size_t depth)
{
    const json_t *pairs = json_object_get(children, id);

    for (size_t index = json_array_size(pairs); index--;)
        json_array_append_new(stack,
                              json_pack("[OI]", json_array_get(pairs, index), (json_int_t)depth));

    json_object_del(children, id);
}

static void write_tree(struct html *html, json_t *children, const char *top)
{
    json_t *stack = json_array();
    size_t open = 0;

    push_children(stack, children, top, 1);

    for (size_t height = 0; (height = json_array_size(stack));) {
        json_t *entry = json_incref(json_array_get(stack, height - 1));
        const json_t *pair = json_array_get(entry, 0);
        const json_t *process = json_array_get(pair, 0);
        size_t depth = (size_t)json_integer_value(json_array_get(entry, 1));

        for (; open > depth; open--)
            html_write(html, "</li></ul>");
        html_write(html, open < depth ? "<ul><li>" : "</li>\n<li>");
        open = depth;

        write_process(html, process, json_array_get(pair, 1));
        json_array_remove(stack, height - 1);
        push_children(stack, children, tree_get_text(process, "id").data,
                      depth + (depth < DEPTH_LIMIT));
        json_decref(entry);
    }

    for (; open; open--)
        html_write(html, "</li></ul>");
    json_decref(stack);
}

/* A process's id, or "" for the top -> the [process, group] pairs under it. */
static json_t *children_by_parent(const struct html *html)
{
    json_t *children = json_object();
    size_t index = 0;
    json_t *group = NULL;

    json_array_foreach (html->groups, index, group) {
        size_t place = 0;
        json_t *process = NULL;

        json_array_foreach (json_object_get(group, "processes"), place, process) {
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
        write_tree(html, children, "");
        html_write(html, "</div>");
    }

    json_decref(children);
}
