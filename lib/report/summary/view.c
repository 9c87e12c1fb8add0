#include "report/summary/view.h"

#include "judge/compare/wording.h"
#include "step/brief.h"
#include "json/tree.h"

enum {
    HOSTS_SHOWN = 3,
    NAMES_SHOWN = 8,
    REMARKS_SHOWN = 5, /* of one audit in one list */
    NAME_LIMIT = 60,
    REMARK_LIMIT = 400,
};

const char *const view_headings[VIEW_COLUMN_COUNT] = {
    "Audit", "Server", "Result", "Exercised", "Hosts",
};

static size_t shown(const struct view *view, size_t limit)
{
    return view->all ? SIZE_MAX : limit;
}

/* The table */

static void write_headline(struct buffer *out, const struct roster *roster)
{
    static const char *const phrases[ROW_RESULT_COUNT] = {
        [ROW_UNREADABLE] = "unreadable",
        [ROW_REVIEW] = "with something to review",
        [ROW_INCONCLUSIVE] = "inconclusive",
        [ROW_CLEAN] = "with nothing to review",
    };
    const char *separator = ": ";

    brief_count(out, roster->count, "audit");
    for (size_t result = 0; result < ROW_RESULT_COUNT; result++) {
        if (roster->rows[result].count) {
            say(out, "{}{} {}", separator, roster->rows[result].count, phrases[result]);
            separator = ", ";
        }
    }
    buffer_add_byte(out, '.');
}

static void write_server(struct buffer *out, const json_t *row)
{
    struct bytes name =
        json_object_get(row, "name") ? tree_get_text(row, "name") : BYTES("unknown");

    say(out, "{}{ %}", shortened(name, NAME_LIMIT),
        shortened(tree_get_text(row, "version"), NAME_LIMIT));
}

static void write_result(struct buffer *out, const json_t *row)
{
    size_t count = report_size(row, "review");

    if (row_result(row) == ROW_REVIEW && count)
        say(out, "{} ", count);
    buffer_add_string(out, row_results[row_result(row)].phrase);
    if (report_count(row, "accepted"))
        say(out, ", {} accepted", report_count(row, "accepted"));
}

static void write_tools(struct buffer *out, const json_t *row)
{
    const json_t *tools = json_object_get(row, "tools");

    if (!tools)
        say(out, "none");
    else if (json_object_get(tools, "total"))
        say(out, "{} of {}", report_count(tools, "exercised"),
            counted(report_count(tools, "total"), "tool"));
    else
        brief_count(out, report_count(tools, "exercised"), "tool");
}

void view_write_hosts(struct buffer *out, const json_t *hosts, size_t limit)
{
    json_t *names = json_array();
    json_t *others = json_array();

    TREE_EACH (host, hosts)
        json_array_append(report_flag(host, "review") ? names : others,
                          json_object_get(host, "host"));
    json_array_extend(names, others);

    if (json_array_size(names))
        wording_list(out, names, limit);
    else
        buffer_add_string(out, hosts ? "none seen" : "not known");

    json_decref(names);
    json_decref(others);
}

static void put_row(struct view *view, const json_t *row)
{
    struct buffer texts[VIEW_COLUMN_COUNT] = {0};
    struct bytes cells[VIEW_COLUMN_COUNT];

    buffer_add(&texts[VIEW_AUDIT], tree_get_text(row, "audit"));
    write_server(&texts[VIEW_SERVER], row);
    write_result(&texts[VIEW_RESULT], row);
    write_tools(&texts[VIEW_TOOLS], row);
    view_write_hosts(&texts[VIEW_HOSTS], json_object_get(row, "hosts"), shown(view, HOSTS_SHOWN));

    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        cells[column] = buffer_bytes(&texts[column]);
    view->row(view, row, cells);

    for (size_t column = 0; column < VIEW_COLUMN_COUNT; column++)
        buffer_free(&texts[column]);
}

/* The lists */

