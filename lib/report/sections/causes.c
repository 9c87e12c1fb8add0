/* What led to what. model.c has the graph itself. */
#include "report/document.h"
#include "report/sections.h"

/* With one call there is nothing that could have caused it. */
static void write_causes(struct layout *layout)
{
    const json_t *graph = json_object_get(layout->report, "graph");
    const json_t *sentences = json_object_get(graph, "sentences");

    if (report_count(graph, "calls") < 2)
        return;

    /* Most tasks have no edge, and one line says that. */
    if (json_array_size(sentences) == 1 && !report_count(graph, "edges"))
        layout_item(layout, NULL,
                    BYTES("No call was seen to feed another, so no chain, root cause or critical "
                          "path is given."));
    else
        layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, sentences);
}

const struct section causes_section = {"causes", "Causes", NULL, write_causes, true};
