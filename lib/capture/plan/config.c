/* Starts a plan from a server's entry in a configuration file, as its client would. */
#include <stdlib.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/path.h"
#include "capture/config/config_file.h"
#include "capture/plan/plan.h"
#include "capture/process/program.h"
#include "capture/run/scrubber.h"
#include "mcpsift/error.h"
#include "redact/looks.h"
#include "redact/suspects.h"
#include "json/document.h"
#include "json/tree.h"

/* A file of variables, such as .env, as VS Code reads it */

#define QUOTES "\"'`"

enum {
    ENV_FILE_SIZE_LIMIT = 1 << 20,
};

/* The front of `rest`, up to the first of `stops` that is not in quotes. `rest` moves past it. */
static struct bytes cut_outside_quotes(struct bytes *rest, const char *stops)
{
    char quote = '\0';
    size_t size = 0;

    for (; size < rest->size && (quote || !is_one_of(rest->data[size], stops)); size++) {
        char byte = rest->data[size];

        if (!quote && is_one_of(byte, QUOTES))
            quote = byte;
        else if (quote && byte == quote && rest->data[size - 1] != '\\')
            quote = '\0';
    }

    struct bytes front = bytes_head(*rest, size);

    *rest = bytes_from(*rest, size + 1);
    return front;
}

/* Only double quotes have escapes, and only for the ends of lines. */
static json_t *unquote(struct bytes value)
{
    bool is_quoted = value.size >= 2 && is_one_of(*value.data, QUOTES) &&
                     *value.data == value.data[value.size - 1];
    bool has_escapes = is_quoted && *value.data == '"';
    struct bytes rest = is_quoted ? (struct bytes){value.data + 1, value.size - 2} : value;
    struct buffer text = {0};

    while (rest.size) {
        if (has_escapes && bytes_skip(&rest, "\\n"))
            buffer_add_byte(&text, '\n');
        else if (has_escapes && bytes_skip(&rest, "\\r"))
            buffer_add_byte(&text, '\r');
        else
            buffer_add(&text, bytes_take(&rest, 1));
    }

    json_t *string = tree_string(bytes_of(buffer_string(&text)));

    buffer_free(&text);
    return string;
}

static void take_line(json_t *variables, struct bytes line)
{
    bytes_skip(&line, "export ");

    struct bytes rest = line;
    struct bytes written = cut_outside_quotes(&rest, "=:");
    struct bytes name = bytes_trim(written);

    if (name.size && written.size < line.size && *name.data != '#')
        json_object_setn_new(variables, name.data, name.size,
                             unquote(bytes_trim(cut_outside_quotes(&rest, "#"))));
}

/* A new object of names and values, or NULL with `error` set. */
static json_t *env_file_read(const char *path, struct error *error)
{
    struct buffer text = {0};
    json_t *variables = file_read(path, ENV_FILE_SIZE_LIMIT, &text, error) ? json_object() : NULL;
    struct bytes rest = buffer_bytes(&text);

    bytes_skip(&rest, "\xEF\xBB\xBF");
    while (variables && rest.size)
        take_line(variables, bytes_trim(bytes_cut(&rest, '\n')));

    buffer_free(&text);
    return variables;
}

/* The entry */

/* What different clients call the same thing. */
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
    const struct config_file *file;
    const struct document *document;
    const char *workspace; /* where its client starts it, or NULL */
    json_t *fields;
    struct error *error;
};

