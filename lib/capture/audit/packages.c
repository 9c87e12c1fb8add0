#include "capture/audit/packages.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "json/tree.h"

#define NODE_MODULES "/node_modules/"

static const char *const python_libraries[] = {"/site-packages/", "/dist-packages/"};

static const char *locate(const struct packages *packages, struct bytes directory, const char *name)
{
    struct bytes path = arena_printf(packages->arena, "%.*s/%s", BYTES_PRINTF(directory), name);

    return packages->locator.locate(packages->locator.owner, path.data);
}

/* Leaves `text` empty if there is no such file. */
static void load(const struct packages *packages, struct bytes directory, const char *name,
                 struct buffer *text)
{
    const char *path = locate(packages, directory, name);
    struct error unreadable = {0};

    buffer_clear(text);
    if (path && file_is_regular(path))
        file_read(path, WIRE_SIZE_LIMIT, text, &unreadable);
}

static json_t *load_json(const struct packages *packages, struct bytes directory, const char *name)
{
    struct buffer text = {0};

    load(packages, directory, name, &text);

    json_t *value = tree_parse(buffer_bytes(&text));

    buffer_free(&text);
    return value;
}

/* npm keeps a lock of what it installed in the outermost node_modules. */
static struct bytes find_integrity(struct packages *packages, struct bytes root)
{
    const char *modules = strstr(root.data, NODE_MODULES);

    if (!modules)
        return BYTES_ABSENT;

    struct bytes top = arena_copy(packages->arena, bytes_between(root.data, modules));

    if (!packages->locks)
        packages->locks = json_object();
    if (!json_object_get(packages->locks, top.data))
        json_object_set_new_nocheck(
            packages->locks, top.data,
            json_pack("[o?]", load_json(packages, top, "node_modules/.package-lock.json")));

    const json_t *lock = json_array_get(json_object_get(packages->locks, top.data), 0);

    return tree_get_text(json_object_get(json_object_get(lock, "packages"), modules + 1),
                         "integrity");
}

const struct package *packages_at(struct packages *packages, struct bytes root)
{
    struct table_entry *entry = table_put(&packages->by_root, root);

    if (entry->value)
        return entry->value;

    struct package *package = entry->value = arena_new(packages->arena, sizeof *package);
    json_t *described = load_json(packages, root, "package.json");

    *package = (struct package){
        entry->key,
        arena_copy(packages->arena, tree_get_text(described, "name")),
        arena_copy(packages->arena, tree_get_text(described, "version")),
        find_integrity(packages, entry->key),
    };
    json_decref(described);
    return package;
}

static const struct package *find_node_owner(struct packages *packages, struct bytes path)
{
    const char *last = NULL;

    for (const char *found = path.data; (found = strstr(found, NODE_MODULES)); found++)
        last = found + strlen(NODE_MODULES);

    const char *end = last && *last != '.' ? strchr(last, '/') : NULL;

    if (end && *last == '@')
        end = strchr(end + 1, '/');

    return end ? packages_at(packages, bytes_between(path.data, end)) : NULL;
}

/* NAME-VERSION.dist-info/RECORD has a line for each file, which begins with its path. */
static void read_distribution(struct packages *packages, struct bytes library, struct bytes folder)
{
    struct package *package = arena_new(packages->arena, sizeof *package);
    struct bytes label = bytes_head(folder, folder.size - strlen(".dist-info"));
    struct buffer record = {0};
    struct buffer path = {0};

    package->root = library;
    package->name = bytes_cut(&label, '-');
    package->version = label;

    load(packages, library, arena_printf(packages->arena, "%s/RECORD", folder.data).data, &record);

    for (struct bytes rest = buffer_bytes(&record); rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');

        buffer_clear(&path);
        path_resolve(&path, library, bytes_cut(&line, ','));
        table_put(&packages->by_file, buffer_bytes(&path))->value = package;
    }
    buffer_free(&record);
    buffer_free(&path);
}

static void read_library(struct packages *packages, struct bytes library)
{
    if (table_find(&packages->by_file, library))
        return;

    const char *directory = locate(packages, library, ".");
    struct words names = {0};
    struct error unreadable = {0};

    library = table_put(&packages->by_file, library)->key;
    if (directory)
        file_list(directory, packages->arena, &names, &unreadable);

    for (size_t index = 0; index < names.count; index++) {
        if (bytes_ends(bytes_of(names.items[index]), ".dist-info"))
            read_distribution(packages, library, bytes_of(names.items[index]));
    }
    free(names.items);
}

const struct package *packages_owner(struct packages *packages, struct bytes path)
{
    for (size_t index = 0; index < COUNT_OF(python_libraries); index++) {
        const char *found = strstr(path.data, python_libraries[index]);

        if (found)
            read_library(packages,
                         bytes_between(path.data, found + strlen(python_libraries[index]) - 1));
    }

    const struct package *package = table_get(&packages->by_file, path);

    return package ? package : find_node_owner(packages, path);
}

void packages_free(struct packages *packages)
{
    table_free(&packages->by_root, NULL);
    table_free(&packages->by_file, NULL);
    json_decref(packages->locks);
}
