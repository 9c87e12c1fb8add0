/* The files that made-up calls can name. */
#ifndef CAPTURE_MADE_UP_PROJECT_H
#define CAPTURE_MADE_UP_PROJECT_H

#include "base/arena.h"
#include "capture/sandbox/sandbox.h"
#include "judge/effects/context.h"

/* Paths are relative to the project. */
struct project_entry {
    const char *path;
    bool is_directory;
    struct bytes line;
};

struct project {
    struct arena arena;
    const char *start;
    struct copied_directory live;
    struct context *context;

    struct project_entry *items;
    size_t count;
    size_t capacity;
};

/* Fills an empty directory with a small project, which is a git repository if git is installed. */
bool project_write_sample(const char *directory, struct error *error);

/*
 * `start` is the copy that no server has touched, and the only one that is read. `live` is the
 * server's, and says what still exists. It borrows its arguments.
 */
void project_open(struct project *project, const char *start, struct copied_directory live,
                  struct context *context);
void project_free(struct project *project);

/*
 * The plainest file or directory, of a kind that the phrase `hints` names if there is one. For a
 * call that `consumes` it, one that no other call needs. NULL if there is none.
 */
const struct project_entry *project_pick(const struct project *project, bool is_directory,
                                         bool consumes, struct bytes hints);

/* The extension for a new file of the kind that the phrase names. */
const char *project_extension(struct bytes hints);

/* A call is being given this new name, so a later one may find something there. */
void project_expect(struct project *project, struct bytes path, bool is_directory);

#endif
