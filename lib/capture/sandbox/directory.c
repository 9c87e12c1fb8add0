#include "capture/sandbox/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/memory.h"
#include "capture/process/program.h"
#include "capture/process/supervisor.h"
#include "capture/process/system.h"
#include "capture/run/run.h"

/* Copying */

enum {
    DEPTH_LIMIT = 200,
    ENTRY_LIMIT = 1000000,
    WALK_LIMIT = 2000000,
    SIZE_LIMIT_GIB = 8,
};

struct copier {
    const struct words *left_out;
    struct buffer path; /* of the entry in hand */
    unsigned depth;
    size_t entries;
    off_t size;
    struct error *error;
};

/* One name in the directory that is being copied, and in its copy. */
struct copied_entry {
    int from;
    int to;
    const char *name;
    const char *new_name;
    struct stat status;
};

static bool copy_entry(struct copier *copier, struct copied_entry *entry);

static bool copy_attributes(int copy, const struct stat *status)
{
    return fchmod(copy, status->st_mode & ACCESSPERMS) == 0 &&
           futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
}

static bool copy_bytes(int original, int copy, off_t size)
{
    for (off_t offset = 0; offset < size;) {
        ssize_t moved = sendfile(copy, original, &offset, (size_t)(size - offset));

        if (moved <= 0)
            return moved == 0;
    }
    return true;
}

static bool copy_file(const struct copied_entry *entry)
{
    int original = openat(entry->from, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (original < 0)
        return false;

    int copy = openat(entry->to, entry->new_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    bool copied = copy >= 0 && copy_bytes(original, copy, entry->status.st_size) &&
                  copy_attributes(copy, &entry->status);

    descriptor_close(&original);
    descriptor_close(&copy);
    return copied;
}

static bool copy_link(const struct copied_entry *entry)
{
    char target[PATH_MAX + 1] = {0};

    return readlinkat(entry->from, entry->name, target, PATH_MAX) >= 0 &&
           symlinkat(target, entry->to, entry->new_name) == 0;
}

static bool copy_children(struct copier *copier, DIR *original, int copy)
{
    size_t path_size = copier->path.size;

    for (const struct dirent *child; (child = readdir(original));) {
        struct copied_entry entry = {dirfd(original), copy, child->d_name,
                                     .new_name = child->d_name};

        if (strcmp(child->d_name, ".") == 0 || strcmp(child->d_name, "..") == 0)
            continue;

        buffer_printf(&copier->path, "/%s", child->d_name);
        if (!copy_entry(copier, &entry))
            return false;
        copier->path.size = path_size;
    }
    return true;
}

static bool copy_directory(struct copier *copier, const struct copied_entry *entry)
{
    const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

    if (copier->depth && run_is_recording(entry->from, entry->name))
        return true;

    int descriptor = openat(entry->from, entry->name, flags);
    DIR *original = descriptor >= 0 ? fdopendir(descriptor) : NULL;

    if (!original) {
        descriptor_close(&descriptor);
        return false;
    }

    int copy = mkdirat(entry->to, entry->new_name, S_IRWXU) == 0
                   ? openat(entry->to, entry->new_name, flags)
                   : -1;

    copier->depth++;
    bool copied =
        copy >= 0 && copy_children(copier, original, copy) && copy_attributes(copy, &entry->status);

    copier->depth--;
    closedir(original);
    descriptor_close(&copy);
    return copied;
}

static bool copy_by_kind(struct copier *copier, const struct copied_entry *entry)
{
    if (S_ISDIR(entry->status.st_mode))
        return copy_directory(copier, entry);
    if (S_ISLNK(entry->status.st_mode))
        return copy_link(entry);

    return !S_ISREG(entry->status.st_mode) || copy_file(entry);
}

static bool copy_entry(struct copier *copier, struct copied_entry *entry)
{
    if (copier->left_out && words_have(copier->left_out, buffer_string(&copier->path)))
        return true;

    bool found = fstatat(entry->from, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) == 0;

    copier->size += entry->status.st_size;
    if (signals_interrupted())
        return error_set(copier->error, "interrupted");

    if (++copier->entries > ENTRY_LIMIT || copier->size > (off_t)SIZE_LIMIT_GIB << 30 ||
        copier->depth > DEPTH_LIMIT)
        return error_set(copier->error,
                         "each run gets a copy of the project, which may have %d files, %d GiB and "
                         "%d levels; name a smaller one, and show the rest with --bind (at %s)",
                         ENTRY_LIMIT, SIZE_LIMIT_GIB, DEPTH_LIMIT, buffer_string(&copier->path));

    return (found && copy_by_kind(copier, entry)) ||
           error_set_system(copier->error, "cannot copy %s", buffer_string(&copier->path));
}

bool copy_tree(const char *from, const char *to, const struct words *left_out, struct error *error)
{
    struct copier copier = {left_out, .error = error};

    buffer_printf(&copier.path, "%s", from);

    bool copied =
        copy_entry(&copier, &(struct copied_entry){AT_FDCWD, AT_FDCWD, from, .new_name = to});

    buffer_free(&copier.path);
    return copied;
}

void copy_remove(const char *path)
{
    struct arena arena = {0};

    if (access(path, F_OK) != 0 && errno == ENOENT)
        return;

    /* rm copes with any depth, but not with a directory that its owner may not change. */
    if (!supervisor_ask(&arena, WORDS("/bin/rm", "-rf", "--", path))) {
        supervisor_ask(&arena, WORDS("/bin/chmod", "-R", "u+rwx", "--", path));
        supervisor_ask(&arena, WORDS("/bin/rm", "-rf", "--", path));
    }
    arena_free(&arena);
}

/* Walking */

/* A directory that can be entered and not listed may hold anything. */
static bool check_entry(const FTSENT *entry, size_t count, struct error *error)
{
    errno = entry->fts_errno;
    if (errno == ENOMEM || (entry->fts_info == FTS_DNR && access(entry->fts_path, X_OK) == 0) ||
        entry->fts_info == FTS_ERR)
        return error_set_system(error, "cannot look for secrets in %s", entry->fts_path);
    if (count > WALK_LIMIT)
        return error_set(error, "cannot look for secrets among more than %d files (at %s)",
                         WALK_LIMIT, entry->fts_path);

    return !signals_interrupted() || error_set(error, "interrupted");
}

bool walk_tree(const char *root, walk_visitor *visit, void *owner, struct error *error)
{
    FTS *tree = memory_require(
        fts_open((char *const[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    enum walk_answer answer = WALK_ON;
    FTSENT *entry = NULL;

    for (size_t count = 0; answer != WALK_STOP && (errno = 0, entry = fts_read(tree)); count++) {
        if (entry->fts_info == FTS_DP)
            continue;

        if (!check_entry(entry, count, error))
            answer = WALK_STOP;
        else if (entry->fts_info != FTS_NS && entry->fts_info != FTS_DNR)
            answer = visit(owner, entry->fts_path, entry->fts_statp);
        if (answer == WALK_SKIP)
            fts_set(tree, entry, FTS_SKIP);
    }

    bool is_whole = !entry && (!errno || error_set_system(error, "cannot read %s", root));

    fts_close(tree);
    return is_whole;
}
