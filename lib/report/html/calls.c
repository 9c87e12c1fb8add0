/* A card for each call or phase: its contract, its result beside its processes, and its effects. */
#include "report/html/html.h"

enum {
    INDENT_LIMIT = 8,
};

static void write_effect(struct html *html, const json_t *effect)
{
    struct bytes verdict = tree_get_text(effect, "verdict");

    html_write(html, "<details class='row item' id='{}'{}><summary>", member(effect, "id"),
               bytes_is(verdict, "review") ? " data-review" : "");
    html_badge(html, verdict.size ? verdict : BYTES("unjudged"));
    html_write(html,
               "<span class='what'><code><b>{}</b> {}</code> <span class='why'>{} · {}</span>",
               member(effect, "op"), member(effect, "text"), member(effect, "class"),
               member(effect, "reason"));
    html_write_each(html, "<span class='why'>{}</span>", effect, "details");
    html_end_row(html, effect);
    html_write(html, "\n");
}

static void write_fold(struct html *html, const json_t *fold)
{
    html_write(html, "<details class='fold noise'><summary>{}</summary><ul>", member(fold, "text"));

    TREE_EACH (item, json_object_get(fold, "items")) {
        html_write(html, "<li class='item'><code>{} {}{}</code> ", member(item, "op"),
                   member(item, "target"),
                   json_is_false(json_object_get(item, "ok")) ? " (failed)" : "");
        html_place(html, item);
        html_write(html, "</li>\n");
    }

    html_write(html, "{<li>%</li>}</ul></details>", written(report_write_unlisted, fold));
}

static void write_effects(struct html *html, const json_t *group)
{
    html_write(html, "<div class='rows'>");
    TREE_EACH (item, json_object_get(group, "effects"))
        write_effect(html, item);
    html_write(html, "</div><div class='folds'>");
    TREE_EACH (item, json_object_get(group, "folded"))
        write_fold(html, item);
    html_write(html, "</div>");
}

static void write_family(struct html *html, const json_t *group)
{
    if (!report_size(group, "processes"))
        return;

    html_write(html, "<div><h4>Processes</h4>");
    TREE_EACH (process, json_object_get(group, "processes")) {
        size_t depth = report_count(process, "depth");

        html_write(html, "<p class='process'><span class='branch'>");
        for (size_t level = 0; level < depth && level < INDENT_LIMIT; level++)
            html_write(html, level + 1 < depth ? "  " : "└ ");
        html_write(html, "</span><span><a href='#{}'><code>{}</code></a> ", member(process, "id"),
                   member(process, "command"));
        html_write(html, "<span class='quiet'>{}</span></span></p>",
                   written(report_write_fate, process));
    }
    html_write(html, "</div>");
}

static void write_result(struct html *html, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");

    html_write(html, "<div><h4>Result</h4><p>{}", member(result, "summary"));
    html_write(html,
               report_flag(result, "alike") ? "{ <span class='quiet'>(%)</span>}"
                                            : "{ <span class='badge fair'>%</span>}",
               member(result, "agreement"));
    html_write(html, "</p>");

    html_write(html, "{<p class='failure'><code>%</code></p>}", member(result, "failure"));
    if (html->all && report_size(result, "failure_lines")) {
        html_write(html, "<pre>");
        html_write_each(html, "<samp>{}</samp>\n", result, "failure_lines");
        html_write(html, "</pre>");
    }
    html_write_each(html, "<p>{}</p>", call, "details");
    html_write(html, "<details class='fold'><summary>Evidence ");
    html_place(html, call);
    html_write(html, "</summary>");
    html_evidence(html, call);
    html_write(html, "</details></div>");
}

static void write_call(struct html *html, const json_t *call)
{
    const json_t *contract = json_object_get(call, "contract");

    html_write(html,
               "<article class='card group' id='{}'><div class='head'><h3><code>{}</code></h3>"
               "<div class='marks'>",
               member(call, "id"), member(call, "heading"));
    if (!report_is(call, "server", "server"))
        html_write(html, "{<span class='badge calm'>%</span> }", member(call, "server"));
    if (report_count(call, "count") > 1)
        html_write(html, "<span class='seen'>×{}</span> ", member(call, "count"));
    html_badge(html, report_outcome(call));
    html_seen(html, call);
    html_write(html, "</div></div>");

    if (tree_get_text(contract, "description").size || tree_get_text(contract, "hints").size) {
        html_write(html, "<p class='contract'>The server says: {<q>%</q> }",
                   member(contract, "description"));
        html_write(html, "{<span class='badge calm'>%</span>}</p>", member(contract, "hints"));
    }

    html_write(html, "<div class='beside'>");
    write_result(html, call);
    write_family(html, call);
    html_write(html, "</div>");
    write_effects(html, call);
    html_write(html, "{<p class='quiet'>%</p>}</article>\n", member(call, "nothing"));
}

static void write_calls(struct html *html, const char *key)
{
    TREE_EACH (call, json_object_get(html->report, key))
        write_call(html, call);
}

void html_calls(struct html *html)
{
    write_calls(html, "calls");
    html_write(html, "{<p class='quiet'>Routine: %</p>}", member(html->report, "routine"));
}

void html_server_requests(struct html *html)
{
    write_calls(html, "server_requests");
}

void html_phases(struct html *html)
{
    TREE_EACH (phase, json_object_get(html->report, "phases")) {
        html_write(html,
                   "<article class='card group phase'><div class='head'><h3>{}</h3>"
                   "<span class='quiet'>{}</span></div>",
                   member(phase, "label"), member(phase, "nothing"));
        write_family(html, phase);
        write_effects(html, phase);
        html_write(html, "</article>\n");
    }
}
