#include "report/document.h"

#include "report/evidence.h"
#include "step/request.h"

static void add_phases(json_t *groups, const json_t *report, bool early)
{
    static const char *const early_phases[] = {"install", "startup", NULL};

    TREE_EACH (phase, json_object_get(report, "phases")) {
        if (bytes_among(tree_get_text(phase, "phase"), early_phases) == early)
            json_array_append(groups, phase);
    }
}

json_t *report_groups(const json_t *report)
{
    json_t *groups = json_array();

    add_phases(groups, report, true);
    json_array_extend(groups, json_object_get(report, "calls"));
    json_array_extend(groups, json_object_get(report, "server_requests"));
    add_phases(groups, report, false);
    return groups;
}

static void add_to_index(json_t *by_id, const json_t *items)
{
    TREE_EACH (item, items)
        json_object_set(by_id, tree_get_text(item, "id").data, item);
}

json_t *report_index(const json_t *report)
{
    json_t *groups = report_groups(report);
    json_t *by_id = json_object();

    add_to_index(by_id, groups);
    add_to_index(by_id, json_object_get(report, "findings"));
    TREE_EACH (group, groups) {
        add_to_index(by_id, json_object_get(group, "processes"));
        add_to_index(by_id, json_object_get(group, "effects"));
    }

    json_decref(groups);
    return by_id;
}

struct bytes report_short_place(const json_t *report, struct bytes at)
{
    return evidence_shorten(tree_get_text(json_object_get(report, "capture"), "directory"), at);
}

struct bytes report_outcome(const json_t *call)
{
    bool is_late = json_is_true(json_object_get(json_object_get(call, "result"), "late"));

    return is_late ? BYTES("too late") : tree_get_text(call, "outcome");
}

bool report_is_housekeeping(const json_t *effect)
{
    return bytes_is(tree_get_text(effect, "class"), "cache") ||
           json_is_true(json_object_get(effect, "bookkeeping"));
}

bool report_concerns_findings(const json_t *step)
{
    struct bytes kind = tree_get_text(step, "kind");

    return bytes_is(kind, "finding") ||
           (bytes_is(kind, "limit") && bytes_contains(tree_get_text(step, "title"), "finding"));
}

bool report_has_open_findings(const json_t *report)
{
    TREE_EACH (item, json_object_get(report, "review")) {
        TREE_EACH (step, json_object_get(item, "steps")) {
            if (report_concerns_findings(step))
                return true;
        }
    }
    return false;
}

void report_write_request(struct buffer *out, const json_t *effect)
{
    struct bytes path = network_target_split(tree_get_text(effect, "target")).path;

    buffer_printf(out, "%.*s ", BYTES_PRINTF(tree_get_text(effect, "method")));
    buffer_add(out, path.size ? path : BYTES("/"));
}

size_t report_count(const json_t *object, const char *key)
{
    json_int_t count = json_integer_value(json_object_get(object, key));

    return count > 0 ? (size_t)count : 0;
}

void report_write_share(struct buffer *out, const json_t *claim)
{
    struct bytes side = tree_get_text(claim, "side");

    buffer_printf(out, "%lld/%lld", json_integer_value(json_object_get(claim, "seen")),
                  json_integer_value(json_object_get(claim, "runs")));
    if (side.size && !bytes_is(side, "both"))
        buffer_add_string(out, bytes_is(side, "left") ? " of set 1" : " of set 2");
}

void report_write_fate(struct buffer *out, const json_t *process)
{
    struct bytes ending = tree_get_text(process, "ending");

    if (json_is_true(json_object_get(process, "arguments_vary")))
        buffer_printf(out, "arguments vary between runs%s", ending.size ? ", " : "");
    buffer_add(out, ending);
}

void report_write_unlisted(struct buffer *out, const json_t *fold)
{
    json_int_t unlisted = json_integer_value(json_object_get(fold, "count")) -
                          (json_int_t)json_array_size(json_object_get(fold, "items"));

    if (unlisted > 0)
        buffer_printf(out, "and %lld more, which mcpsift effects lists", unlisted);
}
