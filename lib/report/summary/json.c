/* One document, with a line for each row. */
#include "report/summary/view.h"
#include "json/tree.h"

enum {
    SUMMARY_VERSION = 1,
};

static void add_element(struct page *page, size_t index, const json_t *value)
{
    buffer_add_string(&page->out, index ? ",\n    " : "\n    ");
    tree_write(&page->out, value, 0);
    page_flush(page);
}

void summary_write_json(struct roster *roster, struct page *page, bool all)
{
    (void)all;
    buffer_printf(&page->out,
                  "{\n  \"mcpsift_summary\": %d,\n  \"generator\": \"mcpsift %s\",\n"
                  "  \"status\": \"%s\",\n  \"servers\": [",
                  SUMMARY_VERSION, MCPSIFT_VERSION, row_results[roster_result(roster)].name);

    for (size_t index = 0; index < roster->count; index++) {
        json_t *row = roster_row(roster, index);

        add_element(page, index, row);
        json_decref(row);
    }

    buffer_add_string(&page->out, "\n  ],\n  \"shared_tools\": [");
    for (size_t index = 0; index < json_array_size(roster->shared); index++)
        add_element(page, index, json_array_get(roster->shared, index));
    buffer_add_string(&page->out, "\n  ]\n}\n");
}
