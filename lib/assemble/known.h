/* Hands on the values that a run's own files say are secret. See step/contents.h. */
#ifndef ASSEMBLE_KNOWN_H
#define ASSEMBLE_KNOWN_H

#include "assemble/block.h"

#define KNOWN_FILE "known.jsonl"

/* Those that the recorder listed in the run's directory, which may be NULL. */
void known_tell_listed(struct block *block, const char *directory);

/* Text that was read from the file at `path`, `offset` bytes after the first. */
void known_tell_read(struct block *block, struct bytes path, struct bytes text, size_t offset,
                     bool is_likely);

/* Says that such reads may follow, so that the steps before them are kept in mind. */
void known_tell_watching(struct block *block);

#endif
