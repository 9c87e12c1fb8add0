/* RFC 4180, for spreadsheets: a record for each row, with its overlaps in it. */
#include "base/escape.h"
#include "report/summary/view.h"
#include "step/brief.h"
#include "json/tree.h"

enum {
    CELL_LIMIT = 8000, /* spreadsheets refuse or split very long cells */
};

struct csv_record {
    const json_t *row;
    struct buffer text; /* of the cell in hand */
};

static void begin_entry(struct csv_record *record)
{
    buffer_add_string(&record->text, record->text.size ? " | " : "");
}

static void write_member(struct csv_record *record, const char *key)
{
    buffer_add(&record->text, tree_get_text(record->row, key));
}

static void add_count(struct csv_record *record, const json_t *count)
{
    if (count)
        buffer_add_integer(&record->text, json_integer_value(count));
}

static void write_count(struct csv_record *record, const char *key)
{
    add_count(record, json_object_get(record->row, key));
}

static void write_tool_count(struct csv_record *record, const char *key)
{
    add_count(record, json_object_get(json_object_get(record->row, "tools"), key));
}

static void write_hosts(struct csv_record *record, const char *key)
{
    if (!json_array_size(json_object_get(record->row, key)))
        view_write_hosts(&record->text, record->row, 0);

    TREE_EACH (host, json_object_get(record->row, key)) {
        begin_entry(record);
        buffer_add(&record->text, tree_get_text(host, "host"));
    }
}

static void write_size(struct csv_record *record, const char *key)
{
    buffer_add_integer(&record->text, (int64_t)json_array_size(json_object_get(record->row, key)));
}

static void write_titles(struct csv_record *record, const char *key)
{
    TREE_EACH (item, json_object_get(record->row, key)) {
        begin_entry(record);
        buffer_add(&record->text, tree_get_text(item, "title"));
    }
}

static void write_mentions(struct csv_record *record, const char *key)
{
    TREE_EACH (mention, json_object_get(record->row, key)) {
        begin_entry(record);
        view_write_mention(&record->text, mention);
    }
}

static void write_names(struct csv_record *record, const char *key)
{
    TREE_EACH (name, json_object_get(record->row, key)) {
        begin_entry(record);
        buffer_add(&record->text, tree_text(name));
    }
}

static const struct {
    const char *heading;
    void (*write)(struct csv_record *record, const char *key);
    const char *key;
} fields[] = {
    {"audit", write_member, "audit"},
    {"name", write_member, "name"},
    {"version", write_member, "version"},
    {"status", write_member, "status"},
    {"tools_exercised", write_tool_count, "exercised"},
    {"tools_total", write_tool_count, "total"},
    {"hosts", write_hosts, "hosts"},
    {"review_count", write_size, "review"},
    {"review", write_titles, "review"},
    {"accepted_count", write_count, "accepted"},
    {"shared_tools", write_names, "shared_tools"},
    {"mentions", write_mentions, "mentions"},
    {"summary", write_member, "summary"},
};

static void add_record(struct buffer *out, struct csv_record *record)
{
    struct buffer cell = {0};

    for (size_t index = 0; index < COUNT_OF(fields); index++) {
        buffer_clear(&record->text);
        fields[index].write(record, fields[index].key);

        buffer_clear(&cell);
        brief_text(&cell, buffer_bytes(&record->text), CELL_LIMIT);
        buffer_add_string(out, index ? "," : "");
        escape_csv(out, buffer_bytes(&cell));
    }

    buffer_add_string(out, "\n");
    buffer_free(&cell);
}

void summary_write_csv(struct roster *roster, struct page *page, bool all)
{
    struct csv_record record = {0};

    (void)all;
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        buffer_printf(&page->out, "%s%s", index ? "," : "", fields[index].heading);
    buffer_add_string(&page->out, "\n");

    for (size_t index = 0; index < roster->count; index++) {
        json_t *row = roster_row(roster, index);

        record.row = row;
        add_record(&page->out, &record);
        page_flush(page);
        json_decref(row);
    }
    buffer_free(&record.text);
}
