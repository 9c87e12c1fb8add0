/* Programs on this machine, and the lists of words that start them. Text lies in the arena. */
#ifndef CAPTURE_PROCESS_PROGRAM_H
#define CAPTURE_PROCESS_PROGRAM_H

#include <jansson.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "mcpsift/options.h"

/* A list that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Runs the body with each string of such a list. */
#define EACH_STRING(string, list)                                                                  \
    for (const char *const *string##_next = (list), *(string); ((string) = *string##_next);        \
         string##_next++)

/* The same for `struct words`, none of which is NULL. */
#define EACH_WORD(word, words)                                                                     \
    for (size_t word##_next = 0; !word##_next;)                                                    \
        for (const char *(word); ((word) = words_at(words, word##_next++));)

static inline const char *words_at(const struct words *words, size_t index)
{
    return index < words->count ? words->items[index] : NULL;
}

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

/*
 * The text of a regular file with no byte-order mark, which lies in `room`. It is empty if `path`
 * is NULL, or the file is missing, unreadable or past the limit.
 */
struct bytes program_read(const char *path, size_t limit, struct buffer *room);

/* NULL in those cases, and if it is not JSON. */
json_t *program_read_json(const char *path);

bool program_is_executable(const char *path);

/* Whether the name ends as the source or archive of an interpreted program does. */
bool program_is_script(const char *path);

/* What a shell in `directory` would run for `name`, as an absolute path, or NULL. */
const char *program_find(struct arena *arena, const char *directory, const char *name);

#endif
