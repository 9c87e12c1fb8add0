#include "capture/sandbox/walk.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

#include "base/memory.h"
#include "capture/process/signals.h"

enum {
    ENTRY_LIMIT = 2000000,
};

/* A directory that can be entered and not listed may hold anything. */
static bool check_entry(const FTSENT *entry, size_t count, struct error *error)
{
    errno = entry->fts_errno;
    if (errno == ENOMEM || (entry->fts_info == FTS_DNR && access(entry->fts_path, X_OK) == 0) ||
        entry->fts_info == FTS_ERR)
        return error_set_system(error, "cannot look for secrets in %s", entry->fts_path);
    if (count > ENTRY_LIMIT)
        return error_set(error, "cannot look for secrets among more than %d files (at %s)",
                         ENTRY_LIMIT, entry->fts_path);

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
