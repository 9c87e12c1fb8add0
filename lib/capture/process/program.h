/* Programs on this machine, and the lists of words that start them. Text lies in the arena. */
#ifndef CAPTURE_PROCESS_PROGRAM_H
#define CAPTURE_PROCESS_PROGRAM_H

#include "base/arena.h"
#include "mcpsift/options.h"

/* A list that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

void words_add_all(struct words *words, const char *const *more);

/* Those of `more` from the index `first` on. */
void words_add_from(struct words *words, const struct words *more, size_t first);

/* The items with a NULL after them, until the next is added. */
const char *const *words_list(struct words *words);

/* `path` as seen from `directory`, with no "." or "..". Links are not followed. */
const char *program_path(struct arena *arena, const char *directory, const char *path);

/* The directory that holds `path`. */
const char *program_parent(struct arena *arena, const char *path);

/* The absolute path with every link followed, or NULL if there is no such file. */
const char *program_real_path(struct arena *arena, const char *path);

/* Whether `path` is `directory` or lies under it. False if either is NULL. */
bool program_is_within(const char *path, const char *directory);

bool program_is_executable(const char *path);

/* Whether the name ends as the source or archive of an interpreted program does. */
bool program_is_script(const char *path);

/* What a shell in `directory` would run for `name`, as an absolute path, or NULL. */
const char *program_find(struct arena *arena, const char *directory, const char *name);

#endif
