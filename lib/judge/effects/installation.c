#include "judge/effects/installation.h"

#include <ctype.h>

#include "base/path.h"

enum {
    PATTERN_LIMIT = 2048,
    PATH_SIZE_LIMIT = 1024,
    NAME_LIMIT = 256,
    DEPTH_LIMIT = 32,
    SHORTEST_WORD = 3,
};

const char *const zone_names[] = {"server", "dependencies", "modules", NULL};

void installation_free(struct installation *installation)
{
    glob_set_free(&installation->zones);
    table_free(&installation->patterns, NULL);
    table_free(&installation->names, NULL);
    buffer_free(&installation->declared);
    buffer_free(&installation->text);
}

unsigned installation_zones(struct installation *installation, struct bytes path)
{
    struct glob_matches *matches = &installation->context->matches;
    unsigned zones = 0;

    matches->count = 0;
    glob_set_match(&installation->zones, path, matches);

    for (size_t index = 0; index < matches->count; index++)
        zones |= (unsigned)(uintptr_t)matches->items[index];
    return zones;
}

/* `below` is a pattern to follow the directory. */
static void add(struct installation *installation, struct bytes directory, const char *below,
                enum zone zone)
{
    struct buffer *pattern = &installation->text;

    if (!directory.size || directory.size > PATH_SIZE_LIMIT ||
        installation->patterns.count >= PATTERN_LIMIT)
        return;

    buffer_clear(pattern);
    glob_escape(pattern, bytes_is(directory, "/") && below[0] ? BYTES("") : directory);
    buffer_add_string(pattern, below);

    struct table_entry *entry = table_put(&installation->patterns, buffer_bytes(pattern));

    if (!((uintptr_t)entry->value & zone))
        glob_set_add(&installation->zones, entry->key, (void *)(uintptr_t)zone);
    entry->value = (void *)((uintptr_t)entry->value | zone);
}

void installation_add_above(struct installation *installation, struct bytes path)
{
    for (int depth = 0; depth < DEPTH_LIMIT && path.size; depth++) {
        add(installation, path, "", ZONE_ABOVE);
        add(installation, path, "/node_modules/**", ZONE_DEPENDENCIES);
        add(installation, path, "/.venv/**", ZONE_DEPENDENCIES);
        path = path.size > 1 ? path_parent(path) : BYTES("");
    }
}

void installation_add_prefix(struct installation *installation, struct bytes directory)
{
    const struct policy *policy = installation->context->policy;

    if (context_is_shared(installation->context, directory) ||
        bytes_equal(directory, context_get(installation->context, DIRECTORY_PROJECT)))
        return;

    for (size_t index = 0; index < policy->installation_parts.count; index++)
        add(installation, directory, policy->installation_parts.items[index], ZONE_DEPENDENCIES);
    installation_add_above(installation, directory);
}

void installation_add_modules(struct installation *installation, struct bytes directory)
{
    /* A script in the home does not make code of every .py file under it. */
    bool shared = context_is_shared(installation->context, directory);

    add(installation, directory, "", ZONE_MODULES);
    add(installation, directory, shared ? "/*" : "/**", ZONE_MODULES);
    installation_add_above(installation, directory);
}

/* Takes the next word that is no filler. Empty at the end. */
static struct bytes take_word(struct context *context, struct bytes *rest)
{
    struct bytes word = bytes_take_word(rest);

    while (word.size && context_has_word(context, WORDS_FILLER, word))
        word = bytes_take_word(rest);

    return word;
}

/* "@acme/Notes-MCP-server" becomes "acmenotes". */
static struct bytes plain_name(struct installation *installation, struct bytes text)
{
    struct bytes word;

    buffer_clear(&installation->text);
    while ((word = take_word(installation->context, &text)).size)
        buffer_add_lower_case(&installation->text, word);

    return buffer_bytes(&installation->text);
}