/* Takes the text from the page's draft. */
static void put_remark(struct view *view, const json_t *row)
{
    struct buffer text = {0};

    brief_text(&text, page_take_draft(view->page), shown(view, REMARK_LIMIT));
    if (view->pending_title)
        view->begin_list(view, view->pending_title);
    view->pending_title = NULL;

    view->remark(view, tree_get_text(row, "audit"), buffer_bytes(&text));
    buffer_free(&text);
}

static void put_each(struct view *view, const json_t *row, const char *key,
                     void (*write)(struct buffer *out, const json_t *item))
{
    const json_t *items = json_object_get(row, key);
    size_t count = json_array_size(items);

    for (size_t index = 0; index < count && index < shown(view, REMARKS_SHOWN); index++) {
        write(&view->page->draft, json_array_get(items, index));
        put_remark(view, row);
    }

    if (count > shown(view, REMARKS_SHOWN)) {
        say(&view->page->draft, "and {} more (--all lists them)", count - REMARKS_SHOWN);
        put_remark(view, row);
    }
}

static void write_title(struct buffer *out, const json_t *item)
{
    buffer_add(out, tree_get_text(item, "title"));
}

static void put_review(struct view *view, const json_t *row)
{
    put_each(view, row, "review", write_title);
}

static void put_doubt(struct view *view, const json_t *row)
{
    struct bytes why = tree_get_text(row, "summary");

    if (row_result(row) == ROW_INCONCLUSIVE || row_result(row) == ROW_UNREADABLE) {
        bytes_skip(&why, "Inconclusive: ");
        buffer_add(&view->page->draft, why);
        put_remark(view, row);
    }
}

void view_write_mention(struct buffer *out, const json_t *mention)
{
    say(out, "{} speaks of {}, a tool of {}: \"{}\"",
        shortened(tree_get_text(mention, "in"), NAME_LIMIT), member(mention, "tool"),
        listed(json_object_get(mention, "of"), HOSTS_SHOWN), member(mention, "quote"));
}

static void put_mentions(struct view *view, const json_t *row)
{
    put_each(view, row, "mentions", view_write_mention);
}

static void put_shared_names(struct view *view)
{
    struct buffer *draft = &view->page->draft;

    TREE_EACH (group, view->roster->shared) {
        const json_t *audits = json_object_get(group, "audits");

        say(draft, "{}{}{}", listed(audits, shown(view, NAMES_SHOWN)),
            json_array_size(audits) == 2 ? " both have " : " all have ",
            listed(json_object_get(group, "tools"), shown(view, NAMES_SHOWN)));
        put_remark(view, NULL);
    }
}

static void put_limits(struct view *view)
{
    if (!view->roster->lacking_contract || view->roster->count < 2)
        return;

    say(&view->page->draft,
        "In {} with no contract, only the opening words of called tools were searched for the "
        "tools of other servers.",
        counted(view->roster->lacking_contract, "report"));
    put_remark(view, NULL);
}

/* Each has one of the two functions. */
static const struct {
    const char *title;
    void (*put_for_row)(struct view *view, const json_t *row);
    void (*put)(struct view *view);
} lists[] = {
    {"To review", put_review},
    {"No conclusion", put_doubt},
    {"Descriptions that speak of another server's tool", put_mentions},
    {"Shared tool names", .put = put_shared_names},
    {"Limits", .put = put_limits},
};

static void put_rows(struct view *view, void (*put)(struct view *view, const json_t *row))
{
    for (size_t index = 0; index < view->roster->count; index++) {
        json_t *row = roster_row(view->roster, index);

        put(view, row);
        page_flush(view->page);
        json_decref(row);
    }
}

void view_write(struct view *view)
{
    write_headline(&view->page->draft, view->roster);
    view->begin(view, page_take_draft(view->page));
    put_rows(view, put_row);
    view->end_table(view);

    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        view->pending_title = lists[index].title;
        if (lists[index].put)
            lists[index].put(view);
        else
            put_rows(view, lists[index].put_for_row);

        if (!view->pending_title && view->end_list)
            view->end_list(view);
    }
}
