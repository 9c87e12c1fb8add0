/* Which code a run was of: the server's package, its loaded files, and its dependencies. */
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/table.h"
#include "capture/audit/workspace.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/package.h"
#include "step/step.h"
#include "json/tree.h"

/* Which installed package a file belongs to, as npm and Python's installers recorded it. */

/* What is not known is absent. */
struct package {
    struct bytes root; /* its files are named from here */
    struct bytes name;
    struct bytes version;
    struct bytes integrity;
    struct bytes lone_script; /* set if it is only that, with what it imports */
};

/* The runs of an audit start from one state, so each file in it is read once. */
struct packages {
    struct workspace *workspace;
    struct arena arena;
    struct table by_root;
    struct table by_file; /* for each site-packages that has been read */
    struct table locks;   /* npm's, by directory */
    struct table digests; /* by path; NULL for a file that cannot be read */
};

#define NODE_MODULES "/node_modules/"

static const char *const python_libraries[] = {"/site-packages/", "/dist-packages/"};

/* Our path for one that the server sees, or NULL. */
static const char *locate(struct packages *packages, struct bytes directory, const char *name)
{
    return workspace_locate(
        packages->workspace,
        arena_printf(&packages->arena, "%.*s/%s", BYTES_PRINTF(directory), name).data);
}

/* npm keeps a lock of what it installed in the outermost node_modules. */
static struct bytes find_integrity(struct packages *packages, struct bytes root)
{
    const char *modules = strstr(root.data, NODE_MODULES);

    if (!modules)
        return BYTES_ABSENT;

    struct bytes top = bytes_between(root.data, modules);

    if (!table_find(&packages->locks, top))
        table_put(&packages->locks, top)->value =
            program_read_json(locate(packages, top, "node_modules/.package-lock.json"));

    const json_t *lock = table_get(&packages->locks, top);

    return tree_get_text(json_object_get(json_object_get(lock, "packages"), modules + 1),
                         "integrity");
}

/* The package whose own folder this is, with whatever its package.json says. */
static const struct package *packages_at(struct packages *packages, struct bytes root)
{
    struct table_entry *entry = table_put(&packages->by_root, root);

    if (entry->value)
        return entry->value;

    struct package *package = entry->value = arena_new(&packages->arena, sizeof *package);
    json_t *described = program_read_json(locate(packages, root, "package.json"));

    *package = (struct package){
        entry->key,
        arena_copy(&packages->arena, tree_get_text(described, "name")),
        arena_copy(&packages->arena, tree_get_text(described, "version")),
        find_integrity(packages, entry->key),
    };
    json_decref(described);
    return package;
}

static const struct package *find_node_owner(struct packages *packages, struct bytes path)
{
    struct bytes root = package_installed_around(path.data);

    /* What begins with a dot, as .bin does, is npm's own. */
    return root.size && !bytes_starts(path_name(root), ".") ? packages_at(packages, root) : NULL;
}

