#include "capture/sandbox/package.h"

#include "base/file.h"
#include "base/path.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"
#include "redact/looks.h"
#include "json/tree.h"

#define MANIFESTS                                                                                  \
    "{package.json,deno.json,pyproject.toml,setup.py,setup.cfg,requirements.txt,Gemfile}"
#define MODULES "/node_modules/"

enum {
    /* A manifest that is further above a script than in src/server/main.py is another project's. */
    PACKAGE_DEPTH = 3,
    MANIFEST_LIMIT = 1 << 20,
};

/* A manifest names the built file, and people also run its source. */
static const char *const build_directories[] = {"bin", "build", "dist", "lib", "out", "src", NULL};

const char *package_modules_around(struct arena *arena, const char *script)
{
    const char *first = strstr(script, MODULES);

    return first ? arena_copy(arena, bytes_between(script, first + strlen(MODULES) - 1)).data
                 : NULL;
}

const char *package_installed_around(struct arena *arena, const char *script)
{
    struct bytes rest = BYTES_ABSENT;

    for (const char *next = script; (next = strstr(next, MODULES)); next++)
        rest = bytes_of(next + strlen(MODULES));
    if (bytes_starts(rest, "@"))
        bytes_cut(&rest, '/');
    bytes_cut(&rest, '/');

    return rest.size ? arena_copy(arena, bytes_between(script, rest.data - 1)).data : NULL;
}

const char *package_near(struct arena *arena, const char *script, const char *home)
{
    const char *directory = script;

    for (int level = 0; level < PACKAGE_DEPTH; level++) {
        directory = program_parent(arena, directory);
        if (layout_holds_home(directory, home) || strcmp(directory, "/tmp") == 0)
            break;
        if (layout_has(arena, directory, MANIFESTS))
            return directory;
    }

    return NULL;
}

/* Empty if it cannot be read. */
static struct bytes read_small(struct arena *arena, const char *path)
{
    struct buffer text = {0};
    struct error absent = {0};
    bool is_read = file_is_regular(path) && file_read(path, MANIFEST_LIMIT, &text, &absent);
    struct bytes copy = arena_copy(arena, is_read ? buffer_bytes(&text) : BYTES(""));

    buffer_free(&text);
    bytes_skip(&copy, "\xEF\xBB\xBF");
    return copy;
}

/* "./dist/cli/index.js" gives "cli/index". */
static struct bytes stem_of(struct bytes path)
{
    struct bytes extension = path_extension(path);

    bytes_skip(&path, "./");
    path.size -= extension.data && extension.size < path.size ? extension.size + 1 : 0;
    for (struct bytes rest = path;
         bytes_among(bytes_cut(&rest, '/'), build_directories) && rest.size;)
        path = rest;

    return path;
}

/* `value` is a path, a command, or an object or list of them. */
static bool lists_script(const json_t *value, struct bytes stem)
{
    const char *key;
    json_t *inner;
    size_t index;

    json_object_foreach ((json_t *)value, key, inner) {
        if (lists_script(inner, stem))
            return true;
    }
    json_array_foreach (value, index, inner) {
        if (lists_script(inner, stem))
            return true;
    }
    for (struct bytes words = tree_text(value); words.size;) {
        if (bytes_equal(stem_of(bytes_cut(&words, ' ')), stem))
            return true;
    }

    return false;
}

static bool is_node_program(struct bytes manifest, struct bytes script)
{
    json_t *root = tree_parse(manifest);
    json_t *entries =
        json_pack("[O? O? O? O? O?]", json_object_get(root, "bin"), json_object_get(root, "main"),
                  json_object_get(root, "module"), json_object_get(root, "exports"),
                  json_object_get(json_object_get(root, "scripts"), "start"));
    bool is_listed = lists_script(entries, stem_of(script));

    json_decref(entries);
    json_decref(root);
    return is_listed;
}

/* As Python compares the names of packages. */
static bool is_same_name(struct bytes left, struct bytes right)
{
    for (size_t index = 0; index < left.size && left.size == right.size; index++) {
        if (to_lower(left.data[index]) != to_lower(right.data[index]) &&
            !(is_one_of(left.data[index], "-_.") && is_one_of(right.data[index], "-_.")))
            return false;
    }

    return left.size == right.size;
}

/* `name = "top"`, or an entry point such as `command = "top.cli:main"`. */
static bool is_python_program(struct bytes manifest, struct bytes script)
{
    struct bytes rest = stem_of(script);
    struct bytes top = bytes_cut(&rest, '/');

    while (manifest.size) {
        struct bytes value = bytes_cut(&manifest, '\n');
        struct bytes key = bytes_trim(bytes_cut(&value, '='));

        looks_skip_any(&value, " \t\"'");
        value = looks_take_word(value, "_-.:");
        if (bytes_is(key, "name")
                ? is_same_name(value, top)
                : bytes_contains(value, ":") && bytes_equal(looks_take_word(value, "_"), top))
            return true;
    }

    return false;
}

bool package_names(struct arena *arena, const char *directory, const char *script)
{
    static const struct {
        const char *name;
        bool (*names)(struct bytes manifest, struct bytes script);
    } manifests[] = {
        {"package.json", is_node_program},     {"deno.json", is_node_program},
        {"pyproject.toml", is_python_program}, {"setup.cfg", is_python_program},
        {"setup.py", is_python_program},
    };

    for (size_t index = 0; index < COUNT_OF(manifests); index++) {
        if (manifests[index].names(
                read_small(arena, program_path(arena, directory, manifests[index].name)),
                bytes_of(script + strlen(directory) + 1)))
            return true;
    }

    return false;
}

const char *package_entry_module(struct arena *arena, const char *script)
{
    struct bytes text = read_small(arena, script);

    if (!bytes_contains(text, "sys.exit(") || !bytes_ends(path_parent(bytes_of(script)), "/bin"))
        return NULL;

    while (text.size) {
        struct bytes line = bytes_trim(bytes_cut(&text, '\n'));

        if (bytes_skip(&line, "from ") && !bytes_starts(line, "_"))
            return arena_copy(arena, looks_take_word(line, "_")).data;
    }

    return NULL;
}

/* A .pth or .egg-link has a path on each line. setuptools writes a module with a table of them. */
struct words package_editable_sources(struct arena *arena, const char *site_packages)
{
    struct words files = layout_matches(arena, site_packages, "{*.pth,*.egg-link,_*editable*.py}");
    struct words sources = {0};

    for (size_t index = 0; index < files.count; index++) {
        char separator = bytes_ends(bytes_of(files.items[index]), ".py") ? '\'' : '\n';

        for (struct bytes rest = read_small(arena, files.items[index]); rest.size;) {
            struct bytes path = bytes_trim(bytes_cut(&rest, separator));
            const char *real = bytes_starts(path, "/")
                                   ? program_real_path(arena, arena_copy(arena, path).data)
                                   : NULL;

            if (real && file_is_directory(real))
                words_add(&sources, real);
        }
    }

    free(files.items);
    return sources;
}
