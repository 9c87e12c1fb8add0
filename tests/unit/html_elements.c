#include "../support/unit.h"

#include "report/html/html.h"

static void write_hosts(struct layout *layout)
{
    static const struct grid grid = {2, {{"Host", CELL_SUBJECT}, {"Role", CELL_REASON}}};
    const struct bytes cells[] = {BYTES("<a>.example"), BYTES("own & only")};

    layout_item(layout, "Note", BYTES("<b>"));
    for (size_t index = 0; index < 2; index++)
        layout_put(layout, &(struct element){ELEMENT_ROW, .style = index ? STYLE_RED : STYLE_PLAIN,
                                             .index = index, .grid = &grid, .cells = cells});
}

static void a_section_needs_no_html_of_its_own(void **state)
{
    (void)state;
    struct buffer out = {0};
    struct html html = {.out = &out};

    html_elements(&html, write_hosts);
    assert_bytes(buffer_bytes(&out),
                 "<div class='card'><ul><li><b>Note:</b> &lt;b&gt;</li></ul></div>"
                 "<div class='card scroll'><table class='matrix list'>"
                 "<thead><tr><th>Host</th><th>Role</th></tr></thead>"
                 "<tr class='item'><td><code>&lt;a&gt;.example</code></td>"
                 "<td class='prose'>own &amp; only</td></tr>\n"
                 "<tr class='item' data-review><td><code>&lt;a&gt;.example</code></td>"
                 "<td class='prose'>own &amp; only</td></tr>\n</table></div>");

    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_section_needs_no_html_of_its_own)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
