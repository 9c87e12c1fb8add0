/*
 * One run's calls, processes and effects on a time axis. Places along the axis are percentages, so
 * the drawing takes any width while its text keeps its size.
 */
#include <math.h>

#include "base/memory.h"
#include "report/html/html.h"

enum {
    RUNS_DRAWN = 5,
    ROW_LIMIT = 120, /* but for effects to review, and what they are under */
    ROWS_OF_A_KIND = 6,
    REVIEW_ROW_LIMIT = 200,
    ROW_HEIGHT = 22,
    AXIS_HEIGHT = 26,
    LABEL_SIZE = 50,
    TICKS = 5,
};

/* In percent of the width. */
static const double axis_start = 42;
static const double axis_width = 53;

enum row_kind {
    ROW_GROUP,
    ROW_PROCESS,
    ROW_EFFECT,
};

struct chart_row {
    enum row_kind kind;
    const json_t *item;
    double start; /* NAN for a phase */
    double duration;
};

struct chart {
    struct chart_row *items;
    size_t count;
    size_t capacity;
    size_t run;
    size_t left_out;
    double length;
};

static double seconds_in(const json_t *sighting, const char *key)
{
    const json_t *value = json_object_get(sighting, key);

    return json_is_number(value) ? fmin(fmax(json_number_value(value), 0), 1e9) : NAN;
}

static struct chart_row row_of(const struct chart *chart, enum row_kind kind, const json_t *item)
{
    const json_t *sighting = html_sighting(item, chart->run);

    return (struct chart_row){kind, item, seconds_in(sighting, "offset"),
                              fmax(seconds_in(sighting, "duration"), 0)};
}

static void add_members(struct chart *chart, enum row_kind kind, const json_t *members)
{
    size_t added = 0;

    TREE_EACH (member, members) {
        struct chart_row row = row_of(chart, kind, member);
        bool has_room = report_is(member, "verdict", "review")
                            ? chart->count < REVIEW_ROW_LIMIT
                            : chart->count < ROW_LIMIT && added < ROWS_OF_A_KIND;

        if (isnan(row.start))
            continue;

        added += has_room;
        chart->left_out += !has_room;
        if (has_room)
            LIST_ADD(chart, row);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct chart_row *first = left;
    const struct chart_row *second = right;

    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;

    return bytes_compare(tree_get_text(first->item, "id"), tree_get_text(second->item, "id"));
}

static void add_group(struct chart *chart, const json_t *group)
{
    struct chart_row row = row_of(chart, ROW_GROUP, group);
    size_t place = chart->count;

    LIST_ADD(chart, row);
    add_members(chart, ROW_PROCESS, json_object_get(group, "processes"));
    add_members(chart, ROW_EFFECT, json_object_get(group, "effects"));
    qsort(chart->items + place + 1, chart->count - place - 1, sizeof row, by_start);

    if (chart->count == place + 1 && (isnan(row.start) || place >= ROW_LIMIT)) {
        chart->count--;
        chart->left_out += isnan(row.start) ? 0 : 1;
    }
}

static double percent_at(const struct chart *chart, double seconds)
{
    return axis_start + axis_width * seconds / chart->length;
}

/* Ticks are 1, 2 or 5 times a power of ten apart. */
static void write_axis(struct html *html, const struct chart *chart, size_t height)
{
    double least = chart->length / TICKS;
    double unit = pow(10, floor(log10(least)));
    double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);

    for (int tick = 0; tick * step <= chart->length; tick++) {
        double place = percent_at(chart, tick * step);

        buffer_clear(&html->draft);
        buffer_printf(&html->draft, step < 1 && chart->length < 1 ? "%g ms" : "%g s",
                      tick * step * (chart->length < 1 ? 1000 : 1));
        html_write(html,
                   "<line class='grid' x1='{}%' x2='{}%' y1='20' y2='{}'/>"
                   "<text class='tick' x='{}%' y='13'>{}</text>",
                   place, place, height, place, buffer_bytes(&html->draft));
    }
}

