/* The HTML report: one file that loads nothing, and needs its script only for the filter. */
#include "report/html/html.h"
#include "report/render.h"
#include "report/sections.h"
#include "step/vocabulary.h"
#include "json/tree.h"

extern const struct bytes embedded_report_css;
extern const struct bytes embedded_filter_js;

/* What was audited, what came of it, and how far the recording reaches */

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

        html_write(html, "<li class='{}'><span>{}</span> <b>{}</b></li>", html_tone(extent),
                   aspect_names[aspect],
                   extent_phrases[place <= EXTENT_FULL ? place : EXTENT_NONE]);
    }
    html_write(html, "</ul>\n");
}

static void write_opening(struct html *html)
{
    const json_t *result = json_object_get(html->report, "result");

    html_write(html,
               "<header><p class='eyebrow'>MCP server audit</p><h1>{}</h1>\n"
               "<div class='result {}'><span class='eyebrow'>Result</span><p>{}</p></div>\n",
               member(html->report, "title"), html_tone(tree_get_text(result, "status")),
               member(result, "summary"));
    write_coverage(html);

    html_write(html, "</header>\n");
}

static void write_scope(struct html *html)
{
    html_write(html, "<dl class='card facts'>");
    TREE_EACH (fact, json_object_get(json_object_get(html->report, "scope"), "facts"))
        html_write(html, "<dt>{}</dt><dd>{}</dd>\n", member(fact, "label"), member(fact, "text"));
    html_write(html, "</dl>\n");
}

static void write_variation(struct html *html)
{
    const json_t *variation = json_object_get(html->report, "variation");

    if (!variation)
        return;

    html_write(html, "<div class='card'><h3>Inputs that differ</h3><ul>");
    html_write_each(html, "<li>{}</li>", variation, "changes");
    html_write(html, "</ul>{<p class='warning'>%</p>}<h3>What changed with them</h3><ul>",
               member(variation, "warning"));
    html_write_each(html, "<li>{}</li>", variation, "consequences");
    if (!report_size(variation, "consequences"))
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
        html_write(html, " id='{}'", member(item, "id"));
    html_write(html, "{}><summary>",
               bytes_is(level, "error") || bytes_is(level, "warning") ? " data-review" : "");
    html_badge(html, level);
    html_write(html, "<span class='what'><code>{}</code> {}", member(item, name),
               member(item, "message"));
    html_end_row(html, item);
    html_write(html, "\n");
}

static void write_findings(struct html *html)
{
    if (!report_size(html->report, "findings"))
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
            html_write(html, "<li><code>{}</code>, {} bytes<br><span class='at'>{}</span></li>",
                       member(source, "name"), member(source, "size"), member(source, "digest"));
    }
    html_write(html, "</ul></details>");
}

static void write_capture(struct html *html)
{
    const json_t *capture = json_object_get(html->report, "capture");

    html_write(html, "<div class='card'><ul><li>Coverage of {}</li>", member(capture, "summary"));
    html_write_each(html, "<li>{}</li>", capture, "limits");
    html_write(html, "{<li>%</li>}</ul><div class='rows'>", member(capture, "accounting"));
    TREE_EACH (gap, json_object_get(capture, "gaps"))
        write_remark(html, gap, BYTES("gap"), "kind");
    html_write(html, "</div>");
    write_sources(html);
    html_write(html, "</div>");
}

/* The page */

/* What stands in place of a section of the report. Any other section is made of its elements. */
static const struct html_part {
    const char *section;
    const char *id;
    const char *heading;
    void (*draw)(struct html *html); /* NULL for the section's elements */
} parts[] = {
    {"review", "review", "To review", html_review},
    {"next", NULL, NULL, NULL}, /* each item has its advice */
    {"accepted", "accepted", "Accepted", html_accepted},
    {"hosts", "flows", "What went where", html_flows},
    {"hosts", "hosts", "Hosts", NULL},
    {"scope", "scope", "Scope", write_scope},
    {"variation", "variation", "What changed", write_variation},
    {"calls", "timeline", "Timeline", html_timeline},
    {"calls", "calls", "Calls", html_calls},
    {"requests", "requests", "Server requests", html_server_requests},
    {"outside", "outside", "Outside calls", html_phases},
    {"outside", "matrix", "Effects by run", html_matrix},
    {"outside", "processes", "Processes", html_processes},
    {"notes", NULL, NULL, NULL}, /* they are among the findings */
    {"causes", "causes", "Causes", html_graph},
    {"causes", "findings", "Findings", write_findings},
    {"limits", "capture", "Capture", write_capture},
    {"reproduce", "reproduce", "Reproduce", NULL},
};

