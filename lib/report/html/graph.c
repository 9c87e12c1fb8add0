/* The first run's causal graph: a call to a row, each indented under its main cause. */
#include "report/html/html.h"

enum {
    ROW_HEIGHT = 44,
    NODE_HEIGHT = 30,
    NODE_WIDTH = 330,
    INDENT = 36,
    DEPTH_LIMIT = 8,
    MARGIN = 4,
    BOW = 60, /* how far an edge from a second cause swings out to the right */
    LABEL_SIZE = 28,
};

struct spot {
    size_t row;
    size_t left;
    size_t middle;
    size_t depth;
};

static struct spot spot_of(const json_t *nodes, size_t row)
{
    size_t depth = report_count(json_array_get(nodes, row), "depth");

    return (struct spot){row, MARGIN + INDENT * (depth < DEPTH_LIMIT ? depth : DEPTH_LIMIT),
                         MARGIN + row * ROW_HEIGHT + NODE_HEIGHT / 2, depth};
}

static struct spot find_spot(const json_t *nodes, size_t call)
{
    size_t row = 0;

    while (row + 1 < json_array_size(nodes) &&
           report_count(json_array_get(nodes, row), "call") != call)
        row++;

    return spot_of(nodes, row);
}

/* In a depth-first list, a node's parent is the nearest one above it that is less deep. */
static bool is_branch(const json_t *nodes, struct spot from, struct spot to)
{
    size_t row = to.row;

    while (row && spot_of(nodes, row).depth >= to.depth)
        row--;

    return to.depth && row == from.row && from.left < to.left;
}

static void write_link(struct html *html, const json_t *nodes, const json_t *link, size_t right)
{
    struct spot from = find_spot(nodes, report_count(link, "from"));
    struct spot to = find_spot(nodes, report_count(link, "to"));

    html_write(html, "<path class='link {}' marker-end='url(#arrow)' d='", member(link, "grade"));
    if (is_branch(nodes, from, to))
        html_write(html, "M{} {}V{}q0 8 8 8H{}", from.left + INDENT / 3,
                   from.middle + NODE_HEIGHT / 2, to.middle - 8, to.left - 1);
    else
        html_write(html, "M{} {}H{}C{} {} {} {} {} {}H{}", from.left + NODE_WIDTH, from.middle,
                   right - BOW, right, from.middle, right, to.middle, right - BOW, to.middle,
                   to.left + NODE_WIDTH + 1);
    html_write(html, "'><title>{}: {}</title></path>\n", member(link, "grade"),
               member(link, "evidence"));
}

static void write_node(struct html *html, const json_t *node, struct spot spot)
{
    struct bytes server = tree_get_text(node, "server");
    struct buffer name = {0};

    if (server.size && !bytes_is(server, "server"))
        say(&name, "{}: ", server);
    buffer_add(&name, tree_get_text(node, "label"));

    html_write(html,
               "<g class='node {}{}'><title>{} at {}</title>"
               "<rect x='{}' y='{}' width='{}' height='{}' rx='7'/>",
               html_tone(tree_get_text(node, "outcome")),
               report_flag(node, "critical") ? " critical" : "", buffer_bytes(&name),
               member(node, "at"), spot.left, spot.middle - NODE_HEIGHT / 2, NODE_WIDTH,
               NODE_HEIGHT);
    html_write(html,
               "<text x='{}' y='{}'>#{} {}</text>"
               "<text class='outcome' x='{}' y='{}'>{}</text></g>\n",
               spot.left + 10, spot.middle + 4, member(node, "call"),
               shortened(buffer_bytes(&name), LABEL_SIZE), spot.left + NODE_WIDTH - 10,
               spot.middle + 4, member(node, "outcome"));
    buffer_free(&name);
}

static void write_drawing(struct html *html, const json_t *graph)
{
    const json_t *nodes = json_object_get(graph, "nodes");
    size_t height = json_array_size(nodes) * ROW_HEIGHT;
    size_t width = 0;

    for (size_t index = 0; index < json_array_size(nodes); index++) {
        if (spot_of(nodes, index).left + NODE_WIDTH + BOW > width)
            width = spot_of(nodes, index).left + NODE_WIDTH + BOW;
    }

    html_write(html,
               "<div class='scroll'><svg class='causes' width='{}' height='{}' "
               "viewBox='0 0 {} {}' aria-label='Causal graph'><marker id='arrow' "
               "markerUnits='userSpaceOnUse' markerWidth='8' markerHeight='8' refX='7' refY='4' "
               "orient='auto'><path d='M0 0L8 4L0 8z'/></marker>",
               width, height, width, height);
    TREE_EACH (item, json_object_get(graph, "links"))
        write_link(html, nodes, item, width);
    for (size_t index = 0; index < json_array_size(nodes); index++)
        write_node(html, json_array_get(nodes, index), spot_of(nodes, index));

    html_write(html, "</svg></div><p class='quiet'>Dashed edges are inferred, thin ones declared "
                     "and thick ones observed. A heavy border marks the critical path.");
    if (report_count(graph, "left_out"))
        html_write(html, " <code>mcpsift graph</code> shows {}.",
                   counted(report_count(graph, "left_out"), "more call"));

    html_write(html,
               "</p><details class='fold noise'><summary>Evidence for each edge</summary><ul>");
    TREE_EACH (item, json_object_get(graph, "links"))
        html_write(html, "<li><code>#{} → #{} {}: {}</code></li>\n", member(item, "from"),
                   member(item, "to"), member(item, "grade"), member(item, "evidence"));
    html_write(html, "</ul></details>");
}

void html_graph(struct html *html)
{
    const json_t *graph = json_object_get(html->report, "graph");

    if (!report_size(graph, "sentences"))
        return;

    html_write(html, "<div class='card'>");
    html_write_each(html, "<p>{}</p>", graph, "sentences");
    if (report_size(graph, "nodes"))
        write_drawing(html, graph);
    html_write(html, "</div>");
}
