/* The copies that a server gets in place of the user's directories, and the decoys in them. */
#include <stdlib.h>

#include "capture/audit/site.h"
#include "capture/process/program.h"
#include "capture/sandbox/copy.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/walk.h"

enum {
    /* A larger folder would slow every run down, so it stays read-only. */
    FOLDER_FILE_LIMIT = 20000,
    FOLDER_SIZE_LIMIT = 128 << 20,
    UNCOPIED_LIMIT = 200,

    /* A reader takes a file of decoys of up to 1 MiB, and escapes make text longer. */
    DECOY_TEXTS_LIMIT = 128 << 10,
};

struct measure {
    struct site *site;
    struct words *left_out;
    size_t files;
    off_t size;
};

/* Without a sandbox the real files are in the server's reach anyway. */
static bool copy_with_decoys(struct site *site, const char *from, const char *to,
                             const struct words *left_out, struct error *error)
{
    return copy_tree(from, to, left_out, error) &&
           (!site->bubblewrap ||
            secret_files_find(&site->secret_files, from, to, &site->bound, error));
}

bool site_furnish(struct site *site, struct error *error)
{
    const char *project = site->plan->project;

    if (!run_make_directories(site->home.source) ||
        (!project && !run_make_directories(site->project.source)))
        return error_set_system(error, "cannot make %s", site->home.source);

    return decoys_plant(site->decoys, site->home.source, error) &&
           (!project || copy_with_decoys(site, project, site->project.source,
                                         &(struct words){&site->output, 1, 1}, error));
}

/* Dependencies are most of a folder, and no server has a reason to write among them. */
static enum walk_answer measure_entry(void *owner, const char *path, const struct stat *status)
{
    struct measure *measure = owner;
    struct site *site = measure->site;
    struct arena *arena = &site->plan->arena;

    if (words_have(measure->left_out, path))
        return WALK_SKIP;

    if (S_ISDIR(status->st_mode) && measure->files && layout_holds_dependencies(arena, path)) {
        path = arena_copy(arena, bytes_of(path)).data;
        words_add(measure->left_out, path);
        words_add(&site->uncopied, path);
        return site->uncopied.count > UNCOPIED_LIMIT ? WALK_STOP : WALK_SKIP;
    }

    measure->size += status->st_size;
    return ++measure->files > FOLDER_FILE_LIMIT || measure->size > FOLDER_SIZE_LIMIT ? WALK_STOP
                                                                                     : WALK_ON;
}

bool site_copy_folder(struct site *site, struct error *error)
{
    const char *folder = site->exposure.own_folder;
    struct words left_out = {0};

    if (!site->bubblewrap || !folder)
        return true;

    words_add_all(&left_out, WORDS(site->output, site->project.path));
    words_add_from(&left_out, &site->exposure.hidden, 0);

    if (walk_tree(folder, measure_entry, &(struct measure){site, .left_out = &left_out}, error)) {
        site->folder = (struct stand_in){folder, site_work_path(site, "now/server")};
        copy_with_decoys(site, folder, site->folder.source, &left_out, error);
    }

    free(left_out.items);
    return !error_is_set(error);
}

static bool is_real(const struct site *site, const struct permissions *permissions,
                    const struct secret_file *file)
{
    return permissions->network || site_is_bound(site, permissions, file->path);
}

bool site_restore_secrets(struct site *site, const struct permissions *permissions,
                          struct error *error)
{
    for (size_t index = 0; index < site->secret_files.count && !error_is_set(error); index++) {
        const struct secret_file *file = &site->secret_files.items[index];

        if (file->copy && is_real(site, permissions, file))
            secret_file_restore(file, &site->plan->arena, error);
    }
    return !error_is_set(error);
}

static void add_text(json_t *texts, const char *path, struct bytes text)
{
    json_t *name = tree_string(bytes_of(path));

    tree_set_text(texts, json_string_value(name), text);
    json_decref(name);
}

json_t *site_decoy_texts(struct site *site, const struct permissions *permissions)
{
    json_t *texts = json_object();
    size_t room = DECOY_TEXTS_LIMIT;
    const char *name;
    json_t *text;

    json_object_foreach (site->decoys, name, text)
        add_text(texts, program_path(&site->plan->arena, site->home.path, name), tree_text(text));

    /* Other settings are mostly the user's own text, which a run should not keep unread. */
    for (size_t index = 0; index < site->secret_files.count; index++) {
        const struct secret_file *file = &site->secret_files.items[index];
        size_t size = strlen(file->path) + file->decoy.size;

        if (size <= room && !is_real(site, permissions, file) &&
            context_holds_secrets(&site->context, bytes_of(file->path))) {
            add_text(texts, file->path, file->decoy);
            room -= size;
        }
    }
    return texts;
}