/* How a Content-Security-Policy names one inline style or script. */
static void add_hash_source(struct buffer *out, struct bytes text)
{
    unsigned char hash[SHA256_DIGEST_LENGTH];
    struct hasher hasher;

    hasher_begin(&hasher);
    hasher_add(&hasher, text);
    SHA256_Final(hash, &hasher.context);
    buffer_add_string(out, "'sha256-");
    base64_encode(out, (struct bytes){(const char *)hash, sizeof hash});
    buffer_add_byte(out, '\'');
}

/* The policy is a second guard behind escaping: only our own style and script may run. */
void html_head(struct html *html, struct bytes title)
{
    html_write(html, "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                     "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
                     "base-uri 'none'; form-action 'none'; img-src data:; style-src ");
    add_hash_source(html->out, embedded_report_css);
    html_write(html, "; script-src ");
    add_hash_source(html->out, embedded_filter_js);
    html_write(html,
               "\">\n<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
               "<link rel='icon' href='data:,'>\n<title>{}</title>\n<style>",
               title);
    buffer_add(html->out, embedded_report_css);
    html_write(html, "</style></head>\n<body>");
}

/* Writes the part to `body` and a link to it to the page, if it has anything in it. */
static void write_part(struct html *html, struct buffer *body, const struct html_part *part,
                       const struct section *section)
{
    struct buffer *page = html->out;
    size_t start = body->size;

    html->out = body;
    html_write(html, "<section id='{}'><h2>{}</h2>\n", part->id, part->heading);

    size_t heading_end = body->size;

    if (part->draw)
        part->draw(html);
    else
        html_elements(html, section->write);

    bool is_empty = body->size == heading_end;

    html_write(html, "</section>\n");
    html->out = page;
    if (is_empty)
        body->size = start;
    else
        html_write(html, "<a href='#{}'>{}</a> ", part->id, part->heading);
}

static void write_section(struct html *html, struct buffer *body, const struct section *section)
{
    bool is_replaced = false;

    for (const struct html_part *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (strcmp(part->section, section->id) != 0)
            continue;

        is_replaced = true;
        if (part->id)
            write_part(html, body, part, section);
    }

    if (!is_replaced && section->title)
        write_part(html, body, &(struct html_part){.id = section->id, .heading = section->title},
                   section);
}

void render_html(struct buffer *out, const json_t *report, const struct report_options *options)
{
    struct html html = {.out = out,
                        .report = report,
                        .all = options->all,
                        .groups = report_groups(report),
                        .by_id = report_index(report)};
    struct buffer body = {0};

    html_head(&html, tree_get_text(report, "title"));
    write_opening(&html);

    html_write(&html, "<nav><div class='links'>");
    for (const struct section *const *section = report_sections; *section; section++)
        write_section(&html, &body, *section);
    html_write(&html, "</div><div id='filter' role='search' hidden>"
                      "<input type='search' placeholder='Filter' aria-label='Filter'>"
                      "<label><input type='checkbox'> To review</label><output></output>"
                      "</div></nav>\n<main>");
    buffer_add(out, buffer_bytes(&body));

    html_write(&html,
               "</main>\n<footer>Made by {}. It describes these runs only, and says nothing of "
               "what the server does with other input.</footer>\n<script>",
               member(report, "generator"));
    buffer_add(out, embedded_filter_js);
    html_write(&html, "</script></body></html>\n");

    buffer_free(&body);
    buffer_free(&html.draft);
    json_decref(html.groups);
    json_decref(html.by_id);
}
