/*
 * A server's author wrote this file, so it gets only what the user gives, never their
 * environment.
 */
#include "base/buffer.h"

#include "capture/config/config_file.h"
#include <stdlib.h>

#define REMOTE "remote"

enum {
    VALUE_LIMIT = 64 << 10,
};

static const struct {
    const char *registry;
    const char *launcher;
    const char *version_mark;
} launchers[] = {
    {"npm", "npx", "@"},
    {"pypi", "uvx", "=="},
};

struct registry_reader {
    const struct document *document;
    const json_t *given;
    json_t *known; /* the values of arguments and variables so far, by name, for a URL */
    json_t *secrets;
    struct error *error;
};

static json_t *value_of(struct registry_reader *reader, const char *name, const json_t *input);

/* `text` with a value for each {NAME} that is among `variables` or already known. */
static json_t *fill(struct registry_reader *reader, struct bytes text, const json_t *variables)
{
    struct buffer filled = {0};

    /* Values can be made of other values, and so double at each step. */
    while (text.size && filled.size < VALUE_LIMIT) {
        buffer_add(&filled, bytes_cut(&text, '{'));
        if (!text.size)
            break;

        struct bytes rest = text;
        char *name = bytes_duplicate(bytes_cut(&rest, '}'));
        json_t *value = json_incref(json_object_get(reader->known, name));

        if (!value && json_object_get(variables, name))
            value = value_of(reader, name, json_object_get(variables, name));

        buffer_add(&filled, value ? tree_text(value) : BYTES("{"));
        text = value ? rest : text;
        json_decref(value);
        free(name);
    }

    json_t *string = tree_string(bytes_of(buffer_string(&filled)));

    buffer_free(&filled);
    return string;
}

/* A new string, or NULL for an input that is left out. */
static json_t *value_of(struct registry_reader *reader, const char *name, const json_t *input)
{
    struct bytes fixed = tree_get_text(input, "value");
    json_t *value = fixed.data ? fill(reader, fixed, json_object_get(input, "variables"))
                               : json_incref(json_object_get(reader->given, name));

    if (!value && json_is_string(json_object_get(input, "default")))
        value = json_incref(json_object_get(input, "default"));

    if (json_is_true(json_object_get(input, "isSecret")))
        json_array_append_new(reader->secrets, json_string(name));
    if (!value && json_is_true(json_object_get(input, "isRequired")))
        document_fail(reader->document, input, NULL, reader->error,
                      "%s has no value; give it one with --env or --secret", name);

    json_object_set(reader->known, name, value);
    return value;
}

static const char *name_of(const json_t *input)
{
    const char *name = tree_get_text(input, "name").data;
    const char *hint = tree_get_text(input, "valueHint").data;

    return name ? name + strspn(name, "-") : hint ? hint : "an argument";
}

static void add_arguments(struct registry_reader *reader, json_t *words, const json_t *arguments)
{
    TREE_EACH (argument, arguments) {
        json_t *value = value_of(reader, name_of(argument), argument);
        json_t *flag = json_object_get(argument, "name");

        if (value && bytes_is(tree_get_text(argument, "type"), "named"))
            json_array_append(words, flag);
        if (json_string_length(value))
            json_array_append(words, value);
        json_decref(value);
    }
}

static json_t *pairs_of(struct registry_reader *reader, const json_t *inputs)
{
    json_t *pairs = json_object();

    TREE_EACH (input, inputs)
        json_object_set_new(pairs, name_of(input), value_of(reader, name_of(input), input));
    return pairs;
}

static void add_address(struct registry_reader *reader, json_t *entry, const json_t *transport)
{
    json_object_set_new(entry, "headers", pairs_of(reader, json_object_get(transport, "headers")));
    json_object_set_new(
        entry, "url",
        fill(reader, tree_get_text(transport, "url"), json_object_get(transport, "variables")));
}

static json_t *package_entry(struct registry_reader *reader, const json_t *package, size_t row)
{
    const json_t *transport = json_object_get(package, "transport");
    const char *version = tree_get_text(package, "version").data;
    json_t *words = json_array();
    json_t *entry = json_pack("{ss so}", "command", launchers[row].launcher, "args", words);

    add_arguments(reader, words, json_object_get(package, "runtimeArguments"));
    json_array_append_new(words, json_sprintf("%s%s%s", tree_get_text(package, "identifier").data,
                                              version ? launchers[row].version_mark : "",
                                              version ? version : ""));
    add_arguments(reader, words, json_object_get(package, "packageArguments"));
    json_object_set_new(entry, "env",
                        pairs_of(reader, json_object_get(package, "environmentVariables")));

    if (json_object_get(transport, "url")) {
        add_address(reader, entry, transport);
        json_object_set_new(entry, CONFIG_LISTENS, json_true());
    }
    return entry;
}

/* A package comes before a remote, since only what runs here can be watched. NULL if none fits. */
static json_t *first_entry(struct registry_reader *reader, const json_t *server, const char *wanted)
{
    TREE_EACH (way, json_object_get(server, "packages")) {
        for (size_t row = 0; row < COUNT_OF(launchers); row++) {
            if (bytes_is(tree_get_text(way, "registryType"), launchers[row].registry) &&
                tree_get_text(way, "identifier").size &&
                (!wanted || strcmp(wanted, launchers[row].registry) == 0))
                return package_entry(reader, way, row);
        }
    }

    TREE_EACH (way, json_object_get(server, "remotes")) {
        if (bytes_is(tree_get_text(way, "type"), "streamable-http") &&
            (!wanted || strcmp(wanted, REMOTE) == 0)) {
            json_t *entry = json_object();

            add_address(reader, entry, way);
            return entry;
        }
    }
    return NULL;
}

bool entries_from_registry(const struct document *document, const json_t *given, const char *wanted,
                           json_t *servers, struct error *error)
{
    /* The registry's API wraps the file. */
    const json_t *root = document_root(document);
    const json_t *server = json_object_get(root, "server") ? json_object_get(root, "server") : root;
    const char *name = tree_get_text(server, "name").data;

    if (!name || !(json_object_get(server, "packages") || json_object_get(server, "remotes")))
        return false;

    struct registry_reader reader = {document, given, json_object(), json_array(), error};
    json_t *entry =
        first_entry(&reader, server, wanted && strcmp(wanted, name) != 0 ? wanted : NULL);

    if (!entry)
        document_fail(document, server, "packages", error,
                      "this needs a package from npm or PyPI, or a remote with Streamable HTTP; "
                      "--server picks one as npm, pypi or " REMOTE);

    json_object_set(entry, CONFIG_SECRETS, reader.secrets);
    json_object_set_new(servers, wanted ? wanted : name, entry);
    json_decref(reader.known);
    json_decref(reader.secrets);
    return true;
}
