#include "capture/sandbox/package.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/table.h"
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

struct bytes package_installed_around(const char *path)
{
    struct bytes rest = BYTES_ABSENT;

    for (const char *next = path; (next = strstr(next, MODULES)); next++)
        rest = bytes_of(next + strlen(MODULES));
    if (bytes_starts(rest, "@"))
        bytes_cut(&rest, '/');
    bytes_cut(&rest, '/');

    return rest.size ? bytes_between(path, rest.data - 1) : BYTES_ABSENT;
}

bool package_read_label(struct bytes folder, struct bytes *name, struct bytes *version)
{
    *version = bytes_head(folder, folder.size - strlen(".dist-info"));
    *name = bytes_cut(version, '-');
    return bytes_ends(folder, ".dist-info");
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
    struct buffer room = {0};
    struct bytes text = arena_copy(arena, program_read(path, MANIFEST_LIMIT, &room));

    buffer_free(&room);
    return text;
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
    TREE_EACH_MEMBER (key, inner, value) {
        if (lists_script(inner, stem))
            return true;
    }
    TREE_EACH (inner, value) {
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
    /* That is what Node runs of a package that names nothing. */
    bool is_default = json_object_get(root, "name") && !json_object_get(root, "main") &&
                      bytes_is(script, "index.js");
    bool is_listed = is_default || lists_script(entries, stem_of(script));

    json_decref(entries);
    json_decref(root);
    return is_listed;
}

bool package_is_same_name(struct bytes left, struct bytes right)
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
                ? package_is_same_name(value, top)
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
    struct words sources = {0};

    EACH_STRING (file, layout_matches(arena, site_packages, "{*.pth,*.egg-link,_*editable*.py}")) {
        char separator = bytes_ends(bytes_of(file), ".py") ? '\'' : '\n';

        for (struct bytes rest = read_small(arena, file); rest.size;) {
            struct bytes path = bytes_trim(bytes_cut(&rest, separator));
            const char *real = bytes_starts(path, "/")
                                   ? program_real_path(arena, arena_copy(arena, path).data)
                                   : NULL;

            if (real && file_is_directory(real))
                words_add(&sources, real);
        }
    }

    return sources;
}

/* Follows a script's imports by their text. What is imported in another way needs --bind. */

enum {
    SOURCE_LIMIT = 16 << 20,
    FILE_LIMIT = 1000,
    KEYWORD_REACH = 32,
};

/* What a relative import may leave out. TypeScript names a .ts file by its .js. */
static const char *const endings[] = {
    "", ".js", ".mjs", ".cjs", ".ts", ".mts", ".json", ".rb", "/index.js", "/index.ts",
};

struct import_search {
    struct arena *arena;
    const char *root; /* the script's directory, where Python looks first */
    const char *boundary;
    struct words found;
    struct words unread;
    struct table seen;
};

/* A link could lead to any file of the user's. */
static bool is_new(struct import_search *search, const char *path)
{
    if (search->seen.count == FILE_LIMIT || table_find(&search->seen, bytes_of(path)) ||
        !program_is_within(path, search->boundary) ||
        !bytes_is(bytes_of(program_real_path(search->arena, path)), path))
        return false;

    table_put(&search->seen, bytes_of(path));
    return true;
}

static void add_file(struct import_search *search, const char *path)
{
    if (!file_is_regular(path) || !is_new(search, path))
        return;

    words_add(&search->found, path);
    words_add(&search->unread, path);
}

/* Python */

static void add_package(struct import_search *search, const char *directory)
{
    if (!is_new(search, directory))
        return;

    words_add(&search->found, directory);
    EACH_STRING (module, layout_matches(search->arena, directory, "{*,*/*,*/*/*}.py")) {
        if (is_new(search, module))
            words_add(&search->unread, module);
    }
}

/* A directory with no __init__.py may be anything, so only the modules that are named come. */
static void add_module(struct import_search *search, struct bytes dotted)
{
    for (const char *path = search->root; dotted.size && *dotted.data != '.';) {
        struct bytes name = bytes_cut(&dotted, '.');

        path = arena_printf(search->arena, "%s/%.*s", path, BYTES_PRINTF(name)).data;
        add_file(search, arena_printf(search->arena, "%s.py", path).data);
        if (file_is_regular(program_path(search->arena, path, "__init__.py"))) {
            add_package(search, path);
            return;
        }
    }
}

static void read_python(struct import_search *search, struct bytes text)
{
    while (text.size) {
        struct bytes line = bytes_trim(bytes_cut(&text, '\n'));
        struct bytes parent = bytes_skip(&line, "from ") ? bytes_cut(&line, ' ') : BYTES("");

        if (!bytes_skip(&line, "import "))
            continue;

        add_module(search, parent);
        while (line.size) {
            struct bytes name = bytes_cut(&line, ',');

            looks_skip_any(&name, " (");
            add_module(search, arena_printf(search->arena, "%.*s%s%.*s", BYTES_PRINTF(parent),
                                            parent.size ? "." : "",
                                            BYTES_PRINTF(looks_take_word(name, "_."))));
        }
    }
}

/* Other languages */

static void add_relative(struct import_search *search, const char *directory, struct bytes name)
{
    struct arena *arena = search->arena;
    const char *path = program_path(arena, directory, arena_copy(arena, name).data);

    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        const char *whole = arena_printf(arena, "%s%s", path, endings[index]).data;

        if (program_is_script(whole) || bytes_ends(bytes_of(whole), ".json"))
            add_file(search, whole);
    }

    if (bytes_ends(name, ".js"))
        add_file(search,
                 arena_printf(arena, "%.*sts", (int)(strlen(path) - strlen("js")), path).data);
}

static bool follows_keyword(struct bytes text, const char *quote)
{
    struct bytes before = looks_line_before(text, quote, KEYWORD_REACH);

    while (before.size && is_one_of(bytes_end(before)[-1], " \t("))
        before.size--;

    return looks_listed(looks_last_word(before, "_"),
                        " from import include require require_once require_relative source ");
}

static void read_other(struct import_search *search, const char *path, struct bytes text)
{
    const char *directory = program_parent(search->arena, path);

    for (const char *quote = text.data; quote < bytes_end(text); quote++) {
        struct bytes rest = bytes_between(quote + 1, bytes_end(text));

        if (is_one_of(*quote, "\"'") && follows_keyword(text, quote) &&
            (bytes_starts(rest, ".") || bytes_ends(bytes_of(path), ".rb")))
            add_relative(search, directory, looks_take_word(bytes_head(rest, PATH_MAX), "_-./@ "));
    }
}

struct words package_imports(struct arena *arena, const char *script, const char *boundary)
{
    struct import_search search = {arena, program_parent(arena, script), .boundary = boundary};
    struct buffer text = {0};

    add_file(&search, script);
    while (search.unread.count) {
        const char *path = search.unread.items[--search.unread.count];
        struct bytes source = program_read(path, SOURCE_LIMIT, &text);
        struct bytes rest = source;

        if (bytes_ends(bytes_of(path), ".py") ||
            (bytes_starts(source, "#!") && bytes_contains(bytes_cut(&rest, '\n'), "python")))
            read_python(&search, source);
        else
            read_other(&search, path, source);
    }

    buffer_free(&text);
    free(search.unread.items);
    table_free(&search.seen, NULL);
    return search.found;
}