/* NAME-VERSION.dist-info/RECORD has a line for each file, which begins with its path. */
static void read_distribution(struct packages *packages, struct bytes library, const char *folder)
{
    struct package found = {library};
    struct buffer record = {0};
    struct buffer path = {0};

    if (!package_read_label(bytes_of(folder), &found.name, &found.version))
        return;

    struct package *package = arena_new(&packages->arena, sizeof *package);
    const char *list =
        locate(packages, library, arena_printf(&packages->arena, "%s/RECORD", folder).data);

    *package = found;
    for (struct bytes rest = program_read(list, WIRE_SIZE_LIMIT, &record); rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');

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

    library = table_put(&packages->by_file, library)->key;
    if (directory)
        file_list(directory, &packages->arena, &names, &(struct error){0});

    EACH_WORD (name, &names)
        read_distribution(packages, library, name);
    free(names.items);
}

/* NULL for a file that no installer put there. */
static const struct package *packages_owner(struct packages *packages, struct bytes path)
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

static void free_lock(void *lock)
{
    json_decref(lock);
}

void packages_free(struct packages *packages)
{
    if (!packages)
        return;

    table_free(&packages->by_root, NULL);
    table_free(&packages->by_file, NULL);
    table_free(&packages->locks, free_lock);
    table_free(&packages->digests, NULL);
    arena_free(&packages->arena);
    free(packages);
}

/* The files that a run loaded */

enum {
    LOADED_LIMIT = 100000,
    NAMED_LIMIT = 2000,
};

struct loaded_files {
    struct sink sink;
    struct buffer source;
    struct table seen;
    struct words paths; /* in the order of loading */
};

/* Python's caches hold a time, so a module counts as its source. */
static struct bytes source_of(struct buffer *room, struct bytes path)
{
    struct bytes name = path_name(path);

    if (!bytes_is(path_name(path_parent(path)), "__pycache__"))
        return path;

    name = bytes_cut(&name, '.');
    buffer_clear(room);
    buffer_printf(room, "%.*s/%.*s.py", BYTES_PRINTF(path_parent(path_parent(path))),
                  BYTES_PRINTF(name));
    return buffer_bytes(room);
}

/* A digest would let a short secret be guessed, so no file that may hold one is taken. */
static bool is_loading(const struct effect *effect)
{
    return (effect->op == OP_READ || effect->op == OP_EXEC) && !effect_failed(effect) &&
           effect->class == CLASS_RUNTIME && effect->verdict != VERDICT_REVIEW &&
           !effect->directory && !effect->holds_secret && !effect->sensitive &&
           (!path_is_settings(effect->target) ||
            bytes_is(path_name(effect->target), "package.json"));
}

static void take_step(struct sink *sink, struct step *step)
{
    struct loaded_files *loading = (struct loaded_files *)sink;

    if (step->type != STEP_EFFECT || !is_loading(step_effect(step)) ||
        loading->paths.count == LOADED_LIMIT)
        return;

    struct bytes path = source_of(&loading->source, step_effect(step)->target);

    if (!table_find(&loading->seen, path))
        words_add(&loading->paths, table_put(&loading->seen, path)->key.data);
}

/* A manifest that lies beside it is no evidence, so it has no name. NULL for a compiled program. */
static const struct package *package_of_script(struct packages *packages, struct bytes script)
{
    const char *source = workspace_locate(packages->workspace, script.data);

    if (!source ||
        !(program_is_script(script.data) || layout_interpreter(&packages->arena, source)))
        return NULL;

    struct package *package = arena_new(&packages->arena, sizeof *package);

    *package = (struct package){path_parent(script), .lone_script = script};
    return package;
}

/* The package of the first file that is run as a program, or the server's folder, or its script. */
static const struct package *find_own(struct packages *packages, const struct words *paths,
                                      const struct run *run)
{
    const json_t *program = json_object_get(run->manifest, "program");
    struct bytes folder = tree_get_text(json_object_get(run->manifest, "context"), "server_dir");
    struct bytes installed =
        tree_get_text(json_object_get(json_object_get(run->manifest, "setup"), "package"), "name");
    struct bytes script =
        tree_get_text(program, json_object_get(program, "script") ? "script" : "path");
    const struct package *own = NULL;

    /* This reads every library, so that a script in bin/ is known too. */
    EACH_WORD (file, paths) {
        struct bytes path = bytes_of(file);
        const struct package *owner = packages_owner(packages, path);

        if (!own && owner &&
            (installed.size ? bytes_equal(owner->name, installed)
                            : bytes_ends(path, "/__main__.py")))
            own = owner;
    }

    /* What npm puts in .bin is a link. */
    const char *real = script.size ? program_real_path(&packages->arena, script.data) : NULL;

    script = real ? bytes_of(real) : script;
    if (!own && script.size)
        own = packages_owner(packages, script);
    if (!own && folder.size)
        own = packages_at(packages, folder);
    return own || !script.size ? own : package_of_script(packages, script);
}

static json_t *describe_package(const struct package *package)
{
    return json_pack("{so* so* so*}", "name", tree_string(package->name), "version",
                     tree_string(package->version), "integrity", tree_string(package->integrity));
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* NULL if the file cannot be read. */
static const char *digest_at(struct packages *packages, struct bytes path)
{
    struct table_entry *entry = table_put(&packages->digests, path);
    struct digest digest;

    if (!entry->value && file_digest(workspace_locate(packages->workspace, path.data), &digest))
        entry->value = (void *)arena_copy(&packages->arena, bytes_of(digest.hex)).data;
    return entry->value;
}

/* The whole is hashed as sha256sum would list it. */
static void add_file(json_t *files, struct hasher *whole, struct bytes name, const char *digest)
{
    if (!digest)
        return;

    hasher_add(whole, bytes_of(digest));
    hasher_add(whole, BYTES("  "));
    hasher_add(whole, name);
    hasher_add(whole, BYTES("\n"));
    json_array_append_new(files, json_pack("{so ss}", "path", tree_string(name), "digest", digest));
}

/* For a file under its root that no installer put there. A lone script may lie above a runtime. */
static bool is_own_file(const struct packages *packages, const struct package *own,
                        const char *path)
{
    const struct exposure *exposure = &packages->workspace->exposure;

    if (!own->lone_script.size)
        return table_get(&packages->by_root, own->root);

    EACH_WORD (imported, &exposure->mixed) {
        if (program_is_within(path, imported))
            return true;
    }
    return bytes_is(own->lone_script, path) || program_is_within(path, exposure->project);
}

static json_t *describe_code(struct packages *packages, const struct package *own,
                             const struct words *paths)
{
    json_t *code = describe_package(own);
    json_t *files = json_array();
    json_t *dependencies = json_array();
    struct table named = {0};
    struct hasher whole;

    hasher_begin(&whole);

    EACH_WORD (file, paths) {
        struct bytes path = bytes_of(file);
        const struct package *owner = packages_owner(packages, path);

        if (owner && owner != own && owner->name.size && !table_find(&named, TABLE_KEY(owner))) {
            table_put(&named, TABLE_KEY(owner));
            json_array_append_new(dependencies, describe_package(owner));
        } else if ((owner == own || (!owner && is_own_file(packages, own, file))) &&
                   path_is_within(path, own->root)) {
            add_file(files, &whole, bytes_from(path, own->root.size + !bytes_is(own->root, "/")),
                     digest_at(packages, path));
        }
    }

    json_object_set_new(code, "loaded", json_integer((json_int_t)json_array_size(files)));
    if (json_array_size(files))
        tree_set_text(code, "digest", bytes_of(hasher_end(&whole).hex));

    while (json_array_size(files) > NAMED_LIMIT)
        json_array_remove(files, json_array_size(files) - 1);

    json_object_set_new(code, "files", files);
    json_object_set_new(code, "dependencies", dependencies);
    table_free(&named, NULL);
    return code;
}

bool workspace_describe_code(struct workspace *workspace, struct run *run, struct error *error)
{
    if (!workspace->packages)
        workspace->packages = memory_new(sizeof *workspace->packages);

    struct packages *packages = workspace->packages;
    struct loaded_files loading = {.sink.put = take_step};

    packages->workspace = workspace;
    run_read_back(run, &(struct options){.input.server_only = true}, STAGE_EFFECTS, &loading.sink,
                  &(struct error){0});

    const struct package *own = find_own(packages, &loading.paths, run);

    if (own && loading.paths.count) {
        qsort(loading.paths.items, loading.paths.count, sizeof(char *), compare_paths);
        json_object_set_new(run->manifest, "code", describe_code(packages, own, &loading.paths));
    }

    free(loading.paths.items);
    buffer_free(&loading.source);
    table_free(&loading.seen, NULL);
    return run_write(run, RUN_MANIFEST, run->manifest, error);
}
