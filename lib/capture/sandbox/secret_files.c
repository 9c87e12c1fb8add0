#include "capture/sandbox/secret_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "capture/process/descriptor.h"
#include "capture/process/program.h"
#include "capture/sandbox/layouts.h"
#include "capture/sandbox/walk.h"

enum {
    /* A larger file of secrets is left empty, and a larger one of settings is data. */
    SECRETS_SIZE_LIMIT = 16 << 20,
    SETTINGS_SIZE_LIMIT = 1 << 20,
};

struct secret_search {
    struct secret_files *files;
    const char *path;
    const char *copy;
    const struct words *spared;
    struct buffer text;
    struct secret_parts parts;
    struct error *error;
};

/* In place, since its directory may be read-only. Its mode and times stay. */
static bool overwrite(const char *path, struct bytes contents, struct error *error)
{
    struct stat status;
    int file = lstat(path, &status) == 0 && chmod(path, S_IRUSR | S_IWUSR) == 0
                   ? open(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC)
                   : -1;
    bool written = (file >= 0 && descriptor_write(file, contents) &&
                    fchmod(file, status.st_mode & ACCESSPERMS) == 0 &&
                    futimens(file, (struct timespec[]){status.st_atim, status.st_mtim}) == 0) ||
                   error_set_system(error, "cannot write %s", path);

    descriptor_close(&file);
    return written;
}

/* Other settings keep all that is not evidently a secret, since they may be the task's data. */
static void keep_evident(struct secret_parts *parts)
{
    size_t count = 0;

    for (size_t index = 0; index < parts->count; index++) {
        if (part_is_evident(&parts->items[index]))
            parts->items[count++] = parts->items[index];
    }
    parts->count = count;
}

static bool may_hold_secrets(struct context *context, struct bytes path)
{
    if (!path_is_settings(path) && !bytes_starts(path_name(path), ".env"))
        return false;

    return !context_place(context, path, PLACE_CODE) && !program_is_script(path.data) &&
           !bytes_contains(path_name(path), "lock");
}

/* False if the file can be shown as it is. */
static bool make_decoy(struct secret_search *search, const char *path, const char *source,
                       off_t size, struct buffer *decoy)
{
    struct context *context = search->files->context;
    bool is_named = context_holds_secrets(context, bytes_of(path));
    struct error unreadable = {0};

    if (!size ||
        (!is_named && (size > SETTINGS_SIZE_LIMIT || !may_hold_secrets(context, bytes_of(path)))))
        return false;
    if (!file_read(source, SECRETS_SIZE_LIMIT, &search->text, &unreadable) ||
        memchr(search->text.data, '\0', search->text.size))
        return is_named;

    search->parts.count = 0;
    parts_of_file(&search->parts, bytes_of(path), buffer_bytes(&search->text));
    if (!is_named)
        keep_evident(&search->parts);

    imitate_text(&search->files->imitator, decoy, buffer_bytes(&search->text), &search->parts);
    return search->parts.count > 0;
}

static enum walk_answer visit(void *owner, const char *source, const struct stat *status)
{
    struct secret_search *search = owner;
    struct secret_files *files = search->files;
    struct arena arena = {0};
    struct buffer decoy = {0};
    const char *path = arena_printf(&arena, "%s%s", search->path,
                                    source + strlen(search->copy ? search->copy : search->path))
                           .data;
    bool is_spared = words_have(search->spared, path);
    bool is_skipped = S_ISDIR(status->st_mode) && layout_holds_no_settings(&arena, source);

    if (S_ISREG(status->st_mode) && !is_spared &&
        make_decoy(search, path, source, status->st_size, &decoy)) {
        LIST_ADD(files, (struct secret_file){
                            arena_copy(files->arena, bytes_of(path)).data,
                            search->copy ? arena_copy(files->arena, bytes_of(source)).data : NULL,
                            arena_copy(files->arena, buffer_bytes(&decoy)),
                        });
        if (search->copy)
            overwrite(source, buffer_bytes(&decoy), search->error);
    }

    buffer_free(&decoy);
    arena_free(&arena);
    return error_is_set(search->error) ? WALK_STOP : is_skipped ? WALK_SKIP : WALK_ON;
}

bool secret_files_find(struct secret_files *files, const char *path, const char *copy,
                       const struct words *spared, struct error *error)
{
    struct secret_search search = {files, path, copy, spared, .error = error};

    /* Every run of an audit gets the same decoys. */
    if (!copy && table_find(&files->searched, bytes_of(path)))
        return true;
    if (!copy)
        table_put(&files->searched, bytes_of(path));

    walk_tree(copy ? copy : path, visit, &search, error);
    buffer_free(&search.text);
    free(search.parts.items);
    return !error_is_set(error);
}

bool secret_file_restore(const struct secret_file *file, struct arena *arena, struct error *error)
{
    struct buffer text = {0};
    struct error unreadable = {0};

    /* A link that the set-up left could lead the secret anywhere. */
    bool is_intact = bytes_is(bytes_of(program_real_path(arena, file->copy)), file->copy) &&
                     file_is_regular(file->copy) &&
                     file_read(file->copy, file->decoy.size, &text, &unreadable) &&
                     bytes_equal(buffer_bytes(&text), file->decoy);
    bool is_restored = !is_intact || (file_read(file->path, SIZE_MAX / 2, &text, error) &&
                                      overwrite(file->copy, buffer_bytes(&text), error));

    buffer_free(&text);
    return is_restored;
}

void secret_files_free(struct secret_files *files)
{
    free(files->items);
    table_free(&files->searched, NULL);
    imitator_free(&files->imitator);
    *files = (struct secret_files){0};
}
