/* The sections that say what was audited, what came of it, and how far the recording reaches. */
#include "report/html/html.h"
#include "step/vocabulary.h"

static const char *const extent_phrases[] = {
    [EXTENT_NONE] = "not captured",
    [EXTENT_PARTIAL] = "partly captured",
    [EXTENT_FULL] = "fully captured",
};

static void write_coverage(struct html *html)
{
    const json_t *coverage = json_object_get(json_object_get(html->report, "capture"), "coverage");

    html_write(html, "<ul class='coverage' aria-label='What the recording could have shown'>");
    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        struct bytes extent = tree_get_text(coverage, aspect_names[aspect]);
        unsigned place = vocabulary_find(extent_names, extent);

        html_write(html, "<li class='{s}'><span>{s}</span> <b>{s}</b></li>", html_tone(extent),
                   aspect_names[aspect],
                   extent_phrases[place <= EXTENT_FULL ? place : EXTENT_NONE]);
    }
    html_write(html, "</ul>\n");
}

void html_opening(struct html *html)
{
    const json_t *result = json_object_get(html->report, "result");

    html_write(html,
               "<header><p class='eyebrow'>MCP server audit</p><h1>{k}</h1>\n"
               "<div class='result {s}'><span class='eyebrow'>Result</span><p>{k}</p></div>\n",
               html->report, "title", html_tone(tree_get_text(result, "status")), result,
               "summary");
    write_coverage(html);

    html_write(html, "</header>\n");
}

void html_scope(struct html *html)
{
    html_write(html, "<dl class='card facts'>");
    TREE_EACH (fact, json_object_get(json_object_get(html->report, "scope"), "facts"))
        html_write(html, "<dt>{k}</dt><dd>{k}</dd>\n", fact, "label", fact, "text");
    html_write(html, "</dl>\n");
}

void html_variation(struct html *html)
{
    const json_t *variation = json_object_get(html->report, "variation");

    if (!variation)
        return;

    html_write(html, "<div class='card'><h3>Inputs that differ</h3><ul>");
    html_write_each(html, "<li>{j}</li>", variation, "changes");
    html_write(html, "</ul>");
    html_write_member(html, "<p class='warning'>{j}</p>", variation, "warning");
    html_write(html, "<h3>What changed with them</h3><ul>");
    html_write_each(html, "<li>{j}</li>", variation, "consequences");
    if (!html_size(variation, "consequences"))
        html_write(html, "<li>" REPORT_NO_CONSEQUENCE "</li>");
    html_write(html, "</ul></div>");
}

/* A finding or a gap. */
static void write_remark(struct html *html, const json_t *item, struct bytes level,
                         const char *name)
{
    html_write(html, "<details class='row remark item'");

    /* A gap's id is the recording's own. */
    if (!bytes_is(level, "gap"))
        html_write(html, " id='{k}'", item, "id");
    html_write(html, "{s}><summary>",
               bytes_is(level, "error") || bytes_is(level, "warning") ? " data-review" : "");
    html_badge(html, level);
    html_write(html, "<span class='what'><code>{k}</code> {k}", item, name, item, "message");
    html_end_row(html, item);
    html_write(html, "\n");
}

void html_findings(struct html *html)
{
    if (!html_size(html->report, "findings"))
        return;

    html_write(html, "<div class='card rows'>");
    TREE_EACH (finding, json_object_get(html->report, "findings"))
        write_remark(html, finding, tree_get_text(finding, "level"), "rule");
    html_write(html, "</div>");
}

static void write_sources(struct html *html)
{
    html_write(html, "<details class='fold'><summary>Recordings and their SHA-256</summary><ul "
                     "class='sources'>");
    TREE_EACH (run, json_object_get(html->report, "runs")) {
        TREE_EACH (source, json_object_get(run, "sources"))
            html_write(html, "<li><code>{k}</code>, {k} bytes<br><span class='at'>{k}</span></li>",
                       source, "name", source, "size", source, "digest");
    }
    html_write(html, "</ul></details>");
}

void html_capture(struct html *html)
{
    const json_t *capture = json_object_get(html->report, "capture");

    html_write(html, "<div class='card'><ul><li>Coverage of {k}</li>", capture, "summary");
    html_write_each(html, "<li>{j}</li>", capture, "limits");
    html_write_member(html, "<li>{j}</li>", capture, "accounting");
    html_write(html, "</ul><div class='rows'>");
    TREE_EACH (gap, json_object_get(capture, "gaps"))
        write_remark(html, gap, BYTES("gap"), "kind");
    html_write(html, "</div>");
    write_sources(html);
    html_write(html, "</div>");
}
