/* What every claim has: a verdict or outcome, the runs that show it, and its evidence. */
#include "report/html/html.h"

enum {
    PLACES_LISTED = 12,
};

/* What the report adds to a step. The rest is the evidence. */
static const char *const additions[] = {
    "id",        "heading",   "label",          "result",    "contract",
    "details",   "sightings", "text",           "processes", "effects",
    "folded",    "nothing",   "folded_summary", "seen",      "runs",
    "stability", "depth",     "command",        "ending",    "parent_id",
    "call_id",   "where",     "side",           "example",   "arguments_vary",
    "surprise",  NULL,
};

void html_badge(struct html *html, struct bytes word)
{
    if (word.size)
        html_write(html, "<span class='badge {s}'>{b}</span> ", html_tone(word), word);
}

void html_seen(struct html *html, const json_t *item)
{
    size_t seen = report_count(item, "seen");
    size_t runs = report_count(item, "runs");

    buffer_clear(&html->draft);
    report_write_share(&html->draft, item);
    html_write(html, "<span class='seen {s}' title='In {i} of {i} runs'>{b}</span> ",
               seen < runs ? "some" : "all", seen, runs, buffer_bytes(&html->draft));
}

void html_place(struct html *html, const json_t *item)
{
    html_write(html, "<span class='at'>{b}</span>",
               report_short_place(html->report, tree_get_text(item, "at")));
}

static void write_step(struct html *html, const json_t *item)
{
    const char *separator = "";
    const char *key = NULL;
    json_t *value = NULL;

    html_write(html, "<pre>{s}", "{");
    json_object_foreach ((json_t *)item, key, value) {
        if (bytes_among(bytes_of(key), additions))
            continue;

        buffer_clear(&html->draft);
        tree_write(&html->draft, value, 0);
        html_write(html, "{s}<span class='key'>\"{s}\":</span> {b}", separator, key,
                   buffer_bytes(&html->draft));
        separator = ", ";
    }
    html_write(html, "{s}</pre>", "}");
}

void html_evidence(struct html *html, const json_t *item)
{
    const json_t *sightings = json_object_get(item, "sightings");
    size_t count = json_array_size(sightings);

    html_write(html, "<div class='evidence'>");
    write_step(html, item);

    html_write(html, "<p class='at'>");
    for (size_t index = 0; index < count && index < PLACES_LISTED; index++)
        html_write(html, "{s}{b}", index ? " · " : "",
                   report_short_place(html->report,
                                      tree_get_text(json_array_get(sightings, index), "at")));
    if (count > PLACES_LISTED)
        html_write(html, " and {i} more", count - PLACES_LISTED);
    html_write(html, "</p></div>");
}

void html_end_row(struct html *html, const json_t *item)
{
    html_write(html, "</span><span class='marks'>");
    html_seen(html, item);
    html_place(html, item);
    html_write(html, "</span></summary>");
    html_evidence(html, item);
    html_write(html, "</details>");
}

const json_t *html_sighting(const json_t *item, size_t run)
{
    TREE_EACH (sighting, json_object_get(item, "sightings")) {
        if (report_count(sighting, "run") >= run)
            return report_count(sighting, "run") == run ? sighting : NULL;
    }

    return NULL;
}

struct bytes html_group_name(const json_t *group)
{
    return tree_get_text(group, json_object_get(group, "heading") ? "heading" : "label");
}

struct bytes html_run_name(const struct html *html, size_t run)
{
    const json_t *runs = json_object_get(html->report, "runs");

    return report_short_place(html->report, tree_get_text(json_array_get(runs, run), "name"));
}
