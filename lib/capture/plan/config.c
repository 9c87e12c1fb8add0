/* A server's entry in a client's configuration file. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "capture/plan/plan.h"
#include "capture/process/program.h"
#include "capture/run/credentials.h"
#include "redact/suspects.h"
#include "json/document.h"

enum {
    CONFIG_SIZE_LIMIT = 64 << 20,
};

/* What different clients call the same thing. */
static const char *const servers_keys[] = {"mcpServers", "servers", "context_servers"};
static const char *const address_keys[] = {"url", "serverUrl", "httpUrl"};

static const struct {
    const char *key;
    json_type type;
    const char *description;
} collections[] = {
    {"args", JSON_ARRAY, "an array"},
    {"env", JSON_OBJECT, "an object"},
    {"headers", JSON_OBJECT, "an object"},
};

struct server_entry {
    struct plan *plan;
    const struct document *document;
    json_t *fields;
    struct error *error;
};

static size_t string_size(struct bytes text)
{
    size_t size = 1;

    while (size < text.size && text.data[size] != '"')
        size += text.data[size] == '\\' ? 2 : 1;
    return size + 1;
}

static size_t comment_size(struct bytes text)
{
    const char *end = bytes_find(bytes_from(text, 2), BYTES("*/"));

    if (bytes_starts(text, "//"))
        return bytes_cut(&text, '\n').size;

    return bytes_starts(text, "/*") && end ? (size_t)(end + 2 - text.data) : 0;
}

/* Editors allow comments and a last comma. Spaces take their place, so lines keep their numbers. */
static void blank_extensions(struct buffer *text)
{
    char *comma = NULL;

    for (size_t index = 0; index < text->size;) {
        struct bytes rest = bytes_from(buffer_bytes(text), index);
        size_t comment = *rest.data == '/' ? comment_size(rest) : 0;
        char byte = *rest.data;

        if (comment) {
            for (; comment; comment--, index++)
                text->data[index] = text->data[index] == '\n' ? '\n' : ' ';
            continue;
        }

        if (comma && (byte == '}' || byte == ']'))
            *comma = ' ';
        if (!strchr(" \t\r\n", byte))
            comma = byte == ',' ? text->data + index : NULL;
        index += byte == '"' ? string_size(rest) : 1;
    }
}

static const char *workspace_of(struct plan *plan)
{
    const char *file = program_path(&plan->arena, plan->origin, plan->options->config);
    const char *directory = program_parent(&plan->arena, file);

    /* An editor keeps the file in a hidden folder of the workspace. */
    return bytes_starts(path_name(bytes_of(directory)), ".")
               ? program_parent(&plan->arena, directory)
               : directory;
}

/* VS Code lists its inputs beside the servers. */
static bool is_password_input(const struct server_entry *entry, const char *name)
{
    const json_t *root = document_root(entry->document);
    const json_t *section = json_object_get(root, "mcp") ? json_object_get(root, "mcp") : root;
    const json_t *input;
    size_t index;

    json_array_foreach (json_object_get(section, "inputs"), index, input) {
        if (bytes_is(tree_get_text(input, "id"), name))
            return json_is_true(json_object_get(input, "password"));
    }

    return false;
}

static void hide_if_secret(const struct server_entry *entry, const char *name, const char *value)
{
    struct plan *plan = entry->plan;

    if (!is_password_input(entry, name))
        credentials_add_variable(plan->scrubber, bytes_of(name), bytes_of(value));
    else if (json_object_get(plan->variables, name))
        plan_hide_variable(plan, name);
    else if (!suspects_is_common(bytes_of(value)))
        scrubber_add(plan->scrubber, bytes_of(name), bytes_of(value));
}

/* What VS Code, Cursor or Claude Code would put for ${reference}, or NULL. */
static const char *value_of(const struct server_entry *entry, struct bytes reference)
{
    struct plan *plan = entry->plan;

    if (bytes_is(reference, "workspaceFolder"))
        return workspace_of(plan);
    if (bytes_is(reference, "userHome"))
        return plan->home;
    if (bytes_is(reference, "pathSeparator") || bytes_is(reference, "/"))
        return "/";

    if (!bytes_skip(&reference, "env:"))
        bytes_skip(&reference, "input:");

    const char *name = arena_copy(&plan->arena, bytes_cut(&reference, ':')).data;
    const char *given = tree_get_text(plan->variables, name).data;
    const char *value = given ? given : getenv(name);

    if (value)
        hide_if_secret(entry, name, value);

    return !value && bytes_skip(&reference, "-") ? arena_copy(&plan->arena, reference).data : value;
}

/* The text of a value under `key`, with its references filled in. Empty after a mistake. */
static const char *expand(struct server_entry *entry, const char *key, const json_t *value)
{
    struct buffer out = {0};
    struct bytes rest = tree_text(value);

    if (json_is_number(value) || json_is_boolean(value))
        tree_write(&out, value, 0);
    else if (!json_is_string(value))
        document_fail(entry->document, entry->fields, key, entry->error, "\"%s\" must hold text",
                      key);

    for (const char *start; (start = bytes_find(rest, BYTES("${"))) && strchr(start, '}');) {
        buffer_add(&out, bytes_between(rest.data, start));
        rest = bytes_of(start + strlen("${"));

        struct bytes reference = bytes_cut(&rest, '}');
        const char *filled = value_of(entry, reference);

        if (!filled)
            document_fail(entry->document, entry->fields, key, entry->error,
                          "${%.*s} has no value; give it one with --env or --secret",
                          BYTES_PRINTF(reference));
        buffer_add_string(&out, filled);
    }
    buffer_add(&out, rest);

    const char *text = arena_copy(&entry->plan->arena, buffer_bytes(&out)).data;

    buffer_free(&out);
    return text;
}

