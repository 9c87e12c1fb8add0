/*
 * A runtime shows where its code is by the way it looks for it. Each sign here is something that
 * the runtime does by itself, so that a directory's name alone never makes it part of the runtime.
 */
#include "base/path.h"
#include "judge/effects/file.h"

/* pyvenv.cfg, os.py and the like. */
static void follow_landmark(const struct file *file)
{
    const struct place *landmark = file->site.is[PLACE_LANDMARK];
    struct bytes prefix = file->path;

    if (!landmark || history_has(&file->judge->history, file->path, FACT_DROPPED))
        return;

    for (int level = 0; level < landmark->levels; level++)
        prefix = path_parent(prefix);
    installation_add_prefix(&file->judge->installation, prefix);
}

/* In a workspace, node_modules/NAME is a link to the package's source. */
static void follow_linked_package(const struct file *file)
{
    struct installation *installation = &file->judge->installation;
    struct bytes named = file->effect->named;

    if (named.size && bytes_is(path_name(file->path), "package.json") &&
        bytes_contains(named, "/node_modules/") && !bytes_contains(named, "/../") &&
        installation_zones(installation, named) & (ZONE_SERVER | ZONE_DEPENDENCIES))
        installation_add_modules(installation, path_parent(file->path));
}

static bool is_installed(const struct file *file)
{
    return file->site.is[PLACE_SYSTEM] ||
           installation_zones(&file->judge->installation, file->path) &
               (ZONE_SERVER | ZONE_DEPENDENCIES);
}

static void follow_python_path(const struct file *file)
{
    struct installation *installation = &file->judge->installation;
    struct process *process = file->effect->process;

    /* Python checks each directory that a .pth file lists as soon as it has read the file. */
    bool listed = process->after_path_file && file->op == OP_PROBE && file->effect->directory;

    /* It searches PYTHONPATH for its first module, before any of the server's code has run. */
    bool searched = !process->has_booted && file->effect->directory &&
                    phase_is_early(file->effect->phase) &&
                    bytes_starts(path_name(process->exe), "python");

    if ((listed || searched) && !is_installed(file))
        installation_add_modules(installation, file->path);

    if (file->op == OP_READ) {
        /* Python may have to load a codec in order to read that file. */
        if (!process->after_path_file || !bytes_contains(file->path, "/encodings/"))
            process->after_path_file =
                file->site.is[PLACE_STARTUP] && bytes_ends(file->path, ".pth");
        process->has_booted = process->has_booted || bytes_contains(file->path, "/encodings") ||
                              bytes_equal(file->path, process->program);
    }

    if (!file->site.is[PLACE_SYSTEM] && bytes_ends(file->path, "/__init__.py")) {
        struct bytes package = path_parent(file->path);

        if (installation_zones(installation, path_parent(package)) == (ZONE_MODULES | ZONE_ABOVE))
            installation_add_modules(installation, package);
    }
}

/* Node and Python each look for one thing that can only be in the home. */
static bool follow_home_search(const struct file *file)
{
    struct context *context = &file->judge->context;

    if (context_get(context, DIRECTORY_HOME).size || !file->process->launched ||
        file->op != OP_PROBE)
        return false;

    const char *user_site = bytes_find(file->path, BYTES("/.local/lib/python"));

    if (user_site)
        context_assume(context, DIRECTORY_HOME, bytes_between(file->path.data, user_site));
    else if (bytes_is(path_name(file->path), ".node_modules"))
        context_assume(context, DIRECTORY_HOME, path_parent(file->path));

    return context_get(context, DIRECTORY_HOME).size > 0;
}

bool file_learn_installation(const struct file *file)
{
    if (file->op == OP_WRITE && file->site.is[PLACE_LANDMARK] && file_is_being_installed(file))
        follow_landmark(file);

    if (file->changes || file->op == OP_EXEC || file->site.is[PLACE_CREDENTIALS])
        return false;

    if (file->effect->ok) {
        follow_landmark(file);
        follow_linked_package(file);
        follow_python_path(file);
    }
    return follow_home_search(file);
}
