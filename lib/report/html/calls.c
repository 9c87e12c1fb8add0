/* A card for each call or phase: its contract, its result beside its processes, and its effects. */
#include "report/html/html.h"

enum {
    INDENT_LIMIT = 8,
};

static void write_effect(struct html *html, const json_t *effect)
{
    struct bytes verdict = tree_get_text(effect, "verdict");

    html_write(html, "<details class='row item' id='{k}'{s}><summary>", effect, "id",
               bytes_is(verdict, "review") ? " data-review" : "");
    html_badge(html, verdict.size ? verdict : BYTES("unjudged"));
    html_write(html,
               "<span class='what'><code><b>{k}</b> {b}</code> <span class='why'>{k} · {k}</span>",
               effect, "op", tree_get_text(effect, "text"), effect, "class", effect, "reason");
    html_write_each(html, "<span class='why'>{j}</span>", effect, "details");
    html_end_row(html, effect);
    html_write(html, "\n");
}

static void write_fold(struct html *html, const json_t *fold)
{
    html_write(html, "<details class='fold noise'><summary>{k}</summary><ul>", fold, "text");

    TREE_EACH (item, json_object_get(fold, "items")) {
        html_write(html, "<li class='item'><code>{k} {k}{s}</code> ", item, "op", item, "target",
                   json_is_false(json_object_get(item, "ok")) ? " (failed)" : "");
        html_place(html, item);
        html_write(html, "</li>\n");
    }

    buffer_clear(&html->draft);
    report_write_unlisted(&html->draft, fold);
    if (html->draft.size)
        html_write(html, "<li>{b}</li>", buffer_bytes(&html->draft));
    html_write(html, "</ul></details>");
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
    if (!html_size(group, "processes"))
        return;

    html_write(html, "<div><h4>Processes</h4>");
    TREE_EACH (process, json_object_get(group, "processes")) {
        size_t depth = report_count(process, "depth");

        html_write(html, "<p class='process'><span class='branch'>");
        for (size_t level = 0; level < depth && level < INDENT_LIMIT; level++)
            html_write(html, level + 1 < depth ? "  " : "└ ");
        html_write(html, "</span><span><a href='#{k}'><code>{k}</code></a> ", process, "id",
                   process, "command");
        buffer_clear(&html->draft);
        report_write_fate(&html->draft, process);
        html_write(html, "<span class='quiet'>{b}</span></span></p>", buffer_bytes(&html->draft));
    }
    html_write(html, "</div>");
}

static void write_result(struct html *html, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");

    html_write(html, "<div><h4>Result</h4><p>{k}", result, "summary");
    html_write_member(html,
                      json_is_true(json_object_get(result, "alike"))
                          ? " <span class='quiet'>({j})</span>"
                          : " <span class='badge fair'>{j}</span>",
                      result, "agreement");
    html_write(html, "</p>");

    html_write_member(html, "<p class='failure'><code>{j}</code></p>", result, "failure");
    if (html->all && html_size(result, "failure_lines")) {
        html_write(html, "<pre>");
        html_write_each(html, "<samp>{j}</samp>\n", result, "failure_lines");
        html_write(html, "</pre>");
    }
    html_write_each(html, "<p>{j}</p>", call, "details");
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
               "<article class='card group' id='{k}'><div class='head'><h3><code>{k}</code></h3>"
               "<div class='marks'>",
               call, "id", call, "heading");
    if (!bytes_is(tree_get_text(call, "server"), "server"))
        html_write_member(html, "<span class='badge calm'>{j}</span> ", call, "server");
    if (report_count(call, "count") > 1)
        html_write(html, "<span class='seen'>×{k}</span> ", call, "count");
    html_badge(html, report_outcome(call));
    html_seen(html, call);
    html_write(html, "</div></div>");

    if (tree_get_text(contract, "description").size || tree_get_text(contract, "hints").size) {
        html_write(html, "<p class='contract'>The server says: ");
        html_write_member(html, "<q>{j}</q> ", contract, "description");
        html_write_member(html, "<span class='badge calm'>{j}</span>", contract, "hints");
        html_write(html, "</p>");
    }

    html_write(html, "<div class='beside'>");
    write_result(html, call);
    write_family(html, call);
    html_write(html, "</div>");
    write_effects(html, call);
    html_write_member(html, "<p class='quiet'>{j}</p>", call, "nothing");
    html_write(html, "</article>\n");
}

static void write_calls(struct html *html, const char *key)
{
    TREE_EACH (call, json_object_get(html->report, key))
        write_call(html, call);
}

void html_calls(struct html *html)
{
    write_calls(html, "calls");
    html_write_member(html, "<p class='quiet'>Routine: {j}</p>", html->report, "routine");
}

void html_server_requests(struct html *html)
{
    write_calls(html, "server_requests");
}

void html_phases(struct html *html)
{
    TREE_EACH (phase, json_object_get(html->report, "phases")) {
        html_write(html,
                   "<article class='card group phase'><div class='head'><h3>{k}</h3>"
                   "<span class='quiet'>{k}</span></div>",
                   phase, "label", phase, "nothing");
        write_family(html, phase);
        write_effects(html, phase);
        html_write(html, "</article>\n");
    }
}