/* NULL if the entry lacks it. */
static const char *expand_field(struct server_entry *entry, const char *key)
{
    const json_t *value = json_object_get(entry->fields, key);

    return value ? expand(entry, key, value) : NULL;
}

/* An entry that is already wrapped by `mcpsift record ... --` stands for the server inside. */
static void unwrap(struct words *command)
{
    struct bytes program = path_name(bytes_of(command->items[0]));

    if (!bytes_is(program, "mcpsift") && !bytes_is(program, "mcpsift-record"))
        return;

    for (size_t index = 1; index + 1 < command->count; index++) {
        if (strcmp(command->items[index], "--") == 0) {
            command->count -= index + 1;
            memmove(command->items, command->items + index + 1, command->count * sizeof(char *));
            return;
        }
    }
}

static void apply_command(struct server_entry *entry)
{
    struct plan *plan = entry->plan;
    const char *name;
    json_t *value;
    size_t index;

    words_add(&plan->command, expand_field(entry, "command"));
    json_array_foreach (json_object_get(entry->fields, "args"), index, value)
        words_add(&plan->command, expand(entry, "args", value));
    unwrap(&plan->command);

    json_object_foreach (json_object_get(entry->fields, "env"), name, value) {
        if (json_is_null(value) || json_object_get(plan->variables, name))
            continue;

        struct bytes setting =
            arena_printf(&plan->arena, "%s=%s", name, expand(entry, "env", value));

        plan_set_variable(plan, setting.data, false, entry->error);
    }
    plan->project = expand_field(entry, "cwd");
}

static void apply_address(struct server_entry *entry)
{
    struct plan *plan = entry->plan;
    const char *name;
    json_t *value;

    for (size_t index = 0; index < COUNT_OF(address_keys) && !plan->url; index++)
        plan->url = expand_field(entry, address_keys[index]);
    if (!plan->url)
        document_fail(entry->document, entry->fields, NULL, entry->error,
                      "this server has neither \"command\" nor \"url\"");

    json_object_foreach (json_object_get(entry->fields, "headers"), name, value)
        words_add(&plan->headers,
                  arena_printf(&plan->arena, "%s: %s", name, expand(entry, "headers", value)).data);
}

static json_t *servers_in(const json_t *root)
{
    for (size_t index = 0; index < COUNT_OF(servers_keys); index++) {
        if (json_object_get(root, servers_keys[index]))
            return json_object_get(root, servers_keys[index]);
    }
    return json_object_get(json_object_get(root, "mcp"), "servers");
}

/* An entry may have any other key, but a server that silently lacks these is another server. */
static void check_entry(struct server_entry *entry)
{
    for (size_t index = 0; index < COUNT_OF(collections); index++) {
        const char *key = collections[index].key;
        const json_t *value = json_object_get(entry->fields, key);

        if (value && !json_is_null(value) && json_typeof(value) != collections[index].type)
            document_fail(entry->document, entry->fields, key, entry->error, "\"%s\" must be %s",
                          key, collections[index].description);
    }

    if (json_object_get(entry->fields, "envFile"))
        plan_tell(entry->plan,
                  "\"envFile\" is not read; pass its variables with --env or --secret");
}

static json_t *choose_server(const struct document *document, const char *wanted,
                             struct error *error)
{
    json_t *servers = servers_in(document_root(document));
    struct buffer names = {0};
    json_t *chosen = NULL;
    json_t *server;
    const char *name;

    json_object_foreach (servers, name, server) {
        buffer_printf(&names, "%s%s", names.size ? ", " : "", name);
        if (wanted ? strcmp(name, wanted) == 0 : json_object_size(servers) == 1)
            chosen = server;
    }

    if (!json_object_size(servers))
        error_set(error, "%s has no \"mcpServers\" or \"servers\"", document_name(document));
    else if (!chosen)
        error_set(error, "%s: choose with --server from %s", document_name(document),
                  buffer_string(&names));

    buffer_free(&names);
    return chosen;
}

bool plan_apply_config(struct plan *plan, struct error *error)
{
    const char *path = plan->options->config;
    struct buffer text = {0};
    struct document *document = NULL;

    if (file_read(path, CONFIG_SIZE_LIMIT, &text, error)) {
        blank_extensions(&text);
        document = document_parse(path, buffer_bytes(&text), error);
    }

    json_t *fields = document ? choose_server(document, plan->options->server, error) : NULL;
    struct server_entry entry = {plan, document, fields, error};

    check_entry(&entry);
    if (json_object_get(fields, "command"))
        apply_command(&entry);
    else if (fields)
        apply_address(&entry);

    document_free(document);
    buffer_free(&text);
    return !error_is_set(error);
}
