/* The title, the servers, and which tools were exercised. */
#include "report/sections.h"

enum {
    SERVERS_IN_TITLE = 3,
    WORD_LIMIT = 40,
};

/* Every name and version that one set of runs has for it. */
static json_t *name_server(const struct builder *builder, const struct compared *server,
                           enum run_set set)
{
    json_t *names = json_object();
    struct buffer name = {0};

    for (size_t index = 0; index < server->seen; index++) {
        buffer_clear(&name);
        wording_server(&name, server, &server->sightings[index]);
        if (builder->comparison->runs.items[server->sightings[index].run].set == set)
            set_add(names, buffer_bytes(&name));
    }
    buffer_free(&name);
    return set_to_list(names);
}

static void write_server(struct builder *builder, const struct compared *server, const json_t *tree)
{
    json_t *left = name_server(builder, server, SET_LEFT);
    json_t *right = name_server(builder, server, SET_RIGHT);
    struct buffer *out = &builder->text;

    wording_list(out, left, SERVERS_IN_TITLE);
    if (!json_equal(left, right))
        say(out, json_array_size(left) ? "{ against %}" : "{}", listed(right, SERVERS_IN_TITLE));
    say(out, "{ over %}{ (MCP %)}", shortened(tree_get_text(tree, "transport"), WORD_LIMIT),
        shortened(tree_get_text(tree, "protocol"), WORD_LIMIT));
    json_decref(left);
    json_decref(right);
}

static json_t *list_servers(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    json_t *servers = json_array();

    for (size_t index = 0; index < comparison->contract.count; index++) {
        const struct compared *server = comparison->contract.items[index];
        size_t count = json_array_size(servers);

        if (server->type != STEP_SERVER)
            continue;

        json_t *tree = builder_claim(builder, server, 's', count + 1);

        json_array_append_new(servers, tree);
        if (count < SERVERS_IN_TITLE) {
            buffer_add_string(&builder->text, count ? "; " : "");
            write_server(builder, server, tree);
        }
    }

    if (!json_array_size(servers))
        buffer_add_string(&builder->text, "An unnamed server");
    if (json_array_size(servers) > SERVERS_IN_TITLE)
        say(&builder->text, " and {} more", json_array_size(servers) - SERVERS_IN_TITLE);

    say(&builder->text, ", {}", counted(comparison->runs.count, "run"));
    wording_set(builder->report, "title", &builder->text);
    return servers;
}

/* With several servers, a tool's name alone does not say whose it is. */
static struct bytes name_tool(struct builder *builder, bool qualify, struct bytes server,
                              struct bytes tool)
{
    buffer_clear(&builder->text);
    if (qualify)
        say(&builder->text, "{}/", server);
    buffer_add(&builder->text, tool);
    return buffer_bytes(&builder->text);
}

enum tool_use {
    USE_NOT_CALLED = 1,
    USE_FAILED,
    USE_EXERCISED,
};

static void note_use(struct table *uses, struct bytes name, enum tool_use use)
{
    struct table_entry *entry = table_put(uses, name);

    if ((uintptr_t)entry->value < use)
        entry->value = (void *)(uintptr_t)use;
}

/* What the first call to it that failed was told. */
static void add_failure(struct builder *builder, json_t *missed, struct bytes tool)
{
    const struct compared_list *calls = &builder->comparison->calls;

    for (size_t index = 0; index < calls->count; index++) {
        const struct sighting *first = calls->items[index]->sightings;

        if (bytes_equal(calls->items[index]->name, tool) && first->answer &&
            first->answer->failure.size) {
            buffer_clear(&builder->text);
            builder_write(builder, first->run, first->answer->failure);
            wording_set(missed, "failure", &builder->text);
            file_line_set(missed, "at", first->reply_at);
            return;
        }
    }
}

/* The recorder says why a tool was missed in its run. Another run may still have exercised it. */
static json_t *list_missed(struct builder *builder, const struct table *uses)
{
    json_t *all = json_array();

    TABLE_EACH (entry, uses) {
        json_t *reason = NULL;

        if ((uintptr_t)entry->value == USE_EXERCISED)
            continue;

        for (size_t run = 0; !reason && run < builder->comparison->runs.count; run++)
            reason = json_object_get(
                json_object_get(builder_manifest(builder, run, "task"), "missed"), entry->key.data);

        if (json_is_string(reason)) {
            json_t *missed =
                json_pack("{so sO}", "tool", tree_string(entry->key), "reason", reason);

            add_failure(builder, missed, entry->key);
            json_array_append_new(all, missed);
        }
    }
    return all;
}

static json_t *list_tools(struct builder *builder, bool qualify)
{
    static const char *const keys[] = {
        [USE_NOT_CALLED] = "not_called", [USE_FAILED] = "failed", [USE_EXERCISED] = "exercised"};
    const struct comparison *comparison = builder->comparison;
    json_t *tools = json_pack("{s:[], s:[], s:[]}", "exercised", "failed", "not_called");
    struct table uses = {0};
    struct table listers = {0};

    for (size_t index = 0; index < comparison->contract.count; index++) {
        const struct compared *tool = comparison->contract.items[index];

        if (tool->type != STEP_TOOL)
            continue;

        note_use(&uses, name_tool(builder, qualify, tool->server, tool->name), USE_NOT_CALLED);
        table_put(&listers, qualify ? tool->server : BYTES(""));
    }

    size_t listed = uses.count;

    TABLE_EACH (entry, &comparison->tools) {
        const struct tool_tally *tally = entry->value;
        struct bytes name = name_tool(builder, qualify, tally->server, tally->tool);

        /* A name that the server does not list is none of its tools, however the call ended. */
        if (table_find(&uses, name) || !table_find(&listers, qualify ? tally->server : BYTES("")))
            note_use(&uses, name, tally->exercised ? USE_EXERCISED : USE_FAILED);
    }

    TABLE_EACH (entry, &uses)
        json_array_append_new(json_object_get(tools, keys[(uintptr_t)entry->value]),
                              tree_string(entry->key));

    json_t *missed = list_missed(builder, &uses);

    if (json_array_size(missed))
        json_object_set(tools, "missed", missed);
    json_decref(missed);

    json_object_set_new(tools, "listed", json_integer((json_int_t)listed));
    buffer_clear(&builder->text);
    table_free(&uses, NULL);
    table_free(&listers, NULL);
    return tools;
}

void builder_add_scope(struct builder *builder)
{
    json_t *scope = json_object_get(builder->report, "scope");
    json_t *servers = list_servers(builder);

    json_object_set_new(scope, "servers", servers);
    json_object_set_new(scope, "tools",
                        list_tools(builder, builder->comparison->has_several_servers));
    builder_add_facts(builder, scope);
}
