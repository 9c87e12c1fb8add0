/*
 * What went from which tool and file to which host. The names are HTML in rows of one height, and
 * only the lines between them are drawn, so the picture fits any width without shrinking its text.
 */
#include "base/arena.h"
#include "base/memory.h"
#include "base/table.h"
#include "judge/compare/wording.h"
#include "report/html/html.h"

enum {
    ROW_HEIGHT = 52, /* as in report.css */
    HOSTS_DRAWN = 16,
    SOURCES_DRAWN = 24,
    TOOLS_NAMED = 2,
};

struct picture_source {
    struct bytes name;
    const char *kind;
    uintptr_t hosts; /* as bits, by their places */
};

struct picture {
    json_t *hosts; /* those that are drawn, with the ones to review first */
    struct picture_source *items;
    size_t count;
    size_t capacity;
    struct arena arena;
};

static void choose_hosts(struct picture *picture, const json_t *hosts, bool for_review)
{
    TREE_EACH (host, hosts) {
        if (report_flag(host, "review") == for_review &&
            json_array_size(picture->hosts) < HOSTS_DRAWN)
            json_array_append(picture->hosts, host);
    }
}

/* `reached` leads from a name to the bits of its hosts. */
static void note_reach(struct table *reached, struct bytes name, size_t place)
{
    struct table_entry *entry = table_put(reached, name);

    entry->value = (void *)((uintptr_t)entry->value | (uintptr_t)1 << place);
}

static void add_source(struct picture *picture, struct bytes name, const char *kind,
                       uintptr_t hosts)
{
    LIST_ADD(picture, (struct picture_source){arena_copy(&picture->arena, name), kind, hosts});
}

static void add_data(struct picture *picture)
{
    struct table reached = {0};

    for (size_t place = 0; place < json_array_size(picture->hosts); place++) {
        const json_t *host = json_array_get(picture->hosts, place);

        TREE_EACH (source, json_object_get(host, "carries")) {
            struct bytes text = tree_text(source);

            if (!bytes_contains(text, "/"))
                bytes_skip(&text, "$");
            note_reach(&reached, text, place);
        }
        TREE_EACH (sent, json_object_get(host, "sends")) {
            struct bytes text = tree_text(sent);

            if (bytes_skip(&text, "secret:") || bytes_skip(&text, "variable:"))
                note_reach(&reached, text, place);
        }
    }

    TABLE_EACH (entry, &reached)
        add_source(picture, entry->key,
                   bytes_contains(entry->key, "/") ? "file" : "secret or variable",
                   (uintptr_t)entry->value);
    table_free(&reached, NULL);
}

/* Tools that reach the same hosts share a row. */
static void add_tools(struct picture *picture, struct buffer *draft)
{
    struct table reached = {0};
    struct table alike = {0};
    uintptr_t without_tools = 0;

    for (size_t place = 0; place < json_array_size(picture->hosts); place++) {
        const json_t *tools = json_object_get(json_array_get(picture->hosts, place), "tools");

        TREE_EACH (tool, tools)
            note_reach(&reached, tree_text(tool), place);
        without_tools |= (uintptr_t)!json_array_size(tools) << place;
    }

    TABLE_EACH (tool, &reached) {
        struct table_entry *entry = table_put(&alike, TABLE_KEY(tool->value));

        entry->value = entry->value ? entry->value : json_array();
        json_array_append_new(entry->value, tree_string(tool->key));
    }

    TABLE_EACH (entry, &alike) {
        json_t *tools = entry->value;

        buffer_clear(draft);
        wording_list(draft, tools, TOOLS_NAMED);
        add_source(picture, buffer_bytes(draft), json_array_size(tools) > 1 ? "tools" : "tool",
                   (uintptr_t)table_get(&reached, tree_text(json_array_get(tools, 0))));
        json_decref(tools);
    }

    if (without_tools)
        add_source(picture, BYTES("the server"), "outside calls", without_tools);
    table_free(&alike, NULL);
    table_free(&reached, NULL);
}

static const char *tone_of_host(const json_t *host)
{
    return report_flag(host, "review") ? "bad" : "calm";
}

/* The shorter column is centred beside the longer. */
static size_t middle_of_row(size_t row, size_t count, size_t most)
{
    return (most - count) * ROW_HEIGHT / 2 + row * ROW_HEIGHT + ROW_HEIGHT / 2;
}

static void draw_lines(struct html *html, const struct picture *picture, size_t sources)
{
    size_t hosts = json_array_size(picture->hosts);
    size_t most = sources > hosts ? sources : hosts;

    html_write(
        html,
        "<svg viewBox='0 0 100 {}' height='{}' preserveAspectRatio='none' aria-hidden='true'>",
        most * ROW_HEIGHT, most * ROW_HEIGHT);

    /* Backwards, so that the lines to review lie on top. */
    for (size_t place = hosts; place-- > 0;) {
        for (size_t row = 0; row < sources; row++) {
            size_t start = middle_of_row(row, sources, most);
            size_t end = middle_of_row(place, hosts, most);

            if (picture->items[row].hosts >> place & 1)
                html_write(html, "<path class='{}' d='M0 {}C50 {} 50 {} 100 {}'></path>",
                           tone_of_host(json_array_get(picture->hosts, place)), start, start, end,
                           end);
        }
    }
    html_write(html, "</svg>");
}

static void draw(struct html *html, const struct picture *picture)
{
    size_t sources = picture->count < SOURCES_DRAWN ? picture->count : SOURCES_DRAWN;

    html_write(html, "<div class='card'><div class='flows'><ul>");
    for (const struct picture_source *source = picture->items;
         source && source < picture->items + sources; source++)
        html_write(html, "<li title='{}'><code>{}</code><span>{}</span></li>", source->name,
                   source->name, source->kind);
    html_write(html, "</ul>");
    draw_lines(html, picture, sources);

    html_write(html, "<ul>");
    TREE_EACH (host, picture->hosts)
        html_write(html, "<li class='{}' title='{}: {}'><code>{}</code><span>{}{}</span></li>",
                   tone_of_host(host), member(host, "host"), member(host, "gets"),
                   member(host, "host"), member(host, "role"),
                   report_flag(host, "review") ? ", to review" : "");
    html_write(html, "</ul></div>");

    if (sources < picture->count ||
        json_array_size(picture->hosts) < report_size(html->report, "hosts"))
        html_write(html, "<p class='quiet'>Not all of them are drawn. Hosts lists them.</p>");
    html_write(html, "</div>\n");
}

void html_flows(struct html *html)
{
    struct picture picture = {json_array()};

    choose_hosts(&picture, json_object_get(html->report, "hosts"), true);
    choose_hosts(&picture, json_object_get(html->report, "hosts"), false);
    add_data(&picture);
    add_tools(&picture, &html->draft);
    if (json_array_size(picture.hosts))
        draw(html, &picture);

    json_decref(picture.hosts);
    free(picture.items);
    arena_free(&picture.arena);
}
