#include "report/summary/owners.h"

#include <stdlib.h>

#include "base/memory.h"
#include "json/tree.h"

/* A server with no name cannot be known again. */
static struct bytes identity_of(const json_t *row)
{
    return tree_get_text(row, json_object_get(row, "identity") ? "identity" : "audit");
}

static void add_owner(struct owners *owners, struct bytes tool, const struct tool_owner *server)
{
    struct table_entry *entry = table_put(&owners->tools, tool);

    if (!entry->value)
        entry->value = memory_new(sizeof(struct tool_owners));

    struct tool_owners *list = entry->value;

    for (size_t index = 0; index < list->count; index++) {
        if (list->items[index] == server)
            return;
    }

    /* Most names have one owner, so the list starts with room for no more. */
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        list->items = memory_resize(list->items, list->capacity, sizeof(struct tool_owner *));
    }
    list->items[list->count++] = server;
}

void owners_add(struct owners *owners, const json_t *row)
{
    struct table_entry *entry = table_put(&owners->servers, identity_of(row));

    if (!entry->value) {
        struct tool_owner *server = entry->value = arena_new(&owners->arena, sizeof *server);

        server->audit = arena_copy(&owners->arena, tree_get_text(row, "audit"));
        server->name = arena_copy(&owners->arena, tree_get_text(row, "name"));
    }

    TREE_EACH_MEMBER (tool, unused, json_object_get(row, "offers"))
        add_owner(owners, bytes_of(tool), entry->value);
}

const struct tool_owner *owners_server(const struct owners *owners, const json_t *row)
{
    return table_get(&owners->servers, identity_of(row));
}

const struct tool_owners *owners_of(const struct owners *owners, struct bytes tool)
{
    return table_get(&owners->tools, tool);
}

json_t *owners_list_shared_by(const struct owners *owners, const json_t *row)
{
    json_t *shared = json_array();

    TREE_EACH_MEMBER (tool, unused, json_object_get(row, "offers")) {
        const struct tool_owners *list = owners_of(owners, bytes_of(tool));

        if (list && list->count > 1)
            json_array_append_new(shared, tree_string(bytes_of(tool)));
    }
    return shared;
}

static json_t *new_group(const struct tool_owners *list)
{
    json_t *audits = json_array();

    for (size_t index = 0; index < list->count; index++)
        json_array_append_new(audits, tree_string(list->items[index]->audit));
    return json_pack("{so s[]}", "audits", audits, "tools");
}

json_t *owners_list_shared(const struct owners *owners)
{
    json_t *shared = json_array();
    struct table groups = {0};

    TABLE_EACH (tool, &owners->tools) {
        const struct tool_owners *list = tool->value;

        if (list->count < 2)
            continue;

        struct bytes key = {(const char *)list->items, list->count * sizeof(struct tool_owner *)};
        struct table_entry *group = table_put(&groups, key);

        if (!group->value)
            json_array_append_new(shared, group->value = new_group(list));
        json_array_append_new(json_object_get(group->value, "tools"), tree_string(tool->key));
    }

    table_free(&groups, NULL);
    return shared;
}

static void release_list(void *list)
{
    free(((struct tool_owners *)list)->items);
    free(list);
}

void owners_free(struct owners *owners)
{
    table_free(&owners->tools, release_list);
    table_free(&owners->servers, NULL);
    arena_free(&owners->arena);
}
