/* The copies that a server gets in place of the user's directories, and the decoys in them. */
#include <stdlib.h>

#include "capture/audit/workspace.h"
#include "capture/made_up/project.h"
#include "capture/process/program.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/directory.h"
#include "capture/sandbox/layouts.h"

enum {
    /* A larger folder would slow every run down, so it stays read-only. */
    FOLDER_FILE_LIMIT = 20000,
    FOLDER_SIZE_LIMIT = 128 << 20,
    UNCOPIED_LIMIT = 200,

    /* A reader takes a file of decoys of up to 1 MiB, and escapes make text longer. */
    DECOY_TEXTS_LIMIT = 128 << 10,
};

struct measure {
    struct workspace *workspace;
    struct words *left_out;
    size_t files;
    off_t size;
};

/* Without a sandbox the real files are in the server's reach anyway. */
static bool copy_with_decoys(struct workspace *workspace, const char *from, const char *to,
                             const struct words *left_out, struct error *error)
{
    return copy_tree(from, to, left_out, error) &&
           (!workspace->bubblewrap ||
            secret_files_find(&workspace->secret_files, from, to, &workspace->bound, error));
}

bool workspace_furnish(struct workspace *workspace, struct error *error)
{
    const char *project = workspace->plan->project;

    if (!run_make_directories(workspace->home.source) ||
        (!project && !run_make_directories(workspace->project.source)))
        return error_set_system(error, "cannot make %s", workspace->home.source);

    if (workspace->plan->has_sample_project &&
        !project_write_sample(workspace->project.source, error))
        return false;

    return decoys_plant(workspace->decoys, workspace->home.source, error) &&
           (!project || copy_with_decoys(workspace, project, workspace->project.source,
                                         &(struct words){&workspace->output, 1, 1}, error));
}

/* Dependencies are most of a folder, and no server has a reason to write among them. */
static enum walk_answer measure_entry(void *owner, const char *path, const struct stat *status)
{
    struct measure *measure = owner;
    struct workspace *workspace = measure->workspace;
    struct arena *arena = &workspace->plan->arena;

    if (words_have(measure->left_out, path))
        return WALK_SKIP;

    if (S_ISDIR(status->st_mode) && measure->files && layout_holds_dependencies(arena, path)) {
        path = arena_copy(arena, bytes_of(path)).data;
        words_add(measure->left_out, path);
        words_add(&workspace->uncopied, path);
        return workspace->uncopied.count > UNCOPIED_LIMIT ? WALK_STOP : WALK_SKIP;
    }

    measure->size += status->st_size;
    return ++measure->files > FOLDER_FILE_LIMIT || measure->size > FOLDER_SIZE_LIMIT ? WALK_STOP
                                                                                     : WALK_ON;
}

bool workspace_copy_folder(struct workspace *workspace, struct error *error)
{
    const char *folder = workspace->exposure.own_folder;
    struct words left_out = {0};

    if (!workspace->bubblewrap || !folder)
        return true;

    words_add_all(&left_out, WORDS(workspace->output, workspace->project.path));
    words_add_from(&left_out, &workspace->exposure.hidden, 0);

    if (walk_tree(folder, measure_entry, &(struct measure){workspace, .left_out = &left_out},
                  error)) {
        workspace->folder =
            (struct copied_directory){folder, workspace_path(workspace, "now/server")};
        copy_with_decoys(workspace, folder, workspace->folder.source, &left_out, error);
    }

    free(left_out.items);
    return !error_is_set(error);
}

static void add_text(json_t *texts, const char *path, struct bytes text)
{
    json_t *name = tree_string(bytes_of(path));

    tree_set_text(texts, json_string_value(name), text);
    json_decref(name);
}

bool workspace_restore_secrets(struct workspace *workspace, const struct permissions *permissions,
                               struct launch *launch, struct error *error)
{
    struct arena *arena = &workspace->plan->arena;
    struct words bound = {0};
    size_t room = DECOY_TEXTS_LIMIT;

    workspace_resolve_binds(workspace, permissions, &bound);
    launch->decoy_texts = json_object();
    TREE_EACH_MEMBER (name, text, workspace->decoys)
        add_text(launch->decoy_texts, program_path(arena, workspace->home.path, name),
                 tree_text(text));

    for (size_t index = 0; index < workspace->secret_files.count && !error_is_set(error); index++) {
        const struct secret_file *file = &workspace->secret_files.items[index];
        bool is_real = permissions->network == NETWORK_REAL || words_have(&bound, file->path);
        size_t size = strlen(file->path) + file->decoy.size;

        if (is_real && file->copy)
            secret_file_restore(file, arena, error);

        /* Other settings are mostly the user's own text, which a run should not keep unread. */
        if (!is_real && size <= room &&
            context_holds_secrets(&workspace->context, bytes_of(file->path))) {
            add_text(launch->decoy_texts, file->path, file->decoy);
            room -= size;
        }
    }

    free(bound.items);
    return !error_is_set(error);
}
