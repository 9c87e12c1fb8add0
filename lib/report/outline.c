#include "report/outline.h"

static void add_phases(json_t *groups, const json_t *report, bool early)
{
    static const char *const early_phases[] = {"install", "startup", NULL};
    size_t index = 0;
    json_t *phase = NULL;

    json_array_foreach (json_object_get(report, "phases"), index, phase) {
        if (bytes_among(tree_get_text(phase, "phase"), early_phases) == early)
            json_array_append(groups, phase);
    }
}

json_t *outline_groups(const json_t *report)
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
    size_t index = 0;
    json_t *item = NULL;

    json_array_foreach (items, index, item)
        json_object_set(by_id, tree_get_text(item, "id").data, item);
}

json_t *outline_index(const json_t *report)
{
    json_t *groups = outline_groups(report);
    json_t *by_id = json_object();
    size_t index = 0;
    json_t *group = NULL;

    add_to_index(by_id, groups);
    add_to_index(by_id, json_object_get(report, "findings"));
    json_array_foreach (groups, index, group) {
        add_to_index(by_id, json_object_get(group, "processes"));
        add_to_index(by_id, json_object_get(group, "effects"));
    }

    json_decref(groups);
    return by_id;
}