static void draft_label(struct buffer *draft, const struct chart_row *row)
{
    buffer_clear(draft);

    if (row->kind == ROW_GROUP) {
        buffer_add(draft, html_group_name(row->item));
    } else if (row->kind == ROW_PROCESS) {
        say(draft, "↳ {}", member(row->item, "command"));
    } else {
        say(draft, "{} {}", member(row->item, "op"), member(row->item, "text"));
    }
}

static const char *tone_of(const struct chart *chart, const struct chart_row *row)
{
    const json_t *sighting = html_sighting(row->item, chart->run);

    if (row->kind != ROW_GROUP)
        return html_tone(tree_get_text(row->item, "verdict"));

    const char *tone = html_tone(
        tree_get_text(json_object_get(sighting, "outcome") ? sighting : row->item, "outcome"));

    return strcmp(tone, "good") == 0 ? "call" : tone;
}

static void write_row(struct html *html, const struct chart *chart, size_t index)
{
    static const char *const classes[] = {"span", "child", "point"};
    const struct chart_row *row = &chart->items[index];
    size_t top = AXIS_HEIGHT + index * ROW_HEIGHT;
    size_t middle = top + ROW_HEIGHT / 2;

    draft_label(&html->draft, row);
    html_write(html, "<a class='{} {}'{ href='#%'}", classes[row->kind], tone_of(chart, row),
               member(row->item, "id"));
    html_write(html,
               "><title>{}</title><rect y='{}' width='100%' height='{}' rx='4'/>"
               "<svg width='{}%' height='100%'><text x='{}' y='{}'>{}</text></svg>",
               buffer_bytes(&html->draft), top, ROW_HEIGHT, axis_start - 2.5,
               row->kind == ROW_GROUP ? "6" : "20", middle + 4,
               shortened(buffer_bytes(&html->draft), LABEL_SIZE));

    if (!isnan(row->start))
        html_write(html, "<line x1='{}%' x2='{}%' y1='{}' y2='{}'/>", percent_at(chart, row->start),
                   percent_at(chart, row->start + row->duration), middle, middle);
    html_write(html, "</a>\n");
}

static void write_chart(struct html *html, struct chart *chart)
{
    size_t height = AXIS_HEIGHT + chart->count * ROW_HEIGHT;

    chart->length = 0.001;
    for (size_t index = 0; index < chart->count; index++)
        chart->length =
            fmax(chart->length, chart->items[index].start + chart->items[index].duration);

    html_write(html,
               "<details class='card chart'{}><summary>{}</summary><div class='scroll'>"
               "<svg class='timeline' width='100%' height='{}' aria-label='Timeline'>",
               chart->run ? "" : " open", html_run_name(html, chart->run), height);
    write_axis(html, chart, height);
    for (size_t index = 0; index < chart->count; index++)
        write_row(html, chart, index);
    html_write(html, "</svg></div>");

    if (chart->left_out)
        html_write(html, "<p class='quiet'>Not drawn, but listed below: {} more.</p>",
                   chart->left_out);
    html_write(html, "</details>\n");
}

void html_timeline(struct html *html)
{
    size_t runs = report_size(html->report, "runs");
    size_t start = html->out->size;

    for (size_t run = 0; run < runs && run < RUNS_DRAWN; run++) {
        struct chart chart = {.run = run};

        TREE_EACH (group, html->groups)
            add_group(&chart, group);
        if (chart.count)
            write_chart(html, &chart);
        free(chart.items);
    }

    if (html->out->size > start)
        html_write(html,
                   "<p class='quiet legend'><span class='call'>▬</span> call "
                   "<span class='bad'>▬</span> failed call "
                   "<span class='calm'>▬</span> process <span class='good'>●</span> necessary "
                   "<span class='calm'>●</span> plausible <span class='bad'>●</span> review{}</p>",
                   runs > RUNS_DRAWN ? " · Later runs are not drawn." : "");
}
