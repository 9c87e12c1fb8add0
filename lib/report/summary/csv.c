/* RFC 4180, for spreadsheets: a record for each row, with its overlaps in it. */
#include "base/escape.h"
#include "report/summary/view.h"
#include "step/brief.h"
#include "json/tree.h"

enum {
    CELL_LIMIT = 8000, /* spreadsheets refuse or split very long cells */
};

static void write_value(struct buffer *out, const json_t *value)
{
    say(out, "{}", value);
}

static void write_size(struct buffer *out, const json_t *list)
{
    say(out, "{}", json_array_size(list));
}

static void write_no_hosts(struct buffer *out, const json_t *hosts)
{
    if (!json_array_size(hosts))
        view_write_hosts(out, hosts, 0);
}

/* A cell is of a member of the row, or of one of that member's own. */
static const struct csv_field {
    const char *heading;
    const char *key;
    const char *inner_key;
    void (*write)(struct buffer *out, const json_t *member);
    void (*write_each)(struct buffer *out, const json_t *element);
} fields[] = {
    {"audit", "audit", NULL, write_value},
    {"name", "name", NULL, write_value},
    {"version", "version", NULL, write_value},
    {"status", "status", NULL, write_value},
    {"tools_exercised", "tools", "exercised", write_value},
    {"tools_total", "tools", "total", write_value},
    {"hosts", "hosts", "host", write_no_hosts, write_value},
    {"review_count", "review", NULL, write_size},
    {"review", "review", "title", .write_each = write_value},
    {"accepted_count", "accepted", NULL, write_value},
    {"shared_tools", "shared_tools", .write_each = write_value},
    {"mentions", "mentions", .write_each = view_write_mention},
    {"summary", "summary", NULL, write_value},
};

static const json_t *inner_of(const struct csv_field *field, const json_t *value)
{
    return field->inner_key && json_is_object(value) ? json_object_get(value, field->inner_key)
                                                     : value;
}

static void add_record(struct buffer *out, const json_t *row)
{
    for (const struct csv_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        const json_t *value = json_object_get(row, field->key);
        struct buffer text = {0};
        struct buffer cell = {0};

        if (field->write)
            field->write(&text, inner_of(field, value));
        TREE_EACH (element, field->write_each ? value : NULL)
            say(&text, text.size ? " | {}" : "{}",
                written(field->write_each, inner_of(field, element)));

        brief_text(&cell, buffer_bytes(&text), CELL_LIMIT);
        buffer_add_string(out, field > fields ? "," : "");
        escape_csv(out, buffer_bytes(&cell));
        buffer_free(&text);
        buffer_free(&cell);
    }
    buffer_add_byte(out, '\n');
}

void summary_write_csv(struct roster *roster, struct page *page, bool all)
{
    (void)all;
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        say(&page->out, "{}{}", index ? "," : "", fields[index].heading);
    buffer_add_string(&page->out, "\n");

    for (size_t index = 0; index < roster->count; index++) {
        json_t *row = roster_row(roster, index);

        add_record(&page->out, row);
        page_flush(page);
        json_decref(row);
    }
}
