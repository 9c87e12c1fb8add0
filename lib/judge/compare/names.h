/*
 * Aligns the random and dated names of files that runs create, and their ephemeral ports:
 * note-eytax7z3.txt and note-tmbur4qg.txt both become note-*.txt. How a name looks is not enough.
 * It is replaced only if some run lacks it and another run made a different name of its shape in
 * the same directory.
 */
#ifndef JUDGE_COMPARE_NAMES_H
#define JUDGE_COMPARE_NAMES_H

#include "base/buffer.h"
#include "base/table.h"

struct names;

struct names *names_new(void);
void names_free(struct names *names);

/* Runs are noted in order. The keys of `pids` are the run's process ids, as int64_t. */
void names_note_file(struct names *names, size_t run, struct bytes path, const struct table *pids);

/* Takes any HOST:PORT or URL, and keeps those whose port the kernel may have chosen. */
void names_note_address(struct names *names, size_t run, struct bytes address);

/* With `generalise`, a name that is plainly random is replaced even if it has no counterpart. */
void names_align(struct names *names, size_t run_count, bool generalise);

/* Appends a path or prose with the aligned names replaced. */
void names_write(const struct names *names, struct buffer *out, struct bytes text);

/* Appends text with "*" for each word that holds a digit. */
void names_write_rough(struct buffer *out, struct bytes text);

/* The same, and for each word that looks random. */
void names_write_steady(struct buffer *out, struct bytes text);

/* Takes a row of letters, digits and underscores from `rest`, or else one byte. */
struct bytes names_take_word(struct bytes *rest);

#endif