/* VS Code lists its inputs beside the servers. */
static bool is_password_input(const struct server_entry *entry, const char *name)
{
    const json_t *root = document_root(entry->document);
    const json_t *section = json_object_get(root, "mcp") ? json_object_get(root, "mcp") : root;

    TREE_EACH (input, json_object_get(section, "inputs")) {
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
        return entry->workspace ? entry->workspace : entry->file->folder;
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

/*
 * Moves `rest` past its next reference, and the text before that to `out`. Absent after
 * the last.
 */
static struct bytes take_reference(const struct config_file *file, struct bytes *rest,
                                   struct buffer *out)
{
    while (rest->size) {
        struct bytes after = bytes_from(*rest, 1);
        struct bytes name = looks_take_word(after, "_");

        if (file->references != REFERENCES_NONE && bytes_starts(*rest, "${") &&
            bytes_contains(*rest, "}")) {
            *rest = bytes_from(after, 1);
            return bytes_cut(rest, '}');
        }
        if (file->references == REFERENCES_BARE && bytes_starts(*rest, "$") && name.size &&
            !is_digit(*name.data)) {
            *rest = bytes_from(after, name.size);
            return name;
        }

        buffer_add_byte(out, *rest->data);
        *rest = after;
    }
    return BYTES_ABSENT;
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

    for (struct bytes reference; (reference = take_reference(entry->file, &rest, &out)).data;) {
        const char *filled = value_of(entry, reference);

        if (!filled)
            document_fail(entry->document, entry->fields, key, entry->error,
                          "${%.*s} has no value; give it one with --env or --secret",
                          BYTES_PRINTF(reference));
        buffer_add_string(&out, filled);
    }

    return arena_adopt(&entry->plan->arena, &out).data;
}

/* NULL if the entry lacks it. */
static const char *expand_field(struct server_entry *entry, const char *key)
{
    const json_t *value = json_object_get(entry->fields, key);

    return value && !json_is_null(value) ? expand(entry, key, value) : NULL;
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

/* A path in an entry starts from the workspace, or with a tilde from the home. May be NULL. */
static const char *expand_path(struct server_entry *entry, const char *key)
{
    struct plan *plan = entry->plan;
    struct bytes path = bytes_of(expand_field(entry, key));

    if (!path.data)
        return NULL;
    if (plan->home && (bytes_is(path, "~") || bytes_starts(path, "~/")))
        return arena_printf(&plan->arena, "%s%s", plan->home, path.data + 1).data;

    return program_path(&plan->arena, entry->workspace ? entry->workspace : plan->origin,
                        path.data);
}

/* What the user gave, and what was set before, stays. */
static void offer_variable(struct server_entry *entry, const char *name, const char *value)
{
    struct plan *plan = entry->plan;

    if (!json_object_get(plan->variables, name))
        plan_set_variable(plan, arena_printf(&plan->arena, "%s=%s", name, value).data, false,
                          entry->error);
}

static void apply_env_file(struct server_entry *entry)
{
    const char *path = expand_path(entry, "envFile");
    json_t *variables = path ? env_file_read(path, entry->error) : NULL;

    TREE_EACH_MEMBER (name, value, variables)
        offer_variable(entry, name, json_string_value(value));
    json_decref(variables);
}

static void apply_command(struct server_entry *entry)
{
    struct plan *plan = entry->plan;

    words_add(&plan->command, expand_field(entry, "command"));
    TREE_EACH (value, json_object_get(entry->fields, "args"))
        words_add(&plan->command, expand(entry, "args", value));
    unwrap(&plan->command);

    TREE_EACH_MEMBER (name, value, json_object_get(entry->fields, "env")) {
        if (!json_is_null(value) && !json_object_get(plan->variables, name))
            offer_variable(entry, name, expand(entry, "env", value));
    }
    apply_env_file(entry);

    const char *directory = expand_path(entry, "cwd");

    plan->project = directory ? directory : entry->workspace;
}

static void apply_address(struct server_entry *entry)
{
    struct plan *plan = entry->plan;

    for (size_t index = 0; index < COUNT_OF(address_keys) && !plan->url; index++)
        plan->url = expand_field(entry, address_keys[index]);
    if (!plan->url)
        document_fail(entry->document, entry->fields, NULL, entry->error,
                      "this server has neither \"command\" nor \"url\"");

    TREE_EACH_MEMBER (name, value, json_object_get(entry->fields, "headers"))
        words_add(&plan->headers,
                  arena_printf(&plan->arena, "%s: %s", name, expand(entry, "headers", value)).data);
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
}

/* The file says which of the user's values are secret, whatever they are called. */
static void hide_marked(struct server_entry *entry)
{
    TREE_EACH (name, json_object_get(entry->fields, CONFIG_SECRETS)) {
        if (json_object_get(entry->plan->variables, json_string_value(name)))
            plan_hide_variable(entry->plan, json_string_value(name));
    }
}

bool plan_apply_config(struct plan *plan, struct error *error)
{
    const struct capture_options *options = plan->options;
    const char *project =
        options->project ? program_real_path(&plan->arena, options->project) : NULL;
    struct config_file file = {
        .arena = &plan->arena,
        .directory = project ? project : plan->origin,
        .home = plan->home,
        .given = plan->variables,
        .wanted = options->server,
    };
    json_t *fields =
        config_file_open(&file, options->config, error) ? config_file_choose(&file, error) : NULL;
    struct server_entry entry = {plan,   &file, file.document, config_file_workspace(&file, fields),
                                 fields, error};

    check_entry(&entry);
    hide_marked(&entry);
    if (json_object_get(fields, "command"))
        apply_command(&entry);
    if (fields && (!json_object_get(fields, "command") || json_object_get(fields, CONFIG_LISTENS)))
        apply_address(&entry);

    config_file_close(&file);
    return !error_is_set(error);
}
