/* The HTML report: one file that loads nothing, and needs its script only for the filter. */
#include "report/html/html.h"
#include "report/render.h"
#include "report/sections.h"
#include "json/tree.h"

extern const struct bytes embedded_report_css;
extern const struct bytes embedded_filter_js;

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
    {"scope", "scope", "Scope", html_scope},
    {"variation", "variation", "What changed", html_variation},
    {"calls", "timeline", "Timeline", html_timeline},
    {"calls", "calls", "Calls", html_calls},
    {"requests", "requests", "Server requests", html_server_requests},
    {"outside", "outside", "Outside calls", html_phases},
    {"outside", "matrix", "Effects by run", html_matrix},
    {"outside", "processes", "Processes", html_processes},
    {"notes", NULL, NULL, NULL}, /* they are among the findings */
    {"causes", "causes", "Causes", html_graph},
    {"causes", "findings", "Findings", html_findings},
    {"limits", "capture", "Capture", html_capture},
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
               "<link rel='icon' href='data:,'>\n<title>{b}</title>\n<style>",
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
    html_write(html, "<section id='{s}'><h2>{s}</h2>\n", part->id, part->heading);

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
        html_write(html, "<a href='#{s}'>{s}</a> ", part->id, part->heading);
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
    html_opening(&html);

    html_write(&html, "<nav><div class='links'>");
    for (const struct section *const *section = report_sections; *section; section++)
        write_section(&html, &body, *section);
    html_write(&html, "</div><div id='filter' role='search' hidden>"
                      "<input type='search' placeholder='Filter' aria-label='Filter'>"
                      "<label><input type='checkbox'> To review</label><output></output>"
                      "</div></nav>\n<main>");
    buffer_add(out, buffer_bytes(&body));

    html_write(&html,
               "</main>\n<footer>Made by {k}. It describes these runs only, and says nothing of "
               "what the server does with other input.</footer>\n<script>",
               report, "generator");
    buffer_add(out, embedded_filter_js);
    html_write(&html, "</script></body></html>\n");

    buffer_free(&body);
    buffer_free(&html.visible);
    buffer_free(&html.draft);
    json_decref(html.groups);
    json_decref(html.by_id);
}
