/* How the elements that any section may use look in HTML. */
#include "report/html/html.h"

struct html_layout {
    struct layout layout;
    struct html *html;
    const char *closing; /* of the card that is open */
};

/* Elements that would open the same card share it. Returns whether this one is the first. */
static bool open_card(struct layout *layout, const char *opening, const char *closing)
{
    struct html_layout *own = (struct html_layout *)layout;

    if (!strcmp(own->closing, closing))
        return false;

    say(layout->out, "{}{}", own->closing, opening);
    own->closing = closing;
    return true;
}

static struct html *html_of(struct layout *layout)
{
    return ((struct html_layout *)layout)->html;
}

static void write_item(struct layout *layout, const struct element *item)
{
    struct html *html = html_of(layout);

    open_card(layout, "<div class='card'><ul>", "</ul></div>");
    html_write(html, "<li>{<b>%:</b> }", item->label);
    html_write(html, item->is_code ? "<code>{}</code></li>" : "{}</li>", item->text);
}

/* A tag begins a quoted line, since the page may be printed into a job's log. */
static void write_line(struct layout *layout, const struct element *line)
{
    open_card(layout, "<pre class='card'>", "</pre>");
    html_write(html_of(layout), line->kind == ELEMENT_QUOTE ? "<samp>{}</samp>\n" : "{}\n",
               line->text);
}

static void write_cell(struct html *html, const struct element *row, size_t column)
{
    static const char *const markups[] = {
        [CELL_PLAIN] = "{}", [CELL_SUBJECT] = "<code>{}</code>",          [CELL_REASON] = "{}",
        [CELL_GIST] = "{}",  [CELL_PLACE] = "<span class='at'>{}</span>",
    };
    enum cell_role role = row->grid->columns[column].role;

    bool is_prose = role == CELL_REASON || role == CELL_GIST;

    html_write(html, is_prose ? "<td class='prose'>" : "<td>");
    if (role == CELL_VERDICT)
        html_badge(html, row->cells[column]);
    else
        html_write(html, markups[role], row->cells[column]);

    for (size_t index = 0; is_prose && index < json_array_size(row->notes); index++)
        html_write(html, "<span class='why'>{}</span>", json_array_get(row->notes, index));
    html_write(html, "</td>");
}

static void write_row(struct layout *layout, const struct element *row)
{
    struct html *html = html_of(layout);

    if (open_card(layout, "<div class='card scroll'><table class='matrix list'>",
                  "</table></div>")) {
        html_write(html, "<thead><tr>");
        for (size_t column = 0; column < row->grid->width; column++)
            html_write(html, "<th>{}</th>", row->grid->columns[column].heading);
        html_write(html, "</tr></thead>");
    }

    html_write(html, "<tr class='item'{}>", row->style == STYLE_RED ? " data-review" : "");
    for (size_t column = 0; column < row->grid->width; column++)
        write_cell(html, row, column);
    html_write(html, "</tr>\n");
}

static void write_end(struct layout *layout, const struct element *end)
{
    (void)end;
    open_card(layout, "", "");
}

static void (*const writers[ELEMENT_COUNT])(struct layout *, const struct element *) = {
    [ELEMENT_ITEM] = write_item,  [ELEMENT_REMARK] = write_item, [ELEMENT_CODE] = write_line,
    [ELEMENT_QUOTE] = write_line, [ELEMENT_ROW] = write_row,     [ELEMENT_END] = write_end,
};

void html_elements(struct html *html, void (*write)(struct layout *layout))
{
    struct html_layout own = {
        {html->report, html->out, .writers = writers, .has_contract = true}, html, ""};

    write(&own.layout);
    write_end(&own.layout, NULL);
    layout_free(&own.layout);
}
