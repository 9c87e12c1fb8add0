/* Which code a run was of: the server's package, the files of it that were loaded, and what else.
 */
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "capture/audit/packages.h"
#include "capture/audit/workspace.h"
#include "capture/process/program.h"
#include "mcpsift/pipeline.h"
#include "step/step.h"
#include "json/tree.h"

enum {
    LOADED_LIMIT = 100000,
    NAMED_LIMIT = 2000,
};

struct loaded_files {
    struct sink sink;
    struct arena *arena;
    struct table seen;
    struct words paths; /* in the order of loading */
};

/* Python's caches hold a time, so a module counts as its source. */
static struct bytes source_of(struct arena *arena, struct bytes path)
{
    struct bytes name = path_name(path);

    if (!bytes_is(path_name(path_parent(path)), "__pycache__"))
        return arena_copy(arena, path);

    struct bytes module = bytes_cut(&name, '.');

    return arena_printf(arena, "%.*s/%.*s.py", BYTES_PRINTF(path_parent(path_parent(path))),
                        BYTES_PRINTF(module));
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

    if (step->type != STEP_EFFECT || step_is(step, "phase", "install") ||
        !is_loading(step_effect(step)) || loading->paths.count == LOADED_LIMIT)
        return;

    struct bytes path = source_of(loading->arena, step_effect(step)->target);

    if (!table_find(&loading->seen, path))
        words_add(&loading->paths, table_put(&loading->seen, path)->key.data);
}

/* The package that has the first file which is run as a program, or else the server's folder. */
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
    for (size_t index = 0; index < paths->count; index++) {
        struct bytes path = bytes_of(paths->items[index]);
        const struct package *owner = packages_owner(packages, path);

        if (!own && owner &&
            (installed.size ? bytes_equal(owner->name, installed)
                            : bytes_ends(path, "/__main__.py")))
            own = owner;
    }

    /* What npm puts in .bin is a link. */
    const char *real = script.size ? program_real_path(packages->arena, script.data) : NULL;

    if (!own && script.size)
        own = packages_owner(packages, real ? bytes_of(real) : script);

    return own || !folder.size ? own : packages_at(packages, folder);
}

static json_t *describe_package(const struct package *package)
{
    json_t *described = json_object();

    tree_set_text(described, "name", package->name);
    tree_set_text(described, "version", package->version);
    tree_set_text(described, "integrity", package->integrity);
    return described;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The whole is hashed as sha256sum would list it. */
static void add_file(json_t *files, struct hasher *whole, struct bytes name, const char *path)
{
    struct digest digest;

    if (!file_digest(path, &digest))
        return;

    hasher_add(whole, bytes_of(digest.hex));
    hasher_add(whole, BYTES("  "));
    hasher_add(whole, name);
    hasher_add(whole, BYTES("\n"));
    json_array_append_new(files,
                          json_pack("{so ss}", "path", tree_string(name), "digest", digest.hex));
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

    for (size_t index = 0; index < paths->count; index++) {
        struct bytes path = bytes_of(paths->items[index]);
        const struct package *owner = packages_owner(packages, path);

        if (owner && owner != own && owner->name.size && !table_find(&named, TABLE_KEY(owner))) {
            table_put(&named, TABLE_KEY(owner));
            json_array_append_new(dependencies, describe_package(owner));
        } else if ((owner == own || (!owner && table_get(&packages->by_root, own->root))) &&
                   path_is_within(path, own->root)) {
            add_file(files, &whole, bytes_from(path, own->root.size + 1),
                     packages->locator.locate(packages->locator.owner, path.data));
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
    struct arena arena = {0};
    struct loaded_files loading = {{.put = take_step}, .arena = &arena};
    struct packages packages = {&arena, .locator = {workspace_locate, workspace}};
    const char *operand = run->path;
    struct error unreadable = {0};

    pipeline_run(&(struct options){0}, &(struct words){&operand, 1, 1}, STAGE_EFFECTS,
                 &loading.sink, &unreadable);

    const struct package *own = find_own(&packages, &loading.paths, run);

    if (own && loading.paths.count) {
        qsort(loading.paths.items, loading.paths.count, sizeof(char *), compare_paths);
        json_object_set_new(run->manifest, "code", describe_code(&packages, own, &loading.paths));
    }

    packages_free(&packages);
    free(loading.paths.items);
    table_free(&loading.seen, NULL);
    arena_free(&arena);
    return run_write(run, RUN_MANIFEST, run->manifest, error);
}