/* A whole name has a value in the table, and a word of one has none. */
static void add_name(struct installation *installation, struct bytes text)
{
    struct bytes word;

    if (installation->names.count >= NAME_LIMIT || text.size > NAME_LIMIT ||
        plain_name(installation, text).size < SHORTEST_WORD)
        return;

    table_put(&installation->names, buffer_bytes(&installation->text))->value = installation;
    while ((word = take_word(installation->context, &text)).size) {
        if (word.size >= SHORTEST_WORD)
            table_put(&installation->names, plain_name(installation, word));
    }
}

bool installation_is_name(struct installation *installation, struct bytes text, struct bytes other)
{
    struct bytes name = plain_name(installation, text);

    for (int round = 0; round < 2 && name.size; round++) {
        if (table_get(&installation->names, name) || bytes_equal(name, other))
            return true;

        /* ".curlrc" is curl's. */
        name.size = bytes_ends(name, "rc") ? name.size - 2 : 0;
    }
    return false;
}

bool installation_shares_word(struct installation *installation, struct bytes text)
{
    struct bytes word;

    while ((word = take_word(installation->context, &text)).size) {
        if (table_find(&installation->names, plain_name(installation, word)))
            return true;
    }

    return false;
}

void installation_declare(struct installation *installation, struct bytes name)
{
    if (name.size && name.size <= NAME_LIMIT)
        buffer_set(&installation->declared, plain_name(installation, name));
}

bool installation_shares_declared_word(struct installation *installation, struct bytes text)
{
    struct bytes word;

    while ((word = take_word(installation->context, &text)).size) {
        if (word.size >= SHORTEST_WORD &&
            bytes_find(buffer_bytes(&installation->declared), plain_name(installation, word)))
            return true;
    }

    return false;
}

void installation_add_server(struct installation *installation, struct bytes directory)
{
    struct context *context = installation->context;

    if (context_is_shared(context, directory)) {
        installation_add_modules(installation, directory);
    } else if (bytes_equal(directory, context_get(context, DIRECTORY_PROJECT))) {
        installation_add_modules(installation, directory);
        add_name(installation, path_name(directory));
    } else {
        add(installation, directory, "/**", ZONE_SERVER);
        installation_add_above(installation, directory);
        if (!bytes_is(path_name(directory), "node_modules"))
            add_name(installation, path_name(directory));
    }
}

/* "/opt/notes" for "/opt/notes/dist/index.js", and the outermost node_modules for a package. */
static struct bytes directory_of_program(struct context *context, struct bytes path)
{
    const char *packages = bytes_find(path, BYTES("/node_modules/"));
    struct bytes directory = path_parent(path);

    if (packages)
        return bytes_between(path.data, packages + strlen("/node_modules"));

    while (context_has_word(context, WORDS_BUILD_DIRECTORIES, path_name(directory)) &&
           !context_is_shared(context, path_parent(directory)))
        directory = path_parent(directory);

    return directory;
}

static void add_package_name(struct installation *installation, struct bytes path)
{
    for (struct bytes rest = path; rest.size;) {
        if (!bytes_is(bytes_cut(&rest, '/'), "node_modules"))
            continue;

        if (bytes_starts(rest, "@"))
            bytes_cut(&rest, '/');
        if (!bytes_starts(rest, "."))
            add_name(installation, bytes_cut(&rest, '/'));
    }
}

void installation_add_program(struct installation *installation, struct bytes path, bool is_server)
{
    struct context *context = installation->context;
    struct bytes parent = path_parent(path);

    if (path.size > PATH_SIZE_LIMIT)
        return;

    /* For `python -m notes`, the program is the module's name. */
    if (is_server) {
        add_name(installation, path_name(path));
        add_package_name(installation, path);
    }
    if (!parent.size)
        return;

    struct bytes directory = directory_of_program(context, path);

    add(installation, path, "", is_server ? ZONE_SERVER : ZONE_DEPENDENCIES);
    installation_add_above(installation, parent);

    if (is_server) {
        installation_add_server(installation, directory);
        if (!context_is_shared(context, directory))
            context_assume(context, DIRECTORY_SERVER, directory);
    } else if (bytes_is(path_name(parent), "bin") || bytes_is(path_name(parent), "shims")) {
        installation_add_prefix(installation, path_parent(parent));
    }
}
