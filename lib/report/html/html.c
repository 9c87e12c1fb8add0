#include "report/html/html.h"

#include "base/escape.h"

static const char *const entities[256] = {
    ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;",
};

static const struct {
    const char *tone;
    const char *const words[10];
} tones[] = {
    {"good", {"necessary", "ok", "nothing-to-review"}},
    {"fair", {"partial", "none", "warning", "inconclusive", "cancelled", "input_required"}},
    {"bad",
     {"review", "error", "tool_error", "protocol_error", "refused", "unanswered", "too late"}},
};

/* Controls and bidi marks move text in a browser too, so they are spelt out as on a terminal. */
void html_escape(struct buffer *out, struct bytes text)
{
    struct buffer visible = {0};

    escape_terminal(&visible, text);
    for (size_t index = 0; index < visible.size; index++) {
        const char *entity = entities[(unsigned char)visible.data[index]];

        if (entity)
            buffer_add_string(out, entity);
        else
            buffer_add_byte(out, visible.data[index]);
    }
    buffer_free(&visible);
}

void html_write_each(struct html *html, const char *markup, const json_t *object, const char *key)
{
    TREE_EACH (element, json_object_get(object, key))
        html_write(html, markup, element);
}

const char *html_tone(struct bytes word)
{
    for (size_t index = 0; index < COUNT_OF(tones); index++) {
        if (bytes_among(word, tones[index].words))
            return tones[index].tone;
    }

    return "calm";
}

/* What every claim has: a verdict or outcome, the runs that show it, and its evidence. */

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
        html_write(html, "<span class='badge {}'>{}</span> ", html_tone(word), word);
}

void html_seen(struct html *html, const json_t *item)
{
    size_t seen = report_count(item, "seen");
    size_t runs = report_count(item, "runs");

    html_write(html, "<span class='seen {}' title='In {} of {} runs'>{}</span> ",
               seen < runs ? "some" : "all", seen, runs, written(report_write_share, item));
}

void html_place(struct html *html, const json_t *item)
{
    html_write(html, "<span class='at'>{}</span>",
               report_short_place(html->report, tree_get_text(item, "at")));
}

static void write_step(struct html *html, const json_t *item)
{
    const char *separator = "";

    buffer_add_string(html->out, "<pre>{");
    TREE_EACH_MEMBER (key, value, item) {
        if (bytes_among(bytes_of(key), additions))
            continue;

        buffer_clear(&html->draft);
        tree_write(&html->draft, value, 0);
        html_write(html, "{}<span class='key'>\"{}\":</span> {}", separator, key,
                   buffer_bytes(&html->draft));
        separator = ", ";
    }
    buffer_add_string(html->out, "}</pre>");
}

void html_evidence(struct html *html, const json_t *item)
{
    const json_t *sightings = json_object_get(item, "sightings");
    size_t count = json_array_size(sightings);

    html_write(html, "<div class='evidence'>");
    write_step(html, item);

    html_write(html, "<p class='at'>");
    for (size_t index = 0; index < count && index < PLACES_LISTED; index++)
        html_write(html, "{}{}", index ? " · " : "",
                   report_short_place(html->report,
                                      tree_get_text(json_array_get(sightings, index), "at")));
    if (count > PLACES_LISTED)
        html_write(html, " and {} more", count - PLACES_LISTED);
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
